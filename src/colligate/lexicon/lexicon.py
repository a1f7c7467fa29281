"""`Lexicon`: the words of a model, each with a coarse class and a fine one."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from colligate.base.arrays import Ints
from colligate.base.parts import Part
from colligate.base.progress import track
from colligate.base.threads import map_shards
from colligate.corpus.characters import fold, is_punctuation
from colligate.corpus.corpus import Corpus
from colligate.lexicon.exchange import cluster

RARE = 0
"""The id of every word that learning saw less than twice."""


@dataclass(frozen=True, eq=False, repr=False)
class Lexicon:
    words: Sequence[str]
    """Folded words, commonest first, after the empty string that stands at `RARE`."""
    counts: Ints
    classes: Ints
    """(words, 2): the coarse and the fine class. They share one numbering, in which the coarse come first."""

    @cached_property
    def n_classes(self) -> int:
        return int(self.classes.max()) + 1

    @cached_property
    def class_counts(self) -> Ints:
        return np.bincount(self.classes.ravel(), np.repeat(self.counts, 2)).astype(np.int64)

    @cached_property
    def ids(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words)}

    def encode(self, forms: Sequence[str]) -> Ints:
        """The word id of each token."""
        return np.array([self.ids.get(fold(form), RARE) for form in forms], np.int32)

    @cached_property
    def members(self) -> list[list[str]]:
        """The words of each class, commonest first."""
        members: list[list[str]] = [[] for _ in range(self.n_classes)]
        for word, classes in zip(self.words[RARE + 1 :], self.classes[RARE + 1 :].tolist(), strict=True):
            for number in classes:
                members[number].append(word)
        return members

    def part(self) -> Part:
        return Part({"words": list(self.words)}, {"counts": self.counts, "classes": self.classes})

    @classmethod
    def restore(cls, part: Part) -> "Lexicon":
        words = part.strings("words")
        classes = part.array("classes", np.int32, (len(words), 2), below=2 * len(words))
        return cls(words, part.array("counts", np.int64, (len(words),)), classes)


def learn_lexicon(corpus: Corpus, jobs: int | None) -> Lexicon:
    """More text supports more classes: from 8 coarse and 24 fine ones up to 24 and 256."""
    fine = min(max(math.isqrt(len(corpus.tokens)) // 4, 24), 256)
    coarse = min(max(fine // 4, 8), 24)
    words, tokens = corpus.folded
    counts = np.bincount(tokens, minlength=len(words))
    kept = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts >= 2)]
    renumbered = np.full(len(words), RARE, np.int32)
    renumbered[kept] = np.arange(len(kept)) + 1
    ids, n_words = renumbered[tokens], len(kept) + 1

    # Marks and numbers keep to themselves, or a class's commonest members would misname it. So, among the
    # fine classes, do the rare words, which would swamp any other.
    names = ["", *(words[word] for word in kept)]
    kinds = np.array(
        [0, *(1 if is_punctuation(word) else 2 if word[0].isdigit() else 0 for word in names[1:])]
    )
    plans = [(kinds, coarse), (np.append(3, kinds[1:]), fine)]
    levels = map_shards(lambda plan: cluster(ids, corpus.sentence_offsets, *plan), plans, jobs)
    coarse_classes, fine_classes = track(levels, "Learning word classes", 2)
    classes = np.stack([coarse_classes, fine_classes + coarse_classes.max() + 1], axis=1)
    return Lexicon(names, np.bincount(ids, minlength=n_words), classes)
