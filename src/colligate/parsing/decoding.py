"""The binary tree whose spans have the greatest total score."""

import numpy as np

from colligate.base.arrays import Floats, Ints
from colligate.base.kernels import kernel


@kernel
def best_trees(scores: Floats) -> Ints:
    """`scores[s, i, j]` scores span `[i, j)`. Returns (sentences, n - 1, 2): the spans, in preorder."""
    batch, n, _ = scores.shape
    spans = np.zeros((batch, n - 1, 2), np.int64)
    best, split = np.zeros((n, n + 1)), np.zeros((n, n + 1), np.int64)
    for s in range(batch):
        for width in range(2, n + 1):
            for i in range(n - width + 1):
                j, total = i + width, -np.inf
                split[i, j] = i + 1
                for k in range(i + 1, j):
                    if best[i, k] + best[k, j] > total:
                        total, split[i, j] = best[i, k] + best[k, j], k
                best[i, j] = total + scores[s, i, j]
        # A subtree of w words has w - 1 spans, which tells where each child's are written.
        spans[s, 0, 1] = n
        for node in range(n - 1):
            i, j = spans[s, node, 0], spans[s, node, 1]
            k = split[i, j]
            if k - i > 1:
                spans[s, node + 1, 0], spans[s, node + 1, 1] = i, k
            if j - k > 1:
                spans[s, node + k - i, 0], spans[s, node + k - i, 1] = k, j
    return spans
