"""Finding the files in folders and archives, and turning their bytes into text."""

import bz2
import codecs
import gzip
import io
import lzma
import os
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import IO, Any

from colligate.base.errors import InputError

_COMPRESSIONS: dict[str, Callable[[IO[bytes]], Any]] = {".gz": gzip.open, ".xz": lzma.open, ".bz2": bz2.open}
_TAR_SUFFIXES = (".tar", ".tgz", ".txz", ".tbz2")
PACKED_SUFFIXES = (".zip", *_TAR_SUFFIXES, *_COMPRESSIONS)
# What damaged bytes raise. `zipfile` raises RuntimeError for a password or an unknown method.
_DAMAGE = (
    EOFError,
    ValueError,
    RuntimeError,
    lzma.LZMAError,
    zlib.error,
    tarfile.TarError,
    zipfile.BadZipFile,
)
_DEEPEST_ARCHIVE = 8
_STANDARD_INPUT = "-"
_BLOCK_BYTES = 1 << 20

_Opener = Callable[[], AbstractContextManager[IO[bytes]]]


@dataclass(frozen=True, slots=True)
class Source:
    """One file, on disk or in an archive."""

    name: str
    opener: _Opener
    named: bool
    """Whether the user named this very file, and not just a folder or archive that holds it."""

    @property
    def suffix(self) -> str:
        """The extension that gives the format: in lower case, and under any compression."""
        path = PurePosixPath(self.name.lower())
        return path.with_suffix("").suffix if path.suffix in _COMPRESSIONS else path.suffix

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        decompress = _COMPRESSIONS.get(PurePosixPath(self.name.lower()).suffix, nullcontext)
        with _reading(self.name), self.opener() as packed, decompress(packed) as stream:
            yield stream

    def bytes(self) -> bytes:
        with self.open() as stream:
            return stream.read()

    def blocks(self, encoding: str) -> Iterator[str]:
        """The text a part at a time, with line feeds for line ends and without a byte-order mark."""
        decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(), translate=True)
        remedy, line, mark = "name its encoding with --encoding, such as cp1252 or utf-16", 1, "\ufeff"
        with self.open() as stream:
            for data in chain(iter(partial(stream.read, _BLOCK_BYTES), b""), [b""]):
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
        if any(unfinished):
            yield "".join(unfinished)

    def text(self, encoding: str) -> str:
        return "".join(self.blocks(encoding))


def _opener(path: Path) -> _Opener:
    return lambda: path.open("rb")


def named_file(path: Path) -> Source:
    return Source(str(path), _opener(path), named=True)


def find_sources(path: str | os.PathLike[str]) -> Iterator[Source]:
    """The files at `path` in name order, through folders and archives, without hidden ones."""
    if os.fspath(path) == _STANDARD_INPUT:
        yield Source("stdin", lambda: nullcontext(sys.stdin.buffer), named=True)
        return
    root = Path(path)
    with _reading(str(root)):
        files = [(file, False) for file in _walk(root, set())] if root.is_dir() else [(root, True)]
    for file, named in files:
        # A name in another encoding than the system's must still be printable.
        name = os.fsencode(file.as_posix()).decode(errors="backslashreplace")
        yield from _unpack(Source(name, _opener(file), named), depth=0)


def _walk(folder: Path, seen: set[Path]) -> Iterator[Path]:
    """Links are followed, each folder once."""
    seen.add(folder.resolve())
    for entry in sorted(folder.iterdir()):
        if _is_hidden(entry.name):
            continue
        if not entry.is_dir():
            yield entry
        elif entry.resolve() not in seen:
            yield from _walk(entry, seen)


def _unpack(source: Source, depth: int) -> Iterator[Source]:
    if source.suffix not in (".zip", *_TAR_SUFFIXES):
        yield source
        return
    if depth == _DEEPEST_ARCHIVE:
        raise InputError(f"{source.name}: archives lie more than {depth} deep in one another; unpack them.")
    stream = io.BytesIO(source.bytes())
    with _reading(source.name):
        members = _zip_members(stream) if source.suffix == ".zip" else _tar_members(stream)
    for path, load in sorted(members, key=lambda member: member[0].parts):
        if not any(map(_is_hidden, path.parts)):
            yield from _unpack(Source(f"{source.name}/{path}", load, named=False), depth + 1)


_Members = list[tuple[PurePosixPath, _Opener]]


def _zip_members(stream: io.BytesIO) -> _Members:
    archive = zipfile.ZipFile(stream)
    files = [info for info in archive.infolist() if not info.is_dir()]
    return [(PurePosixPath(info.filename.replace("\\", "/")), partial(archive.open, info)) for info in files]


def _tar_members(stream: io.BytesIO) -> _Members:
    """Read in stored order, since a compressed stream cannot go back."""
    members: _Members = []
    with tarfile.open(fileobj=stream, errors="backslashreplace") as archive:
        for info in archive:
            if (info.isfile() or info.islnk()) and (file := archive.extractfile(info)):
                members.append((PurePosixPath(info.name), partial(io.BytesIO, file.read())))
    return members


def _is_hidden(name: str) -> bool:
    return (name.startswith(".") and name != "..") or name == "__MACOSX"


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (OSError, *_DAMAGE) as error:
        if isinstance(error, OSError) and error.strerror:
            raise InputError(f"{error.filename or name}: {error.strerror.lower()}; check the path.") from None
        reason = str(error).partition("\n")[0].rstrip(":")
        raise InputError(
            f"{name} cannot be unpacked ({reason}); get a whole copy, or unpack it first."
        ) from None
