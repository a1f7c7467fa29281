import unicodedata

import pytest
import toy
from test_reading import sentences

import colligate
from colligate import InputError
from colligate.corpus.characters import Orthography

RULES = {"letters": "'7:?", "joiners": "=-", "case": "keep"}
RESPELLED = {"the": "'ana=mi", "dog": "Si", "cook": "si", "saw": "k'o-ta-'", "near": "?", "a": "ʔã:"}


def respelled(count, seed=0):
    return "\n".join(
        " ".join(RESPELLED.get(word, word) for word in tree.words) for tree in toy.trees(count, seed)
    )


def test_declared_characters_stay_in_their_words():
    text = "’ana=mi k'o-ta-' u͂a:, 7ina==si - =x tsa? Na. Ko"
    assert sentences(text, **RULES) == [
        ["’ana=mi", "k'o-ta-'", "u͂a:", ",", "7ina==si", "-", "=", "x", "tsa?", "Na", "."],
        ["Ko"],
    ]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({}, ["irmak", "it's", "i̇nce", "ırmak"]),
        ({"case": "keep"}, ["IRMAK", "It's", "it's", "İNCE", "ırmak"]),
        ({"case": "turkish"}, ["ince", "it's", "ırmak", "ıt's"]),
        ({"language": "tr"}, ["ince", "it's", "ırmak", "ıt's"]),
    ],
)
def test_case_rules(options, words):
    assert colligate.read("IRMAK ırmak İNCE It’s it's", **options).folded[0] == words


def test_a_model_keeps_the_orthography_for_later_text_and_for_queries(tmp_path):
    colligate.learn(respelled(400), lines=True, effort="quick", output=tmp_path, **RULES)
    model = colligate.load(tmp_path)
    assert model.tokenizer.orthography == Orthography(**RULES)
    assert {"Si", "si", "?", "'ana=mi"} <= set(model.lexicon.words)
    text = "’ana=mi Si k'o-ta-' ʔã: si ? ʔã: Si ."
    (tree,) = model.parse(text)
    assert tree.words == text.split()
    assert len(tree.constituents) == 7  # `?` is one of its eight words
    queries = [unicodedata.normalize("NFD", "'ʔã:' 'Si'"), r"'\'ana=mi' 'si'", r"'\'ana=mi' 'Si'"]
    assert model.associations(text, queries)["count"].tolist() == [1, 0, 1]
    with pytest.raises(InputError, match="without --letters"):
        model.parse(colligate.read(text))
    with pytest.raises(InputError, match="--case keep"):
        model.parse(text, case="fold")


def test_a_corpus_brings_its_rules_to_learning():
    model = colligate.learn(colligate.read(toy.prose(200), language="fr"), parser="none", grammar="none")
    assert model.tokenizer.locale == "fr"


def test_an_unknown_case_rule_is_refused():
    with pytest.raises(InputError, match="use one of fold, keep, turkish"):
        colligate.read("Some text", case="upper")
