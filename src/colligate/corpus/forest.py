"""`Forest`: many trees as flat arrays."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from colligate.base.arrays import Ints, cut, offsets_of
from colligate.corpus.dependencies import DependencyTree
from colligate.corpus.document import numbering
from colligate.corpus.tree import Constituent, Tree


class Forest(NamedTuple):
    names: Sequence[str]
    """What `words`, `tags` and `labels` count in."""
    words: Ints
    tags: Ints
    labels: Ints
    """For each node, in the order in which they open."""
    starts: Ints
    """Counted in its own tree."""
    ends: Ints
    sizes: Ints
    """For each tree, its words."""
    n_nodes: Ints
    places: Sequence[str]
    """For each tree, where it came from, for messages."""
    heads: Ints | None = None
    """Dependency trees have these, and no nodes."""

    @classmethod
    def of(cls, trees: Sequence[Tree | DependencyTree], places: Sequence[str]) -> "Forest":
        """The trees are all of one kind."""
        ids, nodes = numbering(), [tree.constituents if isinstance(tree, Tree) else () for tree in trees]
        heads = [tree.heads for tree in trees if isinstance(tree, DependencyTree)]
        words = np.array([ids[word] for tree in trees for word in tree.words], np.int32)
        tags = np.array([ids[tag] for tree in trees for tag in tree.tags], np.int32)
        cells = (cell for start, end, label in chain(*nodes) for cell in (ids[label], start, end))
        labels, starts, ends = np.fromiter(cells, np.int32).reshape(-1, 3).T
        sizes, n_nodes = np.array([[len(tree.words) for tree in trees], [*map(len, nodes)]], np.int64)
        flat = np.fromiter(chain(*heads), np.int64) if heads else None
        return cls(list(ids), words, tags, labels, starts, ends, sizes, n_nodes, places, flat)

    @classmethod
    def joined(cls, parts: Sequence["Forest"]) -> "Forest":
        ids = numbering()
        tables = [np.array([ids[name] for name in part.names], np.int32) for part in parts]
        words, tags, labels = (
            np.concatenate([table[getattr(part, field)] for table, part in zip(tables, parts, strict=True)])
            for field in ("words", "tags", "labels")
        )
        starts, ends, sizes, n_nodes = (
            np.concatenate([getattr(part, field) for part in parts])
            for field in ("starts", "ends", "sizes", "n_nodes")
        )
        heads = [part.heads for part in parts if part.heads is not None]
        places, flat = (
            [place for part in parts for place in part.places],
            np.concatenate(heads) if heads else None,
        )
        return cls(list(ids), words, tags, labels, starts, ends, sizes, n_nodes, places, flat)

    def sentences(self) -> list[list[str]]:
        return self._rows(self.words, self.sizes)

    def trees(self) -> Iterator[Tree]:
        starts, ends = (cut(edges, offsets_of(self.n_nodes)) for edges in (self.starts, self.ends))
        nodes = zip(starts, ends, self._rows(self.labels, self.n_nodes), strict=True)
        for words, tags, own in zip(self.sentences(), self._rows(self.tags, self.sizes), nodes, strict=True):
            yield Tree(words, tags, list(map(Constituent, *own)))

    def _rows(self, ids: Ints, sizes: Ints) -> list[list[str]]:
        return cut(np.array(self.names, object)[ids], offsets_of(sizes))
