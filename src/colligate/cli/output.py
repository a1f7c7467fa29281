"""Printing results: lines, tables to read, and tables as data."""

import csv
import io
import math
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

from rich.console import Console
from rich.table import Column
from rich.table import Table as RichTable
from rich.text import Text

from colligate.base.errors import InputError
from colligate.base.files import replacing, writing
from colligate.base.progress import hide_progress, log, printable
from colligate.base.tables import Table
from colligate.cli.options import FormatName

_READABLE_ROWS = 40
_UNWRAPPED_WIDTH = 10_000
_SUFFIXES: dict[str, FormatName] = {".csv": "csv", ".tsv": "tsv", ".jsonl": "jsonl"}


@dataclass(frozen=True, slots=True)
class Destination:
    """A file, or standard output. Made before the work starts, so that a wrong choice is refused at once."""

    path: Path | None
    inputs: Sequence[Path]

    def __post_init__(self) -> None:
        if self.path is None or not self.path.is_file():
            return
        target = self.path.resolve()
        inside = target.suffix.lower() not in _SUFFIXES
        if any(target == (place := p.resolve()) or (inside and place in target.parents) for p in self.inputs):
            raise InputError(
                f"{self.path} is part of the input, so it is left alone; name another file with -o."
            )

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        if self.path is None or self.path == Path("-"):
            with writing("standard output"), hide_progress() if sys.stdout.isatty() else nullcontext():
                yield sys.stdout.buffer
                sys.stdout.buffer.flush()
        else:
            with replacing(self.path) as stream:
                yield stream

    def write_lines(self, lines: Iterable[str]) -> None:
        with self.open() as stream:
            stream.writelines(f"{line}\n".encode() for line in lines)


@dataclass(frozen=True, slots=True)
class TableWriter:
    destination: Destination
    format: FormatName
    top: int | None

    @classmethod
    def to(
        cls, path: Path | None, format: FormatName | None, top: int | None, inputs: Sequence[Path]
    ) -> "TableWriter":
        """Without a format, a file's extension gives it."""
        if format is None and path is not None:
            format = _SUFFIXES.get(path.suffix.lower() or ".csv")
            if format is None:
                raise InputError(
                    f"{path}: a table is written as {', '.join(_SUFFIXES)}; rename it, or give --format."
                )
        return cls(Destination(path, inputs), format or "table", top)

    def write(self, parts: Iterable[Table], shown: Sequence[str] | None = None) -> None:
        """Write a table that comes in parts. A table to read has only the `shown` columns."""
        if self.format == "table":
            self._write_readable(parts, shown)
            return
        with self.destination.open() as stream:
            for number, part in enumerate(_first_rows(parts, self.top)):
                text = (
                    _jsonl(part)
                    if self.format == "jsonl"
                    else _delimited(part, self.format, header=not number)
                )
                stream.write(text.encode())

    def _write_readable(self, parts: Iterable[Table], shown: Sequence[str] | None) -> None:
        from pandas import concat

        top = self.top or (None if self.destination.path else _READABLE_ROWS)
        with hide_progress() if top else nullcontext():  # the work stops short, and would leave its bar
            frame = concat(_first_rows(parts, top and top + 1))
        on_screen = self.destination.path is None and sys.stdout.isatty()
        self.destination.write_lines(readable(frame[list(shown or frame.columns)][:top], on_screen))
        if not self.top and top and len(frame) > top:
            log.info(
                "These are the first %d rows. For more use --top N, and for all --format csv or -o FILE.", top
            )


def readable(frame: Table, wrap: bool) -> list[str]:
    """Aligned columns, wrapped to the terminal if asked."""
    numeric = set(frame.select_dtypes("number").columns)
    columns = [
        Column(name, justify="right" if name in numeric else "left", overflow="fold")
        for name in frame.columns
    ]
    grid = RichTable(*columns, box=None, pad_edge=False)
    for row in zip(*(frame[name].tolist() for name in frame.columns), strict=True):
        grid.add_row(*(Text(_cell(value)) for value in row))
    buffer = io.StringIO()
    Console(file=buffer, width=Console().width if wrap else _UNWRAPPED_WIDTH, color_system=None).print(grid)
    return [line.rstrip() for line in buffer.getvalue().splitlines()]


def _cell(value: object) -> str:
    if not isinstance(value, float):
        return printable(str(value))
    return "" if math.isnan(value) else f"{value:.{4 if abs(value) < 1 else 2}f}".rstrip("0").rstrip(".")


def _first_rows(parts: Iterable[Table], count: int | None) -> Iterator[Table]:
    for part in parts:
        yield part[:count]
        if count is not None and (count := count - len(part)) <= 0:
            return


def _jsonl(frame: Table) -> str:
    return frame.to_json(orient="records", lines=True, force_ascii=False) if len(frame) else ""


def _delimited(frame: Table, format: FormatName, header: bool) -> str:
    buffer = io.StringIO()
    writer = csv.writer(buffer, delimiter="\t" if format == "tsv" else ",", lineterminator="\n")
    if header:
        writer.writerow(frame.columns)
    writer.writerows(zip(*(_fields(frame[name]) for name in frame.columns), strict=True))
    return buffer.getvalue()


def _fields(column: Any) -> list[object]:
    """A missing number is empty. Text that a spreadsheet would run as a formula gets an apostrophe first."""
    cells = column.array.astype(object).tolist()
    if column.dtype.kind == "f":
        return [None if math.isnan(cell) else cell for cell in cells]
    if column.dtype.kind == "O":
        return [f"'{cell}" if cell and cell[0] in "=+-@\t\r" else cell for cell in cells]
    return cells
