"""Inside and outside for a simple PCFG (Liu et al., 2023), whose children are independent given the parent.

One kernel gives the likelihood, the span marginals and the gradient. It works in float32, and keeps a
power of two beside each span, so that no sentence is too long or too unlikely for it.
"""

import math
from contextlib import AbstractContextManager
from functools import cache
from typing import NamedTuple, cast

import numpy as np
from threadpoolctl import ThreadpoolController

from colligate.base.arrays import Floats, Ints
from colligate.base.kernels import kernel

FLOOR = 2.0**-30
"""The least weight in a table, so that every sentence has a tree and no product underflows."""

# A split this many halvings below the best one of its span is lost in float32's rounding.
_NEGLIGIBLE = 60
_HALVINGS = (0.5 ** np.arange(_NEGLIGIBLE)).astype(np.float32)


class Tables(NamedTuple):
    """A grammar with `m` nonterminals. Columns `:m` are parents of a left child, and `m:` of a right one."""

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
    """Of the summed log-likelihood; zeros unless it was asked for."""


def serial_blas() -> AbstractContextManager[object]:
    """Charts are filled side by side, so inside this block each keeps its products to its own thread."""
    return cast(AbstractContextManager[object], _pools().limit(limits=1, user_api="blas"))


@cache
def _pools() -> ThreadpoolController:
    import scipy.linalg.cython_blas  # noqa: F401 (numba's `np.dot`; only a loaded library can be limited)

    return ThreadpoolController()


def posterior(tables: Tables, words: Ints, weights: Floats, gradient: bool = False) -> Posterior:
    """For sentences of one length n >= 2. Each span multiplies a tree's weight by `weights[s, i, j]`."""
    slopes = Tables(*(np.zeros(table.shape, np.float32) for table in tables))
    words, weights = np.ascontiguousarray(words, np.int32), np.ascontiguousarray(weights, np.float32)
    log_likelihood, marginals = np.empty(len(words)), np.zeros_like(weights)
    _inside_outside(words, weights, *tables, log_likelihood, marginals, gradient, *slopes)
    return Posterior(log_likelihood, marginals, slopes)


@kernel
def _inside_outside(
    words: Ints,
    weights: Floats,
    leaf: Floats,
    rule: Floats,
    root: Floats,
    log_likelihood: Floats,
    marginals: Floats,
    gradient: bool,
    d_leaf: Floats,
    d_rule: Floats,
    d_root: Floats,
) -> None:
    batch, n = words.shape
    m = len(root)
    # Span [i, i + w) of sentence s is row at[w] + s * (n - w + 1) + i, so that a width is one matrix.
    at = np.zeros(n + 2, np.int64)
    for w in range(1, n + 1):
        at[w + 1] = at[w] + batch * (n - w + 1)
    rows = at[n + 1]
    # One block, which the allocator keeps for the next call; several would each be faulted in anew.
    block = np.zeros((5 * rows, m), np.float32)
    inside = block[:rows]  # the true score is this times 2 ** exponent
    child, d_child = block[rows : 3 * rows].reshape(rows, 2 * m), block[3 * rows :].reshape(rows, 2 * m)
    sides, d_sides = child.reshape(rows, 2, m), d_child.reshape(rows, 2, m)
    exponent, top = np.zeros(rows, np.int64), np.zeros(rows, np.int64)
    scale = np.empty(rows, np.float32)
    splits = np.empty((n, 2), np.uint32)
    d_inside = np.empty((batch * n, m), np.float32)

    for s in range(batch):
        for i in range(n):
            for a in range(2 * m):
                child[s * n + i, a] = leaf[words[s, i], a]
    for w in range(2, n + 1):
        for s in range(batch):
            _first_children(at, n, s, w, splits)
            for i in range(n - w + 1):
                row = at[w] + s * (n - w + 1) + i
                best = -(1 << 60)
                for k in range(1, w):
                    left, right = splits[k, 0] + np.uint32(i), splits[k, 1] + np.uint32(i)
                    best = max(best, exponent[left] + exponent[right])
                for k in range(1, w):
                    left, right = splits[k, 0] + np.uint32(i), splits[k, 1] + np.uint32(i)
                    below = best - exponent[left] - exponent[right]
                    if below < _NEGLIGIBLE:
                        factor = _HALVINGS[below]
                        for a in range(m):
                            inside[row, a] += factor * sides[left, 0, a] * sides[right, 1, a]
                total = np.float32(0)
                for a in range(m):
                    total += inside[row, a]
                mantissa, shift = math.frexp(np.float64(total) * weights[s, i, i + w])
                factor = np.float32(mantissa / total)
                top[row], exponent[row], scale[row] = best, best + shift, factor
                for a in range(m):
                    inside[row, a] *= factor
        np.dot(inside[at[w] : at[w + 1]], rule, child[at[w] : at[w + 1]])

    for s in range(batch):
        likelihood = 0.0
        for a in range(m):
            likelihood += inside[at[n] + s, a] * root[a]
        log_likelihood[s] = math.log(likelihood) + exponent[at[n] + s] * math.log(2)
        for a in range(m):
            d_inside[s, a] = root[a] / likelihood
            d_root[a] += inside[at[n] + s, a] / likelihood * gradient
    for w in range(n, 1, -1):
        if w < n:
            np.dot(d_child[at[w] : at[w + 1]], rule.T, d_inside[: at[w + 1] - at[w]])
        for s in range(batch):
            _first_children(at, n, s, w, splits)
            for i in range(n - w + 1):
                cell = s * (n - w + 1) + i
                row = at[w] + cell
                marginal = np.float32(0)
                for a in range(m):
                    marginal += d_inside[cell, a] * inside[row, a]
                marginals[s, i, i + w] = marginal
                if marginal < 1e-9:  # too little to change any sum, and the way into slow denormals
                    continue
                for k in range(1, w):
                    left, right = splits[k, 0] + np.uint32(i), splits[k, 1] + np.uint32(i)
                    below = top[row] - exponent[left] - exponent[right]
                    if below < _NEGLIGIBLE:
                        factor = _HALVINGS[below] * scale[row]
                        for a in range(m):
                            d_sides[left, 0, a] += factor * d_inside[cell, a] * sides[right, 1, a]
                        for a in range(m):
                            d_sides[right, 1, a] += factor * d_inside[cell, a] * sides[left, 0, a]

    if gradient:
        np.dot(inside[at[2] :].T, d_child[at[2] :], d_rule)
        for s in range(batch):
            for i in range(n):
                for a in range(2 * m):
                    d_leaf[words[s, i], a] += d_child[s * n + i, a]


@kernel
def _first_children(at: Ints, n: int, s: int, w: int, out: Ints) -> None:
    """For each split `k`, the rows of `[0, k)` and `[k, w)`. Unsigned, so that indexing tests no sign."""
    for k in range(1, w):
        out[k, 0], out[k, 1] = at[k] + s * (n - k + 1), at[w - k] + s * (n - w + k + 1) + k
