"""`Lexicon`: the words of a model, each with a coarse class, a fine one, and perhaps tags and a domain."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from colligate.base.arrays import Bools, Ints
from colligate.base.parts import Part
from colligate.base.spool import chunks
from colligate.corpus.characters import USUAL, Orthography
from colligate.corpus.corpus import Corpus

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
    orthography: Orthography = USUAL

    @classmethod
    def blank(cls, orthography: Orthography = USUAL) -> "Lexicon":
        """For what needs no model. It knows no word."""
        return cls([""], np.ones(1, np.int64), np.array([[0, 1]], np.int32), orthography=orthography)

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
        return np.array([self.ids.get(word, RARE) for word in map(self.orthography.fold, forms)], np.int32)

    def leaf_tags(self, forms: Sequence[str]) -> list[str]:
        """In a tree, a token stands under its fine class."""
        return [f"T{number}" for number in self.classes[self.encode(forms), 1].tolist()]

    @cached_property
    def punctuation(self) -> Bools:
        return np.array([bool(word) and self.orthography.is_punctuation(word) for word in self.words])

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
        firsts = self.encode(corpus.forms).astype(np.int64) * len(names)
        counts = np.zeros(len(self.words) * len(names), np.int64)
        for tokens, tags in zip(chunks(corpus.tokens), chunks(corpus.layer("tag", names)), strict=True):
            np.add.at(counts, (firsts[tokens] + tags)[tags >= 0], 1)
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
            self.orthography,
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
    def restore(cls, part: Part, orthography: Orthography) -> "Lexicon":
        words, tags, domains = part.strings("words"), None, None
        classes = part.array("classes", np.int32, (len(words), 2), below=2 * len(words))
        if "tags" in part.data:
            names = part.strings("tags")
            tags = Tags(names, part.array("tags", np.int64, (len(words), len(names))))
        if "domains" in part.data:
            central = [[str(word) for word in row] for row in part.data["domains"]]
            domains = Domains(part.array("domains", np.int32, (len(words),), -1, len(central)), central)
        return cls(words, part.array("counts", np.int64, (len(words),)), classes, tags, domains, orthography)
