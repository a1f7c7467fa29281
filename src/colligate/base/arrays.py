"""Array types, and ragged rows: row `r` of a flat array is `flat[offsets[r]:offsets[r + 1]]`."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Bools = NDArray[np.bool_]
Arrays = dict[str, NDArray[Any]]


def offsets_of(lengths: ArrayLike) -> Ints:
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def rows_of(offsets: Ints) -> Ints:
    """The row that each item lies in."""
    return np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))


def ranges(starts: Ints, ends: Ints) -> Ints:
    """All the ranges `[starts[r], ends[r])`, one after another."""
    offsets = offsets_of(ends - starts)
    return np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], ends - starts)


def shards(offsets: Ints, size: int) -> Iterator[tuple[int, int]]:
    """Runs `[first, last)` of whole rows that hold about `size` items each."""
    cuts = np.searchsorted(offsets, np.arange(size, offsets[-1], size))
    return pairwise(np.unique([0, *cuts, len(offsets) - 1]).tolist())


def batches(order: Ints, lengths: Ints, size: int) -> list[Ints]:
    """The rows `order`, cut into runs that hold about `size` items each."""
    return [order[first:last] for first, last in shards(offsets_of(lengths[order]), size)]


def sample_rows(lengths: Ints, items: int, rng: np.random.Generator) -> Ints:
    """Random rows, in order, just enough of them to hold `items` items."""
    order = rng.permutation(len(lengths))
    return np.sort(order[offsets_of(lengths[order])[:-1] < items])
