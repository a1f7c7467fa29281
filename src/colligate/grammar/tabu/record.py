"""`Record`: what the published learner measured, and what it takes to measure the same on other text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from colligate.base.arrays import Ints
from colligate.base.threads import Jobs
from colligate.grammar.construction import Construction
from colligate.grammar.grammar import Grammar
from colligate.grammar.tabu.objective import Coverage, cover
from colligate.grammar.text import Text

Row = Mapping[str, Any]


@dataclass(frozen=True, eq=False, repr=False)
class Record:
    passes: Sequence[Row]
    restarts: Sequence[Row]
    nats: Sequence[float]
    """What a slot of each type costs in the last pass."""
    control: Sequence[Construction]
    """As many candidates of that pass as it chose, drawn at random."""

    def coverages(self, grammar: Grammar, text: Text, seed: int, jobs: Jobs) -> list[Coverage]:
        full = [construction for construction in grammar.constructions if construction.level == "full"]
        chosen, control = (grammar.sequences(constructions) for constructions in (full, self.control))
        return with_controls(grammar, chosen, control, self.nats, text, seed, jobs)


def with_controls(
    grammar: Grammar,
    chosen: Ints,
    control: Ints,
    nats: Sequence[float],
    text: Text,
    seed: int,
    jobs: Jobs,
) -> list[Coverage]:
    """The chosen sequences on the text and on its words in random order, and the control on the text."""
    runs = ((chosen, text), (chosen, text.shuffled(seed)), (control, text))
    return [cover(grammar, sequences, nats, part, jobs) for sequences, part in runs]
