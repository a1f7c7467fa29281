"""Paths of labels as a trie with several roots, in a hash table that kernels can walk."""

from typing import NamedTuple

import numpy as np

from colligate.base.arrays import Ints
from colligate.base.hashing import hash_table
from colligate.grammar.labels import Paths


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
    return Trie(
        hash_table(keys, n_roots + np.arange(len(keys)), len(keys)), width, follows, completes, nodes, depth
    )
