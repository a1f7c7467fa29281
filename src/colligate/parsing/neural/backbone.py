"""`Backbone`: a masked language model that yields syntactic distances, and the layer it is made of."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

from torch import Tensor, nn

from colligate.parsing.neural.layout import Layout
from colligate.parsing.neural.recipe import Recipe


class Structure(NamedTuple):
    distances: Tensor
    """(layers, tokens): of the gap after each token. `FAR` after a start token and after a last word."""
    heights: Tensor | None = None
    """(tokens,), on the scale of the distances."""


class Backbone(nn.Module, ABC):
    embedding: nn.Embedding
    batch_tokens: int = 1 << 12
    """How many are parsed at once."""

    @abstractmethod
    def forward(self, ids: Tensor, layout: Layout, wanted: Tensor) -> tuple[Tensor, Structure]:
        """The final states of the `wanted` tokens, and the structure of all."""

    @abstractmethod
    def logits(self, states: Tensor) -> Tensor:
        """Over the vocabulary."""

    @abstractmethod
    def distances(self, ids: Tensor, layout: Layout) -> Tensor:
        """Only what a tree is read from, up to a constant."""


class Layer(nn.Module):
    """A pre-norm transformer layer, whose attention weights are the backbone's affair."""

    def __init__(self, recipe: Recipe, norm: Callable[[int], nn.Module], activation: nn.Module) -> None:
        super().__init__()
        width, self._heads = recipe.width, recipe.heads
        self.norm, self.into, self.out = norm(width), nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.drop, self.drop_weights = nn.Dropout(recipe.dropout), nn.Dropout(recipe.attention_dropout)
        self.feed = nn.Sequential(
            norm(width),
            nn.Linear(width, recipe.feed_forward),
            activation,
            nn.Dropout(recipe.dropout),
            nn.Linear(recipe.feed_forward, width),
        )
        for projection in (*self.into.weight.detach().chunk(3), self.out.weight):
            nn.init.xavier_uniform_(projection)

    def forward(
        self, x: Tensor, layout: Layout, weigh: Callable[[Tensor], Tensor], wanted: Tensor | None
    ) -> Tensor:
        """`weigh` turns scores, (sentences, heads, longest, longest), into weights."""
        padded = layout.pad(self.into(self.norm(x)).view(len(x), 3, self._heads, -1))
        queries, keys, values = padded.permute(2, 0, 3, 1, 4).contiguous()
        weights = self.drop_weights(weigh(queries * queries.shape[-1] ** -0.5 @ keys.mT))
        mixed = layout.unpad((weights @ values).transpose(1, 2).flatten(2))
        if wanted is not None:  # the rest of a last layer is of no use to the other tokens
            x, mixed = x.index_select(0, wanted), mixed.index_select(0, wanted)
        x = x + self.drop(self.out(mixed))
        return x + self.drop(self.feed(x))
