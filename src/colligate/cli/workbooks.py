"""A table as an Excel workbook, in which text can never be taken for a formula, a number or a date."""

import math
from collections.abc import Iterable
from typing import BinaryIO

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell

from colligate.base.errors import InputError
from colligate.base.progress import printable
from colligate.base.tables import Table

_MOST_ROWS, _MOST_COLUMNS, _MOST_CHARACTERS = 1_048_575, 16_384, 32_767


def write_workbook(parts: Iterable[Table], stream: BinaryIO) -> None:
    book, count = Workbook(write_only=True), 0
    sheet = book.create_sheet("colligate")
    sheet.freeze_panes = "A2"

    def cell(value: object) -> object:
        if value is None or isinstance(value, int | float):
            return None if isinstance(value, float) and not math.isfinite(value) else value
        shown = printable(str(value)).translate({0xFFFE: None, 0xFFFF: None})
        if len(shown) > _MOST_CHARACTERS:
            raise InputError(
                f"a cell has over {_MOST_CHARACTERS:,} characters, too many for Excel; write .csv."
            )
        text = WriteOnlyCell(sheet, shown)
        text.data_type = "s"
        return text

    try:
        for number, part in enumerate(parts):
            if (count := count + len(part)) > _MOST_ROWS or len(part.columns) > _MOST_COLUMNS:
                raise InputError("the table is larger than a sheet of Excel; write .csv, or use --top.")
            if not number:
                sheet.append([cell(name) for name in part.columns])
            for row in zip(*(part[name].tolist() for name in part), strict=True):
                sheet.append([cell(value) for value in row])
    finally:  # saving is also what removes the sheet's temporary file
        book.save(stream)
