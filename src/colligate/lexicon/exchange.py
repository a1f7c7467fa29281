"""Exchange clustering (Kneser and Ney, 1993): the classes under which a class-bigram model is likeliest."""

import numpy as np

from colligate.base.arrays import Floats, Ints, offsets_of
from colligate.base.kernels import kernel

_TABLE_SIZE = 1 << 16
_MOST_ROUNDS = 8


def cluster(ids: Ints, offsets: Ints, n_words: int, n_classes: int, apart: int | None = None) -> Ints:
    """A class for each word id, numbered from the class with most tokens. No class is empty.

    Sentence `s` is `ids[offsets[s]:offsets[s + 1]]`. Frequent words are placed first, while the rest wait
    in a class of their own, so that the noise of rare words does not shape the classes. The word `apart`
    is never placed, and so keeps that class to itself.
    """
    edge = n_words  # stands between sentences
    text = np.insert(ids.astype(np.int64), offsets, edge)
    pairs, counts = np.unique(text[:-1] * (edge + 1) + text[1:], return_counts=True)
    first, second = np.divmod(pairs, edge + 1)
    sizes = np.bincount(ids, minlength=n_words)
    order = np.argsort(-sizes, kind="stable")
    order = order[order != apart]
    graph = (*_neighbours(first, second, counts, edge + 1), *_neighbours(second, first, counts, edge + 1))
    table = np.arange(_TABLE_SIZE, dtype=float) * np.log(np.maximum(np.arange(_TABLE_SIZE), 1))

    classes = np.full(n_words + 1, n_classes)
    classes[edge] = n_classes + 1
    classes[order[:n_classes]] = np.arange(len(order[:n_classes]))
    bigrams = np.zeros((n_classes + 2, n_classes + 2), np.int64)
    np.add.at(bigrams, (classes[first], classes[second]), counts)
    placed = n_classes
    while placed < len(order):
        placed *= 3
        for _ in range(2 if placed < len(order) else _MOST_ROUNDS):
            if not exchange(order[:placed], classes, bigrams, n_classes, table, *graph):
                break

    used, numbers = np.unique(classes[:edge], return_inverse=True)
    by_size = np.argsort(-np.bincount(numbers, sizes, len(used)), kind="stable")
    return np.argsort(by_size)[numbers].astype(np.int32)


def _neighbours(word: Ints, other: Ints, counts: Ints, n_words: int) -> tuple[Ints, Ints, Ints]:
    order = np.argsort(word, kind="stable")
    return offsets_of(np.bincount(word, minlength=n_words)), other[order], counts[order]


@kernel
def exchange(
    words: Ints,
    classes: Ints,
    bigrams: Ints,
    n_classes: int,
    table: Floats,
    after_offsets: Ints,
    after: Ints,
    after_counts: Ints,
    before_offsets: Ints,
    before: Ints,
    before_counts: Ints,
) -> int:
    """Move each of `words` to its best class below `n_classes`, and count the moves.

    `classes` and their `bigrams` change in place. `table[x]` is x log x.
    """
    size = len(bigrams)
    totals, follows, precedes = np.zeros(size, np.int64), np.zeros(size, np.int64), np.zeros(size, np.int64)
    gains = np.zeros(n_classes)
    for a in range(size):
        for b in range(size):
            totals[a] += bigrams[a, b]
    moves = 0
    for word in words:
        count, repeats = _tally(word, classes, after_offsets, after, after_counts, follows)
        _tally(word, classes, before_offsets, before, before_counts, precedes)
        old = classes[word]
        _shift(bigrams, old, follows, precedes, repeats, -1)
        totals[old] -= count
        for c in range(n_classes):
            gains[c] = _rise(table, bigrams[c, c], follows[c] + precedes[c] + repeats)
            gains[c] -= _rise(table, bigrams[c, c], follows[c]) + _rise(table, bigrams[c, c], precedes[c])
            gains[c] -= 2 * _rise(table, totals[c], count)
        for other in range(size):
            if follows[other]:
                for c in range(n_classes):
                    gains[c] += _rise(table, bigrams[c, other], follows[other])
            if precedes[other]:
                for c in range(n_classes):
                    gains[c] += _rise(table, bigrams[other, c], precedes[other])
        new = old if old < n_classes else 0
        for c in range(n_classes):
            if gains[c] > gains[new] + 1e-6:
                new = c
        _shift(bigrams, new, follows, precedes, repeats, 1)
        totals[new] += count
        classes[word] = new
        moves += new != old
    return moves


@kernel
def _tally(word: int, classes: Ints, offsets: Ints, others: Ints, counts: Ints, out: Ints) -> tuple[int, int]:
    """Count a word's other neighbours by class into `out`. Returns how many it has, and how many are itself."""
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
