import random

import numpy as np
import pandas as pd
import pytest
import scipy.io
import toy
from scipy import stats

import colligate
from colligate import InputError
from colligate.analysis import features as counting

TEXTS = pd.DataFrame(
    {
        "text": [toy.prose(3000, 1), "", "A zebra saw THE DOG.", toy.prose(9, 2)],
        "region": ["NA", "=1", "N", "S"],
    }
)


@pytest.mark.parametrize("best", [False, True])
def test_features_count_what_match_finds(model, monkeypatch, best):
    monkeypatch.setattr(counting, "_PENDING", 10)
    found, ids = model.match(TEXTS, best=best), model.constructions()["id"].tolist()
    groups = found.assign(text=found["text"].str.lower()).groupby(["doc", "id"])["text"]
    for counts, expected in (("tokens", groups.size()), ("types", groups.nunique())):
        frame = model.features(TEXTS, counts=counts, best=best)
        assert frame.columns.tolist() == ids
        assert frame.sparse.to_dense().equals(
            expected.unstack(fill_value=0).reindex(index=list("0123"), columns=ids, fill_value=0)
        )


def test_relative_counts_lengths_and_coverage(model):
    raw, relative = model.feature_matrix(TEXTS), model.features(TEXTS, relative=True)
    assert raw.rows.loc[1:2, ["doc", "tokens", "region"]].to_numpy().tolist() == [
        ["1", 0, "=1"],
        ["2", 6, "N"],
    ]
    covered = {n for row in model.match(TEXTS["text"][2]).itertuples() for n in range(row.start, row.end)}
    assert raw.rows.loc[2, ["unknown", "covered"]].tolist() == pytest.approx([1 / 6, len(covered) / 6])
    np.testing.assert_allclose(relative.to_numpy() * raw.rows[["tokens"]].to_numpy(), raw.matrix.toarray())


def test_equal_samples_remember_their_document(model, caplog):
    corpus = colligate.read(TEXTS)
    with caplog.at_level("INFO"):
        features = model.feature_matrix(corpus, sample=50)
    sizes = corpus.document_sizes
    assert features.rows[["doc", "sample"]].to_numpy().tolist() == [
        [str(d), n + 1] for d in (0, 3) for n in range(sizes[d] // 50)
    ]
    assert f"{(sizes % 50).sum()} tokens are left over" in caplog.text
    found = model.match(corpus).query("doc == '0'")
    first, last = (
        (corpus.sentence_offsets[found["sentence"]] + edge) // 50
        for edge in (found["start"], found["end"] - 1)
    )
    expected = np.bincount(first[first == last])[: sizes[0] // 50]
    assert features.matrix.sum(axis=1)[: len(expected)].tolist() == expected.tolist()


@pytest.mark.parametrize("options", [[], ["--relative"]])
def test_every_file_format_holds_the_same_matrix(cli, model, model_folder, tmp_path, options):
    TEXTS.to_csv(tmp_path / "texts.csv", index=False)
    for name in ("m.csv", "m.parquet", "m.mtx"):
        assert (
            cli("features", model_folder, tmp_path / "texts.csv", "-o", tmp_path / name, *options).status == 0
        )
    expected = model.features(TEXTS, relative=bool(options))
    as_csv, as_parquet = (
        pd.read_csv(tmp_path / "m.csv", keep_default_na=False),
        pd.read_parquet(tmp_path / "m.parquet"),
    )
    for found in (
        as_csv[expected.columns],
        as_parquet[expected.columns],
        scipy.io.mmread(tmp_path / "m.mtx").toarray(),
    ):
        np.testing.assert_allclose(found, expected.to_numpy())
    assert (as_csv["region"].tolist(), as_parquet["region"].tolist()) == (
        ["NA", "'=1", "N", "S"],
        ["NA", "=1", "N", "S"],
    )
    assert pd.read_csv(tmp_path / "m.columns.csv")["id"].tolist() == expected.columns.tolist()
    assert pd.read_csv(tmp_path / "m.rows.csv")["tokens"].equals(as_csv["tokens"])
    assert "use one of .csv" in cli("features", model_folder, "-", "-o", tmp_path / "m.txt").err


def dialects(count=6):
    """The north uses adjectives, and the south does not. The last two have no region, and no text."""
    rng, rows = random.Random(0), []
    for region in ["north", "south"] * count + ["north"]:
        trees = [
            t for t in toy.trees(rng.randint(80, 120), rng.random()) if ("A" in t.tags) == (region == "north")
        ]
        rows.append({"text": " ".join(" ".join(tree.words).capitalize() for tree in trees), "Region": region})
    return pd.DataFrame(
        [*rows[:-1], {"text": rows[-1]["text"], "Region": None}, {"text": "", "Region": "south"}]
    )


def test_key_constructions(model):
    texts = dialects()
    keys, counts = model.compare(texts, "region").keys(), model.features(texts).sparse.to_dense()[:12]
    rates = counts.div(colligate.documents(texts)["tokens"][:12].to_numpy(), axis=0)
    used = counts.columns[counts.sum() > 0]
    p = pd.Series([stats.mannwhitneyu(rates[id][::2], rates[id][1::2]).pvalue for id in used], used)
    assert set(keys["group"]) == {"north", "south"} and keys["id"].is_unique
    assert keys["p"].tolist() == pytest.approx(p[keys["id"]].tolist())
    assert keys["q"].tolist() == pytest.approx(
        pd.Series(stats.false_discovery_control(p), used)[keys["id"]].tolist()
    )
    north = keys[keys["group"] == "north"].iloc[0]
    assert (north["count"], north["count_others"], north["documents"]) == (
        counts[north["id"]][::2].sum(),
        0,
        6,
    )
    assert north["q"] < 0.05 and f"over {len(used)} tests" in north["method"]
    assert (
        model.compare(texts, "region", sample=30).keys()["documents"].max() == 6
    )  # samples are not documents


def test_distances_the_classifier_and_signatures(model):
    comparison = model.compare(dialects(), "region")
    distances = comparison.distances("cosine").iloc[:, 2:].to_numpy()
    assert distances[12, :12:2].max() < distances[12, 1:12:2].min()
    predictions = comparison.predictions()
    assert predictions["predicted"].tolist() == ["north", "south"] * 6 + ["north"]
    assert predictions["tested"].tolist() == [True] * 12 + [False]
    signatures, keys = comparison.signatures(count=3), comparison.keys().set_index("id")["group"]
    assert signatures["group"].tolist() == keys[signatures["id"]].tolist() == ["north"] * 3 + ["south"] * 3


def test_samples_of_a_held_out_document_never_reach_the_classifier(model):
    """Each document repeats one sentence, so a leak would give every answer away."""
    texts = pd.DataFrame(
        {"text": [(toy.prose(1, seed) + " ") * 30 for seed in range(30)], "side": list("ab") * 15}
    )
    predictions = model.compare(texts, "side", sample=40).predictions()
    assert (predictions["predicted"] == predictions["group"]).mean() < 0.75


def test_the_command_and_its_dendrogram(cli, model_folder, tmp_path):
    dialects().replace("north", "$n_^$<script>").to_csv(corpus := tmp_path / "texts.csv", index=False)
    for show, column in (
        ("keys", "log_ratio"),
        ("distances", "texts.csv:2"),
        ("predictions", "predicted"),
        ("signatures", "weight"),
    ):
        result = cli("compare", model_folder, corpus, "--by", "region", "--show", show)
        assert column in result.out and "Left out 1 document without text" in result.err
    assert (
        cli("compare", model_folder, corpus, "--by", "region", "--dendrogram", tmp_path / "d.svg").status == 0
    )
    assert "texts.csv:1  [$n_^$&lt;script&gt;]" in (tmp_path / "d.svg").read_text("utf-8")
    assert "use one of Region" in cli("compare", model_folder, corpus, "--by", "author").err


def test_too_few_groups_are_refused(model):
    with pytest.raises(InputError, match="fall into 1 group"):
        model.compare(TEXTS.assign(region="one"), "region")
    with pytest.raises(InputError, match="two documents each"):
        model.compare(TEXTS, "region").predictions()
