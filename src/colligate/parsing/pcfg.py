"""The default parser: the tree that several small PCFGs, and the writing, agree on most."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from colligate.base.arrays import Arrays, Floats, Ints
from colligate.base.lanes import LANES
from colligate.base.parts import Part
from colligate.corpus.corpus import Corpus
from colligate.parsing.chart import FLOOR, Tables, posterior
from colligate.parsing.decoding import best_trees
from colligate.parsing.parser import Constituents
from colligate.parsing.view import View
from colligate.parsing.words import EDGE, Keys, cut_up

_BATCH_SPANS = 20_000
# Scores, and how often spans with them cross no bracket of a treebank.
_CALIBRATION = (0.25, 1.05), (0.47, 0.92)
_FIRST_CUT, _LATER_CUT = 1e-4, 1e-2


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
    hasty: bool
    """Whether a teacher sees only the spans that those before it gave a chance. That doubles the speed."""
    longest_piece: int = 50

    def running(self) -> AbstractContextManager[object]:
        return nullcontext()

    def constituents(self, corpus: Corpus) -> Constituents:
        view = View.of(corpus, self.keys, self.backwards)
        pieces, halved = cut_up(view.words, view.words.runs(EDGE), self.longest_piece)
        lengths, spans, votes = pieces[:, 1] - pieces[:, 0], [halved], [np.zeros(len(halved))]
        for n in np.unique(lengths[lengths > 1]).tolist():
            every, batch = pieces[lengths == n, 0], max(2 * _BATCH_SPANS // n**2, 1)
            for starts in (every[first : first + batch] for first in range(0, len(every), batch)):
                keys = view.words.keys[starts[:, None] + np.arange(n)]
                scores = self._marginals(keys) + view.scores(starts, n)
                found = best_trees(scores)
                spans.append((found + starts[:, None, None]).reshape(-1, 2))
                votes.append(scores[np.arange(len(starts))[:, None], found[..., 0], found[..., 1]].ravel())
        return view.in_corpus(np.concatenate(spans), np.interp(np.concatenate(votes), *_CALIBRATION))

    def _marginals(self, keys: Ints) -> Floats:
        """The teachers' mean."""
        batch, n = keys.shape
        weights = np.ones((batch, n, n + 1), np.float32)
        total, one_tree = np.zeros_like(weights), np.zeros(weights.shape, bool)
        for number, (symbols, tables) in enumerate(self.teachers):
            total += posterior(tables, symbols[keys], weights).marginals
            if not self.hasty:
                continue
            if not number:  # the likely spans alone may make no whole tree
                one_tree[np.arange(batch)[:, None], *np.moveaxis(best_trees(total), 2, 0)] = True
            least = _LATER_CUT * (number + 1) if number else _FIRST_CUT
            weights = (one_tree | (total > least)).astype(np.float32)
        return total / len(self.teachers)

    def part(self) -> Part:
        arrays: Arrays = {}
        for number, (symbols, tables) in enumerate(self.teachers):
            arrays |= {
                f"{number}.{name}": array for name, array in {"symbols": symbols, **tables._asdict()}.items()
            }
        return Part(
            {
                "keys": self.keys.names,
                "backwards": self.backwards,
                "teachers": len(self.teachers),
                "hasty": self.hasty,
            },
            arrays,
        )

    @classmethod
    def restore(cls, part: Part) -> "PcfgParser":
        keys = Keys(part.strings("keys"))

        def teacher(number: int) -> Teacher:
            root = part.array(f"{number}.root", np.float32, (-1,), FLOOR)
            if not len(root) or len(root) % LANES:
                raise ValueError("a teacher has the wrong number of nonterminals")
            rule = part.array(f"{number}.rule", np.float32, (len(root), 2 * len(root)), FLOOR)
            leaf = part.array(f"{number}.leaf", np.float32, (-1, 2 * len(root)), FLOOR)
            symbols = part.array(f"{number}.symbols", np.int32, (len(keys.names),), below=len(leaf))
            return Teacher(symbols, Tables(leaf, rule, root))

        return cls(
            keys,
            bool(part.data["backwards"]),
            [teacher(n) for n in range(max(part.data["teachers"], 1))],
            bool(part.data.get("hasty")),
        )
