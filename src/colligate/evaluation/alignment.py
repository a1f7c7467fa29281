"""Pairing gold trees with predicted ones, over the words that a protocol scores."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, compress, zip_longest
from typing import Generic, NamedTuple, TypeVar

from colligate.base.errors import InputError
from colligate.corpus.dependencies import DependencyTree
from colligate.corpus.tree import Constituent, Tree, escape
from colligate.evaluation.protocols import Protocol

Kind = TypeVar("Kind", Tree, DependencyTree)

_WRAPPERS = ("", "TOP", "ROOT")


class Placed(NamedTuple, Generic[Kind]):
    place: str
    tree: Kind


class Pair(NamedTuple):
    """Spans count only the scored words."""

    n_tokens: int
    n_words: int
    gold: list[Constituent]
    predicted: list[Constituent]


def align(
    gold: Sequence[Placed[Tree]], predicted: Sequence[Placed[Tree]], protocol: Protocol
) -> Iterator[Pair]:
    for wanted, given, scored, given_scored in paired(gold, predicted, protocol):
        yield Pair(len(scored), sum(scored), _over(wanted.tree, scored), _over(given.tree, given_scored))


def paired(
    gold: Sequence[Placed[Kind]], predicted: Sequence[Placed[Kind]], protocol: Protocol
) -> Iterator[tuple[Placed[Kind], Placed[Kind], list[bool], list[bool]]]:
    """Each pair, and which tokens of each are scored. A prediction has all the gold tokens, or only those."""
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
        yield wanted, given, scored, given_scored


def _shown(word: str | None) -> str:
    return "no more words" if word is None else repr(word)


def _over(tree: Tree, scored: Sequence[bool]) -> list[Constituent]:
    """The constituents that keep a word, without the bracket that only wraps the sentence."""
    before = list(accumulate(scored, initial=0))
    nodes = tree.constituents
    if nodes and nodes[0].label in _WRAPPERS:
        nodes = nodes[1:]
    return [Constituent(before[i], before[j], label) for i, j, label in nodes if before[j] > before[i]]
