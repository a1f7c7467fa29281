"""Trees as a guide, constructions inside constructions, and what slots prefer."""

import random
import re
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
import toy

import colligate
from colligate.corpus.spans import Spans
from colligate.grammar.allowed import broad_slots, every_slot
from colligate.grammar.analysis import Weights
from colligate.grammar.candidates import Floors
from colligate.grammar.categories import induce_categories
from colligate.grammar.construction import LONGEST_FILLER, Category, Construction, WordClass, Words
from colligate.grammar.constructs import find_constructs
from colligate.grammar.fit import RAGGED, WHOLE, WORST, fit_bits, fit_of, fits_of
from colligate.grammar.grammar import Grammar
from colligate.grammar.joining import halves, join
from colligate.grammar.notation import Notation
from colligate.grammar.preferences import Preferences
from colligate.grammar.ranking import ranked
from colligate.grammar.regrouping import regrouped
from colligate.grammar.revising import revised
from colligate.grammar.text import Text
from colligate.lexicon.learning import learn_lexicon
from colligate.lexicon.lexicon import Lexicon
from colligate.parsing.parser import Constituents


def grammar_of(*written, uses=100):
    """`ab:0` is the words a and b in category 0, and a digit is a slot of that category. `*` is the class
    of a to d, and `+` that of the rest."""
    classes = np.array([[0, 2]] + [[0, 3]] * 4 + [[1, 4]] * 4, np.int32)
    empty = Grammar.empty(Lexicon(["", *"abcdefgh"], np.full(9, 100), classes), 10)
    kinds = {"*": WordClass(3), "+": WordClass(4), "0": Category(0), "1": Category(1)}
    constructions = [
        Construction(
            tuple(kinds.get(s, Words((s,))) for s in slots), "full", int(category) if category else None
        )
        for slots, _, category in (text.partition(":") for text in written)
    ]
    return empty.extended(constructions, uses)


def text_of(*sentences):
    return toy.text_of([[" abcdefgh".index(letter) for letter in sentence] for sentence in sentences])


def shapes(grammar):
    signs = {WordClass(0): "*", WordClass(3): "*", WordClass(4): "+", Category(0): "0", Category(1): "1"}
    return [
        "".join(signs.get(slot) or "".join(slot.words) for slot in c.slots) for c in grammar.constructions
    ]


@pytest.mark.parametrize("seed", range(10))
def test_a_spans_fit_is_the_surest_bracket_that_its_words_cross(seed):
    rng = np.random.default_rng(seed)
    offsets = np.cumsum([0, *rng.integers(1, 40, 5)])
    marks, brackets = rng.random(offsets[-1]) < 0.2, []

    def split(words):
        if len(words) > 1:
            brackets.append((words[0], words[-1] + 1))
            cut = rng.integers(1, len(words))
            split(words[:cut])
            split(words[cut:])

    sentences = [range(*offsets[n : n + 2]) for n in range(5)]
    for sentence in sentences:
        split([at for at in sentence if not marks[at]])
    confidences = rng.uniform(0.4, 1, len(brackets))
    fits = fits_of(offsets, marks, Constituents(*np.array(brackets).T, confidences))
    for sentence in sentences:
        for start, last in product(sentence, repeat=2):
            words = [at for at in range(start, last + 1) if not marks[at]] or [start]
            i, j = words[0], words[-1] + 1
            crossed = [
                c for (a, b), c in zip(brackets, confidences, strict=True) if i < a < j < b or a < i < b < j
            ]
            expected = (
                int(max(crossed) * WORST) if crossed else RAGGED if marks[[start, last]].any() else WHOLE
            )
            if start <= last:
                assert fit_of(fits, np.array(start), np.array(last + 1)) == (
                    expected if last - start < 24 else WORST
                )


def test_trees_decide_between_analyses_that_cost_the_same():
    grammar, text = grammar_of("ab", "bc"), text_of("abc")
    for bracket, used in (((0, 2), 0), ((1, 3), 1)):
        trees = Constituents(*np.array([(0, 3), bracket]).T, np.array([0.9, 0.9]))
        parsed = text._replace(fits=fits_of(text.sentence_offsets, np.zeros(3, bool), trees))
        uses = grammar.expect(parsed, 1, Weights.of(grammar.code, 1, fit_bits(4, 2))).counts.constructions[
            :, 0
        ]
        assert uses[used] / uses[1 - used] == pytest.approx(2**4, rel=0.05)


def test_constituents_nest_on_either_side_up_to_the_longest_filler():
    for rule, sentence in (("0c:0", "ab" + "c" * 40), ("c0:0", "c" * 40 + "ab")):
        (found,) = find_constructs(grammar_of("ab:0", rule), text_of(sentence), False, 1)
        assert sorted(found.ends - found.starts) == list(range(2, LONGEST_FILLER + 2))


def test_the_id_of_a_host_follows_from_all_that_can_nest_in_it():
    def id_of(*written):
        grammar = grammar_of(*written)
        return Notation(grammar).id(grammar.constructions[0])

    assert id_of("a0", "b1:0", "c0:1", "de:1") == id_of("a1", "de:0", "c1:0", "b0:1")
    assert id_of("a0", "b1:0", "c0:1", "de:1") != id_of("a0", "b1:0", "c0:1", "df:1")
    assert id_of("a0", "b1:0", "c0:1", "de:1") != id_of("a0", "b1:0", "g0:1", "de:1")


def test_neighbouring_pieces_join_into_long_candidates():
    grammar, text = grammar_of("abcd", "efg"), text_of(*["abcdefg"] * 30, *["abcd", "efg"] * 5)
    text = text._replace(fits=fits_of(text.sentence_offsets, np.zeros(len(text.words), bool), None))
    found = join(grammar, text, every_slot(grammar), Floors(4, 0, 0), fit_bits(4, 2), 1)
    ((left, right),) = found.slots
    assert halves(grammar)[left] + halves(grammar)[right] == grammar_of("abcdefg").constructions[0].slots
    bits = grammar.code.constructions[:, 0].sum() - np.log2(np.e * grammar.counts.pieces / 30)
    assert (found.counts[0], found.gains[0]) == (30, pytest.approx(30 * bits))


@pytest.mark.parametrize(
    ("written", "proposed"),
    [
        (["ea", "eb", "ec"], ["e*"]),
        (["ea", "eb"], []),
        (["hab", "hce", "hfd", "ab:0", "ce:0", "fd:0"], ["h0"]),
    ],
)
def test_several_cases_hand_their_uses_to_one_wider_construction(written, proposed):
    grammar = grammar_of(*written)
    after = revised(grammar, every_slot(grammar))
    assert shapes(after)[len(written) :] == proposed
    assert after.counts.constructions.sum() == pytest.approx(100 * len(written))
    assert after.counts.constructions[len(written) :].sum() == pytest.approx(285 * len(proposed))


def test_a_slot_that_always_has_one_filler_is_spelled_out():
    grammar = grammar_of("e*0", "fg:0", "hh:0")
    preferences = Preferences(
        *np.array([(0, 1, 2), (0, 2, len(grammar.labels) + 1)]).T, np.array([95.0, 95.0])
    )
    grammar = replace(grammar, counts=grammar.counts._replace(preferences=preferences))
    assert shapes(revised(grammar, every_slot(grammar)))[3:] == ["ebfg"]


def test_a_phrase_moves_to_the_category_whose_frames_it_fills():
    grammar = regrouped(grammar_of("ab:0", "cd:1", "ef:1", "g0", "gab", "gcd"))
    assert [c.category for c in grammar.constructions[:3]] == [0, 0, 1]


def test_categories_follow_the_company_that_phrases_keep():
    trees = toy.trees(1000)
    corpus = colligate.read([tree.words for tree in trees])
    lexicon = learn_lexicon(corpus, 1)
    spans = [
        (first + start, first + end)
        for first, tree in zip(corpus.sentence_offsets, trees, strict=False)
        for start, end, label in tree.constituents
        if label in ("NP", "PP")
    ]
    centres = induce_categories(lexicon, Text.of(corpus, lexicon), Spans(*np.array(spans).T), 9)
    firsts = centres.reshape(len(centres), 4, -1)[:, 2].argmax(axis=1)
    assert [{"the", "near"} & set(lexicon.members[number]) for number in firsts] == [{"the"}, {"near"}]


def test_frames_name_function_words_and_leave_content_words_open():
    classes = np.array([[0, 3], [1, 4], [1, 5], *[[2, 6]] * 8], np.int32)
    grammar = Grammar.empty(Lexicon(["", "the", "a", *"stuvwxyz"], np.full(11, 50), classes), 10)
    allowed = {grammar.alphabet[number] for number in np.flatnonzero(broad_slots(grammar))}
    assert {slot for slot in allowed if not isinstance(slot, Category)} == {
        Words(("the",)),
        Words(("a",)),
        WordClass(0),
        WordClass(2),
    }


def test_whole_partly_fixed_and_varied_constructions_rank_first():
    grammar, equal = grammar_of("**", "a*", "a*+", "b*+", "c*+:1"), np.ones(5)
    assert ranked(grammar, equal, np.array([1, 1, 1, 0, 0.9])).tolist() == [2, 4, 1, 0, 3]


def story(count, seed):
    """Three constructions with constituent slots, among stray words and bare phrases."""
    rng = random.Random(seed)
    noise = [f"n{a}{b}" for a in "abcdefgh" for b in "stuvwxyz"]

    def word(tag):
        return rng.choice(toy.WORDS[tag])

    def thing():
        return rng.choice([[word("D"), word("N")], [word("D"), word("A"), word("N")], ["some", "of", "them"]])

    def clause():
        return [rng.choice(["more", "less", "longer"]), rng.choice(["you", "we", "they"]), word("V")]

    makers = [
        lambda: ["as", rng.choice(["tall", "cold", "firm", "pale"]), "as", *thing()],
        lambda: ["give", *thing(), *thing()],
        lambda: ["ye", *clause(), "and", "ye", *clause()],
        thing,
    ]
    pieces = (
        [rng.choice(makers)() if rng.random() < 0.3 else [rng.choice(noise)] for _ in range(6)]
        for _ in range(count)
    )
    return [[word for piece in sentence for word in piece] for sentence in pieces]


@pytest.fixture(scope="module")
def nested():
    return colligate.learn(story(3000, 1), parser="none")


def test_the_best_analysis_shows_what_fills_which_slot(nested):
    rows = nested.match([["nas", "as", "tall", "as", "the", "old", "dog", "nat"]], best=True)
    assert rows[["text", "depth", "slot"]].to_numpy().tolist() == [
        ["as tall as the old dog", 0, 0],
        ["the old dog", 1, 4],
    ]
    assert rows["parent"].tolist() == ["", rows["id"][0]]
    written = repr(nested.construction(rows["id"][0]))
    assert re.fullmatch(r"\['as' — \(c\d+: .*\) — 'as' — <C\d: .*>\]", written)


@pytest.mark.parametrize("sentence", ["give some of them a red lamp", "ye more you saw and ye less we heard"])
def test_ditransitives_and_long_correlatives_are_learned_whole(nested, sentence):
    rows = nested.match([["nas", *sentence.split(), "nat"]], best=True)
    assert rows.query("depth == 0")["text"].tolist() == [sentence]


def test_search_and_match_agree_on_nested_constructions(nested):
    text = colligate.read(story(60, 2))
    counts = nested.match(text)["id"].value_counts()
    for row in nested.constructions().itertuples():
        assert len(colligate.search(row.construction, text, model=nested)) == counts.get(row.id, 0)


def test_a_slot_is_narrower_than_its_class(cli, tmp_path):
    rng = random.Random(1)
    nouns, noise = (
        [f"x{a}{b}" for a in "abcde" for b in "stuv"],
        [f"n{a}{b}" for a in "abcde" for b in "stuv"],
    )
    makers = [
        lambda: ["by", "the", rng.choice(nouns[:5]), "of", "it"],
        lambda: ["for", "once", "the", rng.choice(nouns[5:]), "of"],
    ]
    pieces = [rng.choice(makers)() if rng.random() < 0.2 else [rng.choice(noise)] for _ in range(8000)]
    sentences = [[word for piece in pieces[n : n + 40] for word in piece] for n in range(0, 8000, 40)]
    model = colligate.learn(sentences, parser="none", output=tmp_path)
    (id,) = model.match([["by", "the", nouns[0], "of", "it"]], best=True).query("depth == 0")["id"]
    rows = model.slots(id)
    assert set(rows["filler"]) == set(nouns)
    assert rows[["share", "elsewhere"]].sum().tolist() == pytest.approx([1, 1])
    assert set(rows["filler"][:5]) == set(nouns[:5])
    assert rows["share"][:5].sum() > 0.98
    assert set(re.findall(r"x\w\w", repr(model.construction(id)))) < set(nouns[:5])
    assert len(cli("slots", tmp_path, id).out.splitlines()) == 9
    assert "no construction has the id k1" in cli("slots", tmp_path, "k1").err


def test_slots_do_not_learn_noise_by_heart():
    rng, words = random.Random(1), [f"n{a}{b}" for a in "abcdefghijklmnop" for b in "klmnopqrstuvwxyz"]
    lengths = np.random.default_rng(1).geometric(0.15, 5000).tolist()
    assert colligate.learn([rng.choices(words, k=k) for k in lengths], parser="none").constructions().empty


def test_features_can_be_summed_by_family(model, corpus_file):
    each, listed = model.features(corpus_file), model.constructions()
    summed = model.features(corpus_file, families=True)
    assert list(summed.columns) == list(dict.fromkeys(listed["family"]))
    for family, members in listed.groupby("family")["id"]:
        assert summed[family].sum() == each[list(members)].to_numpy().sum()
