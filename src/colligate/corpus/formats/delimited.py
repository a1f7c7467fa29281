"""CSV and TSV, with commas, semicolons or tabs."""

import csv
from collections import deque
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import chain, islice

from colligate.base.errors import InputError
from colligate.corpus.document import Passage
from colligate.corpus.formats.rows import (
    MOST_TITLE_ROWS,
    Rows,
    check_not_results,
    find_column,
    find_header,
    names_any,
    row_passages,
    under,
)
from colligate.corpus.options import Reading
from colligate.corpus.sources import MOST_LINE_CHARACTERS, Source

_NO_SEPARATOR = "\0"  # which text never holds


def read_delimited(source: Source, reading: Reading) -> Iterator[Passage]:
    header, rows = table_rows(source, reading.encoding, [reading.text_column])
    check_not_results(source, header)
    if header:
        column = find_column(source.name, header, reading.text_column)
        yield from row_passages(
            source.name, header, under(source.name, header, rows, column + 1), column, reading
        )


def table_rows(source: Source, encoding: str, wanted: Collection[str]) -> tuple[list[str], Rows]:
    """The header and the rows under it. The separator is the one that gives the fullest wanted header."""
    csv.field_size_limit(max(csv.field_size_limit(), MOST_LINE_CHARACTERS))
    lines = source.lines(encoding)
    first = list(islice(lines, MOST_TITLE_ROWS))
    if not any(map(str.strip, first)):
        return [], _rows(source.name, enumerate(lines, len(first) + 1), ",")

    def trial(separator: str) -> tuple[tuple[bool, ...], int, int, str]:
        rows = list[tuple[int, list[str]]]()
        with suppress(InputError):
            rows.extend(_rows(source.name, enumerate(first, 1), separator))
        line, header = rows[find_header([cells for _, cells in rows], wanted)] if rows else (1, [])
        alike = all(len(cells) == len(header) for _, cells in rows)
        return (
            (named := names_any(header, wanted), not named and alike and len(header) > 1),
            len(header),
            line,
            separator,
        )

    _, width, line, separator = max(map(trial, ",;\t"), key=lambda found: found[:2])
    # In a table of one column, commas need no quotes.
    separator, spaced = separator if width != 1 else _NO_SEPARATOR, f"{separator} " in first[line - 1]
    rows = _rows(source.name, enumerate(chain(first[line - 1 :], lines), line), separator, spaced)
    return next(rows, (0, []))[1], rows


def _rows(name: str, lines: Iterator[tuple[int, str]], separator: str, spaced: bool = False) -> Rows:
    """Scripts write tabs without quoting, so there a row whose quotes make no sense is taken as it stands."""
    returned: deque[tuple[int, str]] = deque()
    taken: list[tuple[int, str]] = []

    def take() -> tuple[int, str] | None:
        return returned.popleft() if returned else next(lines, None)

    def rest_of_row() -> Iterator[str]:
        while entry := take():
            taken.append(entry)
            if separator == "\t" and "\t" in entry[1].partition('"')[0]:
                return  # it is a row of its own
            yield entry[1] + "\n"

    while entry := take():
        number, line = entry
        if '"' not in line:
            cells = line.split(separator)
        else:
            taken.clear()
            try:
                cells = next(
                    csv.reader(
                        chain([line + "\n"], rest_of_row()),
                        delimiter=separator,
                        strict=True,
                        skipinitialspace=spaced,
                    )
                )
            except csv.Error:
                if separator != "\t" and (taken or separator != _NO_SEPARATOR or line.count('"') % 2):
                    raise InputError(
                        f"{name}, line {number}: a quote opens in this row and does not close at its cell's "
                        'end; close it, and write a quote inside a cell as "".'
                    ) from None
                cells = line.split(separator)
                returned.extendleft(reversed(taken))
        if len(cells) > 1 or line.strip():
            yield number, cells
