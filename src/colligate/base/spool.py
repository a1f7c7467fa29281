"""Arrays as long as a corpus. A long one lies in a file, and is walked a part at a time."""

import mmap
import tempfile
from collections.abc import Iterable, Iterator
from typing import IO, Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from colligate.base.arrays import Ints
from colligate.base.errors import InputError

_HELD_BYTES = 32 << 20
_CHUNK, _SCATTERED = 1 << 20, 1 << 16


class Scratch(tempfile.SpooledTemporaryFile[bytes]):
    """In memory while it is small. Its file has no name, so not even a killed process leaves it behind."""

    def __init__(self) -> None:
        super().__init__(_HELD_BYTES)

    def write(self, data: Any) -> int:
        try:
            written = super().write(data)
            self.flush()
        except OSError as error:
            raise InputError(
                f"the text does not fit in {tempfile.gettempdir()} ({str(error.strerror).lower()}); "
                "set TMPDIR to a folder with room."
            ) from None
        return written


class Spool:
    """An array that grows at its end."""

    def __init__(self, dtype: DTypeLike) -> None:
        self._dtype, self._file, self.size = np.dtype(dtype), Scratch(), 0

    def append(self, values: NDArray[Any]) -> None:
        self._file.write(np.ascontiguousarray(values, self._dtype))
        self.size += len(values)

    def finish(self) -> NDArray[Any]:
        with self._file as file:
            if file.tell() > _HELD_BYTES:
                return mapped(file, self._dtype, self.size)
            file.seek(0)
            return np.frombuffer(file.read(), self._dtype).copy()


def spooled(parts: Iterable[NDArray[Any]], dtype: DTypeLike) -> NDArray[Any]:
    spool = Spool(dtype)
    for part in parts:
        spool.append(part)
    return spool.finish()


def mapped(file: IO[bytes], dtype: DTypeLike, size: int, offset: int = 0) -> NDArray[Any]:
    return np.asarray(np.memmap(file, dtype, "r", offset, (size,))) if size else np.zeros(0, dtype)


def piece(array: NDArray[Any], where: slice | Ints) -> NDArray[Any]:
    """A copy. What it took from a file is let go of, so that a walk holds only one piece at a time."""
    if not isinstance(where, slice) and len(where) > _SCATTERED:
        return np.concatenate(
            [piece(array, where[at : at + _SCATTERED]) for at in range(0, len(where), _SCATTERED)]
        )
    copy, owner = np.array(array[where]), array.base
    while isinstance(owner, np.ndarray):
        owner = owner.base
    if isinstance(owner, mmap.mmap) and hasattr(mmap, "MADV_DONTNEED"):
        owner.madvise(mmap.MADV_DONTNEED)
    return copy


def chunks(array: NDArray[Any]) -> Iterator[NDArray[Any]]:
    return (piece(array, slice(start, start + _CHUNK)) for start in range(0, len(array), _CHUNK))


def looked_up(table: NDArray[Any], indices: Ints) -> NDArray[Any]:
    """`table[indices]`"""
    return spooled((table[chunk] for chunk in chunks(indices)), table.dtype)


def counted(values: Ints, n: int) -> Ints:
    """How often each number under `n` occurs."""
    return sum((np.bincount(chunk, minlength=n) for chunk in chunks(values)), np.zeros(n, np.int64))
