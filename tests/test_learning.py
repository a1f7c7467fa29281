"""What the learners find in text whose grammar is known."""

import random
import re
from dataclasses import replace

import nltk
import numpy as np
import pytest
import toy

import colligate
from colligate import InputError
from colligate.corpus.tree import Constituent
from colligate.model.settings import PLANS
from colligate.parsing.pcfg import PcfgParser


def measure(table, name):
    return table.set_index("measure")["value"][name]


@pytest.mark.parametrize("head_final", [False, True])
def test_the_parser_finds_the_planted_phrases(head_final):
    def turned(tree):
        n = len(tree.words)
        nodes = sorted(
            (Constituent(n - j, n - i, label) for i, j, label in tree.constituents),
            key=lambda c: (c[0], -c[1]),
        )
        return colligate.Tree(tree.words[::-1], tree.tags[::-1], nodes) if head_final else tree

    train, gold = ([turned(tree) for tree in toy.trees(n, seed)] for n, seed in ((1200, 1), (200, 2)))
    model = colligate.learn([tree.words for tree in train], grammar="none", effort="quick")
    assert model.parser.backwards == head_final
    scores = colligate.score(gold, model.parse([tree.words for tree in gold]))
    assert measure(scores, "recall") > 90
    branching = max(measure(scores, f"{side}_branching_sentence_f1") for side in ("left", "right"))
    assert measure(scores, "sentence_f1") > branching + 10


def planted_text(count, seed):
    """Constructs in noise: an idiom, and two frames with open slots."""
    rng = random.Random(seed)
    noise, places, moods = ([f"{stem}{a}{b}" for a in "abcdefgh" for b in ends] for stem, ends in STEMS)
    makers = [
        lambda: ["by", "and", "large"],
        lambda: ["as", rng.choice(moods), "as", "ever"],
        lambda: ["from", rng.choice(places), "to", rng.choice(places)],
    ]
    sentences, planted = [], []
    for number in range(count):
        words = []
        while not words or rng.random() < 0.88:
            piece = rng.choice(makers)() if rng.random() < 0.1 else [rng.choice(noise)]
            planted += [(number, len(words), len(words) + len(piece))] * (len(piece) > 1)
            words += piece
        sentences.append(words)
    return sentences, planted


STEMS = (("n", "stuvwxyz"), ("p", "st"), ("m", "st"))


def test_planted_constructions_are_recovered_and_noise_is_not():
    model = colligate.learn(planted_text(4000, 1)[0], parser="none")
    sentences, planted = planted_text(500, 2)
    best = model.match(sentences, best=True)
    found = set(zip(best["sentence"], best["start"], best["end"], strict=True))
    assert len(found & set(planted)) > 0.95 * max(len(found), len(planted))
    assert model.constructions("idiom")["construction"].tolist() == ["['by' — 'and' — 'large']"]
    shapes = {
        re.sub(r"\(c\d+: (.).*?\)", r"(\1)", written) for written in model.constructions()["construction"]
    }
    assert shapes == {
        "['by' — 'and' — 'large']",
        "['as' — (m) — 'as' — 'ever']",
        "['from' — (p) — 'to' — (p)]",
    }


def test_real_order_is_compressed_and_shuffled_order_is_not(model, corpus_file):
    held_out = colligate.read(toy.prose(300, seed=5))
    saving = model.evaluate(held_out).set_index("code")["saving"]
    assert saving["shuffled"] < saving["unigram"] == 0 < 0.3 < saving["grammar"]
    from_noise = colligate.learn(colligate.read(corpus_file).shuffled(1), parser="none")
    assert from_noise.evaluate(held_out.shuffled(2))["saving"][1] < 0.005


def test_the_unigram_code_pays_for_every_token_and_sentence_end():
    model = colligate.learn([["a", "B", "b", "."]] * 500 + [["once"]], parser="none")
    total = 2001 + 501 + 0.5 * 4
    bits = -np.log2(np.array([1000.5, 500.5, 1.5, 501]) / total).sum()
    assert model.evaluate([["B", ".", "never"]])["bits_per_token"][0] == pytest.approx(bits / 3)


def test_one_seed_gives_one_model_whatever_the_threads(corpus_file, model_folder, tmp_path):
    def files(folder):
        return {file.name: file.read_bytes() for file in folder.iterdir()}

    colligate.learn(corpus_file, effort="quick", jobs=1, output=tmp_path / "same")
    colligate.learn(corpus_file, effort="quick", seed=2, output=tmp_path / "other")
    assert files(tmp_path / "same") == files(model_folder)
    assert files(tmp_path / "other").keys() != files(model_folder).keys()


def test_learning_sees_only_a_treebanks_words(tmp_path):
    gold = toy.trees(200)
    (tmp_path / "gold.mrg").write_text("\n".join(map(str, gold)))
    from_trees = colligate.learn(tmp_path / "gold.mrg", effort="quick")
    from_words = colligate.learn([tree.words for tree in gold], effort="quick")
    assert from_trees.constructions().equals(from_words.constructions())
    assert from_trees.parse(toy.prose(20, 3)) == from_words.parse(toy.prose(20, 3))


def test_every_sentence_gets_one_whole_tree(model):
    long = [word for tree in toy.trees(400) for word in tree.words[:-1]]
    sentences = [
        ["Yes"],
        ["?", "!"],
        ["(", "New York", ")", "dog"],
        long,
        long[: PcfgParser.longest_piece + 1],
        ["“", "a", "”"],
    ]
    for words, tree in zip(sentences, model.parse(sentences), strict=True):
        escaped = [w.replace("(", "-LRB-").replace(")", "-RRB-").replace(" ", "_") for w in words]
        read = nltk.Tree.fromstring(str(tree))
        assert (read.label(), read.leaves()) == ("S", escaped)
        assert len(read.pos()) == len(list(read.subtrees(lambda node: node.height() == 2))) == len(words)
        assert len(tree.constituents) == max(sum(word[0].isalpha() for word in words) - 1, 1)


def test_text_of_punctuation_alone(model):
    assert [tree.words for tree in model.parse("?! ...", lines=True)] == [["?", "!", ".", ".", "."]]
    assert colligate.find_phrases("?! ...").empty
    assert colligate.find_phrases("").empty


def test_a_tree_does_not_depend_on_its_neighbours(model):
    sentences = [tree.words for tree in toy.trees(30, 4)]
    assert model.parse(sentences) == [model.parse([words])[0] for words in sentences]


def test_a_long_sentence_is_cut_at_its_punctuation(model):
    half = [word for tree in toy.trees(6) for word in tree.words[:-1]][:35]
    (tree,) = model.parse([[*half, ";", *half[:25]]])
    assert {(0, 35), (36, 61)} <= {node[:2] for node in tree.constituents}


def test_a_hyphenated_compound_stays_whole(model):
    (tree,) = model.parse("The dog saw the gull-near the quay.")
    assert (4, 7) in {node[:2] for node in tree.constituents}


def test_a_transcript_without_punctuation_is_enough(monkeypatch):
    words = [word for tree in toy.trees(200) for word in tree.words[:-1]]
    monkeypatch.setitem(
        PLANS, "quick", replace(PLANS["quick"], sampled_tokens=1000)
    )  # less than its one sentence
    model = colligate.learn([words], effort="quick")
    assert model.evaluate([words])["saving"][1] > 0.2


@pytest.mark.parametrize(
    ("texts", "message"),
    [("", "empty"), (toy.prose(5), r"only \d+ words"), ([["one", "two"]] * 600, "--parser none")],
    ids=["empty", "few", "short"],
)
def test_too_little_text_is_refused(texts, message):
    with pytest.raises(InputError, match=message):
        colligate.learn(texts)


def test_text_without_any_pattern_gives_a_model_without_constructions(tmp_path):
    colligate.learn(
        [[f"w{s}x{n}" for n in range(6)] for s in range(200)], effort="quick", output=tmp_path / "m"
    )
    model = colligate.load(tmp_path / "m")
    assert len(model.parse("Any words at all.")) == 1
    assert model.match("Any words at all.", best=True).shape[1] == 12
