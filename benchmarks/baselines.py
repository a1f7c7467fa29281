"""What plain n-grams achieve: as a code, and as a guess at phrases."""

from collections.abc import Sequence

import numpy as np

import colligate
from colligate.base.arrays import Ints, offsets_of, rows_of, span_keys
from colligate.grammar.text import Text

_LONGEST_NGRAM, _FEWEST_NGRAMS = 8, 30


def kneser_ney_bits(train: Text, test: Text, n_words: int, order: int) -> float:
    """Bits a token, sentence ends included, of the interpolated model with three discounts an order."""
    size = n_words + 1

    def grams(text: Text) -> Ints:
        padded = np.insert(text.words.astype(np.int64), np.repeat(text.sentence_offsets, order - 1), n_words)
        windows = np.lib.stride_tricks.sliding_window_view(padded, order)
        return (
            windows[(windows[:, -1] < n_words) | (windows[:, -2] < n_words)] @ size ** np.arange(order)[::-1]
        )

    def looked_up(keys: Ints, values: np.ndarray, asked: Ints) -> np.ndarray:
        at = np.minimum(np.searchsorted(keys, asked), len(keys) - 1)
        return np.where(keys[at] == asked, values[at], 0)

    levels, asked = [np.unique(grams(train), return_counts=True)], grams(test)
    for n in range(order - 1, 0, -1):
        levels.append(np.unique(levels[-1][0] % size**n, return_counts=True))
    chances = np.full(len(asked), 1 / size)
    for n, (keys, counts) in enumerate(reversed(levels), 1):
        rare = np.bincount(np.minimum(counts, 5), minlength=6) + 1.0
        first = rare[1] / (rare[1] + 2 * rare[2])
        discounts = np.array(
            [0, *(np.clip(k - (k + 1) * first * rare[k + 1] / rare[k], 0, k) for k in (1, 2, 3))]
        )
        given_up, (contexts, rows) = (
            discounts[np.minimum(counts, 3)],
            np.unique(keys // size, return_inverse=True),
        )
        totals, spare = (
            looked_up(contexts, np.bincount(rows, w), asked % size**n // size) for w in (counts, given_up)
        )
        kept = looked_up(keys, counts - given_up, asked % size**n)
        chances = np.where(totals > 0, (kept + spare * chances) / np.maximum(totals, 1), chances)
    return float(-np.log2(chances).sum() / len(test.words))


class Brackets:
    """A treebank's brackets, with positions that count words alone."""

    def __init__(self, trees: Sequence[colligate.Tree]) -> None:
        is_word = np.array([tag != "PUNCT" for tree in trees for tag in tree.tags])
        self.firsts, self.before = offsets_of([len(tree.words) for tree in trees]), offsets_of(is_word)
        self.sentences = rows_of(self.firsts)[is_word]
        self.words = np.unique([w.lower() for tree in trees for w in tree.words], return_inverse=True)[1][
            is_word
        ]
        spans = [
            (o + c.start, o + c.end) for o, t in zip(self.firsts, trees, strict=False) for c in t.constituents
        ]
        starts, ends = self.before[np.array(spans)].T
        # The farthest end of a bracket from each position, and the earliest start of one to it.
        self._reach, self._origin = np.arange(len(self.words) + 1), np.arange(len(self.words) + 1)
        np.maximum.at(self._reach, starts, ends)
        np.minimum.at(self._origin, ends, starts)

    def crossing(self, starts: Ints, ends: Ints) -> np.ndarray:
        crosses = np.zeros(len(starts), bool)
        for step in range(1, int((ends - starts).max(initial=0))):
            inner = np.minimum(starts + step, ends)
            crosses |= (inner < ends) & ((self._reach[inner] > ends) | (self._origin[inner] < starts))
        return crosses

    def ngram_rates(self, lengths: Ints) -> np.ndarray:
        """The share of recurring n-grams of each length that cross; if few recur, that of shorter ones."""
        rates = [0.0, 0.0]
        for n in range(2, _LONGEST_NGRAM + 1):
            starts = np.flatnonzero(self.sentences[: 1 - n] == self.sentences[n - 1 :])
            _, same, counts = np.unique(
                span_keys(self.words, starts, starts + n), return_inverse=True, return_counts=True
            )
            starts = starts[counts[same] > 1]
            rates.append(
                self.crossing(starts, starts + n).mean() if len(starts) > _FEWEST_NGRAMS else rates[-1]
            )
        return np.array(rates)[np.minimum(lengths, _LONGEST_NGRAM)]
