"""How each short span of a text sits in a parser's trees, which tells whole phrases from fragments."""

import numpy as np

from colligate.base.arrays import Bools, Floats, Ints
from colligate.base.kernels import kernel
from colligate.parsing.parser import Constituents

WHOLE, RAGGED, WORST = 0, 1, 255
"""A span is a constituent, or is one or a single word but for punctuation at its edges. Any higher fit is
the parser's confidence in the surest bracket that the span crosses, out of `WORST`."""

WIDEST = 24
"""A longer span has the worst fit."""

_UNSURE = 0.75  # for a parser that gives no confidence
_GUESSING, _SURE = 0.4, 0.9


def fits_of(sentence_offsets: Ints, marks: Bools, trees: Constituents | None) -> Ints:
    """(tokens, WIDEST): the fit of the span from each token, by its length less one.

    `marks` are the tokens that are punctuation. The trees are binary, so what crosses none is one of theirs.
    """
    fits = np.zeros((len(marks), WIDEST), np.uint8)
    if trees is not None:
        starts, ends, confidences = trees
        sureness = np.maximum(np.nan_to_num(confidences, nan=_UNSURE) * WORST, RAGGED + 1).astype(np.uint8)
        sentences = np.searchsorted(sentence_offsets, starts, side="right")
        _cross(starts, ends, sentence_offsets[sentences - 1], sentence_offsets[sentences], sureness, fits)
    _trim(marks, fits)
    return fits


def fit_bits(crossing: float, ragged: float) -> Floats:
    """What each fit costs. Crossing a doubtful bracket is cheap, since the span may be a run of sisters."""
    bits = crossing * np.maximum(np.arange(WORST + 1) / WORST - _GUESSING, 0) / (_SURE - _GUESSING)
    bits[RAGGED] = ragged
    return bits


def fit_of(fits: Ints, starts: Ints, ends: Ints) -> Ints:
    return np.where(ends - starts > WIDEST, WORST, fits[starts, np.minimum(ends - starts, WIDEST) - 1])


@kernel
def _cross(starts: Ints, ends: Ints, firsts: Ints, lasts: Ints, sureness: Ints, fits: Ints) -> None:
    for k in range(len(starts)):
        start, end = starts[k], ends[k]
        for i in range(max(firsts[k], start - WIDEST), start):
            for width in range(start - i, min(end - i - 1, WIDEST)):
                fits[i, width] = max(fits[i, width], sureness[k])
        for i in range(max(start + 1, end - WIDEST), end):
            for width in range(end - i, min(lasts[k] - i, WIDEST)):
                fits[i, width] = max(fits[i, width], sureness[k])


@kernel
def _trim(marks: Bools, fits: Ints) -> None:
    """A span with punctuation at an edge fits as it would without."""
    for i in range(len(marks) - 1, -1, -1):
        for width in range(min(WIDEST, len(marks) - i)):
            if marks[i]:
                fits[i, width] = max(RAGGED, fits[i + 1, width - 1] if width else 0)
            elif marks[i + width]:
                fits[i, width] = max(RAGGED, fits[i, width - 1])
