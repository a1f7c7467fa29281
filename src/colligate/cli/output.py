"""Printing results: lines, tables to read, and tables as data."""

import io
import math
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, Literal

from rich.console import Console
from rich.table import Column
from rich.table import Table as RichTable
from rich.text import Text

from colligate.base.errors import InputError
from colligate.base.files import replacing, writing
from colligate.base.progress import hide_progress, log, printable
from colligate.base.tables import Table
from colligate.cli.options import FormatName

if TYPE_CHECKING:
    from colligate.base.columns import Columns

Rendered = tuple[bytes, bytes | memoryview]
"""A header and rows."""

ALL_ROWS = 1_000_000
"""As `top`, for a table that is never cut short."""

_READABLE_ROWS = 40
_UNWRAPPED_WIDTH = 10_000
_SUFFIXES: dict[str, FormatName | Literal["xlsx"]] = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".jsonl": "jsonl",
    ".xlsx": "xlsx",
}
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")


@dataclass(frozen=True, slots=True)
class Destination:
    """A file, or standard output. Made before the work starts, so that a wrong choice is refused at once."""

    path: Path | None
    inputs: Sequence[Path]

    def __post_init__(self) -> None:
        if self.path is None or not self.path.is_file():
            return
        target = self.path.resolve()
        if any(place.resolve() in (target, *target.parents) for place in self.inputs):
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

    def write(self, parts: Iterable[bytes | memoryview]) -> None:
        with self.open() as stream:
            stream.writelines(parts)

    def write_lines(self, lines: Iterable[str]) -> None:
        self.write(f"{line}\n".encode() for line in lines)


@dataclass(frozen=True, slots=True)
class TableWriter:
    destination: Destination
    format: FormatName | Literal["xlsx"]
    top: int | None

    @classmethod
    def to(
        cls, path: Path | None, format: FormatName | None, top: int | None, inputs: Sequence[Path]
    ) -> "TableWriter":
        """Without a format, a file's extension gives it."""
        chosen = format or ("table" if path is None else _SUFFIXES.get(path.suffix.lower() or ".csv"))
        if chosen is None:
            raise InputError(
                f"{path}: a table is written as {', '.join(_SUFFIXES)}; rename it, or give --format."
            )
        return cls(Destination(path, inputs), chosen, top)

    @property
    def wanted(self) -> int | None:
        """The rows to ask for: one more than a table on the screen shows, to tell whether it is cut short."""
        return self.top or (
            _READABLE_ROWS + 1 if self.format == "table" and not self.destination.path else None
        )

    def write(self, parts: Iterable[Table], shown: Sequence[str] | None = None) -> None:
        """Write a table that comes in parts. A table to read has only the `shown` columns."""
        if self.format == "table":
            self._write_readable(parts, shown)
        elif self.format == "xlsx":
            from colligate.cli.workbooks import write_workbook

            with self.destination.open() as stream:
                write_workbook(_first_rows(parts, self.top), stream)
        else:
            self.write_rendered(map(partial(render_table, self.format), _first_rows(parts, self.top)))

    def write_rendered(self, parts: Iterable[Rendered]) -> None:
        """Only the first header is written."""
        self.destination.write(
            rows if number else header + rows for number, (header, rows) in enumerate(parts)
        )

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
    numeric = {*frame.select_dtypes("number").columns, "left"}  # and the left context of a concordance
    columns = [
        Column(Text(printable(name)), justify="right" if name in numeric else "left", overflow="fold")
        for name in frame.columns
    ]
    grid = RichTable(*columns, box=None, pad_edge=False)
    for row in zip(*(frame[name].tolist() for name in frame.columns), strict=True):
        grid.add_row(*(Text(_isolated(_cell(value))) for value in row))
    buffer = io.StringIO()
    Console(file=buffer, width=Console().width if wrap else _UNWRAPPED_WIDTH, color_system=None).print(grid)
    return [line.rstrip() for line in buffer.getvalue().splitlines()]


def _isolated(cell: str) -> str:
    """So that right-to-left text does not carry the next column along with it."""
    return f"\u2068{cell}\u2069" if _RIGHT_TO_LEFT.search(cell) else cell


def _cell(value: object) -> str:
    if value is None:
        return ""
    if not isinstance(value, float):
        return printable(str(value))
    if 0 < abs(value) < 1e-3:
        return f"{value:.1e}"
    return "" if math.isnan(value) else f"{value:.{4 if abs(value) < 1 else 2}f}".rstrip("0").rstrip(".")


def _first_rows(parts: Iterable[Table], count: int | None) -> Iterator[Table]:
    for part in parts:
        yield part[:count]
        if count is not None and (count := count - len(part)) <= 0:
            return


def render_table(format: FormatName, rows: Table) -> Rendered:
    if format == "jsonl":
        lines = rows.to_json(orient="records", lines=True, force_ascii=False, double_precision=15)
        return b"", lines.encode() if len(rows) else b""
    from colligate.base.columns import columns_of

    return render_columns(format, columns_of(rows))


def render_columns(format: FormatName, columns: "Columns") -> Rendered:
    from colligate.base.columns import delimited, frame, header  # loads numba

    if format == "jsonl":
        return render_table(format, frame(columns))
    delimiter = "\t" if format == "tsv" else ","
    return header(columns, delimiter), delimited(columns, delimiter)
