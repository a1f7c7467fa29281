"""The small network that gives a PCFG its probabilities, so that similar states share what they learn.

Its gradient is written out, since at this size an autograd library spends more on bookkeeping than on sums.
"""

from typing import NamedTuple

import numpy as np

from colligate.base.arrays import Floats, Ints
from colligate.base.kernels import kernel
from colligate.parsing.chart import Tables

_WIDTH = 64
_GAIN = 2.0  # on normalised states; at 1 the rules stay too flat, and the trees lose five points
_MOMENTUM, _MEMORY = 0.75, 0.999


class Parameters(NamedTuple):
    states: Floats
    """The nonterminals, and then the preterminals."""
    weights: Floats
    """One layer each for a parent's left side, for its right side, and for a preterminal."""
    biases: Floats
    as_child: Floats
    emit: Floats
    emit_bias: Floats
    start: Floats


class _Normal(NamedTuple):
    """Rows scaled to a root mean square of 1."""

    rows: Floats
    scales: Floats

    @classmethod
    def of(cls, rows: Floats) -> "_Normal":
        scales = (_dots(rows, rows) / _WIDTH) ** -0.5
        return cls(rows * scales, scales)

    def back(self, slopes: Floats) -> Floats:
        return self.scales * (slopes - self.rows * (_dots(slopes, self.rows) / _WIDTH))


class Network:
    def __init__(
        self, shares: Floats, nonterminals: int, preterminals: int, rng: np.random.Generator
    ) -> None:
        """Leaves are divided by `shares`, the symbols' relative frequencies, which keeps them near 1."""
        states, symbols = nonterminals + preterminals, len(shares)
        draws: list[tuple[float, tuple[int, ...]]] = [
            (1, (states, _WIDTH)),
            (_WIDTH**-0.5, (3, _WIDTH, _WIDTH)),
            (0.05, (3, 1, _WIDTH)),
            (0.5 * _WIDTH**-0.5, (2, _WIDTH, states)),
            ((2 / (symbols + _WIDTH)) ** 0.5, (symbols, _WIDTH)),
            (0.05, (symbols, 1)),
            (0.1, (nonterminals,)),
        ]
        self.parameters = Parameters(
            *(spread * rng.standard_normal(shape, np.float32) for spread, shape in draws)
        )
        self._moments = [np.zeros((2, array.size), np.float32) for array in self.parameters]
        self._m, self._shares, self._steps = nonterminals, shares.astype(np.float32)[:, None], 0

    def tables(self, symbols: Ints) -> Tables:
        """With a leaf for each of `symbols`, which are distinct."""
        states, weights, biases, as_child, emit, emit_bias, start = self.parameters
        m, self._symbols, self._states = self._m, symbols, _Normal.of(states)
        self._sides = np.maximum(self._states.rows[:m] @ weights[:2] + biases[:2], 0)
        self._hidden = np.maximum(self._states.rows[m:] @ weights[2] + biases[2], 0)
        self._parents, self._tags = (
            _Normal.of(states[:m] + self._sides),
            _Normal.of(states[m:] + self._hidden),
        )
        self._choices = _softmax(_GAIN * self._parents.rows @ as_child, -1)  # (side, parent, child)
        self._emissions = _softmax(emit @ (_GAIN * self._tags.rows.T) + emit_bias, 0)
        self._root = _softmax(start.copy(), 0)
        self._words = self._emissions[symbols] / self._shares[symbols]
        children = self._choices.reshape(2 * m, -1).T
        return Tables.floored(self._words @ children[m:], children[:m], self._root)

    def gradient(self, slopes: Tables) -> Parameters:
        """From that of the tables that were last asked for."""
        _, weights, _, as_child, emit, _, _ = self.parameters
        m, states, choices = self._m, self._states, self._choices
        counts = self._words * (slopes.leaf @ choices.reshape(2 * m, -1)[:, m:])
        d_emissions = self._emissions * -counts.sum(axis=0)
        d_emissions[self._symbols] += counts
        d_choices = np.hstack([slopes.rule.T, slopes.leaf.T @ self._words]).reshape(choices.shape)
        d_choices = choices * (d_choices - _dots(d_choices, choices))
        d_parents = self._parents.back(_GAIN * (d_choices @ as_child.mT))
        d_tags = self._tags.back(_GAIN * (d_emissions.T @ emit))
        d_sides, d_hidden = d_parents * (self._sides > 0), d_tags * (self._hidden > 0)
        d_normal = np.vstack([(d_sides @ weights[:2].mT).sum(axis=0), d_hidden @ weights[2].T])
        return Parameters(
            states=states.back(d_normal) + np.vstack([d_parents.sum(axis=0), d_tags]),
            weights=np.stack([*(states.rows[:m].T @ d_sides), states.rows[m:].T @ d_hidden]),
            biases=np.vstack([d_sides.sum(axis=1), d_hidden.sum(axis=0)])[:, None],
            as_child=_GAIN * self._parents.rows.mT @ d_choices,
            emit=d_emissions @ (_GAIN * self._tags.rows),
            emit_bias=d_emissions.sum(axis=1, keepdims=True),
            start=self._root * (slopes.root - slopes.root @ self._root),
        )

    def ascend(self, gradient: Parameters, rate: float) -> None:
        """One step of Adam."""
        self._steps += 1
        unbiased = rate * (1 - _MEMORY**self._steps) ** 0.5 / (1 - _MOMENTUM**self._steps)
        for array, slopes, moments in zip(self.parameters, gradient, self._moments, strict=True):
            _adam(array.ravel(), slopes.ravel(), moments[0], moments[1], unbiased)


def _dots(one: Floats, other: Floats) -> Floats:
    return np.vecdot(one, other)[..., None]


def _softmax(scores: Floats, axis: int) -> Floats:
    """In place."""
    scores -= scores.max(axis, keepdims=True)
    np.exp(scores, out=scores)
    scores /= scores.sum(axis, keepdims=True)
    return scores


@kernel
def _adam(values: Floats, slopes: Floats, means: Floats, squares: Floats, rate: float) -> None:
    for i in range(len(values)):
        slope = slopes[i] + np.float32(1e-15)  # or an idle state's moments would decay into slow denormals
        means[i] += np.float32(1 - _MOMENTUM) * (slope - means[i])
        squares[i] += np.float32(1 - _MEMORY) * (slope * slope - squares[i])
        values[i] += np.float32(rate) * means[i] / (np.sqrt(squares[i]) + np.float32(1e-8))
