"""The binary tree whose spans have the greatest total score."""

import numpy as np

from colligate.base.arrays import Floats, Ints
from colligate.base.kernels import kernel


@kernel
def best_trees(scores: Floats) -> Ints:
    """`scores[s, i, j]` scores span `[i, j)`. Returns (sentences, n - 1, 2): the spans, in preorder."""
    batch, n, _ = scores.shape
    spans = np.zeros((batch, n - 1, 2), np.int64)
    # The best totals are kept twice, so that a span's splits lie in two rows.
    by_start, by_end = np.zeros((n, n + 1)), np.zeros((n + 1, n))
    for s in range(batch):
        for width in range(2, n + 1):
            for i in range(n - width + 1):
                j, total = i + width, -np.inf
                for k in range(np.uint64(i + 1), np.uint64(j)):  # unsigned, which spares a check
                    total = max(total, by_start[i, k] + by_end[j, k])
                by_start[i, j] = by_end[j, i] = total + scores[s, i, j]
        # A subtree of w words has w - 1 spans, which tells where each child's are written.
        spans[s, 0, 1] = n
        for node in range(n - 1):
            i, j = spans[s, node, 0], spans[s, node, 1]
            k = i + 1
            for other in range(i + 2, j):
                if by_start[i, other] + by_end[j, other] > by_start[i, k] + by_end[j, k]:
                    k = other
            if k - i > 1:
                spans[s, node + 1, 0], spans[s, node + 1, 1] = i, k
            if j - k > 1:
                spans[s, node + k - i, 0], spans[s, node + k - i, 1] = k, j
    return spans
