"""Finding every construct of every construction in one pass over the text.

The constructions share a trie. The text is read from its end, so that a constituent is already known
when a slot to its left asks for one. No parser is called.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import numpy as np

from colligate.base.arrays import Ints
from colligate.base.hashing import find_row
from colligate.base.kernels import kernel
from colligate.base.threads import Jobs, map_shards
from colligate.grammar.construction import LONGEST_FILLER, Construction
from colligate.grammar.labels import DOMAIN, Labels, Paths
from colligate.grammar.lattice import BY_DOMAIN, BY_LABEL, Lattice
from colligate.grammar.text import Text
from colligate.grammar.trie import Trie, build_trie
from colligate.grammar.units import Fuser, Units

Result = TypeVar("Result")

# The roots of the trie. What starts at one can fill the slots of those after it.
_FUSED, _RULES, _OTHERS = range(3)
_UNPARSED = np.zeros((0, 1), np.uint8)


class Matcher:
    def __init__(
        self, labels: Labels, constructions: Sequence[Construction], more: Paths | None = None
    ) -> None:
        """`more` are matched as full constructions, and numbered after `constructions`."""
        more = more or Paths.of([])
        paths, padding = Paths.of(map(labels.path, constructions)).plus(more), [-1] * (len(more.offsets) - 1)
        self._labels, self.fuser, self.paths = labels, Fuser(labels, constructions), paths
        self._fed = np.array([*map(labels.fed, constructions), *padding], np.int32)
        self._heads = np.array([c.head.slot if c.head else -1 for c in constructions] + padding, np.int32)
        roots = np.where((self._fed >= 0) & labels.headed, _RULES, _OTHERS)
        roots[[n for n, c in enumerate(constructions) if c.head and c.level == "idiom"]] = _FUSED
        self._trie = build_trie(paths, roots, _OTHERS + 1, len(labels))
        np.maximum.at(self._fed, self.twins, self._fed.copy())
        self._room = 12  # for matches, a token

    @property
    def twins(self) -> Ints:
        """For each construction, the one that its matches are listed under: the last with the same path."""
        return self._trie.completes[self._trie.ends]

    def map(
        self,
        function: Callable[[Lattice, int], Result],
        text: Text,
        jobs: Jobs,
        shards: Sequence[tuple[int, int]] | None = None,
    ) -> Iterator[Result]:
        """Apply `function` to the lattice of each shard and the position that the shard starts at."""

        def work(shard: tuple[int, int]) -> Result:
            return function(self.lattice(text.part(*shard)), int(text.sentence_offsets[shard[0]]))

        return map_shards(work, shards or text.shards(), jobs)

    def lattice(self, text: Text) -> Lattice:
        units, n, room = self.fuser.units(text), len(text.words), self._room
        grammar = (self._trie, self._fed, self._heads, self._labels.none, LONGEST_FILLER)
        while True:
            size = room * n + 64
            first_edges, paths = np.empty(n, np.int32), np.empty(4 * size, np.int32)
            edges, matches = np.empty((3, size), np.int32), np.empty((6, size), np.int32)
            n_edges, n_matches = _match(
                units, text.sentence_offsets, *grammar, first_edges, edges, matches, paths
            )
            if n_edges >= 0:
                break
            room *= 4
        self._room = max(12, 2 * n_matches // max(n, 1))  # the next shard is likely to be as dense
        offsets = matches[5, : n_matches + 1]
        found = (*edges[:, :n_edges], *matches[:5, :n_matches], offsets, paths[: offsets[-1]])
        fits, width = _UNPARSED if text.fits is None else text.fits, units.labels.shape[1]
        return Lattice(text.words, fits, self._labels.headed, width, units.ends, first_edges, *found)


@kernel
def _match(
    units: Units,
    sentence_offsets: Ints,
    trie: Trie,
    fed: Ints,
    heads: Ints,
    none: int,
    longest: int,
    first_edges: Ints,
    edges: Ints,
    matches: Ints,
    paths: Ints,
) -> tuple[int, int]:
    """Fill the last four arguments, and count the edges and matches; -1 if they have too little room."""
    labels, unit_ends, _ = units
    table, n_labels, follows, completes, _, deepest = trie
    n_edges = n_matches = n_path = 0
    width = labels.shape[1]
    room = edges.shape[1] - width - 2
    # The walk is at a node, with the next edge to try and where those stop. These hold the depths above.
    nodes, trying, stops = np.zeros((3, deepest), np.int64)
    waiting = np.zeros(edges.shape[1], np.int32)  # the edges from this start, those still to be tried last
    for s in range(len(sentence_offsets) - 2, -1, -1):
        for start in range(sentence_offsets[s + 1] - 1, sentence_offsets[s] - 1, -1):
            if n_edges >= room:
                return -1, -1
            first = first_edges[start] = n_edges
            for k in range(width):
                edges[0, n_edges], edges[2, n_edges] = labels[start, k], start
                edges[1, n_edges] = max(unit_ends[start], start + 1) if k else start + 1
                n_edges += 1
            for root in range(_OTHERS + 1):
                if not follows[root] or not unit_ends[start]:
                    continue
                depth, at, edge, tried = 0, root, first, first + width
                stop, listed = tried, tried
                while True:
                    if edge == stop and depth:
                        depth -= 1
                        at, edge, stop = nodes[depth], trying[depth], stops[depth]
                        continue
                    if edge == stop:
                        if tried == n_edges or root != _OTHERS:
                            break
                        # The shortest constituent next, since only a shorter one can be a part of it.
                        while listed < n_edges:
                            waiting[listed], listed = listed, listed + 1
                        for k in range(tried + 1, n_edges):
                            if edges[1, waiting[k]] < edges[1, waiting[tried]]:
                                waiting[k], waiting[tried] = waiting[tried], waiting[k]
                        edge, stop, tried = waiting[tried], waiting[tried] + 1, tried + 1
                    label, end = edges[0, np.uint64(edge)], edges[1, np.uint64(edge)]  # unsigned is faster
                    edge += 1
                    if not follows[np.uint64(at)] >> (label & 63) & 1:
                        continue
                    node = table[find_row(table, at * n_labels + label), 1]
                    if node < 0:
                        continue
                    trying[depth] = edge
                    c = completes[node]
                    if c >= 0 and unit_ends[end]:
                        if max(n_edges, n_matches) >= room or n_path + 2 * deepest > len(paths):
                            return -1, -1
                        head = edges[2, trying[heads[c]] - 1] if root == _RULES and heads[c] >= 0 else start
                        has_domain = heads[c] >= 0 and labels[head, DOMAIN] != none
                        for role in range(BY_LABEL, BY_DOMAIN + has_domain):
                            label, made = fed[c] if role == BY_LABEL else labels[head, DOMAIN], -1
                            if label >= 0 and (end - start <= max(longest, depth + 1) or root != _OTHERS):
                                made = first + 1
                                while made < n_edges and (edges[0, made] != label or edges[1, made] != end):
                                    made += 1
                                if made == n_edges:
                                    edges[0, made], edges[1, made], edges[2, made] = label, end, head
                                    n_edges += 1
                            matches[0, n_matches], matches[1, n_matches] = c, start
                            matches[2, n_matches], matches[3, n_matches] = end, made
                            matches[4, n_matches], matches[5, n_matches] = role, n_path
                            n_matches += 1
                            for d in range(depth + 1):
                                paths[n_path + d] = trying[d] - 1
                            if role == BY_DOMAIN and root == _RULES:  # the slot has told the head's domain
                                paths[n_path + heads[c]] = first_edges[head] + DOMAIN
                            n_path += depth + 1
                    if follows[node] and end < sentence_offsets[s + 1]:
                        nodes[depth], stops[depth] = at, stop
                        depth, at, edge = depth + 1, node, first_edges[end]
                        stop = first_edges[end - 1] if root == _OTHERS else edge + width
    matches[5, n_matches] = n_path
    return n_edges, n_matches
