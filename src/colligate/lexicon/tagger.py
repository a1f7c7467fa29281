"""`Tagger`: a linear-chain conditional random field. CRFsuite finds its weights.

Every feature belongs to one token, so the scores of a form are summed once for a whole corpus, and tagging
is a few look-ups a token. The weights are plain arrays, which are safe to load.
"""

import re
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, pairwise
from pathlib import Path

import numpy as np

from colligate.base.arrays import Floats, Ints, offsets_of, shards
from colligate.base.kernels import kernel
from colligate.base.parts import Part
from colligate.base.progress import task
from colligate.base.spool import counted, piece, spooled
from colligate.base.threads import Jobs, map_shards
from colligate.corpus.corpus import Corpus
from colligate.lexicon.lexicon import Lexicon

_REACH = 2
_WINDOW = 2 * _REACH + 1
# How many of a form's features, from the first on, tell of the token at each place in the window.
_HEARD = (2, 5, None, 5, 2)
_EDGE = ["edge"]
_RUN = re.compile(r"(.)\1+")
TRAINING = {"c1": 0.05, "c2": 0.1, "max_iterations": 60, "feature.possible_transitions": True}
_SHARD_TOKENS = 1 << 16


@dataclass(frozen=True, eq=False, repr=False)
class Tagger:
    tags: Sequence[str]
    features: Sequence[str]
    cells: Ints
    """(weights, 3): a feature, the place in the window of the token that has it, and a tag."""
    weights: Floats
    transitions: Floats
    """(tags, tags)"""

    def tag(self, corpus: Corpus, lexicon: Lexicon, jobs: Jobs) -> Corpus:
        """Tag the tokens that came without a tag. The word classes of `lexicon` are among the features."""
        values, given = corpus.layers.get("tag") or ([""], np.broadcast_to(0, len(corpus.tokens)))
        blank = np.isin(values, ["", "_"])
        if not counted(given, len(values))[blank].any():
            return corpus.annotated("tag", values, given)
        scores = self._scores(corpus.forms, lexicon)

        def work(shard: tuple[int, int]) -> Ints:
            offsets = corpus.sentence_offsets[shard[0] : shard[1] + 1]
            tokens, own = (piece(array, slice(offsets[0], offsets[-1])) for array in (corpus.tokens, given))
            found = _viterbi(tokens, offsets - offsets[0], scores, self.transitions)
            return np.where(blank[own], found, own + len(self.tags))

        tags = spooled(map_shards(work, shards(corpus.sentence_offsets, _SHARD_TOKENS), jobs), np.int32)
        return corpus.annotated("tag", [*self.tags, *values], tags)

    def _scores(self, forms: Sequence[str], lexicon: Lexicon) -> Floats:
        """(forms and then the sentence's edge, window, tags)"""
        from scipy.sparse import csr_array

        ids = {feature: number for number, feature in enumerate(self.features)}
        rows = [[ids[f] for f in features if f in ids] for features in _features(forms, lexicon)]
        columns = np.array([number for row in rows for number in row], np.int32)
        has = csr_array(
            (np.ones(len(columns), np.float32), columns, offsets_of([len(row) for row in rows])),
            shape=(len(rows), len(ids)),
        )
        weights = np.zeros((len(ids), _WINDOW, len(self.tags)), np.float32)
        weights[*self.cells.T] = self.weights
        return (has @ weights.reshape(len(ids), _WINDOW * len(self.tags))).reshape(len(rows), _WINDOW, -1)

    def part(self) -> Part:
        arrays = {"cells": self.cells, "weights": self.weights, "transitions": self.transitions}
        return Part({"tags": list(self.tags), "features": list(self.features)}, arrays)

    @classmethod
    def restore(cls, part: Part) -> "Tagger":
        tags = part.strings("tags")
        features, cells = part.strings("features"), part.array("cells", np.int32, (-1, 3))
        if not tags or (cells >= (len(features), _WINDOW, len(tags))).any():
            raise ValueError("the tagger does not fit its tags")
        weights = part.array("weights", np.float32, (len(cells),), -1e6, 1e6)
        transitions = part.array("transitions", np.float32, (len(tags), len(tags)), -1e6, 1e6)
        return cls(tags, features, cells, weights, transitions)


def train_tagger(corpus: Corpus, tags: Sequence[str], lexicon: Lexicon) -> Tagger:
    """Every token of `corpus` has one of `tags`."""
    import pycrfsuite

    ids = defaultdict[str, int](count().__next__)
    truths = corpus.layer("tag", tags).astype(str).tolist()
    with task("Training the tagger", int(TRAINING["max_iterations"])) as advance:

        class Trainer(pycrfsuite.Trainer):  # type: ignore[misc]
            def message(self, message: str) -> None:
                if message.startswith("***** Iteration"):
                    advance()

        trainer = Trainer(params=TRAINING)
        spans = pairwise(corpus.sentence_offsets.tolist())
        for items, (start, end) in zip(attributes(corpus, lexicon, ids), spans, strict=True):
            trainer.append(items, truths[start:end])
        with tempfile.TemporaryDirectory() as folder:
            trainer.train(path := str(Path(folder) / "weights"))
            with (trained := pycrfsuite.Tagger()).open(path):
                found = trained.info()

    transitions = np.zeros((len(tags), len(tags)), np.float32)
    for (before, after), weight in found.transitions.items():
        transitions[int(before), int(after)] = weight
    cells = [(*divmod(int(attribute), _WINDOW), int(tag)) for attribute, tag in found.state_features]
    table, names = np.array(cells, np.int32).reshape(-1, 3), list(ids)
    used, table[:, 0] = np.unique(table[:, 0], return_inverse=True)
    weights = np.array(list(found.state_features.values()), np.float32)
    return Tagger(tags, [names[number] for number in used], table, weights, transitions)


def attributes(corpus: Corpus, lexicon: Lexicon, ids: dict[str, int]) -> Iterator[list[list[str]]]:
    """Each sentence as CRFsuite takes it. Attributes are numbers, since its dump cannot quote any text."""
    heard = [
        [[str(ids[feature] * _WINDOW + place) for feature in features[:n]] for place, n in enumerate(_HEARD)]
        for features in _features(corpus.forms, lexicon)
    ]
    for start, end in pairwise(corpus.sentence_offsets.tolist()):
        padded = [-1] * _REACH + corpus.tokens[start:end].tolist() + [-1] * _REACH
        yield [
            [attribute for place in range(_WINDOW) for attribute in heard[padded[i + place]][place]]
            for i in range(end - start)
        ]


def _features(forms: Sequence[str], lexicon: Lexicon) -> Iterator[list[str]]:
    """Of each form, and last of the sentence's edge."""
    for form, (coarse, fine) in zip(forms, lexicon.classes[lexicon.encode(forms)].tolist(), strict=True):
        word = lexicon.orthography.fold(form)
        kinds = "".join(
            "A" if c.isupper() else "a" if c.isalpha() else "0" if c.isdigit() else c for c in form
        )
        shape = _RUN.sub(r"\1", kinds)[:4]
        yield [
            f"word {word}",
            f"class {coarse}",
            f"class {fine}",
            f"shape {shape}",
            f"end {word[-2:]}",
            f"class and shape {coarse} {shape}",
            f"form {form}",
            *(f"end {word[-n:]}" for n in (1, 3, 4, 5) if len(word) > max(n, 2)),
            *(f"start {word[:n]}" for n in (1, 2, 3, 4) if len(word) > n),
        ]
    yield _EDGE


@kernel
def _viterbi(tokens: Ints, offsets: Ints, scores: Floats, transitions: Floats) -> Ints:
    n_tags, out = len(transitions), np.empty(len(tokens), np.int32)
    best = np.empty((np.diff(offsets).max(), n_tags), np.float32)  # of the ways to each tag at each token
    for s in range(len(offsets) - 1):
        start, length = offsets[s], offsets[s + 1] - offsets[s]
        for i in range(length):
            best[i] = -np.inf if i else 0
            for before in range(n_tags if i else 0):
                reached = best[i - 1, before]
                for tag in range(n_tags):
                    best[i, tag] = max(best[i, tag], reached + transitions[before, tag])
            for place in range(_WINDOW):
                at = i + place - _REACH
                form = tokens[start + at] if 0 <= at < length else len(scores) - 1
                for tag in range(n_tags):
                    best[i, tag] += scores[form, place, tag]
        for i in range(length - 1, -1, -1):
            if i + 1 < length:
                for tag in range(n_tags):
                    best[i, tag] += transitions[tag, out[start + i + 1]]
            out[start + i] = best[i].argmax()
    return out
