"""Tables of any format: finding the header, and making a document of each row."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice

from colligate.base.errors import InputError
from colligate.base.progress import several
from colligate.corpus.characters import normalise, visible
from colligate.corpus.document import Passage
from colligate.corpus.joining import unique_names
from colligate.corpus.options import Reading
from colligate.corpus.sources import Source

MOST_TITLE_ROWS = 100
_NAMES_SHOWN = 20

Rows = Iterator[tuple[int, list[str]]]
"""The cells of each row, with the line that it starts on."""


class NoTextError(InputError):
    """A table holds no text by the name asked for. One that merely lies in a folder is skipped."""


def no_column(place: str, wanted: str, names: Iterable[object]) -> NoTextError:
    found = ", ".join(f"{name:.40}" for name in islice(filter(None, map(str, names)), _NAMES_SHOWN))
    remedy = f"set --text-column to one of {found}" if found else "give it a header"
    return NoTextError(f"{place}: no column is called {wanted!r}; {remedy}.")


def name_key(name: object) -> str:
    """Names are compared without regard to case, or to white space around them."""
    return visible(normalise(str(name))).lower()


def find_column(place: str, names: Sequence[object], wanted: str) -> int:
    found = [number for number, name in enumerate(names) if name == wanted]
    found = found or [number for number, name in enumerate(names) if name_key(name) == name_key(wanted)]
    if len(found) > 1:
        raise InputError(f"{place}: {len(found)} columns are called {wanted!r}; rename all but one.")
    if not found:
        raise no_column(place, wanted, names)
    return found[0]


def names_any(cells: Sequence[str], wanted: Collection[str]) -> bool:
    return not set(map(name_key, wanted)).isdisjoint(map(name_key, cells))


def find_header(rows: Sequence[Sequence[str]], wanted: Collection[str]) -> int:
    """Of a table's first rows, the first with a wanted name, or else the first of the fullest.

    A row of one cell above a fuller one with the name is a title.
    """
    filled = [sum(1 for cell in cells if cell.strip()) for cells in rows]
    named = [number for number, cells in enumerate(rows) if names_any(cells, wanted)]
    return min(named, key=lambda number: filled[number] == 1) if named else filled.index(max(filled))


def check_not_results(source: Source, names: Sequence[str]) -> None:
    """Matches that were saved in a corpus's folder must not become part of it."""
    if not source.named and list(names[:6]) == ["doc", "sentence", "start", "end", "id", "text"]:
        raise NoTextError(f"{source.name} holds the results of `colligate match`; name the file to read it.")


def under(place: str, header: Sequence[str], rows: Rows, least: int) -> Rows:
    """The rows of delimited text, checked. A cell too many, or too few to reach the text, was cut in two."""
    for line, cells in rows:
        if len(cells) < least or any(cell.strip() for cell in cells[len(header) :]):
            raise InputError(
                f"{place}, line {line}: {several(len(cells), 'cell')} under {len(header)} columns; put a "
                "cell that holds the separator or a line break in double quotes."
            )
        yield line, cells


def records(header: Sequence[str], rows: Rows, column: int) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row's cell in `column`, and its other cells by name. A header that comes again is no row."""
    names, keys = list[str](), list(map(name_key, header))
    for _, cells in rows:
        if len(cells) == len(header) > 1 and cells[1:] == header[1:] and name_key(cells[0]) == keys[0]:
            continue
        cells = cells + [""] * (len(header) - len(cells))
        if len(names) < len(cells):
            keys += [""] * (len(cells) - len(keys))
            names = unique_names(
                [header[n].strip() if key else f"column {n + 1}" for n, key in enumerate(keys)]
            )
        named = zip(range(len(cells)), names, keys, map(str.strip, cells), strict=False)
        yield cells[column], {name: cell for n, name, key, cell in named if n != column and (key or cell)}


def row_passages(
    name: str, header: Sequence[str], rows: Rows, column: int, reading: Reading
) -> Iterator[Passage]:
    """Rows are numbered from 1, under the header."""
    for number, (text, metadata) in enumerate(records(header, rows, column), 1):
        yield from reading.passages(f"{name}:{number}", text, metadata)
