"""Finding the files in folders and archives, and turning their bytes into text."""

import bz2
import gzip
import io
import lzma
import os
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath

from colligate.base.errors import InputError

_COMPRESSIONS: dict[str, Callable[[bytes], bytes]] = {
    ".gz": gzip.decompress,
    ".xz": lzma.decompress,
    ".bz2": bz2.decompress,
}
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


@dataclass(frozen=True, slots=True)
class Source:
    """One file, on disk or in an archive."""

    name: str
    load: Callable[[], bytes]
    named: bool
    """Whether the user named this very file, and not just a folder or archive that holds it."""

    @property
    def suffix(self) -> str:
        """The extension that gives the format: in lower case, and under any compression."""
        path = PurePosixPath(self.name.lower())
        return path.with_suffix("").suffix if path.suffix in _COMPRESSIONS else path.suffix

    def bytes(self) -> bytes:
        with _reading(self.name):
            decompress = _COMPRESSIONS.get(PurePosixPath(self.name.lower()).suffix)
            return decompress(self.load()) if decompress else self.load()

    def text(self, encoding: str) -> str:
        """The whole file, with line feeds for line ends and without a byte-order mark."""
        data = self.bytes()
        remedy = "name its encoding with --encoding, such as cp1252 or utf-16"
        try:
            text = io.TextIOWrapper(io.BytesIO(data), encoding).read()
        except UnicodeError as error:
            line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
            raise InputError(f"{self.name}, line {line}: the bytes are not {encoding}; {remedy}.") from None
        if (at := text.find("\0")) >= 0:
            line = text.count("\n", 0, at) + 1
            raise InputError(f"{self.name}, line {line}: a zero byte is not text; remove it, or {remedy}.")
        return text.removeprefix("\ufeff")


def named_file(path: Path) -> Source:
    return Source(str(path), path.read_bytes, named=True)


def find_sources(path: str | os.PathLike[str]) -> Iterator[Source]:
    """The files at `path` in name order, through folders and archives, without hidden ones."""
    if os.fspath(path) == _STANDARD_INPUT:
        yield Source("stdin", sys.stdin.buffer.read, named=True)
        return
    root = Path(path)
    with _reading(str(root)):
        files = [(file, False) for file in _walk(root, set())] if root.is_dir() else [(root, True)]
    for file, named in files:
        # A name in another encoding than the system's must still be printable.
        name = os.fsencode(file.as_posix()).decode(errors="backslashreplace")
        yield from _unpack(Source(name, file.read_bytes, named), depth=0)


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


_Members = list[tuple[PurePosixPath, Callable[[], bytes]]]


def _zip_members(stream: io.BytesIO) -> _Members:
    archive = zipfile.ZipFile(stream)
    files = [info for info in archive.infolist() if not info.is_dir()]
    return [(PurePosixPath(info.filename.replace("\\", "/")), partial(archive.read, info)) for info in files]


def _tar_members(stream: io.BytesIO) -> _Members:
    """Read in stored order, since a compressed stream cannot go back."""
    members: _Members = []
    with tarfile.open(fileobj=stream, errors="backslashreplace") as archive:
        for info in archive:
            if (info.isfile() or info.islnk()) and (file := archive.extractfile(info)):
                members.append((PurePosixPath(info.name), partial(bytes, file.read())))
    return members


def _is_hidden(name: str) -> bool:
    return (name.startswith(".") and name != "..") or name == "__MACOSX"


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, *_DAMAGE) as error:
        if isinstance(error, OSError) and error.strerror:
            raise InputError(f"{error.filename or name}: {error.strerror.lower()}; check the path.") from None
        reason = str(error).partition("\n")[0].rstrip(":")
        raise InputError(
            f"{name} cannot be unpacked ({reason}); get a whole copy, or unpack it first."
        ) from None
