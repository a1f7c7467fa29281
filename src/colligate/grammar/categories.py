"""Sorting phrases into categories by the company they keep.

A phrase's profile is the fine classes of the word before it, the word after it, and its own first and last.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from colligate.base.arrays import Floats, Ints
from colligate.base.threads import Jobs
from colligate.corpus.spans import Spans
from colligate.grammar.fit import WHOLE, fit_of
from colligate.grammar.grammar import Grammar
from colligate.grammar.lattice import AS_PIECE, BY_LABEL, Lattice
from colligate.grammar.text import Text
from colligate.lexicon.lexicon import Lexicon

_TRAITS = 4
_MOST_SHAPES, _FEWEST_PHRASES = 100, 20
_AFTER_WEIGHT = 0.5


class Company(NamedTuple):
    wholeness: Floats
    """For each construction, the share of its constructs that are constituents; NaN where it has none."""
    profiles: Floats
    """For each of those asked for, the sum of those constituents' profiles."""


class _Profiler:
    def __init__(self, lexicon: Lexicon, text: Text) -> None:
        self.width, self._own = lexicon.n_classes + 1, lexicon.classes[text.words, 1]
        self._before, self._after = np.append(0, self._own), np.append(self._own, 0)
        self._before[text.sentence_offsets] = self._after[text.sentence_offsets] = lexicon.n_classes

    def cells(self, rows: Ints, starts: Ints, ends: Ints) -> Ints:
        """In a flattened table of profiles, where each span counts towards its row."""
        traits = np.stack([self._before[starts], self._after[ends], self._own[starts], self._own[ends - 1]])
        return ((rows * _TRAITS + np.arange(_TRAITS)[:, None]) * self.width + traits).ravel()


def company(grammar: Grammar, text: Text, numbers: Ints, jobs: Jobs) -> Company:
    """`text` has fits."""
    profiler, n = _Profiler(grammar.lexicon, text), len(grammar.constructions)
    rows = np.full(n, -1)
    rows[numbers] = np.arange(len(numbers))

    def work(lattice: Lattice, offset: int) -> tuple[Ints, Ints, Ints]:
        found = lattice.distinct()
        whole = found[fit_of(lattice.fits, lattice.starts[found], lattice.ends[found]) == WHOLE]
        wanted = whole[rows[lattice.constructions[whole]] >= 0]
        spans = (lattice.starts[wanted] + offset, lattice.ends[wanted] + offset)
        cells = profiler.cells(rows[lattice.constructions[wanted]], *spans)
        return lattice.constructions[found], lattice.constructions[whole], cells

    counts = np.zeros(n), np.zeros(n), np.zeros((len(numbers), _TRAITS * profiler.width))
    for parts in grammar.map(work, text, jobs):
        for total, part in zip(counts, parts, strict=True):
            np.add.at(total.ravel(), part, 1.0)
    found, whole, profiles = counts
    return Company(whole / np.where(found > 0, found, np.nan), profiles)


def induce_categories(lexicon: Lexicon, text: Text, phrases: Spans, most: int) -> Floats:
    """The profile of each category, the largest first.

    Phrases that start and end in the same coarse classes have one shape. Shapes are merged by the words
    around them (Ward, 1963). Each counts alike, or the commonest kind of phrase would take most categories.
    """
    from scipy.cluster.hierarchy import cut_tree, ward

    profiler, coarse = _Profiler(lexicon, text), lexicon.classes[text.words, 0]
    shapes = coarse[phrases.starts] * profiler.width + coarse[phrases.ends - 1]
    _, rows, sizes = np.unique(shapes, return_inverse=True, return_counts=True)
    counts = np.bincount(profiler.cells(rows, *phrases), minlength=len(sizes) * _TRAITS * profiler.width)
    common = np.argsort(-sizes, kind="stable")[: min(_MOST_SHAPES, max((sizes >= _FEWEST_PHRASES).sum(), 1))]
    profiles = counts.reshape(len(sizes), _TRAITS * profiler.width)[common].astype(float)
    if len(common) < 2:
        return profiles
    around = np.sqrt(profiles[:, : 2 * profiler.width] / sizes[common, None])
    around[:, profiler.width :] *= _AFTER_WEIGHT
    groups = cut_tree(ward(around), min(most, len(common)))[:, 0]
    centres = (groups == np.unique(groups)[:, None]) @ profiles
    return centres[np.argsort(-centres.sum(axis=1), kind="stable")]


def known_categories(grammar: Grammar, text: Text, jobs: Jobs) -> Floats:
    """The profile in `text` of each category, by its members. One without any is all zeros."""
    members = np.flatnonzero([c.category is not None for c in grammar.constructions])
    categories = np.array([grammar.constructions[number].category for number in members.tolist()], np.int64)
    names = np.arange(categories.max(initial=-1) + 1)
    return (categories == names[:, None]) @ company(grammar, text, members, jobs).profiles


def categorised(grammar: Grammar, numbers: Ints, profiles: Floats, centres: Floats) -> Grammar:
    """Each of these constructions joins the category under whose profile its own is likeliest."""
    if not centres.any():
        return grammar
    smoothed = centres + 0.1
    fits = profiles @ np.log(smoothed / smoothed.sum(axis=1, keepdims=True)).T
    chosen = np.where(centres.any(axis=1), fits, -np.inf).argmax(axis=1)
    constructions, uses = list(grammar.constructions), grammar.counts.constructions.copy()
    for number, category in zip(numbers.tolist(), chosen.tolist(), strict=True):
        constructions[number] = replace(constructions[number], category=category)
    uses[numbers, BY_LABEL] = uses[numbers, AS_PIECE]
    return Grammar(grammar.labels, constructions, grammar.counts._replace(constructions=uses))
