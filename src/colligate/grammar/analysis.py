"""Forward-backward over a lattice: what a text costs under a code, and which constructs it uses.

Each analysis of the text is weighted by 2 ** (-sharpness * bits). A sharpness of 1 sums the analyses as
probabilities; at `CHEAPEST` only the cheapest one counts. The weights at each position are scaled so that
the text from there on weighs 1, which needs no logarithms and cannot overflow.
"""

import math
from typing import NamedTuple

import numpy as np

from colligate.base.arrays import Floats, Ints
from colligate.base.hashing import find_row, hash_table
from colligate.base.kernels import kernel
from colligate.grammar.code import Code
from colligate.grammar.fit import WIDEST, WORST
from colligate.grammar.lattice import AS_PIECE, BY_DOMAIN, Lattice

CHEAPEST = math.inf
_WORTH_COUNTING = 0.02
_KEYS_A_TOKEN = 16  # several times what soft analyses make; any more go uncounted


class Weights(NamedTuple):
    """The costs of a `Code` as factors."""

    power: float
    cheapest: bool
    words: Floats
    constructions: Floats
    fits: Floats
    """For each fit, the factor on a match that has it."""
    columns: Ints
    fine: Ints
    n_labels: int
    first_slots: Ints
    rests: Floats
    table: Ints
    preferred: Floats
    """`table`, seen as floats. Its rows are keys and factors."""
    negligible: float = 1e-3
    """A match that is less likely counts as unused."""

    @classmethod
    def of(cls, code: Code, sharpness: float, fit_bits: Floats | None = None) -> "Weights":
        power, own = 1.0 if sharpness == CHEAPEST else float(sharpness), code.own
        costs = (code.words, code.constructions, np.zeros(WORST + 1) if fit_bits is None else fit_bits)
        words, uses, fits, rests, factors = (2 ** (-power * bits) for bits in (*costs, own.rests, own.bits))
        table = hash_table(own.keys, factors.view(np.int64), len(factors))
        layout = (code.columns, own.fine, len(code.columns), own.first_slots)
        return cls(power, sharpness == CHEAPEST, words, uses, fits, *layout, rests, table, table.view(float))


class Choices(NamedTuple):
    """What the analyses are expected to choose."""

    cells: Ints
    """For each label of each token, a cell in the code's flattened table of words."""
    cell_counts: Floats
    uses: Floats
    """Of each construction in each role."""
    losses: Floats
    """For each construction, the bits that the text would lose without it, all else as it is."""
    keys: Ints
    """The likely fillers of open slots, as `slot << 32 | filler`."""
    key_counts: Floats


class Analysis(NamedTuple):
    scales: Floats
    """For each position, the weight of the text after it over that of the text from it on."""
    edges: Floats
    """What each edge weighs as a filler, beside what its stretch of text weighs now."""
    opened: Floats
    """For each position, the probability that a piece or a constituent starts there."""
    pieces: Floats
    """For each match, the probability that it is a piece."""
    fillers: Floats
    """For each match, the probability that it fills a slot of another."""
    hosts: Ints
    """For each match, a match whose slot it fills, or -1."""
    choices: Choices


class _Chart(NamedTuple):
    insides: Floats
    """For each match, what its fillers weigh."""
    feeders: Ints
    """For each edge, the last match that makes it, or -1."""
    rivals: Ints
    """For each match, the one before it that makes the same edge, or -1."""
    best: Ints
    """For each position, the match that is the heaviest piece from there, or -1 for the single word."""


def analyse(lattice: Lattice, weights: Weights) -> Analysis:
    chart, analysis = _weigh(lattice, weights)
    made, choices = _forward(lattice, weights, chart, analysis), analysis.choices
    return analysis._replace(
        choices=choices._replace(keys=choices.keys[:made], key_counts=choices.key_counts[:made])
    )


def bits(weights: Weights, lattice: Lattice) -> float:
    """What the text costs, without the ends of its sentences."""
    return float(np.log2(_weigh(lattice, weights)[1].scales).sum()) / weights.power


def _weigh(lattice: Lattice, weights: Weights) -> tuple[_Chart, Analysis]:
    n, n_edges, n_matches = len(lattice.words), len(lattice.edge_ends), len(lattice.starts)
    choices = Choices(
        cells=np.empty(n * lattice.width, np.int64),
        cell_counts=np.zeros(n * lattice.width),
        uses=np.zeros(weights.constructions.shape),
        losses=np.zeros(len(weights.constructions)),
        keys=np.empty(_KEYS_A_TOKEN * n, np.int64),
        key_counts=np.empty(_KEYS_A_TOKEN * n),
    )
    analysis = Analysis(
        scales=np.ones(n),
        edges=np.zeros(n_edges),
        opened=np.zeros(n + 1),
        pieces=np.zeros(n_matches),
        fillers=np.zeros(n_matches),
        hosts=np.full(n_matches, -1, np.int32),
        choices=choices,
    )
    chart = _Chart(np.empty(n_matches), *(np.full(size, -1, np.int32) for size in (n_edges, n_matches, n)))
    _backward(lattice, weights, chart, analysis)
    return chart, analysis


@kernel
def _backward(lattice: Lattice, weights: Weights, chart: _Chart, out: Analysis) -> None:
    words, fits, _, width, _, first_edges, edge_labels, edge_ends = lattice[:8]
    constructions, starts, ends, feeds, roles, path_offsets, paths = lattice[9:]
    _, cheapest, singles, uses, misfits, columns, fine, n_labels, first_slots, rests, table, preferred, _ = (
        weights
    )
    insides, feeders, rivals, best = chart
    scales, edges, cells = out.scales, out.edges, out.choices.cells
    m = 0
    for i in range(len(words) - 1, -1, -1):
        for k in range(width):
            edge = first_edges[i] + k
            column = columns[np.uint64(edge_labels[edge])]
            cells[i * width + k] = words[i] * singles.shape[1] + column
            if edge_ends[edge] == i + 1:  # the labels of a fused idiom are paid for by its match
                edges[edge] = singles[words[i], column] if k else 1.0
        total, first = singles[words[i], 0], m
        while m < len(starts) and starts[m] == i:
            c, at = constructions[m], i
            inside = (
                misfits[fits[i, ends[m] - i - 1] if ends[m] - i <= WIDEST else WORST] if len(fits) else 1.0
            )
            slot = first_slots[c]
            for p in range(path_offsets[m], path_offsets[m + 1]):
                edge = paths[np.uint64(p)]  # unsigned, which spares a check
                rest, weight = rests[np.uint64(slot)], edges[np.uint64(edge)]
                if rest < 1 and feeders[edge] < 0:
                    row = find_row(table, slot << 32 | words[at])
                    if table[row, 0] < 0:
                        row = find_row(table, slot << 32 | fine[words[at]])
                    weight *= rest if table[row, 0] < 0 else preferred[row, 1]
                elif rest < 1:
                    weight, f = 0.0, feeders[edge]
                    while f >= 0:
                        row = find_row(table, slot << 32 | n_labels + constructions[f])
                        way = insides[f] * uses[constructions[f], roles[f]]
                        weight = _either(
                            weight, way * (rest if table[row, 0] < 0 else preferred[row, 1]), cheapest
                        )
                        f = rivals[f]
                inside, at, slot = inside * weight, edge_ends[np.uint64(edge)], slot + 1
            insides[m] = inside
            if roles[m] != BY_DOMAIN:
                if inside * uses[c, AS_PIECE] >= total:
                    best[i] = m
                total = _either(total, inside * uses[c, AS_PIECE], cheapest)
            if feeds[m] >= 0:
                edge = feeds[m]
                edges[edge] = _either(edges[edge], inside * uses[c, roles[m]], cheapest)
                rivals[m], feeders[edge] = feeders[edge], m
            m += 1
        scales[i] = scale = 1 / total
        for f in range(first, m):
            insides[f] *= scale
        for edge in range(first_edges[i], first_edges[i - 1] if i else len(edges)):
            edges[edge] *= scale


@kernel
def _forward(lattice: Lattice, weights: Weights, chart: _Chart, out: Analysis) -> int:
    """Pour probability from the start of the text, through the pieces and down into their slots."""
    words, _, _, width, _, first_edges, _, edge_ends = lattice[:8]
    constructions, starts, ends, _, roles, path_offsets, paths = lattice[9:]
    power, cheapest, _, uses, _, _, _, n_labels, first_slots, rests, table, preferred, _ = weights
    insides, feeders, rivals, best = chart
    _, _, opened, pieces, fillers, hosts, _ = out
    _, cell_counts, counts, losses, keys, key_counts = out.choices
    reached, ways = np.zeros(len(words) + 1), np.empty(len(starts))
    reached[0] = 1
    m, made = len(starts) - 1, 0
    for i in range(len(words)):
        single = opened[i] = reached[i]
        while m >= 0 and starts[m] == i:
            c = constructions[m]
            share = (
                1.0 * (best[i] == m) if cheapest else insides[m] * uses[c, AS_PIECE] * (roles[m] != BY_DOMAIN)
            )
            used = reached[i] * share + fillers[m]
            if used > weights.negligible:
                pieces[m] = reached[i] * share
                single -= pieces[m]
                reached[ends[m]] += pieces[m]
                opened[i] += fillers[m]
                counts[c, AS_PIECE] += pieces[m]
                counts[c, roles[m]] += fillers[m]
                losses[c] -= (math.log(max(1 - used, 1e-10)) if used > 1e-3 else -used) / (
                    power * math.log(2)
                )
                at, slot = i, first_slots[c]
                for p in range(path_offsets[m], path_offsets[m + 1]):
                    edge = paths[np.uint64(p)]
                    if feeders[edge] < 0 and edge > first_edges[at]:
                        cell_counts[at * width + edge - first_edges[at]] += used
                        if used > _WORTH_COUNTING and made < len(keys):
                            keys[made], key_counts[made] = slot << 32 | words[at], used
                            made += 1
                    total, heaviest, f = 0.0, -1, feeders[edge]
                    while f >= 0:
                        ways[f] = insides[f] * uses[constructions[f], roles[f]]
                        if rests[slot] < 1 and rivals[feeders[edge]] >= 0:
                            row = find_row(table, slot << 32 | n_labels + constructions[f])
                            ways[f] *= rests[slot] if table[row, 0] < 0 else preferred[row, 1]
                        heaviest = f if heaviest < 0 or ways[f] > ways[heaviest] else heaviest
                        total, f = total + ways[f], rivals[f]
                    f = feeders[edge]
                    while f >= 0:
                        given = used * (1.0 * (f == heaviest) if cheapest else ways[f] / total)
                        fillers[f] += given
                        if given > _WORTH_COUNTING and made < len(keys):
                            keys[made], key_counts[made] = (
                                slot << 32 | n_labels + constructions[f],
                                given,
                            )
                            hosts[f], made = m, made + 1
                        f = rivals[f]
                    at, slot = edge_ends[np.uint64(edge)], slot + 1
            m -= 1
        cell_counts[i * width] = single = max(single, 0.0)
        reached[i + 1] += single
    return made


@kernel
def _either(a: float, b: float, cheapest: bool) -> float:
    return max(a, b) if cheapest else a + b
