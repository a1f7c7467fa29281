"""Pairing gold trees with predicted ones, over the words that a protocol scores."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, compress, zip_longest
from typing import NamedTuple, TypeAlias

from colligate.base.errors import InputError
from colligate.corpus.reading import TREEBANK_SUFFIXES, Reading
from colligate.corpus.sources import find_sources
from colligate.corpus.tree import Constituent, Tree, escape
from colligate.corpus.treebank import read_trees
from colligate.evaluation.protocols import Protocol

Trees: TypeAlias = str | os.PathLike[str] | Iterable[Tree]

_WRAPPERS = ("", "TOP", "ROOT")


class Placed(NamedTuple):
    place: str
    tree: Tree


class Pair(NamedTuple):
    """Spans count only the scored words."""

    n_tokens: int
    n_words: int
    gold: list[Constituent]
    predicted: list[Constituent]


def load_trees(trees: Trees, role: str, encoding: str) -> list[Placed]:
    """A file that is named is read as brackets, whatever its extension."""
    if isinstance(trees, str | os.PathLike):
        encoding = Reading(encoding=encoding).encoding
        sources = [s for s in find_sources(trees) if s.named or s.suffix in TREEBANK_SUFFIXES]
        placed = [
            Placed(f"{source.name}, line {line}", tree)
            for source in sources
            for line, tree in read_trees(source.text(encoding), source.name)
        ]
        role = os.fspath(trees)
    else:
        placed = [Placed(f"{role} tree {number}", tree) for number, tree in enumerate(trees, 1)]
    if not placed:
        raise InputError(
            f"{role} holds no trees; give Penn brackets, in {', '.join(TREEBANK_SUFFIXES)} files."
        )
    return placed


def align(gold: Sequence[Placed], predicted: Sequence[Placed], protocol: Protocol) -> Iterator[Pair]:
    """A predicted tree has all of the gold tree's tokens, or only those that are scored."""
    for number, (wanted, given) in enumerate(zip_longest(gold, predicted), 1):
        if wanted is None or given is None:
            raise InputError(
                f"there are {len(gold)} gold trees and {len(predicted)} predicted ones, so tree {number} "
                f"({(wanted or given).place}) has no partner; parse the gold file itself."
            )
        scored = [protocol.is_word(tag) for tag in wanted.tree.tags]
        tokens, leaves = (list(map(escape, placed.tree.words)) for placed in (wanted, given))
        if leaves == tokens:
            given_scored = scored
        elif leaves == list(compress(tokens, scored)):
            given_scored = [True] * len(leaves)
        else:
            at, (a, b) = next(
                (n, pair) for n, pair in enumerate(zip_longest(tokens, leaves), 1) if pair[0] != pair[1]
            )
            raise InputError(
                f"the words of tree {number} differ at word {at}: {wanted.place} has {_shown(a)}, and "
                f"{given.place} has {_shown(b)}; parse the gold file itself."
            )
        yield Pair(len(tokens), sum(scored), _over(wanted.tree, scored), _over(given.tree, given_scored))


def _shown(word: str | None) -> str:
    return "no more words" if word is None else repr(word)


def _over(tree: Tree, scored: Sequence[bool]) -> list[Constituent]:
    """The constituents that keep a word, without the bracket that only wraps the sentence."""
    before = list(accumulate(scored, initial=0))
    nodes = tree.constituents
    if nodes and nodes[0].label in _WRAPPERS:
        nodes = nodes[1:]
    return [Constituent(before[i], before[j], label) for i, j, label in nodes if before[j] > before[i]]
