"""Trees from syntactic distances. `distances[k]` belongs to the gap after word `k`; wider splits higher."""

from collections.abc import Sequence

import numpy as np

from colligate.base.arrays import Floats, Ints
from colligate.base.kernels import kernel

Span = tuple[int, int]


def split_at_widest(distances: Sequence[float]) -> list[Span]:
    """The spans that come of splitting again and again at the widest gap, the leftmost of equals."""
    starts, ends = spans_of_gaps(np.array(distances, float))
    return list(zip(starts.tolist(), ends.tolist(), strict=True)) or [(0, 1)]


@kernel
def spans_of_gaps(distances: Floats) -> Ints:
    """The starts, and the ends, of the span that each gap splits."""
    n, top = len(distances), 0
    spans, waiting = np.empty((2, n), np.int64), np.empty(n, np.int64)
    for gap in range(n):
        while top and distances[waiting[top - 1]] < distances[gap]:
            top -= 1
            spans[1, waiting[top]] = gap + 1
        spans[0, gap], spans[1, gap] = waiting[top - 1] + 1 if top else 0, n + 1
        waiting[top], top = gap, top + 1
    return spans


def split_at_all_widest(distances: Sequence[float], slack: float) -> list[Span]:
    """As above, but cutting at once at every gap within `slack` of the widest (Shen et al., 2020)."""
    spans = [(0, len(distances) + 1)]
    for start, end in spans:  # grows as it goes
        least, left = max(distances[start : end - 1]) - slack, start
        for cut in range(start + 1, end + 1):
            if cut == end or distances[cut - 1] >= least:
                if cut - left > 1:
                    spans.append((left, cut))
                left = cut
    return spans


def split_by_layers(layers: Sequence[Sequence[float]], split: float, descent: float) -> list[Span]:
    """The tree of Wang et al. (2019), from each layer's distances, lowest layer first. It may be flat.

    A link is 1 less a distance. A span is cut at its weakest link, in the highest layer where that is no
    stronger than `split`. A side whose links all exceed `descent` goes on from the layer below.
    """
    nodes = [(0, len(layers[0]) + 1, len(layers) - 1)]
    for start, end, top in nodes:  # grows as it goes
        for layer in range(top, -1, -1) if end - start > 2 else ():
            distances = layers[layer]
            widest = max(distances[start : end - 1])
            if 1 - widest <= split:
                cut = distances.index(widest, start) + 1
                for i, j in ((start, cut), (cut, end)):
                    if j - i > 1:
                        tight = 1 - max(distances[i : j - 1]) > descent
                        nodes.append((i, j, max(layer - tight, 0)))
                break
    return [node[:2] for node in nodes]
