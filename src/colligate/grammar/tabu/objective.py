"""The published description length, in nats. It never pays for the word that fills a slot.

grammar   the sum over its slots of ln(types of slot) + ln(size of that type's alphabet)
usage     matches x (ln 2 + ln constructions), overlapping matches included
regret    U x (ln 2 + ln U), for the U units inside no match
"""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from colligate.base.arrays import Bools, Floats, Ints, offsets_of, ranges
from colligate.base.kernels import kernel
from colligate.base.threads import Jobs
from colligate.grammar.grammar import Grammar
from colligate.grammar.labels import DOMAIN, SYNTAX, WORD
from colligate.grammar.lattice import Lattice
from colligate.grammar.matcher import Matcher
from colligate.grammar.text import Text

FEWEST_CONSTRUCTIONS = 3
"""A search rejects a smaller grammar."""

_NAT = 1 << 32  # Costs are whole numbers of this fraction, so that a sum is the same in any order.
_SHARD_TOKENS = 1 << 10  # with every candidate in the trie, a token starts thousands of matches
_ONE, _WINDOW = np.uint64(1), np.uint64(32)


class Coverage(NamedTuple):
    """What some sequences cost and cover in one text. Positions count its units, without punctuation."""

    costs: Ints
    offsets: Ints
    """The matches of each sequence are a ragged row."""
    starts: Ints
    lengths: Ints
    """At most 25: five constituents of five units."""
    n_units: int

    @property
    def matches(self) -> Ints:
        return np.diff(self.offsets)

    def select(self, rows: Ints) -> "Coverage":
        kept = ranges(self.offsets[rows], self.offsets[rows + 1])
        offsets = offsets_of(self.matches[rows])
        return Coverage(self.costs[rows], offsets, self.starts[kept], self.lengths[kept], self.n_units)

    def mdl(self, chosen: Bools | None = None) -> float:
        """Of the grammar of the `chosen` sequences, or of all."""
        rows = np.arange(len(self.costs)) if chosen is None else np.flatnonzero(chosen)
        left = uncovered(self, rows)
        return description_length(len(rows), self.costs[rows].sum(), self.matches[rows].sum(), left)

    def compression(self, chosen: Bools | None = None) -> float:
        return 1 - self.mdl(chosen) / description_length(0, 0, 0, self.n_units) if self.n_units else 0.0


def slot_kinds(grammar: Grammar) -> Ints:
    """For each slot of the alphabet, its type."""
    labels, kinds = grammar.labels, np.full(len(grammar.alphabet), WORD)
    kinds[labels.first_class : len(labels)] = SYNTAX
    kinds[labels.first_domain : labels.first_tag] = DOMAIN
    return kinds


def slot_nats(alphabet_sizes: Mapping[int, int]) -> Floats:
    """What a slot of each type costs, from the sizes of the alphabets that the pass has."""
    sizes = np.array([alphabet_sizes.get(kind, 0) for kind in (WORD, SYNTAX, DOMAIN)])
    return np.log(max(np.count_nonzero(sizes), 1) * np.maximum(sizes, 1))


def cover(grammar: Grammar, sequences: Ints, nats: Sequence[float], text: Text, jobs: Jobs) -> Coverage:
    """Match distinct rows of slots over the units and constituents that `grammar` makes."""
    fillers = [c for c in grammar.constructions if c.is_filler]
    matcher, none = Matcher(grammar.labels, fillers, grammar.paths(sequences)), grammar.labels.none

    def work(lattice: Lattice, _: int) -> tuple[Ints, Ints, Ints, int]:
        found, places = lattice.distinct(), offsets_of(lattice.counted(none)).astype(np.int32)
        found = found[lattice.constructions[found] >= len(fillers)]
        starts, ends = places[lattice.starts[found]], places[lattice.ends[found]]
        return (
            lattice.constructions[found] - len(fillers),
            starts,
            (ends - starts).astype(np.uint8),
            places[-1],
        )

    parts = list(matcher.map(work, text, jobs, text.shards(_SHARD_TOKENS)))
    counts = np.zeros(len(sequences), np.int64)
    for part in parts:
        np.add.at(counts, part[0], 1)
    offsets, slot_costs = offsets_of(counts), np.round(np.array(nats) * _NAT).astype(np.int64)
    starts, lengths = np.empty(offsets[-1], np.int32), np.empty(offsets[-1], np.uint8)
    cursors, n_units = offsets.copy(), 0
    for rows, part_starts, part_lengths, size in parts:
        _file(rows, part_starts + n_units, part_lengths, cursors, starts, lengths)
        n_units += int(size)
    costs = np.append(slot_costs[slot_kinds(grammar)], 0)[sequences].sum(axis=1)
    return Coverage(costs, offsets, starts, lengths, n_units)


@kernel
def _file(
    rows: Ints, starts: Ints, lengths: Ints, cursors: Ints, out_starts: Ints, out_lengths: Ints
) -> None:
    for m in range(len(rows)):
        out_starts[cursors[rows[m]]], out_lengths[cursors[rows[m]]] = starts[m], lengths[m]
        cursors[rows[m]] += 1


@kernel
def description_length(size: int, cost: int, matches: int, left: int) -> float:
    """Of a grammar with `size` constructions that leaves `left` units uncovered."""
    return cost / _NAT + matches * math.log(2 * max(size, 1)) + left * math.log(2 * max(left, 1))


@kernel
def uncovered(coverage: Coverage, rows: Ints) -> int:
    """Each 32 positions have a word, whose upper half takes what reaches into the next 32."""
    words = np.zeros(coverage.n_units // 32 + 1, np.uint64)
    for row in rows:
        for m in range(coverage.offsets[row], coverage.offsets[row + 1]):
            start = coverage.starts[m]
            words[start >> 5] |= ((_ONE << np.uint64(coverage.lengths[m])) - _ONE) << np.uint64(start & 31)
    left, carried = coverage.n_units, np.uint64(0)
    for word in words:
        left -= bit_count((word | carried) << _WINDOW)
        carried = word >> _WINDOW
    return left


@kernel
def bit_count(word: np.uint64) -> int:
    """The compiler turns this loop into one instruction."""
    count = 0
    while word:
        word &= word - _ONE
        count += 1
    return count
