"""Forward-backward over a lattice: what a text costs under a code, and which constructs it uses.

Each analysis of the text is weighted by 2 ** (-sharpness * bits). A sharpness of 1 sums the analyses as
probabilities; at `CHEAPEST` only the cheapest one counts.
"""

import math
from typing import NamedTuple

import numpy as np

from colligate.base.arrays import Floats
from colligate.base.kernels import kernel
from colligate.grammar.code import Code
from colligate.grammar.matcher import Lattice

CHEAPEST = math.inf
_NEGLIGIBLE = 40  # halvings


class Analysis(NamedTuple):
    bits_after: Floats
    """For each position, the cost of the text from there on. End marks are left out."""
    edge_bits: Floats
    """What each edge costs as a filler."""
    reached: Floats
    """For each position, the probability that a piece starts there."""
    pieces: Floats
    """For each match, the probability that it is a piece."""
    fillers: Floats
    """For each match, the probability that it fills a slot of another."""
    words: Floats
    """Expected counts, shaped like the code's."""
    constructions: Floats
    losses: Floats
    """For each construction, the bits that the text would lose without it, all else as it is."""


def analyse(lattice: Lattice, code: Code, sharpness: float) -> Analysis:
    n, n_matches = len(lattice.words), len(lattice.starts)
    analysis = Analysis(
        bits_after=np.zeros(n + 1),
        edge_bits=np.zeros(len(lattice.edge_ends)),
        reached=np.zeros(n + 1),
        pieces=np.zeros(n_matches),
        fillers=np.zeros(n_matches),
        words=np.zeros(code.words.shape),
        constructions=np.zeros(code.constructions.shape),
        losses=np.zeros(len(code.constructions)),
    )
    _backward(lattice, code.words, code.constructions, float(sharpness), analysis)
    _forward(lattice, float(sharpness), analysis)
    return analysis


@kernel
def _backward(lattice: Lattice, word_bits: Floats, use_bits: Floats, sharpness: float, out: Analysis) -> None:
    """Find the costs. `pieces` and `fillers` are left holding what each match costs in that role."""
    words, first_edges, _, _, constructions, starts, ends, feeds, path_offsets, paths = lattice
    bits_after, edge_bits, _, pieces, fillers, _, _, _ = out
    edge_bits.fill(math.inf)
    m = 0
    for i in range(len(words) - 1, -1, -1):
        edge_bits[first_edges[i]] = 0
        for k in range(1, 3):
            edge_bits[first_edges[i] + k] = word_bits[words[i], k]
        total = word_bits[words[i], 0] + bits_after[i + 1]
        while m < len(starts) and starts[m] == i:
            bits = 0.0
            for p in range(path_offsets[m], path_offsets[m + 1]):
                bits += edge_bits[paths[p]]
            pieces[m] = bits + use_bits[constructions[m], 0] + bits_after[ends[m]]
            total = _either(total, pieces[m], sharpness)
            if feeds[m] >= 0:
                fillers[m] = bits + use_bits[constructions[m], 1]
                edge_bits[feeds[m]] = _either(edge_bits[feeds[m]], fillers[m], sharpness)
            m += 1
        bits_after[i] = total


@kernel
def _forward(lattice: Lattice, sharpness: float, out: Analysis) -> None:
    """Pour probability from the start of the text, through the pieces and down into their slots."""
    words, first_edges, _, _, constructions, starts, ends, feeds, path_offsets, paths = lattice
    bits_after, edge_bits, reached, pieces, fillers, word_counts, uses, losses = out
    flow, given = np.zeros(len(edge_bits)), np.zeros(len(edge_bits))  # into each edge, and on to its matches
    reached[0] = 1
    m = len(starts) - 1
    for i in range(len(words)):
        single = reached[i]
        while m >= 0 and starts[m] == i:
            # No match gets more than is left, so of two that tie for cheapest the first takes all.
            pieces[m] = min(_share(reached[i], pieces[m] - bits_after[i], sharpness), single)
            single -= pieces[m]
            reached[ends[m]] += pieces[m]
            edge = feeds[m]
            if edge >= 0:
                fillers[m] = min(
                    _share(flow[edge], fillers[m] - edge_bits[edge], sharpness), flow[edge] - given[edge]
                )
                given[edge] += fillers[m]
            used = pieces[m] + fillers[m]
            if used > 0:
                uses[constructions[m], 0] += pieces[m]
                uses[constructions[m], 1] += fillers[m]
                losses[constructions[m]] -= math.log2(max(1 - used, 1e-10)) / sharpness
                for p in range(path_offsets[m], path_offsets[m + 1]):
                    flow[paths[p]] += used
            m -= 1
        reached[i + 1] += single
        word_counts[words[i], 0] += single
        for k in range(1, 3):
            word_counts[words[i], k] += flow[first_edges[i] + k]


@kernel
def _either(a: float, b: float, sharpness: float) -> float:
    """What it costs to have the choice of two ways."""
    weight = _share(1.0, abs(a - b), sharpness) if sharpness < CHEAPEST else 0.0
    return min(a, b) - math.log2(1 + weight) / sharpness if weight else min(a, b)


@kernel
def _share(probability: float, extra_bits: float, sharpness: float) -> float:
    """The part of `probability` that goes a way which costs `extra_bits` more than the choice of all ways."""
    if extra_bits <= 0 or probability == 0:
        return probability
    halvings = extra_bits * sharpness
    return probability * math.exp(-math.log(2) * halvings) if halvings < _NEGLIGIBLE else 0.0
