"""The default construction learner: idioms, then phrase rules, then full constructions."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from colligate.base.arrays import Bools, Floats, Ints
from colligate.base.progress import task
from colligate.base.threads import Jobs
from colligate.corpus.spans import Spans
from colligate.grammar.allowed import broad_slots, every_slot
from colligate.grammar.analysis import CHEAPEST, Weights
from colligate.grammar.candidates import Candidates, Floors, grow
from colligate.grammar.categories import categorised, company, induce_categories, known_categories
from colligate.grammar.construction import (
    LONGEST_FILLER,
    MOST_CONSTITUENTS,
    Category,
    Construction,
    Level,
    Slot,
)
from colligate.grammar.constructs import find_constructs
from colligate.grammar.fit import fit_bits, fits_of
from colligate.grammar.grammar import Grammar
from colligate.grammar.joining import halves, join
from colligate.grammar.regrouping import regrouped
from colligate.grammar.revising import revised
from colligate.grammar.selection import FINAL_SHARPNESS, Past, Schedule, select
from colligate.grammar.text import Text
from colligate.lexicon.lexicon import Lexicon
from colligate.parsing.parser import Constituents

# Summing over analyses lets a newcomer find its uses; sharpening then fits the grammar to the cheapest
# analysis, which is what counts.
_ROUND = [(1, 0), (1, 0), (1.3, 0.3), (1.6, 0.3), (2, 0.4), (2, 0.5), (2, 0.6)]
_REVISION = _ROUND[1:]
_FINISH = [(FINAL_SHARPNESS, 0.5), (FINAL_SHARPNESS, 0.7), (FINAL_SHARPNESS, 1), (CHEAPEST, 0)]
_SHARPNESS = 2
_LEAST_GAIN = 15
_SLOT_BITS = 8  # roughly what a slot costs to spell
_TOKENS_A_CANDIDATE, _TOKENS_A_MATCH = 20, 300_000


@dataclass(frozen=True, slots=True, kw_only=True)
class GrammarSettings:
    min_count: int = 4
    min_ratio: float = 1.2
    """How many times likelier than elsewhere a slot must be after the slots before it."""
    min_cohesion: float = 0.4
    """The normalised pointwise mutual information that an idiom needs across each of its gaps."""
    min_wholeness: float = 0.25
    """The share of its constructs that must be constituents, for a construction to fill slots."""
    crossing_bits: float = 4.0
    """What a construct costs in learning if it crosses a bracket that the parser is sure of."""
    ragged_bits: float = 2.0
    """The same if it only starts or ends with punctuation."""
    categories: int = 9
    candidates: int = 15_000
    """The most that are tried in a round."""
    rounds: int = 3
    """How often full constructions are proposed, each time in the light of those already kept."""


@dataclass(frozen=True, slots=True)
class Learner:
    lexicon: Lexicon
    text: Text
    settings: GrammarSettings
    jobs: Jobs
    past: Past | None = None
    phrases: Spans | None = None
    """The constituents of the text, if a parser gave them."""

    def guided(self, marks: Bools, trees: Constituents | None) -> "Learner":
        """Ready for the later passes. Without trees, anything may be a phrase that has words at its edges."""
        fits = fits_of(self.text.sentence_offsets, marks, trees)
        phrases = (
            None
            if trees is None
            else Spans(*np.array(trees[:2])[:, trees.ends - trees.starts <= LONGEST_FILLER])
        )
        return replace(self, text=self.text._replace(fits=fits), phrases=phrases)

    def idioms(self) -> Grammar:
        """The first pass: runs of words that hold together at every gap, and pay for themselves."""
        grammar = Grammar.empty(self.lexicon, self.text.n_sentences)
        allowed = every_slot(grammar) & ~grammar.labels.barriers
        allowed[grammar.labels.first_class :] = False
        with task("Learning idioms", 1 + len(_ROUND)) as advance:
            floors = Floors(self.settings.min_count, 0, 0)
            found = grow(grammar, self.text, allowed, floors, Weights.of(grammar.code, 1), self.jobs)
            counts = np.bincount(self.text.words, minlength=len(self.lexicon.words))
            cohesive = _cohesion(found, counts) >= self.settings.min_cohesion
            found = found._replace(gains=found.gains * cohesive)
            return self._try(self._with_best(grammar, found, _singly(grammar), "idiom"), advance)

    def phrase_rules(self, grammar: Grammar) -> Grammar:
        """The second pass: frames without punctuation that the trees often take for constituents."""
        allowed, n_idioms = broad_slots(grammar), len(grammar.constructions)
        allowed[: len(grammar.labels)] &= ~grammar.labels.barriers
        with task("Learning phrase rules", 1 + len(_ROUND)) as advance:
            grammar = self._with_grown(grammar, allowed, "phrase")
            kept = (
                company(grammar, self.text, np.arange(0), self.jobs).wholeness >= self.settings.min_wholeness
            )
            kept[:n_idioms] = True
            return self._try(grammar.select(np.flatnonzero(kept)), advance)

    def constructions(self, grammar: Grammar) -> Grammar:
        """The third pass: slots of every kind. What the earlier passes found must go on paying its way.

        Frames come first, so that a narrower construction is kept only where a slot's preferences cannot
        do its work. Each round's constituents can fill the slots of the next.
        """
        rounds, centres = self.settings.rounds, self._categories(grammar)
        steps = rounds * (1 + len(_ROUND)) + rounds * (1 + len(_REVISION)) + len(_FINISH)

        def judged(wider: Grammar, schedule: Schedule) -> Grammar:
            new = np.arange(len(grammar.constructions), len(wider.constructions))
            return self._try(self._sorted(wider, new, centres), advance, schedule)

        with task("Learning constructions", steps) as advance:
            grammar = self._sorted(
                grammar, np.flatnonzero([not c.id for c in grammar.constructions]), centres
            )
            grammar = judged(self._with_grown(grammar, broad_slots(grammar), "full"), _ROUND)
            for _ in range(rounds - 1):
                allowed = every_slot(grammar)
                joined = join(grammar, self.text, allowed, self._floors, self._fit_bits, self.jobs)
                grown = self._with_grown(grammar, allowed, "full")
                grammar = judged(self._with_best(grown, joined, halves(grammar), "full"), _ROUND)
                grammar = judged(revised(regrouped(grammar), allowed), _REVISION)
            grammar = judged(revised(regrouped(grammar), every_slot(grammar)), _REVISION)
            return select(grammar, self.text, _FINISH, self.jobs, advance, self._fit_bits, self.past)

    @property
    def _floors(self) -> Floors:
        matches = max(self.settings.min_count, len(self.text.words) // _TOKENS_A_MATCH)
        return Floors(matches, self.settings.min_ratio, _LEAST_GAIN)

    @property
    def _fit_bits(self) -> Floats:
        return fit_bits(self.settings.crossing_bits, self.settings.ragged_bits)

    def _categories(self, grammar: Grammar) -> Floats:
        """Those of an earlier model, or else new ones for the trees' phrases or the grammar's own."""
        if any(c.category is not None for c in grammar.constructions):
            return known_categories(grammar, self.text, self.jobs)
        phrases = self.phrases or Spans.joined(
            (part.starts, part.ends) for part in find_constructs(grammar, self.text, True, self.jobs)
        )
        return induce_categories(self.lexicon, self.text, phrases, self.settings.categories)

    def _sorted(self, grammar: Grammar, numbers: Ints, centres: Floats) -> Grammar:
        """Those of these constructions that are constituents get a category."""
        wholeness, profiles = company(grammar, self.text, numbers, self.jobs)
        whole = wholeness[numbers] >= self.settings.min_wholeness
        return categorised(grammar, numbers[whole], profiles[whole], centres)

    def _with_grown(self, grammar: Grammar, allowed: Bools, level: Level) -> Grammar:
        weights = Weights.of(grammar.code, _SHARPNESS, self._fit_bits)
        found = grow(grammar, self.text, allowed, self._floors, weights, self.jobs)
        return self._with_best(grammar, found, _singly(grammar), level)

    def _with_best(
        self, grammar: Grammar, found: Candidates, parts: Sequence[tuple[Slot, ...]], level: Level
    ) -> Grammar:
        """Add the new candidates that promise most. Their `slots` are indices into `parts`.

        Too many on a small text would split its uses until none could stay.
        """
        room = min(self.settings.candidates, len(self.text.words) // _TOKENS_A_CANDIDATE + 1)
        paths, sizes = set(map(grammar.labels.path, grammar.constructions)), np.array([*map(len, parts), 0])
        promise = found.gains - _SLOT_BITS * sizes[found.slots].sum(axis=1)
        best: dict[int, Construction] = {}
        for number in np.argsort(-promise, kind="stable")[: np.count_nonzero(promise > 0)]:
            slots = tuple(slot for part in found.slots[number].tolist() if part >= 0 for slot in parts[part])
            path = grammar.labels.path(candidate := Construction(slots, level))
            if path not in paths and sum(isinstance(slot, Category) for slot in slots) <= MOST_CONSTITUENTS:
                paths.add(path)
                best[number] = candidate
                if len(best) == room:
                    break
        return grammar.extended(list(best.values()), found.uses[list(best)] / 4)

    def _try(self, grammar: Grammar, advance: Callable[[], None], schedule: Schedule = _ROUND) -> Grammar:
        advance()
        return select(grammar, self.text, schedule, self.jobs, advance, self._fit_bits, self.past)


def _singly(grammar: Grammar) -> list[tuple[Slot, ...]]:
    return [(slot,) for slot in grammar.alphabet]


def _cohesion(found: Candidates, word_counts: Ints) -> Floats:
    """For runs of words, the least normalised pointwise mutual information between a front and its rest."""
    runs = [tuple(word for word in row if word >= 0) for row in found.slots.tolist()]
    counts: dict[tuple[int, ...], int] = {(word,): count for word, count in enumerate(word_counts.tolist())}
    counts.update(zip(runs, found.counts.tolist(), strict=True))
    total = int(word_counts.sum())

    def cohesion(run: tuple[int, ...]) -> float:
        chance = max(counts[run[:cut]] * counts[run[cut:]] for cut in range(1, len(run))) / total
        return math.log(counts[run] / chance) / math.log((total + 1) / counts[run])

    return np.array([cohesion(run) for run in runs])
