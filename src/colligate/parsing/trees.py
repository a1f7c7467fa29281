"""Running any parser over a corpus, and dressing what it finds as trees."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import TypeVar

import numpy as np

from colligate.base.arrays import Ints, offsets_of, rows_of, shards
from colligate.base.progress import log, track
from colligate.base.spool import piece
from colligate.base.threads import Jobs, spread
from colligate.corpus.corpus import Corpus
from colligate.corpus.dependencies import DependencyTree
from colligate.corpus.spans import Spans
from colligate.corpus.tree import Constituent, Tree
from colligate.parsing.parser import Parser

Found = TypeVar("Found")

_SHARD_TOKENS = 1 << 13


def all_constituents(parser: Parser, corpus: Corpus, jobs: Jobs) -> Spans:
    starts = (corpus.sentence_offsets[first] for first, _ in shards(corpus.sentence_offsets, _SHARD_TOKENS))
    return Spans.joined(map(np.add, parsing(parser, parser.constituents, corpus, jobs), starts))


def parsing(parser: Parser, find: Callable[[Corpus], Found], corpus: Corpus, jobs: Jobs) -> Iterator[Found]:
    """What is found in each run of sentences, in order."""
    steps = len(list(shards(corpus.sentence_offsets, _SHARD_TOKENS)))
    return track(spread(find, corpus.parts(_SHARD_TOKENS), jobs, running=parser.running), "Parsing", steps)


def trees(parser: Parser, corpus: Corpus, tags: Sequence[str]) -> list[Tree]:
    """A tree for each sentence, given a tag for each of `corpus.forms`.

    The root `S` stands in for the span of all the words, and so holds the outer punctuation too.
    """
    spans, offsets = parser.constituents(corpus), corpus.sentence_offsets
    rows = np.searchsorted(spans.starts, offsets)
    pairs = (np.column_stack(spans) - offsets[rows_of(rows), None]).tolist()
    return [
        Tree(
            *_leaves(corpus, tags, start, end),
            [Constituent(0, end - start, "S"), *(Constituent(i, j, "X") for i, j in pairs[first + 1 : last])],
        )
        for (start, end), (first, last) in zip(
            pairwise(offsets.tolist()), pairwise(rows.tolist()), strict=True
        )
    ]


def dependency_trees(
    heads: Callable[[Corpus], Ints], corpus: Corpus, tags: Sequence[str]
) -> list[DependencyTree]:
    """`heads` gives the position of each token's parent, or -1."""
    found = heads(corpus)
    return [
        DependencyTree(
            *_leaves(corpus, tags, start, end), np.maximum(found[start:end] - start + 1, 0).tolist()
        )
        for start, end in pairwise(corpus.sentence_offsets.tolist())
    ]


def _leaves(corpus: Corpus, tags: Sequence[str], start: int, end: int) -> tuple[list[str], list[str]]:
    return corpus.words(start, end), [tags[form] for form in corpus.tokens[start:end].tolist()]


def tell_of_long_sentences(parser: Parser, corpus: Corpus) -> None:
    is_word, offsets, count = corpus.word_counts > 0, corpus.sentence_offsets, 0
    for first, last in shards(offsets, 128 * _SHARD_TOKENS):
        words = is_word[piece(corpus.tokens, slice(offsets[first], offsets[last]))]
        lengths = np.diff(offsets_of(words)[offsets[first : last + 1] - offsets[first]])
        count += int(np.count_nonzero(lengths > parser.longest_piece))
    if count:
        log.info(
            "Sentences of over %d words are parsed in pieces and joined: %s.",
            parser.longest_piece,
            f"{count:,}",
        )
