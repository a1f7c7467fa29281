"""Large tables as arrays of bytes and numbers, from which CSV is written without a Python string a cell."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np

from colligate.base.arrays import Bools, Ints, offsets_of
from colligate.base.kernels import inlined, kernel
from colligate.base.tables import Table, table

_QUOTE, _APOSTROPHE, _LINE_FEED, _RETURN, _MINUS, _ZERO = b"\"'\n\r-0"
_RISKY = np.frombuffer(b"=+-@\t\r", np.uint8)  # what starts a formula in a spreadsheet


class Strings(NamedTuple):
    """Ragged rows of UTF-8. With `picks`, the column is those rows."""

    pool: Ints
    offsets: Ints
    picks: Ints | None = None
    numeric: bool = False
    """Numbers need no guard against being taken for a formula."""

    @classmethod
    def of(cls, strings: Sequence[str], numeric: bool = False) -> "Strings":
        encoded = [string.encode() for string in strings]
        offsets = offsets_of(np.fromiter(map(len, encoded), np.int64, len(encoded)))
        return cls(np.frombuffer(b"".join(encoded), np.uint8), offsets, None, numeric)

    def decoded(self) -> list[str]:
        """Of the rows, whatever is picked."""
        if not (self.pool == _LINE_FEED).any():
            return np.insert(self.pool, self.offsets[1:], _LINE_FEED).tobytes().decode().split("\n")[:-1]
        data = self.pool.tobytes()
        return [data[start:end].decode() for start, end in pairwise(self.offsets.tolist())]


Columns: TypeAlias = Mapping[str, Ints | Strings]


def frame(columns: Columns) -> Table:
    """Strings stay as they lie, since pandas holds its own in the same way."""
    import pyarrow as pa
    from pandas import array

    def values(column: Ints | Strings) -> object:
        if not isinstance(column, Strings):
            return column
        pool, offsets = pa.py_buffer(column.pool), pa.py_buffer(column.offsets)
        strings = pa.LargeStringArray.from_buffers(len(column.offsets) - 1, offsets, pool)
        return array(strings if column.picks is None else strings.take(column.picks), "str")

    return table({name: values(column) for name, column in columns.items()})


def columns_of(rows: Table) -> Columns:
    """A missing value is empty."""
    import pyarrow as pa

    def column(name: str) -> Ints | Strings:
        if isinstance(dtype := rows[name].dtype, np.dtype) and dtype.kind == "i":
            return rows[name].to_numpy()
        if dtype == "str":
            strings = pa.chunked_array(rows[name].fillna(""), pa.large_string()).combine_chunks()
            _, offsets, pool = strings.buffers()
            return Strings(
                np.frombuffer(pool, np.uint8),
                np.frombuffer(offsets, np.int64)[strings.offset :][: len(rows) + 1],
            )
        cells = zip(rows[name].tolist(), rows[name].isna().tolist(), strict=True)
        return Strings.of(["" if missing else str(cell) for cell, missing in cells], dtype.kind in "fiu")

    return {name: column(name) for name in rows.columns}


def header(names: Iterable[str], delimiter: str) -> bytes:
    return bytes(delimited({name: Strings.of([name]) for name in names}, delimiter))


def delimited(columns: Columns, delimiter: str) -> memoryview:
    """The rows as CSV or TSV. Text that a spreadsheet would run as a formula gets an apostrophe first."""
    pools, spans, size = list[Ints]([np.zeros(0, np.uint8)]), [], 0
    for column in columns.values():
        if isinstance(column, Strings):
            edges = (column.offsets[:-1] + size, column.offsets[1:] + size)
            spans.append(edges if column.picks is None else tuple(edge[column.picks] for edge in edges))
            pools.append(column.pool)
            size += len(column.pool)
        else:
            spans.append((column, np.full(len(column), -1)))
    guarded = np.array([isinstance(column, Strings) and not column.numeric for column in columns.values()])
    return _delimited(np.concatenate(pools), np.array(spans, np.int64), guarded, ord(delimiter)).data


@kernel
def _delimited(pool: Ints, spans: Ints, guarded: Bools, delimiter: int) -> Ints:
    """`spans` is (columns, 2, rows): where a cell starts and ends in `pool`, or else its number and -1."""
    risky, special = np.zeros((2, 256), np.bool_)
    risky[_RISKY] = True
    special[_QUOTE] = special[_LINE_FEED] = special[_RETURN] = special[delimiter] = True
    size = 0
    for column in range(len(spans)):
        for row in range(spans.shape[2]):
            size += (
                21 if spans[column, 1, row] < 0 else 2 * (spans[column, 1, row] - spans[column, 0, row]) + 4
            )
    out, n, one = (
        np.empty(size, np.uint8),
        np.uint64(0),
        np.uint64(1),
    )  # unsigned, so that no index is checked
    for row in range(spans.shape[2]):
        for column in range(len(spans)):
            start, end = spans[column, 0, row], spans[column, 1, row]
            if end < 0:
                if start < 0:
                    out[n], n = _MINUS, n + one
                rest = number = np.uint64(abs(start))
                while True:
                    rest, n = rest // np.uint64(10), n + one
                    if not rest:
                        break
                at = n
                while at == n or number:
                    at -= one
                    out[at], number = _ZERO + number % np.uint64(10), number // np.uint64(10)
            else:
                begun, quoted = n, False
                for i in range(np.uint64(start), np.uint64(end)):
                    out[n], n = pool[i], n + one
                    quoted |= special[pool[i]]
                if quoted or (guarded[column] and end > start and risky[pool[start]]):
                    n = _escape(pool[start:end], quoted, guarded[column] and risky[pool[start]], out, begun)
            out[n], n = delimiter if column + 1 < len(spans) else _LINE_FEED, n + one
    return out[: np.int64(n)]


@inlined
def _escape(cell: Ints, quoted: bool, guarded: bool, out: Ints, n: np.uint64) -> np.uint64:
    """Write the cell from `n` on, and return where it ends. A mark that is not wanted is written over."""
    out[n], n = _QUOTE, n + np.uint64(quoted)
    out[n], n = _APOSTROPHE, n + np.uint64(guarded)
    for byte in cell:
        out[n], n = byte, n + np.uint64(1)
        out[n], n = _QUOTE, n + np.uint64(byte == _QUOTE)
    out[n] = _QUOTE
    return n + np.uint64(quoted)
