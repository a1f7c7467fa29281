"""From whatever the user has to a `Corpus`."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from colligate.base.errors import InputError
from colligate.base.progress import log, several
from colligate.base.threads import spread
from colligate.corpus.corpus import Corpus
from colligate.corpus.document import Packed, Passage, encodable, given_token, pack
from colligate.corpus.files import READERS, Files
from colligate.corpus.formats.rows import find_column
from colligate.corpus.index import INDEX, read_index
from colligate.corpus.joining import join
from colligate.corpus.options import Reading
from colligate.corpus.sources import PACKED_SUFFIXES
from colligate.corpus.tokenizer import Tokenizer

if TYPE_CHECKING:
    from pandas import DataFrame

Texts: TypeAlias = (
    "Corpus | DataFrame | str | os.PathLike[str] | Iterable[str | os.PathLike[str] | Sequence[str]]"
)

_BATCH_CHARACTERS, _BATCH_PASSAGES = 4 << 20, 20_000


def read_corpus(texts: Texts, reading: Reading) -> Corpus:
    """Read paths, strings, token lists or a data frame."""
    if isinstance(texts, Corpus):
        return _adopted(texts, "the corpus", reading)
    files = Files(reading)
    if hasattr(texts, "iloc"):  # a data frame, or one column of it
        corpus = join(_packed(_rows(texts, reading), reading), reading.tokenizer)
    else:
        items: list[Any] = [texts] if isinstance(texts, str | os.PathLike) else list(texts)
        corpus = _read_items([*map(Path, items)] if all(map(_names_a_file, items)) else items, files)
    files.report()
    log.info("Read %s%s.", f"{several(files.count, 'file')}: " if files.count else "", corpus.summary())
    return corpus


def _read_items(items: Sequence[Any], files: Files) -> Corpus:
    """A path gives its documents and a string is one. Token lists are the sentences of one document."""
    reading = files.reading
    if items and all(isinstance(item, list | tuple) for item in items):
        sentences = [_given(tokens, f"sentence {number}") for number, tokens in enumerate(items)]
        return join(_packed([Passage("0", sentences)], reading), reading.tokenizer)
    indexes = {}
    for number, item in enumerate(items):
        if isinstance(item, os.PathLike) and INDEX.is_at(Path(item)):
            indexes[number] = _adopted(read_index(Path(item)), str(item), reading)
            files.reading = reading = replace(reading, usual=indexes[number].tokenizer)
    if len(items) == len(indexes) == 1:
        return indexes[0]

    def parts() -> Iterator[Packed]:
        for indexed, numbers in groupby(range(len(items)), indexes.__contains__):
            if indexed:
                yield from (Packed(indexes[number]) for number in numbers)
            else:
                yield from _packed((p for n in numbers for p in _passages(n, items, files)), reading)

    return join(parts(), reading.tokenizer)


def _passages(number: int, items: Sequence[Any], files: Files) -> Iterator[Passage]:
    item = items[number]
    if isinstance(item, str):
        return files.reading.passages(str(number), encodable(item, f"text {number}"), {})
    if isinstance(item, os.PathLike):
        return files.passages(item, alone=len(items) == 1)
    raise InputError(f"item {number} is {item!r:.40}; give paths and strings, or only lists of tokens.")


def _packed(passages: Iterable[Passage], reading: Reading) -> Iterator[Packed]:
    return spread(partial(pack, reading.tokenizer, reading.layout), _batches(passages), reading.jobs)


def _batches(passages: Iterable[Passage]) -> Iterator[list[Passage]]:
    for _, alike in groupby(passages, lambda passage: isinstance(passage.text, str)):
        batch, size = [], 0
        for passage in alike:
            batch.append(passage)
            size += passage.size
            if size >= _BATCH_CHARACTERS or len(batch) == _BATCH_PASSAGES:
                yield batch
                batch, size = [], 0
        if batch:
            yield batch


def _adopted(corpus: Corpus, name: str, reading: Reading) -> Corpus:
    """Text that is already tokenised keeps its rules, unless the options or the model ask for others."""
    tokenizer: Tokenizer = reading.declared(
        corpus.tokenizer if reading.usual == Tokenizer() else reading.usual
    )
    for option, found in corpus.tokenizer.cutting.items() if corpus.was_cut else ():
        wanted = tokenizer.cutting[option]
        if wanted != found and (wanted or getattr(reading, option) is not None):
            raise InputError(
                f"{name} was tokenised {f'with --{option} {found}' if found else f'without --{option}'}, and "
                f"{wanted!r} is wanted here; give the text itself, or index it again with that option."
            )
    return corpus if tokenizer == corpus.tokenizer else replace(corpus, tokenizer=tokenizer)


def _names_a_file(item: object) -> bool:
    """A string that only looks like a path counts as one, so that a typo is an error and not a tiny text.

    Strings are paths only if all of them are, so that one odd text among many never opens a file.
    """
    if not isinstance(item, str):
        return isinstance(item, os.PathLike)
    lone_word = item.split(maxsplit=1) == [item] and any(map(str.isalnum, item)) and "://" not in item
    looks_like_one = lone_word and (
        "/" in item or "\\" in item or item.lower().endswith((*READERS, *PACKED_SUFFIXES))
    )
    return looks_like_one or os.path.exists(item)  # noqa: PTH110 (`Path` raises on a long text)


def _given(tokens: Sequence[object], place: str) -> list[str]:
    strings = [token for token in tokens if isinstance(token, str)]
    if not tokens or len(strings) < len(tokens):
        raise InputError(f"{place} is {tokens!r:.40}; a sentence is a list of one or more strings.")
    return [given_token(token, place) for token in strings]


def _rows(frame: Any, reading: Reading) -> Iterator[Passage]:
    """A document a row, named by the index. The other columns are its metadata."""
    if frame.ndim == 1:
        frame = frame.to_frame(reading.text_column)
    column = frame.columns[find_column("the data frame", list(frame.columns), reading.text_column)]
    for name, missing, row in zip(frame.index, frame[column].isna(), frame.to_dict("records"), strict=True):
        text = row.pop(column)
        if not missing and not isinstance(text, str | int | float):
            raise InputError(
                f"row {name} holds a {type(text).__name__}, not text; pass paths or tokens in a plain list."
            )
        yield from reading.passages(str(name), "" if missing else encodable(str(text), f"text {name}"), row)
