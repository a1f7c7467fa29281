"""The matcher, the code and candidate growth against brute force."""

import itertools
import math
from collections import Counter

import numpy as np
import pytest
from toy import random_grammar, random_sentences, text_of

from colligate.base.arrays import ranges
from colligate.grammar.analysis import CHEAPEST, Weights
from colligate.grammar.candidates import Floors, grow
from colligate.grammar.construction import LONGEST_FILLER, MOST_GROWN_SLOTS, Construction, WordClass, Words
from colligate.grammar.constructs import find_constructs
from colligate.grammar.grammar import Grammar


def weights(grammar, sharpness, fit_bits=None):
    return Weights.of(grammar.code, sharpness, fit_bits)._replace(negligible=0.0)


def fillings(grammar, slots, words, start, host=-1, place=0, stop=None):
    """Every way to fill `slots` from `start`: where each slot ends, and the choices that are paid for."""
    stop = len(words) if stop is None else stop
    if not slots:
        yield (), []
        return
    if stop - start < len(slots):
        return
    slot, lexicon, ways = slots[0], grammar.lexicon, []
    if isinstance(slot, Words):
        if tuple(lexicon.words[w] for w in words[start:stop][: len(slot.words)]) == slot.words:
            ways = [(start + len(slot.words), [])]
    elif isinstance(slot, WordClass):
        levels = np.flatnonzero(lexicon.classes[words[start]] == slot.number)
        own = ("own", (host, place), words[start])
        ways = [(start + 1, [("words", words[start], 1 + level), own]) for level in levels]
    else:
        last = min(stop - len(slots) + 1, start + LONGEST_FILLER)
        ways = [
            (ends[-1], [("constructions", n, 1), ("own", (host, place), len(grammar.labels) + n), *choices])
            for n, construction in enumerate(grammar.constructions)
            if construction.category == slot.number
            for ends, choices in fillings(grammar, construction.slots, words, start, n, 0, last)
        ]
    place += len(grammar.labels.of_slot(slot))
    for end, choices in ways:
        for ends, more in fillings(grammar, slots[1:], words, end, host, place, stop):
            yield (end, *ends), choices + more


def analyses(grammar, words, start=0):
    """Every way to send the rest of a sentence, as the choices that it makes."""
    if start == len(words):
        return [[]]
    pieces = [(start + 1, [("words", words[start], 0)])]
    for number, construction in enumerate(grammar.constructions):
        for ends, choices in fillings(grammar, construction.slots, words, start, number):
            pieces.append((ends[-1], [("constructions", number, 0), *choices]))
    return [choices + rest for end, choices in pieces for rest in analyses(grammar, words, end)]


def cost(grammar, choices):
    return sum(
        grammar.code.own.added(*row, np.array([column]))[0]
        if table == "own"
        else getattr(grammar.code, table)[row, column]
        for table, row, column in choices
    )


@pytest.mark.parametrize("seed", range(20))
def test_the_matcher_finds_every_construct_once(seed):
    rng = np.random.default_rng(seed)
    grammar, sentences = random_grammar(rng, nested=seed % 2), random_sentences(rng, 4, 12, 9)
    text = text_of(sentences)
    expected = {}
    for offset, words in zip(text.sentence_offsets.tolist(), sentences, strict=False):
        for start, (number, construction) in itertools.product(
            range(len(words)), enumerate(grammar.constructions)
        ):
            for ends, _ in fillings(grammar, construction.slots, words, start):
                key = (offset + start, offset + ends[-1], number)
                expected.setdefault(key, []).append([offset + end for end in ends])

    (found,) = find_constructs(grammar, text, False, 1)
    keys = list(zip(found.starts.tolist(), found.ends.tolist(), found.constructions.tolist(), strict=True))
    assert keys == sorted(expected) != []
    for key, slot_ends in zip(keys, np.split(found.slot_ends, found.slot_offsets[1:-1]), strict=True):
        assert slot_ends.tolist() in expected[key]


def test_the_matcher_makes_room_when_matches_are_dense():
    empty = random_grammar(np.random.default_rng(0)).select(np.arange(0))
    labels = [Words(("a",)), *map(WordClass, empty.lexicon.classes[1].tolist())]
    dense = [Construction(slots, "full") for slots in itertools.product(labels, repeat=4)]
    (found,) = find_constructs(empty.extended(dense, np.ones(81)), text_of([[1] * 50]), False, 1)
    assert len(found.starts) == 81 * 47


@pytest.mark.parametrize("sharpness", [1, 2.5])
@pytest.mark.parametrize("seed", range(6))
def test_expected_counts_match_enumeration(seed, sharpness):
    rng = np.random.default_rng(seed)
    grammar, sentences = random_grammar(rng, nested=seed % 3), random_sentences(rng, 4, 6, 6)
    found = grammar.expect(text_of(sentences), 1, weights(grammar, sharpness))
    bits = grammar.code.end * len(sentences)
    counts = {name: np.zeros_like(getattr(found.counts, name)) for name in ("words", "constructions")}
    for words in sentences:
        ways = analyses(grammar, words)
        odds = np.array([2 ** (-sharpness * cost(grammar, way)) for way in ways])
        bits -= math.log2(odds.sum()) / sharpness
        for way, share in zip(ways, odds / odds.sum(), strict=True):
            for table, row, column in way:
                if table != "own":
                    counts[table][row, column] += share
    assert grammar.bits(text_of(sentences), 1, weights(grammar, sharpness)) == pytest.approx(bits)
    for name, expected in counts.items():
        np.testing.assert_allclose(getattr(found.counts, name), expected, atol=1e-8)


@pytest.mark.parametrize("seed", range(10))
def test_the_cheapest_analysis_is_the_cheapest_of_all(seed):
    rng = np.random.default_rng(seed)
    grammar, sentences = random_grammar(rng, nested=seed % 3), random_sentences(rng, 4, 6, 7)
    text, code = text_of(sentences), grammar.code
    least = sum(min(cost(grammar, way) for way in analyses(grammar, words)) for words in sentences)
    assert grammar.bits(text, 1) == pytest.approx(least + code.end * len(sentences))

    (best,) = find_constructs(grammar, text, True, 1)
    paid, outer = 0.0, best.hosts < 0
    assert (best.starts[outer][1:] >= best.ends[outer][:-1]).all()
    for row, number in enumerate(best.constructions.tolist()):
        ends = best.slot_ends[best.slot_offsets[row] : best.slot_offsets[row + 1]].tolist()
        choices, place = [("constructions", number, int(not outer[row]))], 0
        for slot, end in zip(grammar.constructions[number].slots, ends, strict=True):
            if isinstance(slot, WordClass):
                word = text.words[end - 1]
                choices += [("words", word, 1 + (slot.number > 1)), ("own", (number, place), word)]
            elif not isinstance(slot, Words):
                (filler,) = best.constructions[(best.hosts == row) & (best.ends == end)]
                choices.append(("own", (number, place), len(grammar.labels) + filler))
            place += len(grammar.labels.of_slot(slot))
        paid += cost(grammar, choices)
    singles = np.delete(text.words, ranges(best.starts[outer], best.ends[outer]))
    assert paid + code.words[singles, 0].sum() == pytest.approx(least)


@pytest.mark.parametrize("seed", range(4))
def test_each_slots_fillers_share_all_of_its_probability(seed):
    grammar = random_grammar(np.random.default_rng(seed), nested=True)
    labels, code = grammar.labels, grammar.code
    for host, construction in enumerate(grammar.constructions):
        for place, label in enumerate(labels.path(construction)):
            words = np.flatnonzero((labels.of_words[:, 1:] == label).any(axis=1))
            members = np.flatnonzero([labels.fed(c) == label for c in grammar.constructions])
            shared = np.append(code.words[words, labels.columns[label]], code.constructions[members, 1])
            if len(shared):
                own = code.own.added(host, place, np.append(words, len(labels) + members))
                assert (2 ** -(shared + own)).sum() == pytest.approx(1)


def test_a_slot_comes_to_prefer_what_fills_it():
    empty = random_grammar(np.random.default_rng(0), n_words=9).select(np.arange(0))
    grammar = empty.extended([Construction((Words(("a",)), WordClass(0)), "full")], 1e4)
    counts = grammar.expect(text_of([[1, 2]] * 5 + [[1, 4], [1, 6], [1, 8]]), 1).counts
    fine = empty.labels.of_words[2, 2]
    assert fine not in empty.labels.of_words[[4, 6, 8], 2]
    assert list(zip(*counts.preferences, strict=True)) == [(0, 1, 2, 4.0)]


@pytest.mark.parametrize("seed", range(4))
def test_the_code_obeys_krafts_inequality(seed):
    """Sentences this short hold most of the probability, so a code that spent too much would show."""
    grammar = random_grammar(np.random.default_rng(seed), n_words=3, nested=seed % 2)
    grammar = Grammar(grammar.labels, grammar.constructions, grammar.counts._replace(sentences=1000))
    sentences = [words for n in range(1, 8) for words in itertools.product(range(3), repeat=n)]

    def total(sharpness):
        sharp = weights(grammar, sharpness)
        costs = [grammar.code.end, *(grammar.bits(text_of([s]), 1, sharp) for s in sentences)]
        return sum(2**-bits for bits in costs)

    assert 0.9 < total(CHEAPEST) < total(1) <= 1 + 1e-9


@pytest.mark.parametrize("seed", range(4))
def test_growth_counts_every_frequent_sequence(seed):
    rng = np.random.default_rng(seed)
    grammar, sentences = random_grammar(rng, size=6), random_sentences(rng, 4, 25, 7)
    grammar = grammar.extended([Construction((Words(("c",)),) * 4, "idiom")], np.ones(1))
    sentences += [[1, 3, 3, 3, 3, 2]] * 3
    slots = grammar.alphabet
    allowed = np.ones(len(slots), bool)
    allowed[[0, 2]] = False
    found = grow(grammar, text_of(sentences), allowed, Floors(3, 0, 0), weights(grammar, 1), 2)

    expected = Counter()

    def walk(words, sequence, start):
        expected[sequence] += 1
        for number in np.flatnonzero(allowed).tolist() if len(sequence) < MOST_GROWN_SLOTS else []:
            for ends in {ends for ends, _ in fillings(grammar, [slots[number]], words, start)}:
                walk(words, (*sequence, number), ends[0])

    for words in sentences:
        for start in range(len(words)):
            walk(words, (), start)
    frequent = {
        sequence: count
        for sequence, count in expected.items()
        if len(sequence) > 1 and all(expected[sequence[:n]] >= 3 for n in range(1, len(sequence) + 1))
    }
    sequences = [tuple(slot for slot in row if slot >= 0) for row in found.slots.tolist()]
    assert dict(zip(sequences, found.counts.tolist(), strict=True)) == frequent


def test_a_candidates_gain_is_what_it_saves_over_single_words():
    lexicon = random_grammar(np.random.default_rng(0), n_words=9).lexicon
    lexicon.counts[:] = 100
    grammar = Grammar.empty(lexicon, 10)
    allowed = np.arange(len(grammar.alphabet)) < 9
    found = grow(grammar, text_of([[1, 2, 3]] * 10), allowed, Floors(3, 0, 0), weights(grammar, 1), 1)
    row = found.slots.tolist().index([1, 2, 3, -1, -1])
    assert found.uses[row] == 10
    assert found.gains[row] == pytest.approx(
        10 * (grammar.code.words[1:4, 0].sum() - math.log2(math.e * 900 / 10))
    )
