"""Running any parser over a corpus, and dressing what it finds as trees."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import TypeVar

import numpy as np

from colligate.base.arrays import Ints, offsets_of, shards
from colligate.base.progress import log, track
from colligate.base.threads import map_shards
from colligate.corpus.corpus import Corpus
from colligate.corpus.dependencies import DependencyTree
from colligate.corpus.spans import Spans
from colligate.corpus.tree import Constituent, Tree
from colligate.parsing.parser import Parser

Found = TypeVar("Found")

_SHARD_TOKENS = 1 << 13


def all_constituents(parser: Parser, corpus: Corpus, jobs: int | None) -> Spans:
    return Spans.joined(
        np.add(spans, offsets[0]) for offsets, spans in _shards(parser, parser.constituents, corpus, jobs)
    )


def trees(parser: Parser, corpus: Corpus, tags: Sequence[str], jobs: int | None) -> Iterator[Tree]:
    """A tree for each sentence, given a tag for each of `corpus.forms`.

    The root `S` stands in for the span of all the words, and so holds the outer punctuation too.
    """
    _tell_of_long_sentences(parser, corpus)
    for offsets, spans in _shards(parser, parser.constituents, corpus, jobs):
        rows = np.searchsorted(spans.starts + offsets[0], offsets).tolist()
        pairs = (np.column_stack(spans) + offsets[0]).tolist()
        for (start, end), (first, last) in zip(pairwise(offsets.tolist()), pairwise(rows), strict=True):
            inner = [Constituent(i - start, j - start, "X") for i, j in pairs[first + 1 : last]]
            yield Tree(*_leaves(corpus, tags, start, end), [Constituent(0, end - start, "S"), *inner])


def dependency_trees(
    parser: Parser, heads: Callable[[Corpus], Ints], corpus: Corpus, tags: Sequence[str], jobs: int | None
) -> Iterator[DependencyTree]:
    """`heads` gives the position of each token's parent, or -1."""
    _tell_of_long_sentences(parser, corpus)
    for offsets, found in _shards(parser, heads, corpus, jobs):
        for start, end in pairwise((offsets - offsets[0]).tolist()):
            numbers = np.maximum(found[start:end] - start + 1, 0).tolist()
            yield DependencyTree(*_leaves(corpus, tags, offsets[0] + start, offsets[0] + end), numbers)


def _shards(
    parser: Parser, find: Callable[[Corpus], Found], corpus: Corpus, jobs: int | None
) -> Iterator[tuple[Ints, Found]]:
    """Runs of sentences, in order: their offsets, and what is found in them as a corpus of their own."""

    def work(run: tuple[int, int]) -> tuple[Ints, Found]:
        return corpus.sentence_offsets[run[0] : run[1] + 1], find(corpus.select(np.arange(*run)))

    runs = list(shards(corpus.sentence_offsets, _SHARD_TOKENS))
    with parser.running():
        yield from track(map_shards(work, runs, jobs), "Parsing", len(runs))


def _leaves(corpus: Corpus, tags: Sequence[str], start: int, end: int) -> tuple[list[str], list[str]]:
    return corpus.words(start, end), [tags[form] for form in corpus.tokens[start:end].tolist()]


def _tell_of_long_sentences(parser: Parser, corpus: Corpus) -> None:
    lengths = np.diff(offsets_of(~corpus.punctuation)[corpus.sentence_offsets])
    if count := np.count_nonzero(lengths > parser.longest_piece):
        log.info(
            "Sentences of over %d words are parsed in pieces and joined: %s.",
            parser.longest_piece,
            f"{count:,}",
        )
