"""Hash tables that kernels can walk: rows of key and value, by open addressing. No key is negative."""

import numpy as np

from colligate.base.arrays import Ints
from colligate.base.kernels import inlined, kernel

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)  # Fibonacci hashing


@inlined
def mixed(key: np.uint64, value: int) -> np.uint64:
    """The hash of a sequence, from that of all but its last value."""
    key = (key + np.uint64(value) + np.uint64(1)) * _GOLDEN
    return key ^ key >> np.uint64(29)


@kernel
def hash_table(keys: Ints, values: Ints, room: int) -> Ints:
    """At most a third full when it has `room` keys."""
    size = 16
    while size < 3 * room:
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
