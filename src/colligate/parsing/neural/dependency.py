"""StructFormer's distribution over parents (Shen et al., 2020).

Distances and heights are (sentences, longest). A distance is `FAR` after the last word and on padding, and a
height is `-FAR` on padding.
"""

import torch
from torch import Tensor
from torch.nn.functional import pad

from colligate.parsing.neural.layout import FAR

_LEAST_EXPONENT = -300.0  # the gradient squares the inverse of its exponential, which float64 must hold


def calibration(distances: Tensor, heights: Tensor, lengths: Tensor) -> Tensor:
    """For each sentence, how far its distances must fall so that no part of it is cut off from the rest."""
    place = torch.arange(distances.shape[1], device=distances.device)
    edges = torch.minimum(pad(distances[:, :-1], (1, 0), value=FAR)[:, :, None], distances[:, None, :])
    last = lengths[:, None, None] - 1
    is_part = (place[:, None] <= place) & (place <= last) & ((place[:, None] > 0) | (place < last))
    return torch.where(is_part, edges - _running_maxima(heights), 0).amax((1, 2)).relu()


def parents(distances: Tensor, heights: Tensor, alpha: Tensor, beta: Tensor) -> Tensor:
    """`[s, i, j]`: the probability that `j` heads the smallest constituent that holds `i` and is not its own.

    The definition sums over both edges of that constituent for each `i` and `j`. Only the edge beyond `j` is
    bound by `j`, so the other is summed out first, and time is cubic rather than quartic.
    """
    between = pad(_running_maxima(distances).triu(), (1, -1))  # the widest gap between two words
    eye = torch.eye(distances.shape[1], dtype=torch.bool, device=distances.device)
    inside = (alpha * (heights[:, :, None] - between - between.mT)).double().sigmoid().masked_fill(eye, 1)
    left = (inside - pad(inside, (1, -1))).tril()
    right = (inside - pad(inside, (-1, 1))).triu()

    powers = (beta * (heights - heights.amax(1, keepdim=True).detach())).double()
    powers = powers.clamp(min=_LEAST_EXPONENT).exp()[:, None, :]
    totals = powers.expand_as(inside).triu().cumsum(2)
    shares = (totals + torch.ones_like(totals[0]).tril(-1)).reciprocal().triu()
    before = (left * (right @ shares.mT)).cumsum(2).tril(-1)
    after = (right * (left @ shares)).flip(2).cumsum(2).flip(2).triu(1)
    return (powers * (before + after)).to(distances.dtype)


def _running_maxima(values: Tensor) -> Tensor:
    """`[s, l, r]`: the greatest of `values[s, l : r + 1]`, for `l <= r`."""
    place = torch.arange(values.shape[1], device=values.device)
    return torch.where(place[:, None] <= place, values[:, None, :], -FAR).cummax(2).values
