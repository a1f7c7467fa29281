"""Tree Transformer (Wang et al., 2019): links between neighbours, which strengthen layer by layer."""

import math
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn.functional import layer_norm, linear, pad

from colligate.parsing.neural.backbone import Backbone, Layer, Structure
from colligate.parsing.neural.layout import FAR, Layout
from colligate.parsing.neural.recipe import Recipe

_TINY = 1e-9
_LARGEST_ACTIVATION = 1 << 21  # numbers; at four times as many, parsing takes 40% longer


class TreeTransformer(Backbone):
    def __init__(self, recipe: Recipe, vocabulary: int) -> None:
        super().__init__()
        width, self._lowest = recipe.width, recipe.lowest_layer
        self.batch_tokens = min(self.batch_tokens, max(_LARGEST_ACTIVATION // recipe.feed_forward, 1))
        self.embedding, self.drop = nn.Embedding(vocabulary, width), nn.Dropout(recipe.dropout)
        self.links = nn.ModuleList(_Links(width) for _ in range(recipe.layers))
        self.layers = nn.ModuleList(Layer(recipe, _Norm, nn.GELU()) for _ in range(recipe.layers))
        self.finish, self.output = _Norm(width), nn.Linear(width, vocabulary)
        for name, weight in self.named_parameters():
            if weight.dim() > 1 and not name.endswith("into.weight"):  # three matrices, which `Layer` starts
                nn.init.xavier_uniform_(weight)

    def forward(self, ids: Tensor, layout: Layout, wanted: Tensor) -> tuple[Tensor, Structure]:
        x, links, distances = self._climb(ids, layout)
        return self.finish(self.layers[-1](x, layout, partial(_weigh, links, layout), wanted)), Structure(
            distances
        )

    def logits(self, states: Tensor) -> Tensor:
        return self.output(states)

    def distances(self, ids: Tensor, layout: Layout) -> Tensor:
        return self._climb(ids, layout)[2]

    def _climb(self, ids: Tensor, layout: Layout) -> tuple[Tensor, Tensor, Tensor]:
        """The input and the links of the last layer, and the distances of those that are read."""
        x = self.embedding(ids)
        width = x.shape[1]
        turns = torch.exp(torch.arange(0, width, 2, device=x.device) * (-math.log(10_000) / width))
        angles = torch.arange(layout.shape[1], device=x.device)[:, None] * turns
        x = self.drop(
            x * math.sqrt(width) + torch.stack([angles.sin(), angles.cos()], 2).flatten(1)[layout.places]
        )
        links = [x.new_zeros(len(x))]
        for linker, layer in zip(self.links, self.layers, strict=True):
            links.append(links[-1] + (1 - links[-1]) * linker(x, layout))
            if layer is not self.layers[-1]:
                x = layer(x, layout, partial(_weigh, links[-1], layout), None)
        distances = 1 - torch.stack(links[1 + self._lowest :])
        return x, links[-1], distances.masked_fill(layout.is_last | (layout.places == 0), FAR)


def constituent_prior(links: Tensor) -> Tensor:
    """`[s, i, j]`: the product of the links between two tokens. As published, 0 where `i == j`."""
    logs = pad(torch.log(links + _TINY).cumsum(1), (1, -1))
    above = (logs[:, None, :] - logs[:, :, None]).clamp(max=0).exp().triu(1)
    return above + above.mT


def _weigh(links: Tensor, layout: Layout, scores: Tensor) -> Tensor:
    if not layout.is_full:
        scores = scores.masked_fill(layout.is_padding[:, None, None, :], -FAR)
    return constituent_prior(layout.pad(links))[:, None] * scores.softmax(3)


class _Norm(nn.LayerNorm):
    """Divides by the unbiased standard deviation."""

    def forward(self, input: Tensor) -> Tensor:
        gain = self.weight * math.sqrt(1 - 1 / input.shape[-1])
        return layer_norm(input, self.normalized_shape, gain, self.bias, 1e-12)


class _Links(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm, self.query = _Norm(width), nn.Linear(width, width)
        self.key = nn.Linear(width, width, bias=False)  # a bias would cancel between the two neighbours

    def forward(self, x: Tensor, layout: Layout) -> Tensor:
        """For each token, the geometric mean of its attention to the next and the next one's to it."""
        x, key = self.norm(x), self.key.weight
        # A softmax over two neighbours is the logistic of a difference, so the two projections make one.
        probes = linear(x, key.T @ self.query.weight, self.query.bias @ key)
        lean = (probes * (x.roll(-1, 0) - x.roll(1, 0))).sum(1) / (x.shape[1] / 2)
        lean = lean.masked_fill(layout.places == 0, FAR).masked_fill(layout.is_last, -FAR)
        return torch.sqrt(lean.sigmoid() * (-lean).sigmoid().roll(-1) + _TINY)
