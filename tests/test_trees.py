"""The default parser's cues, labels, confidences and hints."""

import json
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

import colligate
from colligate.base.errors import InputError
from colligate.corpus.hints import read_hints
from colligate.corpus.options import Reading
from colligate.corpus.tree import Constituent, Tree
from colligate.parsing.view import View


def phrases(tree):
    return {" ".join(tree.words[start:end]) for start, end, _ in tree.constituents}


def cued(model, sentence, backwards=False):
    """The score of each run of two or more words."""
    corpus = colligate.read(sentence, tokenized=True)
    view = View.of(corpus, model.parser.keys, backwards)
    n = len(view.words.keys)
    scores, spans = (
        view.scores(np.zeros(1, int), n)[0],
        [(i, j) for i, j in product(range(n + 1), repeat=2) if j > i + 1],
    )
    found = view.in_corpus(np.array(spans), np.array([scores[span] for span in spans]))
    return {" ".join(corpus.words(start, end)): score for start, end, score in zip(*found, strict=True)}


@pytest.mark.parametrize("backwards", [False, True])
@pytest.mark.parametrize(
    ("sentence", "better", "worse"),
    [
        ("we saw ( two old gulls ) fly past", "two old gulls", "old gulls ) fly"),
        ("we saw « two old gulls » fly past", "old gulls", "saw « two"),
        ("we saw `` two old gulls '' fly past", "old gulls", "gulls '' fly"),
        ("we saw wild - type gulls fly", "wild - type", "type gulls"),
        ("we saw New York gulls fly", "New York", "York gulls"),
        ("we saw harbourmaster 's gulls fly", "harbourmaster 's", "'s gulls"),
    ],
)
def test_the_writing_favours_what_it_joins_in_either_direction(model, sentence, better, worse, backwards):
    scores = cued(model, sentence, backwards)
    assert scores[better] > scores[worse] + 0.3


def test_a_clitic_does_not_lean_on_a_short_common_word(model):
    assert cued(model, "we saw the 's gulls fly")["'s gulls"] == 0


@pytest.mark.parametrize(
    ("sentence", "amounts"),
    [
        ("the dog paid $ 5 for a fish", {"$ 5"}),
        ("$ 5", {"$ 5"}),
        ("a dog paid $ $ 5 , £ 6 and $", {"$ 5", "£ 6"}),
    ],
)
def test_a_currency_sign_goes_with_its_amount_and_the_tree_stays_binary(model, sentence, amounts):
    (tree,) = model.parse(sentence, tokenized=True)
    assert amounts <= phrases(tree)
    assert len(set(tree.constituents)) == len(sentence.replace(",", "").split()) - 1


def test_labels_tell_the_toy_phrases_apart_and_are_listed(model, model_folder, corpus_file, cli):
    trees, rows = model.parse(corpus_file), model.labels()
    nodes = [
        (tree.words[start].lower(), label) for tree in trees for start, _, label in tree.constituents[1:]
    ]
    assert {tree.constituents[0].label for tree in trees} == {"S"}
    assert {label for _, label in nodes} == set(rows["label"])
    assert rows["share"].sum() == pytest.approx(1)
    assert rows["share"].is_monotonic_decreasing
    nouns, places = (
        {label for word, label in nodes if word in firsts} for firsts in ({"the", "a"}, {"in", "on", "near"})
    )
    assert nouns and places and nouns.isdisjoint(places)
    for label, typical in zip(rows["label"], rows["typical"], strict=True):
        assert any(word == typical.split()[0].lower() for word, found in nodes if found == label)
    assert cli("labels", model_folder, "--format", "csv").out.startswith("label,share,typical")
    assert colligate.load(model_folder).parse(corpus_file) == trees


def test_a_hasty_vote_leaves_a_whole_tree_and_seldom_another(model, corpus_file):
    hasty = replace(model, parser=replace(model.parser, hasty=True))
    assert (
        np.mean([a == b for a, b in zip(model.parse(corpus_file), hasty.parse(corpus_file), strict=True)])
        > 0.9
    )
    salad = np.random.default_rng(0).choice(["the", "dog", "saw", "near", "old", "xyz"], (20, 50)).tolist()
    for tree in hasty.parse(salad):
        assert len(set(tree.constituents)) == 49 and np.isfinite(tree.confidences).all()


def test_json_lines_hold_each_span_with_its_confidence(model, model_folder, cli, tmp_path):
    text = 'The old dog saw a "gull" near the harbour. Yes! ...'
    assert cli("parse", model_folder, "-", "-o", tmp_path / "trees.jsonl", stdin=text).status == 0
    rows = list(map(json.loads, (tmp_path / "trees.jsonl").read_text().splitlines()))
    for row, tree in zip(rows, model.parse(text), strict=True):
        assert (row["tree"], row["tokens"]) == (str(tree), tree.words)
        assert [(span["start"], span["end"], span["label"]) for span in row["spans"]] == tree.constituents
        root, *rest = (span["confidence"] for span in row["spans"])
        assert root == 1 and all(0.4 < chance < 1 for chance in rest)
    assert len({span["confidence"] for span in rows[0]["spans"]}) > 2


def test_labels_are_scored_by_their_best_mapping():
    def tree(*labels):
        nodes = [Constituent(2 * n, 2 * n + 2, label) for n, label in enumerate(labels)]
        return Tree(list("abcdefgh"), ["N"] * 8, [Constituent(0, 8, "S"), *nodes])

    def scores(*labels):
        return colligate.score([tree("NP-SBJ", "NP", "VP", "VP")], [tree(*labels)]).set_index("measure")[
            "value"
        ]

    assert scores("X1", "X1", "X0", "X0")[["label_many_to_one", "label_v_measure"]].tolist() == [100, 100]
    assert scores("X1", "X0", "X1", "X0")[["label_many_to_one", "label_v_measure"]].tolist() == pytest.approx(
        [50, 0]
    )
    assert "label_v_measure" not in scores("X", "X", "X", "X")


def test_a_few_hints_turn_the_trees_of_other_sentences(model, corpus_file):
    """They bracket the first two words of three, which the parser does not do by itself."""
    sentences = [words for words in colligate.read(corpus_file).sentences() if len(words) > 5]
    wide = [
        tree.words
        for tree in model.parse(sentences)
        if {" ".join(tree.words[1:3]), " ".join(tree.words[:3])} <= phrases(tree)
    ]
    hints = [f"[[{words[0]} {words[1]}] {words[2]}] {' '.join(words[3:])}" for words in wide[:30]]
    hinted = colligate.learn(corpus_file, effort="quick", grammar="none", hints=hints)
    assert len(wide) > 100
    assert np.mean([" ".join(tree.words[:2]) in phrases(tree) for tree in hinted.parse(wide[30:])]) > 0.8
    assert hinted.info().set_index("property")["value"]["hints"] == "30"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("hints.txt", "[The dog] [ran [far away]].\n"),
        ("hints.txt", "\ufeff\r\n[ The dog ][ran[far  away] ] .\r\n\r\n"),
        ("hints.txt", "( (NP (D The) (N dog))\n (VP (V ran) (AP (A far) (A away))) (. .))"),
        ("hints.mrg", "( (NP (D The) (N dog)) (VP (V ran) (AP (A far) (A away))) (. .))"),
    ],
)
def test_hints_are_read_as_users_write_them(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    corpus, brackets = read_hints(tmp_path / name, Reading())
    assert list(corpus.sentences()) == [["The", "dog", "ran", "far", "away", "."]]
    assert set(zip(*brackets, strict=True)) - {(0, 6)} == {(0, 2), (2, 5), (3, 5)}


@pytest.mark.parametrize(
    ("hints", "options", "message"),
    [
        (["[a dog] ran", "[a dog ran"], {}, "hint 2 leaves a bracket open"),
        (["a dog] ran"], {}, "hint 1 closes a bracket"),
        (["[]"], {}, "hint 1 has no words"),
        (["a dog ran", "[a dog ran]", "[a] dog ran"], {}, "no hint brackets two or more words"),
        ([], {}, "no hint brackets two or more words"),
        (["[a dog] ran"] * 1001, {}, "over 1,000 hints"),
        (["[a dog] ran"], {"parser": "none"}, "--hints has no use"),
        ("missing.txt", {}, "missing.txt"),
    ],
)
def test_bad_hints_are_refused(corpus_file, hints, options, message):
    with pytest.raises(InputError, match=message):
        colligate.learn(corpus_file, effort="quick", hints=hints, **options)
