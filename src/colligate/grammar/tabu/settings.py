"""The published settings."""

from dataclasses import dataclass
from typing import NamedTuple

from colligate.grammar.construction import Level
from colligate.grammar.labels import DOMAIN, SYNTAX, WORD


class Pass(NamedTuple):
    name: str
    level: Level
    kinds: tuple[int, ...]
    """The types of slot."""
    threshold: int
    """What a candidate's count must exceed in a million sentences."""
    search_share: float
    """A restart's sentences, for each that candidates are counted in."""


LEX = Pass("LEX", "idiom", (WORD,), 1000, 0.1)
SYN = Pass("SYN", "phrase", (SYNTAX,), 2000, 0.1)
FULL = Pass("FULL", "full", (WORD, SYNTAX, DOMAIN), 1500, 0.02)
PASSES = (LEX, SYN, FULL)


@dataclass(frozen=True, slots=True, kw_only=True)
class TabuSettings:
    folds: int = 2
    restarts: int = 2
    """In each fold."""
    held_out_share: float = 0.1
    """Sentences for validation, and as many for the test, for each that candidates are counted in."""
    least_threshold: int = 5
    grid_steps: int = 100
    random_draws: int = 2000
    and_moves: int = 25
    """For each measure, in a turn of the indirect search."""
    most_others: int = 5
    """The other measures in such a move."""
    indirect_tenure: int = 7
    """For how many moves a change stays tabu."""
    direct_tenure: int = 14
    direct_moves: int = 500
    largest_move: int = 100
    patience: int = 14
    """The turns without a new best after which a search stops."""
