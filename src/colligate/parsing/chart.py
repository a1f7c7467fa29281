"""Inside and outside for a simple PCFG (Liu et al., 2023), whose children are independent given the parent.

One kernel gives the likelihood, the span marginals and the gradient. It works in float32, and keeps a
power of two beside each span, so that no sentence is too long or too unlikely for it.
"""

import math
from typing import NamedTuple

import numpy as np

from colligate.base.arrays import Floats, Ints
from colligate.base.kernels import inlined, kernel
from colligate.base.lanes import LANES, SUMS, fill, load, plus, store, times, total

FLOOR = 2.0**-30
"""The least weight in a table, so that every sentence has a tree and no product underflows."""

NEGLIGIBLE = 1e-3
"""A span with a smaller marginal passes nothing down to its children. Most spans are such."""

# A split this many halvings below the best one of its span is lost in float32's rounding.
_LOST = 60
_HALVINGS = (0.5 ** np.arange(_LOST)).astype(np.float32)
_RULED_OUT = -(1 << 40)


class Tables(NamedTuple):
    """A grammar with `m` nonterminals, a multiple of `LANES`.

    Columns `:m` are parents of a left child, and `m:` of a right one.
    """

    leaf: Floats
    """(symbols, 2m): the weight of a word as the parent's child."""
    rule: Floats
    """(m, 2m): the weight of a nonterminal as the parent's child."""
    root: Floats
    """(m,)"""

    @classmethod
    def floored(cls, leaf: Floats, rule: Floats, root: Floats) -> "Tables":
        return cls(*(np.maximum(table, FLOOR, order="C", dtype=np.float32) for table in (leaf, rule, root)))


class Posterior(NamedTuple):
    log_likelihood: Floats
    """(sentences,)"""
    marginals: Floats
    """(sentences, n, n + 1): the probability that `[i, j)` is a constituent, for two words or more."""
    gradient: Tables
    """Of the summed log-likelihood; empty unless it was asked for."""


def posterior(
    tables: Tables, words: Ints, weights: Floats, gradient: bool = False, negligible: float = NEGLIGIBLE
) -> Posterior:
    """For sentences of one length n >= 2. Each span multiplies a tree's weight by `weights[s, i, j]`.

    A weight of 0 rules a span out, and saves its work. Some tree must be left.
    """
    if len(tables.root) % LANES:
        raise ValueError(f"the nonterminals are not a multiple of {LANES}")
    slopes = Tables(*(np.zeros_like(table if gradient else table[:0]) for table in tables))
    words, weights = np.ascontiguousarray(words, np.int32), np.ascontiguousarray(weights, np.float32)
    log_likelihood, marginals = np.empty(len(words)), np.zeros_like(weights)
    _inside_outside(words, weights, *tables, negligible, log_likelihood, marginals, *slopes)
    return Posterior(log_likelihood, marginals, slopes)


class _Chart(NamedTuple):
    """One sentence's. Span [i, j) is row `j * (j - 1) // 2 + i`."""

    inside: Floats
    child: Floats
    """A span's weight as each parent's left child, and then as its right."""
    exponents: Ints
    """The true weights are those times 2 ** exponent."""
    scales: Floats
    """What the sum of a span's splits was multiplied by."""
    d_inside: Floats
    d_child: Floats
    rows: Ints
    """Room for a list of rows."""
    splits: Ints
    """Room for one span's: rows of left child, right child, and halvings below the best split."""


@kernel
def _inside_outside(
    words: Ints,
    weights: Floats,
    leaf: Floats,
    rule: Floats,
    root: Floats,
    negligible: float,
    log_likelihood: Floats,
    marginals: Floats,
    d_leaf: Floats,
    d_rule: Floats,
    d_root: Floats,
) -> None:
    batch, n = words.shape
    m, size = len(root), n * (n + 1) // 2
    inside, d_inside = np.empty((size, m), np.float32), np.empty((size, m), np.float32)
    child, d_child = np.empty((size, 2 * m), np.float32), np.empty((size, 2 * m), np.float32)
    exponents, scales = np.zeros(size, np.int64), np.empty(size, np.float32)
    rows, splits = np.empty(size, np.int64), np.empty((n, 3), np.int64)
    chart = _Chart(inside, child, exponents, scales, d_inside, d_child, rows, splits)
    upward, downward = (
        np.empty((2 * m // LANES, m, LANES), np.float32),
        np.empty((m // LANES, 2 * m, LANES), np.float32),
    )
    for a in range(m):
        for b in range(2 * m):
            upward[b // LANES, a, b % LANES] = downward[a // LANES, b, a % LANES] = rule[a, b]
    whole = size - n

    for s in range(batch):
        for i in range(n):
            for b in range(0, 2 * m, LANES):
                store(child, i * (i + 3) * m + b, load(leaf, words[s, i] * 2 * m + b))
                store(d_child, i * (i + 3) * m + b, fill(0))
        _inside(chart, weights[s], upward)
        likelihood = np.float32(0)
        for a in range(m):
            likelihood += inside[whole, a] * root[a]
        log_likelihood[s] = math.log(likelihood) + exponents[whole] * math.log(2)
        for a in range(m):
            d_inside[whole, a] = root[a] / likelihood
        count = _outside(chart, downward, negligible, marginals[s])
        if not len(d_root):
            continue

        for a in range(m):
            d_root[a] += inside[whole, a] / likelihood
        _add_outer_products(inside, d_child, rows[1:count], d_rule)
        for i in range(n):
            for b in range(0, 2 * m, LANES):
                _add(d_leaf, words[s, i] * 2 * m + b, load(d_child, i * (i + 3) * m + b))


@kernel
def _inside(chart: _Chart, weights: Floats, upward: Floats) -> None:
    inside, child, exponents, scales, _, d_child, rows, splits = chart
    n, m = len(weights), inside.shape[1]
    for width in range(2, n + 1):
        count = 0
        for i in range(n - width + 1):
            j = i + width
            row = j * (j - 1) // 2 + i
            exponents[row] = 2 * _RULED_OUT
            if not weights[i, j]:
                continue
            top, n_splits = _list_splits(exponents, row, i, j, splits)
            if top < _RULED_OUT:
                continue
            mass = np.float32(0)
            for b in range(0, m, LANES):
                found = fill(0)
                for k in range(n_splits):
                    left, right = splits[k, 0] * 2 * m + b, splits[k, 1] * 2 * m + m + b
                    share = fill(_HALVINGS[np.uint64(splits[k, 2])])
                    found = plus(found, times(times(load(child, left), share), load(child, right)))
                store(inside, row * m + b, found)
                mass += total(found)
            # The exponent is read from the float's bits, since `frexp` is a call.
            bits = np.float64(np.float64(mass) * weights[i, j]).view(np.int64)
            shift = (bits >> 52) - 1023
            exponents[row], scales[row] = top + shift, np.int64(bits - (shift << 52)).view(np.float64) / mass
            for at in range(row * m, (row + 1) * m, LANES):
                store(inside, at, times(load(inside, at), fill(scales[row])))
                store(d_child, 2 * at, fill(0))
                store(d_child, 2 * at + LANES, fill(0))
            rows[count] = row
            count += 1
        _multiply(inside, upward, rows[:count], child)


@kernel
def _outside(chart: _Chart, downward: Floats, negligible: float, marginals: Floats) -> int:
    """Lists in `chart.rows` the spans that matter, the whole sentence first, and counts them."""
    _, child, exponents, scales, d_inside, d_child, rows, splits = chart
    n, m = len(marginals), d_inside.shape[1]
    marginals[0, n], rows[0], done, count = 1, n * (n - 1) // 2, 0, 1
    for width in range(n, 1, -1):
        for i in range(n - width + 1):
            j = i + width
            row = j * (j - 1) // 2 + i
            if width < n and exponents[row] > _RULED_OUT:
                found = fill(0)
                for at in range(row * 2 * m, (row + 1) * 2 * m, LANES):
                    found = plus(found, times(load(d_child, at), load(child, at)))
                marginals[i, j], rows[count] = total(found), row
                count += marginals[i, j] > negligible
        _multiply(d_child, downward, rows[max(done, 1) : count], d_inside)
        for i in range(n - width + 1):
            j = i + width
            row = j * (j - 1) // 2 + i
            if done == count or rows[done] != row:
                continue
            done += 1
            _, n_splits = _list_splits(exponents, row, i, j, splits)
            for b in range(0, m, LANES):
                scaled = times(load(d_inside, row * m + b), fill(scales[row]))
                for k in range(n_splits):
                    left, right = splits[k, 0] * 2 * m + b, splits[k, 1] * 2 * m + m + b
                    slope = times(scaled, fill(_HALVINGS[np.uint64(splits[k, 2])]))
                    _add(d_child, left, times(slope, load(child, right)))
                    _add(d_child, right, times(slope, load(child, left)))
    return count


@inlined
def _list_splits(exponents: Ints, row: int, i: int, j: int, splits: Ints) -> tuple[int, int]:
    """Returns the exponent of the span's best split, and how many splits are not lost beside it."""
    top, left, count = 2 * _RULED_OUT, row, 0
    for k in range(j - 1, i, -1):
        left -= k
        top = max(top, exponents[np.uint64(left)] + exponents[np.uint64(row - i + k)])
    left = row
    for k in range(j - 1, i, -1):
        left -= k
        below = top - exponents[np.uint64(left)] - exponents[np.uint64(row - i + k)]
        at = np.uint64(count)
        splits[at, 0], splits[at, 1], splits[at, 2] = left, row - i + k, below
        count += below < _LOST  # a branch here would be mispredicted
    return top, count


@inlined
def _add(array: Floats, at: int, value: object) -> None:
    store(array, at, plus(load(array, at), value))


@kernel
def _multiply(vectors: Floats, matrix: Floats, rows: Ints, out: Floats) -> None:
    """`out[rows] = vectors[rows] @ matrix`. `SUMS` rows share each load of the matrix.

    That comes in slabs of `LANES` columns, each of which stays in the processor's nearest cache.
    """
    depth, width, last = vectors.shape[1], out.shape[1], len(rows) - 1
    for b in range(0, width, LANES):
        for r in range(0, len(rows), SUMS):
            r0, r1, r2, r3 = rows[r], rows[min(r + 1, last)], rows[min(r + 2, last)], rows[min(r + 3, last)]
            s0 = s1 = s2 = s3 = fill(0)
            for a in range(depth):
                weights = load(matrix, b * depth + a * LANES)
                s0 = plus(s0, times(fill(vectors[np.uint64(r0), np.uint64(a)]), weights))
                s1 = plus(s1, times(fill(vectors[np.uint64(r1), np.uint64(a)]), weights))
                s2 = plus(s2, times(fill(vectors[np.uint64(r2), np.uint64(a)]), weights))
                s3 = plus(s3, times(fill(vectors[np.uint64(r3), np.uint64(a)]), weights))
            store(out, r0 * width + b, s0)
            store(out, r1 * width + b, s1)
            if SUMS == 4:  # or else the compiler drops their sums
                store(out, r2 * width + b, s2)
                store(out, r3 * width + b, s3)


@kernel
def _add_outer_products(vectors: Floats, others: Floats, rows: Ints, out: Floats) -> None:
    """`out += vectors[rows].T @ others[rows]`"""
    depth, width = out.shape
    for b in range(0, width, LANES):
        for a in range(0, depth, SUMS):
            at = a * width + b
            s0 = load(out, at)
            s1 = s2 = s3 = load(out, at + width)
            if SUMS == 4:
                s2, s3 = load(out, at + 2 * width), load(out, at + 3 * width)
            for row in rows:
                slopes = load(others, row * width + b)
                s0 = plus(s0, times(fill(vectors[np.uint64(row), np.uint64(a)]), slopes))
                s1 = plus(s1, times(fill(vectors[np.uint64(row), np.uint64(a + 1)]), slopes))
                if SUMS == 4:
                    s2 = plus(s2, times(fill(vectors[np.uint64(row), np.uint64(a + 2)]), slopes))
                    s3 = plus(s3, times(fill(vectors[np.uint64(row), np.uint64(a + 3)]), slopes))
            store(out, at, s0)
            store(out, at + width, s1)
            if SUMS == 4:
                store(out, at + 2 * width, s2)
                store(out, at + 3 * width, s3)
