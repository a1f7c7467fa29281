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


def read_conllu(text: str, name: str) -> Iterator[Document]:
    """A document for each `# newdoc`."""
    for title, sentences in _documents(text, name):
        words = [word for sentence in sentences for word in sentence]
        layers = {"lemma": [word.lemma for word in words], "tag": [word.tag for word in words]}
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
            index, (_, form, lemma, tag, _, _, head, *_) = _columns(line, place)
            if index is None:
                continue
            if index == 1 and sentences[-1]:  # the blank line was lost
                sentences.append([])
            sentences[-1].append(_Word(number, given_token(form, place), lemma, tag, head.strip()))
    yield title or name, sentences


def _columns(line: str, place: str) -> tuple[int | None, list[str]]:
    """The number of a word (None for a range or an empty node), and all the columns."""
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
    return index if isinstance(index, int) else None, columns
