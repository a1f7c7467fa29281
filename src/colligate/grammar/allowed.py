"""Which slots of the alphabet the default learner's candidates may have."""

import numpy as np

from colligate.base.arrays import Bools
from colligate.grammar.grammar import Grammar
from colligate.lexicon.lexicon import RARE

_SAME_AS_ITS_WORD = 0.95
_CLOSED_BITS = 2


def every_slot(grammar: Grammar) -> Bools:
    """All but the rare-word symbol, and classes that are in effect a word or a finer class."""
    lexicon, allowed = grammar.lexicon, np.ones(len(grammar.alphabet), bool)
    lone = lexicon.counts[:, None] >= _SAME_AS_ITS_WORD * lexicon.class_counts[lexicon.classes]
    lone[RARE] = False
    classes = grammar.labels.of_words[:, 1:3]
    allowed[RARE] = allowed[grammar.labels.none] = allowed[classes[lone]] = False
    # Each pair of a coarse and a fine class that share a word.
    pairs = np.unique(classes, axis=0)
    twins = (np.bincount(pairs.ravel())[pairs] == 1).all(axis=1)
    allowed[pairs[twins, 1]] = False
    return allowed


def broad_slots(grammar: Grammar) -> Bools:
    """The slots of a frame: function words, open coarse classes, tags, categories and idioms.

    Function words are those of a closed class: one whose words behave so differently that the fine classes
    all but name them. Two samples of a language agree on these words far better than on their classes.
    """
    labels, lexicon, allowed = grammar.labels, grammar.lexicon, every_slot(grammar)
    coarse, counts = lexicon.classes[:, 0], np.maximum(lexicon.counts, 1)
    given_coarse, given_fine = (
        np.bincount(coarse, counts * np.log2(np.maximum(sizes / counts, 1))) / np.bincount(coarse, counts)
        for sizes in lexicon.class_counts[lexicon.classes].T
    )
    closed = given_fine <= np.minimum(given_coarse / 2, _CLOSED_BITS)
    closed[coarse[RARE]] = False
    allowed[: labels.first_class] &= closed[coarse]
    allowed[labels.first_class : labels.first_category] &= np.pad(
        ~closed, (0, lexicon.n_classes - len(closed))
    )
    allowed[labels.first_domain : labels.first_tag] = False
    return allowed
