"""`Corpus`: tokens as flat arrays, with the offsets of characters, sentences and documents."""

import hashlib
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from colligate.base.arrays import Bools, Ints, offsets_of, ranges, rows_of, sample_rows
from colligate.base.progress import several
from colligate.base.spool import chunks, counted, looked_up, piece
from colligate.corpus.characters import Orthography
from colligate.corpus.tokenizer import Tokenizer


@dataclass(frozen=True, eq=False, repr=False)
class Corpus:
    """Positions count tokens over the whole corpus. No sentence is empty; a document can be.

    In a large corpus the arrays of positions lie in files. `part` copies a run of sentences.
    """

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
    tokenizer: Tokenizer = Tokenizer()  # noqa: RUF009 (frozen)
    was_cut: bool = False
    """Whether `tokenizer` found any of the tokens. If not, they came with the text."""

    def __repr__(self) -> str:
        return f"<Corpus: {self.summary()}>"

    def summary(self) -> str:
        empty = np.count_nonzero(np.diff(self.document_offsets) == 0)
        documents = several(len(self.documents), "document") + (f" ({empty:,} empty)" if empty else "")
        return f"{documents}, {several(self.n_sentences, 'sentence')}, {several(len(self.tokens), 'token')}"

    def fingerprint(self) -> str:
        """Of all that learning sees."""
        tags, tag_ids = self.layers.get("tag", ([], self.tokens[:0]))
        written, written_ids = self.layers.get("written", ([], self.tokens[:0]))
        digest = hashlib.sha256(json.dumps([self.forms, tags, written, repr(self.tokenizer)]).encode())
        offsets = (self.sentence_offsets, self.document_offsets)
        for array in (self.tokens, self.char_starts, self.char_ends, tag_ids, written_ids, *offsets):
            for chunk in chunks(array):
                digest.update(chunk.data)
        return digest.hexdigest()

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

    @property
    def orthography(self) -> Orthography:
        return self.tokenizer.orthography

    @cached_property
    def document_sizes(self) -> Ints:
        """In tokens."""
        return np.diff(self.sentence_offsets[self.document_offsets])

    @cached_property
    def form_counts(self) -> Ints:
        return counted(self.tokens, len(self.forms))

    @cached_property
    def word_counts(self) -> Ints:
        """For each form, its count, or 0 if it is punctuation."""
        return self.form_counts * ~self._passing(self.orthography.is_punctuation)

    @cached_property
    def punctuation(self) -> Bools:
        """For each position, whether the token is a punctuation mark."""
        return self.where(self.orthography.is_punctuation)

    @cached_property
    def folded(self) -> tuple[list[str], Ints]:
        """The distinct words that the tokens stand for, sorted, and an index into them for each position."""
        keys = [self.orthography.fold(form) for form in self.forms]
        ids = {word: number for number, word in enumerate(sorted(set(keys)))}
        return list(ids), looked_up(np.array([ids[word] for word in keys], np.int32), self.tokens)

    def where(self, test: Callable[[str], bool]) -> Bools:
        """For each position, whether the token passes `test`."""
        return looked_up(self._passing(test), self.tokens)

    def _passing(self, test: Callable[[str], bool]) -> Bools:
        return np.fromiter(map(test, self.forms), bool, len(self.forms))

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

    def part(self, first: int, last: int) -> "Corpus":
        """The sentences `[first, last)` as a small corpus, with only their forms and documents."""
        part = self.window(first, last)
        used, tokens = np.unique(part.tokens, return_inverse=True)
        return replace(
            part, forms=[self.forms[form] for form in used.tolist()], tokens=tokens.astype(np.int32)
        )

    def window(self, first: int, last: int) -> "Corpus":
        """As `part`, but with no forms: its tokens still count in those of the whole."""
        offsets = self.sentence_offsets[first : last + 1]
        low, high = self.document_of(np.array([first, last - 1])) + np.arange(2) if last else (0, 0)
        span = slice(offsets[0], offsets[-1])
        return replace(
            self,
            forms=(),
            tokens=piece(self.tokens, span),
            char_starts=piece(self.char_starts, span),
            char_ends=piece(self.char_ends, span),
            sentence_offsets=offsets - offsets[0],
            document_offsets=np.clip(self.document_offsets[low : high + 1], first, last) - first,
            documents=self.documents[low:high],
            metadata=self.metadata[low:high],
            layers={},
        )

    def select(self, sentences: Ints) -> "Corpus":
        """Only these sentences, given in rising order. Every document stays, if only as an empty one."""
        starts, ends = self.sentence_offsets[sentences], self.sentence_offsets[sentences + 1]
        positions = ranges(starts, ends)
        return replace(
            self,
            tokens=piece(self.tokens, positions),
            char_starts=piece(self.char_starts, positions),
            char_ends=piece(self.char_ends, positions),
            sentence_offsets=offsets_of(ends - starts),
            document_offsets=np.searchsorted(sentences, self.document_offsets),
            layers={name: (values, piece(ids, positions)) for name, (values, ids) in self.layers.items()},
        )

    def shuffled(self, seed: int) -> "Corpus":
        """The same tokens in random order, in sentences of the same lengths."""
        return replace(self, tokens=np.random.default_rng(seed).permutation(self.tokens), layers={})

    def annotated(self, layer: str, values: Sequence[str], ids: Ints) -> "Corpus":
        return replace(self, layers={**self.layers, layer: (values, ids)})

    def layer(self, name: str, values: Sequence[str], other: int = -1) -> Ints:
        """For each position, its index in `values`: -1 if it has no annotation, and `other` if another."""
        if name not in self.layers:
            return np.broadcast_to(np.int32(-1), len(self.tokens))
        found, ids = self.layers[name]
        numbers = {"": -1, "_": -1} | {value: number for number, value in enumerate(values)}
        return looked_up(np.array([numbers.get(value, other) for value in found], np.int32), ids)

    def sample(self, tokens: int, rng: np.random.Generator) -> "Corpus":
        """Random sentences, just enough of them to hold this many tokens."""
        if len(self.tokens) <= tokens:
            return self
        return self.select(sample_rows(np.diff(self.sentence_offsets), tokens, rng))
