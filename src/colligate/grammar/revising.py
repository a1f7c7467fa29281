"""Candidates that say what the grammar says already, but more briefly.

Growth never finds these, since they code the text no better. Each takes over most uses of what it would
replace. Whatever really fits the text better then wins its uses back, and the rest is pruned.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations

import numpy as np

from colligate.base.arrays import Bools
from colligate.grammar.construction import MOST_CONSTITUENTS, MOST_SLOTS, Construction, Slot, Words
from colligate.grammar.grammar import Grammar
from colligate.lexicon.lexicon import RARE

Path = tuple[int, ...]

_TAKEN = 0.95
_NEARLY_ALWAYS = 0.8
_FEWEST_CASES, _STEPS = 3, 4


def revised(grammar: Grammar, allowed: Bools) -> Grammar:
    """With the candidates at the end. They bring in only the `allowed` classes."""
    revision = _Revision(grammar, allowed)
    revision.spell_out()
    for _ in range(_STEPS):
        revision.generalise()
    return revision.result()


class _Revision:
    def __init__(self, grammar: Grammar, allowed: Bools) -> None:
        self._grammar, self._labels = grammar, grammar.labels
        self._paths = list(map(grammar.labels.path, grammar.constructions))
        listed = list(zip(self._paths, grammar.constructions, strict=True))
        self._uses = dict(zip(self._paths, grammar.counts.constructions.copy(), strict=True))
        self._members = {path: grammar.labels.fed(c) for path, c in listed if c.is_filler}
        self._idioms = {path for path, c in listed if c.level == "idiom"}
        self._classes = [[n for n in row if allowed[n]] for row in grammar.labels.of_words[:, 1:3].tolist()]
        # What may be replaced, in a fixed order. The constructions of an earlier model stay as they are.
        self._open = dict.fromkeys(path for path, c in listed if not c.id)
        self._too_wide = set[Path]()

    def spell_out(self) -> None:
        """Put a filler in place of a slot that nearly always has it, or that it nearly always fills."""
        labels, paths, totals = self._labels, self._paths, self._grammar.counts.constructions.sum(axis=1)
        hosts, places, fillers, counts = self._grammar.counts.preferences
        is_phrase, shares = fillers >= len(labels), counts / totals[hosts]
        is_fixed = (shares >= _NEARLY_ALWAYS) & (
            is_phrase | (fillers > RARE) & (fillers < labels.first_class)
        )
        is_bound = is_phrase & (counts >= _NEARLY_ALWAYS * totals[np.maximum(fillers - len(labels), 0)])
        steps = defaultdict[int, dict[int, Path]](dict)
        for k in np.flatnonzero(is_fixed | is_bound).tolist():
            host, filler = (
                int(hosts[k]),
                paths[fillers[k] - len(labels)] if is_phrase[k] else (int(fillers[k]),),
            )
            if is_fixed[k]:
                steps[host][int(places[k])] = filler
            elif paths[host] in self._open and self._fits(
                flat := _with(paths[host], {int(places[k]): filler})
            ):
                self._uses[flat] = self._uses.get(flat, 0) + shares[k] * self._uses[paths[host]]
                self._uses[filler] *= 1 - _TAKEN
                self._open[flat] = None
        for host, fixed in steps.items():
            if paths[host] in self._open and self._fits(flat := _with(paths[host], fixed)):
                self._hand_over(paths[host], flat)
                self._too_wide.add(paths[host])

    def generalise(self) -> None:
        """Hand constructions over to a wider one that the grammar has, or that would replace several."""
        cases = defaultdict(list)
        for path in self._open:
            for wider in dict.fromkeys(self._wider(path)):
                cases[wider].append(path)
        worth = {wider: len(found) + _FEWEST_CASES * (wider in self._uses) for wider, found in cases.items()}
        hopeful = (wider for wider in cases if worth[wider] >= _FEWEST_CASES and wider not in self._too_wide)
        for wider in sorted(hopeful, key=lambda path: (-worth[path], len(path))):
            left = [path for path in cases[wider] if path in self._open]
            if len(left) >= (1 if wider in self._uses else _FEWEST_CASES) and self._fits(wider):
                for path in left:
                    self._hand_over(path, wider)

    def result(self) -> Grammar:
        grammar, uses = self._grammar, self._grammar.counts.constructions
        left = np.array([self._uses[path] for path in self._paths]).reshape(uses.shape)
        new = list(self._uses)[len(self._paths) :]
        return Grammar(
            grammar.labels, grammar.constructions, grammar.counts._replace(constructions=left)
        ).extended(
            [Construction(self._slots(path), "full") for path in new],
            np.array([self._uses[path].sum() for path in new]),
        )

    def _hand_over(self, old: Path, new: Path) -> None:
        self._uses[new] = self._uses.get(new, 0) + _TAKEN * self._uses[old]
        self._uses[old] *= 1 - _TAKEN
        del self._open[old]
        self._open[new] = None

    def _wider(self, path: Path) -> Iterator[Path]:
        """With a category for one of its members, with a class for a word, or without a class at its edge."""
        for start, end in combinations(range(len(path) + 1), 2):
            if end - start < len(path) and (category := self._members.get(path[start:end])):
                yield (*path[:start], category, *path[end:])
        for place, label in enumerate(path):
            for wider in self._classes[label] if label < len(self._classes) else ():
                yield _with(path, {place: (wider,)})
        for rest, edge in ((path[1:], path[0]), (path[:-1], path[-1])):
            if rest in self._uses and self._labels.first_class <= edge < self._labels.first_category:
                yield rest

    def _fits(self, path: Path) -> bool:
        return (
            sum(map(self._labels.is_category, path)) <= MOST_CONSTITUENTS
            and len(self._slots(path)) <= MOST_SLOTS
        )

    def _slots(self, path: Path) -> tuple[Slot, ...]:
        """An idiom inside it is one slot."""
        slots, start, words = list[Slot](), 0, self._labels.lexicon.words
        while start < len(path):
            ends = range(len(path) - (not start), start + 1, -1)
            run = path[start : next((end for end in ends if path[start:end] in self._idioms), start + 1)]
            slots.append(Words(tuple(words[word] for word in run)) if run[1:] else self._labels.slots[run[0]])
            start += len(run)
        return tuple(slots)


def _with(path: Path, steps: dict[int, Path]) -> Path:
    return tuple(label for place, old in enumerate(path) for label in steps.get(place, (old,)))
