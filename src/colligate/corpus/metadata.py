"""`metadata.csv`: a row about each of the files beside it."""

from collections.abc import Mapping
from pathlib import PurePosixPath

from colligate.base.errors import InputError
from colligate.base.progress import log, several
from colligate.corpus.formats.delimited import table_rows
from colligate.corpus.formats.rows import name_key, records, under
from colligate.corpus.sources import Source

_FILE_COLUMNS = (
    "file",
    "filename",
    "file name",
    "file_name",
    "path",
    "doc",
    "doc_id",
    "document",
    "id",
    "name",
)


class Descriptions:
    """A row names its file by path or by name, with or without the extension, in any letter case."""

    def __init__(self, source: Source, encoding: str) -> None:
        self.name, self.folder = source.name, PurePosixPath(source.name).parent
        header, rows = table_rows(source, encoding, _FILE_COLUMNS)
        keys = [name_key(name) for name in header]
        column = next((keys.index(name) for name in _FILE_COLUMNS if name in keys), 0)
        self._rows, self._used, self._missing = dict[str, dict[str, str]](), set[str](), list[str]()
        for cell, others in records(header, under(source.name, header, rows, column + 1), column):
            file, record = (
                PurePosixPath(cell.strip().replace("\\", "/")),
                {header[column].strip(): cell.strip(), **others},
            )
            if file.name and self._rows.setdefault(file.as_posix(), record) != record:
                raise InputError(f"{source.name}: two rows describe {file} differently; remove one.")
        # Only what is unambiguous goes by a looser form.
        loose: dict[str, list[str]] = {}
        for path in self._rows:
            for key in {name_key(path), name_key(PurePosixPath(path).name)}:
                loose.setdefault(key, []).append(path)
        self._loose = {key: paths[0] for key, paths in loose.items() if len(paths) == 1}

    def of(self, source: Source) -> Mapping[str, str]:
        path = PurePosixPath(source.name).relative_to(self.folder)
        forms = [path, path.with_suffix(""), path.with_suffix("").with_suffix("")][: 2 + source.is_compressed]
        for form in (*forms, *(PurePosixPath(form.name) for form in forms)):
            key = form.as_posix() if form.as_posix() in self._rows else self._loose.get(name_key(form))
            if key is not None and _agree(PurePosixPath(key), path):
                self._used.add(key)
                return self._rows[key]
        self._missing.append(path.as_posix())
        return {}

    def report(self, all_were_read: bool) -> None:
        if self._missing:
            log.warning(
                "%s has no row for %s, such as %s.",
                self.name,
                several(len(self._missing), "file"),
                self._missing[0],
            )
        if all_were_read and (unused := [path for path in self._rows if path not in self._used]):
            log.warning(
                "%s lists %s not read, such as %s.", self.name, several(len(unused), "file"), unused[0]
            )


def _agree(listed: PurePosixPath, path: PurePosixPath) -> bool:
    """`a/1.txt` is not `b/1.txt`, though either may be `1.txt`."""
    return all(
        name_key(one) == name_key(other)
        for one, other in zip(listed.parts[-2::-1], path.parts[-2::-1], strict=False)
    )
