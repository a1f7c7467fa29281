"""What the user chooses, and what each level of effort stands for."""

from dataclasses import dataclass

from colligate.base.errors import InputError, check_choice
from colligate.grammar.learner import GrammarSettings
from colligate.grammar.tabu.settings import TabuSettings
from colligate.parsing.training import Faculty


@dataclass(frozen=True, slots=True, kw_only=True)
class Plan:
    sampled_tokens: int
    """The parser and the constructions learn from a random sample of sentences, if the corpus has more."""
    tabu_tokens: int
    """The same for the published learner, whose searches see only a small part of their sample."""
    tagged_tokens: int
    """The most that a tagger is trained on."""
    faculty: Faculty
    grammar: GrammarSettings
    tabu: TabuSettings = TabuSettings()  # noqa: RUF009 (frozen)
    transformer_length: float = 1.0
    """How long a transformer trains, as a multiple of its preset."""
    phrase_weight: float = 1.0
    """Of each source of phrases, as evidence in the PCFG's warm-up."""


PLANS = {
    "quick": Plan(
        sampled_tokens=500_000,
        tabu_tokens=500_000,
        tagged_tokens=100_000,
        faculty=Faculty(teachers=4, steps=1000, nonterminals=32),
        grammar=GrammarSettings(candidates=8_000, rounds=2),
        transformer_length=0.2,
    ),
    "default": Plan(
        sampled_tokens=3_000_000,
        tabu_tokens=5_000_000,
        tagged_tokens=300_000,
        faculty=Faculty(teachers=6, steps=4000, nonterminals=64, hasty=True),
        grammar=GrammarSettings(),
    ),
    "best": Plan(
        sampled_tokens=10_000_000,
        tabu_tokens=30_000_000,
        tagged_tokens=1_000_000,
        faculty=Faculty(teachers=12, steps=5500, nonterminals=64),
        grammar=GrammarSettings(candidates=30_000, rounds=5),
        transformer_length=4.0,
    ),
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Settings:
    parser: str
    grammar: str
    effort: str
    seed: int

    def __post_init__(self) -> None:
        check_choice("grammar", self.grammar, ("mdl", "tabu", "none"))
        check_choice("effort", self.effort, PLANS)
        if not isinstance(self.seed, int) or self.seed < 0:
            raise InputError(f"seed is {self.seed!r}; use a whole number from 0 up.")
