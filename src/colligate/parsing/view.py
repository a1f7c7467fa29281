"""`View`: a corpus as the teachers read it, with its heads first."""

import unicodedata
from dataclasses import dataclass

import numpy as np

from colligate.base.arrays import Floats, Ints
from colligate.corpus.corpus import Corpus
from colligate.corpus.spans import Spans
from colligate.parsing.cues import Cues, cue_scores, paired_marks, ties_of
from colligate.parsing.parser import Constituents
from colligate.parsing.words import SPACE, Keys, Words


@dataclass(frozen=True, eq=False, repr=False)
class View:
    """A currency sign and the amount after it are one word here."""

    words: Words
    cues: Cues
    backwards: bool
    _written: Words
    _cuts: Ints
    """The gaps of `_written` that are gaps here, in rising order."""

    @classmethod
    def of(cls, corpus: Corpus, keys: Keys, backwards: bool) -> "View":
        written, step = keys.words(corpus), -1 if backwards else 1
        sign = corpus.where(lambda form: unicodedata.category(form[0]) == "Sc" and len(form) == 1)[
            written.positions
        ]
        after_amount = np.roll(corpus.where(lambda form: form[0].isdigit())[written.positions], 1)
        leads = sign & ~np.roll(sign, -1) & (written.gaps[1:] == SPACE)
        leads &= ~after_amount | (written.gaps[:-1] > SPACE)
        cuts = np.flatnonzero(np.append(True, ~leads))
        lasts = cuts[1:] - 1
        words = Words(
            written.positions[lasts][::step], written.keys[lasts][::step], written.gaps[cuts][::step].copy()
        )
        cues = Cues(
            words.gaps, ties_of(corpus, written)[cuts][::step].copy(), np.zeros((len(cuts), 2), np.int64)
        )
        view = cls(words, cues, backwards, written, cuts)
        for low, high in view.in_words(Spans(*paired_marks(corpus).T))[::-1].tolist():
            cues.pairs[low:high] = low, high
        return view

    def scores(self, starts: Ints, n: int) -> Floats:
        return cue_scores(self.cues, np.ascontiguousarray(starts), n, self.backwards)

    def in_words(self, spans: Spans) -> Ints:
        """(spans, 2): ranges of tokens as ranges of these words."""
        found = np.searchsorted(self._cuts, np.searchsorted(self._written.positions, np.column_stack(spans)))
        return len(self.words.keys) - found[:, ::-1] if self.backwards else found

    def in_corpus(self, spans: Ints, confidences: Floats) -> Constituents:
        signs = self._cuts[:-1][np.diff(self._cuts) > 1]
        found = self._cuts[len(self.words.keys) - spans[:, ::-1] if self.backwards else spans]
        return self._written.in_corpus(
            np.concatenate([found, signs[:, None] + [0, 2]]), np.append(confidences, np.ones(len(signs)))
        )
