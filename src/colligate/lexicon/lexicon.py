"""`Lexicon`: the words of a model, each with a coarse class, a fine one, and perhaps tags and a domain."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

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


class Tags(NamedTuple):
    names: Sequence[str]
    counts: Ints
    """(words, tags)"""


class Domains(NamedTuple):
    of_words: Ints
    """-1 for a word without a vector."""
    central: Sequence[Sequence[str]]
    """For each domain, the words that show best what it is."""


@dataclass(frozen=True, eq=False, repr=False)
class Lexicon:
    words: Sequence[str]
    """Folded words, commonest first, after the empty string that stands at `RARE`."""
    counts: Ints
    classes: Ints
    """(words, 2): the coarse and the fine class. They share one numbering, in which the coarse come first."""
    tags: Tags | None = None
    domains: Domains | None = None

    @classmethod
    def blank(cls) -> "Lexicon":
        """For what needs no model. It knows no word."""
        return cls([""], np.ones(1, np.int64), np.array([[0, 1]], np.int32))

    @property
    def tag_names(self) -> Sequence[str]:
        return self.tags.names if self.tags else ()

    @property
    def n_domains(self) -> int:
        return len(self.domains.central) if self.domains else 0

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

    @cached_property
    def domain_members(self) -> list[list[str]]:
        """The words of each domain, commonest first."""
        members: list[list[str]] = [[] for _ in range(self.n_domains + 1)]
        for word, number in zip(self.words, self.domains.of_words if self.domains else (), strict=False):
            members[number].append(word)
        return members[:-1]

    def with_tags(self, corpus: Corpus, names: Sequence[str]) -> "Lexicon":
        """Count the tags that `corpus` gives each word."""
        tags = corpus.layer("tag", names)
        cells = (self.encode(corpus.forms)[corpus.tokens].astype(np.int64) * len(names) + tags)[tags >= 0]
        counts = np.bincount(cells, minlength=len(self.words) * len(names))
        return replace(self, tags=Tags(names, counts.reshape(len(self.words), len(names))))

    def with_words(self, words: Iterable[str]) -> "Lexicon":
        """Let a query name words that the model does not know. They keep the labels of a rare word."""
        new = [word for word in dict.fromkeys(words) if word not in self.ids]
        rows = np.append(np.arange(len(self.words)), np.full(len(new), RARE))
        return Lexicon(
            [*self.words, *new],
            self.counts[rows],
            self.classes[rows],
            self.tags and self.tags._replace(counts=self.tags.counts[rows]),
            self.domains and self.domains._replace(of_words=self.domains.of_words[rows]),
        )

    def part(self) -> Part:
        part = Part({"words": list(self.words)}, {"counts": self.counts, "classes": self.classes})
        if self.tags:
            part.data["tags"], part.arrays["tags"] = list(self.tags.names), self.tags.counts
        if self.domains:
            part.data["domains"] = [list(words) for words in self.domains.central]
            part.arrays["domains"] = self.domains.of_words
        return part

    @classmethod
    def restore(cls, part: Part) -> "Lexicon":
        words, tags, domains = part.strings("words"), None, None
        classes = part.array("classes", np.int32, (len(words), 2), below=2 * len(words))
        if "tags" in part.data:
            names = part.strings("tags")
            tags = Tags(names, part.array("tags", np.int64, (len(words), len(names))))
        if "domains" in part.data:
            central = [[str(word) for word in row] for row in part.data["domains"]]
            domains = Domains(part.array("domains", np.int32, (len(words),), -1, len(central)), central)
        return cls(words, part.array("counts", np.int64, (len(words),)), classes, tags, domains)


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
