"""Reading CoNLL-U. Multiword ranges and empty nodes are not words."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from conllu.exceptions import ParseException
from conllu.parser import parse_id_value, parse_pair_value

from colligate.base.errors import InputError
from colligate.corpus.characters import USUAL
from colligate.corpus.dependencies import DependencyTree
from colligate.corpus.document import Passage, given_token
from colligate.corpus.options import Reading
from colligate.corpus.sources import Source
from colligate.corpus.tokenizer import MOST_SENTENCE_TOKENS, too_long

_COLUMNS = 10
_PASSAGE_SENTENCES = 2000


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


def read_conllu(source: Source, reading: Reading) -> Iterator[Passage]:
    """A document for each `# newdoc`. Comments after it of the form `meta::name = value` are its metadata."""
    for title, metadata, sentences, continues in _passages(source.lines(reading.encoding), source.name):
        words = [word for sentence in sentences for word in sentence]
        layers = {layer: [getattr(word, layer) for word in words] for layer in ("lemma", "tag", "written")}
        forms = [[word.form for word in sentence] for sentence in sentences]
        yield Passage(title, forms, metadata, layers, continues)


def read_dependencies(text: str, name: str) -> Iterator[tuple[int, DependencyTree]]:
    """Each sentence's tree, with the line of its first word. Untagged marks are tagged `PUNCT`."""
    for _, _, sentences, _ in _passages(text.split("\n"), name):
        for words in filter(None, sentences):
            numbers = {str(number): number for number in range(len(words) + 1)}
            for word in words:
                if word.head not in numbers:
                    raise InputError(
                        f"{name}, line {word.line}: the head is {word.head[:40]!r}; "
                        f"use 0 for the root, or a word's number up to {len(words)}."
                    )
            tags = [
                "PUNCT" if word.tag == "_" and USUAL.is_punctuation(word.form) else word.tag for word in words
            ]
            yield (
                words[0].line,
                DependencyTree([w.form for w in words], tags, [numbers[w.head] for w in words]),
            )


def _passages(
    lines: Iterable[str], name: str
) -> Iterator[tuple[str, dict[str, str], list[list[_Word]], bool]]:
    title, metadata, continues = "", dict[str, str](), False
    sentences: list[list[_Word]] = [[]]
    joined: _Range | None = None
    for number, line in enumerate(lines, 1):
        line = line.lstrip("\ufeff")  # left where files were joined
        if not line.strip():
            sentences += [[]] * bool(sentences[-1])
        elif line.startswith("#"):
            key, value = parse_pair_value(line[1:])
            if key.partition(" ")[0] == "newdoc":
                if title or continues or any(sentences):
                    yield title or name, metadata, sentences, continues
                title, metadata, sentences, continues = value or name, {}, [[]], False
            elif key.startswith("meta::"):
                metadata[key.removeprefix("meta::")] = value or ""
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
            if len(sentences) > _PASSAGE_SENTENCES:
                yield title or name, metadata, sentences[:-1], continues
                sentences, continues = sentences[-1:], True
            if len(sentences[-1]) == MOST_SENTENCE_TOKENS:
                raise InputError(too_long(place, f"{MOST_SENTENCE_TOKENS:,} tokens"))
            form = given_token(form, place)
            sentences[-1].append(_Word(number, form, lemma, tag.strip(), head.strip(), form + space))
            if joined and index >= joined.last:
                first = max(len(sentences[-1]) - 1 - (joined.last - joined.first), 0)
                sentences[-1][first:] = _as_written(sentences[-1][first:], joined)
                joined = None
    yield title or name, metadata, sentences, continues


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
        number = columns[0].strip()
        index = int(number) if number.isdecimal() else parse_id_value(number)
    except (ParseException, ValueError):
        index = None
    if index is None:
        raise InputError(f"{place}: {columns[0][:40]!r} is not a word number; use 1, 1-2 or 1.1.")
    return index, columns
