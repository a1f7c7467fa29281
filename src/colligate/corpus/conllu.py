"""Reading CoNLL-U."""

from collections.abc import Iterator

from conllu.exceptions import ParseException
from conllu.parser import parse_id_value, parse_pair_value

from colligate.base.errors import InputError
from colligate.corpus.document import Document, from_tokens, given_token

_COLUMNS = 10


def read_conllu(text: str, name: str) -> Iterator[Document]:
    """A document for each `# newdoc`. Multiword ranges and empty nodes are not words."""
    title: str | None = None
    sentences: list[list[str]] = [[]]
    layers: dict[str, list[str]] = {"lemma": [], "tag": []}
    for number, line in enumerate(text.split("\n"), 1):
        line = line.lstrip("\ufeff")  # left where files were joined
        if not line.strip():
            sentences.append([])
        elif line.startswith("#"):
            key, value = parse_pair_value(line[1:])
            if key.partition(" ")[0] == "newdoc":
                if title or any(sentences):
                    yield from_tokens(title or name, sentences, layers)
                title, sentences, layers = value or name, [[]], {"lemma": [], "tag": []}
        else:
            place = f"{name}, line {number}"
            index, form, lemma, tag = _columns(line, place)
            if index is None:
                continue
            if index == 1 and sentences[-1]:  # the blank line was lost
                sentences.append([])
            sentences[-1].append(given_token(form, place))
            layers["lemma"].append(lemma)
            layers["tag"].append(tag)
    yield from_tokens(title or name, sentences, layers)


def _columns(line: str, place: str) -> tuple[int | None, str, str, str]:
    """The number of a word (None for a range or an empty node), its form, its lemma and its tag."""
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
    return index if isinstance(index, int) else None, columns[1], columns[2], columns[3]
