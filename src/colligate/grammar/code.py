"""The code that scores a grammar. It is a true one: the words could be rebuilt from it.

A sentence is a run of pieces and then an end mark, all drawn from one distribution. A piece is a single
word or a construct. A construct also pays for the word in each class slot, and for each constituent
slot it pays for the construction that fills it and for that one's own slots. A slot's own preferences
make some fillers cheaper there than in other slots of its kind, and the rest dearer.

In a headed grammar a tag or domain slot first says whether it holds a bare unit, or which phrase rule.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from colligate.base.arrays import Floats, Ints, rows_of
from colligate.base.hashing import hash_table, look_up
from colligate.grammar.construction import Construction
from colligate.grammar.labels import Labels, Paths
from colligate.grammar.lattice import AS_PIECE, BY_DOMAIN, BY_LABEL
from colligate.grammar.preferences import Preferences

_SMOOTHING = 0.5
_CONFORMITY = 2
"""Every slot counts as having had this many more fillers, all from the shared distribution."""
_CROSSOVER = 0.1


class Own(NamedTuple):
    """What a slot adds to the cost of a filler; less than 0 for those that it prefers."""

    first_slots: Ints
    """For each construction. Every step of its path has a number."""
    keys: Ints
    """`slot << 32 | filler`, with fillers as in `Preferences`. A word overrules its fine class."""
    bits: Floats
    rests: Floats
    """For each slot, and a filler without a key."""
    fine: Ints
    """For each word, the label of its fine class."""

    def added(self, construction: int, place: int, fillers: Ints) -> Floats:
        slot = int(self.first_slots[construction]) + place
        mine = self.keys >> 32 == slot
        bits = dict(zip((self.keys[mine] - (slot << 32)).tolist(), self.bits[mine].tolist(), strict=True))
        classes = np.append(self.fine, -1)[np.minimum(fillers, len(self.fine))].tolist()
        pairs = zip(fillers.tolist(), classes, strict=True)
        return np.array([bits.get(filler, bits.get(fine, self.rests[slot])) for filler, fine in pairs])


class Code(NamedTuple):
    """Costs in bits."""

    words: Floats
    """Shaped like `Labels.of_cells`: as a piece, and as the filler of each kind of slot."""
    constructions: Floats
    """(constructions, roles)"""
    end: float
    columns: Ints
    """For each label, its column in `words`."""
    own: Own


class Counts(NamedTuple):
    """How often each choice of a `Code` is made."""

    words: Floats
    constructions: Floats
    sentences: int
    preferences: Preferences = Preferences.none()

    @property
    def pieces(self) -> float:
        """The single words and constructs that the sentences are cut into."""
        return float(self.words[:, 0].sum() + self.constructions[:, AS_PIECE].sum())


def estimate(counts: Counts, labels: Labels, constructions: Sequence[Construction], paths: Paths) -> Code:
    """The code that suits `counts`. Smoothing leaves every choice possible."""
    words, uses = _shared(counts, labels, paths)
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
    words, uses = words / word_totals, uses / use_totals
    own = _own(counts, labels, paths, words, uses[:, BY_LABEL])
    return Code(-np.log2(words), -np.log2(uses), end, labels.columns, own)


def _shared(counts: Counts, labels: Labels, paths: Paths) -> tuple[Floats, Floats]:
    """The smoothed counts of words and constructions, without what single slots keep to themselves."""
    hosts, places, fillers, kept = counts.preferences
    words, uses = counts.words.copy(), counts.constructions.copy()
    is_word, is_phrase = fillers < labels.first_class, fillers >= len(labels)
    columns = labels.columns[paths.labels[paths.offsets[hosts] + places]]
    np.subtract.at(words, (fillers[is_word], columns[is_word]), kept[is_word])
    np.subtract.at(uses[:, BY_LABEL], fillers[is_phrase] - len(labels), kept[is_phrase])
    if len(hosts):  # a phrase that is common as a piece is likely as a filler
        uses[:, BY_LABEL] += _CROSSOVER * uses[:, AS_PIECE]
    return np.maximum(words, 0) + _SMOOTHING, np.maximum(uses, 0) + _SMOOTHING / 100


def _own(counts: Counts, labels: Labels, paths: Paths, words: Floats, phrases: Floats) -> Own:
    """`words` and `phrases` are the probabilities of fillers in the shared distributions."""
    hosts, places, fillers, kept = counts.preferences
    slots, fine, first = paths.offsets[hosts] + places, labels.of_words[:, 2].copy(), labels.first_class
    held = np.bincount(slots, kept, len(paths.labels))
    totals = np.maximum(counts.constructions.sum(axis=1)[rows_of(paths.offsets)], held) + _CONFORMITY
    is_word, is_phrase = fillers < first, fillers >= len(labels)
    is_class, kinds, n_classes = ~is_word & ~is_phrase, paths.labels[slots], labels.lexicon.n_classes
    pairs = (labels.of_cells - first) * n_classes + fine[:, None] - first
    classes = np.bincount(pairs.ravel(), words.ravel(), (len(labels) - first) * n_classes)
    shared = np.empty(len(slots))
    shared[is_word] = words[fillers[is_word], labels.columns[kinds[is_word]]]
    shared[is_class] = classes[(kinds[is_class] - first) * n_classes + fillers[is_class] - first]
    shared[is_phrase] = phrases[fillers[is_phrase] - len(labels)]

    keys, rests, gains = slots << 32 | fillers, 1 - held / totals, kept / totals[slots] / shared
    table = hash_table(keys, gains.view(np.int64), len(keys))
    gains[is_word] += look_up(table, slots[is_word] << 32 | fine[fillers[is_word]]).view(float)
    return Own(paths.offsets, keys, -np.log2(rests[slots] + gains), -np.log2(rests), fine)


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
