"""`Grammar`: constructions with their code, run over a text shard by shard."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple, TypeVar

import numpy as np

from colligate.base.arrays import Floats, Ints
from colligate.base.threads import Jobs, spread
from colligate.grammar.analysis import CHEAPEST, Choices, Weights, analyse, bits
from colligate.grammar.code import Code, Counts, estimate, unigram_counts
from colligate.grammar.construction import MOST_GROWN_SLOTS, Construction, Level, Slot, Words
from colligate.grammar.labels import Labels, Paths
from colligate.grammar.lattice import Lattice
from colligate.grammar.matcher import Matcher
from colligate.grammar.preferences import Tally
from colligate.grammar.text import SHARDS_A_TASK, Text
from colligate.lexicon.lexicon import Lexicon

Result = TypeVar("Result")


class Expectation(NamedTuple):
    counts: Counts
    losses: Floats
    """For each construction, the bits that the text would lose without it."""


@dataclass(frozen=True, eq=False, repr=False)
class Grammar:
    labels: Labels
    constructions: Sequence[Construction]
    counts: Counts

    @classmethod
    def empty(cls, lexicon: Lexicon, sentences: int, headed: bool = False) -> "Grammar":
        """The grammar without constructions, whose code is the unigram code."""
        labels = Labels(lexicon, headed)
        return cls(labels, (), unigram_counts(labels, sentences))

    @property
    def lexicon(self) -> Lexicon:
        return self.labels.lexicon

    @cached_property
    def code(self) -> Code:
        return estimate(self.counts, self.labels, self.constructions, self.matcher.paths)

    @cached_property
    def cheapest(self) -> Weights:
        return Weights.of(self.code, CHEAPEST)

    @cached_property
    def matcher(self) -> Matcher:
        return Matcher(self.labels, self.constructions)

    @cached_property
    def alphabet(self) -> list[Slot]:
        """The slots that candidates are made of: one for each label, and then one for each idiom."""
        idioms = [self.labels.path(c) for c in self.constructions if c.level == "idiom"]
        fused = [Words(tuple(self.lexicon.words[word] for word in idiom)) for idiom in idioms]
        return [*self.labels.slots, *fused]

    def paths(self, sequences: Ints) -> Paths:
        """Of rows of indices into the alphabet, padded with -1."""
        n = len(self.labels)
        singles = Paths(np.arange(n + 1), np.arange(n))
        return singles.plus(Paths.of(map(self.labels.of_slot, self.alphabet[n:]))).joined(sequences)

    def sequences(self, constructions: Sequence[Construction]) -> Ints:
        """Rows of indices into the alphabet, padded with -1."""
        numbers = {slot: number for number, slot in enumerate(self.alphabet)}
        rows = [
            [numbers[slot] for slot in c.slots] + [-1] * (MOST_GROWN_SLOTS - len(c.slots))
            for c in constructions
        ]
        return np.array(rows, np.int32).reshape(-1, MOST_GROWN_SLOTS)

    def construction(self, sequence: Ints, level: Level) -> Construction:
        return Construction(tuple(self.alphabet[slot] for slot in sequence.tolist() if slot >= 0), level)

    def extended(self, candidates: Sequence[Construction], uses: Floats | float = 0) -> "Grammar":
        """Add candidates as pieces, with a first guess at their use."""
        added = np.zeros((len(candidates), self.labels.n_roles))
        added[:, 0] = uses
        counts = self.counts._replace(constructions=np.concatenate([self.counts.constructions, added]))
        return Grammar(self.labels, [*self.constructions, *candidates], counts)

    def select(self, numbers: Ints) -> "Grammar":
        """Only these constructions, in this order."""
        places, n = np.full(len(self.constructions), -1), len(self.labels)
        places[numbers] = np.arange(len(numbers))
        counts = self.counts._replace(
            constructions=self.counts.constructions[numbers],
            preferences=self.counts.preferences.renumbered(places, np.arange(n), n),
        )
        return Grammar(self.labels, [self.constructions[number] for number in numbers], counts)

    def map(self, function: Callable[[Lattice, int], Result], text: Text, jobs: Jobs) -> Iterator[Result]:
        return self.matcher.map(function, text, jobs)

    def spread(
        self,
        function: Callable[[Lattice], Result],
        text: Text,
        jobs: Jobs,
        shards: Sequence[tuple[int, int]] = (),
    ) -> Iterator[Result]:
        """As `map`, but on the cluster if there is one."""
        matcher, parts = self.matcher, (text.part(*shard) for shard in shards or text.shards())
        return spread(lambda part: function(matcher.lattice(part)), parts, jobs, SHARDS_A_TASK)

    def bits(self, text: Text, jobs: Jobs, weights: Weights | None = None) -> float:
        """What `text` costs under the code: by default, in its cheapest analyses."""
        return sum(
            self.spread(partial(bits, weights or self.cheapest), text, jobs), self.code.end * text.n_sentences
        )

    def expect(self, text: Text, jobs: Jobs, weights: Weights | None = None) -> Expectation:
        """The choices of the analyses of `text`."""
        code, tally = self.code, Tally()
        words, uses = np.zeros(code.words.shape), np.zeros(code.constructions.shape)
        losses = np.zeros(len(uses))
        for part in self.spread(partial(_choices, weights or self.cheapest), text, jobs):
            np.add.at(words.ravel(), part.cells, part.cell_counts)
            uses += part.uses
            losses += part.losses
            if not self.labels.headed:
                tally.add(part.keys, part.key_counts)
        preferences = tally.preferences(self.labels, code.own.first_slots)
        return Expectation(Counts(words, uses, text.n_sentences, preferences), losses)


def _choices(weights: Weights, lattice: Lattice) -> Choices:
    return analyse(lattice, weights).choices
