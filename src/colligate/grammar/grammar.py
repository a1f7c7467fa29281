"""`Grammar`: constructions with their code, run over a text shard by shard."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np

from colligate.base.arrays import Floats, Ints, shards
from colligate.base.threads import map_shards
from colligate.corpus.corpus import Corpus
from colligate.grammar.analysis import CHEAPEST, analyse
from colligate.grammar.code import Code, Counts, estimate, unigram_counts
from colligate.grammar.construction import Construction
from colligate.grammar.labels import Labels
from colligate.grammar.matcher import Lattice, Matcher
from colligate.lexicon.lexicon import Lexicon

Result = TypeVar("Result")

_SHARD_TOKENS = 1 << 14  # a lattice this long stays in the processor's cache


class Text(NamedTuple):
    """A corpus as a lexicon sees it."""

    words: Ints
    sentence_offsets: Ints

    @classmethod
    def of(cls, corpus: Corpus, lexicon: Lexicon) -> "Text":
        return cls(lexicon.encode(corpus.forms)[corpus.tokens], corpus.sentence_offsets)

    @property
    def n_sentences(self) -> int:
        return len(self.sentence_offsets) - 1

    def shards(self) -> list[tuple[int, int]]:
        return list(shards(self.sentence_offsets, _SHARD_TOKENS))


class Expectation(NamedTuple):
    bits: float
    counts: Counts
    losses: Floats
    """For each construction, the bits that the text would lose without it."""


@dataclass(frozen=True, eq=False, repr=False)
class Grammar:
    labels: Labels
    constructions: Sequence[Construction]
    counts: Counts

    @classmethod
    def empty(cls, lexicon: Lexicon, sentences: int) -> "Grammar":
        """The grammar without constructions, whose code is the unigram code."""
        return cls(Labels(lexicon), (), unigram_counts(lexicon, sentences))

    @property
    def lexicon(self) -> Lexicon:
        return self.labels.lexicon

    @cached_property
    def code(self) -> Code:
        return estimate(self.counts, self.lexicon, self.constructions)

    @cached_property
    def matcher(self) -> Matcher:
        return Matcher(self.labels, self.constructions)

    def select(self, numbers: Ints) -> "Grammar":
        """Only these constructions, in this order."""
        counts = self.counts._replace(constructions=self.counts.constructions[numbers])
        return Grammar(self.labels, [self.constructions[number] for number in numbers], counts)

    def map(
        self, function: Callable[[Lattice, int], Result], text: Text, jobs: int | None
    ) -> Iterator[Result]:
        """Apply `function` to the lattice of each shard and the position that the shard starts at."""
        matcher = self.matcher

        def work(shard: tuple[int, int]) -> Result:
            offsets = text.sentence_offsets[shard[0] : shard[1] + 1]
            start = int(offsets[0])
            return function(matcher.lattice(text.words[start : offsets[-1]], offsets - start), start)

        return map_shards(work, text.shards(), jobs)

    def expect(self, text: Text, jobs: int | None, sharpness: float = CHEAPEST) -> Expectation:
        """What `text` costs under the code, and the choices that its analyses make."""
        code = self.code
        bits = code.end * text.n_sentences
        words, uses = np.zeros(code.words.shape), np.zeros(code.constructions.shape)
        losses = np.zeros(len(uses))
        for analysis in self.map(lambda lattice, _: analyse(lattice, code, sharpness), text, jobs):
            bits += analysis.bits_after[0]
            words += analysis.words
            uses += analysis.constructions
            losses += analysis.losses
        return Expectation(float(bits), Counts(words, uses, text.n_sentences), losses)
