"""Which end of a phrase rule is its head."""

import numpy as np

from colligate.base.arrays import Ints

_HEAD_SHARE = 2 / 3  # of all words; in the published table it is about that

PUBLISHED_RANKS = {tag: rank for rank, tag in enumerate(["SCONJ", "VERB", "ADP", "PROPN", "NOUN", "PRON"])}
"""The lowest wins. The other tags are never heads."""

UNIVERSAL_TAGS = frozenset(
    [
        *PUBLISHED_RANKS,
        "ADJ",
        "ADV",
        "AUX",
        "CCONJ",
        "CONJ",
        "DET",
        "INTJ",
        "NUM",
        "PART",
        "PUNCT",
        "SYM",
        "X",
    ]
)


def head_side(first: int | None, last: int | None) -> int | None:
    """0 or -1, from the ranks of the two ends; None if neither can be a head."""
    if last is None:
        return None if first is None else 0
    return 0 if first is not None and first < last else -1


def learn_ranks(labels: Ints, words: Ints) -> dict[int, int]:
    """Ranks for tags or classes that no table lists, from the label and the word of each token.

    The more varied a label's words, the better its rank, so content words are heads and lend a phrase their
    domain. The least varied labels are never heads.
    """
    pairs, counts = np.unique(labels.astype(np.int64) << 32 | words, return_counts=True)
    names, owners = np.unique(pairs >> 32, return_inverse=True)
    sizes = np.bincount(owners, counts)
    shares = counts / sizes[owners]
    order = np.argsort(np.bincount(owners, shares * np.log(shares)), kind="stable")
    n_heads = np.searchsorted(np.cumsum(sizes[order]), _HEAD_SHARE * len(labels)) + 1
    return {int(label): rank for rank, label in enumerate(names[order[:n_heads]])}
