"""Reading Penn brackets."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count, islice

from colligate.base.errors import InputError
from colligate.corpus.characters import normalise
from colligate.corpus.document import Passage, given_token
from colligate.corpus.options import Reading
from colligate.corpus.sources import Source
from colligate.corpus.tokenizer import MOST_SENTENCE_CHARACTERS, MOST_SENTENCE_TOKENS, too_long
from colligate.corpus.tree import Constituent, Tree

# A tagged word, an opening bracket with its label, a closing bracket, or a word without a tag.
_PIECE = re.compile(r"\(\s*([^\s()]+)\s+([^\s()]+)\s*\)|(\()\s*([^\s()]*)|(\))|([^\s()]+)")
_TRACE = "-NONE-"
_PASSAGE_SENTENCES = 2000
_MOST_DEPTH, _MOST_NODES = 100_000, 1_000_000


@dataclass(slots=True)
class _Node:
    start: int
    label: str
    end: int = 0


def read_treebank(source: Source, reading: Reading) -> Iterator[Passage]:
    """Only the words are passed on, so that learning cannot see the trees."""
    sentences = (tree.words for _, tree in read_trees(source.blocks(reading.encoding), source.name))
    for number in count():
        some = list(islice(sentences, _PASSAGE_SENTENCES))
        yield Passage(source.name, some, continues=number > 0)
        if len(some) < _PASSAGE_SENTENCES:
            return


def read_trees(text: str | Iterable[str], name: str) -> Iterator[tuple[int, Tree]]:
    """Each tree, with the line that it opens on. Traces go, and so do the nodes that they leave empty."""
    words, tags, nodes, unclosed = list[str](), list[str](), list[_Node](), list[_Node]()
    line = reached = 1
    for part in _parts([text] if isinstance(text, str) else text, name):
        counted = 0
        for piece in _PIECE.finditer(part):
            tag, word, opens, label, closes, bare = piece.groups()
            if not unclosed:
                line = reached = reached + part.count("\n", counted, piece.start())
                place, counted = f"{name}, line {line}", piece.start()
                if closes or bare:
                    fault = (
                        "a closing bracket has no opening one"
                        if closes
                        else f"{bare[:40]!r} is outside any tree"
                    )
                    raise InputError(f"{place}: {fault}; balance the brackets there.")
            if opens:
                unclosed.append(_Node(len(words), label))
                nodes.append(unclosed[-1])
            elif closes:
                unclosed.pop().end = len(words)
            elif tag != _TRACE:
                words.append(given_token((word or bare).replace("-LRB-", "(").replace("-RRB-", ")"), place))
                tags.append(tag or "")
            if not unclosed:
                if words:
                    yield (
                        line,
                        Tree(
                            words,
                            tags,
                            [Constituent(n.start, n.end, n.label) for n in nodes if n.end > n.start],
                        ),
                    )
                words, tags, nodes = [], [], []
            elif len(unclosed) > _MOST_DEPTH or len(nodes) > _MOST_NODES or len(words) > MOST_SENTENCE_TOKENS:
                raise InputError(
                    f"{place}: the tree that opens here never closes, or is past the limits of "
                    f"{_MOST_DEPTH:,} levels, {_MOST_NODES:,} nodes and {MOST_SENTENCE_TOKENS:,} words; "
                    "balance its brackets."
                )
        reached += part.count("\n", counted)
    if unclosed:
        raise InputError(f"{name}, line {line}: the tree that opens here never closes; balance its brackets.")


def _parts(blocks: Iterable[str], name: str) -> Iterator[str]:
    """The normalised text, cut only before opening brackets. Joined files leave byte-order marks in it."""
    text = ""
    for block in blocks:
        before, bracket, after = (text + block).rpartition("(")
        text = bracket + after
        yield normalise(before).replace("\ufeff", "")
        if len(text) > MOST_SENTENCE_CHARACTERS:
            raise InputError(too_long(name, f"{MOST_SENTENCE_CHARACTERS:,} characters"))
    yield normalise(text).replace("\ufeff", "")
