"""Links between constructions, their support, comparing two grammars, and growing one."""

import random
from pathlib import Path

import networkx
import numpy as np
import pytest
import toy

import colligate
from colligate.base.errors import InputError
from colligate.grammar.constructicon import Constructicon, Entry
from colligate.grammar.construction import Construction, WordClass, Words
from colligate.grammar.grammar import Grammar
from colligate.grammar.network import Network
from colligate.grammar.support import blocks_of
from colligate.lexicon.lexicon import Lexicon

NOISE = [f"n{a}{b}" for a in "abcdefgh" for b in "stuvwxyz"]
PLACES, NEW_PLACES = ([f"{stem}{a}" for a in "abcdefgh"] for stem in "pq")


def text(count, seed, *pieces, places=PLACES):
    """Sentences of noise with these pieces in it, in which `*` is a place."""
    rng, sentences = random.Random(seed), []
    for _ in range(count):
        runs = [rng.choice(pieces if pieces and rng.random() < 0.1 else NOISE) for _ in range(8)]
        sentences.append(
            [rng.choice(places) if word == "*" else word for run in runs for word in run.split()]
        )
    return sentences


def ids_by_example(model):
    rows = model.constructions()
    return dict(zip(rows["example"].str.split().str[0], rows["id"], strict=True))


@pytest.fixture(scope="module")
def planted():
    return colligate.learn(text(2000, 1, "by and large", "from * to *", "ever so much"), parser="none")


def network_of(counts):
    """Words `a` and `b` share the fine class 2, and `c` is in 3. All three are in the coarse class 0."""
    classes = np.array([[1, 5], [0, 2], [0, 2], [0, 3], [1, 4], [1, 4]], np.int32)
    lexicon = Lexicon(["", *"abcxy"], np.ones(6, np.int64), classes)
    slots = (tuple(WordClass(int(s)) if s.isdigit() else Words((s,)) for s in row) for row in counts)
    grammar = Grammar.empty(lexicon, 1).extended([Construction(row, "full") for row in slots])
    return Network(Constructicon(grammar, [Entry(count, 1, 1, None, ["x"]) for count in counts.values()]))


def test_parts_are_the_shorter_constructions_spelled_out_inside():
    assert network_of({"xay": 1, "xa": 9, "ay": 9, "xy": 9, "x2": 9}).parts == [[1, 2], [], [], [], []]


def test_near_duplicates_fold_under_the_most_telling_and_never_in_chains():
    counts = {"xaxx": 10, "xbxx": 3, "xcxx": 3, "xax": 15, "xa": 25, "x0": 500, "ya": 9, "yb": 9}
    network = network_of(counts)
    assert network.entries == [0, 0, 2, 0, 4, 5, 6, 7]
    assert network.families == [0, 0, 0, 0, 4, 4, 4, 7]


def test_the_network_is_written_as_graphml_and_agrees_with_the_table(model, model_folder, cli, tmp_path):
    assert cli("network", model_folder, "-o", tmp_path / "net.graphml").status == 0
    graph, rows = (
        networkx.read_graphml(tmp_path / "net.graphml", force_multigraph=True),
        model.constructions(),
    )
    assert [graph.nodes[id]["label"] for id in rows["id"]] == rows["construction"].tolist()
    links = {(source, link, target) for source, target, link in graph.edges(data="link")}
    for row in rows.to_dict("records"):
        assert {(row["id"], "child of", parent) for parent in row["parents"].split()} <= links
        assert {(part, "part of", row["id"]) for part in row["parts"].split()} <= links
        assert not row["variant_of"] or (row["id"], "variant of", row["variant_of"]) in links
    assert (
        len({key for *_, key in graph.edges(keys=True)}) == len(graph.edges) == len(model.network().edges) > 0
    )
    assert rows["variants"].sum() == (rows["variant_of"] != "").sum()


def test_only_the_table_to_read_folds_variants(cli):
    folder = Path(__file__).parent / "models/format-2"
    rows = colligate.load(folder).constructions()
    folded = rows["id"][rows["variant_of"] != ""].tolist()
    assert folded and rows["support"].isna().all()
    assert folded[0] not in cli("constructions", folder, "--top", 999).out
    assert folded[0] in cli("constructions", folder, "--top", 999, "--variants").out
    assert len(cli("constructions", folder, "--format", "csv").out.splitlines()) == len(rows) + 1


def test_a_construction_of_one_document_has_the_support_of_that_document():
    """A resample of 40 misses a given document 36% of the time."""
    documents = [text(50, seed, "by and large", *["ever so much"] * 3 * (seed == 7)) for seed in range(40)]
    model = colligate.learn(["\n".join(map(" ".join, d)) for d in documents], tokenized=True, parser="none")
    support = model.constructions().set_index("example")["support"]
    assert support["by and large"] == 1
    assert support["ever so much"] == pytest.approx(0.64, abs=0.1)


@pytest.mark.parametrize(("documents", "blocks"), [(1, 20), (9, 20), (10, 10), (900, 400)])
def test_blocks_cover_the_corpus_and_part_no_document_of_many(documents, blocks):
    corpus = colligate.read(["", *["a b\n" * 30] * documents], tokenized=True)
    edges = blocks_of(corpus)
    assert (edges[0], edges[-1], len(edges)) == (0, corpus.n_sentences, blocks + 1)
    assert documents < 10 or not (edges % 30).any()


def test_agreement_is_the_overlap_of_what_is_matched(model, planted):
    other, texts = colligate.learn(toy.prose(400, 3), parser="none", seed=2), toy.prose(200, 9)
    spans = [
        {
            id: set(zip(g["sentence"], g["start"], g["end"], strict=True))
            for id, g in m.match(texts).groupby("id")
        }
        for m in (model, other)
    ]
    rows = model.agreement(other, texts, each=True)
    for row in rows.to_dict("records"):
        own, others = spans if row["model"] == "first" else spans[::-1]
        overlaps = {
            id: len(own[row["id"]] & found) / len(own[row["id"]] | found) for id, found in others.items()
        }
        assert row["overlap"] == pytest.approx(max(overlaps.values())) == overlaps.get(row["closest_id"], 0)
    assert set(rows["model"]) == {"first", "second"}
    assert model.agreement(other, texts)["value"][0] == pytest.approx(
        np.average(rows["overlap"], weights=rows["uses"])
    )
    assert model.agreement(model, texts)["value"].tolist() == [1, 1, 1]
    assert model.agreement(planted, texts)["value"][0] == 0
    with pytest.raises(InputError, match="neither grammar"):
        planted.agreement(planted, "")


def test_growing_keeps_ids_forgets_what_lapsed_and_learns_the_new(planted, tmp_path):
    before = ids_by_example(planted)
    more = text(2000, 2, "by and large", "from * to *", "as it were", places=PLACES + NEW_PLACES)
    colligate.learn(more, from_model=planted, output=tmp_path / "grown")
    grown = colligate.load(tmp_path / "grown")
    after = ids_by_example(grown)
    assert (set(before), set(after)) == ({"by", "from", "ever"}, {"by", "from", "as"})
    assert (after["by"], after["from"]) == (before["by"], before["from"])
    assert planted.match([["from", "qa", "to", "qb"]]).empty
    assert grown.match([["from", "qa", "to", "qb"]])["id"].tolist() == [before["from"]]
    assert len(colligate.search(f"@{before['from']}", [["from", "qa", "to", "pb"]], model=grown)) == 1
    counts = [m.constructions().set_index("id")["count"][before["by"]] for m in (planted, grown)]
    assert counts[1] == counts[0] + " ".join(map(" ".join, more)).count("by and large")
    assert ids_by_example(colligate.learn(more, from_model=grown)) == after


def test_a_text_too_small_to_show_an_absence_forgets_nothing():
    old = colligate.learn([*text(6000, 1, "by and large"), *[["ever", "so", "much"]] * 30], parser="none")
    grown = colligate.learn(text(150, 2, "by and large"), from_model=old)
    assert ids_by_example(grown) == ids_by_example(old)
    assert "ever" in ids_by_example(grown)


def test_a_model_grows_in_place_with_its_parser_and_tagger(cli, tmp_path):
    (tmp_path / "old.conllu").write_text(toy.tagged(300))
    (tmp_path / "new.txt").write_text(toy.prose(400, 4).replace("dog", "hound"))
    old = colligate.learn(tmp_path / "old.conllu", effort="quick", output=tmp_path / "m")
    done = cli("learn", tmp_path / "new.txt", "--from", tmp_path / "m", "-o", tmp_path / "m")
    assert "Constructions kept:" in done.err
    grown, sentence = colligate.load(tmp_path / "m"), "The old cook saw a gull."
    assert grown.parse(sentence) == old.parse(sentence)
    assert grown.parse("A hound saw a cook.")[0].tags[1] == old.parse("A dog saw a cook.")[0].tags[1]
    assert (
        grown.evaluate(tmp_path / "new.txt")["bits_per_token"][1]
        < old.evaluate(tmp_path / "new.txt")["bits_per_token"][1]
    )


def test_growing_refuses_what_it_cannot_do(planted):
    with pytest.raises(InputError, match="--parser has no use with --from"):
        colligate.learn(text(200, 1), from_model=planted, parser="none")
    with pytest.raises(InputError, match="--grammar tabu"):
        colligate.learn(text(200, 1), from_model=Path(__file__).parent / "models/format-2")
