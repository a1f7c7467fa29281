"""What training minimises: the cost of the masked words, and in the warm-up that of breaking phrases."""

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from colligate.parsing.neural.backbone import Backbone, Structure
from colligate.parsing.neural.feed import Batch
from colligate.parsing.neural.layout import Layout
from colligate.parsing.neural.masking import NO_TARGET
from colligate.parsing.neural.recipe import Recipe


class Objective(nn.Module):
    def __init__(self, backbone: Backbone, recipe: Recipe) -> None:
        super().__init__()
        self.backbone, self._heights = backbone, recipe.warm_up_heights
        self.speller = _Speller(recipe) if recipe.masking == "span" else None

    def forward(self, batch: Batch, phrase_weight: float) -> Tensor:
        layout = Layout(batch.lengths, self.backbone.embedding.weight.device)
        targets = layout.tensor(batch.targets)
        states, structure = self.backbone(layout.tensor(batch.ids), layout, layout.tensor(batch.wanted))
        if self.speller and targets.dim() == 2 and len(targets):
            spelled = self.speller(states, self.backbone.embedding(targets[:, :-1].clamp(min=0)))
            states, targets = spelled[targets != NO_TARGET], targets[targets != NO_TARGET]
        loss = batch.target_weight * cross_entropy(
            self.backbone.logits(states), targets.flatten(), reduction="sum"
        )
        if phrase_weight and len(batch.phrases):
            losses = phrase_losses(structure, layout.tensor(batch.phrases), self._heights)
            loss = loss + phrase_weight * (losses * layout.tensor(batch.phrase_weights)).sum()
        return loss


def phrase_losses(structure: Structure, phrases: Tensor, heights: str) -> Tensor:
    """For each phrase, how far what is inside it exceeds the distances at its edges (Gu et al., 2022).

    What is inside is its distances, or where the backbone has them its heights: `all` of them, all but the
    tallest (`child`), or all but the last (`literal`).
    """
    starts, ends = phrases.T
    inside, reading = structure.distances, "literal"
    if structure.heights is not None:
        inside, reading = structure.heights[None], heights
    places = starts[:, None] + torch.arange(int((ends - starts).max()), device=starts.device)
    values = inside[:, places.clamp(max=inside.shape[1] - 1)]
    # The gap before a sentence is the one after the sentence before it, or after the batch's last.
    left, right = structure.distances[:, starts - 1, None], structure.distances[:, ends - 1, None]
    hinges = ((values - left).relu() + (values - right).relu()) / 2
    hinges = hinges * (places < ends[:, None] - int(reading == "literal"))
    totals = hinges.sum(2) - hinges.amax(2) if reading == "child" else hinges.sum(2)
    return totals.mean(0) / (ends - starts - int(reading != "all"))


class _Speller(nn.Module):
    """One decoder layer that spells out the words behind a mask, each from the true ones before it."""

    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        self.places = nn.Parameter(0.1 * torch.randn(recipe.local_words + 1, recipe.width))
        self.layer = nn.TransformerDecoderLayer(
            recipe.width, recipe.heads, recipe.feed_forward, recipe.dropout, batch_first=True
        )

    def forward(self, states: Tensor, words: Tensor) -> Tensor:
        inputs = torch.cat([states[:, None], words], 1) + self.places
        causal = nn.Transformer.generate_square_subsequent_mask(len(self.places), states.device)
        return self.layer(inputs, states[:, None], tgt_mask=causal, tgt_is_causal=True)
