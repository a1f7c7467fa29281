"""The training text, cut into sentences that fit, and the phrases that lie in them."""

from dataclasses import dataclass

import numpy as np

from colligate.base.arrays import Ints, offsets_of, ranges
from colligate.base.errors import InputError
from colligate.base.progress import log
from colligate.corpus.corpus import Corpus
from colligate.corpus.spans import Spans
from colligate.parsing.neural.recipe import Recipe
from colligate.parsing.neural.vocabulary import Vocabulary
from colligate.parsing.words import EDGE, cut_up


@dataclass(frozen=True, eq=False, repr=False)
class Lessons:
    vocabulary: Vocabulary
    ids: Ints
    """All the sentences, end to end, each after its start token if the backbone has one."""
    offsets: Ints
    phrases: Ints
    """(phrases, 2): ranges of `ids`, in order."""
    phrase_offsets: Ints
    """For each sentence, its rows of `phrases`."""

    @classmethod
    def of(cls, corpus: Corpus, phrases: Spans, vocabulary: Vocabulary, recipe: Recipe) -> "Lessons":
        words = vocabulary.words(corpus)
        units = words.runs(EDGE)
        lengths = units[:, 1] - units[:, 0]
        if recipe.drop_above:
            units = units[lengths <= recipe.drop_above]
            units[:, 1] = np.minimum(units[:, 1], units[:, 0] + recipe.longest)
            if lost := lengths.sum() - np.diff(units).sum():
                log.info("The parser leaves out %s words of long sentences, as published.", f"{lost:,}")
        else:
            units = np.unique(cut_up(words, units, recipe.longest)[0], axis=0)
        if np.diff(units).max(initial=0) < 3:
            raise InputError(
                "the corpus has no usable sentence of 3 or more words, so there are no trees to learn; "
                "check the reading with `colligate tokens`, or use --parser none."
            )
        ids, offsets = laid_out(words.keys, units, recipe.lead, vocabulary)

        found = np.unique(np.searchsorted(words.positions, np.column_stack(phrases)), axis=0)
        rows = np.searchsorted(units[:, 0], found[:, 0], side="right") - 1
        fits = (rows >= 0) & (found[:, 1] <= units[rows, 1]) & (found[:, 1] - found[:, 0] > 1)
        found, rows = found[fits], rows[fits]
        found += (offsets[rows] + recipe.lead - units[rows, 0])[:, None]
        return cls(vocabulary, ids, offsets, found, offsets_of(np.bincount(rows, minlength=len(units))))


def laid_out(keys: Ints, units: Ints, lead: int, vocabulary: Vocabulary) -> tuple[Ints, Ints]:
    """The symbols of the ranges `units` of `keys`, each after `lead` start tokens, and their offsets."""
    ids = vocabulary.symbols[keys[ranges(units[:, 0] - lead, units[:, 1])]].astype(np.int64)
    offsets = offsets_of(units[:, 1] - units[:, 0] + lead)
    if lead:
        ids[offsets[:-1]] = vocabulary.start
    return ids, offsets
