"""Choosing among candidates by description length: estimating use and pruning, in turn."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from colligate.base.arrays import Floats
from colligate.base.threads import Jobs
from colligate.grammar.analysis import Weights
from colligate.grammar.code import Counts
from colligate.grammar.construction import (
    MOST_GROWN_SLOTS,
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

Schedule = Sequence[tuple[float, float]]
"""Steps of a sharpness to estimate at, and the share of the unprofitable constructions to drop."""

FINAL_SHARPNESS = 3
"""Sharp enough to stand for the cheapest analysis, and soft enough to tell its lead over the next."""

_LEAST_USE = 1.5
_PREFERENCE_BITS = 1.5  # beside the discount, which alone lets slots learn chance by heart
_AMORTISED = 0.5  # the part of the spelling that uses bear
_MOST_HANDICAP = 0.5  # bits a use; more would starve newcomers before they find their places


class Past(NamedTuple):
    """What is left of the counts of the text that an earlier grammar was learned from."""

    ids: Sequence[str]
    """These constructions are paid for already."""
    counts: Counts

    def plus(self, now: Counts, grammar: Grammar) -> Counts:
        numbers, n = {c.id: number for number, c in enumerate(grammar.constructions)}, len(grammar.labels)
        places, uses = np.array([numbers.get(id, -1) for id in self.ids], np.int64), now.constructions.copy()
        uses[places[places >= 0]] += self.counts.constructions[places >= 0]
        preferences = now.preferences.plus(self.counts.preferences.renumbered(places, np.arange(n), n))
        return Counts(now.words + self.counts.words, uses, now.sentences + self.counts.sentences, preferences)


def spelling_bits(grammar: Grammar) -> Floats:
    """What it costs to write down each construction: its level, its slots, and their probabilities."""
    lexicon = grammar.lexicon
    word_bits = np.log2(lexicon.counts.sum() / np.maximum(lexicon.counts, 1)).tolist()
    class_bits, length_bits = math.log2(lexicon.n_classes), math.log2(MOST_GROWN_SLOTS - 1)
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
    preference_bits = _PREFERENCE_BITS * np.bincount(
        grammar.counts.preferences.hosts, minlength=len(precision_bits)
    )
    return np.array([bits(c) for c in grammar.constructions]) + precision_bits + preference_bits


def savings(uses: Floats, losses: Floats) -> Floats:
    """The bits that each construction saves, less what its share of probability costs the others."""
    return losses - math.log2(math.e) * uses.sum(axis=1)


def select(
    grammar: Grammar,
    text: Text,
    schedule: Schedule,
    jobs: Jobs,
    advance: Callable[[], None],
    fit_bits: Floats,
    past: Past | None = None,
) -> Grammar:
    """The unprofitable go a share at a time, since two near-twins each look useless beside the other.

    Until the final steps, every use also bears a part of its construction's spelling. Without that, one
    general construction and a host of special cases code the text equally well, and chance decides.
    """
    handicaps = np.zeros(len(grammar.constructions))
    for sharpness, share in schedule:
        code = grammar.code
        if sharpness < FINAL_SHARPNESS:
            code = code._replace(constructions=code.constructions + handicaps[:, None])
        expectation = grammar.expect(text, jobs, Weights.of(code, sharpness, fit_bits))
        counts = past.plus(expectation.counts, grammar) if past else expectation.counts
        grammar = replace(grammar, counts=counts)
        uses, spelling = grammar.counts.constructions.sum(axis=1), spelling_bits(grammar)
        kept = uses >= _LEAST_USE
        if share:
            profits = savings(grammar.counts.constructions, expectation.losses) - spelling
            losers = np.flatnonzero(
                kept & (profits < 0) & np.array([not c.id for c in grammar.constructions], bool)
            )
            kept[losers[np.argsort(profits[losers], kind="stable")[: math.ceil(share * len(losers))]]] = False
        handicaps = np.minimum(_AMORTISED * spelling / np.maximum(uses, _LEAST_USE), _MOST_HANDICAP)[kept]
        grammar = grammar.select(np.flatnonzero(kept))
        advance()
    return grammar
