"""Constructs: the stretches of a text that match constructions, with the edges of their slots."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from colligate.base.arrays import Ints, offsets_of, ranges
from colligate.grammar.analysis import CHEAPEST, analyse
from colligate.grammar.grammar import Grammar
from colligate.grammar.lattice import Lattice
from colligate.grammar.text import Text


class Constructs(NamedTuple):
    """Sorted by start, end and construction. Positions count over the whole text."""

    constructions: Ints
    starts: Ints
    ends: Ints
    slot_offsets: Ints
    slot_ends: Ints
    """For each construct, the position after each of its fillers."""


def find_constructs(grammar: Grammar, text: Text, best: bool, jobs: int | None) -> Iterator[Constructs]:
    """Shard by shard: every construct, or only the pieces of each sentence's cheapest analysis."""
    # Where each slot ends along its construction's path, which has an edge for every word of an idiom.
    widths = [[len(grammar.labels.of_slot(slot)) for slot in c.slots] for c in grammar.constructions]
    first_slots = offsets_of([len(row) for row in widths])
    last_edges = np.array([sum(row[: k + 1]) - 1 for row in widths for k in range(len(row))], np.int64)

    def work(lattice: Lattice, offset: int) -> Constructs:
        chosen: Ints
        if best:
            chosen = np.flatnonzero(analyse(lattice, grammar.code, CHEAPEST).pieces)[::-1]
        else:
            chosen = lattice.distinct()
            starts, ends = lattice.starts[chosen].astype(np.int64), lattice.ends[chosen]
            chosen = chosen[np.argsort(starts << 32 | (ends - starts) << 24 | lattice.constructions[chosen])]
        constructions = lattice.constructions[chosen]
        first, last = first_slots[constructions], first_slots[constructions + 1]
        steps = np.repeat(lattice.path_offsets[chosen], last - first) + last_edges[ranges(first, last)]
        positions = (lattice.starts[chosen], lattice.ends[chosen], lattice.edge_ends[lattice.paths[steps]])
        starts, ends, slot_ends = (array.astype(np.int64) + offset for array in positions)
        return Constructs(constructions, starts, ends, offsets_of(last - first), slot_ends)

    return grammar.map(work, text, jobs)
