"""The arguments and options that commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

if TYPE_CHECKING:
    from colligate.corpus.reading import ReadingOptions

Corpora = Annotated[
    list[Path],
    Argument(
        metavar="CORPUS...",
        help="Text, CoNLL-U or bracket files, folders, archives, or - for standard input.",
    ),
]
ModelFolder = Annotated[Path, Argument(metavar="MODEL", help="A folder that `colligate learn` wrote.")]

Lines = Annotated[bool, Option("--lines", help="Each line is one sentence.")]
Paragraphs = Annotated[bool, Option("--paragraphs", help="Each line is a paragraph.")]
Tokenized = Annotated[
    bool, Option("--tokenized", help="Each line is one sentence, with spaces between its tokens.")
]
Encoding = Annotated[str, Option(metavar="NAME", help="The encoding of the files, such as cp1252 or utf-16.")]

Effort = Annotated[Literal["quick", "default", "best"], Option(help="How long to learn.")]
Device = Annotated[str, Option(metavar="NAME", help="Where a transformer runs: auto, cpu, cuda or cuda:N.")]
Jobs = Annotated[int | None, Option(metavar="N", help="Threads to use.", show_default="all cores")]
Output = Annotated[Path | None, Option("--output", "-o", metavar="FILE", help="Write to this file.")]
FormatName = Literal["table", "csv", "tsv", "jsonl"]
Format = Annotated[
    FormatName | None, Option("--format", help="A table to read, or every row and column as data.")
]
Top = Annotated[
    int | None, Option(metavar="N", min=1, help="Only the first N rows.", show_default="40 in a table")
]


def reading(lines: bool, paragraphs: bool, tokenized: bool, encoding: str) -> "ReadingOptions":
    return {"lines": lines, "paragraphs": paragraphs, "tokenized": tokenized, "encoding": encoding}
