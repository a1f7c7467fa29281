"""How firmly a text supports each construction: whether it would still pay in resamples of the documents."""

import numpy as np

from colligate.base.arrays import Floats, Ints
from colligate.corpus.corpus import Corpus

_FEWEST_DOCUMENTS, _BLOCKS_WITHOUT, _MOST_BLOCKS, _RESAMPLES = 10, 20, 400, 200


def blocks_of(corpus: Corpus) -> Ints:
    """The sentence at which each block starts, and then the number of sentences.

    A block is a document, or a run of them if they are many. A few documents are cut into equal blocks.
    """
    edges = np.unique(corpus.document_offsets)
    if len(edges) <= _FEWEST_DOCUMENTS:
        return np.unique(np.linspace(0, corpus.n_sentences, _BLOCKS_WITHOUT + 1).astype(np.int64))
    return np.unique(
        edges[np.linspace(0, len(edges) - 1, min(len(edges), _MOST_BLOCKS + 1)).round().astype(int)]
    )


def support(saved: Floats, costs: Floats) -> Floats:
    """`saved` is (blocks, constructions). The share of resamples in which each saves more than it costs."""
    n = len(saved)
    draws = np.random.default_rng(0).multinomial(n, np.full(n, 1 / n), _RESAMPLES)
    return (draws @ saved > costs).mean(axis=0)
