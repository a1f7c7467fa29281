"""The arguments and options that commands share."""

from collections.abc import Callable
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

Corpora = Annotated[
    list[Path],
    Argument(
        metavar="CORPUS...",
        help="Files of text, tables, XML or trees; folders, archives or indexes; or - for standard input.",
    ),
]
ModelFolder = Annotated[Path, Argument(metavar="MODEL", help="A folder that `colligate learn` wrote.")]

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


def _optional(metavar: str, help: str) -> object:
    return Annotated[str | None, Option(metavar=metavar, help=help)]


READING = {
    "lines": (Annotated[bool, Option("--lines", help="Each line is one sentence.")], False),
    "paragraphs": (Annotated[bool, Option("--paragraphs", help="Each line is a paragraph.")], False),
    "tokenized": (
        Annotated[
            bool, Option("--tokenized", help="Each line is one sentence, with spaces between its tokens.")
        ],
        False,
    ),
    "language": (_optional("CODE", "The locale. For en, de, es, fr and it, clitics are split too."), None),
    "letters": (_optional("CHARACTERS", 'Characters that are letters, such as "\'7:".'), None),
    "joiners": (
        _optional("CHARACTERS", "Characters that belong to a word when inside it, such as '=-'."),
        None,
    ),
    "case": (_optional("RULE", "How case counts: fold (the default), keep or turkish."), None),
    "encoding": (Encoding, "utf-8"),
    "text_column": (
        Annotated[str, Option(metavar="NAME", help="The column, field or element with the text.")],
        "text",
    ),
    "read_as": (_optional("FORMAT", "The format of standard input or of a named file, such as csv."), None),
    "scheduler": (_optional("ADDRESS", "Work on this Dask cluster."), None),
}


def reads(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the options for reading text, in the place of its `**reading`."""
    own = [p for p in signature(command).parameters.values() if p.kind != Parameter.VAR_KEYWORD]
    shared = [
        Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=annotation)
        for name, (annotation, default) in READING.items()
    ]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in own + shared}
    command.__signature__ = Signature(own + shared)  # type: ignore[attr-defined]
    return command
