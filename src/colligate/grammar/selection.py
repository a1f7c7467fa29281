"""Choosing among candidates by description length: estimating use and pruning, in turn."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from colligate.base.arrays import Floats
from colligate.base.threads import Jobs
from colligate.grammar.code import Counts
from colligate.grammar.construction import (
    MOST_SLOTS,
    Category,
    Construction,
    Domain,
    Slot,
    Tag,
    WordClass,
    Words,
)
from colligate.grammar.grammar import Grammar
from colligate.grammar.labels import MOST_CATEGORIES
from colligate.grammar.text import Text

FINAL_SHARPNESS = 3
"""Sharp enough to stand for the cheapest analysis, and soft enough to tell its lead over the next."""

_LEAST_USE = 1.5
_AMORTISED = 0.5  # the part of the spelling that uses bear
_MOST_HANDICAP = 0.5  # bits a use; more would starve newcomers before they find their places


class Past(NamedTuple):
    """What is left of the counts of the text that an earlier grammar was learned from."""

    words: Floats
    uses: Mapping[str, Floats]
    """By id. These constructions are paid for already."""
    sentences: int

    def plus(self, counts: Counts, constructions: Sequence[Construction]) -> Counts:
        uses = counts.constructions.copy()
        for row, construction in zip(uses, constructions, strict=True):
            row += self.uses[construction.id] if construction.id else 0
        return Counts(counts.words + self.words, uses, counts.sentences + self.sentences)


def spelling_bits(grammar: Grammar) -> Floats:
    """What it costs to write down each construction: its level, its slots and its probability."""
    lexicon = grammar.lexicon
    word_bits = np.log2(lexicon.counts.sum() / np.maximum(lexicon.counts, 1)).tolist()
    class_bits, length_bits = math.log2(lexicon.n_classes), math.log2(MOST_SLOTS - 1)
    # A word, an idiom, a class or a category, and perhaps a tag or a domain.
    kind_bits = math.log2(4 + bool(lexicon.tags) + bool(lexicon.domains))

    def slot_bits(slot: Slot) -> float:
        match slot:
            case Words(words):
                return (
                    kind_bits + length_bits * (len(words) > 1) + sum(word_bits[lexicon.ids[w]] for w in words)
                )
            case WordClass():
                return kind_bits + class_bits
            case Category():
                return kind_bits + math.log2(MOST_CATEGORIES)
            case Tag():
                return kind_bits + math.log2(len(lexicon.tag_names))
            case Domain():
                return kind_bits + math.log2(lexicon.n_domains)

    def bits(construction: Construction) -> float:
        category_bits = 0 if construction.category is None else math.log2(MOST_CATEGORIES)
        return math.log2(3) + category_bits + length_bits + sum(map(slot_bits, construction.slots))

    # A probability that rests on n uses is worth stating to a precision of 1 / sqrt(n).
    precision_bits = 0.5 * np.log2(1 + grammar.counts.constructions).sum(axis=1)
    return np.array([bits(c) for c in grammar.constructions]) + precision_bits


def savings(uses: Floats, losses: Floats) -> Floats:
    """The bits that each construction saves, less what its share of probability costs the others."""
    return losses - math.log2(math.e) * uses.sum(axis=1)


def select(
    grammar: Grammar,
    text: Text,
    schedule: Sequence[tuple[float, float]],
    jobs: Jobs,
    advance: Callable[[], None],
    past: Past | None = None,
) -> Grammar:
    """Each step of `schedule` is a sharpness to estimate at, and the share of the unprofitable to drop.

    They go a share at a time, the worst first, because two near-twins each look useless beside the other.
    Until the final steps, every use also bears a part of its construction's spelling. Without that, one
    general construction and a host of special cases code the text equally well, and chance decides.
    """
    for sharpness, share in schedule:
        expectation = grammar.expect(text, jobs, sharpness)
        counts = past.plus(expectation.counts, grammar.constructions) if past else expectation.counts
        grammar = replace(grammar, counts=counts)
        uses, spelling = grammar.counts.constructions.sum(axis=1), spelling_bits(grammar)
        kept = uses >= _LEAST_USE
        if share:
            profits = savings(grammar.counts.constructions, expectation.losses) - spelling
            losers = np.flatnonzero(
                kept & (profits < 0) & np.array([not c.id for c in grammar.constructions], bool)
            )
            kept[losers[np.argsort(profits[losers], kind="stable")[: math.ceil(share * len(losers))]]] = False
        if sharpness < FINAL_SHARPNESS:
            handicaps = 2 ** -np.minimum(_AMORTISED * spelling / np.maximum(uses, _LEAST_USE), _MOST_HANDICAP)
            counts = grammar.counts._replace(constructions=grammar.counts.constructions * handicaps[:, None])
            grammar = replace(grammar, counts=counts)
        grammar = grammar.select(np.flatnonzero(kept))
        advance()
    return grammar
