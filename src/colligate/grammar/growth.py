"""Counting the frequent sequences of slots, by growing them a slot at a time. Both learners start here.

Every sequence keeps the list of its occurrences, so its extensions are counted from those places alone.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np

from colligate.base.arrays import Bools, Floats, Ints, offsets_of, shards
from colligate.base.kernels import kernel
from colligate.base.threads import Jobs, map_shards
from colligate.grammar.construction import MOST_GROWN_SLOTS
from colligate.grammar.grammar import Grammar
from colligate.grammar.lattice import BY_LABEL, Lattice
from colligate.grammar.text import Text

Result = TypeVar("Result")
Weigh = Callable[[Lattice, Ints, Ints], tuple[Floats, Floats]]
"""From the starts and ends of a lattice's edges and then its idioms: their weights, and each position's."""

WIDTH_BITS = 7

_SHARD_OCCURRENCES = 1 << 16


class Edges(NamedTuple):
    """Ragged rows: what can fill a slot from each position."""

    offsets: Ints
    slots: Ints
    """Indices into the grammar's alphabet."""
    ends: Ints
    """The position after each. At a sentence's end it is the text's end, from which no edge leaves."""
    weights: Floats
    widths: Ints


class Occurrences(NamedTuple):
    """Ragged rows: where each sequence is found. Either `weights` or `anchors` is empty."""

    offsets: Ints
    ends: Ints
    weights: Floats
    """That of the position where each starts, and those of its edges, summed."""
    anchors: Ints
    """Where the head of its first slot is. Occurrences with one anchor lie together, and count as one."""
    spans: Ints
    """Beside `weights`: `start << WIDTH_BITS | width`."""


class Grown(NamedTuple):
    slots: Ints
    """(sequences, MOST_GROWN_SLOTS): indices into the alphabet, padded with -1."""
    counts: Ints
    occurrences: Occurrences | None
    """None where they have no weights and will not be extended."""


@dataclass(frozen=True, eq=False)
class Growth:
    edges: Edges
    first_slots: Ints
    firsts: Occurrences
    least_shares: Floats
    """For each slot, the share of a sequence's occurrences that it must follow."""

    @classmethod
    def of(
        cls,
        grammar: Grammar,
        text: Text,
        allowed: Bools,
        jobs: Jobs,
        weigh: Weigh | None = None,
        ratio: float = 0,
    ) -> "Growth":
        """A slot must be `ratio` times likelier after the slots before it than elsewhere."""
        edges, openings, entries = _edges(grammar, text, allowed, weigh, jobs)
        n = len(text.words)
        positions = np.arange(n, dtype=np.int32)
        everywhere = Occurrences(
            np.array([0, n]),
            positions,
            entries,
            positions[: 0 if weigh else n],
            positions[: n if weigh else 0].astype(np.uint32) << WIDTH_BITS,
        )
        rows = _count(everywhere, openings, np.zeros(len(allowed)), 1)
        shares = ratio * np.bincount(edges.slots, minlength=len(allowed)) / max(n, 1)
        return cls(edges, rows[:, 1], _extended(everywhere, openings, rows, len(allowed)), shares)

    def map(
        self,
        function: Callable[[Grown], Result],
        least_count: int,
        jobs: Jobs,
        longest: int = MOST_GROWN_SLOTS,
    ) -> list[Result]:
        """Apply `function` to all sequences of two or more slots that clear the floors, a batch at a time."""

        def descend(prefixes: Ints, found: Occurrences, first: int, last: int) -> Iterator[Result]:
            found = found._replace(offsets=found.offsets[first : last + 1])
            rows = _count(found, self.edges, self.least_shares, least_count)
            sequences = np.column_stack([prefixes[first:last][rows[:, 0]], rows[:, 1]]).astype(np.int32)
            length, longer = sequences.shape[1], None
            if length < longest or not len(found.anchors):
                longer = _extended(found, self.edges, rows, len(self.least_shares))
            padded = np.pad(sequences, ((0, 0), (0, MOST_GROWN_SLOTS - length)), constant_values=-1)
            yield function(Grown(padded, rows[:, 2].copy(), longer))
            if longer and length < longest:
                for shard in shards(longer.offsets, 4 * _SHARD_OCCURRENCES):
                    yield from descend(sequences, longer, *shard)

        def work(shard: tuple[int, int]) -> list[Result]:
            return list(descend(self.first_slots[:, None], self.firsts, *shard))

        parts = map_shards(work, list(shards(self.firsts.offsets, _SHARD_OCCURRENCES)) or [(0, 0)], jobs)
        return [result for part in parts for result in part]


def _edges(
    grammar: Grammar, text: Text, allowed: Bools, weigh: Weigh | None, jobs: Jobs
) -> tuple[Edges, Edges, Floats]:
    """The edges by their starts, the same by their heads, and the weight of each position."""
    n, nothing = len(text.words), np.zeros(0, np.float32)
    is_idiom = np.array([c.level == "idiom" for c in grammar.constructions], bool)
    idiom_slots = len(grammar.labels) + np.cumsum(is_idiom) - 1
    onward = np.arange(n + 1, dtype=np.int32)
    onward[text.sentence_offsets] = n

    def work(lattice: Lattice, offset: int) -> tuple[list[Edges], Floats]:
        idioms = np.flatnonzero(is_idiom[lattice.constructions] & (lattice.roles == BY_LABEL))
        starts = np.concatenate([lattice.edge_starts(), lattice.starts[idioms]])
        heads = np.concatenate([lattice.edge_heads, lattice.starts[idioms]])
        ends = np.concatenate([lattice.edge_ends, lattice.ends[idioms]])
        slots = np.concatenate([lattice.edge_labels, idiom_slots[lattice.constructions[idioms]]])
        weights, entries = weigh(lattice, starts, ends) if weigh else (nothing, nothing)
        unit_ends = lattice.unit_ends[starts]
        wanted = np.flatnonzero(
            allowed[slots] & (unit_ends > 0) & (ends >= unit_ends) & (np.isfinite(weights) if weigh else True)
        )

        def by(places: Ints) -> Edges:
            kept = wanted[np.argsort(places[wanted], kind="stable")]
            sizes = np.bincount(places[kept], minlength=len(lattice.words)).astype(np.int32)
            kept_weights = weights[kept].astype(np.float32) if weigh else nothing
            return Edges(
                sizes,
                slots[kept].astype(np.int32),
                onward[ends[kept] + offset],
                kept_weights,
                (ends - starts)[kept].astype(np.uint8),
            )

        return [by(starts), by(heads)] if lattice.headed else [by(starts)], entries.astype(np.float32)

    parts, entries = zip(*grammar.map(work, text, jobs), strict=True)
    orders = [Edges(*map(np.concatenate, zip(*order, strict=True))) for order in zip(*parts, strict=True)]
    orders = [edges._replace(offsets=offsets_of(np.append(edges.offsets, 0))) for edges in orders]
    return orders[0], orders[-1], np.concatenate(entries)


def _extended(found: Occurrences, edges: Edges, rows: Ints, n_slots: int) -> Occurrences:
    offsets, anchored = offsets_of(rows[:, 3]), len(found.anchors) > 0
    size = offsets[-1]
    longer = Occurrences(
        offsets,
        np.empty(size, np.int32),
        np.empty(0 if anchored else size, np.float32),
        np.empty(size if anchored else 0, np.int32),
        np.empty(0 if anchored else size, np.uint32),
    )
    _fill(found, edges, n_slots, rows, longer)
    return longer


@kernel
def _count(found: Occurrences, edges: Edges, least_shares: Floats, least_count: int) -> Ints:
    """Rows of sequence, next slot, count and occurrences, for the extensions that clear the floors."""
    offsets, ends, _, anchors, _ = found
    counts, sizes, seen, anchor_of, reached = np.zeros((5, len(least_shares)), np.int64)
    n_edges = 0
    for o in range(offsets[0], offsets[-1]):
        n_edges += edges.offsets[ends[o] + 1] - edges.offsets[ends[o]]
    rows, n_rows = np.empty((min(n_edges // least_count, (len(offsets) - 1) * len(counts)), 4), np.int64), 0
    for sequence in range(len(offsets) - 1):
        n_seen = 0
        for o in range(offsets[sequence], offsets[sequence + 1]):
            for edge in range(edges.offsets[ends[o]], edges.offsets[ends[o] + 1]):
                slot = edges.slots[edge]
                if counts[slot] == 0:
                    seen[n_seen], anchor_of[slot] = slot, -1
                    n_seen += 1
                if len(anchors):
                    is_new, bit = anchor_of[slot] != anchors[o], _bit(edges.ends[edge], anchors[o])
                    so_far = 0 if is_new else reached[slot]
                    counts[slot] += is_new
                    sizes[slot] += so_far & bit == 0
                    anchor_of[slot], reached[slot] = anchors[o], so_far | bit
                else:
                    counts[slot] += 1
        size = offsets[sequence + 1] - offsets[sequence]
        for k in range(n_seen):
            slot = seen[k]
            if counts[slot] >= max(least_count, least_shares[slot] * size):
                rows[n_rows, 0], rows[n_rows, 1], rows[n_rows, 2] = sequence, slot, counts[slot]
                rows[n_rows, 3] = sizes[slot] if len(anchors) else counts[slot]
                n_rows += 1
            counts[slot] = sizes[slot] = 0
    return rows[:n_rows]


@kernel
def _fill(found: Occurrences, edges: Edges, n_slots: int, rows: Ints, out: Occurrences) -> None:
    offsets, ends, weights, anchors, spans = found
    cursors, anchor_of, reached = np.full((3, n_slots), -1, np.int64)
    first = 0
    while first < len(rows):
        sequence, last = rows[first, 0], first
        while last < len(rows) and rows[last, 0] == sequence:
            cursors[rows[last, 1]], anchor_of[rows[last, 1]] = out.offsets[last], -1
            last += 1
        for o in range(offsets[sequence], offsets[sequence + 1]):
            for edge in range(edges.offsets[ends[o]], edges.offsets[ends[o] + 1]):
                slot = edges.slots[edge]
                at = cursors[slot]
                if at < 0:
                    continue
                if len(anchors):
                    bit = _bit(edges.ends[edge], anchors[o])
                    so_far = reached[slot] if anchor_of[slot] == anchors[o] else 0
                    if so_far & bit:
                        continue
                    anchor_of[slot], reached[slot], out.anchors[at] = anchors[o], so_far | bit, anchors[o]
                else:
                    out.weights[at] = weights[o] + edges.weights[edge]
                    out.spans[at] = spans[o] + edges.widths[edge]
                out.ends[at] = edges.ends[edge]
                cursors[slot] += 1
        for row in range(first, last):
            cursors[rows[row, 1]] = -1
        first = last


@kernel
def _bit(end: int, anchor: int) -> int:
    """The ends reached from one anchor are a set of bits. Those over 62 tokens away count as one."""
    return 1 << min(end - anchor, 62)
