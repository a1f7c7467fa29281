"""The root of the commands. Each of them parses its options, calls the library and prints."""

from typing import Annotated

from typer import Context, Exit, Option, Typer

from colligate.base.processes import process_rank
from colligate.base.progress import log, show_progress
from colligate.cli import applying, corpora, learning, listings, studies

app = Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for group in (learning, corpora, listings, applying, studies):
    app.add_typer(group.commands)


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
