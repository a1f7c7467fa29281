"""Units, which the matcher starts from: the tokens, with the idioms of a headed grammar fused."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from colligate.base.arrays import Bools, Ints
from colligate.base.hashing import find_row
from colligate.base.kernels import kernel
from colligate.grammar.construction import Construction
from colligate.grammar.labels import DOMAIN, SYNTAX, WORD, Labels, Paths
from colligate.grammar.text import Text
from colligate.grammar.trie import Trie, build_trie


class Units(NamedTuple):
    labels: Ints
    """(tokens, labels of each). An idiom's own labels stand at its first token; each keeps its word."""
    ends: Ints
    """For each position, where the unit that starts there ends; 0 inside an idiom."""
    idioms: Ints
    """For each position, the number among the idioms of the one that starts there, or -1."""

    def counted(self, none: int) -> Bools:
        """For each position, whether a unit that is no punctuation starts there."""
        return (self.ends[:-1] > 0) & (self.labels[:, WORD] != none)


class Fuser:
    def __init__(self, labels: Labels, constructions: Sequence[Construction]) -> None:
        idioms = [c for c in constructions if c.level == "idiom" and c.head]
        self._labels = labels
        self._trie = build_trie(
            Paths.of(map(labels.path, idioms)), np.zeros(len(idioms), int), 1, len(labels)
        )
        self._syntax = np.array([labels.fed(idiom) for idiom in idioms], np.int32)

    def units(self, text: Text) -> Units:
        n = len(text.words)
        units = Units(
            self._labels.of_tokens(text), np.arange(1, n + 2, dtype=np.int32), np.full(n, -1, np.int32)
        )
        if len(self._syntax):
            _fuse(text.sentence_offsets, self._trie, self._syntax, self._labels.none, units)
        return units


@kernel
def _fuse(sentence_offsets: Ints, trie: Trie, syntax: Ints, none: int, units: Units) -> None:
    """The leftmost idiom first, and of those the longest. It has the domain of its last word."""
    labels, ends, idioms = units
    for s in range(len(sentence_offsets) - 1):
        start = sentence_offsets[s]
        while start < sentence_offsets[s + 1]:
            node = 0
            for at in range(start, sentence_offsets[s + 1]):
                node = trie.table[find_row(trie.table, node * trie.width + labels[at, WORD]), 1]
                if node < 0:
                    break
                if trie.completes[node] >= 0:
                    idioms[start], ends[start] = trie.completes[node], at + 1
            end = ends[start]
            if idioms[start] >= 0:
                labels[start, SYNTAX], labels[start, DOMAIN] = syntax[idioms[start]], labels[end - 1, DOMAIN]
                labels[start + 1 : end, SYNTAX:] = none
                ends[start + 1 : end] = 0
            start = end
