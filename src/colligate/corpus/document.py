"""`Document`, which every reader yields, and the packing of documents into a `Corpus`."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count

import numpy as np

from colligate.base.arrays import Ints, offsets_of
from colligate.base.errors import InputError
from colligate.corpus.characters import normalise, visible
from colligate.corpus.corpus import Corpus


@dataclass(frozen=True, slots=True)
class Document:
    name: str
    segments: Sequence[str]
    """Tokens and the white space between them, which join to the normalised text."""
    sentence_lengths: Sequence[int]
    """Characters in each sentence, white space included, so that they add up to the text's."""
    metadata: Mapping[str, object] = field(default_factory=dict)
    layers: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """For each kind of annotation, a value for each token."""


def given_token(token: str, place: str) -> str:
    """A token that its source has already cut out, and that must therefore be neither split nor lost."""
    form = visible(normalise(token))
    if not form:
        raise InputError(f"{place}: the token {token!r} is blank or invisible; remove or replace it.")
    return form


def from_tokens(
    name: str, sentences: Iterable[Sequence[str]], layers: Mapping[str, Sequence[str]] | None = None
) -> Document:
    """A document of given tokens. Its text is taken to have one space after each."""
    segments: list[str] = []
    lengths = []
    for tokens in sentences:
        segments += [segment for token in tokens for segment in (token, " ")]
        lengths.append(sum(map(len, tokens)) + len(tokens))
    return Document(name, segments, lengths, layers=layers or {})


def pack(documents: Iterable[Document]) -> Corpus:
    segment_ids = _numbering()
    segments, sentence_lengths = array("i"), array("q")
    segment_offsets, names, metadata, layers = [0], [], [], []
    for document in documents:
        segments.extend(map(segment_ids.__getitem__, document.segments))
        sentence_lengths.extend(document.sentence_lengths)
        segment_offsets.append(len(segments))
        names.append(document.name)
        metadata.append(document.metadata)
        layers.append(document.layers)

    # Each distinct segment is looked at once; the rest is arithmetic.
    form_ids = _numbering()
    form_of = np.array([form_ids[form] if (form := visible(s)) else -1 for s in segment_ids], np.int32)
    length_of = np.array([len(segment) for segment in segment_ids], np.int32)
    ids = np.frombuffer(segments, np.int32)
    chars = offsets_of(length_of[ids])
    kept = np.flatnonzero(form_of[ids] >= 0)
    starts = chars[kept]

    token_offsets = np.searchsorted(kept, segment_offsets)
    sentence_offsets = np.unique(np.searchsorted(starts, offsets_of(sentence_lengths)))
    starts -= np.repeat(chars[segment_offsets[:-1]], np.diff(token_offsets))
    return Corpus(
        forms=list(form_ids),
        tokens=form_of[ids[kept]],
        char_starts=starts,
        char_ends=starts + length_of[ids[kept]],
        sentence_offsets=sentence_offsets,
        document_offsets=np.searchsorted(sentence_offsets, token_offsets),
        documents=_unique(names),
        metadata=metadata,
        layers={
            name: _pack_layer([layer.get(name, ()) for layer in layers], token_offsets)
            for name in sorted({name for layer in layers for name in layer})
        },
    )


def _numbering() -> defaultdict[str, int]:
    return defaultdict(count().__next__)


def _pack_layer(documents: Sequence[Sequence[str]], token_offsets: Ints) -> tuple[list[str], Ints]:
    """Documents that lack the layer get the empty string."""
    value_ids = _numbering()
    ids = np.full(token_offsets[-1], value_ids[""], np.int32)
    for start, values in zip(token_offsets.tolist(), documents, strict=False):
        ids[start : start + len(values)] = [value_ids[value] for value in values]
    return list(value_ids), ids


def _unique(names: Sequence[str]) -> list[str]:
    """A name that comes again becomes `name#2`, `name#3` and so on."""
    taken, seen, result = set(names), Counter[str](), []
    for name in names:
        seen[name] += 1
        while seen[name] > 1 and f"{name}#{seen[name]}" in taken:
            seen[name] += 1
        result.append(name if seen[name] == 1 else f"{name}#{seen[name]}")
    return result
