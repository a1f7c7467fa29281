"""Sorting phrases into categories by the company they keep."""

import numpy as np

from colligate.base.arrays import Floats, Ints
from colligate.base.threads import Jobs
from colligate.grammar.grammar import Grammar
from colligate.grammar.lattice import Lattice
from colligate.grammar.text import Text

_RESTARTS, _ROUNDS = 10, 30


def contexts(grammar: Grammar, text: Text, numbers: Ints, jobs: Jobs) -> Floats:
    """For these constructions, counts of the fine class before each construct and of the one after it."""
    edge = grammar.lexicon.n_classes
    before = np.append(edge, grammar.lexicon.classes[text.words, 1])
    after = np.roll(before, -1)
    before[text.sentence_offsets] = after[text.sentence_offsets] = edge
    rows = np.full(len(grammar.constructions), -1)
    rows[numbers] = np.arange(len(numbers))

    def work(lattice: Lattice, offset: int) -> Ints:
        wanted = rows[lattice.constructions] >= 0
        first = rows[lattice.constructions[wanted]] * 2 * (edge + 1)
        left, right = before[lattice.starts[wanted] + offset], after[lattice.ends[wanted] + offset]
        return np.concatenate([first + left, first + edge + 1 + right])

    counts = np.zeros(len(numbers) * 2 * (edge + 1))
    for cells in grammar.map(work, text, jobs):
        counts += np.bincount(cells, minlength=len(counts))
    return counts.reshape(len(numbers), 2 * (edge + 1))


def likelihoods(counts: Floats, centres: Floats) -> Floats:
    """The log-likelihood of each row of counts under the distribution of each centre."""
    smoothed = centres + 0.1
    return counts @ np.log(smoothed / smoothed.sum(axis=1, keepdims=True)).T


def categorise(counts: Floats, n_categories: int, rng: np.random.Generator) -> Ints:
    """Group rows of counts so that each is likely under its group's distribution. The largest group is 0."""
    best, best_likelihood = np.zeros(len(counts), np.int64), -np.inf
    for _ in range(_RESTARTS):
        centres = counts[rng.permutation(len(counts))[:n_categories]]
        for _ in range(_ROUNDS):
            fits = likelihoods(counts, centres)
            groups = fits.argmax(axis=1)
            centres = (groups == np.unique(groups)[:, None]) @ counts
        if (likelihood := fits.max(axis=1).sum()) > best_likelihood:
            best, best_likelihood = np.unique(groups, return_inverse=True)[1], likelihood
    return np.argsort(np.argsort(-np.bincount(best, counts.sum(axis=1)), kind="stable"))[best]
