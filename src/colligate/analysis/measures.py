"""The association measures of a word in a construction. A new one is one more entry in `MEASURES`."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from colligate.base.arrays import Floats, Ints, offsets_of, ranges, rows_of
from colligate.base.errors import InputError
from colligate.grammar.association import delta_p

_TIE = 1e-7  # of log probabilities


class Cells(NamedTuple):
    """Many 2 x 2 tables, row by row. The first row is the word, and the first column the construction."""

    a: Ints
    b: Ints
    c: Ints
    d: Ints

    @property
    def total(self) -> Ints:
        return self.a + self.b + self.c + self.d

    @property
    def expected(self) -> Floats:
        """What `a` would be by chance."""
        return (self.a + self.b).astype(float) * (self.a + self.c) / np.maximum(self.total, 1)

    @property
    def sign(self) -> Ints:
        return np.where(self.a < self.expected, -1, 1)


def g_squared(a: Any, b: Any, c: Any, d: Any) -> Floats:
    observed = np.array([[a, b], [c, d]], float)
    expected = observed.sum(axis=1)[:, None] * observed.sum(axis=0) / np.maximum(observed.sum(axis=(0, 1)), 1)
    return 2 * special.kl_div(observed, expected).sum(axis=(0, 1))


def _log_likelihood(cells: Cells) -> dict[str, Floats]:
    return {"g2": cells.sign * g_squared(*cells)}


def _fisher(cells: Cells) -> dict[str, Floats]:
    """-log10 p, of the tail that `a` lies in and of both. `scipy.stats.fisher_exact` would underflow."""
    a, b, c, _ = cells
    tables, same = np.unique(np.column_stack([a, a + b, a + c, cells.total]), axis=0, return_inverse=True)
    seen, row, column, total = tables.T
    least, most = np.maximum(row + column - total, 0), np.minimum(row, column)
    offsets, possible = offsets_of(most + 1 - least), ranges(least, most + 1)
    of = rows_of(offsets)
    logs = _log_choose(row[of], possible) + _log_choose((total - row)[of], column[of] - possible)
    own = logs[offsets[:-1] + seen - least]
    below = (seen < row.astype(float) * column / total)[of]

    def tail(inside: Any) -> Floats:
        shares = np.add.reduceat(np.exp(np.where(inside, logs - own[of], -np.inf)), offsets[:-1])
        surprise = (_log_choose(total, column) - own - np.log(shares)) / np.log(10)
        return cells.sign * np.maximum(surprise, 0)[same]

    return {
        "fisher": tail(np.where(below, possible <= seen[of], possible >= seen[of])),
        "fisher_two_tailed": tail(logs <= own[of] + _TIE),
    }


def _log_choose(n: Ints, k: Ints) -> Floats:
    return -np.log1p(n) - special.betaln(k + 1, n - k + 1)


def _log_odds(cells: Cells) -> dict[str, Floats]:
    a, b, c, d = np.add(cells, 0.5)
    return {"log_odds": np.log(a * d / (b * c))}


def _delta_p(cells: Cells) -> dict[str, Floats]:
    both = delta_p(cells.a, cells.a + cells.b, cells.a + cells.c, cells.total)
    return {"delta_p_word": both[:, 0], "delta_p_construction": both[:, 1]}


MEASURES: list[Callable[[Cells], Mapping[str, Floats]]] = [_log_likelihood, _fisher, _log_odds, _delta_p]
"""Each gives its columns of every kind of collexeme analysis."""


def collostruction(cells: Cells) -> dict[str, Any]:
    """The cells, and all that is measured of them."""
    if min(cell.min(initial=0) for cell in cells) < 0:
        raise InputError(
            "a cell of the table is negative: the total is less than what it includes; raise it."
        )
    return {
        **cells._asdict(),
        "expected": cells.expected,
        "direction": np.where(cells.sign > 0, "attracted", "repelled"),
        **{name: column for measure in MEASURES for name, column in measure(cells).items()},
    }
