"""Paths of labels as a trie with several roots, in a hash table that kernels can walk."""

from typing import NamedTuple

import numpy as np

from colligate.base.arrays import Ints
from colligate.base.kernels import kernel
from colligate.grammar.labels import Paths

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)  # Fibonacci hashing


class Trie(NamedTuple):
    table: Ints
    """Rows of key and child, by open addressing. The key is `node * width + label`."""
    width: int
    follows: Ints
    """For each node, a bit for each label that may follow, modulo 64, which spares most look-ups."""
    completes: Ints
    """For each node, the path that ends there, or -1. Of equal paths it is the last."""
    ends: Ints
    """For each path, its last node."""
    depth: int


def build_trie(paths: Paths, roots: Ints, n_roots: int, width: int) -> Trie:
    """Each path starts at its root. The first nodes are the roots."""
    lengths, nodes = np.diff(paths.offsets), roots.astype(np.int64)
    depth, keys = int(lengths.max(initial=1)), np.zeros(0, np.int64)
    for step in range(depth):
        going = np.flatnonzero(lengths > step)
        steps = nodes[going] * width + paths.labels[paths.offsets[going] + step]
        new, children = np.unique(steps, return_inverse=True)
        nodes[going] = n_roots + len(keys) + children
        keys = np.append(keys, new)
    follows, completes = np.zeros(n_roots + len(keys), np.int64), np.full(n_roots + len(keys), -1, np.int32)
    np.bitwise_or.at(follows, keys // width, 1 << (keys % width % 64))
    np.maximum.at(completes, nodes, np.arange(len(nodes), dtype=np.int32))
    return Trie(hash_table(keys, n_roots + np.arange(len(keys))), width, follows, completes, nodes, depth)


@kernel
def hash_table(keys: Ints, values: Ints) -> Ints:
    """Rows of key and value, for `find_row`."""
    size = 16
    while size < 3 * len(keys):
        size *= 2
    table = np.full((size, 2), -1, np.int64)
    for k in range(len(keys)):
        row = find_row(table, keys[k])
        table[row, 0], table[row, 1] = keys[k], values[k]
    return table


@kernel
def look_up(table: Ints, keys: Ints) -> Ints:
    """The value of each key, or 0."""
    values = np.zeros(len(keys), np.int64)
    for k in range(len(keys)):
        row = find_row(table, keys[k])
        values[k] = table[row, 1] if table[row, 0] >= 0 else 0
    return values


@kernel
def find_row(table: Ints, key: int) -> int:
    """The row that holds `key`, or the empty one where it would go."""
    mask = len(table) - 1
    row = int(np.int64((np.uint64(key) * _GOLDEN) >> np.uint64(36))) & mask
    while table[row, 0] != key and table[row, 0] >= 0:
        row = (row + 1) & mask
    return row
