"""`Network`: how the constructions of a grammar hang together. It is worked out, and never saved."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np

from colligate.grammar.constructicon import Constructicon
from colligate.grammar.construction import Words
from colligate.grammar.inheritance import parents
from colligate.lexicon.lexicon import RARE

if TYPE_CHECKING:
    from networkx import MultiDiGraph

Links = list[list[int]]

_SHARED_CONSTRUCTS, _SHARED_SLOTS, _LEAST_SIBLING_SLOTS = 0.5, 0.5, 3
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """Constructions go by their numbers, so that the lower of two is the more telling."""

    constructicon: Constructicon

    @cached_property
    def parents(self) -> Links:
        return parents(self.constructicon.grammar)

    @cached_property
    def parts(self) -> Links:
        """For each construction, the shorter ones that it spells out somewhere inside."""
        having = defaultdict(list)
        for number, path in enumerate(self._paths):
            having[path].append(number)
        runs = (
            {path[i:j] for i, j in combinations(range(len(path) + 1), 2)} - {path} for path in self._paths
        )
        return [sorted(part for run in inner for part in having.get(run, ())) for inner in runs]

    @cached_property
    def entries(self) -> list[int]:
        """For each construction, the most telling one that it nearly duplicates, or else itself."""
        near: list[set[int]] = [set() for _ in self._paths]
        for one, other in self._near_duplicates():
            near[max(one, other)].add(min(one, other))
        entries: list[int] = []
        for number, earlier in enumerate(near):
            entries.append(min((other for other in earlier if entries[other] == other), default=number))
        return entries

    @cached_property
    def families(self) -> list[int]:
        """For each construction, the founder of its family: the most telling one that it resembles.

        The two have the same coarse classes in the same order, and half of their slots are the same.
        """
        founders: defaultdict[tuple[int, ...], list[int]] = defaultdict(list)
        families: list[int] = []
        for number, (path, entry) in enumerate(zip(self._paths, self.entries, strict=True)):
            rivals = founders[tuple(self._coarse[label] for label in path)]
            alike = (
                n for n in rivals if sum(map(int.__eq__, path, self._paths[n])) >= _SHARED_SLOTS * len(path)
            )
            families.append(next(alike, number) if entry == number else families[entry])
            if families[number] == number:
                rivals.append(number)
        return families

    def graph(self) -> "MultiDiGraph":
        """A node for each construction, and one for each kind of slot that several can fill."""
        from networkx import MultiDiGraph

        constructicon, ids = self.constructicon, self.constructicon.ids
        constructions, graph = constructicon.grammar.constructions, MultiDiGraph()
        for number, (construction, entry) in enumerate(
            zip(constructions, constructicon.entries, strict=True)
        ):
            texts = {"label": constructicon.written[number], "example": entry.examples[0]}
            graph.add_node(
                ids[number],
                **{name: _NOT_XML.sub("\ufffd", text) for name, text in texts.items()},
                level=construction.level,
                count=entry.matches,
                family=ids[self.families[number]],
            )
        for link, targets in (
            ("child of", self.parents),
            ("part of", inverted(self.parts)),
            ("variant of", [[entry] if entry != n else [] for n, entry in enumerate(self.entries)]),
        ):
            graph.add_edges_from(((ids[n], ids[t]) for n, row in enumerate(targets) for t in row), link=link)
        for number, (slot, members) in enumerate(constructicon.parts.items()):
            hosts = (
                [] if isinstance(slot, Words) else [n for n, c in enumerate(constructions) if slot in c.slots]
            )
            if hosts:
                label = _NOT_XML.sub("\ufffd", constructicon.notation.slot(slot))
                graph.add_node(node := f"slot{number}", label=label, level="slot")
                graph.add_edges_from(((ids[member], node) for member in members), link="fills")
                graph.add_edges_from(((node, ids[host]) for host in hosts), link="slot of")
        for number, (*_, facts) in enumerate(graph.edges(data=True)):
            facts["id"] = f"link{number}"  # NetworkX's own would repeat, and Gephi drops such links
        return graph

    @cached_property
    def _paths(self) -> list[tuple[int, ...]]:
        grammar = self.constructicon.grammar
        return [grammar.labels.path(construction) for construction in grammar.constructions]

    @cached_property
    def _coarse(self) -> list[int]:
        """For each label, the coarse class of its word or of its fine class's commonest; or else itself."""
        labels = self.constructicon.grammar.labels
        coarse, (words, classes, fine) = np.arange(len(labels)), labels.of_words[:, :3].T
        names, commonest = np.unique(fine, return_index=True)
        coarse[words], coarse[names] = classes, classes[commonest]
        return coarse.tolist()

    def _near_duplicates(self) -> Iterator[tuple[int, int]]:
        """One has half the constructs of a wider one; or two differ only in a word of one fine class."""
        grammar, counts = self.constructicon.grammar, [entry.matches for entry in self.constructicon.entries]
        for narrow, (above, inside) in enumerate(zip(self.parents, self.parts, strict=True)):
            yield from (
                (narrow, wide)
                for wide in (*above, *inside)
                if counts[narrow] >= _SHARED_CONSTRUCTS * counts[wide]
            )
        fine, siblings = grammar.labels.of_words[:, 2].tolist(), defaultdict(list)
        for number, (path, construction) in enumerate(zip(self._paths, grammar.constructions, strict=True)):
            if len(construction.slots) >= _LEAST_SIBLING_SLOTS and construction.level != "idiom":
                siblings[path].append(number)
                for at, label in enumerate(path):
                    if RARE < label < len(fine):
                        siblings[*path[:at], fine[label], *path[at + 1 :]].append(number)
        for numbers in siblings.values():
            yield from combinations(numbers, 2)


def inverted(links: Sequence[Sequence[int]]) -> Links:
    back: Links = [[] for _ in links]
    for source, targets in enumerate(links):
        for target in targets:
            back[target].append(source)
    return back
