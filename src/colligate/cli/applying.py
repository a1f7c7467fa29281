"""The commands that run a model over text, and judge what it finds."""

import json
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option, Typer

import colligate
from colligate.base.errors import InputError
from colligate.cli.options import (
    Corpora,
    Device,
    Encoding,
    Format,
    Jobs,
    ModelFolder,
    Output,
    Top,
    reads,
)
from colligate.cli.output import ALL_ROWS, Destination, TableWriter, render_columns

commands = Typer()

_MOST_PICTURES = 1000


@commands.command()
@reads
def parse(
    model: ModelFolder,
    corpus: Corpora,
    draw: Annotated[bool, Option("--draw", help="Draw the trees instead.")] = False,
    format: Annotated[
        Literal["brackets", "jsonl", "conllu", "svg", "latex"] | None,
        Option(
            help="jsonl gives each span's confidence, and conllu StructFormer's dependencies.",
            show_default="by the extension, else brackets",
        ),
    ] = None,
    device: Device = "auto",
    output: Output = None,
    jobs: Jobs = None,
    **reading: Any,
) -> None:
    """Print a tree for each sentence, in Penn brackets, JSON or CoNLL-U, or as a picture."""
    destination = Destination(output, [model, *corpus])
    chosen = format or {".jsonl": "jsonl", ".conllu": "conllu", ".svg": "svg", ".tex": "latex"}.get(
        output.suffix.lower() if output else "", "brackets"
    )
    if draw and chosen != "brackets":
        raise InputError(f"--draw draws brackets as text, and the format is {chosen}; choose one.")
    loaded = colligate.load(model, device)
    if chosen == "svg":
        trees = list(islice(loaded.iter_parse(corpus, jobs=jobs, **reading), _MOST_PICTURES + 1))
        if len(trees) > _MOST_PICTURES:
            raise InputError(f"one picture holds at most {_MOST_PICTURES:,} trees; give fewer sentences.")
        destination.write_lines([colligate.draw(trees, "svg")])
        return
    render = partial(_tree_lines, "text" if draw else chosen)
    destination.write(loaded.map_parse(render, corpus, dependencies=chosen == "conllu", jobs=jobs, **reading))


def _tree_lines(format: str, trees: list[Any]) -> bytes:
    if format == "jsonl":
        return "".join(json.dumps(tree.to_dict(), ensure_ascii=False) + "\n" for tree in trees).encode()
    drawn = format in ("text", "latex")
    return "".join(f"{colligate.draw(tree, format)}\n\n" if drawn else f"{tree}\n" for tree in trees).encode()


@commands.command()
@reads
def match(
    model: ModelFolder,
    corpus: Corpora,
    best: Annotated[
        bool, Option("--best", help="Only those of each sentence's cheapest analysis, nested.")
    ] = False,
    output: Output = None,
    format: Format = None,
    top: Top = None,
    jobs: Jobs = None,
    **reading: Any,
) -> None:
    """Find a model's constructions in text."""
    writer = TableWriter.to(output, format, top, [model, *corpus])
    loaded = colligate.load(model)
    if writer.format != "table" and writer.format != "xlsx" and top is None:
        render = partial(render_columns, writer.format)
        writer.write_rendered(loaded.map_match(render, corpus, best=best, jobs=jobs, **reading))
        return
    parts = loaded.iter_match(corpus, best=best, jobs=jobs, **reading)
    if writer.format == "table":
        written = loaded.constructions().set_index("id")["construction"]
        parts = (part.assign(construction=part["id"].map(written)) for part in parts)
        if best:
            parts = (
                part.assign(text=["· " * depth for depth in part["depth"]] + part["text"]) for part in parts
            )
    writer.write(parts, ["doc", "sentence", "start", "end", "id", "text", "construction"])


@commands.command()
@reads
def tag(
    model: ModelFolder, corpus: Corpora, output: Output = None, jobs: Jobs = None, **reading: Any
) -> None:
    """Show the tags that a model gives: a line of JSON for each sentence."""
    from colligate.corpus.tables import sentence_lines

    destination = Destination(output, [model, *corpus])
    destination.write(sentence_lines(colligate.load(model).tagged(corpus, jobs=jobs, **reading), tagged=True))


@commands.command()
@reads
def associations(
    corpus: Corpora,
    model: Annotated[
        Path | None, Option("--model", metavar="MODEL", help="Measure its constructions.")
    ] = None,
    query: Annotated[
        list[str] | None,
        Option("--query", metavar="QUERY", help="Measure this construction instead. May be repeated."),
    ] = None,
    output: Output = None,
    format: Format = None,
    top: Top = None,
    jobs: Jobs = None,
    **reading: Any,
) -> None:
    """Give the 30 association measures of constructions."""
    if model is None and not query:
        raise InputError("there is nothing to measure; give --model, --query or both.")
    writer = TableWriter.to(output, format, top, [*filter(None, [model]), *corpus])
    measure = colligate.load(model).associations if model else colligate.associations
    shown = ["construction", "count", "mean_lr", "mean_rl", "minimum_lr", "minimum_rl"]
    writer.write([measure(corpus, query or (), jobs=jobs, **reading)], shown)


@commands.command()
@reads
def evaluate(
    model: ModelFolder,
    corpus: Corpora,
    output: Output = None,
    format: Format = None,
    jobs: Jobs = None,
    **reading: Any,
) -> None:
    """Measure the bits that a grammar saves, beside a shuffled control.

    Give text that the model did not learn from.
    """
    writer = TableWriter.to(output, format, None, [model, *corpus])
    writer.write([colligate.load(model).evaluate(corpus, jobs=jobs, **reading)])


@commands.command()
@reads
def agreement(
    model: ModelFolder,
    other: Annotated[Path, Argument(metavar="OTHER", help="A second model.")],
    corpus: Corpora,
    each: Annotated[
        bool, Option("--each", help="A row for each construction, with the other's closest.")
    ] = False,
    output: Output = None,
    format: Format = None,
    top: Top = None,
    jobs: Jobs = None,
    **reading: Any,
) -> None:
    """Measure how far two grammars match the same stretches of a text."""
    writer = TableWriter.to(output, format, top, [model, other, *corpus])
    rows = colligate.load(model).agreement(colligate.load(other), corpus, each=each, jobs=jobs, **reading)
    writer.write([rows], ["model", "construction", "uses", "closest", "overlap"] if each else None)


@commands.command()
def score(
    gold: Annotated[Path, Argument(metavar="GOLD", help="Gold trees, in Penn brackets or CoNLL-U.")],
    predicted: Annotated[
        Path, Argument(metavar="PREDICTED", help="Any parser's trees for the same sentences.")
    ],
    protocol: Annotated[
        Literal["clean", "shen", "kim", "evalb"], Option(help="Whose rules to score by.")
    ] = "clean",
    max_words: Annotated[int | None, Option(metavar="N", min=1, help="Skip longer sentences.")] = None,
    output: Output = None,
    format: Format = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Score predicted trees against gold ones, beside baselines."""
    writer = TableWriter.to(output, format, ALL_ROWS, [gold, predicted])
    writer.write([colligate.score(gold, predicted, protocol, max_words=max_words, encoding=encoding)])
