"""The published learner from end to end."""

import json

import pytest
import toy

import colligate
from colligate.model.folder import read_folder, write_folder

TEXT = toy.prose(300, seed=5)
OPTIONS = {"grammar": "tabu", "parser": "none", "domains": 4}


@pytest.fixture(scope="module")
def treebank(tmp_path_factory):
    path = tmp_path_factory.mktemp("tagged") / "harbour.conllu"
    path.write_text(toy.tagged(2500), "utf-8")
    return path


@pytest.fixture(scope="module")
def tabu(treebank):
    return colligate.learn(treebank, jobs=2, output=treebank.with_name("model"), **OPTIONS)


def test_it_learns_phrase_rules_with_heads_and_constructions_over_them(tabu):
    rows = tabu.constructions()
    rules = rows[rows["level"] == "phrase"]
    assert len(rules) and set(rules["head"]) <= {"NOUN", "VERB", "ADP"}
    assert rows["id"].is_unique
    full = tabu.match(TEXT).merge(rows[rows["level"] == "full"], on="id")
    assert full["fillers"].str.contains(r"\w \w").any()  # a constituent fills a slot


def test_the_published_compression_comes_with_its_controls(tabu):
    passes = tabu.passes().set_index("pass")
    assert passes.index.tolist() == ["LEX", "SYN", "FULL"]
    assert (passes["compression"] > passes["shuffled"]).all()
    assert passes["stability"].between(0.4, 1).all()
    assert passes.loc["FULL", "true_saving"] > 0.1
    restarts = tabu.passes(restarts=True)
    assert len(restarts) == 12
    assert restarts.eval("candidates >= matched >= sampled >= kept >= 3").all()

    saving = tabu.evaluate(TEXT).set_index("code")["saving"]
    assert saving.index[3:].tolist() == ["published", "published_shuffled", "published_random"]
    assert saving["grammar"] > 0.1 and saving["shuffled"] < 0
    assert saving["published"] == pytest.approx(passes.loc["FULL", "compression"], abs=0.05)


def test_threads_change_nothing_and_neither_does_saving(tabu, treebank):
    for other in (colligate.learn(treebank, jobs=1, **OPTIONS), colligate.load(treebank.with_name("model"))):
        for table in ("constructions", "passes", "domains", "info"):
            assert getattr(other, table)().equals(getattr(tabu, table)())
        assert other.match(TEXT, best=True).equals(tabu.match(TEXT, best=True))
        assert other.evaluate(TEXT).equals(tabu.evaluate(TEXT))


def test_counts_agree_with_match_and_with_the_association_table(tabu, treebank):
    counts = tabu.constructions().set_index("id")["count"].to_dict()
    assert tabu.match(treebank)["id"].value_counts().to_dict() == counts
    assert tabu.associations(treebank).set_index("id")["count"].to_dict() == counts


def test_the_commands(cli, tabu, treebank):
    folder = treebank.with_name("model")
    assert "true_saving" in cli("passes", folder).out
    assert "direct_best_turn" in cli("passes", folder, "--restarts").out
    assert cli("domains", folder, "--format", "csv").out.startswith(
        "domain,count,words,central,commonest\nd0,"
    )
    assert json.loads(cli("tag", folder, "-", stdin="A zebra saw the red dog.").out)["tags"] == [
        *("DET", "NOUN", "VERB", "DET", "ADJ", "NOUN", "PUNCT")
    ]
    assert cli("match", folder, "-", "--format", "csv").out.count("\n") == 1


def test_induced_classes_stand_in_for_tags(corpus_file):
    model = colligate.learn(toy.prose(2500), grammar="tabu", parser="none", domains=0)
    rules = model.constructions("phrase")
    assert len(rules) and rules["head"].str.startswith("(c").all()
    assert model.evaluate(corpus_file)["saving"][1] > 0.1


@pytest.mark.parametrize("text", [toy.prose(140), "a b " * 600, " ".join(map(str, range(1200)))])
def test_a_corpus_too_small_to_search_still_gives_a_model(text, tmp_path):
    colligate.learn(text, output=tmp_path, **OPTIONS)
    model = colligate.load(tmp_path)
    assert model.constructions("full").empty or model.passes()["constructions"][2] >= 3
    assert len(model.evaluate(text)) == 6


@pytest.mark.parametrize(
    "damage",
    [
        lambda parts: parts["tagger"].arrays["cells"].fill(99),
        lambda parts: parts["lexicon"].arrays["domains"].fill(4),
        lambda parts: parts["search"].data["control"].append([{"words": ["the", "the"]}] * 2),
        lambda parts: [c.update(head=[7, {"tag": "NOUN"}]) for c in parts["grammar"].data["constructions"]],
        lambda parts: parts.pop("tagger"),
    ],
)
def test_parts_that_a_kernel_could_not_trust_are_refused(tabu, treebank, tmp_path, damage):
    facts, parts = read_folder(treebank.with_name("model"))
    damage(parts)
    write_folder(tmp_path, facts, parts)
    with pytest.raises(colligate.InputError, match="damaged"):
        colligate.load(tmp_path)


def test_other_models_say_what_they_lack(cli, model_folder):
    for arguments, remedy in (
        (["passes"], "--grammar tabu"),
        (["domains"], "--domains"),
        (["tag", "-"], "--tagger"),
    ):
        result = cli(arguments[0], model_folder, *arguments[1:])
        assert result.status == 2 and remedy in result.err
