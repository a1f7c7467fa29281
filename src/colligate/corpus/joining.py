"""Joining packed passages into one `Corpus`, as they come."""

import posixpath
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from colligate.base.arrays import Ints
from colligate.base.spool import Spool, chunks
from colligate.corpus.corpus import Corpus
from colligate.corpus.document import Packed, numbering
from colligate.corpus.tokenizer import Tokenizer


class _Column:
    """A string for each position, as an index into the distinct ones."""

    def __init__(self) -> None:
        self._values, self._ids = numbering(), Spool(np.int32)

    def add(self, values: Sequence[str], ids: Ints) -> None:
        table = np.fromiter(map(self._values.__getitem__, values), np.int32, len(values))
        for chunk in chunks(ids):
            self._ids.append(table[chunk])

    def pad(self, size: int) -> None:
        """With the empty string, for the positions that lack this layer."""
        self.add([""], np.broadcast_to(0, size - self._ids.size))

    def finish(self) -> tuple[list[str], Ints]:
        return list(self._values), self._ids.finish()


def join(parts: Iterable[Packed], tokenizer: Tokenizer) -> Corpus:
    tokens, starts, ends, layers = _Column(), Spool(np.int64), Spool(np.int64), dict[str, _Column]()
    sentence_starts, document_starts, names, metadata = [], [], list[str](), list[Mapping[str, object]]()
    n_sentences, written, was_cut = 0, 0, False
    for corpus, continued, lengths in parts:
        shifts = []
        for continues, length in zip(continued, lengths, strict=True):
            shifts.append(written := written * continues)
            written += length
        sizes, before = np.diff(corpus.sentence_offsets[corpus.document_offsets]), starts.size
        for spool, chars in ((starts, corpus.char_starts), (ends, corpus.char_ends)):
            for chunk in chunks(chars + np.repeat(shifts, sizes) if any(shifts) else chars):
                spool.append(chunk)
        tokens.add(corpus.forms, corpus.tokens)
        for name, layer in corpus.layers.items():
            column = layers[name] = layers.get(name) or _Column()
            column.pad(before)
            column.add(*layer)

        new = np.flatnonzero(np.logical_not(continued or [False] * len(corpus.documents)))
        sentence_starts.append(corpus.sentence_offsets[:-1] + before)
        document_starts.append(corpus.document_offsets[new] + n_sentences)
        names += [corpus.documents[number] for number in new.tolist()]
        metadata += [corpus.metadata[number] for number in new.tolist()]
        n_sentences, was_cut = n_sentences + corpus.n_sentences, was_cut or corpus.was_cut

    for column in layers.values():
        column.pad(starts.size)
    return Corpus(
        *tokens.finish(),
        char_starts=starts.finish(),
        char_ends=ends.finish(),
        sentence_offsets=np.concatenate([*sentence_starts, [starts.size]]),
        document_offsets=np.concatenate([*document_starts, [n_sentences]]),
        documents=unique_names(names),
        metadata=metadata,
        layers={name: column.finish() for name, column in layers.items()},
        tokenizer=tokenizer,
        was_cut=was_cut,
    )


def unique_names(names: list[str]) -> list[str]:
    """A name that comes again becomes `name#2`, `name#3` and so on."""
    taken, seen, result = set(names), Counter[str](), []
    if len(taken) == len(names):
        return names
    for name in names:
        seen[name] += 1
        while seen[name] > 1 and f"{name}#{seen[name]}" in taken:
            seen[name] += 1
        result.append(name if seen[name] == 1 else f"{name}#{seen[name]}")
    return result


def short_names(names: Sequence[str]) -> list[str]:
    """Without the folder that they all lie in."""
    shared = posixpath.commonprefix(list(names)).rfind("/") + 1
    return [name[shared:] for name in names]
