"""Excel workbooks: every sheet that has the text column."""

import datetime
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import chain, islice
from typing import Any

from colligate.base.errors import InputError
from colligate.base.folders import DAMAGE
from colligate.base.progress import log
from colligate.corpus.document import Passage
from colligate.corpus.formats.rows import (
    MOST_TITLE_ROWS,
    Rows,
    find_column,
    find_header,
    names_any,
    no_column,
    row_passages,
)
from colligate.corpus.options import Reading
from colligate.corpus.sources import UNPACKING_FAULTS, Source

_PLAIN_FORMAT = re.compile(r"(0+)(?:\.(0+))?(%?)")


def read_workbook(source: Source, reading: Reading) -> Iterator[Passage]:
    skipped, headers, found = [], [], False
    for title, rows in _sheets(source):
        if not (first := list(islice(rows, MOST_TITLE_ROWS))):
            continue
        at = find_header([cells for _, cells in first], [reading.text_column])
        if names_any(header := first[at][1], [reading.text_column]):
            found = True
            below, column = (
                chain(first[at + 1 :], rows),
                find_column(source.name, header, reading.text_column),
            )
            yield from row_passages(f"{source.name}/{title}", header, below, column, reading)
        else:
            skipped.append(title)
            headers += header
    if skipped and not found:
        raise no_column(source.name, reading.text_column, headers)
    if skipped:
        log.warning("Skipped in %s, for want of the text column: %s", source.name, ", ".join(skipped))


def _sheets(source: Source) -> Iterator[tuple[str, Rows]]:
    """The workbook is opened twice, since a formula that was never calculated has only its text."""
    from openpyxl import load_workbook

    with source.seekable() as stream, _checking(source):
        with zipfile.ZipFile(stream) as archive:
            source.budget.spend(sum(member.file_size for member in archive.infolist()))
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions that it cannot keep
            values, formulas = (
                load_workbook(stream, read_only=True, data_only=flag) for flag in (True, False)
            )
        with closing(values), closing(formulas):
            for sheets in zip(values.worksheets, formulas.worksheets, strict=True):
                yield sheets[0].title, _rows(source, *sheets)


def _rows(source: Source, values: Any, formulas: Any) -> Rows:
    """Empty rows at the end are only formatting."""
    values.reset_dimensions()  # some programs misstate them
    formulas.reset_dimensions()
    last = 0
    with _checking(source):
        for number, (row, typed) in enumerate(zip(values.rows, formulas.values, strict=True), 1):
            cells = [_shown(cell, formula) for cell, formula in zip(row, typed, strict=True)]
            if any(cells):
                yield from ((empty, []) for empty in range(last + 1, number) if last)
                yield number, cells[: max(n for n, cell in enumerate(cells, 1) if cell)]
                last = number


def _shown(cell: Any, formula: object) -> str:
    """As the sheet shows it, so that an id `001` stays that. Dates are in ISO form."""
    from openpyxl.utils.escape import unescape

    match cell.value:
        case None:
            return formula if isinstance(formula, str) and cell.data_type != "str" else ""
        case str(text):
            return unescape(text).encode("utf-16", "surrogatepass").decode("utf-16")
        case bool(truth):
            return str(truth).upper()
        case int(number) | float(number):
            if not (form := _PLAIN_FORMAT.fullmatch(cell.number_format)):
                return f"{number:.15g}" if isinstance(number, float) else str(number)
            digits, decimals, percent = form.groups("")
            width = len(digits) + len(decimals) + bool(decimals)
            return f"{number * (100 if percent else 1):0{width}.{len(decimals)}f}{percent}"
        case datetime.datetime() as moment:
            return moment.isoformat(" ").removesuffix(" 00:00:00")
    return str(cell.value)


@contextmanager
def _checking(source: Source) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (SyntaxError, *DAMAGE, *UNPACKING_FAULTS) as error:
        reason = str(error).partition("\n")[0]
        raise InputError(
            f"{source.name} cannot be read as a workbook ({reason}); save it as .xlsx, with no password."
        ) from None
