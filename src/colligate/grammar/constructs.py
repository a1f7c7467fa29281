"""Constructs: the stretches of a text that match constructions, with the edges of their slots."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from colligate.base.arrays import Ints, offsets_of
from colligate.base.kernels import kernel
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

    def chosen(self, lattice: Lattice) -> tuple[Ints, Ints | None]:
        """The matches that are constructs, by rising start; and the `hosts` of the best."""
        if not self._weights:
            return lattice.distinct()[::-1], None
        analysis, rows = analyse(lattice, self._weights), np.full(len(lattice.starts) + 1, -1)
        chosen = np.flatnonzero(analysis.pieces + analysis.fillers)[::-1]
        rows[chosen] = np.arange(len(chosen))
        return chosen, rows[analysis.hosts[chosen]]

    def constructs(self, lattice: Lattice, offset: int = 0) -> Constructs:
        chosen, hosts = self.chosen(lattice)
        rows, slot_ends = _gather(
            lattice, chosen.astype(np.int64), hosts is None, self._first_slots, self._last_edges, offset
        )
        return Constructs(rows[0, :-1], rows[1, :-1], rows[2, :-1], rows[3], slot_ends, hosts)


@kernel
def _gather(
    lattice: Lattice, chosen: Ints, sort: bool, first_slots: Ints, last_edges: Ints, offset: int
) -> tuple[Ints, Ints]:
    """The first four fields of `Constructs` as rows, and the fifth."""
    constructions, starts, ends = lattice.constructions, lattice.starts, lattice.ends
    for row in range(1, len(chosen) * sort):  # by insertion, since they are nearly in order
        m, at = chosen[row], row
        key = (starts[m], ends[m], constructions[m])
        while at and (starts[chosen[at - 1]], ends[chosen[at - 1]], constructions[chosen[at - 1]]) > key:
            chosen[at], at = chosen[at - 1], at - 1
        chosen[at] = m
    rows, slot_ends, n = np.empty((4, len(chosen) + 1), np.int64), np.empty(len(lattice.paths), np.int64), 0
    for row, m in enumerate(chosen):
        c = constructions[m]
        rows[0, row], rows[1, row], rows[2, row], rows[3, row] = c, starts[m] + offset, ends[m] + offset, n
        for slot in range(first_slots[c], first_slots[c + 1]):
            slot_ends[n] = (
                lattice.edge_ends[lattice.paths[lattice.path_offsets[m] + last_edges[slot]]] + offset
            )
            n += 1
    rows[3, -1] = n
    return rows, slot_ends[:n]


def find_constructs(grammar: Grammar, text: Text, best: bool, jobs: Jobs) -> Iterator[Constructs]:
    """Shard by shard."""
    return grammar.map(Finder(grammar, best).constructs, text, jobs)
