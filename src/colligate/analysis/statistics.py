"""The field's statistics of groups, dispersion and productivity."""

from typing import Any

import numpy as np
import scipy  # which loads its slow parts on first use

from colligate.analysis.measures import g_squared
from colligate.base.arrays import Floats, Ints
from colligate.base.errors import InputError


def keyness(f1: Ints, f2: Ints, n1: int, n2: int) -> dict[str, Floats]:
    """Of frequencies in corpora of `n1` and `n2` tokens. Overlapping constructs may outnumber the tokens."""
    four = g_squared(f1, f2, np.maximum(n1 - f1, 0), np.maximum(n2 - f2, 0))
    two = 2 * sum(scipy.special.kl_div(f, n / (n1 + n2) * (f1 + f2)) for f, n in ((f1, n1), (f2, n2)))
    return {
        "log_ratio": np.log2(np.where(f1, f1, 0.5) / n1 / (np.where(f2, f2, 0.5) / n2)),
        "g2": four,
        "g2_two_cell": two,
        "bic": four - np.log(n1 + n2),
        "bic_two_cell": two - np.log(n1 + n2),
    }


def mann_whitney(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """U and two-sided p for each column: exact if a side has 8 rows or fewer and nothing ties."""
    both = np.sort(np.concatenate([x, y]), axis=0)
    exact = (np.diff(both, axis=0) != 0).all(axis=0) & (min(len(x), len(y)) <= 8)
    u, p = np.full(x.shape[1], len(x) * len(y) / 2), np.ones(x.shape[1])
    for method, columns in (("exact", exact), ("asymptotic", ~exact & (both[0] != both[-1]))):
        if columns.any():
            u[columns], p[columns] = scipy.stats.mannwhitneyu(x[:, columns], y[:, columns], method=method)
    return u, p


def corrected(p: Floats) -> Floats:
    """Benjamini and Hochberg's q."""
    return scipy.stats.false_discovery_control(p) if len(p) else p


def dispersion(counts: Any, sizes: Ints) -> tuple[Floats, Floats]:
    """Gries's DP and its normalised form, for each column of sparse counts in parts of these sizes."""
    cells, shares = counts.tocoo(), sizes / max(sizes.sum(), 1)
    cells.sum_duplicates()
    totals = np.bincount(cells.col, cells.data, counts.shape[1])
    # The excesses equal the shortfalls, so half their sum is the excesses, which only parts with hits have.
    excess = np.maximum(cells.data / np.maximum(totals[cells.col], 1) - shares[cells.row], 0)
    dp = np.where(totals > 0, np.bincount(cells.col, excess, len(totals)), np.nan)
    return dp, dp / (1 - shares[sizes > 0].min(initial=1) or np.nan)


def productivity(counts: Ints, equal: int) -> dict[str, float]:
    """Of a slot whose fillers have these counts. The types are also given as expected in `equal` tokens."""
    tokens, types, hapaxes = int(counts.sum()), len(counts), int((counts == 1).sum())
    entropy = float(scipy.stats.entropy(counts, base=2)) if types else np.nan
    sizes, repeats = np.unique(counts, return_counts=True)
    return {
        "tokens": tokens,
        "types": types,
        "hapaxes": hapaxes,
        "type_token_ratio": types / (tokens or np.nan),
        "hapax_productivity": hapaxes / (tokens or np.nan),
        "entropy_bits": entropy,
        "entropy_normalised": entropy / np.log2(types) if types > 1 else np.nan,
        "equal_tokens": equal,
        "types_at_equal_tokens": float(repeats @ scipy.stats.hypergeom.sf(0, tokens, sizes, equal))
        if types
        else np.nan,
    }


def delta(rates: Floats, reference: Any, kind: str) -> tuple[Floats, int]:
    """Distances between the rows, scaled by the `reference` ones, and how many columns did not vary there."""
    from scipy.spatial.distance import pdist, squareform

    varies = np.ptp(rates[reference], axis=0) > 0
    if not varies.any():
        raise InputError("no construction varies between the documents that have a group; give more of them.")
    known = rates[reference][:, varies]
    z = (rates[:, varies] - known.mean(axis=0)) / known.std(axis=0, ddof=1)
    distances = (
        pdist(z, "cityblock") / z.shape[1] if kind == "burrows" else np.nan_to_num(pdist(z, "cosine"), nan=1)
    )
    return squareform(distances), int((~varies).sum())
