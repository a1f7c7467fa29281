"""Write docs/reference.md from the commands and the library. `make docs` runs this."""

import inspect
import re
from collections.abc import Iterator
from pathlib import Path
from typing import get_args

from typer.main import get_command

import colligate
from colligate.cli.app import app
from colligate.cli.options import READING

PAGE = Path(__file__).with_suffix(".md")

_WITH_METHODS = ("Model", "PhraseTagger", "Tree")
_HEAD = """# Reference

`make docs` writes this page from the source.
[Commands](commands.md) and [The library](library.md) explain the results.
"""


def page() -> str:
    return "\n".join([_HEAD, *_commands(), *_library()])


def _commands() -> Iterator[str]:
    commands = get_command(app).commands
    yield "## Commands\n\nEvery command that reads a `CORPUS` takes these options:\n"
    yield _options([p for p in commands["tokens"].params if p.name in READING])
    for name, command in commands.items():
        arguments = [p.metavar or p.name.upper() for p in command.params if p.param_type_name == "argument"]
        reads = "CORPUS..." in arguments
        options = [
            p for p in command.params if p.param_type_name == "option" and not (reads and p.name in READING)
        ]
        yield f"### `{' '.join(['colligate', name, *arguments])}`\n\n{inspect.cleandoc(command.help)}\n"
        yield _options(options)


def _options(options: list) -> str:
    def row(option) -> str:
        value = option.metavar or "|".join(_choices(option.type_descriptor.annotation))
        default = option.show_default if isinstance(option.show_default, str) else option.default or ""
        cells = (
            f"`{' '.join([', '.join(option.opts + option.secondary_opts), value]).strip()}`",
            option.help or "",
            str(default),
        )
        return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |\n"

    return "| Option | Meaning | Default |\n|---|---|---|\n" + "".join(map(row, options))


def _choices(annotation: object) -> list[str]:
    return (
        [annotation]
        if isinstance(annotation, str)
        else [c for inner in get_args(annotation) for c in _choices(inner)]
    )


def _library() -> Iterator[str]:
    yield "## Python\n\n`**reading` stands for the options above, as in `lines=True`.\n"
    for name in colligate.__all__:
        found = getattr(colligate, name)
        yield f"### `colligate.{name}{'' if inspect.isclass(found) else _signature(found)}`\n"
        if found.__doc__:
            yield inspect.cleandoc(found.__doc__) + "\n"
        methods = [
            (n, m)
            for kind in getattr(found, "__mro__", ())
            for n, m in vars(kind).items()
            if inspect.isfunction(m) and m.__doc__ and not n.startswith(("_", "map_"))
        ]
        if name in _WITH_METHODS:
            yield "".join(f"- `{n}{_signature(m)}`: {' '.join(m.__doc__.split())}\n" for n, m in methods)


def _signature(function) -> str:
    parameters = inspect.signature(function).parameters.values()
    bare = [p.replace(annotation=p.empty) for p in parameters if p.name != "self"]
    return re.sub("'", '"', str(inspect.Signature(bare)))


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
