"""The 30 measures and the published description length, on the published method's worked example."""

import numpy as np
import pytest

import colligate
from colligate.grammar.association import MEASURES, delta_p
from colligate.grammar.construction import Construction, Words
from colligate.grammar.grammar import Grammar
from colligate.grammar.labels import WORD
from colligate.grammar.tabu.contenders import agreements, pooled, pruned, stability
from colligate.grammar.tabu.objective import cover, description_length, slot_nats
from colligate.grammar.tabu.sampler import AND, OR, Samplers
from colligate.grammar.tabu.settings import TabuSettings
from colligate.grammar.text import Text
from colligate.lexicon.lexicon import Lexicon

SENTENCES = [
    sentence.split()
    for sentence in (
        *("he gave her a hand", "she gave him a hand", "he gave her a book", "she gave her a hand"),
        *("he read a book", "her hand is a hand", "she saw her", "he gave a talk"),
        *("they told her a story", "give her a hand"),
    )
]
A = [
    *(0.535570, 0.545600, 2.427222, 2.394667),
    *(0.375940, 0.500000, 1.127820, 1.500000),
    *(0.375940, 0.500000, 1.127820, 1.500000),
    *(0.730769, 0.527778, 3.653846, 2.638889),
    *(0.595238, 0.375000, 1.190476, 0.750000),
    *(0.307692, 0.571429, 0.615385, 1.142857),
    *(0, 0, 0, 0, 0.030091, 1),
]
B = [
    *(0.615385, 0.568400, 3.076923, 2.842001),
    *(0.500000, 0.527778, 2.500000, 2.638889),
    *(0.500000, 0.609023, 2.500000, 3.045113),
    *(0.730769, 0.527778, 3.653846, 2.638889),
    *(0.500000, 0.375940, 1.500000, 1.127820),
    *(0.448718, 0.525000, 1.346154, 1.575000),
    *(0.012821, 0.011278, 0.012821, 0.011278, 0.093969, 1),
]


def coverage(*phrases):
    lexicon = Lexicon.blank().with_words(word for sentence in SENTENCES for word in sentence)
    grammar = Grammar.empty(lexicon, 1, headed=True)
    rows = [Construction(tuple(Words((word,)) for word in phrase.split()), "full") for phrase in phrases]
    text = Text.of(colligate.read(SENTENCES), lexicon)
    return cover(grammar, grammar.sequences(rows), slot_nats({WORD: 16}), text, 1)


def test_the_measures_of_longer_sequences():
    rows = colligate.associations(SENTENCES, ["'gave' 'her' 'a' 'hand'", "['Her' — 'a' — 'hand']"])
    assert rows[["count", "tokens"]].to_numpy().tolist() == [[2, 45], [3, 45]]
    np.testing.assert_allclose(rows[list(MEASURES)], [A, B], atol=1e-6)


@pytest.mark.parametrize(
    ("query", "count", "lr", "rl"),
    [
        ("'gave' 'her'", 3, 0.375940, 0.500000),
        ("'her' 'a'", 5, 0.500000, 0.609023),
        ("'a' 'hand'", 5, 0.730769, 0.527778),
        ("'gave' 'her a hand'", 2, 0.595238, 0.375000),
        ("'gave her a' 'hand'", 2, 0.307692, 0.571429),
        ("'her' 'hand'", 1, 0.012821, 0.011278),
        ("'no' 'such'", 0, 0, 0),
    ],
)
def test_the_measures_of_pairs(query, count, lr, rl):
    pair = [lr, rl, count * lr, count * rl]
    (values,) = colligate.associations(SENTENCES, query)[list(MEASURES)].to_numpy()
    np.testing.assert_allclose(values, pair * 2 + [0] * 16 + pair + [0, 0], atol=1e-5)


def test_cells_are_clamped_where_constituents_outnumber_tokens():
    assert delta_p(np.array(5), np.array(3), np.array(10), 20).tolist() == pytest.approx(
        [0.5, 2 / 3, 2.5, 10 / 3]
    )


def test_the_published_description_length_and_stability():
    found = coverage("he gave", "her a", "a hand", "she gave", "a book")
    grammars = [np.array([1, 1, 1, 0, 0], bool), np.array([1, 0, 1, 1, 1], bool)]
    lengths = [found.mdl(grammar) for grammar in grammars]
    assert [found.matches[grammar].sum() for grammar in grammars] == [13, 12]
    assert found.mdl(np.zeros(5, bool)) == pytest.approx(202.491435, abs=1e-6)
    assert lengths == pytest.approx([123.180577, 125.625070], abs=1e-6)
    assert [found.compression(g) for g in grammars] == pytest.approx([0.391675, 0.379603], abs=1e-6)
    assert agreements(grammars, lengths) == [1, 0.4]
    assert stability(grammars, lengths) == pytest.approx(0.696031, abs=1e-6)


def test_the_published_unit_costs():
    assert description_length(1000, 0, 1, 0) == pytest.approx(0.693 + 6.907, abs=1e-3)
    assert description_length(0, 0, 0, 10_000) / 10_000 == pytest.approx(0.693 + 9.210, abs=1e-3)
    assert slot_nats({0: 20_000, 1: 14, 2: 100})[WORD] == pytest.approx(11.00, abs=0.005)


def test_a_sampler_takes_what_passes_every_and_or_any_or():
    samplers = Samplers(np.array([A, B]), coverage("gave her a hand", "her a hand"), TabuSettings())
    sampler = samplers.all_off()
    assert samplers.selected(sampler).tolist() == [True, True]
    for name, mode, threshold, expected in (
        ("mean_lr", AND, 0.6, [0, 1]),
        ("beginning_divided_lr", OR, 0.55, [1, 1]),
    ):
        m = MEASURES.index(name)
        sampler.modes[m], sampler.steps[m] = mode, np.abs(samplers.grid[m] - threshold).argmin()
        assert samplers.selected(sampler).tolist() == expected
    sampler.modes[0] = 0
    assert samplers.selected(sampler).tolist() == [True, False]


def test_pooling_and_horizontal_pruning():
    union, grammars = pooled(
        [np.array([[1, 2, 3, 4], [2, 3, -1, -1]]), np.array([[3, 4, -1, -1], [1, 2, 3, 4]])]
    )
    assert [union[grammar, 0].tolist() for grammar in grammars] == [[1, 2], [1, 3]]
    assert pruned(union).tolist() == [True, True, False]


def test_a_models_constructions_are_measured_and_can_be_typed_back(cli, model, model_folder, corpus_file):
    listed, rows = model.constructions(), model.associations(corpus_file)
    assert rows[["id", "construction", "count"]].equals(listed[["id", "construction", "count"]])
    assert model.associations(corpus_file, listed["construction"]).equals(rows)
    result = cli("associations", corpus_file, "--model", model_folder, "--format", "csv")
    assert len(result.out.splitlines()) == len(listed) + 1
    assert "'the' — 'dog'" in cli("associations", corpus_file, "--query", "'the' 'dog'").out


@pytest.mark.parametrize(
    ("query", "fault"),
    [
        ("'the'", "2 to 10 slots"),
        ("'the' DOG", "character 7 .DOG.: DOG is no tag"),
        ("'the' 'dog", "character 7.*no slot"),
        ("'the' ''", "no word in this slot"),
        ("'the' (c999)", "c999 is not among"),
        ("'the' (d0: a)", "d0 is not among"),
        ("<C63> 'the'", "no category C63"),
    ],
)
def test_a_faulty_query_is_an_error_with_its_place(model, query, fault):
    with pytest.raises(colligate.InputError, match=fault):
        model.associations("The dog.", query)
