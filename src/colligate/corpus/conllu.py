"""Reading CoNLL-U. Multiword ranges and empty nodes are not words."""

from collections.abc import Iterator
from typing import NamedTuple

from conllu.exceptions import ParseException
from conllu.parser import parse_id_value, parse_pair_value

from colligate.base.errors import InputError
from colligate.corpus.characters import is_punctuation
from colligate.corpus.dependencies import DependencyTree
from colligate.corpus.document import Document, from_tokens, given_token

_COLUMNS = 10


class _Word(NamedTuple):
    line: int
    form: str
    lemma: str
    tag: str
    head: str
    written: str
    """What the word adds to the running text, with any space after it."""


class _Range(NamedTuple):
    first: int
    last: int
    form: str
    space: str


def read_conllu(text: str, name: str) -> Iterator[Document]:
    """A document for each `# newdoc`."""
    for title, sentences in _documents(text, name):
        words = [word for sentence in sentences for word in sentence]
        layers = {layer: [getattr(word, layer) for word in words] for layer in ("lemma", "tag", "written")}
        yield from_tokens(title, ([word.form for word in sentence] for sentence in sentences), layers)


def read_dependencies(text: str, name: str) -> Iterator[tuple[int, DependencyTree]]:
    """Each sentence's tree, with the line of its first word. Untagged marks are tagged `PUNCT`."""
    for _, sentences in _documents(text, name):
        for words in filter(None, sentences):
            numbers = {str(number): number for number in range(len(words) + 1)}
            for word in words:
                if word.head not in numbers:
                    raise InputError(
                        f"{name}, line {word.line}: the head is {word.head[:40]!r}; "
                        f"use 0 for the root, or a word's number up to {len(words)}."
                    )
            tags = ["PUNCT" if word.tag == "_" and is_punctuation(word.form) else word.tag for word in words]
            yield (
                words[0].line,
                DependencyTree([w.form for w in words], tags, [numbers[w.head] for w in words]),
            )


def _documents(text: str, name: str) -> Iterator[tuple[str, list[list[_Word]]]]:
    title: str | None = None
    sentences: list[list[_Word]] = [[]]
    joined: _Range | None = None
    for number, line in enumerate(text.split("\n"), 1):
        line = line.lstrip("\ufeff")  # left where files were joined
        if not line.strip():
            sentences.append([])
        elif line.startswith("#"):
            key, value = parse_pair_value(line[1:])
            if key.partition(" ")[0] == "newdoc":
                if title or any(sentences):
                    yield title or name, sentences
                title, sentences = value or name, [[]]
        else:
            place = f"{name}, line {number}"
            index, (_, form, lemma, tag, _, _, head, _, _, notes) = _columns(line, place)
            space = "" if "SpaceAfter=No" in notes.split("|") else " "
            if not isinstance(index, int):
                if index[1] == "-":
                    joined = _Range(index[0], index[2], given_token(form, place), space)
                continue
            if index == 1 and sentences[-1]:  # the blank line was lost
                sentences.append([])
            form = given_token(form, place)
            sentences[-1].append(_Word(number, form, lemma, tag.strip(), head.strip(), form + space))
            if joined and index >= joined.last:
                first = max(len(sentences[-1]) - 1 - (joined.last - joined.first), 0)
                sentences[-1][first:] = _as_written(sentences[-1][first:], joined)
                joined = None
    yield title or name, sentences


def _as_written(words: list[_Word], joined: _Range) -> list[_Word]:
    """`do` and `n't` are each a part of `don't`; of `de` and `le`, the first stands for all of `du`."""
    pieces = [word.form for word in words]
    if "".join(pieces) != joined.form:
        pieces = [joined.form] + [""] * (len(words) - 1)
    pieces[-1] += joined.space
    return [word._replace(written=piece) for word, piece in zip(words, pieces, strict=True)]


def _columns(line: str, place: str) -> tuple[int | tuple[int, str, int], list[str]]:
    """The number of a word, a range (`1, "-", 2`) or an empty node (`1, ".", 1`), and all the columns."""
    columns = line.rstrip().split("\t")
    if len(columns) != _COLUMNS:
        raise InputError(
            f"{place}: CoNLL-U has {_COLUMNS} columns parted by tabs, and this line has {len(columns)}; "
            "restore its tabs, or the rest of the line."
        )
    try:
        index = parse_id_value(columns[0].strip())
    except ParseException:
        index = None
    if index is None:
        raise InputError(f"{place}: {columns[0][:40]!r} is not a word number; use 1, 1-2 or 1.1.")
    return index, columns
