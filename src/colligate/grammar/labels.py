"""Slots as integers, for the kernels: first the words, then the classes, then the categories."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from colligate.base.arrays import Ints
from colligate.grammar.construction import Category, Construction, Slot, WordClass, Words
from colligate.lexicon.lexicon import Lexicon

MOST_CATEGORIES = 64


@dataclass(frozen=True, eq=False)
class Labels:
    lexicon: Lexicon

    @property
    def first_class(self) -> int:
        return len(self.lexicon.words)

    @cached_property
    def first_category(self) -> int:
        return self.first_class + self.lexicon.n_classes

    def __len__(self) -> int:
        return self.first_category + MOST_CATEGORIES

    @cached_property
    def of_words(self) -> Ints:
        """(words, 3): the labels that a token bears: its word, its coarse class and its fine class."""
        classes = self.lexicon.classes + self.first_class
        return np.column_stack([np.arange(self.first_class), classes]).astype(np.int32)

    def of_slot(self, slot: Slot) -> tuple[int, ...]:
        """An idiom has a label for each of its words."""
        match slot:
            case Words(words):
                return tuple(self.lexicon.ids[word] for word in words)
            case WordClass(number):
                return (self.first_class + number,)
            case Category(number):
                return (self.first_category + number,)

    def path(self, construction: Construction) -> tuple[int, ...]:
        """Constructions with one path match the same text."""
        return tuple(label for slot in construction.slots for label in self.of_slot(slot))

    def slot(self, label: int) -> Slot:
        if label < self.first_class:
            return Words((self.lexicon.words[label],))
        if label < self.first_category:
            return WordClass(label - self.first_class)
        return Category(label - self.first_category)
