"""From whatever the user has to a `Corpus`. A new format is one more entry in `READERS`."""

import io
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, TypedDict

from colligate.base.errors import InputError
from colligate.base.progress import log, track
from colligate.corpus.conllu import read_conllu
from colligate.corpus.corpus import Corpus
from colligate.corpus.document import Document, from_tokens, given_token, pack
from colligate.corpus.languages import find_language
from colligate.corpus.sources import PACKED_SUFFIXES, Source, find_sources
from colligate.corpus.tokenizer import Layout, Tokenizer
from colligate.corpus.treebank import read_trees

if TYPE_CHECKING:
    from pandas import DataFrame

Texts: TypeAlias = (
    "Corpus | DataFrame | str | os.PathLike[str] | Iterable[str | os.PathLike[str] | Sequence[str]]"
)

_SKIPPED_NAMES_SHOWN = 5


class ReadingOptions(TypedDict, total=False):
    """The keyword arguments of everything that reads text; `Reading` describes them."""

    lines: bool
    paragraphs: bool
    tokenized: bool
    encoding: str
    text_column: str
    language: str | None


@dataclass(frozen=True, kw_only=True)
class Reading:
    lines: bool = False
    """Each line is one sentence."""
    paragraphs: bool = False
    """Each line is a paragraph."""
    tokenized: bool = False
    """Each line is one sentence, with white space between its tokens."""
    encoding: str = "utf-8"
    text_column: str = "text"
    """The column of a data frame that holds the text, in any letter case."""
    language: str | None = None
    """Sets the locale and the abbreviations, and splits clitics."""
    usual: Tokenizer = Tokenizer()  # noqa: RUF009 (frozen)
    """The rules for what is not stated: a model's own."""

    def __post_init__(self) -> None:
        if self.paragraphs and (self.lines or self.tokenized):
            raise InputError(
                "--paragraphs lets a line hold many sentences, and --lines or --tokenized one; choose."
            )
        try:
            io.TextIOWrapper(io.BytesIO(), self.encoding)
        except LookupError:
            raise InputError(f"--encoding {self.encoding} is unknown; try utf-8, cp1252 or utf-16.") from None
        if self.language is not None:
            find_language(self.language)

    @cached_property
    def tokenizer(self) -> Tokenizer:
        return self.usual if self.language is None else Tokenizer.of_language(self.language)

    def document(self, name: str, text: str) -> Document:
        layout: Layout = "paragraphs" if self.paragraphs else "lines" if self.lines else "prose"
        try:
            return self.tokenizer.document(name, text, "tokenized" if self.tokenized else layout)
        except UnicodeEncodeError as error:
            raise InputError(
                f"text {name}, character {error.start}: a lone surrogate; decode it anew."
            ) from None


Reader = Callable[[Source, Reading], Iterable[Document]]


def _text(source: Source, reading: Reading) -> Iterable[Document]:
    return [reading.document(source.name, source.text(reading.encoding))]


def _conllu(source: Source, reading: Reading) -> Iterable[Document]:
    return read_conllu(source.text(reading.encoding), source.name)


def _treebank(source: Source, reading: Reading) -> Iterable[Document]:
    """Only the words are passed on, so that learning cannot see the trees."""
    trees = read_trees(source.text(reading.encoding), source.name)
    return [from_tokens(source.name, (tree.words for _, tree in trees))]


TREEBANK_SUFFIXES = (".mrg", ".ptb", ".trees")
READERS: dict[str, Reader] = {
    ".txt": _text,
    ".conllu": _conllu,
    **dict.fromkeys(TREEBANK_SUFFIXES, _treebank),
}


def read_corpus(texts: Texts, reading: Reading) -> Corpus:
    """Read paths, strings, token lists or a data frame."""
    if isinstance(texts, Corpus):
        return texts
    if hasattr(texts, "iloc"):  # a data frame, or one column of it
        documents = _rows(texts, reading)
    else:
        items: list[Any] = [texts] if isinstance(texts, str | os.PathLike) else list(texts)
        documents = _listed([*map(Path, items)] if all(map(_names_a_file, items)) else items, reading)
    corpus = pack(documents)
    log.info("Read %s.", corpus.summary())
    return corpus


def _names_a_file(item: object) -> bool:
    """A string that only looks like a path counts as one, so that a typo is an error and not a tiny text.

    Strings are paths only if all of them are, so that one odd text among many never opens a file.
    """
    if not isinstance(item, str):
        return isinstance(item, os.PathLike)
    lone_word = item.split() == [item] and any(map(str.isalnum, item)) and "://" not in item
    looks_like_one = "/" in item or "\\" in item or item.lower().endswith((*READERS, *PACKED_SUFFIXES))
    return os.path.exists(item) or (lone_word and looks_like_one)  # noqa: PTH110 (`Path` raises on a long text)


def _listed(items: Sequence[Any], reading: Reading) -> Iterator[Document]:
    """A path gives its documents and a string is one. Token lists are the sentences of one document."""
    if items and all(isinstance(item, list | tuple) for item in items):
        yield from_tokens("0", (_given(tokens, f"sentence {n}") for n, tokens in enumerate(items)))
        return
    for number, item in enumerate(items):
        if isinstance(item, str):
            yield reading.document(str(number), item)
        elif isinstance(item, os.PathLike):
            yield from _files(item, reading)
        else:
            raise InputError(
                f"item {number} is {item!r:.40}; give paths and strings, or only lists of tokens."
            )


def _given(tokens: Sequence[object], place: str) -> list[str]:
    strings = [token for token in tokens if isinstance(token, str)]
    if not tokens or len(strings) < len(tokens):
        raise InputError(f"{place} is {tokens!r:.40}; a sentence is a list of one or more strings.")
    return [given_token(token, place) for token in strings]


def _files(path: os.PathLike[str], reading: Reading) -> Iterator[Document]:
    sources, skipped = [], []
    for source in find_sources(path):
        if source.suffix in READERS or (source.named and not source.suffix):
            sources.append(source)
        elif source.named:
            source.bytes()  # a missing file is the likelier fault
            raise InputError(
                f"{source.name}: {source.suffix} is not among the formats read ({', '.join(READERS)}); "
                "if it is plain text, rename it to .txt or pipe it in as -."
            )
        else:
            skipped.append(source.name)
    if not sources:
        raise InputError(
            f"{path} holds no file in a format that is read; give it {', '.join(READERS)} files."
        )
    if skipped:
        more = ", ..." * (len(skipped) > _SKIPPED_NAMES_SHOWN)
        log.warning(
            "Skipped %d in other formats: %s%s", len(skipped), ", ".join(skipped[:_SKIPPED_NAMES_SHOWN]), more
        )
    for source in track(sources, "Reading", len(sources)):
        yield from READERS.get(source.suffix, _text)(source, reading)


def _rows(frame: Any, reading: Reading) -> Iterator[Document]:
    """A document a row, named by the index. The other columns are its metadata."""
    if frame.ndim == 1:
        frame = frame.to_frame(reading.text_column)
    names = [name for name in frame.columns if name == reading.text_column]
    names = names or [name for name in frame.columns if str(name).lower() == reading.text_column.lower()]
    if len(names) != 1:
        found = ", ".join(map(str, frame.columns))
        raise InputError(
            f"no single column is called {reading.text_column!r}; set text_column to one of {found}."
        )
    rows = zip(frame.index, frame[names[0]].isna(), frame.to_dict("records"), strict=True)
    for name, missing, row in rows:
        text = row.pop(names[0])
        if not missing and not isinstance(text, str | int | float):
            raise InputError(
                f"row {name} holds a {type(text).__name__}, not text; pass paths or tokens in a plain list."
            )
        yield replace(reading.document(str(name), "" if missing else str(text)), metadata=row)
