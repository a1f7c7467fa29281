"""A convolution along each sentence, with zeros beyond its ends."""

from functools import cache

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import linear, pad

from colligate.base.arrays import Floats
from colligate.parsing.neural.layout import Layout

_BLOCK = 32
_LEAST_WORK = 1 << 26  # tokens x width x width, below which the transform costs more than it saves


class Convolution(nn.Module):
    """The weight is (out, kernel x in). A linear layer of that shape starts as a convolution does."""

    def __init__(self, width: int, kernel: int) -> None:
        super().__init__()
        start = nn.Linear(kernel * width, width)
        self.weight, self.bias = start.weight, start.bias
        self._kernel = kernel

    def forward(self, x: Tensor, layout: Layout) -> Tensor:
        """Sentences are laid end to end, with just enough zeros between them."""
        reach, (n, width) = self._kernel // 2, x.shape
        places = layout.tensor(np.arange(n) + reach * layout.rows)
        stream = x.new_zeros(n + reach * (layout.shape[0] + 1), width).index_copy_(0, places + reach, x)
        exact_cpu = x.is_cpu and not torch.is_autocast_enabled("cpu")
        if exact_cpu and n * width * width >= _LEAST_WORK and 5 <= self._kernel <= _BLOCK // 2:
            return self._by_frequency(stream).index_select(0, places) + self.bias
        windows = stream.flatten().unfold(0, self._kernel * width, width).index_select(0, places)
        return linear(windows, self.weight, self.bias)

    def _by_frequency(self, stream: Tensor) -> Tensor:
        """Overlap-save. A kernel of 9 takes 2 products of full width a token, and not 9."""
        of_inputs, of_weights, to_outputs = (stream.new_tensor(m) for m in _transforms(self._kernel))
        hop, width = len(to_outputs), stream.shape[1]
        blocks = pad(stream, (0, 0, 0, hop - 1)).unfold(0, _BLOCK, hop).permute(2, 0, 1).flatten(1)
        taps = self.weight.view(width, self._kernel, width).transpose(0, 1).flatten(1)
        inputs, weights = (
            (a @ b).view(len(a), -1, width) for a, b in ((of_inputs, blocks), (of_weights, taps))
        )
        outputs = to_outputs @ (inputs @ weights.mT).flatten(1)
        return outputs.view(hop, -1, width).transpose(0, 1).flatten(0, 1)


@cache
def _transforms(kernel: int) -> tuple[Floats, Floats, Floats]:
    """Real matrices B, G and A such that `A @ ((B @ block) * (G @ taps))` correlates a block with the taps.

    They are the discrete Fourier transform and its inverse, with each complex product (a + ib)(c + id) made
    of three real ones: (a + b)c, a(d - c) and b(c + d).
    """
    angles = 2 * np.pi / _BLOCK * np.outer(np.arange(_BLOCK // 2 + 1), np.arange(_BLOCK))
    cos, sin = np.cos(angles), np.sin(angles)
    of_inputs = np.concatenate([cos - sin, cos, -sin])
    of_weights = np.concatenate([cos, sin - cos, cos + sin])[:, :kernel]
    share = np.full((len(angles), 1), 2 / _BLOCK)
    share[[0, -1]] /= 2
    to_outputs = np.concatenate([share * (cos - sin), -share * sin, -share * cos])[:, : _BLOCK - kernel + 1]
    needed = np.minimum(np.abs(of_inputs).max(1), np.abs(to_outputs).max(1)) > 1e-9
    return of_inputs[needed], of_weights[needed], to_outputs[needed].T
