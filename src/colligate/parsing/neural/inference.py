"""Making a backbone, and reading trees off it."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from colligate.base.arrays import Arrays, Floats, Ints, batches, ranges
from colligate.parsing.distances import Span, split_at_all_widest, split_at_widest, split_by_layers
from colligate.parsing.heads import choose_heads
from colligate.parsing.neural.backbone import Backbone
from colligate.parsing.neural.layout import Layout
from colligate.parsing.neural.machine import Machine
from colligate.parsing.neural.recipe import STRUCTFORMER, Recipe
from colligate.parsing.neural.structformer import StructFormer
from colligate.parsing.neural.tree_transformer import TreeTransformer


def new_backbone(recipe: Recipe, vocabulary: int) -> Backbone:
    return (StructFormer if recipe.backbone == STRUCTFORMER else TreeTransformer)(recipe, vocabulary)


def saved_backbone(recipe: Recipe, vocabulary: int, weights: Arrays, device: torch.device) -> Backbone:
    with Machine(device).seeded(0):
        backbone = new_backbone(recipe, vocabulary)
    backbone.load_state_dict({name: torch.tensor(array) for name, array in weights.items()}, assign=True)
    return backbone.to(device).eval()


@torch.inference_mode()
def find_spans(backbone: Backbone, recipe: Recipe, ids: Ints, offsets: Ints) -> Ints:
    """(spans, 2): the constituents of two or more words, as ranges of `ids`, in no order."""
    found: list[Span] = []
    for sentences, tokens, layout in _batches(backbone, ids, offsets):
        distances = backbone.distances(tokens, layout).cpu().numpy()
        edges = zip(offsets[sentences].tolist(), layout.offsets[:-1], layout.offsets[1:], strict=True)
        for origin, start, end in edges:
            if end - start - recipe.lead > 1:
                first = origin + recipe.lead
                found += [
                    (first + i, first + j)
                    for i, j in _decode(distances[:, start + recipe.lead : end - 1], recipe)
                ]
    return np.array(found, np.int64).reshape(-1, 2)


@torch.inference_mode()
def find_heads(backbone: Backbone, ids: Ints, offsets: Ints) -> tuple[Ints, Floats]:
    """For each word, the position of its parent, or -1 for a root; and its height."""
    assert isinstance(backbone, StructFormer)
    heads, heights = np.zeros(len(ids), np.int64), np.zeros(len(ids), np.float32)
    for sentences, tokens, layout in _batches(backbone, ids, offsets):
        parents, structure = backbone.parents(tokens, layout)
        assert structure.heights is not None
        heights[ranges(offsets[sentences], offsets[sentences + 1])] = structure.heights.cpu().numpy()
        for table, start, end in zip(
            parents.cpu().numpy(), offsets[sentences], offsets[sentences + 1], strict=True
        ):
            chosen = choose_heads(table[: end - start, : end - start], heights[start:end])
            heads[start:end] = np.where(chosen < 0, -1, chosen + start)
    return heads, heights


def _decode(distances: Floats, recipe: Recipe) -> list[Span]:
    if recipe.decoder == "layers":
        return split_by_layers(distances.tolist(), recipe.split_threshold, recipe.descent_threshold)
    merged = distances.mean(0).tolist()
    return split_at_all_widest(merged, recipe.slack) if recipe.decoder == "flat" else split_at_widest(merged)


def _batches(backbone: Backbone, ids: Ints, offsets: Ints) -> Iterator[tuple[Ints, Tensor, Layout]]:
    """Sentences of like length together."""
    lengths = np.diff(offsets)
    for sentences in batches(np.argsort(lengths, kind="stable"), lengths, backbone.batch_tokens):
        layout = Layout(lengths[sentences], backbone.embedding.weight.device)
        yield sentences, layout.tensor(ids[ranges(offsets[sentences], offsets[sentences + 1])]), layout
