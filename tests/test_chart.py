"""The parser's kernels against enumeration of every tree."""

import numpy as np
import pytest
import torch
from toy import binary_trees, spans_of

from colligate.base.lanes import LANES
from colligate.parsing.chart import FLOOR, NEGLIGIBLE, Tables, posterior
from colligate.parsing.decoding import best_trees
from colligate.parsing.network import Network, Parameters


def random_tables(rng, m=LANES, symbols=5):
    return Tables.floored(rng.random((symbols, 2 * m)) ** 3, rng.random((m, 2 * m)) ** 3, rng.random(m))


def tree_weight(tree, words, weights, leaf, rule, root):
    m = len(root)

    def inside(node):
        left, right = (leaf[words[c]] if isinstance(c, int) else inside(c) @ rule for c in node)
        return left[:m] * right[m:] * float(weights[spans_of(node)[0]])

    return inside(tree) @ root


@pytest.mark.parametrize("n", [2, 3, 4, 6])
@pytest.mark.parametrize(("m", "ruled_out"), [(LANES, 0), (LANES, 0.4), (2 * LANES, 0.2)])
def test_likelihood_marginals_and_gradient_match_enumeration(n, m, ruled_out):
    rng = np.random.default_rng(n + m)
    tables, words = random_tables(rng, m), rng.integers(5, size=(3, n))
    weights = np.exp(2 * rng.standard_normal((3, n, n + 1))).astype(np.float32)
    weights[:, :, :n] *= rng.random((3, n, n)) >= ruled_out  # the right-branching tree is left
    found = posterior(tables, words, weights, gradient=True, negligible=0)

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
    rng, n, m = np.random.default_rng(0), 150, LANES
    tables = random_tables(rng)
    tables = Tables.floored((0.5 + tables.leaf) * size, tables.rule, tables.root)
    words = rng.integers(5, size=n)
    found = posterior(tables, words[None], np.ones((1, n, n + 1)), negligible=0)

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


def test_a_long_chain_of_strongly_favoured_spans_stays_exact():
    rng, n = np.random.default_rng(0), 50
    weights = np.full((1, n, n + 1), 1e-12)
    weights[:, :, n] = 1
    found = posterior(random_tables(rng), rng.integers(5, size=(1, n)), weights, gradient=True)
    np.testing.assert_allclose(found.marginals[0, : n - 1, n], 1, atol=1e-4)
    assert all(np.isfinite(slope).all() for slope in found.gradient)


def test_passing_over_unlikely_spans_hardly_moves_the_marginals():
    rng, n = np.random.default_rng(0), 20
    sentences = rng.integers(5, size=(4, n)), np.exp(3 * rng.standard_normal((4, n, n + 1)))
    tables = random_tables(rng)
    exact, quick = (posterior(tables, *sentences, negligible=least).marginals for least in (0, NEGLIGIBLE))
    assert 0 < np.abs(exact - quick).max() < 0.02


@pytest.mark.parametrize("name", Parameters._fields)
def test_the_gradient_of_the_network_is_the_slope_of_its_tables(name):
    rng, symbols = np.random.default_rng(0), np.array([0, 2, 5])
    network = Network(rng.dirichlet(np.ones(7)), LANES, 8, rng)
    network.parameters = Parameters(*(array.astype(float) for array in network.parameters))
    slopes = Tables(*(rng.standard_normal(table.shape) for table in network.tables(symbols)))
    gradient, array = getattr(network.gradient(slopes), name), getattr(network.parameters, name)
    step, values = 1e-3 * gradient / np.linalg.norm(gradient), []
    for change in (step, -2 * step):
        array += change
        values.append(
            sum((table * slope).sum() for table, slope in zip(network.tables(symbols), slopes, strict=True))
        )
    aside = rng.standard_normal(array.shape) * 1e-4
    array += step + aside
    moved = sum((table * slope).sum() for table, slope in zip(network.tables(symbols), slopes, strict=True))
    assert values[0] - values[1] == pytest.approx(2 * (gradient * step).sum(), rel=0.02)
    assert moved - np.mean(values) == pytest.approx(
        (gradient * aside).sum(), abs=5e-5 * np.linalg.norm(gradient)
    )


def test_a_step_of_the_network_is_one_of_adam():
    rng = np.random.default_rng(0)
    network = Network(np.full(4, 0.25), LANES, 8, rng)
    copies = [torch.tensor(array) for array in network.parameters]
    adam = torch.optim.Adam(copies, 0.01, (0.75, 0.999), maximize=True)
    for _ in range(3):
        gradient = Parameters(
            *(rng.uniform(0.1, 1, array.shape).astype(np.float32) for array in network.parameters)
        )
        for copy, slopes in zip(copies, gradient, strict=True):
            copy.grad = torch.tensor(slopes)
        adam.step()
        network.ascend(gradient, 0.01)
    for array, copy in zip(network.parameters, copies, strict=True):
        np.testing.assert_allclose(array, copy, atol=1e-5)


@pytest.mark.parametrize("n", range(2, 8))
def test_the_best_tree_is_the_best_of_all(n):
    scores = np.random.default_rng(n).standard_normal((5, n, n + 1)).astype(np.float32)
    for chart, found in zip(scores, best_trees(scores), strict=True):
        best = max(map(spans_of, binary_trees(0, n)), key=lambda spans: sum(chart[span] for span in spans))
        assert list(map(tuple, found.tolist())) == best
