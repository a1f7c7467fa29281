"""StructFormer (Shen et al., 2020): a convolutional parser, whose dependencies gate the attention."""

from functools import partial

import torch
from torch import Tensor, nn
from torch.nn.functional import layer_norm, linear

from colligate.parsing.neural.backbone import Backbone, Layer, Structure
from colligate.parsing.neural.convolution import Convolution
from colligate.parsing.neural.dependency import calibration, parents
from colligate.parsing.neural.layout import FAR, Layout
from colligate.parsing.neural.recipe import Recipe


class StructFormer(Backbone):
    def __init__(self, recipe: Recipe, vocabulary: int) -> None:
        super().__init__()
        width, self._recipe = recipe.width, recipe
        self.embedding = nn.Embedding(vocabulary, width)
        self.positions = nn.Embedding(recipe.longest, width) if recipe.positions else None
        self.convolutions = nn.ModuleList(
            Convolution(width, recipe.kernel) for _ in range(recipe.parser_layers)
        )
        self.height_in, self.height_out = nn.Linear(width, width), nn.Linear(width, 1)
        self.distance_in, self.distance_out = nn.Linear(2 * width, width), nn.Linear(width, 1)
        self.log_scales = nn.Parameter(torch.zeros(2))
        self.relations = nn.Parameter(0.1 * torch.randn(recipe.layers, recipe.heads, 2 + recipe.siblings))
        layers = [Layer(recipe, nn.LayerNorm, nn.LeakyReLU()) for _ in range(recipe.layers)]
        self.layers = nn.ModuleList(layers)
        self.finish = nn.Sequential(nn.LayerNorm(width), nn.Dropout(recipe.dropout))
        self.output_bias = nn.Parameter(torch.zeros(vocabulary))
        for table in filter(None, (self.embedding, self.positions)):
            nn.init.uniform_(table.weight, -0.1, 0.1)
        for layer in layers:
            nn.init.zeros_(layer.into.bias)
            nn.init.zeros_(layer.out.bias)

    def forward(self, ids: Tensor, layout: Layout, wanted: Tensor) -> tuple[Tensor, Structure]:
        x = self.embedding(ids)
        parent, structure = self._parents(x, layout)
        relations = [parent, parent.mT]
        if self._recipe.siblings:
            relations.append((parent @ parent.mT) * (1 - torch.eye(layout.shape[1], device=layout.device)))
        stacked = torch.stack(relations, 1).flatten(2)
        mixtures = (
            self.relations.softmax(2)
            if self._recipe.relation_weights == "softmax"
            else self.relations.sigmoid()
        )
        if self.positions:
            x = x + self.positions(layout.places)
        for layer, mixture in zip(self.layers, mixtures, strict=True):
            gate = partial(_gated, mixture.expand(len(stacked), -1, -1) @ stacked)
            x = layer(x, layout, gate, wanted if layer is self.layers[-1] else None)
        return self.finish(x), structure

    def logits(self, states: Tensor) -> Tensor:
        return linear(states, self.embedding.weight, self.output_bias)

    def distances(self, ids: Tensor, layout: Layout) -> Tensor:
        return self._distances(self._contexts(self.embedding(ids), layout), layout)[None]

    def parents(self, ids: Tensor, layout: Layout) -> tuple[Tensor, Structure]:
        """(sentences, longest, longest): for each word, the probability of each parent."""
        return self._parents(self.embedding(ids), layout)

    def _contexts(self, x: Tensor, layout: Layout) -> Tensor:
        for convolution in self.convolutions:
            x = _squashed(convolution(x, layout))
        return x

    def _distances(self, contexts: Tensor, layout: Layout) -> Tensor:
        pairs = torch.cat([contexts, contexts.roll(-1, 0)], 1)
        return _scalar(self.distance_out, self.distance_in(pairs)).masked_fill(layout.is_last, FAR)

    def _parents(self, x: Tensor, layout: Layout) -> tuple[Tensor, Structure]:
        contexts = self._contexts(x, layout)
        heights = _scalar(self.height_out, self.height_in(contexts))
        tall, far = layout.pad(heights, -FAR), layout.pad(self._distances(contexts, layout), FAR)
        excess = calibration(far, tall, layout.lengths)
        # As published, a training batch is calibrated as a whole. A parse must not depend on its batch.
        far = far - (excess.amax() if self.training else excess[:, None])
        alpha, beta = self.log_scales.exp()
        return parents(far, tall, alpha, beta), Structure(layout.unpad(far)[None], heights)


def _squashed(x: Tensor) -> Tensor:
    return layer_norm(x, x.shape[-1:]).tanh()


def _scalar(out: nn.Linear, x: Tensor) -> Tensor:
    """Never in bfloat16, where distances would tie."""
    with torch.autocast(x.device.type, enabled=False):
        return out(_squashed(x.to(out.weight.dtype)))[:, 0]


def _gated(relation: Tensor, scores: Tensor) -> Tensor:
    return relation.view(scores.shape) * scores.sigmoid()
