"""`Construction` and its slots."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple, get_args

Level = Literal["idiom", "phrase", "full"]
LEVELS: tuple[Level, ...] = get_args(Level)
MOST_SLOTS = 10
MOST_GROWN_SLOTS = 5
"""In a candidate that grows a slot at a time. Longer ones are joined from two."""
MOST_CONSTITUENTS = 2
"""Of the slots that learning gives a construction. Each multiplies the ways to match it."""
LONGEST_FILLER = 12
"""The most tokens in a constituent that holds another, so that matching is linear in a sentence's length."""


@dataclass(frozen=True, slots=True)
class Words:
    """Filled by exactly these folded words: one word, or an idiom."""

    words: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class WordClass:
    """Filled by any word of a coarse or fine class."""

    number: int


@dataclass(frozen=True, slots=True)
class Category:
    """Filled by a whole constituent: a construct of any construction of this category."""

    number: int


@dataclass(frozen=True, slots=True)
class Tag:
    """Filled by any word that is tagged so where it stands."""

    name: str


@dataclass(frozen=True, slots=True)
class Domain:
    """Filled by any word of a semantic domain."""

    number: int


Slot = Words | WordClass | Category | Tag | Domain


class Head(NamedTuple):
    """How an idiom or a phrase rule of a headed grammar stands in for one word."""

    slot: int
    """The one whose domain it takes."""
    syntax: Tag | WordClass


@dataclass(frozen=True, slots=True)
class Construction:
    """Two or more slots, side by side."""

    slots: tuple[Slot, ...]
    level: Level
    category: int | None = None
    """The category whose slots this can fill."""
    head: Head | None = None
    id: str | None = field(default=None, compare=False)
    """Set where it comes from an earlier model. Otherwise the id follows from the content."""

    @property
    def is_filler(self) -> bool:
        return self.category is not None or self.head is not None
