import random
import re
import shutil

import openpyxl
import pandas as pd
import pytest
import toy
from test_reading import saved

import colligate
from colligate import InputError

TEXT = "She didn't give him a hand. Give the well-known cook a HAND! Who gave? He is giving 2*3 a hand"


def matches(query, text=TEXT, *model, **options):
    return colligate.search(query, text, *model, **options)["match"].tolist()


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("'a hand'", ["a hand", "a HAND", "a hand"]),
        ("['A' — 'hand' - '!']", ["a HAND!"]),
        ("give him", ["give him"]),
        ("didn’t", ["didn't"]),
        ('"didn\'t" “give” ‘him’', ["didn't give him"]),
        (r"'didn\'t'", ["didn't"]),
        ("'g?ve'", ["give", "Give", "gave"]),
        ("'giv*' *", ["give him", "Give the", "giving 2"]),
        ("'*ing'|'who'", ["Who", "giving"]),
        ("* '?'", ["gave?"]),
        (r"'2' '*' '3'", ["2*3"]),
        (r"'gave\?'", ["gave?"]),
        ("'well-known' *", ["well-known cook"]),
        ("'give' *{0,3} 'a hand'", ["give him a hand"]),
        ("'give' *{5} 'a'", ["Give the well-known cook a"]),
        ("'hand' * 'give'", []),
        ("'g*'&'*e' 'the'|'him'", ["give him", "Give the"]),
    ],
)
def test_patterns_need_no_model(query, expected):
    assert matches(query) == expected


def test_a_query_is_cut_as_the_text_is():
    assert matches(r"'didn\'t' *", language="en") == ["didn't give"]


@pytest.mark.parametrize("seed", range(30))
def test_hits_agree_with_regular_expressions(seed):
    rng = random.Random(seed)
    sentences = ["".join(rng.choices("abc", k=rng.randint(1, 9))) for _ in range(20)]
    kinds = {"'a'": "a", "'b c'|'a'": "(bc|a)", "*": ".", "*{0,2}": ".{0,2}", "'c'|*{2}": "(c|..)"}
    slots = [*rng.choices(list(kinds), k=rng.randint(0, 3)), "'b c'|'a'"]
    rng.shuffle(slots)
    pattern = re.compile("".join(map(kinds.get, slots)))
    expected = [
        (n, i, j)
        for n, s in enumerate(sentences)
        for i in range(len(s))
        for j in range(i + 1, len(s) + 1)
        if pattern.fullmatch(s, i, j)
    ]
    found = colligate.search(" ".join(slots), list(map(list, sentences)))
    assert list(found[["sentence", "start", "end"]].itertuples(index=False, name=None)) == expected
    for number, slot in enumerate(slots, 1):
        assert all(re.fullmatch(kinds[slot], filler.replace(" ", "")) for filler in found[f"slot{number}"])


def test_lemmas_tags_and_named_slots(tmp_path):
    rows = [
        "talked talk VERB",
        "him he PRON",
        "into into ADP",
        "going go VERB",
        "into into ADP",
        "spring spring NOUN",
    ]
    path = saved(
        tmp_path,
        "a.conllu",
        "".join(f"{n}\t{row.replace(' ', chr(9))}" + "\t_" * 6 + "\n" for n, row in enumerate(rows, 1)),
    )
    (hit,) = colligate.search("cause={talk} *{1,3} 'into' result='*ing'&verb", path, context=1).to_dict(
        "records"
    )
    assert [hit[name] for name in ("left", "cause", "slot2", "result", "right")] == [
        "",
        "talked",
        "him",
        "going",
        "into",
    ]
    assert colligate.collexemes("VERB * 'into'", path, lemmas=True)["filler"].tolist() == ["talk"]


@pytest.mark.parametrize("grammar", ["mdl", "tabu"])
def test_an_id_or_a_printed_construction_finds_what_match_finds(tmp_path, grammar):
    model = colligate.learn(
        saved(tmp_path, "a.conllu", toy.tagged(2000)), grammar=grammar, parser="none", domains=0
    )
    corpus = colligate.read(toy.prose(40, seed=2))
    found, listed = model.match(corpus), model.constructions()
    shadowed = listed.duplicated("construction", keep=False) & (listed["level"] != "full")
    for row, hidden in zip(listed.to_dict("records"), shadowed, strict=True):
        expected = found[found["id"] == row["id"]][["sentence", "start", "end"]].to_numpy().tolist()
        for query in (row["id"], f"@{row['id']}", *[row["construction"]] * (not hidden)):
            assert (
                colligate.search(query, corpus, model)[["sentence", "start", "end"]].to_numpy().tolist()
                == expected
            )
    rule = found.merge(listed[listed["level"] == "phrase"], on="id")["id"].mode()[0]
    inner = found[found["id"] == rule]
    assert colligate.search(f"it=@{rule} *", corpus, model)["it"].tolist() == inner["text"].tolist()
    if grammar == "tabu":
        text = "A gull saw the red dog."
        assert matches("'saw' NOUN", text, model) == matches("'saw' <NOUN>", text, model)[-1:] != []
        assert matches("NOUN '.'", text, model) == matches("NOUN PUNCT", text, model) == ["dog."]


@pytest.mark.parametrize(
    ("query", "fault"),
    [
        ("", "no token"),
        ("*{0,2}", "no token"),
        ("'a' 'b", "character 5.*not closed"),
        ("'a' *{3,1}", "character 5.*in that order"),
        ("'a' *{0,99}", "up to 30"),
        ("'a' *{2", "character 5"),
        ("'a'|", "character 5"),
        ("x='a' x='b'", "character 7.*two slots are called x"),
        ("'a b'&'c'", "single token"),
        ("noun", "no tag"),
        ("{go}", "no lemmas"),
        ("(c1)", "--model"),
        ("@kaaaaaaaaa2", "no construction has the id"),
        ("kaaaaaaaaa2", "no construction has the id"),
    ],
)
def test_a_faulty_pattern_is_an_error_that_points_to_the_place(query, fault):
    with pytest.raises(InputError, match=fault):
        matches(query)


def test_sorting_and_sampling():
    texts = pd.DataFrame({"text": ["b a x z", "a c x Y", "c b x a"], "year": ["3", "1", "2"]})
    orders = {"left": "021", "right": "210", 2: "210", "next": "210", "year": "120"}
    for key, order in orders.items():
        assert (
            "".join(colligate.search("'x' next=*", texts, sort=key if key != "right" else 2)["doc"]) == order
        )
    assert "".join(colligate.search("'x'", texts, sort="right", top=2)["doc"]) == "21"
    one, same, other = (
        colligate.search("'the'", toy.prose(99), sample=9, seed=seed)["hit"].tolist() for seed in (1, 1, 2)
    )
    assert one == same != other and len(one) == 9
    with pytest.raises(InputError, match="use one of doc, left"):
        matches("*", sort="middle")


@pytest.fixture
def folder(tmp_path):
    saved(tmp_path, "texts/a.txt", "Thé old dog, the red dog and the old cook. =SUM(A1) the dog.")
    saved(tmp_path, "texts/b.txt", "So the old gull left.")
    return tmp_path


def test_hits_are_weeded_in_a_spreadsheet_and_read_back(cli, folder):
    query = "'the' *"
    for name in ("hits.csv", "hits.xlsx"):
        assert cli("search", query, folder / "texts", "--context", 5, "-o", folder / name).status == 0
    rows = pd.read_csv(folder / "hits.csv")
    assert rows["left"][2] == "'=SUM(A1)"
    book = openpyxl.load_workbook(folder / "hits.xlsx")
    assert (book.active["B4"].value, book.active["B4"].data_type) == ("=SUM(A1)", "s")
    book.active.delete_rows(2, 1)
    book.save(folder / "hits.xlsx")
    rows.assign(Keep=["no", "", "", ""])[::-1].to_csv(
        folder / "marked.csv", sep=";", encoding="cp1252", index=False
    )
    rows.assign(keep=[None, 1, 1, 1]).to_json(folder / "marked.jsonl", orient="records", lines=True)

    moved = shutil.move(folder / "texts", folder / "elsewhere")
    for kept in (folder / "hits.xlsx", folder / "marked.csv", folder / "marked.jsonl", rows[1:]):
        assert matches(query, moved, keep=kept) == ["the old", "the dog", "the old"]
        assert colligate.collexemes(query, moved, keep=kept).set_index("filler")["a"].to_dict() == {
            "old": 2,
            "dog": 1,
        }
    for kept, fault in (
        (rows.assign(keep=["y", "n", "", ""]), "mark every row"),
        (rows.assign(keep="maybe"), "yes or no"),
    ):
        with pytest.raises(InputError, match=fault):
            matches(query, moved, keep=kept)
    assert "are not hits here" in cli("search", "'the'", moved, "--keep", folder / "marked.csv").err


def repeated(counts):
    return [sentence.split() for sentence, count in counts.items() for _ in range(count)]


def test_simple_collexemes_count_the_worked_table():
    text = repeated({"into word": 30, "word": 70, "into other": 170, "often": 100, "once": 1, "pad": 9429})
    rows = colligate.collexemes("'into' *", text).set_index("filler")
    assert rows.loc["word", list("abcd")].tolist() == [30, 70, 170, 9730]
    assert rows.loc["often", [*"abcd", "direction"]].tolist() == [0, 100, 200, 9700, "repelled"]
    assert rows.index.tolist() == ["other", "word", "often", "into", "pad"]
    assert "N = 10,000 tokens" in rows["method"].iloc[0]
    assert colligate.collexemes("'into' 'o*'", text, total=5000)[["filler", "d"]].to_numpy().tolist() == [
        ["other", 4830],
        ["often", 4730],
    ]
    with pytest.raises(InputError, match="negative"):
        colligate.collexemes("'into' *", text, total=100)


def test_a_filler_of_several_words_is_counted_everywhere_and_once_in_overlapping_hits():
    rows = colligate.collexemes(
        "x=*{1,2} 'c' *{0,1}", repeated({"a b c d": 2, "a b": 3, "a": 1, "b": 1})
    ).set_index("filler")
    assert rows.loc[["a b", "b"], ["a", "b"]].to_numpy().tolist() == [[2, 3], [2, 4]]


def test_distinctive_and_covarying_collexemes():
    text = repeated({"one word": 30, "word two": 10, "one other": 170, "other two": 289, "only two": 1})
    rows = colligate.collexemes("'one' x=*", text, against="x=* 'two'").set_index("filler")
    assert rows.loc["word", [*"abcd", "prefers"]].tolist() == [30, 10, 170, 290, "'one' x=*"]
    assert rows.loc["only", ["a", "b", "prefers"]].tolist() == [0, 1, "x=* 'two'"]
    text = repeated(
        {"talk into going": 3, "talk into buying": 1, "trick into buying": 4, "force into going": 2}
    )
    rows = colligate.collexemes("* 'into' *", text, with_slot=3).set_index(["filler", "other_filler"])
    assert rows.loc[("talk", "going"), list("abcd")].tolist() == [3, 1, 2, 4]


def test_dispersion_and_productivity_of_a_slot(cli):
    texts = [
        " ".join(["x", word] * count) + " pad" * pad
        for word, count, pad in (("a", 5, 0), ("b", 2, 16), ("c", 1, 28))
    ]
    texts.append("x d x e" + " pad" * 36)
    assert colligate.collexemes("'x' *", texts).set_index("filler").loc[
        "a", ["documents", "dp"]
    ].tolist() == [1, 0.9]
    (row,) = colligate.productivity("'x' *", texts).to_dict("records")
    assert (row["slot"], row["types"], round(row["entropy_bits"], 3), round(row["dp"], 3)) == (
        "slot2",
        5,
        1.961,
        0.4,
    )
    assert "no slot 3" in cli("collexemes", "'x' *", "-", "--slot", 3, stdin="x a").err


@pytest.mark.parametrize(
    "command",
    [
        ["search"],
        ["collexemes"],
        ["productivity"],
        ["collexemes", "--against", "* 'y'"],
        ["collexemes", "--slot", 1, "--with-slot", 2],
    ],
)
@pytest.mark.parametrize("text", ["", "a b"])
def test_no_hits_give_a_table(cli, command, text):
    result = cli(*command, "'x' *", "-", "--format", "csv", stdin=text)
    assert result.status == 0 and "Found 0 hits" in result.err


def test_the_inventory_shows_look_alikes():
    rows = colligate.characters("k'o k’o kʼo k'o").set_index("code")
    assert rows.loc[["U+0027", "U+2019", "U+02BC"], "count"].tolist() == [2, 1, 1]
