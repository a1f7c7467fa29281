"""`Construction` and its slots."""

from dataclasses import dataclass
from typing import Literal, get_args

Level = Literal["idiom", "phrase", "full"]
LEVELS: tuple[Level, ...] = get_args(Level)
MOST_SLOTS = 5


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


Slot = Words | WordClass | Category


@dataclass(frozen=True, slots=True)
class Construction:
    """Two or more slots, side by side."""

    slots: tuple[Slot, ...]
    level: Level
    category: int | None = None
    """The category whose slots this can fill. A construction that has one holds no such slot itself."""
