"""The default parser: the tree that several small PCFGs, and the punctuation, agree on most."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from colligate.base.arrays import Arrays, Floats, Ints
from colligate.base.parts import Part
from colligate.corpus.corpus import Corpus
from colligate.corpus.spans import Spans
from colligate.parsing.chart import FLOOR, Tables, posterior, serial_blas
from colligate.parsing.decoding import best_trees
from colligate.parsing.words import EDGE, JOIN, PAUSE, Keys, cut_up

_PUNCTUATION_WEIGHT = 0.3
_BATCH_SPANS = 2000  # a chart this large stays in the processor's cache


class Teacher(NamedTuple):
    symbols: Ints
    """For each key, its row of `tables.leaf`."""
    tables: Tables


@dataclass(frozen=True, eq=False, repr=False)
class PcfgParser:
    keys: Keys
    backwards: bool
    """Whether the language is head-final, and so is read from the right."""
    teachers: Sequence[Teacher]
    longest_piece: int = 50

    def running(self) -> AbstractContextManager[object]:
        return serial_blas()

    def constituents(self, corpus: Corpus) -> Spans:
        words = self.keys.words(corpus)
        view = words.reversed() if self.backwards else words
        pieces, halved = cut_up(view, view.runs(EDGE), self.longest_piece)
        lengths, found = pieces[:, 1] - pieces[:, 0], [halved]
        for n in np.unique(lengths[lengths > 1]).tolist():
            starts, batch = pieces[lengths == n, :1], max(2 * _BATCH_SPANS // n**2, 1)
            places = starts + np.arange(n + 1)
            for first in range(0, len(starts), batch):
                rows = places[first : first + batch]
                marginals, gaps = self._marginals(view.keys[rows[:, :-1]]), view.gaps[rows]
                scores = marginals + _punctuation_scores(gaps, self.backwards)
                found.append((best_trees(scores) + rows[:, :1, None]).reshape(-1, 2))
        spans = np.concatenate(found)
        return words.in_corpus(len(words.keys) - spans[:, ::-1] if self.backwards else spans)

    def _marginals(self, keys: Ints) -> Floats:
        batch, n = keys.shape
        weights = np.ones((batch, n, n + 1), np.float32)
        total = np.zeros_like(weights)
        for symbols, tables in self.teachers:
            total += posterior(tables, symbols[keys], weights).marginals
        return total / len(self.teachers)

    def part(self) -> Part:
        arrays: Arrays = {}
        for number, (symbols, tables) in enumerate(self.teachers):
            arrays |= {
                f"{number}.{name}": array for name, array in {"symbols": symbols, **tables._asdict()}.items()
            }
        return Part(
            {"keys": self.keys.names, "backwards": self.backwards, "teachers": len(self.teachers)}, arrays
        )

    @classmethod
    def restore(cls, part: Part) -> "PcfgParser":
        keys = Keys(part.strings("keys"))

        def teacher(number: int) -> Teacher:
            root = part.array(f"{number}.root", np.float32, (-1,), FLOOR)
            rule = part.array(f"{number}.rule", np.float32, (len(root), 2 * len(root)), FLOOR)
            leaf = part.array(f"{number}.leaf", np.float32, (-1, 2 * len(root)), FLOOR)
            symbols = part.array(f"{number}.symbols", np.int32, (len(keys.names),), below=len(leaf))
            return Teacher(symbols, Tables(leaf, rule, root))

        return cls(
            keys, bool(part.data["backwards"]), [teacher(n) for n in range(max(part.data["teachers"], 1))]
        )


def _punctuation_scores(gaps: Ints, backwards: bool) -> Floats:
    """For spans from mark to mark; against those that pass a mark and end on none, or part a compound."""
    marked = gaps >= PAUSE
    marked[:, [0, -1]] = True
    before = np.cumsum(marked, axis=1)
    opens, closes = marked[:, :-1, None], marked[:, None, :]
    passes = (before - marked)[:, None, :] > before[:, :-1, None]
    loose = ~opens if backwards else ~closes
    parts = (gaps[:, :-1, None] == JOIN) | (gaps[:, None, :] == JOIN)
    scores = (opens & closes).astype(np.float32) - (passes & loose)
    return np.float32(_PUNCTUATION_WEIGHT) * scores - parts
