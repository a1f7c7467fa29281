"""Choosing among the grammars of the restarts, and telling how far they agree."""

from collections.abc import Sequence

import numpy as np

from colligate.base.arrays import Bools, Ints


def pooled(grammars: Sequence[Ints]) -> tuple[Ints, list[Bools]]:
    """The union of the grammars, and which of its sequences each one has."""
    union, places = np.unique(np.concatenate(grammars), axis=0, return_inverse=True)
    parts = np.split(places, np.cumsum([len(grammar) for grammar in grammars])[:-1])
    return union, [np.isin(np.arange(len(union)), part) for part in parts]


def pruned(sequences: Ints) -> Bools:
    """Horizontal pruning keeps the sequences that are no proper prefix or suffix of another."""
    rows = [tuple(slot for slot in row if slot >= 0) for row in sequences.tolist()]
    edges = {part for row in rows for cut in range(1, len(row)) for part in (row[:cut], row[cut:])}
    return np.array([row not in edges for row in rows], bool)


def agreements(grammars: Sequence[Bools], lengths: Sequence[float]) -> list[float]:
    """The Jaccard similarity of each grammar to the one with the least description length."""
    best = grammars[int(np.argmin(lengths))]
    return [
        float((best & other).sum() / either) if (either := (best | other).sum()) else 1.0
        for other in grammars
    ]


def stability(grammars: Sequence[Bools], lengths: Sequence[float]) -> float:
    """The mean of agreement times closeness in length. The best counts itself, so 1/n means no overlap."""
    closeness = 1 - (np.array(lengths) - min(lengths)) / (min(lengths) or 1)
    return float(np.mean(closeness * agreements(grammars, lengths)))
