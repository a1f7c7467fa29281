"""Semantic domains: clusters of word vectors."""

import warnings

import numpy as np
from threadpoolctl import threadpool_limits

from colligate.lexicon.lexicon import Domains, Lexicon
from colligate.lexicon.vectors import Vectors

_CENTRAL_WORDS = 12


def find_domains(vectors: Vectors, lexicon: Lexicon, count: int, seed: int) -> Domains:
    """k-means, on the vectors as they are. The domain with the most tokens is 0."""
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning

    words, values = vectors
    with threadpool_limits(1), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        means = KMeans(min(count, len(words)), random_state=seed % 2**32).fit(
            values
        )  # threads would round otherwise
    found = np.unique(means.labels_, return_inverse=True)[1]  # equal vectors can leave a cluster empty
    counts = lexicon.counts[words]
    found = np.argsort(np.argsort(-np.bincount(found, counts), kind="stable"))[found]
    of_words = np.full(len(lexicon.words), -1, np.int32)
    of_words[words] = found

    # Rare words' vectors have moved little, and lie near every centre, so frequency counts too.
    directions = values - values.mean(axis=0)
    directions /= np.maximum(np.linalg.norm(directions, axis=1, keepdims=True), 1e-9)
    central = []
    for domain in range(found.max() + 1):
        members = np.flatnonzero(found == domain)
        weights = np.log1p(counts[members])
        closeness = directions[members] @ (weights @ directions[members])
        order = members[np.argsort(-closeness * weights, kind="stable")]
        central.append([lexicon.words[word] for word in words[order[:_CENTRAL_WORDS]]])
    return Domains(of_words, central)
