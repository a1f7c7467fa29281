"""Constructions and their constructs as tables."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from colligate.base.progress import track
from colligate.base.tables import Table, table
from colligate.corpus.corpus import Corpus
from colligate.corpus.spelling import BETWEEN, Speller
from colligate.grammar.association import MEASURES, associations
from colligate.grammar.constructicon import Constructicon
from colligate.grammar.construction import Construction, Words
from colligate.grammar.constructs import Constructs, find_constructs
from colligate.grammar.inheritance import parents
from colligate.grammar.notation import Notation
from colligate.grammar.text import Text


def construction_table(constructicon: Constructicon) -> Table:
    constructions, entries = constructicon.grammar.constructions, constructicon.entries
    ids, notation, above = constructicon.ids, constructicon.notation, parents(constructicon.grammar)
    below: list[list[int]] = [[] for _ in above]
    for child, numbers in enumerate(above):
        for parent in numbers:
            below[parent].append(child)
    return table(
        {
            "id": ids,
            "level": [c.level for c in constructions],
            "construction": [notation.write(c) for c in constructions],
            "count": [entry.matches for entry in entries],
            "example": [entry.examples[0] for entry in entries],
            "more_examples": [BETWEEN.join(entry.examples[1:]) for entry in entries],
            "category": ["" if c.category is None else f"C{c.category}" for c in constructions],
            "uses": [entry.uses for entry in entries],
            "bits": [entry.bits for entry in entries],
            "whole": np.array([entry.whole for entry in entries], float),
            "head": [notation.slot(c.head.syntax) if c.head else "" for c in constructions],
            "parents": [" ".join(ids[number] for number in numbers) for numbers in above],
            "children": [" ".join(ids[number] for number in numbers) for numbers in below],
        }
    )


def association_table(
    notation: Notation, constructions: Sequence[Construction], corpus: Corpus, jobs: int | None
) -> Table:
    grammar = notation.grammar
    words = (
        word for c in constructions for slot in c.slots if isinstance(slot, Words) for word in slot.words
    )
    labels = replace(grammar.labels, lexicon=grammar.lexicon.with_words(words))
    text = Text.of(corpus, labels.lexicon)
    counts, totals, values = associations(labels, grammar.constructions, constructions, text, jobs)
    return table(
        {
            "id": [notation.id(c) for c in constructions],
            "construction": [notation.write(c) for c in constructions],
            "count": counts,
            "tokens": totals,
            **dict(zip(MEASURES, values.T, strict=True)),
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
