"""Finding every construct of every construction in one pass over the text.

The constructions share a trie. The text is read from its end, so that a constituent is already known
when a slot to its left asks for one; nothing is parsed.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from colligate.base.arrays import Ints
from colligate.base.kernels import kernel
from colligate.grammar.construction import Construction
from colligate.grammar.labels import Labels

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)  # Fibonacci hashing


class Lattice(NamedTuple):
    """All the ways to read a stretch of text. Positions count from its start.

    An edge is something that can fill a slot. A match is a path of edges that fills a construction. Both
    are listed by falling start, so everything comes after its parts.
    """

    words: Ints
    first_edges: Ints
    """The edges from position `i` are `first_edges[i]:first_edges[i - 1]`; the token's three come first."""
    edge_labels: Ints
    edge_ends: Ints
    constructions: Ints
    starts: Ints
    ends: Ints
    feeds: Ints
    """For each match, the edge of the constituent that it makes, or -1."""
    path_offsets: Ints
    paths: Ints

    def edge_starts(self) -> Ints:
        sizes = np.diff(self.first_edges[::-1], append=len(self.edge_ends))
        return np.repeat(np.arange(len(self.words))[::-1], sizes)


class Matcher:
    def __init__(self, labels: Labels, constructions: Sequence[Construction]) -> None:
        """No two of `constructions` may have the same path."""
        self._labels = labels
        width, children = len(labels), dict[int, int]()
        ends_at, self._deepest = [], 1
        for path in map(labels.path, constructions):
            node = 0
            for label in path:
                node = children.setdefault(node * width + label, len(children) + 1)
            ends_at.append(node)
            self._deepest = max(self._deepest, len(path))
        keys = np.array(list(children), np.int64)
        self._table = _hash_table(keys)
        # For each node: a bit for each label that may follow, modulo 64, which spares most look-ups.
        self._follows = np.zeros(len(keys) + 1, np.int64)
        np.bitwise_or.at(self._follows, keys // width, 1 << (keys % width % 64))
        self._completes = np.full(len(keys) + 1, -1, np.int32)
        self._completes[ends_at] = np.arange(len(constructions))
        fed = [-1 if c.category is None else labels.first_category + c.category for c in constructions]
        self._categories = np.array(fed, np.int32)

    def lattice(self, words: Ints, sentence_offsets: Ints) -> Lattice:
        """`words` are the word ids of whole sentences, which start at `sentence_offsets`."""
        trie = (
            self._table,
            len(self._labels),
            self._follows,
            self._completes,
            self._categories,
            self._deepest,
        )
        room = 12 * len(words) + 64
        while True:
            first_edges = np.empty(len(words), np.int32)
            edges, matches = np.empty((2, room), np.int32), np.empty((5, room), np.int32)
            paths = np.empty(4 * room, np.int32)
            n_edges, n_matches = _match(
                words, sentence_offsets, self._labels.of_words, *trie, first_edges, edges, matches, paths
            )
            if n_edges >= 0:
                offsets = matches[4, : n_matches + 1]
                found = (*edges[:, :n_edges], *matches[:4, :n_matches], offsets, paths[: offsets[-1]])
                return Lattice(words, first_edges, *found)
            room *= 4


@kernel
def _hash_table(keys: Ints) -> Ints:
    """Rows of key and node, by open addressing. Key `k` of `keys` leads to node `k + 1`."""
    size = 16
    while size < 4 * len(keys):
        size *= 2
    table = np.full((size, 2), -1, np.int64)
    for k in range(len(keys)):
        row = _row(table, keys[k])
        table[row, 0], table[row, 1] = keys[k], k + 1
    return table


@kernel
def _row(table: Ints, key: int) -> int:
    """The row that holds `key`, or the empty one where it would go."""
    mask = len(table) - 1
    row = int(np.int64((np.uint64(key) * _GOLDEN) >> np.uint64(36))) & mask
    while table[row, 0] != key and table[row, 0] >= 0:
        row = (row + 1) & mask
    return row


@kernel
def _match(
    words: Ints,
    sentence_offsets: Ints,
    word_labels: Ints,
    table: Ints,
    width: int,
    follows: Ints,
    completes: Ints,
    categories: Ints,
    deepest: int,
    first_edges: Ints,
    edges: Ints,
    matches: Ints,
    paths: Ints,
) -> tuple[int, int]:
    """Fill the last four arguments, and count the edges and matches; -1 if they have too little room."""
    n_edges = n_matches = n_path = 0
    room = edges.shape[1] - 4
    # The walk: at each depth its node, the next edge to try, and where the edges to try stop.
    nodes, trying, stops = (
        np.zeros(deepest, np.int64),
        np.zeros(deepest, np.int64),
        np.zeros(deepest, np.int64),
    )
    for s in range(len(sentence_offsets) - 2, -1, -1):
        for start in range(sentence_offsets[s + 1] - 1, sentence_offsets[s] - 1, -1):
            if n_edges >= room:
                return -1, -1
            first_edges[start] = n_edges
            for k in range(3):
                edges[0, n_edges], edges[1, n_edges] = word_labels[words[start], k], start + 1
                n_edges += 1
            depth, trying[0], stops[0] = 0, first_edges[start], n_edges
            while depth >= 0:
                edge = trying[depth]
                if edge == stops[depth]:
                    depth -= 1
                    continue
                trying[depth] += 1
                label, end = edges[0, edge], edges[1, edge]
                if not follows[nodes[depth]] >> (label & 63) & 1:
                    continue
                node = table[_row(table, nodes[depth] * width + label), 1]
                if node < 0:
                    continue
                construction = completes[node]
                if construction >= 0:
                    if max(n_edges, n_matches) >= room or n_path + deepest > len(paths):
                        return -1, -1
                    fed = -1
                    if categories[construction] >= 0:
                        fed = first_edges[start] + 3
                        while fed < n_edges and (
                            edges[0, fed] != categories[construction] or edges[1, fed] != end
                        ):
                            fed += 1
                        if fed == n_edges:
                            edges[0, fed], edges[1, fed] = categories[construction], end
                            n_edges = stops[0] = fed + 1
                    matches[0, n_matches], matches[1, n_matches], matches[2, n_matches] = (
                        construction,
                        start,
                        end,
                    )
                    matches[3, n_matches], matches[4, n_matches] = fed, n_path
                    n_matches += 1
                    for d in range(depth + 1):
                        paths[n_path + d] = trying[d] - 1
                    n_path += depth + 1
                if follows[node] and end < sentence_offsets[s + 1]:
                    depth += 1
                    nodes[depth], trying[depth], stops[depth] = node, first_edges[end], first_edges[end - 1]
    matches[4, n_matches] = n_path
    return n_edges, n_matches
