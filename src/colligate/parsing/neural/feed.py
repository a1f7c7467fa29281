"""`Feed`: the masked batch of each step. It follows from the seed and the step, so that a run can resume."""

import math
from typing import NamedTuple

import numpy as np

from colligate.base.arrays import Bools, Floats, Ints, batches, offsets_of, ranges
from colligate.parsing.neural.lessons import Lessons
from colligate.parsing.neural.masking import NO_TARGET, choose, collapse, hide
from colligate.parsing.neural.recipe import Recipe

_TIES, _EPOCH, _STEP = range(3)  # separate streams of random numbers


class Batch(NamedTuple):
    """One process's share of a step's sentences. Its losses add up over the processes to the step's."""

    ids: Ints
    lengths: Ints
    wanted: Ints
    """The positions at which the model guesses."""
    targets: Ints
    target_weight: float
    phrases: Ints
    """(phrases, 2): ranges of the unmasked tokens."""
    phrase_weights: Floats


class Feed:
    def __init__(self, lessons: Lessons, recipe: Recipe, seed: int) -> None:
        self._lessons, self._recipe, self._seed = lessons, recipe, seed
        self._lengths = np.diff(lessons.offsets)
        self.cursor = 0
        """The next sentence, where they are taken in file order."""
        self.local: Ints | None = None
        """From stage 3 on, the `local_places` of all the tokens."""
        if recipe.batch_sentences:
            asked = np.sum(1 - (1 - recipe.mask_rate) ** self._lengths)
            self.epoch_steps = math.ceil(asked / recipe.batch_sentences)
        else:
            order = np.lexsort((self._rng(_TIES, 0).random(len(self._lengths)), self._lengths))
            self._batches = batches(order, self._lengths, recipe.batch_tokens)
            self.epoch_steps = len(self._batches)

    def batch(self, step: int, rank: int = 0, processes: int = 1) -> Batch:
        recipe, lessons, rng = self._recipe, self._lessons, self._rng(_STEP, step)
        sentences, chosen = self._in_order(rng) if recipe.batch_sentences else self._by_length(step, rng)
        ids, local = self._tokens(sentences)
        if recipe.masking == "span" and self.local is not None:
            masked = collapse(ids, chosen, local, recipe, lessons.vocabulary)
        else:
            masked = hide(ids, chosen, recipe, lessons.vocabulary, rng)

        # A process with no sentence of its own takes the first, at no weight, for it must keep in step.
        first, last = (len(sentences) * r // processes for r in (rank, rank + 1))
        first, last, weight = (first, last, 1.0) if last > first else (0, 1, 0.0)
        offsets = offsets_of(masked.kept)[offsets_of(self._lengths[sentences])][first : last + 1]
        guesses = offsets_of(masked.wanted)[offsets]
        own = sentences[first:last]
        counts = lessons.phrase_offsets[own + 1] - lessons.phrase_offsets[own]
        phrases = lessons.phrases[ranges(lessons.phrase_offsets[own], lessons.phrase_offsets[own + 1])]
        return Batch(
            masked.ids[offsets[0] : offsets[-1]],
            np.diff(offsets),
            np.flatnonzero(masked.wanted[offsets[0] : offsets[-1]]),
            masked.targets[guesses[0] : guesses[-1]],
            weight / max(int(np.count_nonzero(masked.targets != NO_TARGET)), 1),
            phrases + np.repeat(offsets[:-1] - offsets[0] - lessons.offsets[own], counts)[:, None],
            (weight / len(sentences) / np.repeat(counts, counts)).astype(np.float32),
        )

    def _by_length(self, step: int, rng: np.random.Generator) -> tuple[Ints, Bools]:
        epoch, turn = divmod(step, self.epoch_steps)
        sentences = self._batches[self._rng(_EPOCH, epoch).permutation(self.epoch_steps)[turn]]
        return sentences, self._choose(sentences, rng)

    def _in_order(self, rng: np.random.Generator) -> tuple[Ints, Bools]:
        """A sentence in which nothing is masked is passed over."""
        sentences, choices = list[int](), list[Bools]()
        while len(sentences) < self._recipe.batch_sentences:
            chosen = self._choose(np.array([self.cursor]), rng)
            if chosen.any():
                sentences.append(self.cursor)
                choices.append(chosen)
            self.cursor = (self.cursor + 1) % len(self._lengths)
            if not self.cursor and not sentences:  # perhaps nothing can be masked
                return np.array([0]), np.zeros(self._lengths[0], bool)
        return np.array(sentences), np.concatenate(choices)

    def _choose(self, sentences: Ints, rng: np.random.Generator) -> Bools:
        return choose(*self._tokens(sentences), self._recipe, self._lessons.vocabulary.unknown, rng)

    def _tokens(self, sentences: Ints) -> tuple[Ints, Ints]:
        places = ranges(self._lessons.offsets[sentences], self._lessons.offsets[sentences + 1])
        return self._lessons.ids[places], np.zeros_like(places) if self.local is None else self.local[places]

    def _rng(self, stream: int, number: int) -> np.random.Generator:
        return np.random.default_rng((self._seed, stream, number))
