import numpy as np
import toy

import colligate
from colligate.corpus.tree import Constituent, Tree
from colligate.grammar.construction import Category, Construction, WordClass, Words
from colligate.grammar.grammar import Grammar
from colligate.grammar.notation import Notation
from colligate.lexicon.lexicon import Lexicon


def notation(words, classes):
    lexicon = Lexicon(["", *words], np.ones(len(words) + 1, np.int64), np.array(classes, np.int32))
    member = Construction((WordClass(0), WordClass(0)), "phrase", 3)
    return Notation(Grammar.empty(lexicon, 1).extended([member]), ["the state"])


def test_notation():
    written = notation(["more", ")", "don't"], [[0, 2], [0, 1], [0, 1], [0, 1]]).write
    slots = (Words(("don't",)), Words(("a", "hand")), WordClass(1), WordClass(2), Category(3))
    expected = r"['don\'t' — 'a hand' — (c1: more, ')', don't) — (c2: rare words) — <C3: the state>]"
    assert written(Construction(slots, "full")) == expected


def test_an_id_follows_from_what_the_construction_matches():
    one = notation(["a", "b", "c"], [[0, 1], [0, 2], [0, 2], [0, 3]])
    renumbered = notation(["c", "b", "a"], [[0, 1], [0, 2], [0, 3], [0, 3]])

    def frame(number):
        return Construction((Words(("a",)), WordClass(number)), "full")

    assert one.id(frame(2)) == renumbered.id(frame(3)) != renumbered.id(frame(2))
    idiom = Construction((Words(("a",)), Words(("b",))), "idiom")
    assert one.id(idiom) == renumbered.id(idiom)


def test_counts_and_examples_agree_with_match(model, corpus_file):
    rows, matches = model.constructions(), model.match(corpus_file)
    assert rows["id"].is_unique
    assert dict(zip(rows["id"], rows["count"], strict=True)) == matches["id"].value_counts().to_dict()
    assert set(zip(rows["id"], rows["example"], strict=True)) <= set(
        zip(matches["id"], matches["text"], strict=True)
    )


def test_match_points_back_into_the_text(model):
    texts = [
        "",
        toy.prose(1500, 1).replace("the ", "the\n  "),
        "🎉 " + toy.prose(3, 2),
    ]  # more than one shard
    sentences = colligate.tokens(texts)["tokens"].tolist()
    matches = model.match([*texts, toy.prose(900, 3)]).query("doc != '3'")
    assert set(matches["doc"]) == {"1", "2"}
    for row in matches.itertuples():
        assert row.text == " ".join(texts[int(row.doc)][row.char_start : row.char_end].split())
        joined = "".join(sentences[row.sentence][row.start : row.end])
        assert joined == row.text.replace(" ", "") == row.fillers.replace(" | ", "").replace(" ", "")


def test_drawing():
    tree = Tree(["the", "dog", "barks", "!"], list("DNVP"), [Constituent(0, 4, "S"), Constituent(0, 2, "X")])
    assert colligate.draw(tree).splitlines() == ["   ┌──────┬───┐", " ┌─┴─┐    │   │", "the dog barks !"]
