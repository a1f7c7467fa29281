"""The code that scores a grammar. It is a true one: the words could be rebuilt from it.

A sentence is a run of pieces and then an end mark, all drawn from one distribution. A piece is a single
word or a construct. A construct also pays for the word in each class slot, and for each constituent
slot it pays for the construction that fills it and for that one's own slots.

In a headed grammar a tag or domain slot first says whether it holds a bare unit, or which phrase rule.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from colligate.base.arrays import Floats, Ints
from colligate.grammar.construction import Construction
from colligate.grammar.labels import Labels
from colligate.grammar.lattice import AS_PIECE, BY_DOMAIN, BY_LABEL

_SMOOTHING = 0.5


class Code(NamedTuple):
    """Costs in bits."""

    words: Floats
    """Shaped like `Labels.of_cells`: as a piece, and as the filler of each kind of slot."""
    constructions: Floats
    """(constructions, roles)"""
    end: float
    columns: Ints
    """For each label, its column in `words`."""


class Counts(NamedTuple):
    """How often each choice of a `Code` is made."""

    words: Floats
    constructions: Floats
    sentences: int

    @property
    def pieces(self) -> float:
        """The single words and constructs that the sentences are cut into."""
        return float(self.words[:, 0].sum() + self.constructions[:, AS_PIECE].sum())


def estimate(counts: Counts, labels: Labels, constructions: Sequence[Construction]) -> Code:
    """The code that suits `counts`. Smoothing leaves every choice possible."""
    words, uses = counts.words + _SMOOTHING, counts.constructions + _SMOOTHING / 100
    if tags := labels.lexicon.tags:  # most words never have most tags
        words[:, -len(tags.names) :] -= (tags.counts == 0) * (_SMOOTHING * 0.99)
    pieces = words[:, 0].sum() + uses[:, AS_PIECE].sum() + counts.sentences
    totals = np.bincount(labels.of_cells.ravel(), words.ravel(), len(labels)).astype(float)
    fed = np.array([labels.fed(c) for c in constructions], np.int64)
    use_totals = np.full(uses.shape, pieces)
    if labels.headed:
        _share_with_heads(labels, constructions, fed, uses, totals, use_totals)
    else:
        use_totals[:, BY_LABEL] = np.bincount(fed + 1, uses[:, BY_LABEL])[fed + 1]
    word_totals = totals[labels.of_cells]
    word_totals[:, 0] = pieces
    end = math.log2(pieces / counts.sentences)
    return Code(np.log2(word_totals / words), np.log2(use_totals / uses), end, labels.columns)


def _share_with_heads(
    labels: Labels,
    constructions: Sequence[Construction],
    fed: Ints,
    uses: Floats,
    totals: Floats,
    use_totals: Floats,
) -> None:
    """Amend the totals that counts are divided by, since idioms and phrase rules fill the slots of words.

    A full construction pays as though all its slots held bare units, and a rule that fills one refunds
    that. All domains share one distribution over rules, which takes the place of the label `none`.
    """
    levels = np.array([c.level for c in constructions], str)
    idioms, rules = (np.flatnonzero((fed >= 0) & (levels == level)) for level in ("idiom", "phrase"))
    last_words = np.array([labels.path(constructions[idiom])[-1] for idiom in idioms.tolist()], np.int64)
    domains = labels.domains[last_words]
    for role, filled in ((BY_LABEL, fed[idioms]), (BY_DOMAIN, domains)):
        totals += np.bincount(filled, uses[idioms, role], len(labels))
        use_totals[idioms, role] = totals[filled]

    open_slots = [
        (number, labels.none if labels.first_domain <= label < labels.first_tag else label)
        for number in np.flatnonzero(fed < 0).tolist()
        for label in labels.path(constructions[number])
        if label >= labels.first_class
    ]
    owners, kinds = np.array(open_slots, np.int64).reshape(-1, 2).T
    by_rule = np.bincount(fed[rules], uses[rules, BY_LABEL], len(labels)).astype(float)
    by_rule[labels.none] = uses[rules, BY_DOMAIN].sum()
    bare = np.maximum(np.bincount(kinds, uses[owners, AS_PIECE], len(labels)) - by_rule, 0) + _SMOOTHING
    np.multiply.at(use_totals[:, AS_PIECE], owners, 1 + by_rule[kinds] / bare[kinds])
    use_totals[rules, BY_LABEL], use_totals[rules, BY_DOMAIN] = bare[fed[rules]], bare[labels.none]


def unigram_counts(labels: Labels, sentences: int) -> Counts:
    """The counts of the empty grammar, whose code is the baseline."""
    lexicon = labels.lexicon
    words = np.repeat(lexicon.counts[:, None], labels.of_words.shape[1], axis=1)
    words = np.column_stack([words, lexicon.tags.counts]) if lexicon.tags else words
    return Counts(words.astype(float), np.zeros((0, labels.n_roles)), sentences)
