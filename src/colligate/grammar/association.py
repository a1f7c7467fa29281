"""The 30 association measures of a sequence of slots, all built on ΔP (Dunn, 2018)."""

from collections.abc import Callable, Sequence

import numpy as np

from colligate.base.arrays import Floats, Ints
from colligate.base.threads import Jobs
from colligate.grammar.construction import LEVELS, Construction, Slot
from colligate.grammar.labels import Labels, Paths
from colligate.grammar.lattice import Lattice
from colligate.grammar.matcher import Matcher
from colligate.grammar.text import Text

_FAMILIES = (
    "mean",
    "minimum",
    "beginning_reduced",
    "end_reduced",
    "beginning_divided",
    "end_divided",
    "end_point",
)
MEASURES = (
    *(f"{family}_{kind}" for family in _FAMILIES for kind in ("lr", "rl", "weighted_lr", "weighted_rl")),
    "direction_scalar",
    "direction_categorical",
)


def delta_p(both: Ints, left: Ints, right: Ints, total: int | Ints) -> Floats:
    """From the counts of XY, X and Y: P(X | Y) - P(X | not Y), and P(Y | X) - P(Y | not X).

    These two, and then each times `both`, lie along a new last axis. A share of nothing is 0.
    """
    a, b, c = both, np.maximum(left - both, 0), np.maximum(right - both, 0)
    d = np.maximum(total - a - b - c, 0)
    lr = a / np.maximum(a + c, 1) - b / np.maximum(b + d, 1)
    rl = a / np.maximum(a + b, 1) - c / np.maximum(c + d, 1)
    return np.stack([lr, rl, a * lr, a * rl], axis=-1)


def measures(sequences: Ints, counts: Ints, count: Callable[[Ints], Ints], total: int) -> Floats:
    """(sequences, MEASURES). Sequences are rows of slots, padded with -1; `count` counts any others."""
    lengths = (sequences >= 0).sum(axis=1)
    values = np.zeros((len(sequences), len(MEASURES)))
    for length in np.unique(lengths):
        rows = lengths == length
        values[rows] = _of_one_length(sequences[rows], length, counts[rows], count, total)
    return values


def _of_one_length(
    sequences: Ints, length: int, counts: Ints, count: Callable[[Ints], Ints], total: int
) -> Floats:
    def of(parts: Ints) -> Ints:
        rows = parts.reshape(-1, parts.shape[-1])
        padded = np.pad(rows, ((0, 0), (0, sequences.shape[1] - rows.shape[1])), constant_values=-1)
        return count(padded).reshape(parts.shape[:-1])

    slots = sequences[:, :length]
    units = of(slots[:, :, None])
    pairs = delta_p(of(np.stack([slots[:, :-1], slots[:, 1:]], axis=2)), units[:, :-1], units[:, 1:], total)
    if slots.shape[1] == 2:
        pair, zeros = pairs[:, 0], np.zeros((len(slots), 4))
        return np.hstack([pair, pair, zeros, zeros, zeros, zeros, pair, zeros[:, :2]])
    leads = pairs[:, :, 0] - pairs[:, :, 1]
    return np.column_stack(
        [
            pairs.mean(axis=1),
            pairs.min(axis=1),
            pairs[:, 0],
            pairs[:, -1],
            delta_p(counts, units[:, 0], of(slots[:, 1:]), total),
            delta_p(counts, of(slots[:, :-1]), units[:, -1], total),
            delta_p(adjacent := of(slots[:, [0, -1]]), units[:, 0], units[:, -1], total)
            * (adjacent > 0)[:, None],
            np.abs(leads.sum(axis=1)),
            np.minimum((leads > 0).sum(axis=1), (leads <= 0).sum(axis=1)),
        ]
    )


def associations(
    labels: Labels,
    known: Sequence[Construction],
    constructions: Sequence[Construction],
    text: Text,
    jobs: Jobs,
) -> tuple[Ints, Ints, Floats]:
    """The count of each construction in `text`, the tokens that it is counted among, and its measures.

    The `known` constructions fill slots. In a headed grammar each construction is counted as its own pass
    saw the text: an idiom before any is fused.
    """
    counts, totals = np.zeros((2, len(constructions)), np.int64)
    values = np.zeros((len(constructions), len(MEASURES)))
    passes = np.array([LEVELS.index(c.level if labels.headed else "full") for c in constructions])
    for number in np.unique(passes):
        earlier = [c for c in known if c.category is not None or (c.head and LEVELS.index(c.level) < number)]
        rows = np.flatnonzero(passes == number)
        found = _in_one_pass(labels, earlier, [constructions[row] for row in rows.tolist()], text, jobs)
        counts[rows], totals[rows], values[rows] = found
    return counts, totals, values


def _in_one_pass(
    labels: Labels,
    fillers: Sequence[Construction],
    constructions: Sequence[Construction],
    text: Text,
    jobs: Jobs,
) -> tuple[Ints, int, Floats]:
    """All the parts are gathered first, so that the text is read once."""
    numbers = dict[Slot, int]()
    sequences = np.full((len(constructions), max(len(c.slots) for c in constructions)), -1)
    for row, construction in zip(sequences, constructions, strict=True):
        row[: len(construction.slots)] = [numbers.setdefault(s, len(numbers)) for s in construction.slots]
    asked = [sequences]

    def note(parts: Ints) -> Ints:
        asked.append(parts)
        return np.zeros(len(parts), np.int64)

    measures(sequences, np.zeros(len(sequences), np.int64), note, 1)
    parts = np.unique(np.concatenate(asked), axis=0)
    matcher = Matcher(labels, fillers, Paths.of(map(labels.of_slot, numbers)).joined(parts))
    found, total = np.zeros(len(matcher.twins), np.int64), 0
    for matched, units in matcher.map(lambda lattice, _: _tally(lattice, labels.none), text, jobs):
        found, total = found + np.bincount(matched, minlength=len(found)), total + units
    # The words of a fused idiom are one unit wherever they meet, and never a sequence.
    fused, slots = {c.slots for c in fillers if c.head and c.level == "idiom"}, list(numbers)
    apart = [tuple(slots[n] for n in row if n >= 0) not in fused for row in parts.tolist()]
    counts = found[matcher.twins[len(fillers) :]] * apart
    count = counter(parts, counts)
    return count(sequences), total, measures(sequences, count(sequences), count, total)


def _tally(lattice: Lattice, none: int) -> tuple[Ints, int]:
    return lattice.constructions[lattice.distinct()], int(lattice.counted(none).sum())


def counter(sequences: Ints, counts: Ints) -> Callable[[Ints], Ints]:
    """Look counts up among distinct sequences. Any other has none."""
    from pandas import MultiIndex

    known, counts = MultiIndex.from_arrays(list(sequences.T)), np.append(counts, 0)
    return lambda asked: counts[known.get_indexer(MultiIndex.from_arrays(list(asked.T)))]
