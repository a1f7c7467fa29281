"""Growing candidates a slot at a time, and judging each by what it would add to the present code.

Every sequence keeps the list of its occurrences, so its extensions are counted from those places alone.
An occurrence carries its advantage: the bits by which its fillers undercut the way in which that stretch
of text is coded now.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from colligate.base.arrays import Bools, Floats, Ints, offsets_of, shards
from colligate.base.kernels import kernel
from colligate.base.threads import map_shards
from colligate.grammar.analysis import analyse
from colligate.grammar.construction import MOST_SLOTS, Slot, Words
from colligate.grammar.grammar import Grammar, Text
from colligate.grammar.matcher import Lattice

_SHARD_OCCURRENCES = 1 << 16
_BINS, _BINS_PER_BIT = 160, 2


class Candidates(NamedTuple):
    slots: Ints
    """(candidates, MOST_SLOTS): indices into the alphabet, padded with -1."""
    counts: Ints
    gains: Floats
    """The bits that each would save, were it the only one added."""
    uses: Floats
    """How often it would then be used."""


class Floors(NamedTuple):
    matches: int
    ratio: float
    """How many times likelier than elsewhere a slot must be after the slots before it."""
    gain: float
    """A sequence that would save less is not a candidate, though it may grow into one."""


class Occurrences(NamedTuple):
    """Ragged rows: of the edges from each position, or of the places where each sequence is found."""

    offsets: Ints
    ends: Ints
    """The position after each. At a sentence's end it is the text's end, from which no edge leaves."""
    advantages: Floats


def alphabet(grammar: Grammar) -> list[Slot]:
    """The slots that candidates are made of: one for each label, and then one for each idiom."""
    labels = grammar.labels
    idioms = [labels.path(c) for c in grammar.constructions if c.level == "idiom"]
    fused = [Words(tuple(grammar.lexicon.words[word] for word in idiom)) for idiom in idioms]
    return [*map(labels.slot, range(len(labels))), *fused]


def grow(
    grammar: Grammar, text: Text, allowed: Bools, floors: Floors, sharpness: float, jobs: int | None
) -> Candidates:
    """Every sequence of the `allowed` slots of the alphabet that clears the floors."""
    edges, edge_slots, entry_bits = _edges(grammar, text, allowed, sharpness, jobs)
    counts = np.bincount(edge_slots, minlength=len(allowed))
    least_shares = floors.ratio * counts / len(text.words)
    pieces = grammar.counts.words[:, 0].sum() + grammar.counts.constructions[:, 0].sum()

    def extend(found: Occurrences, shares: Floats) -> tuple[Ints, Ints, Occurrences]:
        parents, slots, sizes = _count_extensions(found, edges, edge_slots, shares, floors.matches).T.copy()
        offsets = offsets_of(sizes)
        longer = Occurrences(offsets, np.empty(offsets[-1], np.int32), np.empty(offsets[-1], np.float32))
        _fill_extensions(found, edges, edge_slots, len(shares), parents, slots, longer)
        return parents, slots, longer

    def descend(prefixes: Ints, found: Occurrences) -> Iterator[Candidates]:
        parents, slots, longer = extend(found, least_shares)
        sequences = np.column_stack([prefixes[parents], slots])
        gains, uses = _gains(longer, pieces)
        kept = gains >= floors.gain
        padded = np.pad(sequences[kept], ((0, 0), (0, MOST_SLOTS - sequences.shape[1])), constant_values=-1)
        yield Candidates(padded, np.diff(longer.offsets)[kept], gains[kept], uses[kept])
        if sequences.shape[1] < MOST_SLOTS:
            for first, last in shards(longer.offsets, 4 * _SHARD_OCCURRENCES):
                yield from descend(
                    sequences[first:last], longer._replace(offsets=longer.offsets[first : last + 1])
                )

    n = len(text.words)
    everywhere = Occurrences(np.array([0, n]), np.arange(n, dtype=np.int32), entry_bits)
    _, first_slots, firsts = extend(everywhere, np.zeros(len(allowed)))

    def work(shard: tuple[int, int]) -> list[Candidates]:
        first, last = shard
        return list(
            descend(first_slots[first:last, None], firsts._replace(offsets=firsts.offsets[first : last + 1]))
        )

    parts = map_shards(work, list(shards(firsts.offsets, _SHARD_OCCURRENCES)) or [(0, 0)], jobs)
    return Candidates(*map(np.concatenate, zip(*(found for part in parts for found in part), strict=True)))


def _edges(
    grammar: Grammar, text: Text, allowed: Bools, sharpness: float, jobs: int | None
) -> tuple[Occurrences, Ints, Floats]:
    """What can fill a slot from each position, which slot, and what it costs to start a piece there."""
    code, n = grammar.code, len(text.words)
    is_idiom = np.array([c.level == "idiom" for c in grammar.constructions], bool)
    idiom_slots = len(grammar.labels) + np.cumsum(is_idiom) - 1
    onward = np.arange(n + 1, dtype=np.int32)
    onward[text.sentence_offsets] = n

    def work(lattice: Lattice, offset: int) -> tuple[Ints, Ints, Ints, Floats, Floats]:
        analysis, size = analyse(lattice, code, sharpness), len(lattice.words)
        idioms = np.flatnonzero(is_idiom[lattice.constructions])
        starts = np.concatenate([lattice.edge_starts(), lattice.starts[idioms]])
        ends = np.concatenate([lattice.edge_ends, lattice.ends[idioms]])
        slots = np.concatenate([lattice.edge_labels, idiom_slots[lattice.constructions[idioms]]])
        bits = np.concatenate([analysis.edge_bits, np.zeros(len(idioms))])
        advantages = analysis.bits_after[starts] - analysis.bits_after[ends] - bits
        kept = np.flatnonzero(allowed[slots])
        kept = kept[np.argsort(starts[kept], kind="stable")]
        entry_bits = np.log2(np.maximum(analysis.reached[:size], 1e-10)) / sharpness
        return (
            np.bincount(starts[kept], minlength=size).astype(np.int32),
            onward[ends[kept] + offset],
            slots[kept].astype(np.int32),
            advantages[kept].astype(np.float32),
            entry_bits.astype(np.float32),
        )

    sizes, ends, slots, advantages, entry_bits = map(
        np.concatenate, zip(*grammar.map(work, text, jobs), strict=True)
    )
    return Occurrences(offsets_of(np.append(sizes, 0)), ends, advantages), slots, entry_bits


@kernel
def _count_extensions(
    found: Occurrences, edges: Occurrences, edge_slots: Ints, least_shares: Floats, least_count: int
) -> Ints:
    """Rows of sequence, next slot and count, for the extensions that clear the floors."""
    counts, seen = np.zeros(len(least_shares), np.int64), np.zeros(len(least_shares), np.int64)
    n_edges = 0
    for o in range(found.offsets[0], found.offsets[-1]):
        n_edges += edges.offsets[found.ends[o] + 1] - edges.offsets[found.ends[o]]
    rows, n_rows = np.empty((n_edges // least_count, 3), np.int64), 0
    for sequence in range(len(found.offsets) - 1):
        n_seen = 0
        for o in range(found.offsets[sequence], found.offsets[sequence + 1]):
            for edge in range(edges.offsets[found.ends[o]], edges.offsets[found.ends[o] + 1]):
                slot = edge_slots[edge]
                if counts[slot] == 0:
                    seen[n_seen] = slot
                    n_seen += 1
                counts[slot] += 1
        size = found.offsets[sequence + 1] - found.offsets[sequence]
        for k in range(n_seen):
            slot = seen[k]
            if counts[slot] >= max(least_count, least_shares[slot] * size):
                rows[n_rows, 0], rows[n_rows, 1], rows[n_rows, 2] = sequence, slot, counts[slot]
                n_rows += 1
            counts[slot] = 0
    return rows[:n_rows]


@kernel
def _fill_extensions(
    found: Occurrences,
    edges: Occurrences,
    edge_slots: Ints,
    n_slots: int,
    parents: Ints,
    slots: Ints,
    out: Occurrences,
) -> None:
    cursors = np.full(n_slots, -1, np.int64)
    first = 0
    while first < len(parents):
        sequence, last = parents[first], first
        while last < len(parents) and parents[last] == sequence:
            cursors[slots[last]] = out.offsets[last]
            last += 1
        for o in range(found.offsets[sequence], found.offsets[sequence + 1]):
            for edge in range(edges.offsets[found.ends[o]], edges.offsets[found.ends[o] + 1]):
                at = cursors[edge_slots[edge]]
                if at >= 0:
                    out.ends[at] = edges.ends[edge]
                    out.advantages[at] = found.advantages[o] + edges.advantages[edge]
                    cursors[edge_slots[edge]] += 1
        for row in range(first, last):
            cursors[slots[row]] = -1
        first = last


@kernel
def _gains(found: Occurrences, pieces: float) -> tuple[Floats, Floats]:
    """The most that each sequence can save by being used at its best `u` places, and that `u`.

    A use costs log2(pieces / u), and taking that share from the other pieces costs log2(e) more.
    """
    n = len(found.offsets) - 1
    gains, uses = np.zeros(n), np.zeros(n)
    counts, sums = np.zeros(_BINS, np.int64), np.zeros(_BINS)
    for sequence in range(n):
        highest = -1
        for o in range(found.offsets[sequence], found.offsets[sequence + 1]):
            if found.advantages[o] > 0:
                b = min(int(found.advantages[o] * _BINS_PER_BIT), _BINS - 1)
                counts[b] += 1
                sums[b] += found.advantages[o]
                highest = max(highest, b)
        used, total = 0, 0.0
        for b in range(highest, -1, -1):
            if counts[b]:
                used, total = used + counts[b], total + sums[b]
                gain = total - used * math.log2(math.e * pieces / used)
                if gain > gains[sequence]:
                    gains[sequence], uses[sequence] = gain, used
                counts[b], sums[b] = 0, 0.0
    return gains, uses
