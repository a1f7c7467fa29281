"""Training one PCFG by likelihood, with a warm-up on likely phrases that fades."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from colligate.base.arrays import Floats, Ints
from colligate.parsing.chart import Tables, posterior
from colligate.parsing.network import Network
from colligate.parsing.pcfg import Teacher
from colligate.parsing.symbols import symbols_of
from colligate.parsing.words import PAUSE, Words

BATCH_WORDS = 600
_NONTERMINALS, _PRETERMINALS = 32, 64
_OWN_SYMBOLS = 150
_RATE, _DECAY_SHARE, _WARM_UP_SHARE = 0.01, 0.25, 0.6
_STEERING, _MOST_BONUS, _LEAST_STEERED_LENGTH = 0.3, 2.0, 8


class Temperament(NamedTuple):
    """What sets a teacher apart from the others, so that their mistakes differ."""

    classes: int
    last_word: float
    """In the warm-up, the weight of how well a span's last word ends a clause."""
    first_word: float
    """And of how well its first word starts one."""
    final_share: float
    """The share of all spans that should end their sentence."""


class Lessons(NamedTuple):
    """What all the teachers learn from."""

    words: Words
    n_keys: int
    starts: dict[int, Ints]
    """For each length, where the sentences and clauses of that length start."""
    evidence: Floats
    """`evidence[i, w]` favours the span of `w` words from word `i`."""


class Training:
    """A teacher in training. It goes a few steps at a time, so that many can share a few threads."""

    def __init__(self, lessons: Lessons, temperament: Temperament, steps: int, seed: Sequence[int]) -> None:
        self._lessons, self._temperament, self._steps = lessons, temperament, steps
        self._rng = np.random.default_rng(seed)
        self._symbol_of = symbols_of(lessons.words, lessons.n_keys, _OWN_SYMBOLS, temperament.classes)
        self._symbols = self._symbol_of[lessons.words.keys]
        counts = np.bincount(self._symbols, minlength=self._symbol_of.max() + 1) + 1.0
        self._network = Network(counts / counts.sum(), _NONTERMINALS, _PRETERMINALS, self._rng)

        clauses = lessons.words.runs(PAUSE)
        self._opens = temperament.first_word * _fitness(self._symbols[clauses[:, 0]], counts)
        self._closes = temperament.last_word * _fitness(self._symbols[clauses[:, 1] - 1], counts)
        words = np.array([length * len(starts) for length, starts in lessons.starts.items()])
        self._lengths = self._rng.choice(list(lessons.starts), steps, p=words / words.sum()).tolist()
        self._bonus = 0.0

    def run(self, steps: range) -> None:
        for step in steps:
            n, progress = self._lengths[step], step / self._steps
            starts = self._lessons.starts[n]
            places = starts[self._rng.integers(len(starts), size=BATCH_WORDS // n), None] + np.arange(n)
            scores = np.zeros((len(places), n, n + 1), np.float32)
            if progress < _WARM_UP_SHARE:
                self._favour_phrases(scores, places)
                scores *= 1 - progress / _WARM_UP_SHARE
            scores[:, 1:, n] += self._bonus
            found = posterior(self._network.tables(), self._symbols[places], np.exp(scores), gradient=True)
            self._steer(found.marginals)
            slopes = Tables(*(slope / len(places) for slope in found.gradient))
            self._network.ascend(slopes, _RATE * min(1, (1 - progress) / _DECAY_SHARE))

    def teacher(self) -> Teacher:
        return Teacher(self._symbol_of, self._network.tables())

    def _favour_phrases(self, scores: Floats, places: Ints) -> None:
        symbols, n = self._symbols[places], places.shape[1]
        scores += self._opens[symbols][:, :, None]
        scores[:, :, 1:] += self._closes[symbols][:, None, :]
        for width in range(2, min(n, self._lessons.evidence.shape[1])):
            firsts = np.arange(n - width + 1)
            scores[:, firsts, firsts + width] += self._lessons.evidence[places[:, : len(firsts)], width]

    def _steer(self, marginals: Floats) -> None:
        """A fixed bonus on sentence-final spans would either make all trees right-branching or do nothing."""
        batch, n, _ = marginals.shape
        if n >= _LEAST_STEERED_LENGTH:
            share = float(marginals[:, 1:, n].sum()) / batch / (n - 2)
            bonus = self._bonus + _STEERING * (self._temperament.final_share - share)
            self._bonus = max(-_MOST_BONUS, min(bonus, _MOST_BONUS))


def _fitness(at_edges: Ints, counts: Floats) -> Floats:
    """For each symbol, the log of how much rarer it is at an edge of a clause than anywhere; 0 at best."""
    rate = len(at_edges) / counts.sum()
    ratio = (np.bincount(at_edges, minlength=len(counts)) + rate) / (counts * rate)
    return np.log(np.minimum(ratio, 1)).astype(np.float32)
