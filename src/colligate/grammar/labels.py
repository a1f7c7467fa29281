"""Slots as integers, for the kernels: the words, classes, categories, domains and tags, in that order."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from colligate.base.arrays import Bools, Ints, offsets_of, ranges
from colligate.grammar.construction import Category, Construction, Domain, Slot, Tag, WordClass, Words
from colligate.grammar.text import Text
from colligate.lexicon.lexicon import Lexicon

MOST_CATEGORIES = 64
WORD, SYNTAX, DOMAIN = range(3)
"""The labels of a token in a headed grammar. SYNTAX is its tag or, for want of tags, its coarse class."""

_NO_WORDS = ("PUNCT", "SYM", "X")


class Paths(NamedTuple):
    """Ragged rows of labels."""

    offsets: Ints
    labels: Ints

    @classmethod
    def of(cls, rows: Iterable[Sequence[int]]) -> "Paths":
        rows = list(rows)
        return cls(
            offsets_of([len(row) for row in rows]), np.array([n for row in rows for n in row], np.int64)
        )

    def plus(self, more: "Paths") -> "Paths":
        offsets = np.append(self.offsets[:-1], more.offsets + self.offsets[-1])
        return Paths(offsets, np.append(self.labels, more.labels))

    def joined(self, sequences: Ints) -> "Paths":
        """A path for each row of `sequences`, which holds numbers of these paths and is padded with -1."""
        lengths = np.append(np.diff(self.offsets), 0)[sequences].sum(axis=1)
        used = sequences[sequences >= 0]
        return Paths(offsets_of(lengths), self.labels[ranges(self.offsets[used], self.offsets[used + 1])])


@dataclass(frozen=True, eq=False)
class Labels:
    lexicon: Lexicon
    headed: bool = False
    """Whether slots are filled as in the published system: idioms are fused into single units, a constituent
    bears the labels of its head, and punctuation bears none."""

    @property
    def first_class(self) -> int:
        return len(self.lexicon.words)

    @cached_property
    def first_category(self) -> int:
        return self.first_class + self.lexicon.n_classes

    @property
    def none(self) -> int:
        """Stands where a token lacks a label: a last category, which nothing is put in."""
        return self.first_category + MOST_CATEGORIES

    @property
    def first_domain(self) -> int:
        return self.none + 1

    @property
    def first_tag(self) -> int:
        return self.first_domain + self.lexicon.n_domains

    def __len__(self) -> int:
        return self.first_tag + len(self.lexicon.tag_names)

    @cached_property
    def of_words(self) -> Ints:
        """The labels that a word always bears: itself, its coarse class, its fine class, and any domain."""
        columns = [np.arange(self.first_class), self.lexicon.classes + self.first_class]
        columns += [self.domains] if self.lexicon.domains else []
        return np.column_stack(columns).astype(np.int32)

    def of_tokens(self, text: Text) -> Ints:
        """(tokens, labels of each)"""
        labels = self.of_words.take(text.words, axis=0)
        tags = [] if text.tags is None else [self._numbered(text.tags, self.first_tag)]
        if not self.headed:
            return np.column_stack([labels, *tags]) if tags else labels
        labels = np.column_stack([text.words, tags[0] if tags else labels[:, 1], self.domains[text.words]])
        labels[self.barriers[labels].any(axis=1)] = self.none
        return labels

    @cached_property
    def barriers(self) -> Bools:
        """For each label, whether it marks its token as no word."""
        barriers = np.zeros(len(self), bool)
        barriers[: self.first_class] = self.lexicon.punctuation
        barriers[self.first_tag :] = [name in _NO_WORDS for name in self.lexicon.tag_names]
        return barriers

    @cached_property
    def of_cells(self) -> Ints:
        """A code has a row for each word, and a column for each way to send it. This is the label of the
        slot that it then fills: in the first column none, then as in `of_words`, and then each tag."""
        tags = np.arange(self.first_tag, len(self), dtype=np.int32)
        cells = np.column_stack([self.of_words, np.tile(tags, (self.first_class, 1))])
        cells[:, 0] = self.none
        return cells

    @cached_property
    def columns(self) -> Ints:
        """For each label, its column in `of_cells`."""
        columns = np.zeros(len(self), np.int32)
        columns[self.of_cells] = np.arange(self.of_cells.shape[1])
        columns[self.none] = 0
        return columns

    @property
    def n_roles(self) -> int:
        """A construct is a piece or a filler. In a headed grammar it fills by its tag or by its domain."""
        return 3 if self.headed else 2

    def is_category(self, label: int) -> bool:
        return self.first_category <= label < self.none

    def of_slot(self, slot: Slot) -> tuple[int, ...]:
        """An idiom has a label for each of its words."""
        match slot:
            case Words(words):
                return tuple(self.lexicon.ids[word] for word in words)
            case WordClass(number):
                return (self.first_class + number,)
            case Category(number):
                return (self.first_category + number,)
            case Domain(number):
                return (self.first_domain + number,)
            case Tag(name):
                return (self.first_tag + self.lexicon.tag_names.index(name),)

    def path(self, construction: Construction) -> tuple[int, ...]:
        """Constructions with one path match the same text."""
        return tuple(label for slot in construction.slots for label in self.of_slot(slot))

    def fed(self, construction: Construction) -> int:
        """The label of the slots that its constructs fill, domains aside, or -1."""
        if construction.head is not None:
            return self.of_slot(construction.head.syntax)[0]
        return -1 if construction.category is None else self.first_category + construction.category

    @cached_property
    def slots(self) -> list[Slot]:
        return [self._slot(label) for label in range(len(self))]

    def _slot(self, label: int) -> Slot:
        if label < self.first_class:
            return Words((self.lexicon.words[label],))
        if label < self.first_category:
            return WordClass(label - self.first_class)
        if label < self.first_domain:
            return Category(label - self.first_category)
        if label < self.first_tag:
            return Domain(label - self.first_domain)
        return Tag(self.lexicon.tag_names[label - self.first_tag])

    @cached_property
    def domains(self) -> Ints:
        """The label of each word's domain."""
        domains = self.lexicon.domains
        return self._numbered(
            domains.of_words if domains else np.full(self.first_class, -1), self.first_domain
        )

    def _numbered(self, numbers: Ints, first: int) -> Ints:
        return np.where(numbers < 0, self.none, numbers + first).astype(np.int32)
