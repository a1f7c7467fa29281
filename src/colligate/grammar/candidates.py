"""The default learner's candidates, each judged by what it would add to the present code.

An occurrence is weighed by its advantage: the bits by which its fillers undercut the way in which that
stretch of text is coded now.
"""

import math
from typing import NamedTuple

import numpy as np

from colligate.base.arrays import Bools, Floats, Ints
from colligate.base.kernels import kernel
from colligate.base.threads import Jobs
from colligate.grammar.analysis import Weights, analyse
from colligate.grammar.fit import WHOLE, WIDEST, WORST, fit_of
from colligate.grammar.grammar import Grammar
from colligate.grammar.growth import WIDTH_BITS, Grown, Growth
from colligate.grammar.lattice import Lattice
from colligate.grammar.text import Text

_BINS, _BINS_PER_BIT = 160, 2
_WORST_FILLER = -3  # bits


class Candidates(NamedTuple):
    slots: Ints
    """A row for each, of indices into the alphabet, padded with -1."""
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


def grow(
    grammar: Grammar, text: Text, allowed: Bools, floors: Floors, weights: Weights, jobs: Jobs
) -> Candidates:
    """Every sequence of the `allowed` slots of the alphabet that clears the floors."""
    pieces, fit_bits = grammar.counts.pieces, -np.log2(weights.fits) / weights.power

    def weigh(lattice: Lattice, starts: Ints, ends: Ints) -> tuple[Floats, Floats]:
        """A position weighs what it costs to start a construct there."""
        analysis, n = analyse(lattice, weights), len(lattice.edge_ends)
        before = np.append(0, np.cumsum(np.log2(analysis.scales)))
        free = before[ends[n:]] - before[starts[n:]]  # an idiom costs nothing
        bits = np.append(np.log2(np.maximum(analysis.edges, 1e-100)), free) / weights.power
        if len(lattice.fits):  # only what is likely to be a constituent may fill a slot
            poor = (fit_of(lattice.fits, starts[:n], ends[:n]) != WHOLE) | (bits[:n] < _WORST_FILLER)
            bits[:n][poor & (ends[:n] - starts[:n] > 1)] = -np.inf
        return bits, np.log2(np.clip(analysis.opened[:-1], 1e-10, 1)) / weights.power

    def judge(grown: Grown) -> Candidates:
        assert grown.occurrences
        offsets, _, bits, _, spans = grown.occurrences
        if text.fits is not None:
            bits = _less_misfits(bits, spans, text.fits, fit_bits)
        saved, uses = gains(offsets, bits, pieces)
        kept = saved >= floors.gain
        return Candidates(grown.slots[kept], grown.counts[kept], saved[kept], uses[kept])

    parts = Growth.of(grammar, text, allowed, jobs, weigh, floors.ratio).map(judge, floors.matches, jobs)
    return Candidates(*map(np.concatenate, zip(*parts, strict=True)))


@kernel
def _less_misfits(bits: Floats, spans: Ints, fits: Ints, fit_bits: Floats) -> Floats:
    left = bits.copy()
    for o in range(len(bits)):
        if bits[o] > 0:
            start, width = divmod(spans[o], 1 << WIDTH_BITS)
            left[o] -= fit_bits[fits[start, width - 1] if width <= WIDEST else WORST]
    return left


@kernel
def gains(offsets: Ints, bits: Floats, pieces: float) -> tuple[Floats, Floats]:
    """The most that each sequence can save by being used at its best `u` places, and that `u`.

    A use costs log2(pieces / u), and taking that share from the other pieces costs log2(e) more.
    """
    n = len(offsets) - 1
    most, uses = np.zeros(n), np.zeros(n)
    counts, sums = np.zeros(_BINS, np.int64), np.zeros(_BINS)
    for sequence in range(n):
        highest = -1
        for o in range(offsets[sequence], offsets[sequence + 1]):
            if bits[o] > 0:
                b = min(int(bits[o] * _BINS_PER_BIT), _BINS - 1)
                counts[b] += 1
                sums[b] += bits[o]
                highest = max(highest, b)
        used, total = 0, 0.0
        for b in range(highest, -1, -1):
            if counts[b]:
                used, total = used + counts[b], total + sums[b]
                gain = total - used * math.log2(math.e * pieces / used)
                if gain > most[sequence]:
                    most[sequence], uses[sequence] = gain, used
                counts[b], sums[b] = 0, 0.0
    return most, uses
