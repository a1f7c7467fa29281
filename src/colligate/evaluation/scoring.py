"""Scoring predicted trees against gold ones, whether brackets or dependencies."""

import os
from collections.abc import Iterable
from itertools import count, groupby
from pathlib import Path
from typing import Any, TypeAlias

from colligate.base.errors import InputError, check_choice
from colligate.base.tables import Table, table
from colligate.corpus.dependencies import DependencyTree
from colligate.corpus.files import TREEBANK_SUFFIXES
from colligate.corpus.forest import Forest
from colligate.corpus.formats.conllu import read_dependencies
from colligate.corpus.formats.treebank import read_forests
from colligate.corpus.options import Reading
from colligate.corpus.sources import find_files, unpack
from colligate.corpus.tree import Tree
from colligate.evaluation.attachment import attachment_scores
from colligate.evaluation.brackets import bracket_scores
from colligate.evaluation.protocols import PROTOCOLS

Trees: TypeAlias = str | os.PathLike[str] | Iterable[Tree] | Iterable[DependencyTree]

_SUFFIXES = (*TREEBANK_SUFFIXES, ".conllu")


def score(
    gold: Trees,
    predicted: Trees,
    protocol: str = "clean",
    *,
    max_words: int | None = None,
    encoding: str = "utf-8",
) -> Table:
    """Score trees, given as paths, `Tree`s or `DependencyTree`s. A row for each `measure`, in percent.

    `max_words` skips longer sentences, counting only the words that the protocol scores.
    """
    check_choice("protocol", protocol, PROTOCOLS)
    wanted = _load(gold, "gold", encoding, dependencies=False)
    dependencies = wanted[0].heads is not None
    given = _load(predicted, "predicted", encoding, dependencies)
    for part in (*wanted, *given):
        if (part.heads is not None) != dependencies:
            raise InputError(
                f"of {wanted[0].places[0]} and {part.places[0]}, one has brackets and one dependencies; "
                "score like against like (`parse --format conllu` gives dependencies)."
            )
    rows = (attachment_scores if dependencies else bracket_scores)(
        Forest.joined(wanted), Forest.joined(given), protocol, max_words
    )
    return table({"measure": list(rows), "value": list(map(float, rows.values())), "protocol": protocol})


def _load(trees: Trees, role: str, encoding: str, dependencies: bool) -> list[Forest]:
    """A file that is named and has another extension is read as `dependencies` says."""
    parts: list[Forest] = []
    if isinstance(trees, str | os.PathLike):
        role, encoding = os.fspath(trees), Reading(encoding=encoding).encoding
        for source in (source for file in find_files(Path(trees)) for source in unpack(file)):
            if source.named or source.suffix in _SUFFIXES:
                conllu = source.suffix == ".conllu" if source.suffix in _SUFFIXES else dependencies
                if not conllu:
                    parts += read_forests(source.blocks(encoding), source.name)
                elif found := list(read_dependencies(source.text(encoding), source.name)):
                    parts.append(
                        Forest.of([tree for _, tree in found], [f"{source.name}, line {n}" for n, _ in found])
                    )
    else:
        numbers = count(1)
        for _, alike in groupby(trees, type):
            some: list[Any] = list(alike)
            parts.append(Forest.of(some, [f"{role} tree {next(numbers)}" for _ in some]))
    if not parts:
        raise InputError(
            f"{role} holds no trees; give Penn brackets or CoNLL-U, in {', '.join(_SUFFIXES)} files."
        )
    return parts
