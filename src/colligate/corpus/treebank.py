"""Reading Penn brackets."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from colligate.base.errors import InputError
from colligate.corpus.characters import normalise
from colligate.corpus.document import given_token
from colligate.corpus.tree import Constituent, Tree

# A tagged word, an opening bracket with its label, a closing bracket, or a word without a tag.
_PIECE = re.compile(r"\(\s*([^\s()]+)\s+([^\s()]+)\s*\)|(\()\s*([^\s()]*)|(\))|([^\s()]+)")
_TRACE = "-NONE-"


@dataclass(slots=True)
class _Node:
    start: int
    label: str
    end: int = 0


def read_trees(text: str, name: str) -> Iterator[tuple[int, Tree]]:
    """Each tree, with the line that it opens on. Traces go, and so do the nodes that they leave empty."""
    # A byte-order mark is left between trees when files are joined.
    text = normalise(text).replace("\ufeff", "")
    words: list[str] = []
    tags: list[str] = []
    nodes: list[_Node] = []
    unclosed: list[_Node] = []
    line, counted = 1, 0

    @cache
    def form_of(leaf: str) -> str:
        return given_token(leaf.replace("-LRB-", "(").replace("-RRB-", ")"), f"{name}, line {line}")

    for piece in _PIECE.finditer(text):
        tag, word, opens, label, closes, bare = piece.groups()
        if not unclosed:
            line += text.count("\n", counted, piece.start())
            counted = piece.start()
            if closes or bare:
                fault = (
                    "a closing bracket has no opening one" if closes else f"{bare[:40]!r} is outside any tree"
                )
                raise InputError(f"{name}, line {line}: {fault}; balance the brackets there.")
        if opens:
            unclosed.append(_Node(len(words), label))
            nodes.append(unclosed[-1])
        elif closes:
            unclosed.pop().end = len(words)
        elif tag != _TRACE:
            words.append(form_of(word or bare))
            tags.append(tag or "")
        if not unclosed:
            if words:
                yield (
                    line,
                    Tree(
                        words, tags, [Constituent(n.start, n.end, n.label) for n in nodes if n.end > n.start]
                    ),
                )
            words, tags, nodes = [], [], []
    if unclosed:
        raise InputError(f"{name}, line {line}: the tree that opens here never closes; balance its brackets.")
