"""Pairing gold trees with predicted ones, over the words that a protocol scores."""

from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from colligate.base.arrays import Bools, Ints, offsets_of, rows_of
from colligate.base.errors import InputError
from colligate.corpus.document import numbering
from colligate.corpus.forest import Forest
from colligate.corpus.tree import escape
from colligate.evaluation.protocols import Protocol

_WRAPPERS = ("", "TOP", "ROOT")


class Nodes(NamedTuple):
    """Positions count the scored words of all the trees."""

    starts: Ints
    ends: Ints
    labels: Ints

    @classmethod
    def over(cls, forest: Forest, scored: Bools) -> "Nodes":
        """Those that keep a word, without the bracket that only wraps a sentence."""
        before, firsts = offsets_of(scored), np.repeat(offsets_of(forest.sizes)[:-1], forest.n_nodes)
        starts, ends = before[firsts + forest.starts], before[firsts + forest.ends]
        kept, roots = ends > starts, offsets_of(forest.n_nodes)[:-1][forest.n_nodes > 0]
        kept[roots] &= np.array([name not in _WRAPPERS for name in forest.names])[forest.labels[roots]]
        return cls(starts[kept], ends[kept], forest.labels[kept])

    @property
    def keys(self) -> Ints:
        return self.starts << 32 | self.ends


def scored_tokens(gold: Forest, predicted: Forest, protocol: Protocol) -> tuple[Bools, Bools]:
    """Which tokens of each are scored. A predicted tree has all its gold tokens, or only the scored ones."""
    scored = np.array([protocol.is_word(name) for name in gold.names])[gold.tags]
    ids, offsets, n = numbering(), offsets_of(gold.sizes), min(len(gold.sizes), len(predicted.sizes))
    tokens, leaves = (
        np.array([ids[escape(w)] for w in side.names], np.int32)[side.words] for side in (gold, predicted)
    )
    whole = gold.sizes[:n] == predicted.sizes[:n]
    fits = whole | (np.diff(offsets_of(scored)[offsets[: n + 1]]) == predicted.sizes[:n])
    sound = n if fits.all() else int(fits.argmin())
    shown = np.flatnonzero(np.repeat(whole[:sound], gold.sizes[:sound]) | scored[: offsets[sound]])
    if (differs := tokens[shown] != leaves[: len(shown)]).any():
        sound = int(rows_of(offsets)[shown[differs.argmax()]])
    if sound < n:
        raise InputError(_difference(gold, predicted, sound))
    if len(gold.sizes) != len(predicted.sizes):
        raise InputError(
            f"there are {len(gold.sizes)} gold trees and {len(predicted.sizes)} predicted ones, so tree "
            f"{n + 1} ({max(gold.places, predicted.places, key=len)[n]}) has no partner; parse the gold file "
            "itself."
        )
    return scored, scored[shown]


def _difference(gold: Forest, predicted: Forest, tree: int) -> str:
    tokens, leaves = (map(escape, side.sentences()[tree]) for side in (gold, predicted))
    at, pair = next((n, pair) for n, pair in enumerate(zip_longest(tokens, leaves), 1) if pair[0] != pair[1])
    one, other = ("no more words" if word is None else repr(word) for word in pair)
    return (
        f"the words of tree {tree + 1} differ at word {at}: {gold.places[tree]} has {one}, and "
        f"{predicted.places[tree]} has {other}; parse the gold file itself."
    )
