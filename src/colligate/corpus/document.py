"""`Passage`, which every reader yields, and the packing of passages into arrays."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

import numpy as np

from colligate.base.arrays import Ints, distinct, offsets_of, ranges
from colligate.base.errors import InputError
from colligate.corpus.characters import normalise, visible
from colligate.corpus.corpus import Corpus
from colligate.corpus.tokenizer import MOST_SENTENCE_TOKENS, Layout, Tokenizer, too_long


@dataclass(frozen=True, slots=True)
class Passage:
    """A document, or some whole sentences of a long one."""

    name: str
    text: str | Sequence[Sequence[str]]
    """Running text, or sentences of given tokens, whose text is taken to have one space after each."""
    metadata: Mapping[str, object] = field(default_factory=dict)
    layers: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """For each kind of annotation, a value for each given token."""
    continues: bool = False
    """Whether it belongs to the document of the passage before."""

    @property
    def size(self) -> int:
        """Roughly, in characters."""
        return len(self.text) if isinstance(self.text, str) else 6 * sum(map(len, self.text))


class Packed(NamedTuple):
    corpus: Corpus
    """With a document for each passage."""
    continued: Sequence[bool] = ()
    lengths: Sequence[int] = ()
    """The characters of each passage."""


def given_token(token: str, place: str) -> str:
    """A token that its source has already cut out, and that must therefore be neither split nor lost."""
    if token.isascii() and token.isprintable() and token and " " not in token:
        return token
    form = visible(normalise(encodable(token, place)))
    if not form:
        raise InputError(f"{place}: the token {token!r} is blank or invisible; remove or replace it.")
    return form


def encodable(text: str, place: str) -> str:
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise InputError(f"{place}, character {error.start}: a lone surrogate; decode it anew.") from None
    return text


def numbering() -> defaultdict[str, int]:
    return defaultdict(count().__next__)


def pack(tokenizer: Tokenizer, layout: Layout, passages: Sequence[Passage]) -> Packed:
    """The passages are all running text, or all given tokens.

    No token spans a space, so each distinct stretch between spaces is tokenised once. The rest is arithmetic.
    """
    running = bool(passages) and isinstance(passages[0].text, str)
    if running:
        from colligate.corpus.chunks import find_chunks  # loads numba

        texts, sentences = zip(*(tokenizer.sentences(str(p.text), layout) for p in passages), strict=True)
        ids, chunks, chunk_starts = find_chunks(" ".join([*texts, ""]))
        segments = tokenizer.segments(chunks, layout)
    else:
        chunk_ids = numbering()
        ids = np.array(
            [chunk_ids[token] for p in passages for tokens in p.text for token in tokens], np.int32
        )
        sentences = tuple([sum(map(len, tokens)) + len(tokens) for tokens in p.text] for p in passages)
        segments = [segment for token in chunk_ids for segment in (token, " ")]
        chunk_starts = offsets_of([len(token) + 1 for token in chunk_ids])
    lengths, joint = list(map(sum, sentences)), [1] * running  # the space that joins two texts
    sentence_lengths = [length for own in sentences for length in (*own, *joint)]

    forms, firsts, form_ids, insets, sizes = _tokens_of_chunks(segments, chunk_starts)
    counts, chars = np.diff(firsts)[ids], offsets_of(np.diff(chunk_starts)[ids])
    rows = ranges(first := firsts[ids], first + counts)
    starts, passage_starts = (
        np.repeat(chars[:-1], counts) + insets[rows],
        offsets_of(np.add(lengths, running)),
    )
    token_offsets = np.searchsorted(starts, passage_starts)
    sentence_offsets = distinct(np.searchsorted(starts, offsets_of(sentence_lengths)))
    starts -= np.repeat(passage_starts[:-1], np.diff(token_offsets))
    corpus = Corpus(
        forms=forms,
        tokens=form_ids[rows],
        char_starts=starts,
        char_ends=starts + sizes[rows],
        sentence_offsets=sentence_offsets,
        document_offsets=np.searchsorted(sentence_offsets, token_offsets),
        documents=[passage.name for passage in passages],
        metadata=[passage.metadata for passage in passages],
        layers={
            name: _pack_layer((passage.layers.get(name, ()) for passage in passages), token_offsets)
            for name in sorted({name for passage in passages for name in passage.layers})
        },
        tokenizer=tokenizer,
        was_cut=running and layout != "tokenized",
    )
    for document in corpus.document_of(np.flatnonzero(np.diff(sentence_offsets) > MOST_SENTENCE_TOKENS)):
        raise InputError(too_long(corpus.documents[document], f"{MOST_SENTENCE_TOKENS:,} tokens"))
    return Packed(corpus, [passage.continues for passage in passages], lengths)


def _tokens_of_chunks(
    segments: Sequence[str], chunk_starts: Ints
) -> tuple[list[str], Ints, Ints, Ints, Ints]:
    """The forms, and ragged rows of each chunk's tokens: their form, their start in it and their length."""
    form_ids, seen = numbering(), numbering()
    numbers = np.fromiter(map(seen.__getitem__, segments), np.int32, len(segments))
    ids = np.array([form_ids[form] if form else -1 for form in map(visible, seen)], np.int32)[numbers]
    lengths = np.fromiter(map(len, seen), np.int32, len(seen))[numbers]
    kept = np.flatnonzero(ids >= 0)
    starts = offsets_of(lengths)[kept]
    firsts = np.searchsorted(starts, chunk_starts)
    insets = starts - np.repeat(chunk_starts[:-1], np.diff(firsts))
    return list(form_ids), firsts, ids[kept], insets, lengths[kept]


def _pack_layer(passages: Iterable[Sequence[str]], token_offsets: Ints) -> tuple[list[str], Ints]:
    """Passages that lack the layer get the empty string."""
    value_ids = numbering()
    ids = np.full(token_offsets[-1], value_ids[""], np.int32)
    for start, values in zip(token_offsets.tolist(), passages, strict=False):
        ids[start : start + len(values)] = [value_ids[value] for value in values]
    return list(value_ids), ids
