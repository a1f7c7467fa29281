"""`Pattern`: a construction as a query, whose slots may have names, alternatives, wildcards and gaps."""

import re
from dataclasses import dataclass

from colligate.grammar.construction import Category, Construction, Domain, Slot, Tag, WordClass, Words
from colligate.grammar.grammar import Grammar


@dataclass(frozen=True, slots=True)
class Spelling:
    """Of a folded word, or of its lemma."""

    form: str | re.Pattern[str]
    of_lemma: bool = False


Condition = Spelling | Tag | WordClass | Domain


@dataclass(frozen=True, slots=True)
class Run:
    """Tokens side by side, each of which meets all of its conditions."""

    tokens: tuple[tuple[Condition, ...], ...]


@dataclass(frozen=True, slots=True)
class Whole:
    """A construct of any of these constructions of the grammar."""

    constructions: tuple[int, ...]
    as_category: bool = False
    """Then it must be short enough to fill a slot."""


@dataclass(frozen=True, slots=True)
class PatternSlot:
    options: tuple[Run | Whole, ...]
    """A gap is a run of each of its lengths, without conditions."""
    plain: Slot | None = None
    """The same as a slot of a construction, if it can be one."""
    name: str = ""

    @classmethod
    def of(cls, slot: Slot, grammar: Grammar) -> "PatternSlot":
        if isinstance(slot, Category):
            members = (n for n, c in enumerate(grammar.constructions) if c.category == slot.number)
            return cls((Whole(tuple(members), as_category=True),), slot)
        if isinstance(slot, Words):
            return cls((Run(tuple((Spelling(word),) for word in slot.words)),), slot)
        return cls((Run(((slot,),)),), slot)


@dataclass(frozen=True, slots=True)
class Pattern:
    slots: tuple[PatternSlot, ...]
    construction: Construction | None = None
    """The same as a construction, if it can be one."""

    @property
    def names(self) -> list[str]:
        return [slot.name or f"slot{number}" for number, slot in enumerate(self.slots, 1)]
