"""The order of a constructicon: the most telling first."""

import numpy as np

from colligate.base.arrays import Floats, Ints
from colligate.grammar.construction import Words
from colligate.grammar.grammar import Grammar

_FRAGMENT_WORTH = 0.25
_LEAST_ANCHOR, _MOST_ANCHOR, _MOST_OPEN = 3, 18, 2
_SAMENESS = 0.4


def ranked(grammar: Grammar, bits: Floats, wholeness: Floats) -> Ints:
    """A construction tells much if it saves many bits, is a whole phrase, has fixed words that are not the
    commonest, and has open slots too. Each tells less for those before it in its category."""
    lexicon, constructions = grammar.lexicon, grammar.constructions
    surprise = np.log2(lexicon.counts.sum() / np.maximum(lexicon.counts, 1)) * ~lexicon.punctuation
    fixed = [[slot for slot in c.slots if isinstance(slot, Words)] for c in constructions]
    anchors = [sum(surprise[lexicon.ids[word]] for slot in row for word in slot.words) for row in fixed]
    open_slots = [len(c.slots) - len(row) for c, row in zip(constructions, fixed, strict=True)]
    worth = np.sqrt(bits) * (_FRAGMENT_WORTH + wholeness)
    worth *= (_LEAST_ANCHOR + np.minimum(anchors, _MOST_ANCHOR)) * (1 + np.minimum(open_slots, _MOST_OPEN))
    groups = np.array([grammar.labels.fed(c) for c in constructions], np.int64)
    order = np.lexsort((-worth, groups))
    worth[order] /= (1 + np.arange(len(order)) - np.searchsorted(groups[order], groups[order])) ** _SAMENESS
    return np.argsort(-worth, kind="stable")
