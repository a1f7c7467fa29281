"""`Hints`: a few sentences that the user has bracketed, in full or in part."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np

from colligate.base.errors import InputError
from colligate.corpus.characters import normalise
from colligate.corpus.corpus import Corpus
from colligate.corpus.document import Passage, encodable, pack
from colligate.corpus.files import TREEBANK_SUFFIXES
from colligate.corpus.formats.treebank import read_trees
from colligate.corpus.joining import join
from colligate.corpus.options import Reading
from colligate.corpus.sources import find_files, unpack
from colligate.corpus.spans import Spans
from colligate.corpus.tokenizer import Layout
from colligate.corpus.tree import Constituent, Tree

Examples: TypeAlias = str | os.PathLike[str] | Iterable[str | Tree]

_MOST = 1000
_BRACKET = re.compile(r"([\[\]])")
_PENN = re.compile(r"\s*\([^\s()]*\s*\(")


class Hints(NamedTuple):
    corpus: Corpus
    brackets: Spans


def read_hints(examples: Examples, reading: Reading) -> Hints:
    """From a file, or from a list. An example is a tree, or a line with square brackets."""
    placed = (
        _in_files(Path(examples), reading)
        if isinstance(examples, str | os.PathLike)
        else ((f"hint {number}", example) for number, example in enumerate(examples, 1))
    )
    trees = []
    for place, example in placed:
        if isinstance(example, Tree) or example.strip():
            trees.append(
                example
                if isinstance(example, Tree)
                else _bracketed(encodable(example, place), place, reading)
            )
        if len(trees) > _MOST:
            raise InputError(f"there are over {_MOST:,} hints; give fewer, for a few dozen go a long way.")
    corpus = _packed([list(tree.words) for tree in trees], reading)
    spans = [
        (start + first, end + first)
        for tree, first in zip(trees, corpus.sentence_offsets.tolist(), strict=False)
        for start, end, _ in tree.constituents
    ]
    return Hints(corpus, Spans(*np.array(spans, np.int64).reshape(-1, 2).T))


def _in_files(path: Path, reading: Reading) -> Iterable[tuple[str, str | Tree]]:
    for source in (source for file in find_files(path) for source in unpack(file)):
        text = source.text(reading.encoding)
        if source.suffix in TREEBANK_SUFFIXES or _PENN.match(text):
            yield from read_trees(text, source.name)
        else:
            yield from ((f"{source.name}, line {n}", line) for n, line in enumerate(text.splitlines(), 1))


def _bracketed(line: str, place: str, reading: Reading) -> Tree:
    """The text between brackets is cut into tokens as the corpus is."""
    words, unclosed, nodes = list[str](), list[int](), []
    for piece in _BRACKET.split(normalise(line).replace("\n", " ")):
        if piece == "[":
            unclosed.append(len(words))
        elif piece != "]":
            words += [word for sentence in _packed(piece, reading).sentences() for word in sentence]
        elif unclosed:
            nodes.append(Constituent(unclosed.pop(), len(words), "X"))
        else:
            raise InputError(f"{place} closes a bracket that it did not open; add a [.")
    if unclosed or not words:
        raise InputError(
            f"{place} " + ("leaves a bracket open; add a ]." if unclosed else "has no words; take it out.")
        )
    return Tree(words, ["T"] * len(words), nodes[::-1])


def _packed(text: str | list[list[str]], reading: Reading) -> Corpus:
    layout: Layout = "tokenized" if reading.tokenized else "lines"
    return join([pack(reading.tokenizer, layout, [Passage("hints", text)])], reading.tokenizer)
