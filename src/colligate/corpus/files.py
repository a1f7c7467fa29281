"""From paths to passages. A new format is one more entry in `READERS`."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from colligate.base.errors import InputError, check_choice
from colligate.base.progress import log, several, track
from colligate.corpus.document import Passage
from colligate.corpus.formats.conllu import read_conllu
from colligate.corpus.formats.delimited import read_delimited
from colligate.corpus.formats.jsonl import read_jsonl
from colligate.corpus.formats.markup import read_markup
from colligate.corpus.formats.rows import NoTextError
from colligate.corpus.formats.treebank import read_treebank
from colligate.corpus.formats.workbook import read_workbook
from colligate.corpus.metadata import Descriptions
from colligate.corpus.options import Reading
from colligate.corpus.sources import METADATA, Source, find_files, named_file, unpack

_NAMES_SHOWN = 5


def _read_text(source: Source, reading: Reading) -> Iterable[Passage]:
    return reading.passages(source.name, source.blocks(reading.encoding), {})


TREEBANK_SUFFIXES = (".mrg", ".ptb", ".trees")
READERS: dict[str, Callable[[Source, Reading], Iterable[Passage]]] = {
    ".txt": _read_text,
    **dict.fromkeys((".csv", ".tsv"), read_delimited),
    **dict.fromkeys((".jsonl", ".ndjson"), read_jsonl),
    **dict.fromkeys((".xlsx", ".xlsm"), read_workbook),
    **dict.fromkeys((".xml", ".tei"), read_markup),
    ".conllu": read_conllu,
    **dict.fromkeys(TREEBANK_SUFFIXES, read_treebank),
}


@dataclass
class Files:
    """One reading of some paths, with an account of what it met."""

    reading: Reading
    count: int = 0
    _skipped: dict[str, list[str]] = field(default_factory=dict)
    _descriptions: dict[PurePosixPath, Descriptions] = field(default_factory=dict)
    _whole: set[PurePosixPath] = field(default_factory=set)
    """The described folders that were read through."""

    def passages(self, path: os.PathLike[str], alone: bool) -> Iterator[Passage]:
        """A `metadata.csv` is a corpus only when it is named `alone`."""
        before, lack, files = self.count, None, find_files(path)
        if files and files[0].named and files[0].name != "stdin":
            beside = [Path(path).with_name(name) for name in (METADATA, METADATA.capitalize())]
            if files[0].is_metadata and not alone:
                self._describe(files[0])
                return
            if not files[0].is_metadata and (found := next(filter(Path.is_file, beside), None)):
                self._describe(named_file(found))
        for source in (inner for file in track(files, "Reading", len(files)) for inner in unpack(file)):
            if source.is_metadata and not source.named:
                self._whole.add(self._describe(source))
            elif reader := self._reader(source):
                try:
                    yield from self._described(source, reader(source, self.reading))
                    self.count += 1
                except NoTextError as error:
                    lack = lack or error
                    self._skipped.setdefault("without text to read", []).append(source.name)
            else:
                self._skipped.setdefault("in other formats", []).append(source.name)
        if self.count == before:
            raise lack or InputError(
                f"{path} holds no file in a format that is read; give it {', '.join(READERS)} files."
            )

    def report(self) -> None:
        for reason, names in self._skipped.items():
            shown = ", ".join(names[:_NAMES_SHOWN]) + ", ..." * (len(names) > _NAMES_SHOWN)
            log.warning("Skipped %s %s: %s", several(len(names), "file"), reason, shown)
        for folder, descriptions in self._descriptions.items():
            descriptions.report(folder in self._whole)

    def _reader(self, source: Source) -> Callable[[Source, Reading], Iterable[Passage]] | None:
        if not source.named:
            return READERS.get(source.suffix)
        if self.reading.read_as is not None:
            check_choice(
                "--read-as", name := self.reading.read_as.lower().lstrip("."), [s[1:] for s in READERS]
            )
            return READERS[f".{name}"]
        if source.suffix in READERS or not (source.suffix or self.reading.text_column != "text"):
            return READERS[source.suffix or ".txt"]
        with source.open():  # a missing file is the likelier fault
            raise InputError(
                f"{source.name}: {source.suffix or 'a bare name'} is not among the formats read "
                f"({', '.join(READERS)}); save it as one of them, or say which it is with --read-as."
            )

    def _describe(self, source: Source) -> PurePosixPath:
        folder = PurePosixPath(source.name).parent
        if folder not in self._descriptions:
            self._descriptions[folder] = Descriptions(replace(source, named=False), self.reading.encoding)
        return folder

    def _described(self, source: Source, passages: Iterable[Passage]) -> Iterator[Passage]:
        """The nearest `metadata.csv` counts, and a document's own metadata comes before it."""
        folders: Sequence[PurePosixPath] = PurePosixPath(source.name).parents if self._descriptions else ()
        nearest = next(
            (self._descriptions[folder] for folder in folders if folder in self._descriptions), None
        )
        row = None
        for passage in passages:
            if nearest and row is None:
                row = nearest.of(source)
            yield replace(passage, metadata={**row, **passage.metadata}) if row else passage
