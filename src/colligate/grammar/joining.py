"""Candidates too long to grow a slot at a time: two pieces that the cheapest analyses put side by side."""

import numpy as np

from colligate.base.arrays import Bools, Floats, Ints, offsets_of
from colligate.base.threads import Jobs
from colligate.grammar.analysis import analyse
from colligate.grammar.candidates import Candidates, Floors, gains
from colligate.grammar.construction import LONGEST_FILLER, MOST_GROWN_SLOTS, MOST_SLOTS, Slot
from colligate.grammar.fit import fit_of
from colligate.grammar.grammar import Grammar
from colligate.grammar.lattice import AS_PIECE, BY_LABEL, Lattice
from colligate.grammar.text import Text

_FORMS = 3


def halves(grammar: Grammar) -> list[tuple[Slot, ...]]:
    """What is joined: one slot for each label, and then the slots of each construction."""
    return [*((slot,) for slot in grammar.labels.slots), *(c.slots for c in grammar.constructions)]


def join(
    grammar: Grammar, text: Text, allowed: Bools, floors: Floors, fit_bits: Floats, jobs: Jobs
) -> Candidates:
    """The `slots` of each are two indices into `halves`.

    A word joins as itself or as either of its classes, and a construct as its slots or as its category.
    """
    labels, code, weights, n = grammar.labels, grammar.code, grammar.cheapest, len(grammar.labels)
    sizes = np.array([len(half) for half in halves(grammar)])
    usable = np.concatenate([allowed[:n], np.ones(len(grammar.constructions), bool)])
    # For each word and then each construction: the halves that it can be, and the bits that each spares.
    categories = np.array([labels.fed(c) for c in grammar.constructions], np.int64)
    nothing = np.full(len(categories), labels.none)
    as_phrases = [n + np.arange(len(categories)), np.where(categories < 0, nothing, categories), nothing]
    forms = np.concatenate([labels.of_words[:, :_FORMS], np.column_stack(as_phrases)])
    paid = np.zeros(forms.shape)
    paid[: labels.first_class, 1:] = code.words[:, 1:_FORMS]
    paid[labels.first_class :, 1] = code.constructions[:, BY_LABEL]
    spared = np.append(code.words[:, 0], code.constructions[:, AS_PIECE])[:, None] - paid

    def work(lattice: Lattice, offset: int) -> tuple[Ints, Floats]:
        analysis, pieces = analyse(lattice, weights), lattice.words.astype(np.int64)
        chosen = np.flatnonzero(analysis.pieces)
        pieces[lattice.starts[chosen]] = labels.first_class + lattice.constructions[chosen]
        starts = np.union1d(
            np.flatnonzero(analysis.choices.cell_counts[:: lattice.width]), lattice.starts[chosen]
        )
        pieces, ends = pieces[starts], np.append(starts[1:], len(lattice.words))
        fit = usable[forms[pieces]]
        fit[ends - starts > LONGEST_FILLER, 1] = False
        together = sizes[forms[pieces[:-1]]][:, :, None] + sizes[forms[pieces[1:]]][:, None]
        wanted = (together > MOST_GROWN_SLOTS) & (together <= MOST_SLOTS) & fit[:-1, :, None] & fit[1:, None]
        wanted[opens[starts[1:] + offset]] = False
        at, left, right = np.nonzero(wanted)
        bits = spared[pieces[at], left] + spared[pieces[at + 1], right]
        bits -= fit_bits[fit_of(lattice.fits, starts[at], ends[at + 1])]
        return forms[pieces[at], left] << 32 | forms[pieces[at + 1], right], bits

    opens = np.zeros(len(text.words) + 1, bool)
    opens[text.sentence_offsets] = True
    keys, bits = map(np.concatenate, zip(*grammar.map(work, text, jobs), strict=True))
    pairs, counts = np.unique(keys, return_counts=True)
    saved, uses = gains(
        offsets_of(counts), bits[np.argsort(keys, kind="stable")].astype(np.float32), grammar.counts.pieces
    )
    kept = (counts >= floors.matches) & (saved >= floors.gain)
    return Candidates(np.column_stack(np.divmod(pairs[kept], 1 << 32)), counts[kept], saved[kept], uses[kept])
