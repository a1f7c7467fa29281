"""Binary trees that need no parser, to set a parser's score against."""

from collections.abc import Iterator

import numpy as np

from colligate.base.arrays import Bools, Ints, rows_of
from colligate.evaluation.alignment import Nodes
from colligate.parsing.distances import spans_of_gaps


def baselines(gold: Nodes, offsets: Ints, wanted: Bools) -> Iterator[tuple[str, Ints]]:
    """The keys of the spans of the `wanted` sentences, whose words have these `offsets`.

    The random tree splits at independent uniform distances. The oracle is a binarised gold tree.
    """
    n, sentences = offsets[-1], rows_of(offsets)
    gaps = np.flatnonzero(wanted[sentences] & (np.diff(sentences, append=-1) == 0))
    lone = offsets[:-1][wanted & (np.diff(offsets) == 1)]
    depths = np.cumsum(np.bincount(gold.starts, minlength=n) - np.bincount(gold.ends - 1, minlength=n))
    kinds = {
        "left_branching": gaps,
        "right_branching": -gaps,
        "random": np.random.RandomState([1]).random_sample(len(gaps)),
        "oracle": -depths[gaps],  # the fewer brackets over a gap, the wider
    }
    for name, widths in kinds.items():
        distances = np.full(n - 1, np.inf)
        distances[gaps] = widths
        starts, ends = spans_of_gaps(distances)
        yield name, np.append((starts << 32 | ends)[gaps], lone << 32 | lone + 1)
