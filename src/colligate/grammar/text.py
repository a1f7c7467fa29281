"""`Text`: a corpus as a lexicon sees it."""

from typing import NamedTuple

import numpy as np

from colligate.base.arrays import Ints, offsets_of, ranges, shards
from colligate.base.spool import looked_up, piece
from colligate.corpus.corpus import Corpus
from colligate.lexicon.lexicon import Lexicon

SHARDS_A_TASK = 8

_SHARD_TOKENS = 1 << 14  # a lattice this long stays in the processor's cache


class Text(NamedTuple):
    words: Ints
    sentence_offsets: Ints
    tags: Ints | None = None
    """If the lexicon has tags; -1 for a token without one."""
    fits: Ints | None = None
    """If the text was parsed; see `fits_of`."""

    @classmethod
    def of(cls, corpus: Corpus, lexicon: Lexicon) -> "Text":
        tags = corpus.layer("tag", lexicon.tag_names) if lexicon.tags else None
        return cls(looked_up(lexicon.encode(corpus.forms), corpus.tokens), corpus.sentence_offsets, tags)

    @property
    def n_sentences(self) -> int:
        return len(self.sentence_offsets) - 1

    def shards(self, tokens: int = _SHARD_TOKENS) -> list[tuple[int, int]]:
        return list(shards(self.sentence_offsets, tokens))

    def part(self, first: int, last: int) -> "Text":
        """The sentences `[first, last)`."""
        offsets = self.sentence_offsets[first : last + 1]
        return self._at(slice(offsets[0], offsets[-1]), offsets - offsets[0])

    def select(self, sentences: Ints) -> "Text":
        starts, ends = self.sentence_offsets[sentences], self.sentence_offsets[sentences + 1]
        return self._at(ranges(starts, ends), offsets_of(ends - starts))

    def shuffled(self, seed: int) -> "Text":
        """The same words with their tags in random order, in sentences of the same lengths."""
        return self._at(np.random.default_rng(seed).permutation(len(self.words)), self.sentence_offsets)

    def _at(self, positions: Ints | slice, offsets: Ints) -> "Text":
        tags = None if self.tags is None else piece(self.tags, positions)
        return Text(
            piece(self.words, positions), offsets, tags, None if self.fits is None else self.fits[positions]
        )
