"""The code that scores a grammar. It is a true one: the words could be rebuilt from it.

A sentence is a run of pieces and then an end mark, all drawn from one distribution. A piece is a single
word or a construct. A construct also pays for the word in each class slot, and for each constituent
slot it pays for the construction that fills it and for that one's own slots.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from colligate.base.arrays import Floats
from colligate.grammar.construction import Construction
from colligate.lexicon.lexicon import Lexicon

_SMOOTHING = 0.5


class Code(NamedTuple):
    """Costs in bits."""

    words: Floats
    """(words, 3): as a piece, as the filler of its coarse class, and as the filler of its fine class."""
    constructions: Floats
    """(constructions, 2): as a piece, and as the filler of its category."""
    end: float


class Counts(NamedTuple):
    """How often each choice of a `Code` is made."""

    words: Floats
    constructions: Floats
    sentences: int


def estimate(counts: Counts, lexicon: Lexicon, constructions: Sequence[Construction]) -> Code:
    """The code that suits `counts`. Smoothing leaves every choice possible."""
    words, uses = counts.words + _SMOOTHING, counts.constructions + _SMOOTHING / 100
    pieces = words[:, 0].sum() + uses[:, 0].sum() + counts.sentences
    word_totals = np.bincount(lexicon.classes.ravel(), words[:, 1:].ravel())[lexicon.classes]
    categories = np.array([0 if c.category is None else c.category + 1 for c in constructions], np.int64)
    return Code(
        np.log2(np.column_stack([np.full(len(words), pieces), word_totals]) / words),
        np.log2(
            np.column_stack([np.full(len(uses), pieces), np.bincount(categories, uses[:, 1])[categories]])
            / uses
        ),
        math.log2(pieces / counts.sentences),
    )


def unigram_counts(lexicon: Lexicon, sentences: int) -> Counts:
    """The counts of the empty grammar, whose code is the baseline."""
    return Counts(np.repeat(lexicon.counts[:, None], 3, axis=1).astype(float), np.zeros((0, 2)), sentences)
