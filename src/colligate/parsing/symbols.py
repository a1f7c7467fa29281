"""A few hundred symbols in place of a vocabulary, so that a small model meets each often."""

import numpy as np

from colligate.base.arrays import Ints
from colligate.lexicon.exchange import cluster, count_pairs
from colligate.parsing.words import EDGE, Words

_LEAST_OWN_COUNT = 20


def symbols_of(words: Words, n_keys: int, n_own: int, n_classes: int) -> Ints:
    """For each key, its symbol. The commonest words stand for themselves, and the rest for their class."""
    symbols = cluster(
        count_pairs(words.keys, np.flatnonzero(words.gaps == EDGE), n_keys),
        np.zeros(n_keys, np.int64),
        n_classes,
    )
    own = np.flatnonzero(np.bincount(words.keys)[:n_own] >= _LEAST_OWN_COUNT)
    symbols[own] = n_classes + own
    return np.unique(symbols, return_inverse=True)[1].astype(np.int32)
