"""Constructions and their constructs as tables."""

from collections.abc import Iterator

import numpy as np

from colligate.base.progress import track
from colligate.base.tables import Table, table
from colligate.corpus.corpus import Corpus
from colligate.corpus.spelling import BETWEEN, Speller
from colligate.grammar.constructicon import Constructicon
from colligate.grammar.constructs import Constructs, find_constructs
from colligate.grammar.grammar import Text


def construction_table(constructicon: Constructicon) -> Table:
    constructions, entries = constructicon.grammar.constructions, constructicon.entries
    return table(
        {
            "id": constructicon.ids,
            "level": [c.level for c in constructions],
            "construction": [constructicon.notation.write(c) for c in constructions],
            "count": [entry.matches for entry in entries],
            "example": [entry.examples[0] for entry in entries],
            "more_examples": [BETWEEN.join(entry.examples[1:]) for entry in entries],
            "category": ["" if c.category is None else f"C{c.category}" for c in constructions],
            "uses": [entry.uses for entry in entries],
            "bits": [entry.bits for entry in entries],
            "whole": np.array([entry.whole for entry in entries], float),
        }
    )


def construct_tables(
    constructicon: Constructicon, corpus: Corpus, best: bool, jobs: int | None
) -> Iterator[Table]:
    """A table for each shard of the corpus, or one without rows if it has none."""
    ids, documents = np.array(constructicon.ids, object), np.array(corpus.documents, object)
    speller = Speller(corpus)

    def rows(constructs: Constructs) -> Table:
        constructions, starts, ends, slot_offsets, slot_ends = constructs
        sentences = corpus.sentence_of(starts)
        firsts = corpus.sentence_offsets[sentences]
        return table(
            {
                "doc": documents[corpus.document_of(sentences)],
                "sentence": sentences,
                "start": starts - firsts,
                "end": ends - firsts,
                "id": ids[constructions],
                "text": speller.spans(starts, ends),
                "char_start": corpus.char_starts[starts],
                "char_end": corpus.char_ends[ends - 1],
                "fillers": speller.parts(starts, slot_offsets, slot_ends),
            }
        )

    text = Text.of(corpus, constructicon.grammar.lexicon)
    if not corpus.n_sentences:
        none = np.zeros(0, np.int64)
        yield rows(Constructs(none, none, none, np.zeros(1, np.int64), none))
    yield from map(
        rows, track(find_constructs(constructicon.grammar, text, best, jobs), "Matching", len(text.shards()))
    )
