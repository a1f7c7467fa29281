"""`Spans`: stretches of a corpus, such as its phrases or its constituents."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from colligate.base.arrays import Ints


class Spans(NamedTuple):
    """Half-open ranges of positions, each inside one sentence."""

    starts: Ints
    ends: Ints

    @classmethod
    def joined(cls, parts: Iterable[ArrayLike]) -> "Spans":
        """Each part holds starts and ends."""
        return cls(*np.concatenate([np.zeros((2, 0), np.int64), *parts], axis=1))
