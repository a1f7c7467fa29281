"""What the writing says about spans: punctuation, paired marks, hyphens, clitics and runs of capitals."""

from typing import NamedTuple

import numpy as np

from colligate.base.arrays import Floats, Ints
from colligate.base.kernels import kernel
from colligate.corpus.characters import HYPHENS
from colligate.corpus.corpus import Corpus
from colligate.parsing.words import EDGE, JOIN, PAUSE, Words

# All weights are on the scale of a marginal, which is 1 for a span that every teacher is sure of.
_MARK_TO_MARK, _PAST_A_MARK = 0.3, -0.3
_WHOLE_PAIR, _ACROSS_A_PAIR, _OUT_OF_A_PAIR = 0.5, -0.9, -0.6
_COMPOUND, _DASHED, _CLITIC, _NAME = 1.0, 0.6, 1.0, 0.35
_PRONOUN_RANK, _PRONOUN_LETTERS = 200, 4

_LINKS = HYPHENS | {"/"}
_PAIRS = ["()", "[]", "{}", "（）", "「」", "『』", "“”", "„“", "„”", "«»", "»«", '""', ("``", "''")]
_CLOSERS = {opener: {b for a, b in _PAIRS if a == opener} for opener, _ in _PAIRS}


class Cues(NamedTuple):
    """For each gap between words, the text's two ends included."""

    gaps: Ints
    ties: Floats
    """How much it costs a span to start or end there."""
    pairs: Ints
    """(gaps, 2): where the innermost pair of marks around the next word opens and closes, or 0."""


def ties_of(corpus: Corpus, words: Words) -> Floats:
    fold = corpus.orthography.fold
    capital = corpus.where(lambda form: form[0].isupper())[words.positions]
    clitic = corpus.where(lambda form: form[0] in "'’")[words.positions]
    short = corpus.where(lambda form: len(fold(form)) <= _PRONOUN_LETTERS)[words.positions]
    gaps, distances = words.gaps[1:-1], np.diff(words.positions)
    linked = corpus.where(_LINKS.__contains__)[words.positions[:-1] + 1] & (distances == 2)
    # After a pronoun, a clitic is more often a verb, which belongs with what follows.
    leans = clitic[1:] & ~(short & (words.keys < _PRONOUN_RANK))[:-1]
    named = capital[:-1] & capital[1:]
    kinds = [gaps == EDGE, gaps == JOIN, linked, distances > 1, leans, named]
    ties = np.zeros(len(words.gaps), np.float32)
    ties[1:-1] = np.select(kinds, [0, _COMPOUND, _DASHED, 0, _CLITIC, _NAME])
    return ties


def paired_marks(corpus: Corpus) -> Ints:
    """(pairs, 2): the positions of brackets or quotes that match within a sentence, inner ones first."""
    fold, marks = corpus.orthography.fold, {mark for pair in _PAIRS for mark in pair}
    places = np.flatnonzero(corpus.where(lambda form: fold(form) in marks))
    pairs, unclosed, current = [], list[tuple[int, str]](), -1
    for place, sentence in zip(places.tolist(), corpus.sentence_of(places).tolist(), strict=True):
        mark = fold(corpus.forms[corpus.tokens[place]])
        if sentence != current:
            unclosed, current = [], sentence
        if unclosed and mark in _CLOSERS[unclosed[-1][1]]:
            pairs.append((unclosed.pop()[0], place))
        elif mark in _CLOSERS:
            unclosed.append((place, mark))
    return np.array(pairs, np.int64).reshape(-1, 2)


@kernel
def cue_scores(cues: Cues, starts: Ints, n: int, backwards: bool) -> Floats:
    """(stretches, n, n + 1): how much the writing favours each span of the `n` words from each start."""
    gaps, ties, pairs = cues
    scores = np.zeros((len(starts), n, n + 1), np.float32)
    for s in range(len(starts)):
        for i in range(n - 1):
            start, passes = starts[s] + i, False
            opens = i == 0 or gaps[start] >= PAUSE
            for j in range(i + 2, n + 1):
                end = starts[s] + j
                passes |= gaps[end - 1] >= PAUSE
                closes = j == n or gaps[end] >= PAUSE
                score = _MARK_TO_MARK * (opens and closes) - ties[start] - ties[end]
                score += _PAST_A_MARK * (passes and not (opens if backwards else closes))
                # The pairs around the first word and the last.
                low, high, last_low, last_high = (
                    pairs[start, 0],
                    pairs[start, 1],
                    pairs[end - 1, 0],
                    pairs[end - 1, 1],
                )
                if low == start and high == end:
                    score += _WHOLE_PAIR
                elif (low < start < high < end) or (start < last_low and end < last_high):
                    score += _ACROSS_A_PAIR
                elif low == start < high < end and not backwards:
                    score += _OUT_OF_A_PAIR
                scores[s, i, j] = score
    return scores
