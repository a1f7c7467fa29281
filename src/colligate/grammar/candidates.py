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
from colligate.grammar.analysis import analyse
from colligate.grammar.grammar import Grammar
from colligate.grammar.growth import Grown, Growth, Occurrences
from colligate.grammar.lattice import Lattice
from colligate.grammar.text import Text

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


def grow(
    grammar: Grammar, text: Text, allowed: Bools, floors: Floors, sharpness: float, jobs: Jobs
) -> Candidates:
    """Every sequence of the `allowed` slots of the alphabet that clears the floors."""
    code = grammar.code
    pieces = grammar.counts.pieces

    def weigh(lattice: Lattice, starts: Ints, ends: Ints) -> tuple[Floats, Floats]:
        """A position weighs what it costs to start a piece there."""
        analysis = analyse(lattice, code, sharpness)
        bits = np.pad(analysis.edge_bits, (0, len(starts) - len(analysis.edge_bits)))  # an idiom is free
        entry_bits = np.log2(np.maximum(analysis.reached[:-1], 1e-10)) / sharpness
        return analysis.bits_after[starts] - analysis.bits_after[ends] - bits, entry_bits

    def judge(grown: Grown) -> Candidates:
        assert grown.occurrences
        gains, uses = _gains(grown.occurrences, pieces)
        kept = gains >= floors.gain
        return Candidates(grown.slots[kept], grown.counts[kept], gains[kept], uses[kept])

    parts = Growth.of(grammar, text, allowed, jobs, weigh, floors.ratio).map(judge, floors.matches, jobs)
    return Candidates(*map(np.concatenate, zip(*parts, strict=True)))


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
            if found.weights[o] > 0:
                b = min(int(found.weights[o] * _BINS_PER_BIT), _BINS - 1)
                counts[b] += 1
                sums[b] += found.weights[o]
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
