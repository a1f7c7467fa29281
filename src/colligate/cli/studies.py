"""The commands for studying a corpus."""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option, Typer

import colligate
from colligate.cli.options import Corpora, Format, Jobs, ModelFolder, Output, Top, reads
from colligate.cli.output import Destination, TableWriter

commands = Typer()

Query = Annotated[
    str, Argument(metavar="QUERY", help="A pattern such as \"'give' *{0,3} 'a hand'\", or an id.")
]
OptionalModel = Annotated[
    Path | None, Option("--model", metavar="MODEL", help="For its tags, classes and constructions.")
]
Keep = Annotated[
    list[Path] | None, Option(metavar="FILE", help="Only the hits that remain in this weeded concordance.")
]
Against = Annotated[str | None, Option(metavar="QUERY", help="A second query, to contrast with the first.")]
Lemmas = Annotated[bool, Option("--lemmas", help="Count fillers by their lemmas.")]
Sample = Annotated[int | None, Option(metavar="N", min=1, help="Cut documents into samples of N tokens.")]
Seed = Annotated[int, Option(metavar="N", min=0, help="The same seed gives the same draw.")]


def _inputs(*paths: Path | list[Path] | None) -> list[Path]:
    return [path for given in paths if given for path in (given if isinstance(given, list) else [given])]


@commands.command()
@reads
def search(
    query: Query,
    corpus: Corpora,
    model: OptionalModel = None,
    context: Annotated[int, Option(metavar="N", min=0, help="Tokens on each side.")] = 8,
    sort: Annotated[
        str | None, Option(metavar="KEY", help="left, right, match, a slot, or another column.")
    ] = None,
    sample: Annotated[int | None, Option(metavar="N", min=1, help="Only N hits, drawn at random.")] = None,
    seed: Seed = 1,
    keep: Annotated[
        Path | None, Option(metavar="FILE", help="Only the hits that remain in this weeded concordance.")
    ] = None,
    output: Output = None,
    format: Format = None,
    top: Top = None,
    jobs: Jobs = None,
    **reading: Any,
) -> None:
    """Print a concordance. A hand-written pattern needs no model."""
    writer = TableWriter.to(output, format, top, _inputs(model, keep, corpus))
    options: dict[str, Any] = {
        "context": context,
        "sort": sort,
        "sample": sample,
        "seed": seed,
        "keep": keep,
        "top": writer.wanted,
    }
    writer.write(
        [colligate.search(query, corpus, model, jobs=jobs, **options, **reading)],
        ["doc", "left", "match", "right"],
    )


@commands.command()
@reads
def collexemes(
    query: Query,
    corpus: Corpora,
    model: OptionalModel = None,
    slot: Annotated[
        str | None, Option(metavar="N", help="From 1, or by name.", show_default="the first named or open")
    ] = None,
    against: Against = None,
    against_slot: Annotated[
        str | None, Option(metavar="N", help="The second query's slot, if it differs.")
    ] = None,
    with_slot: Annotated[
        str | None, Option(metavar="N", help="Rank pairs of fillers of the two slots.")
    ] = None,
    lemmas: Lemmas = False,
    total: Annotated[
        int | None, Option(metavar="N", min=1, help="The size of the corpus.", show_default="its tokens")
    ] = None,
    keep: Keep = None,
    output: Output = None,
    format: Format = None,
    top: Top = None,
    jobs: Jobs = None,
    **reading: Any,
) -> None:
    """Rank the fillers of a slot: simple, distinctive or covarying collexemes."""
    writer = TableWriter.to(output, format, top, _inputs(model, keep, corpus))
    slots: dict[str, Any] = {
        "slot": slot,
        "against": against,
        "against_slot": against_slot,
        "with_slot": with_slot,
    }
    rows = colligate.collexemes(
        query, corpus, model, lemmas=lemmas, total=total, keep=keep, jobs=jobs, **slots, **reading
    )
    shown = (
        "filler",
        "other_filler",
        "prefers",
        "a",
        "b",
        "expected",
        "g2",
        "fisher",
        "log_odds",
        "documents",
        "dp",
    )
    writer.write([rows], [name for name in shown if name in rows])


@commands.command()
@reads
def productivity(
    query: Query,
    corpus: Corpora,
    model: OptionalModel = None,
    against: Against = None,
    lemmas: Lemmas = False,
    keep: Keep = None,
    output: Output = None,
    format: Format = None,
    jobs: Jobs = None,
    **reading: Any,
) -> None:
    """Give the types, hapaxes, entropy and dispersion of a query's open slots."""
    writer = TableWriter.to(output, format, None, _inputs(model, keep, corpus))
    writer.write(
        [
            colligate.productivity(
                query, corpus, model, against=against, lemmas=lemmas, keep=keep, jobs=jobs, **reading
            )
        ]
    )


@commands.command()
@reads
def features(
    model: ModelFolder,
    corpus: Corpora,
    output: Annotated[
        Path, Option("--output", "-o", metavar="FILE", help="A .csv, .tsv, .parquet or .mtx file.")
    ],
    counts: Annotated[
        Literal["tokens", "types"], Option(help="All constructs, or the distinct ones.")
    ] = "tokens",
    relative: Annotated[bool, Option("--relative", help="Divide by the row's tokens.")] = False,
    sample: Sample = None,
    best: Annotated[
        bool, Option("--best", help="Only the constructs of each sentence's cheapest analysis.")
    ] = False,
    families: Annotated[bool, Option("--families", help="Sum the columns of each family.")] = False,
    jobs: Jobs = None,
    **reading: Any,
) -> None:
    """Write a matrix with a row for each document and a column for each construction."""
    from colligate.analysis.matrices import matrix_files

    for path in matrix_files(output):
        Destination(path, _inputs(model, corpus))
    options: dict[str, Any] = {"counts": counts, "relative": relative, "sample": sample, "best": best}
    colligate.load(model).feature_matrix(
        corpus, families=families, output=output, jobs=jobs, **options, **reading
    )


@commands.command()
@reads
def compare(
    model: ModelFolder,
    corpus: Corpora,
    by: Annotated[str, Option(metavar="COLUMN", help="The metadata that gives each document's group.")],
    show: Annotated[
        Literal["keys", "distances", "predictions", "signatures"], Option(help="The table to print.")
    ] = "keys",
    delta: Annotated[Literal["burrows", "cosine"], Option(help="The kind of distance.")] = "burrows",
    commonest: Annotated[
        int | None,
        Option(
            metavar="N", min=1, help="The constructions to go by.", show_default="500 for Delta, else 2,000"
        ),
    ] = None,
    dendrogram: Annotated[
        Path | None, Option(metavar="FILE", help="Also draw the distances, as .svg, .png or .pdf.")
    ] = None,
    sample: Sample = None,
    seed: Seed = 1,
    output: Output = None,
    format: Format = None,
    top: Top = None,
    jobs: Jobs = None,
    **reading: Any,
) -> None:
    """Compare groups of documents: key constructions, distances, and a classifier."""
    from colligate.report.dendrogram import check_picture

    writer, sized = (
        TableWriter.to(output, format, top, _inputs(model, corpus)),
        {"commonest": commonest} if commonest else {},
    )
    if dendrogram:
        check_picture(dendrogram)
        Destination(dendrogram, _inputs(model, corpus))
    comparison = colligate.load(model).compare(corpus, by, sample=sample, seed=seed, jobs=jobs, **reading)
    distances = comparison.distances(delta, **sized) if dendrogram or show == "distances" else None
    if dendrogram and distances is not None:
        colligate.dendrogram(distances, dendrogram)
    if show == "keys":
        writer.write(
            [comparison.keys()],
            ["group", "id", "construction", "count", "count_others", "log_ratio", "g2", "dp", "q"],
        )
    else:
        writer.write(
            [
                distances
                if show == "distances" and distances is not None
                else getattr(comparison, show)(**sized)
            ]
        )


@commands.command()
@reads
def report(
    model: ModelFolder,
    corpus: Corpora,
    output: Annotated[Path, Option("--output", "-o", metavar="FILE.html", help="The page to write.")],
    title: Annotated[str, Option(metavar="TEXT", help="Its heading.")] = "Constructicon",
    examples: Annotated[
        bool, Option("--examples/--no-examples", help="Whether it quotes the corpus.")
    ] = True,
    jobs: Jobs = None,
    **reading: Any,
) -> None:
    """Write the constructicon as one web page that works offline."""
    Destination(output, _inputs(model, corpus))
    colligate.write_report(model, corpus, output, title=title, examples=examples, jobs=jobs, **reading)
