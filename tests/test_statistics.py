"""Worked examples, which a user can check by hand."""

import numpy as np
import pytest
from scipy import stats
from scipy.sparse import csr_array

from colligate import InputError
from colligate.analysis import statistics
from colligate.analysis.measures import Cells, collostruction


def measures(*cells):
    return {name: values[0] for name, values in collostruction(Cells(*np.array(cells)[:, None])).items()}


def close(found, expected, places=3):
    assert {name: round(float(found[name]), places) for name in expected} == expected


def test_simple_collexemes():
    found = measures(30, 70, 170, 9730)
    close(found, {"expected": 2, "g2": 119.618, "fisher": 26.984, "log_odds": 3.206})
    close(found, {"delta_p_word": 0.1429, "delta_p_construction": 0.2828}, 4)
    assert found["direction"] == "attracted"


def test_distinctive_collexemes():
    found = measures(30, 10, 170, 290)
    close(
        found, {"expected": 16, "g2": 21.999, "fisher": 5.505, "fisher_two_tailed": 5.282, "log_odds": 1.599}
    )
    close(found, {"delta_p_word": 0.1167, "delta_p_construction": 0.3804}, 4)


def test_repulsion_underflow_and_a_negative_cell():
    close(found := measures(0, 100, 200, 9700), {"g2": -4.061, "fisher": -0.882, "log_odds": -1.424})
    assert found["direction"] == "repelled"
    close(measures(500, 500, 500, 98500), {"fisher": 767.602})
    with pytest.raises(InputError, match="negative"):
        measures(30, 70, 170, -1)


def test_fisher_and_g_squared_agree_with_scipy():
    tables = np.random.default_rng(0).integers(1, 30, (60, 4))
    found = collostruction(Cells(*tables.T))
    for n, cells in enumerate(tables.reshape(-1, 2, 2)):
        side = "greater" if found["direction"][n] == "attracted" else "less"
        for name, alternative in (("fisher", side), ("fisher_two_tailed", "two-sided")):
            assert 10 ** -abs(found[name][n]) == pytest.approx(stats.fisher_exact(cells, alternative).pvalue)
        assert abs(found["g2"][n]) == pytest.approx(
            stats.chi2_contingency(cells, False, "log-likelihood")[0], abs=1e-9
        )


def test_keyness():
    found = statistics.keyness(np.array([60, 60]), np.array([40, 0]), 10_000, 20_000)
    first = {name: values[0] for name, values in found.items()}
    close(
        first,
        {"g2": 29.775, "g2_two_cell": 29.668, "log_ratio": 1.585, "bic": 19.466, "bic_two_cell": 19.359},
    )
    assert round(found["log_ratio"][1], 3) == 7.907


def test_mann_whitney_is_exact_without_ties_and_corrects_for_them():
    x, y = (
        np.array([[5, 6, 7, 8], [0, 0, 1, 2], [0] * 4]),
        np.array([[1, 2, 3, 4, 5.5], [0, 0, 0, 0, 1], [0] * 5]),
    )
    u, p = statistics.mann_whitney(x.T, y.T)
    assert u.tolist() == [19, 13.5, 10]
    assert p.tolist() == pytest.approx([4 / 126, stats.mannwhitneyu(x[1], y[1]).pvalue, 1])
    assert round(p[0], 4) == 0.0317
    assert round(stats.mannwhitneyu(x[0], y[0], method="asymptotic").pvalue, 4) == 0.0373


def test_benjamini_hochberg():
    assert statistics.corrected(np.array([0.005, 0.0317, 0.04, 0.3])).round(3).tolist() == [
        0.020,
        0.053,
        0.053,
        0.3,
    ]


def test_dispersion():
    dp, normalised = statistics.dispersion(
        csr_array([[6, 0], [2, 0], [2, 0], [0, 0]]), np.array([10, 20, 30, 40])
    )
    assert (round(dp[0], 3), round(normalised[0], 3)) == (0.5, 0.556)
    assert np.isnan(dp[1])


def test_productivity():
    found = statistics.productivity(np.array([5, 2, 1, 1, 1]), 2)
    close(found, {"tokens": 10, "types": 5, "hapaxes": 3, "type_token_ratio": 0.5, "hapax_productivity": 0.3})
    close(found, {"entropy_bits": 1.961, "entropy_normalised": 0.845, "types_at_equal_tokens": 1.756})
    assert np.isnan(statistics.productivity(np.array([4]), 1)["entropy_normalised"])


def test_delta_is_scaled_by_the_reference_alone():
    rates = np.array([[10, 4, 1, 7], [8, 6, 2, 7], [3, 5, 6, 7], [99, 0, 9, 1]], float)
    reference = np.array([True, True, True, False])
    (burrows, constant), (cosine, _) = (
        statistics.delta(rates, reference, kind) for kind in ("burrows", "cosine")
    )
    assert (round(burrows[0, 1], 3), round(cosine[0, 1], 3), constant) == (0.978, 1.291, 1)
    assert round(burrows[0, 1] * np.sqrt(3 / 2), 3) == 1.197  # with the population's deviation
