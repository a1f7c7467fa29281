"""Forward-backward over a lattice: what a text costs under a code, and which constructs it uses.

Each analysis of the text is weighted by 2 ** (-sharpness * bits). A sharpness of 1 sums the analyses as
probabilities; at `CHEAPEST` only the cheapest one counts.
"""

import math
from typing import NamedTuple

import numpy as np

from colligate.base.arrays import Floats, Ints
from colligate.base.kernels import kernel
from colligate.grammar.code import Code
from colligate.grammar.lattice import AS_PIECE, BY_DOMAIN, Lattice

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
    cells: Ints
    """For each label of each token, a cell in the code's flattened table of words."""
    cell_counts: Floats
    """How often each is expected to be chosen."""
    constructions: Floats
    """Expected counts, shaped like the code's."""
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
        cells=np.zeros(n * lattice.width, np.int64),
        cell_counts=np.zeros(n * lattice.width),
        constructions=np.zeros(code.constructions.shape),
        losses=np.zeros(len(code.constructions)),
    )
    _backward(lattice, code, float(sharpness), analysis)
    _forward(lattice, float(sharpness), analysis)
    return analysis


@kernel
def _backward(lattice: Lattice, code: Code, sharpness: float, out: Analysis) -> None:
    """Find the costs. `pieces` and `fillers` are left holding what each match costs in that role."""
    words, _, width, _, first_edges, edge_labels, edge_ends = lattice[:7]
    constructions, starts, ends, feeds, roles, path_offsets, paths = lattice[8:]
    bits_after, edge_bits, _, pieces, fillers, cells, _, _, _ = out
    word_bits, use_bits, _, columns = code
    edge_bits.fill(math.inf)
    m = 0
    for i in range(len(words) - 1, -1, -1):
        for k in range(width):
            edge = first_edges[i] + k
            column = columns[np.uint64(edge_labels[edge])]
            cells[i * width + k] = words[i] * word_bits.shape[1] + column
            if edge_ends[edge] == i + 1:  # the labels of a fused idiom are paid for by its match
                edge_bits[edge] = word_bits[words[i], column] if k else 0
        total = word_bits[words[i], 0] + bits_after[i + 1]
        while m < len(starts) and starts[m] == i:
            bits = 0.0
            for p in range(path_offsets[m], path_offsets[m + 1]):
                bits += edge_bits[np.uint64(paths[p])]  # unsigned, which spares a check
            pieces[m] = bits + use_bits[constructions[m], AS_PIECE] + bits_after[ends[m]]
            if roles[m] == BY_DOMAIN:
                pieces[m] = math.inf
            total = _either(total, pieces[m], sharpness)
            if feeds[m] >= 0:
                fillers[m] = bits + use_bits[constructions[m], roles[m]]
                edge_bits[feeds[m]] = _either(edge_bits[feeds[m]], fillers[m], sharpness)
            m += 1
        bits_after[i] = total


@kernel
def _forward(lattice: Lattice, sharpness: float, out: Analysis) -> None:
    """Pour probability from the start of the text, through the pieces and down into their slots."""
    words, _, width, _, first_edges, _, edge_ends = lattice[:7]
    constructions, starts, ends, feeds, roles, path_offsets, paths = lattice[8:]
    bits_after, edge_bits, reached, pieces, fillers, _, cell_counts, uses, losses = out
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
                uses[constructions[m], AS_PIECE] += pieces[m]
                uses[constructions[m], roles[m]] += fillers[m]
                losses[constructions[m]] -= math.log2(max(1 - used, 1e-10)) / sharpness
                for p in range(path_offsets[m], path_offsets[m + 1]):
                    flow[np.uint64(paths[p])] += used
            m -= 1
        reached[i + 1] += single
        cell_counts[i * width] = single
        for k in range(1, width):
            if edge_ends[first_edges[i] + k] == i + 1:
                cell_counts[i * width + k] = flow[first_edges[i] + k]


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
