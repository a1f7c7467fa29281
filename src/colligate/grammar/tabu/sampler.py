"""The indirect search's space: samplers, which select candidates by thresholds on their association.

For each threshold, the candidates that pass it are a bit set, so a sampler is a few ANDs and ORs.
"""

import math
from typing import NamedTuple

import numpy as np

from colligate.base.arrays import Bools, Floats, Ints, offsets_of
from colligate.base.kernels import kernel
from colligate.grammar.tabu.objective import (
    FEWEST_CONSTRUCTIONS,
    Coverage,
    bit_count,
    description_length,
    uncovered,
)
from colligate.grammar.tabu.search import Bar, Moves, clears
from colligate.grammar.tabu.settings import TabuSettings

OFF, AND, OR = range(3)
_MARGIN = 0.0001  # the highest threshold lets the highest value pass
_OR_MOVES = 4
_BLOCK = 32  # words of a bit set


class Sampler(NamedTuple):
    """A candidate is selected if all AND measures pass or any OR measure does; with all OFF, every one is."""

    modes: Ints
    steps: Ints
    """For each measure, the place of its threshold in the falling grid."""


class Samplers:
    def __init__(self, values: Floats, coverage: Coverage, settings: TabuSettings) -> None:
        """`values` are the candidates' measures. The search is fastest if the commonest come first."""
        self._coverage, self._settings, self.n_parts = coverage, settings, values.shape[1]
        highest, lowest = values.max(axis=0), values.min(axis=0)
        self.grid = np.linspace(highest, lowest, settings.grid_steps + 1, axis=1) - _MARGIN
        self.grid[-1] = np.arange(settings.grid_steps + 1) < settings.grid_steps / 2  # categorical: 1 or 0
        self._passes = _bit_sets(values, self.grid)

    def all_off(self) -> Sampler:
        return Sampler(*np.zeros((2, self.n_parts), np.int64))

    def selected(self, sampler: Sampler) -> Bools:
        words = np.empty(self._passes.shape[2], np.uint64)
        _select(self._passes, *sampler, 0, words)
        return np.unpackbits(words.view(np.uint8), count=len(self._coverage.costs), bitorder="little") > 0

    def score(self, state: Sampler) -> float:
        selected = self.selected(state)
        return self._coverage.mdl(selected) if selected.sum() >= FEWEST_CONSTRUCTIONS else math.inf

    def random_moves(self, state: Sampler, rng: np.random.Generator) -> Moves[Sampler]:
        shape = (self._settings.random_draws, self.n_parts)
        on = rng.random(shape).argsort(axis=1) < rng.integers(1, self.n_parts + 1, (shape[0], 1))
        modes, steps = on * rng.integers(AND, OR + 1, shape), rng.integers(self.grid.shape[1], size=shape)
        return self._moves(state, modes, steps, np.zeros(shape[0], bool))

    def moves(self, state: Sampler, rng: np.random.Generator) -> Moves[Sampler]:
        """For each measure: OFF; OR at two thresholds above its own and two below; AND with some others."""
        n, last, and_moves = self.n_parts, self.grid.shape[1] - 1, self._settings.and_moves
        shape, own = (n, 1 + _OR_MOVES + and_moves, n), np.arange(n)
        modes, steps = (np.broadcast_to(row, shape).copy() for row in state)
        modes[own, 0, own] = OFF

        now = np.where(state.modes == OFF, last // 2, state.steps)[:, None]
        above = rng.integers(0, np.maximum(now, 1), (n, _OR_MOVES // 2))
        below = rng.integers(np.minimum(now + 1, last), last + 1, (n, _OR_MOVES // 2))
        modes[own, 1 : 1 + _OR_MOVES, own], steps[own, 1 : 1 + _OR_MOVES, own] = OR, np.hstack([above, below])

        draws = rng.random((n, and_moves, n))
        draws[own, :, own] = -1
        others = rng.integers(1, self._settings.most_others + 1, (n, and_moves, 1))
        joined = draws.argsort(axis=2).argsort(axis=2) <= others
        modes[:, -and_moves:][joined] = AND
        steps[:, -and_moves:][joined] = rng.integers(last + 1, size=joined.sum())

        is_or = np.zeros(shape[:2], bool)
        is_or[:, 1 : 1 + _OR_MOVES] = True
        return self._moves(state, modes.reshape(-1, n), steps.reshape(-1, n), is_or.ravel())

    def _moves(self, state: Sampler, modes: Ints, steps: Ints, always_tabu: Bools) -> Moves[Sampler]:
        changes = (modes != state.modes) | (steps != state.steps)
        return Moves(
            offsets_of(changes.sum(axis=1)),
            np.nonzero(changes)[1],
            always_tabu,
            lambda bar: _scores(self._passes, modes, steps, self._coverage, bar),
            lambda move: Sampler(modes[move], steps[move]),
        )


@kernel
def _bit_sets(values: Floats, grid: Floats) -> Ints:
    """(measures, thresholds, words): the candidates whose value is strictly above the threshold."""
    passes = np.zeros((*grid.shape, (len(values) + 63) // 64), np.uint64)
    rising = -grid
    for candidate in range(len(values)):
        for m in range(len(grid)):
            step = np.searchsorted(rising[m], -values[candidate, m], side="right")
            if step < grid.shape[1]:
                passes[m, step, candidate >> 6] |= np.uint64(1) << np.uint64(candidate & 63)
    for m in range(len(grid)):
        for step in range(1, grid.shape[1]):
            for w in range(passes.shape[2]):
                passes[m, step, w] |= passes[m, step - 1, w]
    return passes


@kernel
def _select(passes: Ints, modes: Ints, steps: Ints, first: int, out: Ints) -> None:
    """The words of the selection from `first` on. Bits past the last candidate may be set."""
    has_and = has_or = False
    for mode in modes:
        has_and, has_or = has_and or mode == AND, has_or or mode == OR
    out[:] = ~np.uint64(0) if has_and or not has_or else np.uint64(0)
    for mode in (AND, OR):
        for m in range(len(modes)):
            if modes[m] == mode:
                passing = passes[m, steps[m], first : first + len(out)]
                for w in range(len(out)):
                    out[w] = out[w] & passing[w] if mode == AND else out[w] | passing[w]


@kernel
def _scores(passes: Ints, modes: Ints, steps: Ints, coverage: Coverage, bar: Bar) -> Floats:
    """A sampler is given up as soon as its grammar and its matches alone cost more than it may."""
    scores, lowest = np.full(len(modes), math.inf), math.inf
    n, block = len(coverage.costs), np.empty(_BLOCK, np.uint64)
    rows = np.empty(n, np.int64)
    for move in range(len(modes)):
        ceiling = min(lowest, bar.ceilings[move])
        size = cost = matches = 0
        for first in range(0, passes.shape[2], _BLOCK):
            words = block[: passes.shape[2] - first]
            _select(passes, modes[move], steps[move], first, words)
            for w in range(len(words)):
                word = words[w]
                while word:
                    rest = word & (word - np.uint64(1))
                    row, word = 64 * (first + w) + bit_count((word ^ rest) - np.uint64(1)), rest
                    if row < n:
                        rows[size] = row
                        size, cost = size + 1, cost + coverage.costs[row]
                        matches += coverage.offsets[row + 1] - coverage.offsets[row]
            if description_length(size, cost, matches, 0) >= ceiling:
                size = 0
                break
        if size >= FEWEST_CONSTRUCTIONS:
            scores[move] = description_length(size, cost, matches, uncovered(coverage, rows[:size]))
            if clears(bar, move, scores[move]):
                lowest = min(lowest, scores[move])
    return scores
