"""Exchange clustering (Kneser and Ney, 1993): the classes under which a class-bigram model is likeliest."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from colligate.base.arrays import Floats, Ints, offsets_of
from colligate.base.kernels import kernel

_X_LOG_X = np.arange(1 << 16, dtype=float) * np.log(np.maximum(np.arange(1 << 16), 1))
_MOST_ROUNDS, _SHAKES = 8, 200
_ALIKE = 0.915  # the Bhattacharyya coefficient of two classes' neighbours


class Pairs(NamedTuple):
    """Each distinct pair of neighbouring words, with its count."""

    first: Ints
    second: Ints
    counts: Ints

    def plus(self, other: "Pairs") -> "Pairs":
        first, second, counts = map(np.concatenate, zip(self, other, strict=True))
        order = np.argsort(keys := first << 32 | second, kind="stable")  # two sorted runs, so it is a merge
        starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
        return Pairs(first[order[starts]], second[order[starts]], np.add.reduceat(counts[order], starts))

    def by_class(self, classes: Ints) -> Ints:
        bigrams = np.zeros((classes.max() + 1, classes.max() + 1), np.int64)
        np.add.at(bigrams, (classes[self.first], classes[self.second]), self.counts)
        return bigrams

    def between(self, classes: Ints) -> "Pairs":
        """The classes, as if they were words."""
        bigrams = self.by_class(classes)
        firsts, seconds = np.nonzero(bigrams)
        return Pairs(firsts, seconds, bigrams[firsts, seconds])


def count_pairs(ids: Ints, offsets: Ints, n_words: int) -> Pairs:
    """Sentence `s` is `ids[offsets[s]:offsets[s + 1]]`. The id `n_words` is the edge between sentences."""
    text = np.insert(ids.astype(np.int64), offsets, n_words)
    keys, counts = np.unique(text[:-1] * (n_words + 1) + text[1:], return_counts=True)
    return Pairs(*np.divmod(keys, n_words + 1), counts)


def cluster(pairs: Pairs, kinds: Ints, n_classes: int) -> Ints:
    """A class for each word id, numbered from the class with most tokens. No class is empty.

    Words of different `kinds` never share a class; kind 0 is the main one. Frequent words are placed first,
    while the rest wait in a class of their own, so that the noise of rare words does not shape the classes.
    """
    edge = n_words = len(kinds)
    sizes = _sizes(pairs, n_words)
    order = np.argsort(-sizes, kind="stable")

    bounds = offsets_of(_quotas(kinds, sizes, n_classes))
    choices, waiting = np.column_stack([bounds[kinds], bounds[kinds + 1]]), bounds[-1]
    classes = np.append(np.full(n_words, waiting), waiting + 1)
    for kind, (low, high) in enumerate(pairwise(bounds)):
        founders = order[kinds[order] == kind][: high - low]
        classes[founders] = low + np.arange(len(founders))
    stages = [order[: n_classes * 3**k] for k in range(1, 20) if n_classes * 3**k < n_words]
    _settle(pairs, choices, classes, [words for words in stages for _ in range(2)] + [order] * _MOST_ROUNDS)

    # Then whole classes move as if they were words, which merges those that differ only by chance.
    merged = np.arange(waiting + 2)
    class_choices = np.repeat(np.column_stack([bounds[:-1], bounds[1:]]), np.diff(bounds), axis=0)
    _settle(pairs.between(classes), class_choices, merged, [np.unique(classes[:edge])] * _MOST_ROUNDS)
    return _by_size(merged[classes[:edge]], sizes)


def coarsen(pairs: Pairs, kinds: Ints, fine: Ints, n_classes: int) -> Ints:
    """As `cluster`, for a few large classes, where moving one word at a time soon gets stuck.

    The `fine` classes move instead. Again and again one class is scattered and another split, and the
    result is kept if it settles into something likelier. Then single words may move, and classes that
    are alike merge.
    """
    sizes, n_fine, rng = _sizes(pairs, len(kinds)), fine.max() + 1, np.random.default_rng(0)
    bounds, fine_pairs = offsets_of(_quotas(kinds, sizes, n_classes)), pairs.between(np.append(fine, n_fine))
    choices = np.column_stack([bounds[kinds], bounds[kinds + 1]])
    fine_choices = choices[np.unique(fine, return_index=True)[1]]
    best, most = np.append(rng.integers(*fine_choices.T), bounds[-1]), -np.inf
    for _ in range(_SHAKES):
        classes, (scattered, split) = best.copy(), rng.integers(bounds[1], size=2)
        classes[best == scattered] = rng.integers(bounds[1], size=np.count_nonzero(best == scattered))
        classes[(classes == split) & (rng.random(len(classes)) < 0.5)] = scattered
        bigrams = _settle(fine_pairs, fine_choices, classes, [np.arange(n_fine)] * _MOST_ROUNDS)
        totals = bigrams.sum(axis=1)
        likelihood = _sum_x_log_x(bigrams) - 2 * _sum_x_log_x(totals) - len(totals) * np.count_nonzero(totals)
        if likelihood > most:
            best, most = classes, likelihood
    classes = best[np.append(fine, n_fine)]
    _settle(pairs, choices, classes, [np.argsort(-sizes, kind="stable")] * _MOST_ROUNDS)
    return _by_size(_alike(pairs.by_class(classes), bounds)[classes[:-1]], sizes)


def _alike(bigrams: Ints, bounds: Ints) -> Ints:
    """For each class, the first of those with nearly the same neighbours.

    Likelihood splits the nouns because they are many, and in another way for every sample of a language.
    """
    roots = np.hstack(
        [np.sqrt(b / np.maximum(b.sum(axis=1, keepdims=True), 1)) for b in (bigrams, bigrams.T)]
    )
    kinds = np.searchsorted(bounds, np.arange(len(bigrams)), side="right")
    alike = (roots @ roots.T / 2 > _ALIKE) & (kinds[:, None] == kinds) | np.eye(len(bigrams), dtype=bool)
    firsts: Ints = np.linalg.matrix_power(alike, len(alike)).argmax(axis=1)
    return firsts


def _sizes(pairs: Pairs, n_words: int) -> Ints:
    return np.bincount(pairs.first, pairs.counts, n_words)[:n_words].astype(np.int64)


def _by_size(classes: Ints, sizes: Ints) -> Ints:
    used, numbers = np.unique(classes, return_inverse=True)
    order = np.argsort(-np.bincount(numbers, sizes, len(used)), kind="stable")
    return np.argsort(order)[numbers].astype(np.int32)


def _sum_x_log_x(counts: Ints) -> float:
    return float((counts * np.log(np.maximum(counts, 1))).sum())


def _settle(pairs: Pairs, choices: Ints, classes: Ints, rounds: Sequence[Ints]) -> Ints:
    """Each round gives the words that may move. `classes` change in place; their bigrams are returned."""
    first, second, counts = pairs
    graph = (
        *_neighbours(first, second, counts, len(classes)),
        *_neighbours(second, first, counts, len(classes)),
    )
    bigrams = pairs.by_class(classes)
    for words in rounds:
        if not _exchange(words, choices, classes, bigrams, _X_LOG_X, *graph) and words is rounds[-1]:
            break
    return bigrams


def _quotas(kinds: Ints, sizes: Ints, n_classes: int) -> Ints:
    """A minor kind gets a little more than its share of the tokens, but at most a class for two words."""
    shares = np.bincount(kinds, sizes) / max(sizes.sum(), 1)
    quotas = np.clip(np.round(n_classes * shares**0.8), 1, (np.bincount(kinds) + 1) // 2).astype(np.int64)
    quotas[0] = max(n_classes - quotas[1:].sum(), 1)
    return quotas


def _neighbours(word: Ints, other: Ints, counts: Ints, n_words: int) -> tuple[Ints, Ints, Ints]:
    order = np.argsort(word, kind="stable")
    return offsets_of(np.bincount(word, minlength=n_words)), other[order], counts[order]


@kernel
def _exchange(
    words: Ints,
    choices: Ints,
    classes: Ints,
    bigrams: Ints,
    table: Floats,
    after_offsets: Ints,
    after: Ints,
    after_counts: Ints,
    before_offsets: Ints,
    before: Ints,
    before_counts: Ints,
) -> int:
    """Move each of `words` to the best class in its range of `choices`, and count the moves.

    `classes` and their `bigrams` change in place. `table[x]` is x log x.
    """
    size = len(bigrams)
    totals, follows, precedes = np.zeros(size, np.int64), np.zeros(size, np.int64), np.zeros(size, np.int64)
    gains = np.zeros(size)
    for a in range(size):
        for b in range(size):
            totals[a] += bigrams[a, b]
    moves = 0
    for word in words:
        count, repeats = _tally(word, classes, after_offsets, after, after_counts, follows)
        _tally(word, classes, before_offsets, before, before_counts, precedes)
        old, low, high = classes[word], choices[word, 0], choices[word, 1]
        _shift(bigrams, old, follows, precedes, repeats, -1)
        totals[old] -= count
        for c in range(low, high):
            gains[c] = _rise(table, bigrams[c, c], follows[c] + precedes[c] + repeats)
            gains[c] -= _rise(table, bigrams[c, c], follows[c]) + _rise(table, bigrams[c, c], precedes[c])
            gains[c] -= 2 * _rise(table, totals[c], count)
            # A word alone in a class can gain this much by chance. Unless that is charged, words that are
            # alike never merge, and others are left without a class.
            gains[c] -= size if totals[c] == 0 else 0
        for other in range(size):
            if follows[other]:
                for c in range(low, high):
                    gains[c] += _rise(table, bigrams[c, other], follows[other])
            if precedes[other]:
                for c in range(low, high):
                    gains[c] += _rise(table, bigrams[other, c], precedes[other])
        new = old if old < high else low
        for c in range(low, high):
            if gains[c] > gains[new] + 1e-6:
                new = c
        _shift(bigrams, new, follows, precedes, repeats, 1)
        totals[new] += count
        classes[word] = new
        moves += new != old
    return moves


@kernel
def _tally(word: int, classes: Ints, offsets: Ints, others: Ints, counts: Ints, out: Ints) -> tuple[int, int]:
    """Count a word's other neighbours by class into `out`. Returns its count, and that beside itself."""
    for c in range(len(out)):
        out[c] = 0
    total = repeats = 0
    for i in range(offsets[word], offsets[word + 1]):
        total += counts[i]
        if others[i] == word:
            repeats += counts[i]
        else:
            out[classes[others[i]]] += counts[i]
    return total, repeats


@kernel
def _shift(bigrams: Ints, c: int, follows: Ints, precedes: Ints, repeats: int, sign: int) -> None:
    for other in range(len(bigrams)):
        bigrams[c, other] += sign * follows[other]
        bigrams[other, c] += sign * precedes[other]
    bigrams[c, c] += sign * repeats


@kernel
def _rise(table: Floats, x: int, step: int) -> float:
    """How much x log x grows when x grows by `step`."""
    y = x + step
    if y < len(table):
        return float(table[y] - table[x])
    return float(y * np.log(y) - x * np.log(max(x, 1)))
