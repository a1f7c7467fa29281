"""Finding the files in folders and archives, and turning their bytes into text."""

import bz2
import codecs
import gzip
import io
import lzma
import os
import shutil
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import IO, Any

from colligate.base.errors import InputError
from colligate.base.spool import Scratch

_COMPRESSIONS: dict[str, Callable[[IO[bytes]], Any]] = {".gz": gzip.open, ".xz": lzma.open, ".bz2": bz2.open}
_COMPRESSIONS |= {".tgz": gzip.open, ".txz": lzma.open, ".tbz2": bz2.open}
_ARCHIVES = (".zip", ".tar")
PACKED_SUFFIXES = (*_ARCHIVES, *_COMPRESSIONS)
# What damaged bytes raise. `zipfile` raises RuntimeError for a password or an unknown method.
UNPACKING_FAULTS = (
    EOFError,
    ValueError,
    RuntimeError,
    lzma.LZMAError,
    zlib.error,
    tarfile.TarError,
    KeyError,  # a link to no member
    zipfile.BadZipFile,
)
METADATA = "metadata.csv"
MOST_LINE_CHARACTERS = 50_000_000

_DEEPEST_ARCHIVE = 8
_FREE_BYTES, _MOST_EXPANSION = 8 << 20, 200
_STANDARD_INPUT = "-"
_BLOCK_BYTES = 1 << 20

_Opener = Callable[[], AbstractContextManager[IO[bytes]]]


@dataclass(slots=True)
class Budget:
    """How far one file on disk has been unpacked. Text shrinks to a third or a tenth; a bomb to nothing."""

    name: str
    packed: int = 0
    unpacked: int = 0

    def earn(self, size: int) -> None:
        self.packed += size

    def spend(self, size: int) -> None:
        self.unpacked += size
        if self.unpacked > _FREE_BYTES + _MOST_EXPANSION * self.packed:
            raise InputError(
                f"{self.name} unpacks to over {_MOST_EXPANSION} times its size, which is the limit; "
                "if you trust it, unpack it first."
            )


class _Metered:
    """A stream that reports how much is read from it."""

    def __init__(self, stream: IO[bytes], report: Callable[[int], None]) -> None:
        self._stream, self._report = stream, report

    def read(self, size: int = -1) -> bytes:
        self._report(len(data := self._stream.read(size)))
        return data

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


@dataclass(frozen=True, slots=True)
class Source:
    """One file, on disk or in an archive."""

    name: str
    opener: _Opener
    named: bool
    """Whether the user named this very file, and not just a folder or archive that holds it."""
    budget: Budget
    depth: int = 0
    """The archives that it lies in."""
    errors: str = "strict"

    @property
    def is_compressed(self) -> bool:
        return PurePosixPath(self.name.lower()).suffix in _COMPRESSIONS

    @property
    def is_metadata(self) -> bool:
        return _is_metadata(PurePosixPath(self.name).name)

    @property
    def suffix(self) -> str:
        """The extension that gives the format: in lower case, and under any compression."""
        path = PurePosixPath(self.name.lower())
        if path.suffix in (".tgz", ".txz", ".tbz2"):
            return ".tar"
        return path.with_suffix("").suffix if self.is_compressed else path.suffix

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with _reading(self.name), self.opener() as opened:
            stream: Any = _Metered(opened, self.budget.spend if self.depth else self.budget.earn)
            if self.is_compressed:
                stream = _Metered(
                    _COMPRESSIONS[PurePosixPath(self.name.lower()).suffix](stream), self.budget.spend
                )
            yield stream

    @contextmanager
    def seekable(self) -> Iterator[IO[bytes]]:
        """A compressed stream or a pipe cannot go back, so it is copied."""
        with self.open() as stream, Scratch() as copy:
            if self.is_compressed or self.depth or not stream.seekable():
                shutil.copyfileobj(stream, copy, _BLOCK_BYTES)
                stream = copy
            else:
                self.budget.earn(stream.seek(0, os.SEEK_END))
            stream.seek(0)
            yield stream

    def chunks(self) -> Iterator[bytes]:
        with self.open() as stream:
            yield from iter(partial(stream.read, _BLOCK_BYTES), b"")

    def blocks(self, encoding: str) -> Iterator[str]:
        """The text a part at a time, with line feeds for line ends and without a byte-order mark."""
        decoder = io.IncrementalNewlineDecoder(
            codecs.getincrementaldecoder(encoding)(self.errors), translate=True
        )
        remedy, line, mark = "name its encoding with --encoding, such as cp1252 or utf-16", 1, "\ufeff"
        if self.is_metadata and not self.named:  # another --encoding would garble the texts
            remedy = f"save it in {encoding}, as the files that it describes are read"
        for data in chain(self.chunks(), [b""]):
            try:
                text = decoder.decode(data, final=not data)
            except UnicodeError as error:
                line += getattr(error, "object", b"").count(b"\n", 0, getattr(error, "start", 0))
                raise InputError(
                    f"{self.name}, line {line}: the bytes are not {encoding}; {remedy}."
                ) from None
            if (at := text.find("\0")) >= 0:
                line += text.count("\n", 0, at)
                raise InputError(
                    f"{self.name}, line {line}: a zero byte is not text; remove it, or {remedy}."
                )
            yield text.removeprefix(mark)
            line, mark = line + text.count("\n"), ""

    def lines(self, encoding: str) -> Iterator[str]:
        """Without their ends."""
        unfinished: list[str] = []
        for block in self.blocks(encoding):
            *whole, rest = block.split("\n")
            if whole:
                whole[0], unfinished = "".join([*unfinished, whole[0]]), []
            yield from whole
            unfinished.append(rest)
            if sum(map(len, unfinished)) > MOST_LINE_CHARACTERS:
                raise InputError(
                    f"{self.name}: a line is past the limit of {MOST_LINE_CHARACTERS:,} characters; cut it."
                )
        if any(unfinished):
            yield "".join(unfinished)

    def text(self, encoding: str) -> str:
        return "".join(self.blocks(encoding))


def named_file(path: Path) -> Source:
    # A name in another encoding than the system's must still be printable.
    name = os.fsencode(path.as_posix()).decode(errors="backslashreplace")
    return Source(name, lambda: path.open("rb"), True, Budget(name))


def find_files(path: os.PathLike[str]) -> list[Source]:
    """The files at `path` in name order, without hidden ones. A folder's `metadata.csv` comes first."""
    if os.fspath(path) == _STANDARD_INPUT:
        return [Source("stdin", lambda: nullcontext(sys.stdin.buffer), True, Budget("stdin"))]
    with _reading(str(path)):
        if not Path(path).is_dir():
            return [named_file(Path(path))]
        return [replace(named_file(file), named=False) for file in _walk(Path(path), set())]


def _walk(folder: Path, seen: set[Path]) -> Iterator[Path]:
    """Links are followed, each folder once."""
    seen.add(folder.resolve())
    for entry in sorted(folder.iterdir(), key=lambda entry: _rank(entry.name)):
        if _is_hidden(entry.name):
            continue
        if not entry.is_dir():
            yield entry
        elif entry.resolve() not in seen:
            yield from _walk(entry, seen)


def unpack(source: Source) -> Iterator[Source]:
    """The file itself, or what it holds, in the order of a folder. Each is to be read before the next."""
    if source.suffix not in _ARCHIVES:
        yield source
        return
    if source.depth == _DEEPEST_ARCHIVE:
        raise InputError(
            f"{source.name}: archives lie more than {source.depth} deep in one another; unpack them."
        )
    with (
        source.seekable() as stream,
        (_zip_members if source.suffix == ".zip" else _tar_members)(stream, source) as members,
    ):
        for path, opener in sorted(members, key=lambda member: [*map(_rank, member[0].parts)]):
            if not any(map(_is_hidden, path.parts)):
                yield from unpack(
                    Source(f"{source.name}/{path}", opener, False, source.budget, source.depth + 1)
                )


_Members = Iterator[list[tuple[PurePosixPath, _Opener]]]


@contextmanager
def _zip_members(stream: IO[bytes], source: Source) -> _Members:
    with zipfile.ZipFile(stream) as archive:
        files = [info for info in archive.infolist() if not info.is_dir()]
        replace(source.budget).spend(sum(info.file_size for info in files))  # a refusal need not wait
        yield [
            (PurePosixPath(info.filename.replace("\\", "/")), partial(archive.open, info)) for info in files
        ]


@contextmanager
def _tar_members(stream: IO[bytes], source: Source) -> _Members:
    with tarfile.open(fileobj=stream, mode="r:", errors="backslashreplace") as archive:
        extract: Any = archive.extractfile
        files = [info for info in archive if info.isfile() or info.islnk()]
        replace(source.budget).spend(sum(info.size for info in files))
        yield [(PurePosixPath(info.name), partial(extract, info)) for info in files]


def _rank(name: str) -> tuple[bool, str]:
    return not _is_metadata(name), name


def _is_metadata(name: str) -> bool:
    return name.lower() in (METADATA, *(METADATA + suffix for suffix in _COMPRESSIONS))


def _is_hidden(name: str) -> bool:
    return (
        (name.startswith(".") and name != "..") or name == "__MACOSX" or name.startswith("~$")
    )  # Office's lock files


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (OSError, *UNPACKING_FAULTS) as error:
        if isinstance(error, OSError) and error.strerror:
            raise InputError(f"{error.filename or name}: {error.strerror.lower()}; check the path.") from None
        reason = str(error).partition("\n")[0].rstrip(":")
        raise InputError(
            f"{name} cannot be unpacked ({reason}); get a whole copy, or unpack it first."
        ) from None
