"""The field's statistics. A table of counts has the cells a, b, c and d, row by row."""

from typing import Any

import numpy as np
from scipy import special, stats

from colligate.base.arrays import Floats, Ints, offsets_of, ranges, rows_of
from colligate.base.errors import InputError

_TIE = 1e-7  # of log probabilities


def collostruction(a: Ints, b: Ints, c: Ints, d: Ints) -> dict[str, Any]:
    """The measures of a word (the first row) in a construction (the first column)."""
    if min(cell.min(initial=0) for cell in (a, b, c, d)) < 0:
        raise InputError(
            "a cell of the table is negative: the total is less than what it includes; raise it."
        )
    expected = (a + b).astype(float) * (a + c) / np.maximum(a + b + c + d, 1)
    sign, (one_tail, two_tails) = np.where(a < expected, -1, 1), fisher(a, b, c, d)
    return {
        "a": a,
        "b": b,
        "c": c,
        "d": d,
        "expected": expected,
        "direction": np.where(sign > 0, "attracted", "repelled"),
        "g2": sign * g_squared(a, b, c, d),
        "fisher": sign * one_tail,
        "fisher_two_tailed": sign * two_tails,
        "log_odds": np.log((a + 0.5) * (d + 0.5) / ((b + 0.5) * (c + 0.5))),
        "delta_p_word": a / np.maximum(a + c, 1) - b / np.maximum(b + d, 1),
        "delta_p_construction": a / np.maximum(a + b, 1) - c / np.maximum(c + d, 1),
    }


def g_squared(a: Any, b: Any, c: Any, d: Any) -> Floats:
    observed = np.array([[a, b], [c, d]], float)
    expected = observed.sum(axis=1)[:, None] * observed.sum(axis=0) / np.maximum(observed.sum(axis=(0, 1)), 1)
    return 2 * special.kl_div(observed, expected).sum(axis=(0, 1))


def fisher(a: Ints, b: Ints, c: Ints, d: Ints) -> tuple[Floats, Floats]:
    """-log10 p, of the tail that `a` lies in and of both. `scipy.stats.fisher_exact` would underflow."""
    if not len(a):
        return np.zeros(0), np.zeros(0)
    tables, same = np.unique(np.column_stack([a, a + b, a + c, a + b + c + d]), axis=0, return_inverse=True)
    seen, row, column, total = tables.T
    least, most = np.maximum(row + column - total, 0), np.minimum(row, column)
    offsets, possible = offsets_of(most + 1 - least), ranges(least, most + 1)
    of = rows_of(offsets)
    logs = stats.hypergeom.logpmf(possible, total[of], row[of], column[of])
    own = logs[offsets[:-1] + seen - least]
    below = (seen < row.astype(float) * column / total)[of]

    def tail(inside: Any) -> Floats:
        shares = np.exp(np.where(inside, logs - own[of], -np.inf))
        return np.maximum(-(own + np.log(np.add.reduceat(shares, offsets[:-1]))) / np.log(10), 0)[same]

    return tail(np.where(below, possible <= seen[of], possible >= seen[of])), tail(logs <= own[of] + _TIE)


def keyness(f1: Ints, f2: Ints, n1: int, n2: int) -> dict[str, Floats]:
    """Of frequencies in corpora of `n1` and `n2` tokens. Overlapping constructs may outnumber the tokens."""
    four = g_squared(f1, f2, np.maximum(n1 - f1, 0), np.maximum(n2 - f2, 0))
    two = 2 * sum(special.kl_div(f, n / (n1 + n2) * (f1 + f2)) for f, n in ((f1, n1), (f2, n2)))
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
            u[columns], p[columns] = stats.mannwhitneyu(x[:, columns], y[:, columns], method=method)
    return u, p


def corrected(p: Floats) -> Floats:
    """Benjamini and Hochberg's q."""
    return stats.false_discovery_control(p) if len(p) else p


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
    entropy = float(stats.entropy(counts, base=2)) if types else np.nan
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
        "types_at_equal_tokens": float(repeats @ stats.hypergeom.sf(0, tokens, sizes, equal))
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
