"""The parser's kernels against enumeration of every tree."""

import numpy as np
import pytest
import torch
from toy import binary_trees, spans_of

from colligate.parsing.chart import FLOOR, Tables, posterior
from colligate.parsing.decoding import best_trees


def random_tables(rng, m=3, symbols=5):
    return Tables.floored(rng.random((symbols, 2 * m)) ** 3, rng.random((m, 2 * m)) ** 3, rng.random(m))


def tree_weight(tree, words, weights, leaf, rule, root):
    m = len(root)

    def inside(node):
        left, right = (leaf[words[c]] if isinstance(c, int) else inside(c) @ rule for c in node)
        return left[:m] * right[m:] * float(weights[spans_of(node)[0]])

    return inside(tree) @ root


@pytest.mark.parametrize("n", [2, 3, 4, 6])
@pytest.mark.parametrize("seed", range(3))
def test_likelihood_marginals_and_gradient_match_enumeration(n, seed):
    rng = np.random.default_rng(seed)
    tables, words = random_tables(rng), rng.integers(5, size=(3, n))
    weights = np.exp(2 * rng.standard_normal((3, n, n + 1))).astype(np.float32)
    found = posterior(tables, words, weights, gradient=True)

    exact = [torch.tensor(table, dtype=torch.float64, requires_grad=True) for table in tables]
    for s in range(3):
        scores = {tree: tree_weight(tree, words[s], weights[s], *exact) for tree in binary_trees(0, n)}
        total, marginals = sum(scores.values()), np.zeros((n, n + 1))
        for tree, score in scores.items():
            for span in spans_of(tree):
                marginals[span] += (score / total).item()
        total.log().backward()
        assert found.log_likelihood[s] == pytest.approx(total.log().item(), abs=1e-4)
        np.testing.assert_allclose(found.marginals[s], marginals, atol=1e-5)
    for slope, table in zip(found.gradient, exact, strict=True):
        expected = np.zeros(table.shape) if table.grad is None else table.grad
        np.testing.assert_allclose(slope, expected, rtol=1e-3, atol=1e-5)


@pytest.mark.parametrize("size", [2 * FLOOR, 1.0, 1e6])
def test_float32_stays_exact_far_beyond_its_range(size):
    """The likelihood is near size ** 150, which not even float64 holds."""
    rng, n, m = np.random.default_rng(0), 150, 3
    tables = random_tables(rng)
    tables = Tables.floored((0.5 + tables.leaf) * size, tables.rule, tables.root)
    words = rng.integers(5, size=n)
    found = posterior(tables, words[None], np.ones((1, n, n + 1)))

    rule = np.log(tables.rule.astype(float))
    child = {1: np.log(tables.leaf.astype(float))[words]}
    for width in range(2, n + 1):
        splits = [child[k][: n - width + 1, :m] + child[width - k][k:, m:] for k in range(1, width)]
        inside = np.logaddexp.reduce(splits)
        child[width] = np.logaddexp.reduce(inside[:, :, None] + rule, axis=1)
    assert found.log_likelihood[0] == pytest.approx(
        np.logaddexp.reduce(inside[0] + np.log(tables.root)), abs=1e-3
    )
    assert found.marginals.sum() == pytest.approx(n - 1, rel=1e-4)


@pytest.mark.parametrize("n", range(2, 8))
def test_the_best_tree_is_the_best_of_all(n):
    scores = np.random.default_rng(n).standard_normal((5, n, n + 1)).astype(np.float32)
    for chart, found in zip(scores, best_trees(scores), strict=True):
        best = max(map(spans_of, binary_trees(0, n)), key=lambda spans: sum(chart[span] for span in spans))
        assert list(map(tuple, found.tolist())) == best
