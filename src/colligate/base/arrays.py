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
    found = np.repeat(starts - offsets[:-1], ends - starts)
    found += np.arange(len(found))
    return found


def cut(flat: NDArray[Any], offsets: Ints) -> list[list[Any]]:
    """The rows as lists."""
    items = flat.tolist()
    return [items[start:end] for start, end in pairwise(offsets.tolist())]


def distinct(values: Ints) -> Ints:
    """Of numbers from 0 up, in order. `np.unique` would hash them, which is slower."""
    values = np.sort(values)
    return values[np.diff(values, prepend=-1) > 0]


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


def scrambled(keys: Ints) -> Ints:
    """Unsigned 64-bit keys, each mixed as by SplitMix64."""
    keys = (keys + np.uint64(0x9E3779B97F4A7C15)).astype(np.uint64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        keys = (keys ^ keys >> np.uint64(shift)) * np.uint64(factor)
    return keys


def span_keys(ids: Ints, starts: Ints, ends: Ints) -> Ints:
    """A 64-bit hash of each `ids[start:end]`."""
    keys, going = np.zeros(len(starts), np.uint64), np.flatnonzero(ends > starts)
    for step in range(int((ends - starts).max(initial=0))):
        keys[going] = scrambled(keys[going] + ids[starts[going] + step].astype(np.uint64))
        going = going[starts[going] + step + 1 < ends[going]]
    return keys
