"""The commands that make a model."""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option, Typer

import colligate
from colligate.cli.options import (
    Corpora,
    Device,
    Effort,
    Jobs,
    reads,
)
from colligate.cli.output import Destination, readable

commands = Typer()


@commands.command()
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


@commands.command()
@reads
def learn(
    corpus: Corpora,
    output: Annotated[
        Path, Option("--output", "-o", metavar="MODEL", help="The folder to save the model in.")
    ],
    parser: Annotated[
        str, Option(metavar="NAME", help="The parser to learn: pcfg, structformer, tree-transformer or none.")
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
