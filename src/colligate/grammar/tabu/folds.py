"""A fold: candidates from one random set of sentences, and restarts of both searches on others."""

import time
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from colligate.base.arrays import Floats, Ints
from colligate.base.progress import log
from colligate.base.threads import Jobs
from colligate.grammar.association import counter, measures
from colligate.grammar.construction import MOST_GROWN_SLOTS
from colligate.grammar.grammar import Grammar
from colligate.grammar.growth import Grown, Growth
from colligate.grammar.labels import WORD
from colligate.grammar.tabu.objective import FEWEST_CONSTRUCTIONS, cover, slot_kinds, slot_nats
from colligate.grammar.tabu.pool import Pool
from colligate.grammar.tabu.sampler import Samplers
from colligate.grammar.tabu.search import tabu_search
from colligate.grammar.tabu.settings import PASSES, Pass, TabuSettings
from colligate.grammar.text import Text
from colligate.lexicon.lexicon import RARE


class Restart(NamedTuple):
    """How many candidates each step left, and how long each search took."""

    candidates: int
    matched: int
    """Those with a match in the restart's own sentences."""
    sampled: int = 0
    kept: int = 0
    indirect_best_turn: int = 0
    indirect_turns: int = 0
    direct_best_turn: int = 0
    direct_turns: int = 0


@dataclass(frozen=True, eq=False, repr=False)
class Fold:
    grammar: Grammar
    """What the earlier passes found."""
    sequences: Ints
    """(candidates, MOST_GROWN_SLOTS): indices into its alphabet, padded with -1."""
    values: Floats
    """(candidates, measures)"""
    nats: list[float]
    """What a slot of each type costs."""
    settings: TabuSettings

    @classmethod
    def of(cls, grammar: Grammar, step: Pass, text: Text, settings: TabuSettings, jobs: Jobs) -> "Fold":
        def floor(threshold: int) -> int:
            return max(settings.least_threshold, threshold * text.n_sentences // 1_000_000) + 1

        unit_counts, total = _count_units(grammar, text)
        kinds = slot_kinds(grammar)
        allowed = np.isin(kinds, step.kinds) & (unit_counts >= floor(min(p.threshold for p in PASSES)))
        allowed[[RARE, grammar.labels.none]] = False
        nats = slot_nats({kind: int(allowed[kinds == kind].sum()) for kind in step.kinds})

        growth = Growth.of(grammar, text, allowed, jobs)
        sequences, counts = _joined(growth.map(_counted, floor(step.threshold), jobs))
        pairs, longer = _joined(growth.map(_counted, 1, jobs, longest=2)), sequences[:, 2] >= 0
        units = np.pad(
            np.flatnonzero(allowed)[:, None], ((0, 0), (0, MOST_GROWN_SLOTS - 1)), constant_values=-1
        )
        # A part that is too rare to be listed is rarer than its whole, and ΔP then takes no account of it.
        known = _joined([(units, unit_counts[allowed]), pairs, (sequences[longer], counts[longer])])
        return cls(
            grammar, sequences, measures(sequences, counts, counter(*known), total), nats.tolist(), settings
        )

    def restart(self, text: Text, rng: np.random.Generator) -> tuple[Ints, Restart]:
        """The sequences that the two searches choose on `text`."""
        settings, coverage = self.settings, cover(self.grammar, self.sequences, self.nats, text, jobs=1)
        matched = np.argsort(-coverage.matches, kind="stable")[: np.count_nonzero(coverage.matches)]
        if len(matched) < FEWEST_CONSTRUCTIONS:
            return self.sequences[:0], Restart(len(self.sequences), len(matched))
        coverage = coverage.select(matched)
        samplers = Samplers(self.values[matched], coverage, settings)
        indirect = tabu_search(samplers, samplers.all_off(), settings.indirect_tenure, settings.patience, rng)

        sampled, started = np.flatnonzero(samplers.selected(indirect.state)), time.perf_counter()
        pool, all_in = Pool(coverage.select(sampled), settings), np.ones(len(sampled), bool)
        direct = tabu_search(pool, all_in, settings.direct_tenure, settings.patience, rng)
        log.debug(
            "The direct search scored %d grammars in %.3f s.", direct.scored, time.perf_counter() - started
        )

        kept = matched[sampled[direct.state]]
        sizes = (len(self.sequences), len(matched), len(sampled), len(kept))
        turns = (indirect.best_turn, indirect.turns, direct.best_turn, direct.turns)
        return self.sequences[kept], Restart(*sizes, *turns)


def _count_units(grammar: Grammar, text: Text) -> tuple[Ints, int]:
    """How often a word or an idiom fills each slot of the alphabet, and how many of them there are."""
    units = grammar.matcher.fuser.units(text)
    counted = units.counted(grammar.labels.none)
    slots, idioms = units.labels[counted], units.idioms[counted]
    slots[idioms >= 0, WORD] = len(grammar.labels) + idioms[idioms >= 0]
    return np.bincount(slots.ravel(), minlength=len(grammar.alphabet)), len(slots)


def _counted(grown: Grown) -> tuple[Ints, Ints]:
    return grown.slots, grown.counts


def _joined(parts: list[tuple[Ints, Ints]]) -> tuple[Ints, Ints]:
    return np.concatenate([slots for slots, _ in parts]), np.concatenate([counts for _, counts in parts])
