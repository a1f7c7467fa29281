"""The commands that show a corpus, and need no model."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option, Typer

import colligate
from colligate.cli.options import (
    Corpora,
    Format,
    Jobs,
    Output,
    Top,
    reads,
)
from colligate.cli.output import ALL_ROWS, Destination, TableWriter

commands = Typer()


@commands.command()
@reads
def tokens(
    corpus: Corpora,
    output: Output = None,
    **reading: Any,
) -> None:
    """Show how text is read: a line of JSON for each sentence."""
    from colligate.corpus.tables import sentence_lines

    Destination(output, corpus).write(sentence_lines(colligate.read(corpus, **reading)))


@commands.command()
@reads
def documents(
    corpus: Corpora, output: Output = None, format: Format = None, top: Top = None, **reading: Any
) -> None:
    """List the documents that are read, with their sizes and metadata."""
    TableWriter.to(output, format, top, corpus).write([colligate.documents(corpus, **reading)])


@commands.command()
@reads
def characters(corpus: Corpora, output: Output = None, format: Format = None, **reading: Any) -> None:
    """List every character in the tokens, which shows up look-alikes."""
    TableWriter.to(output, format, ALL_ROWS, corpus).write([colligate.characters(corpus, **reading)])


@commands.command()
@reads
def index(
    corpus: Corpora,
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="The folder to save the index in.")],
    jobs: Jobs = None,
    **reading: Any,
) -> None:
    """Tokenise a corpus once. Every command takes the resulting folder as a corpus."""
    colligate.index(corpus, output, jobs=jobs, **reading)


@commands.command()
@reads
def phrases(
    corpus: Corpora,
    min_count: Annotated[int, Option(metavar="N", help="How often a phrase must occur in one document.")] = 2,
    max_words: Annotated[int, Option(metavar="N", help="The longest phrase.")] = 5,
    stop_words: Annotated[
        Path | None,
        Option(
            metavar="FILE", help="Words that no phrase may hold, one a line.", show_default="from the corpus"
        ),
    ] = None,
    block: Annotated[
        int, Option(metavar="N", help="A lone document is mined in blocks of N sentences.")
    ] = 20,
    output: Output = None,
    format: Format = None,
    top: Top = None,
    jobs: Jobs = None,
    **reading: Any,
) -> None:
    """List the phrases that recur within documents. Needs no model."""
    writer = TableWriter.to(output, format, top, [*corpus, *filter(None, [stop_words])])
    stop_list = (
        colligate.read(stop_words, tokenized=True, encoding=reading["encoding"], read_as="txt").forms
        if stop_words
        else None
    )
    tagger = colligate.CorePhrases(
        min_count=min_count, max_words=max_words, stop_words=stop_list, block=block, jobs=jobs
    )
    writer.write([colligate.find_phrases(corpus, tagger, **reading)])
