"""`Lattice`: what the matcher finds in a stretch of text."""

from typing import NamedTuple

import numpy as np

from colligate.base.arrays import Bools, Ints
from colligate.base.kernels import kernel

AS_PIECE, BY_LABEL, BY_DOMAIN = range(3)
"""The roles of a match: a piece of its sentence, or the filler of a slot in one of two ways."""


class Lattice(NamedTuple):
    """All the ways to read a stretch of text. Positions count from its start.

    An edge is something that can fill a slot. A match is a path of edges that fills a construction. Both
    are listed by falling start, and every match comes after all that make its edges.
    """

    words: Ints
    fits: Ints
    """Those of the text, or no rows if it was not parsed."""
    headed: bool
    width: int
    """How many labels a token bears."""
    unit_ends: Ints
    first_edges: Ints
    """The edges from position `i` are `first_edges[i]:first_edges[i - 1]`; the unit's own come first."""
    edge_labels: Ints
    edge_ends: Ints
    edge_heads: Ints
    """Where the head of each starts."""
    constructions: Ints
    starts: Ints
    ends: Ints
    feeds: Ints
    """For each match, the edge of the constituent that it makes, or -1."""
    roles: Ints
    """How it makes that edge. A match BY_DOMAIN repeats the one before it, and is never a piece."""
    path_offsets: Ints
    paths: Ints

    def edge_starts(self) -> Ints:
        sizes = np.diff(self.first_edges[::-1], append=len(self.edge_ends))
        return np.repeat(np.arange(len(self.words))[::-1], sizes)

    def counted(self, none: int) -> Bools:
        """For each position, whether a unit starts there that can fill a slot."""
        return (self.unit_ends[:-1] > 0) & (self.edge_labels[self.first_edges] != none)

    def distinct(self) -> Ints:
        """One match for each construct.

        Two constituent slots may meet in more than one place. In a headed grammar, all matches whose first
        slot has the same head are one construct: the widest, or the leftmost of those.
        """
        return _distinct(self, int(self.constructions.max(initial=0)) + 1)


@kernel
def _distinct(lattice: Lattice, n_constructions: int) -> Ints:
    constructions, starts, ends = lattice.constructions, lattice.starts, lattice.ends
    latest = np.full(n_constructions, -1, np.int32)
    # For each construct: its match, its key, where it was first seen, and its construction's one before.
    chosen, keys, seen, earlier = np.empty((4, len(starts)), np.int32)
    n = 0
    for m in range(len(starts)):
        anchor = lattice.edge_heads[lattice.paths[lattice.path_offsets[m]]]
        key = anchor if lattice.headed else ends[m]
        same = latest[constructions[m]]
        while same >= 0 and seen[same] <= anchor and keys[same] != key:
            same = earlier[same]
        if same < 0 or seen[same] > anchor:
            chosen[n], keys[n], seen[n], earlier[n] = m, key, starts[m], latest[constructions[m]]
            latest[constructions[m]] = n
            n += 1
        else:
            rival = chosen[same]
            if (ends[m] - starts[m], starts[rival]) > (ends[rival] - starts[rival], starts[m]):
                chosen[same] = m
    return chosen[:n].copy()
