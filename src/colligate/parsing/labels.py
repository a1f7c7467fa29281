"""Labels for constituents, learned from how a phrase and its second child start, and from the word before."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from colligate.base.arrays import Floats, Ints, offsets_of
from colligate.base.parts import Part
from colligate.base.tables import Table, table
from colligate.corpus.corpus import Corpus
from colligate.corpus.spelling import BETWEEN, Speller
from colligate.lexicon.lexicon import Lexicon
from colligate.parsing.parser import Constituents

_LABELS, _RESTARTS, _ROUNDS, _SMOOTHING = 10, 4, 30, 0.1
_TYPICAL, _TYPICAL_TOKENS = 6, 6
_PLACES = 3


@dataclass(frozen=True, eq=False, repr=False)
class Labeller:
    """A mixture in which each label has its own distribution over the fine classes in each place."""

    costs: Floats
    """(places, classes + 1, labels): negative logarithms. The last class is the edge of the sentence."""
    counts: Sequence[int]
    typical: Sequence[Sequence[str]]

    @classmethod
    def learn(
        cls, corpus: Corpus, found: Constituents, lexicon: Lexicon, rng: np.random.Generator
    ) -> "Labeller":
        inner = np.diff(corpus.sentence_of(found.starts), prepend=-1) == 0  # the root keeps its `S`
        features = _features(corpus, found, lexicon)[inner]
        fits = (_fit(features, lexicon.n_classes + 1, rng) for _ in range(_RESTARTS))
        costs = min(fits, key=lambda costs: _totals(costs, features).min(axis=1).sum())
        labels = _totals(costs, features).argmin(axis=1)
        counts = np.bincount(labels, minlength=_LABELS)
        order = np.argsort(-counts, kind="stable")[: max(np.count_nonzero(counts), 1)]
        starts, ends, speller = found.starts[inner], found.ends[inner], Speller(corpus)
        shown = [(labels == label) & (ends - starts <= _TYPICAL_TOKENS) for label in order]
        shown = [short if short.any() else labels == label for short, label in zip(shown, order, strict=True)]
        typical = [_typical(speller.spans(starts[rows], ends[rows])) for rows in shown]
        return cls(np.ascontiguousarray(costs[:, :, order]), counts[order].tolist(), typical)

    @property
    def names(self) -> list[str]:
        return [f"X{number}" for number in range(len(self.counts))]

    def labels(self, corpus: Corpus, found: Constituents, lexicon: Lexicon) -> list[str]:
        names = self.names
        return [
            names[n] for n in _totals(self.costs, _features(corpus, found, lexicon)).argmin(axis=1).tolist()
        ]

    def table(self) -> Table:
        shares = np.array(self.counts) / max(sum(self.counts), 1)
        return table(
            {"label": self.names, "share": shares, "typical": [BETWEEN.join(row) for row in self.typical]}
        )

    def part(self) -> Part:
        return Part({"counts": self.counts, "typical": self.typical}, {"costs": self.costs})

    @classmethod
    def restore(cls, part: Part, lexicon: Lexicon) -> "Labeller":
        rows = list(zip(part.data["counts"], part.data["typical"], strict=True))
        costs = part.array("costs", np.float32, (_PLACES, lexicon.n_classes + 1, max(len(rows), 1)))
        return cls(costs, [int(count) for count, _ in rows], [list(map(str, phrases)) for _, phrases in rows])


def _features(corpus: Corpus, found: Constituents, lexicon: Lexicon) -> Ints:
    """(constituents, places): the class of the first word, of the second child's, and of the word before."""
    is_word = ~corpus.punctuation
    before, edge = offsets_of(is_word), lexicon.n_classes
    classes = np.append(lexicon.classes[lexicon.encode(corpus.forms), 1][corpus.tokens[is_word]], edge)
    starts, ends = before[found.starts], before[found.ends]
    splits = np.where(np.append(starts[1:], -1) == starts, np.roll(ends, -1), starts + 1)
    at_edge = np.zeros(len(classes), bool)
    at_edge[before[corpus.sentence_offsets]] = True
    return np.column_stack(
        [classes[starts], classes[splits], np.where(at_edge[starts], edge, classes[starts - 1])]
    )


def _totals(costs: Floats, features: Ints) -> Floats:
    """(constituents, labels)"""
    return sum(
        (table[column] for table, column in zip(costs, features.T, strict=True)), np.zeros((), np.float32)
    )


def _fit(features: Ints, n_classes: int, rng: np.random.Generator) -> Floats:
    """Expectation-maximisation. The first place also bears the label's own probability."""
    from scipy.sparse import csr_array
    from scipy.special import softmax

    n, places = features.shape
    cells = (features + n_classes * np.arange(places)).ravel()
    having = csr_array(
        (np.ones(n * places, np.float32), cells, places * np.arange(n + 1)), (n, places * n_classes)
    )
    shares = rng.dirichlet(np.ones(_LABELS), n_classes).astype(np.float32)[features[:, 0]]
    for _ in range(_ROUNDS):
        counts = (having.T @ shares).reshape(places, n_classes, _LABELS) + _SMOOTHING
        sizes = counts.sum(axis=1, keepdims=True)
        costs: Floats = np.log(sizes / counts)
        costs[0] += np.log(sizes[0].sum() / sizes[0])
        shares = softmax(-(having @ costs.reshape(-1, _LABELS)), axis=1)
    return costs


def _typical(phrases: Sequence[str]) -> list[str]:
    """The commonest, weighted by their words, with no first word twice."""
    counts, firsts = Counter(phrases), dict[str, str]()
    for phrase in sorted(counts, key=lambda phrase: -counts[phrase] * len(phrase.split())):
        firsts.setdefault(phrase.split()[0].lower(), phrase)
    return list(firsts.values())[:_TYPICAL]
