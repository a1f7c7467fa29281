"""Constructs: the stretches of a text that match constructions, with the edges of their slots."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from colligate.base.arrays import Ints, offsets_of, ranges
from colligate.base.threads import Jobs
from colligate.grammar.analysis import analyse
from colligate.grammar.grammar import Grammar
from colligate.grammar.lattice import Lattice
from colligate.grammar.text import Text


class Constructs(NamedTuple):
    """Positions count over the whole text.

    All constructs are sorted by start, end and construction. The best are in the order in which they open.
    """

    constructions: Ints
    starts: Ints
    ends: Ints
    slot_offsets: Ints
    slot_ends: Ints
    """For each construct, the position after each of its fillers."""
    hosts: Ints | None = None
    """For each of the best, the row of the one whose slot it fills, or -1."""


class Finder:
    """Finds every construct, or with `best` only those of each sentence's cheapest analysis."""

    def __init__(self, grammar: Grammar, best: bool) -> None:
        self.matcher, self._weights = grammar.matcher, grammar.cheapest if best else None
        # Where each slot ends along its construction's path, which has an edge for every word of an idiom.
        widths = [[len(grammar.labels.of_slot(slot)) for slot in c.slots] for c in grammar.constructions]
        self._first_slots = offsets_of([len(row) for row in widths])
        self._last_edges = np.array(
            [sum(row[: k + 1]) - 1 for row in widths for k in range(len(row))], np.int64
        )

    def constructs(self, lattice: Lattice, offset: int = 0) -> Constructs:
        chosen: Ints
        hosts = None
        if self._weights:
            analysis, rows = analyse(lattice, self._weights), np.full(len(lattice.starts) + 1, -1)
            chosen = np.flatnonzero(analysis.pieces + analysis.fillers)[::-1]
            rows[chosen] = np.arange(len(chosen))
            hosts = rows[analysis.hosts[chosen]]
        else:
            chosen = lattice.distinct()[::-1]
            starts, ends = lattice.starts[chosen].astype(np.int64), lattice.ends[chosen]
            chosen = chosen[np.argsort(starts << 32 | (ends - starts) << 24 | lattice.constructions[chosen])]
        constructions = lattice.constructions[chosen]
        first, last = self._first_slots[constructions], self._first_slots[constructions + 1]
        steps = np.repeat(lattice.path_offsets[chosen], last - first) + self._last_edges[ranges(first, last)]
        positions = (lattice.starts[chosen], lattice.ends[chosen], lattice.edge_ends[lattice.paths[steps]])
        starts, ends, slot_ends = (array.astype(np.int64) + offset for array in positions)
        return Constructs(constructions, starts, ends, offsets_of(last - first), slot_ends, hosts)


def find_constructs(grammar: Grammar, text: Text, best: bool, jobs: Jobs) -> Iterator[Constructs]:
    """Shard by shard."""
    return grammar.map(Finder(grammar, best).constructs, text, jobs)
