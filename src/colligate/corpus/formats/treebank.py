"""Reading Penn brackets."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from colligate.base.arrays import Bools, Ints, offsets_of
from colligate.base.errors import InputError
from colligate.corpus.characters import normalise
from colligate.corpus.document import Passage, given_token
from colligate.corpus.forest import Forest
from colligate.corpus.options import Reading
from colligate.corpus.sources import Source
from colligate.corpus.tokenizer import MOST_SENTENCE_CHARACTERS, MOST_SENTENCE_TOKENS, too_long
from colligate.corpus.tree import Tree

_MARKS = ("", "\v", "(", ")", "-NONE-")  # normalised text has no \v, so it can stand for a line feed
_BLANK, _LINE, _OPEN, _CLOSE, _TRACE = range(len(_MARKS))
_MOST_DEPTH, _MOST_NODES = 100_000, 1_000_000


class _Pieces(NamedTuple):
    """Brackets, and what stands between them and white space."""

    names: list[str]
    ids: Ints
    lines: Ints


def read_treebank(source: Source, reading: Reading) -> Iterator[Passage]:
    """Only the words are passed on, so that learning cannot see the trees."""
    yield Passage(source.name, [])
    for forest in read_forests(source.blocks(reading.encoding), source.name):
        yield Passage(source.name, forest.sentences(), continues=True)


def read_trees(text: str, name: str) -> Iterator[tuple[str, Tree]]:
    """Each tree, after the place where it opens."""
    for forest in read_forests([text], name):
        yield from zip(forest.places, forest.trees(), strict=True)


def read_forests(blocks: Iterable[str], name: str) -> Iterator[Forest]:
    """Some trees at a time. Traces go, and so do the nodes that they leave empty."""
    rest, line = _Pieces(list(_MARKS), np.zeros(0, np.int32), np.zeros(0, np.int64)), 1
    for part in _parts(blocks, name):
        pieces, line = _pieces(rest, part, line), line + part.count("\n")
        forest, used = _forest(pieces, name)
        kept, ids = np.unique(np.append(range(len(_MARKS)), pieces.ids[used:]), return_inverse=True)
        rest = _Pieces([pieces.names[n] for n in kept.tolist()], ids[len(_MARKS) :], pieces.lines[used:])
        if forest.places:
            yield forest
    if len(rest.ids):
        raise InputError(
            f"{name}, line {rest.lines[0]}: the tree that opens here never closes; balance its brackets."
        )


def _pieces(before: _Pieces, text: str, line: int) -> _Pieces:
    from colligate.corpus.chunks import find_chunks  # loads numba

    for mark, spaced in (("(", " ( "), (")", " ) "), ("\n", " \v "), ("\u2029", " ")):
        text = text.replace(mark, spaced)
    ids, distinct, _ = find_chunks(" ".join([*before.names, text, ""]))
    ids = ids[len(before.names) :]
    kept, lines = ids > _LINE, line + np.cumsum(ids == _LINE)
    return _Pieces(
        distinct.split("\n")[:-1], np.append(before.ids, ids[kept]), np.append(before.lines, lines[kept])
    )


def _forest(pieces: _Pieces, name: str) -> tuple[Forest, int]:
    """The trees that close, and how many pieces those take."""
    names, ids, lines = pieces
    opens, closes, is_text = ids == _OPEN, ids == _CLOSE, ids > _CLOSE
    depths = np.cumsum(opens.astype(np.int32) - closes, dtype=np.int32)  # after each piece
    if (stray := (depths < 0) | (is_text & (depths == 0))).any():
        at = stray.argmax()
        fault = (
            "a closing bracket has no opening one"
            if closes[at]
            else f"{names[ids[at]][:40]!r} is outside any tree"
        )
        raise InputError(f"{name}, line {lines[at]}: {fault}; balance the brackets there.")
    leaves = opens & _ahead(is_text, 1) & _ahead(is_text, 2) & _ahead(closes, 3)
    labels = np.where(_ahead(is_text, 1), np.roll(ids, -1), _BLANK)
    tags = np.roll(np.where(leaves, labels, _BLANK), 2)
    is_word, is_node = is_text & ~np.roll(opens, 1) & (tags != _TRACE), opens & ~leaves
    before, roots = offsets_of(is_word), np.flatnonzero(opens & (depths == 1))
    edges = np.append(roots, len(ids))
    large = (np.diff(before[edges]) > MOST_SENTENCE_TOKENS) | (
        np.diff(offsets_of(is_node | (tags == _TRACE))[edges]) > _MOST_NODES
    )
    for root in roots[large | (np.maximum.reduceat(depths * is_node, roots) > _MOST_DEPTH)]:
        raise InputError(
            f"{name}, line {lines[root]}: the tree that opens here never closes, or is past the limits of "
            f"{_MOST_DEPTH:,} levels, {_MOST_NODES:,} nodes and {MOST_SENTENCE_TOKENS:,} words; "
            "balance its brackets."
        )
    edges = edges[:-1] if depths[-1:].any() else edges
    used, sizes = int(edges[-1]), np.diff(before[edges])

    # At each depth, brackets open and close in turn.
    nodes, shut = np.flatnonzero(is_node[:used]), np.flatnonzero((closes & ~np.roll(leaves, 3))[:used])
    ends = np.empty_like(nodes)
    ends[np.argsort(depths[nodes], kind="stable")] = before[shut[np.argsort(depths[shut], kind="stable")]]
    nodes, ends = nodes[filled := ends > before[nodes]], ends[filled]
    n_nodes = np.diff(np.searchsorted(nodes, edges))
    firsts, places = np.repeat(before[edges[:-1]], n_nodes), np.flatnonzero(is_word[:used])

    distinct, seen, words = np.unique(ids[places], return_index=True, return_inverse=True)
    forms = [
        given_token(names[word].replace("-LRB-", "(").replace("-RRB-", ")"), f"{name}, line {line}")
        for word, line in zip(distinct.tolist(), lines[places[seen]].tolist(), strict=True)
    ]
    return Forest(
        names=[*names, *forms],
        words=words + len(names),
        tags=tags[places],
        labels=labels[nodes],
        starts=before[nodes] - firsts,
        ends=ends - firsts,
        sizes=sizes[sizes > 0],
        n_nodes=n_nodes[sizes > 0],
        places=[f"{name}, line {line}" for line in lines[edges[:-1][sizes > 0]].tolist()],
    ), used


def _ahead(mask: Bools, steps: int) -> Bools:
    return np.pad(mask, (0, steps))[steps:]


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
