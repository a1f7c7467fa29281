from xml.etree import ElementTree

import nltk
import pytest
import spacy
import toy
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler
from test_features_and_groups import dialects

import colligate
from colligate.corpus.tree import Constituent, Tree

HOSTILE = Tree(
    ["<script>", "5%_a", "]\\{,", "a b\x1b"], list("ABC$"), [Constituent(0, 4, "S"), Constituent(1, 3, "X")]
)


def test_text_stays_text_in_every_picture():
    texts = [element.text for element in ElementTree.fromstring(HOSTILE._repr_svg_()).iter() if element.text]
    assert texts == ["<script>", "A", "5%_a", "B", "]\\{,", "C", "a b\\x1b", "$", "X", "S"]
    assert colligate.draw(HOSTILE, "latex").splitlines() == [
        r"\begin{forest}",
        r"[{S} [{A} [{\textless{}script\textgreater{}}, tier=word]] [{X} [{B} [{5\%\_a}, tier=word]] "
        r"[{C} [{]\textbackslash{}\{,}, tier=word]]] [{\$} [{a b\textbackslash{}x1b}, tier=word]]]",
        r"\end{forest}",
    ]
    assert "\x1b" not in colligate.draw(HOSTILE)


def test_parse_writes_pictures(cli, model_folder, tmp_path):
    assert cli("parse", model_folder, "-", "-o", tmp_path / "trees.svg", stdin=toy.prose(3)).status == 0
    assert len(ElementTree.parse(tmp_path / "trees.svg").getroot()) == 3
    assert (
        cli("parse", model_folder, "-", "--format", "latex", stdin=toy.prose(3)).out.count("begin{forest}")
        == 3
    )


def test_a_construction_draws_itself(model):
    row = next(row for row in model.constructions().to_dict("records") if "<C" in row["construction"])
    card = model.construction(row["id"])
    assert repr(card) == row["construction"]
    assert [
        box.text for box in ElementTree.fromstring(card._repr_html_().replace("<br>", "")).iter("span")
    ] == card.slots


@pytest.mark.parametrize("tree", [HOSTILE, *toy.trees(5)])
def test_trees_go_to_nltk_and_back(tree):
    assert colligate.to_nltk(tree).pos() == list(zip(tree.words, tree.tags, strict=True))
    assert colligate.from_nltk(colligate.to_nltk(tree)) == tree


def test_nltks_traces_are_dropped():
    tree = nltk.Tree.fromstring("(S (NP (-NONE- *)) (VP (V go) (ADVP (R on))))")
    assert str(colligate.from_nltk(tree)) == "(S (VP (V go) (ADVP (R on))))"


@pytest.mark.parametrize("learns", [False, True])
def test_the_vectorizer_works_in_a_cross_validated_pipeline(model, learns):
    texts, vectorizer = dialects()[:12], colligate.ConstructionVectorizer(None if learns else model)
    pipeline = make_pipeline(vectorizer, MaxAbsScaler(), LogisticRegression())
    assert (
        cross_val_score(pipeline, texts["text"].tolist(), texts["Region"], cv=3, error_score="raise").min()
        == 1
    )
    assert vectorizer.fit(texts["text"]).transform(["notes.txt"]).shape == (
        1,
        len(vectorizer.get_feature_names_out()),
    )


def test_the_spacy_component_adds_span_groups(model, model_folder, tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("colligate", config={"model": str(model_folder)})
    nlp.to_disk(tmp_path)
    text = "Cafe\u0301s don't close.\r\n\r\n" + toy.prose(3)
    doc, found = spacy.load(tmp_path)(text), model.match(text)
    spans = [(span.label_, span.text.replace("e\u0301", "é")) for span in doc.spans["constructs"]]
    assert spans == list(zip(found["id"], found["text"], strict=True))
    assert len(doc.spans["constituents"]) == sum(len(tree.constituents) for tree in model.parse(text))
    assert doc.spans["constituents"][0].text == "Cafe\u0301s don't close."
    assert len(nlp("").spans["constructs"]) == 0
