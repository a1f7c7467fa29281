"""The direct search's space: the subsets of a pool of constructions.

A move's cost and matches follow from the members that it flips. For its coverage, each member has a bit set
of the moves that leave it in, so that one pass over the text counts for 512 moves at once.
"""

import math

import numpy as np

from colligate.base.arrays import Bools, Floats, Ints, offsets_of, ranges, rows_of
from colligate.base.kernels import kernel
from colligate.grammar.tabu.objective import FEWEST_CONSTRUCTIONS, Coverage, description_length
from colligate.grammar.tabu.search import Moves
from colligate.grammar.tabu.settings import TabuSettings

_WORDS = 8
_LOW_BITS = np.uint64(0x0101010101010101)
_BYTE = 255


class Pool:
    def __init__(self, coverage: Coverage, settings: TabuSettings) -> None:
        self._coverage, self._settings, self.n_parts = coverage, settings, len(coverage.costs)
        members = np.repeat(rows_of(coverage.offsets), coverage.lengths)
        pairs = np.unique(ranges(coverage.starts, coverage.starts + coverage.lengths) << 32 | members)
        # Ragged rows: for each unit that any member covers, those that do.
        self._offsets = offsets_of(np.unique(pairs >> 32, return_counts=True)[1])
        self._members = (pairs & 0xFFFFFFFF).astype(np.uint32)

    def score(self, state: Bools) -> float:
        return self._coverage.mdl(state) if state.sum() >= FEWEST_CONSTRUCTIONS else math.inf

    def moves(self, state: Bools, rng: np.random.Generator) -> Moves[Bools]:
        return self._flips(state, self._settings.direct_moves, rng)

    def random_moves(self, state: Bools, rng: np.random.Generator) -> Moves[Bools]:
        return self._flips(state, self._settings.random_draws, rng)

    def _flips(self, state: Bools, count: int, rng: np.random.Generator) -> Moves[Bools]:
        offsets = offsets_of(rng.integers(1, min(self._settings.largest_move, self.n_parts) + 1, count))
        flips = _draw(offsets, rng.random(offsets[-1]), self.n_parts)

        def result(move: int) -> Bools:
            flipped = state.copy()
            flipped[flips[offsets[move] : offsets[move + 1]]] ^= True
            return flipped

        def scores(_: object) -> Floats:
            return _scores(state, offsets, flips, self._coverage, self._offsets, self._members)

        return Moves(offsets, flips, np.zeros(count, bool), scores, result)


@kernel
def _draw(offsets: Ints, uniform: Floats, n: int) -> Ints:
    """Ragged rows of numbers under `n`, with none twice in a row."""
    deck, drawn = np.arange(n), np.empty(len(uniform), np.int64)
    for row in range(len(offsets) - 1):
        for k in range(offsets[row + 1] - offsets[row]):
            other = k + int(uniform[offsets[row] + k] * (n - k))
            deck[k], deck[other] = deck[other], deck[k]
            drawn[offsets[row] + k] = deck[k]
    return drawn


@kernel
def _scores(
    state: Bools, offsets: Ints, flips: Ints, coverage: Coverage, unit_offsets: Ints, members: Ints
) -> Floats:
    n_moves, matches = len(offsets) - 1, np.diff(coverage.offsets)
    size_now, cost_now, matches_now = state.sum(), coverage.costs[state].sum(), matches[state].sum()
    scores, inside = np.full(n_moves, math.inf), np.empty((len(state), _WORDS), np.uint64)
    for first in range(0, n_moves, 64 * _WORDS):
        batch = min(64 * _WORDS, n_moves - first)
        for member in range(len(state)):
            inside[member] = ~np.uint64(0) if state[member] else np.uint64(0)
        for k in range(batch):
            for member in flips[offsets[first + k] : offsets[first + k + 1]]:
                inside[member, k >> 6] ^= np.uint64(1) << np.uint64(k & 63)
        covered = _covered(inside, unit_offsets, members)
        for k in range(batch):
            size, cost, matched = size_now, cost_now, matches_now
            for member in flips[offsets[first + k] : offsets[first + k + 1]]:
                sign = 1 - 2 * state[member]
                size, cost = size + sign, cost + sign * coverage.costs[member]
                matched += sign * matches[member]
            if size >= FEWEST_CONSTRUCTIONS:
                scores[first + k] = description_length(size, cost, matched, coverage.n_units - covered[k])
    return scores


@kernel
def _covered(inside: Ints, offsets: Ints, members: Ints) -> Ints:
    """For each bit, the units that have a member with it. Eight bits are summed at once, a byte each."""
    counts, words = np.zeros(64 * _WORDS, np.int64), np.empty((_WORDS, _BYTE), np.uint64)
    for first in range(0, len(offsets) - 1, _BYTE):
        n = min(_BYTE, len(offsets) - 1 - first)
        for unit in range(n):
            a = b = c = d = e = f = g = h = np.uint64(0)  # one register for each of the words
            for at in range(offsets[first + unit], offsets[first + unit + 1]):
                row = inside[members[at]]
                a, b, c, d = a | row[0], b | row[1], c | row[2], d | row[3]
                e, f, g, h = e | row[4], f | row[5], g | row[6], h | row[7]
            for w, word in enumerate((a, b, c, d, e, f, g, h)):
                words[w, unit] = word
        for w in range(_WORDS):
            for bit in range(8):
                sums = np.uint64(0)
                for unit in range(n):
                    sums += (words[w, unit] >> np.uint64(bit)) & _LOW_BITS
                for byte in range(8):
                    counts[64 * w + 8 * byte + bit] += np.int64(sums >> np.uint64(8 * byte)) & _BYTE
    return counts
