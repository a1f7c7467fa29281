"""`Layout`: where the sentences of a batch lie.

Tokens are held end to end, as (tokens, ...), so that no matrix product is spent on padding. Only what relates
two words of a sentence is padded, to (sentences, longest, ...).
"""

from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from colligate.base.arrays import Ints, offsets_of, rows_of

FAR = 1e9
"""The distance at a sentence's edge. Finite, so that it can be multiplied by 0."""


class Layout:
    def __init__(self, lengths: Ints, device: torch.device) -> None:
        self.device, self.offsets = device, offsets_of(lengths)
        self.shape = (len(lengths), int(lengths.max()))
        self.rows = rows_of(self.offsets)
        self._lengths, self._places = lengths, np.arange(len(self.rows)) - self.offsets[self.rows]
        self.is_full = bool(lengths.min() == lengths.max())

    def tensor(self, array: np.ndarray) -> Tensor:
        return torch.as_tensor(array, device=self.device)

    @cached_property
    def places(self) -> Tensor:
        """For each token, its place in its sentence."""
        return self.tensor(self._places)

    @cached_property
    def is_last(self) -> Tensor:
        return self.tensor(self._places == self._lengths[self.rows] - 1)

    @cached_property
    def lengths(self) -> Tensor:
        return self.tensor(self._lengths)

    @cached_property
    def is_padding(self) -> Tensor:
        return self.tensor(np.arange(self.shape[1]) >= self._lengths[:, None])

    @cached_property
    def _cells(self) -> Tensor:
        return self.tensor(self.rows * self.shape[1] + self._places)

    def pad(self, flat: Tensor, fill: float = 0) -> Tensor:
        if not self.is_full:
            blank = flat.new_full((self.shape[0] * self.shape[1], *flat.shape[1:]), fill)
            flat = blank.index_copy_(0, self._cells, flat)
        return flat.view(*self.shape, *flat.shape[1:])

    def unpad(self, padded: Tensor) -> Tensor:
        flat = padded.flatten(0, 1)
        return flat if self.is_full else flat.index_select(0, self._cells)
