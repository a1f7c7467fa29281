"""Numbering the chunks of a text: the stretches between its spaces and line feeds."""

from typing import NamedTuple

import numpy as np

from colligate.base.arrays import Ints
from colligate.base.hashing import mixed
from colligate.base.kernels import kernel

_SPACE, _LINE_FEED = b" \n"
_FIRST_ROOM = 1 << 18


class Chunks(NamedTuple):
    ids: Ints
    """For each chunk of the text, its number among the distinct ones."""
    distinct: str
    """Those, each with a line feed after it."""
    offsets: Ints
    """Where each starts there."""


def find_chunks(text: str) -> Chunks:
    """`text` ends with a space."""
    codes, room = (
        np.frombuffer(text.encode("utf-32-le"), "<u4"),
        min(_FIRST_ROOM, 4 << len(text).bit_length()),
    )
    while (found := _number(codes, room))[0] < 0:
        room *= 8
    _, ids, pool, offsets = found
    return Chunks(ids, pool.tobytes().decode("utf-32-le"), offsets)


@kernel
def _number(codes: Ints, room: int) -> tuple[int, Ints, Ints, Ints]:
    """By open addressing in a table of `room` rows. The first result is -1 if that is too few."""
    table, offsets = np.full(room, -1, np.int32), np.zeros(room // 2 + 1, np.int64)
    ids, pool = np.empty(len(codes), np.int32), np.empty(len(codes), np.uint32)
    n_chunks = n_distinct = start = 0
    key = np.uint64(0)
    for end in range(len(codes)):
        code = codes[end]
        if code != _SPACE and code != _LINE_FEED:
            key = mixed(key, code)
            continue
        row, length = np.int64(key >> np.uint64(32)) & (room - 1), end - start
        while table[row] >= 0:
            at, same = offsets[table[row]], 0
            while same < length and pool[np.uint64(at + same)] == codes[np.uint64(start + same)]:
                same += 1
            if same == length and pool[at + length] == _LINE_FEED:
                break
            row = (row + 1) & (room - 1)
        if table[row] < 0:
            if n_distinct == room // 2:
                return -1, ids, pool, offsets
            top = offsets[n_distinct]
            for k in range(length):
                pool[top + k] = codes[start + k]
            pool[top + length], offsets[n_distinct + 1], table[row] = _LINE_FEED, top + length + 1, n_distinct
            n_distinct += 1
        ids[n_chunks] = table[row]
        n_chunks, start, key = n_chunks + 1, end + 1, np.uint64(0)
    return n_distinct, ids[:n_chunks], pool[: offsets[n_distinct]], offsets[: n_distinct + 1]
