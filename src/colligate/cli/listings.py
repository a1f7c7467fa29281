"""The commands that show what a model holds."""

from typing import Annotated, Literal

from typer import Argument, Option, Typer

import colligate
from colligate.cli.options import (
    Format,
    ModelFolder,
    Output,
    Top,
)
from colligate.cli.output import Destination, TableWriter

commands = Typer()

_SHOWN_FILLERS = 8


@commands.command()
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


@commands.command()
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


@commands.command()
def network(model: ModelFolder, output: Output = None) -> None:
    """Write the constructions and their links as GraphML, for Gephi, Cytoscape or igraph."""
    from networkx import write_graphml_xml

    destination, graph = Destination(output, [model]), colligate.load(model).network()
    with destination.open() as stream:
        write_graphml_xml(graph, stream, named_key_ids=True, edge_id_from_attribute="id")


@commands.command()
def labels(model: ModelFolder, output: Output = None, format: Format = None) -> None:
    """List the labels in a model's trees, with their typical phrases."""
    TableWriter.to(output, format, None, [model]).write([colligate.load(model).labels()])


@commands.command()
def classes(model: ModelFolder, output: Output = None, format: Format = None, top: Top = None) -> None:
    """List a model's word classes, with their commonest members."""
    TableWriter.to(output, format, top, [model]).write([colligate.load(model).classes()])


@commands.command()
def domains(model: ModelFolder, output: Output = None, format: Format = None, top: Top = None) -> None:
    """List a model's semantic domains, with their central words."""
    writer = TableWriter.to(output, format, top, [model])
    writer.write([colligate.load(model).domains()], ["domain", "count", "words", "central"])


@commands.command()
def passes(
    model: ModelFolder,
    restarts: Annotated[bool, Option("--restarts", help="A row for each restart of the searches.")] = False,
    output: Output = None,
    format: Format = None,
) -> None:
    """Show what --grammar tabu measured in each pass, with its controls."""
    TableWriter.to(output, format, None, [model]).write([colligate.load(model).passes(restarts)])


@commands.command()
def info(model: ModelFolder, output: Output = None, format: Format = None) -> None:
    """Show what a model holds, and how it was learned."""
    TableWriter.to(output, format, None, [model]).write([colligate.load(model).info()])
