"""Training one PCFG by likelihood. It starts out unsure and led by likely phrases, and both fade."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from colligate.base.arrays import Floats, Ints
from colligate.parsing.chart import Tables, posterior
from colligate.parsing.network import Network
from colligate.parsing.pcfg import Teacher
from colligate.parsing.symbols import symbols_of
from colligate.parsing.view import View
from colligate.parsing.words import PAUSE

BATCH_WORDS = 600
_DECAY_SHARE, _WARM_UP_SHARE = 0.25, 0.6
_PLENTY_OF_WORDS, _FULL_LEAN, _SHARE_A_LEAN = 150_000, 1.2, 0.2
_STEERING, _MOST_BONUS, _LEAST_STEERED_LENGTH = 0.3, 2.0, 8
_HINT_WEIGHT = 0.3  # of one hint beside a whole batch


class Temperament(NamedTuple):
    """What sets a teacher apart from the others, so that their mistakes differ."""

    own_symbols: int
    classes: int
    sharpness: float
    """The power to which all probabilities are raised at first (deterministic annealing)."""
    last_word: float
    """In the warm-up, the weight of how well a span's last word ends a clause."""
    final_share: float
    """The share of all spans that should end their sentence."""
    first_word: float = 0.1
    """The weight of how well a span's first word starts a clause. More tells against verb phrases."""
    phrases: float = 0
    """The weight of the evidence. On much text it misleads more than it helps, so few teachers heed it."""
    rate: float = 0.006

    def suited(self, n_words: int, lean: float) -> "Temperament":
        """On little text, annealing gives way to a firmer warm-up and larger steps.

        Where heads come now first and now last, so that `lean` is small, fewer spans end the sentence.
        """
        scarcity = max(1 - n_words / _PLENTY_OF_WORDS, 0)
        return self._replace(
            sharpness=self.sharpness + (1 - self.sharpness) * scarcity,
            last_word=self.last_word * (1 + 0.5 * scarcity),
            first_word=self.first_word + 0.25 * scarcity,
            phrases=max(self.phrases, min(2 * scarcity, 1)),
            rate=self.rate + 0.004 * scarcity,
            final_share=self.final_share - _SHARE_A_LEAN * max(_FULL_LEAN - abs(lean), 0),
        )


class Hint(NamedTuple):
    keys: Ints
    allowed: Floats
    """(1, n, n + 1): 0 for the spans that cross one of the user's brackets, and 1 for the rest."""


class Lessons(NamedTuple):
    """What all the teachers learn from."""

    view: View
    n_keys: int
    starts: Mapping[int, Ints]
    """For each length, where the sentences and clauses of that length start."""
    evidence: Floats
    """`evidence[i, w]` favours the span of `w` words from word `i`."""
    hints: Sequence[Hint]


class Training:
    """A teacher in training. It goes a few steps at a time, so that many can share a few threads."""

    def __init__(
        self, lessons: Lessons, temperament: Temperament, nonterminals: int, steps: int, seed: Sequence[int]
    ) -> None:
        self._lessons, self._temperament, words = lessons, temperament, lessons.view.words
        self._rng = np.random.default_rng(seed)
        self._symbol_of = symbols_of(words, lessons.n_keys, temperament.own_symbols, temperament.classes)
        self._symbols = self._symbol_of[words.keys]
        counts = np.bincount(self._symbols, minlength=self._symbol_of.max() + 1) + 1.0
        self._network = Network(counts / counts.sum(), nonterminals, 2 * nonterminals, self._rng)

        clauses = words.runs(PAUSE)
        self._opens = temperament.first_word * _fitness(self._symbols[clauses[:, 0]], counts)
        self._closes = temperament.last_word * _fitness(self._symbols[clauses[:, 1] - 1], counts)
        sizes = np.array([length * len(starts) for length, starts in lessons.starts.items()])
        self._lengths = self._rng.choice(list(lessons.starts), steps, p=sizes / sizes.sum()).tolist()
        self._bonus = 0.0

    def run(self, steps: range) -> None:
        for step in steps:
            self._step(self._lengths[step], step / len(self._lengths))

    def teacher(self) -> Teacher:
        return Teacher(self._symbol_of, self._network.tables(np.arange(len(self._opens))))

    def _step(self, n: int, progress: float) -> None:
        starts, hints, warmth = (
            self._lessons.starts[n],
            self._lessons.hints,
            max(1 - progress / _WARM_UP_SHARE, 0),
        )
        places = starts[self._rng.integers(len(starts), size=BATCH_WORDS // n), None] + np.arange(n)
        scores = np.zeros((len(places), n, n + 1), np.float32)
        if warmth:
            self._favour_phrases(scores, places)
            scores *= warmth
        scores[:, 1:, n] += self._bonus

        hint = hints[int(self._rng.integers(len(hints)))] if hints else None
        batch = self._symbols[places].ravel()
        symbols, rows = np.unique(
            np.append(batch, self._symbol_of[hint.keys]) if hint else batch, return_inverse=True
        )
        tables, power = self._network.tables(symbols), 1 - (1 - self._temperament.sharpness) * warmth
        softened = Tables(*(table**power for table in tables)) if power < 1 else tables
        found = posterior(softened, rows[: len(batch)].reshape(places.shape), np.exp(scores), gradient=True)
        self._steer(found.marginals)
        slopes = [slope / len(places) for slope in found.gradient]
        if hint:
            _add_hint(slopes, softened, rows[None, len(batch) :], hint.allowed)
        if power < 1:
            slopes = [
                slope * soft / table for slope, soft, table in zip(slopes, softened, tables, strict=True)
            ]
        rate = self._temperament.rate * min(1, (1 - progress) / _DECAY_SHARE)
        self._network.ascend(self._network.gradient(Tables(*slopes)), rate)

    def _favour_phrases(self, scores: Floats, places: Ints) -> None:
        symbols, n = self._symbols[places], places.shape[1]
        scores += self._opens[symbols][:, :, None]
        scores[:, :, 1:] += self._closes[symbols][:, None, :]
        if not self._temperament.phrases:
            return
        evidence = self._temperament.phrases * self._lessons.evidence[places]
        for width in range(2, min(n, evidence.shape[2])):
            firsts = np.arange(n - width + 1)
            scores[:, firsts, firsts + width] += evidence[:, : len(firsts), width]

    def _steer(self, marginals: Floats) -> None:
        """A fixed bonus on sentence-final spans would either make all trees right-branching or do nothing."""
        batch, n, _ = marginals.shape
        if n >= _LEAST_STEERED_LENGTH:
            share = float(marginals[:, 1:, n].sum()) / batch / (n - 2)
            bonus = self._bonus + _STEERING * (self._temperament.final_share - share)
            self._bonus = max(-_MOST_BONUS, min(bonus, _MOST_BONUS))


def _add_hint(slopes: Sequence[Floats], tables: Tables, words: Ints, allowed: Floats) -> None:
    """Towards the trees that agree with a hint and away from the rest, so its words count for nothing."""
    for weight, spans in ((_HINT_WEIGHT, allowed), (-_HINT_WEIGHT, np.ones_like(allowed))):
        for slope, more in zip(slopes, posterior(tables, words, spans, gradient=True).gradient, strict=True):
            slope += weight * more


def _fitness(at_edges: Ints, counts: Floats) -> Floats:
    """For each symbol, the log of how much rarer it is at an edge of a clause than anywhere; 0 at best."""
    rate = len(at_edges) / counts.sum()
    ratio = (np.bincount(at_edges, minlength=len(counts)) + rate) / (counts * rate)
    return np.log(np.minimum(ratio, 1)).astype(np.float32)
