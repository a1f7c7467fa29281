"""Constructions and their constructs as tables."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from colligate.base.arrays import rows_of
from colligate.base.columns import Columns, Strings
from colligate.base.errors import InputError
from colligate.base.progress import track
from colligate.base.tables import Table, table
from colligate.base.threads import Jobs, spread
from colligate.corpus.corpus import Corpus
from colligate.corpus.spelling import BETWEEN, Speller
from colligate.grammar.association import MEASURES, associations
from colligate.grammar.constructicon import Constructicon
from colligate.grammar.construction import Category, Construction, Words
from colligate.grammar.constructs import Constructs, Finder
from colligate.grammar.lattice import BY_LABEL
from colligate.grammar.network import Links, Network, inverted
from colligate.grammar.notation import Notation
from colligate.grammar.text import SHARDS_A_TASK, Text

Rendered = TypeVar("Rendered")


def construction_table(constructicon: Constructicon) -> Table:
    constructions, entries = constructicon.grammar.constructions, constructicon.entries
    ids, notation, network = constructicon.ids, constructicon.notation, Network(constructicon)

    def named(links: Links) -> list[str]:
        return [" ".join(ids[number] for number in numbers) for numbers in links]

    return table(
        {
            "id": ids,
            "level": [c.level for c in constructions],
            "construction": constructicon.written,
            "count": [entry.matches for entry in entries],
            "example": [entry.examples[0] for entry in entries],
            "more_examples": [BETWEEN.join(entry.examples[1:]) for entry in entries],
            "category": ["" if c.category is None else f"C{c.category}" for c in constructions],
            "uses": [entry.uses for entry in entries],
            "bits": [entry.bits for entry in entries],
            "whole": np.array([entry.whole for entry in entries], float),
            "head": [notation.slot(c.head.syntax) if c.head else "" for c in constructions],
            "parents": named(network.parents),
            "children": named(inverted(network.parents)),
            "parts": named(network.parts),
            "family": [ids[founder] for founder in network.families],
            "variant_of": ["" if entry == n else ids[entry] for n, entry in enumerate(network.entries)],
            "variants": np.bincount(network.entries, minlength=len(ids))
            - np.equal(network.entries, range(len(ids))),
            "support": np.array([entry.support for entry in entries], float),
        }
    )


def slot_table(constructicon: Constructicon, number: int) -> Table:
    """Every filler that a construction's open slots can have, the likeliest first."""
    grammar, rows = constructicon.grammar, []
    labels, code, place = grammar.labels, grammar.code, 0
    if labels.headed:
        raise InputError("slots have no preferences with --grammar tabu; see `colligate collexemes`.")
    for position, slot in enumerate(grammar.constructions[number].slots, 1):
        label = labels.of_slot(slot)[0]
        if isinstance(slot, Category):
            members = np.array(constructicon.parts.get(slot, []), np.int64)
            fillers, usual = len(labels) + members, code.constructions[members, BY_LABEL]
            names = [constructicon.written[member] for member in members.tolist()]
        elif not isinstance(slot, Words):
            fillers = np.flatnonzero(labels.of_cells[:, labels.columns[label]] == label)
            usual = code.words[fillers, labels.columns[label]]
            names = [labels.lexicon.words[word] or "(a rare word)" for word in fillers.tolist()]
        if not isinstance(slot, Words):
            own = usual + code.own.added(number, place, fillers)
            rows += [
                (position, names[k], 2 ** -own[k], 2 ** -usual[k]) for k in np.argsort(own, kind="stable")
            ]
        place += len(labels.of_slot(slot))
    return table(
        {name: [row[k] for row in rows] for k, name in enumerate(("slot", "filler", "share", "elsewhere"))}
    )


def association_table(
    notation: Notation, constructions: Sequence[Construction], corpus: Corpus, jobs: Jobs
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
    constructicon: Constructicon,
    corpus: Corpus,
    best: bool,
    jobs: Jobs,
    render: Callable[[Columns], Rendered],
) -> Iterator[Rendered]:
    """The rows of each shard of the corpus, rendered where they are found. An empty corpus has one shard."""
    finder, ids = Finder(constructicon.grammar, best), Strings.of([*constructicon.ids, ""])
    forms = Strings.of(corpus.forms)

    def rows(shard: tuple[int, Corpus, Text]) -> Rendered:
        first_sentence, part, text = shard
        found = finder.constructs(finder.matcher.lattice(text))
        constructions, starts, ends, slot_offsets, slot_ends, _ = found
        speller, sentences = Speller(part, forms), rows_of(part.sentence_offsets)[starts]
        firsts = part.sentence_offsets[sentences]
        return render(
            {
                "doc": Strings.of(part.documents)._replace(picks=rows_of(part.document_offsets)[sentences]),
                "sentence": sentences + first_sentence,
                "start": starts - firsts,
                "end": ends - firsts,
                "id": ids._replace(picks=constructions),
                "text": speller.column(starts, ends),
                "char_start": part.char_starts[starts],
                "char_end": part.char_ends[ends - 1],
                "fillers": speller.column(starts, slot_ends, slot_offsets),
                **_nesting(found, ids),
            }
        )

    whole = Text.of(corpus, constructicon.grammar.lexicon)
    runs = whole.shards() or [(0, 0)]
    shards = ((run[0], corpus.window(*run), whole.part(*run)) for run in runs)
    return track(spread(rows, shards, jobs, SHARDS_A_TASK), "Matching", len(runs))


def _nesting(found: Constructs, ids: Strings) -> Columns:
    """How many constructs each lies in, the nearest of them, and which of its slots this fills."""
    if found.hosts is None:
        return {}
    hosts, depths, above = found.hosts, np.zeros(len(found.hosts), np.int64), found.hosts
    while (above >= 0).any():
        depths, above = depths + (above >= 0), np.where(above >= 0, hosts[above], -1)
    slot_keys = rows_of(found.slot_offsets) << 32 | found.slot_ends
    slots = np.searchsorted(slot_keys, hosts << 32 | found.ends) - found.slot_offsets[hosts] + 1
    parents = np.where(hosts >= 0, found.constructions[hosts], len(ids.offsets) - 2)
    return {"depth": depths, "parent": ids._replace(picks=parents), "slot": np.where(hosts >= 0, slots, 0)}
