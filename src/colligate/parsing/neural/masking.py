"""Choosing the words that a masked language model must guess."""

from typing import NamedTuple

import numpy as np

from colligate.base.arrays import Bools, Ints, ranges
from colligate.parsing.neural.recipe import Recipe
from colligate.parsing.neural.vocabulary import Vocabulary

NO_TARGET = -100  # what PyTorch's cross-entropy passes over


class Masked(NamedTuple):
    ids: Ints
    """What the model is shown."""
    kept: Bools
    """For each original token, whether it has a place in `ids`."""
    wanted: Bools
    """For each of `ids`, whether the model guesses there."""
    targets: Ints
    """For each guess its word; or under `span` masking a row of words, then the end token and `NO_TARGET`."""


def local_places(spans: Ints, n_words: int, most_words: int) -> Ints:
    """For each word, its place from 1 in the largest constituent of at most `most_words`, or else 0."""
    short = spans[spans[:, 1] - spans[:, 0] <= most_words]
    places, inside = np.zeros(n_words, np.int64), ranges(short[:, 0], short[:, 1])
    np.maximum.at(places, inside, inside + 1 - np.repeat(short[:, 0], short[:, 1] - short[:, 0]))
    return places


def choose(ids: Ints, local: Ints, recipe: Recipe, unknown: int, rng: np.random.Generator) -> Bools:
    """Where `local` is 0 throughout, every kind of masking is the plain kind."""
    draws, protections = rng.random((2, len(ids)))
    eligible = recipe.mask_unknown | (ids != unknown)
    firsts = np.arange(len(ids)) - np.maximum(local - 1, 0)
    if recipe.masking in ("phrase", "span"):
        return (draws[firsts] < recipe.mask_rate) & (eligible | (local > 0))
    return (draws < recipe.mask_rate) & eligible & ~((local > 0) & (protections[firsts] < recipe.protection))


def hide(
    ids: Ints, chosen: Bools, recipe: Recipe, vocabulary: Vocabulary, rng: np.random.Generator
) -> Masked:
    """Each chosen word becomes the mask or a random word, or stays."""
    shown, targets = ids.copy(), ids[chosen]
    draws, others = rng.random(len(targets)), rng.integers(vocabulary.mask, size=len(targets))
    fates = [draws < recipe.random_share, draws < recipe.random_share + recipe.kept_share]
    shown[chosen] = np.select(fates, [others, targets], vocabulary.mask)
    return Masked(shown, np.ones(len(ids), bool), chosen, targets)


def collapse(ids: Ints, chosen: Bools, local: Ints, recipe: Recipe, vocabulary: Vocabulary) -> Masked:
    """Each chosen phrase or word becomes one mask. The start token serves as the end token too."""
    follows = chosen & (local > 1)
    rows = np.cumsum(~follows[chosen]) - 1
    sizes = np.bincount(rows)
    targets = np.full((len(sizes), recipe.local_words + 1), NO_TARGET)
    targets[rows, np.maximum(local[chosen] - 1, 0)] = ids[chosen]
    targets[np.arange(len(sizes)), sizes] = vocabulary.start
    return Masked(np.where(chosen, vocabulary.mask, ids)[~follows], ~follows, chosen[~follows], targets)
