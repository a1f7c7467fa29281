"""Running any parser over a corpus, and dressing what it finds as trees."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise, starmap
from typing import TypeVar

import numpy as np

from colligate.base.arrays import Ints, offsets_of, rows_of, shards
from colligate.base.progress import log, track
from colligate.base.spool import piece
from colligate.base.threads import Jobs, spread, thread_count
from colligate.corpus.corpus import Corpus
from colligate.corpus.dependencies import DependencyTree
from colligate.corpus.tree import Constituent, Tree
from colligate.lexicon.lexicon import Lexicon
from colligate.parsing.labels import Labeller
from colligate.parsing.parser import Constituents, Parser

Found = TypeVar("Found")

_FEWEST_TOKENS, _MOST_TOKENS = 1 << 12, 1 << 16


def all_constituents(parser: Parser, corpus: Corpus, jobs: Jobs) -> Constituents:
    firsts = (corpus.sentence_offsets[first] for first, _ in _runs(corpus, jobs))
    found = zip(parsing(parser, parser.constituents, corpus, jobs), firsts, strict=True)
    parts = [(starts + first, ends + first, sure) for (starts, ends, sure), first in found]
    return Constituents(*map(np.concatenate, zip(*parts, strict=True)))


def parsing(parser: Parser, find: Callable[[Corpus], Found], corpus: Corpus, jobs: Jobs) -> Iterator[Found]:
    """What is found in each run of sentences, in order."""
    runs = _runs(corpus, jobs)
    return track(spread(find, starmap(corpus.part, runs), jobs, running=parser.running), "Parsing", len(runs))


def _runs(corpus: Corpus, jobs: Jobs) -> list[tuple[int, int]]:
    """Long runs parse faster, but every thread should have some."""
    tokens = len(corpus.tokens) // (2 * thread_count(jobs)) + 1
    return list(shards(corpus.sentence_offsets, min(max(tokens, _FEWEST_TOKENS), _MOST_TOKENS)))


def trees(parser: Parser, labeller: Labeller | None, lexicon: Lexicon, corpus: Corpus) -> list[Tree]:
    """A tree for each sentence.

    The root `S` stands in for the span of all the words, and so holds the outer punctuation too.
    """
    found, offsets, tags = (
        parser.constituents(corpus),
        corpus.sentence_offsets,
        lexicon.leaf_tags(corpus.forms),
    )
    rows = np.searchsorted(found.starts, offsets)
    starts, ends = ((edge - offsets[rows_of(rows)]).tolist() for edge in found[:2])
    labels = labeller.labels(corpus, found, lexicon) if labeller else ["X"] * len(starts)
    nodes = list(
        map(partial(tuple.__new__, Constituent), zip(starts, ends, labels, strict=True))
    )  # for speed
    sure = None if np.isnan(found.confidences).any() else found.confidences.round(3).tolist()
    return [
        Tree(
            *_leaves(corpus, tags, start, end),
            [Constituent(0, end - start, "S"), *nodes[first + 1 : last]],
            None if sure is None else [1.0, *sure[first + 1 : last]],
        )
        for (start, end), (first, last) in zip(
            pairwise(offsets.tolist()), pairwise(rows.tolist()), strict=True
        )
    ]


def dependency_trees(
    heads: Callable[[Corpus], Ints], lexicon: Lexicon, corpus: Corpus
) -> list[DependencyTree]:
    """`heads` gives the position of each token's parent, or -1."""
    found, tags = heads(corpus), lexicon.leaf_tags(corpus.forms)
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
    for first, last in shards(offsets, 16 * _MOST_TOKENS):
        words = is_word[piece(corpus.tokens, slice(offsets[first], offsets[last]))]
        lengths = np.diff(offsets_of(words)[offsets[first : last + 1] - offsets[first]])
        count += int(np.count_nonzero(lengths > parser.longest_piece))
    if count:
        log.info(
            "Sentences of over %d words are parsed in pieces and joined: %s.",
            parser.longest_piece,
            f"{count:,}",
        )
