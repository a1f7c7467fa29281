"""`Corpus`: tokens as flat arrays, with the offsets of characters, sentences and documents."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from colligate.base.arrays import Bools, Ints, offsets_of, ranges, rows_of, sample_rows
from colligate.corpus.characters import fold, is_punctuation


@dataclass(frozen=True, eq=False, repr=False)
class Corpus:
    """Positions count tokens over the whole corpus. No sentence is empty; a document can be."""

    forms: Sequence[str]
    """Each distinct token, as it was written."""
    tokens: Ints
    """For each position, an index into `forms`."""
    char_starts: Ints
    """For each position, where the token starts in its document's normalised text."""
    char_ends: Ints
    sentence_offsets: Ints
    """The position at which each sentence starts, and then the number of tokens."""
    document_offsets: Ints
    """The sentence at which each document starts, and then the number of sentences."""
    documents: Sequence[str]
    """A unique name for each document."""
    metadata: Sequence[Mapping[str, object]]
    """For each document, what its source says about it."""
    layers: Mapping[str, tuple[Sequence[str], Ints]] = field(default_factory=dict)
    """Annotation that came with the tokens, such as `tag`: its values, and an index for each position."""

    def __repr__(self) -> str:
        return f"<Corpus: {self.summary()}>"

    def summary(self) -> str:
        sizes = {"document": len(self.documents), "sentence": self.n_sentences, "token": len(self.tokens)}
        return ", ".join(f"{n:,} {unit}{'s' * (n != 1)}" for unit, n in sizes.items())

    def origin(self) -> str:
        """Where the text came from, for messages."""
        if not self.documents or self.documents[0].isdigit():
            return "the text given"
        return self.documents[0] + (
            f" with {len(self.documents) - 1:,} more" if len(self.documents) > 1 else ""
        )

    @property
    def n_sentences(self) -> int:
        return len(self.sentence_offsets) - 1

    @cached_property
    def punctuation(self) -> Bools:
        """For each position, whether the token is a punctuation mark."""
        return self.where(is_punctuation)

    @cached_property
    def folded(self) -> tuple[list[str], Ints]:
        """The distinct words that the tokens stand for, sorted, and an index into them for each position."""
        keys = [fold(form) for form in self.forms]
        ids = {word: number for number, word in enumerate(sorted(set(keys)))}
        return list(ids), np.array([ids[word] for word in keys], np.int32)[self.tokens]

    def where(self, test: Callable[[str], bool]) -> Bools:
        """For each position, whether the token passes `test`."""
        return np.fromiter(map(test, self.forms), bool, len(self.forms))[self.tokens]

    def sentence_of(self, positions: Ints) -> Ints:
        return np.searchsorted(self.sentence_offsets, positions, side="right") - 1

    def document_of(self, sentences: Ints) -> Ints:
        return np.searchsorted(self.document_offsets, sentences, side="right") - 1

    def words(self, start: int, end: int) -> list[str]:
        """The tokens at positions `[start, end)`."""
        return [self.forms[token] for token in self.tokens[start:end].tolist()]

    def sentences(self) -> Iterator[list[str]]:
        return (self.words(start, end) for start, end in pairwise(self.sentence_offsets.tolist()))

    def sentence_documents(self) -> list[str]:
        """For each sentence, the name of its document."""
        return [self.documents[number] for number in rows_of(self.document_offsets).tolist()]

    def select(self, sentences: Ints) -> "Corpus":
        """Only these sentences, given in rising order. Every document stays, if only as an empty one."""
        starts, ends = self.sentence_offsets[sentences], self.sentence_offsets[sentences + 1]
        positions = ranges(starts, ends)
        return replace(
            self,
            tokens=self.tokens[positions],
            char_starts=self.char_starts[positions],
            char_ends=self.char_ends[positions],
            sentence_offsets=offsets_of(ends - starts),
            document_offsets=np.searchsorted(sentences, self.document_offsets),
            layers={name: (values, ids[positions]) for name, (values, ids) in self.layers.items()},
        )

    def shuffled(self, seed: int) -> "Corpus":
        """The same tokens in random order, in sentences of the same lengths."""
        return replace(self, tokens=np.random.default_rng(seed).permutation(self.tokens), layers={})

    def annotated(self, layer: str, values: Sequence[str], ids: Ints) -> "Corpus":
        return replace(self, layers={**self.layers, layer: (values, ids)})

    def layer(self, name: str, values: Sequence[str], other: int = -1) -> Ints:
        """For each position, its index in `values`: -1 if it has no annotation, and `other` if another."""
        if name not in self.layers:
            return np.full(len(self.tokens), -1, np.int32)
        found, ids = self.layers[name]
        numbers = {"": -1, "_": -1} | {value: number for number, value in enumerate(values)}
        return np.array([numbers.get(value, other) for value in found], np.int32)[ids]

    def sample(self, tokens: int, rng: np.random.Generator) -> "Corpus":
        """Random sentences, just enough of them to hold this many tokens."""
        if len(self.tokens) <= tokens:
            return self
        return self.select(sample_rows(np.diff(self.sentence_offsets), tokens, rng))
