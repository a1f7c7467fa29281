"""The commands. Each parses its options, calls the library and prints."""

import json
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Context, Exit, Option, Typer

import colligate
from colligate.base.errors import InputError
from colligate.base.processes import process_rank
from colligate.base.progress import log, show_progress
from colligate.cli.options import (
    Corpora,
    Device,
    Effort,
    Encoding,
    Format,
    Jobs,
    ModelFolder,
    Output,
    Top,
    reads,
)
from colligate.cli.output import Destination, TableWriter, readable, render_columns
from colligate.cli.studies import studies

app = Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)

_MOST_PICTURES = 1000
_SHOWN_FILLERS = 8
_ALL_ROWS = 1_000_000


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"colligate {version('colligate')}")
        raise Exit


@app.callback()
def start(
    context: Context,
    quiet: Annotated[bool, Option("--quiet", "-q", help="Show no progress.")] = False,
    version: Annotated[bool, Option("--version", help="Print the version.", callback=_print_version)] = False,
) -> None:
    """Learn phrases, constituency trees and a construction grammar from raw text."""
    if process_rank():  # the first process says it all
        log.disabled = True
    elif not quiet:
        context.with_resource(show_progress())


@app.command()
def demo(
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="DIR", help="Save the model here, with its report.")
    ] = None,
    effort: Effort = "default",
    jobs: Jobs = None,
) -> None:
    """Learn from the State of the Union addresses, and show the result."""
    found = colligate.demo(output, effort=effort, jobs=jobs)
    lines = ["PHRASES", "", *readable(found.phrases, wrap=False), "", "TREES", ""]
    lines += [f"{colligate.draw(tree)}\n" for tree in found.trees]
    lines += ["CONSTRUCTIONS", ""]
    for row in found.constructions.to_dict("records"):
        examples = " | ".join(filter(None, [row["example"], row["more_examples"]]))
        lines += [row["construction"], f"    {row['count']:,} times: {examples}"]
    lines += ["", "Texts: The American Presidency Project (Gerhard Peters and John T. Woolley)."]
    Destination(None, []).write_lines(lines)


@app.command()
@reads
def learn(
    corpus: Corpora,
    output: Annotated[
        Path, Option("--output", "-o", metavar="MODEL", help="The folder to save the model in.")
    ],
    parser: Annotated[
        Literal["pcfg", "structformer", "tree-transformer", "none"], Option(help="The parser to learn.")
    ] = "pcfg",
    grammar: Annotated[Literal["mdl", "tabu", "none"], Option(help="The construction learner.")] = "mdl",
    effort: Effort = "default",
    seed: Annotated[int, Option(metavar="N", help="The same seed gives the same model.")] = 1,
    from_model: Annotated[
        Path | None,
        Option("--from", metavar="MODEL", help="Go on from this model's words and constructions."),
    ] = None,
    tagger: Annotated[
        str | None,
        Option(
            metavar="SOURCE",
            help="Where tags come from: a CoNLL-U file, spacy:NAME, or none.",
            show_default="the corpus's own",
        ),
    ] = None,
    domains: Annotated[
        int | None,
        Option(
            metavar="N", help="How many semantic domains.", show_default="100 with tabu or --vectors, else 0"
        ),
    ] = None,
    vectors: Annotated[
        Path | None, Option(metavar="FILE", help="Word vectors to make the domains from.")
    ] = None,
    phrases: Annotated[
        str | None,
        Option(
            metavar="SOURCE", help="What warms the parser up: core, idioms, both, none, or a file of phrases."
        ),
    ] = None,
    hints: Annotated[
        Path | None, Option(metavar="FILE", help="A few bracketed sentences, which steer the parser.")
    ] = None,
    preset: Annotated[
        Literal["small", "paper"] | None,
        Option(help="A transformer's size and schedule.", show_default="paper on a GPU, else small"),
    ] = None,
    config: Annotated[Path | None, Option(metavar="FILE", help="A transformer's settings, in TOML.")] = None,
    warm_up: Annotated[
        bool | None, Option("--warm-up/--no-warm-up", help="A transformer's first stage.", show_default="on")
    ] = None,
    masking: Annotated[
        Literal["guided", "plain", "phrase", "span"] | None,
        Option(help="A transformer's last stage.", show_default="guided"),
    ] = None,
    device: Device = "auto",
    jobs: Jobs = None,
    **reading: Any,
) -> None:
    """Learn word classes, a parser and constructions from text."""
    colligate.learn(
        corpus,
        parser=parser,
        grammar=grammar,
        effort=effort,
        seed=seed,
        jobs=jobs,
        output=output,
        from_model=from_model,
        tagger=tagger,
        domains=domains,
        vectors=vectors,
        phrases=phrases,
        hints=hints,
        preset=preset,
        config=config,
        warm_up=warm_up,
        masking=masking,
        device=device,
        **reading,
    )


@app.command()
@reads
def tokens(
    corpus: Corpora,
    output: Output = None,
    **reading: Any,
) -> None:
    """Show how text is read: a line of JSON for each sentence."""
    destination = Destination(output, corpus)
    text = colligate.read(corpus, **reading)
    rows = (
        row for part in text.parts() for row in zip(part.sentence_documents(), part.sentences(), strict=True)
    )
    destination.write_lines(
        json.dumps({"doc": doc, "tokens": words}, ensure_ascii=False) for doc, words in rows
    )


@app.command()
@reads
def documents(
    corpus: Corpora, output: Output = None, format: Format = None, top: Top = None, **reading: Any
) -> None:
    """List the documents that are read, with their sizes and metadata."""
    TableWriter.to(output, format, top, corpus).write([colligate.documents(corpus, **reading)])


@app.command()
@reads
def characters(corpus: Corpora, output: Output = None, format: Format = None, **reading: Any) -> None:
    """List every character in the tokens, which shows up look-alikes."""
    TableWriter.to(output, format, _ALL_ROWS, corpus).write([colligate.characters(corpus, **reading)])


@app.command()
@reads
def index(
    corpus: Corpora,
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="The folder to save the index in.")],
    jobs: Jobs = None,
    **reading: Any,
) -> None:
    """Tokenise a corpus once. Every command takes the resulting folder as a corpus."""
    colligate.index(corpus, output, jobs=jobs, **reading)


@app.command()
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


@app.command()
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


@app.command()
def labels(model: ModelFolder, output: Output = None, format: Format = None) -> None:
    """List the labels in a model's trees, with their typical phrases."""
    TableWriter.to(output, format, None, [model]).write([colligate.load(model).labels()])


@app.command()
def constructions(
    model: ModelFolder,
    level: Annotated[
        Literal["idiom", "phrase", "full"] | None, Option(help="Only those of this level.")
    ] = None,
    variants: Annotated[
        bool, Option("--variants", help="Also show near-duplicates, as files always do.")
    ] = False,
    output: Output = None,
    format: Format = None,
    top: Top = None,
) -> None:
    """List a model's constructions, the most telling first."""
    writer = TableWriter.to(output, format, top, [model])
    rows = colligate.load(model).constructions(level)
    if writer.format == "table" and not variants:
        rows = rows[~rows["variant_of"].isin(rows["id"])]
    writer.write([rows], ["id", "level", "construction", "count", "example", "variants"])


@app.command()
def slots(
    model: ModelFolder,
    id: Annotated[str, Argument(help="A construction's id.")],
    output: Output = None,
    format: Format = None,
    top: Top = None,
) -> None:
    """List what each open slot of a construction prefers."""
    writer, rows = TableWriter.to(output, format, top, [model]), colligate.load(model).slots(id)
    writer.write(
        [rows.groupby("slot").head(_SHOWN_FILLERS) if writer.format == "table" and top is None else rows]
    )


@app.command()
def network(model: ModelFolder, output: Output = None) -> None:
    """Write the constructions and their links as GraphML, for Gephi, Cytoscape or igraph."""
    from networkx import write_graphml_xml

    destination, graph = Destination(output, [model]), colligate.load(model).network()
    with destination.open() as stream:
        write_graphml_xml(graph, stream, named_key_ids=True, edge_id_from_attribute="id")


@app.command()
def classes(model: ModelFolder, output: Output = None, format: Format = None, top: Top = None) -> None:
    """List a model's word classes, with their commonest members."""
    TableWriter.to(output, format, top, [model]).write([colligate.load(model).classes()])


@app.command()
def domains(model: ModelFolder, output: Output = None, format: Format = None, top: Top = None) -> None:
    """List a model's semantic domains, with their central words."""
    writer = TableWriter.to(output, format, top, [model])
    writer.write([colligate.load(model).domains()], ["domain", "count", "words", "central"])


@app.command()
def passes(
    model: ModelFolder,
    restarts: Annotated[bool, Option("--restarts", help="A row for each restart of the searches.")] = False,
    output: Output = None,
    format: Format = None,
) -> None:
    """Show what --grammar tabu measured in each pass, with its controls."""
    TableWriter.to(output, format, None, [model]).write([colligate.load(model).passes(restarts)])


@app.command()
@reads
def tag(
    model: ModelFolder, corpus: Corpora, output: Output = None, jobs: Jobs = None, **reading: Any
) -> None:
    """Show the tags that a model gives: a line of JSON for each sentence."""
    writer = TableWriter.to(output, "jsonl", None, [model, *corpus])
    writer.write([colligate.load(model).tag(corpus, jobs=jobs, **reading)])


@app.command()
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


@app.command()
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


@app.command()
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


@app.command()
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


@app.command()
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
    writer = TableWriter.to(output, format, _ALL_ROWS, [gold, predicted])
    writer.write([colligate.score(gold, predicted, protocol, max_words=max_words, encoding=encoding)])


@app.command()
def info(model: ModelFolder, output: Output = None, format: Format = None) -> None:
    """Show what a model holds, and how it was learned."""
    TableWriter.to(output, format, None, [model]).write([colligate.load(model).info()])


app.add_typer(studies)
