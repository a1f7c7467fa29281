"""Running any parser over a corpus, and dressing its spans as trees."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from colligate.base.arrays import shards
from colligate.base.progress import track
from colligate.base.threads import map_shards
from colligate.corpus.corpus import Corpus
from colligate.corpus.spans import Spans
from colligate.corpus.tree import Constituent, Tree
from colligate.parsing.chart import serial_blas
from colligate.parsing.parser import Parser

_SHARD_TOKENS = 1 << 13


def parse_shards(parser: Parser, corpus: Corpus, jobs: int | None) -> Iterator[tuple[range, Spans]]:
    """Runs of sentences, in order, each with its constituents at their positions in the whole corpus."""

    def work(sentences: range) -> tuple[range, Spans]:
        starts, ends = parser.constituents(corpus.select(np.asarray(sentences)))
        offset = corpus.sentence_offsets[sentences.start]
        return sentences, Spans(starts + offset, ends + offset)

    runs = [range(*run) for run in shards(corpus.sentence_offsets, _SHARD_TOKENS)]
    with serial_blas():
        yield from track(map_shards(work, runs, jobs), "Parsing", len(runs))


def all_constituents(parser: Parser, corpus: Corpus, jobs: int | None) -> Spans:
    return Spans.joined(spans for _, spans in parse_shards(parser, corpus, jobs))


def trees(parser: Parser, corpus: Corpus, tags: Sequence[str], jobs: int | None) -> Iterator[Tree]:
    """A tree for each sentence, given a tag for each of `corpus.forms`.

    The root `S` stands in for the span of all the words, and so holds the outer punctuation too.
    """
    for sentences, spans in parse_shards(parser, corpus, jobs):
        offsets = corpus.sentence_offsets[sentences.start : sentences.stop + 1]
        rows = np.searchsorted(spans.starts, offsets).tolist()
        pairs = np.column_stack(spans).tolist()
        for (start, end), (first, last) in zip(pairwise(offsets.tolist()), pairwise(rows), strict=True):
            inner = [Constituent(i - start, j - start, "X") for i, j in pairs[first + 1 : last]]
            leaf_tags = [tags[form] for form in corpus.tokens[start:end].tolist()]
            yield Tree(corpus.words(start, end), leaf_tags, [Constituent(0, end - start, "S"), *inner])
