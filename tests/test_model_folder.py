import json
import os
import random
import shutil
from pathlib import Path

import numpy as np
import pytest
import toy

import colligate
from colligate import InputError
from colligate.model.folder import read_folder, write_folder

TEXT = toy.prose(20, seed=9)


@pytest.fixture
def folder(model_folder, tmp_path):
    return shutil.copytree(model_folder, tmp_path / "model")


@pytest.fixture(scope="module")
def other_model():
    return colligate.learn(toy.prose(200, seed=3), parser="none")


def test_a_saved_model_does_the_same(model, folder):
    loaded = colligate.load(folder)
    assert loaded.parse(TEXT) == model.parse(TEXT)
    for table in ("constructions", "classes", "info"):
        assert getattr(loaded, table)().equals(getattr(model, table)())
    assert loaded.match(TEXT, best=True).equals(model.match(TEXT, best=True))
    assert loaded.evaluate(TEXT).equals(model.evaluate(TEXT))


def test_a_model_of_format_1_still_opens():
    """The folder was saved by the first release. Never save it anew: add one for each new format."""
    here = Path(__file__).parent / "models"
    expected, model = (
        json.loads((here / "format-1.json").read_text("utf-8")),
        colligate.load(here / "format-1"),
    )
    assert [str(tree) for tree in model.parse(expected["text"])] == expected["trees"]
    assert model.constructions()["id"].tolist() == expected["ids"]
    assert model.evaluate(expected["text"])["bits_per_token"][1] == pytest.approx(expected["bits_per_token"])


def test_a_model_of_format_2_still_opens():
    """It has a tagger, domains, an orthography, and the published learner's grammar and figures."""
    here = Path(__file__).parent / "models"
    expected, model = (
        json.loads((here / "format-2.json").read_text("utf-8")),
        colligate.load(here / "format-2"),
    )
    assert model.tag(expected["text"])[["tokens", "tags"]].to_numpy().tolist() == expected["tagged"]
    assert model.match(expected["text"])[["id", "fillers"]].to_numpy().tolist() == expected["constructs"]
    assert model.evaluate(expected["text"])["bits_per_token"].tolist() == pytest.approx(expected["bits"])
    assert (len(model.domains()), len(model.passes())) == (3, 3)


def test_a_model_of_format_3_still_opens():
    """It has labels and supports, and has grown from another, whose ids it keeps."""
    here = Path(__file__).parent / "models"
    expected, model = (
        json.loads((here / "format-3.json").read_text("utf-8")),
        colligate.load(here / "format-3"),
    )
    assert [str(tree) for tree in model.parse(expected["text"])] == expected["trees"]
    assert model.constructions()[["id", "support"]].to_numpy().tolist() == expected["constructions"]
    assert model.labels()["typical"].tolist() == expected["labels"]


def test_a_model_of_format_4_still_opens():
    """Its categories nest, and its slots have preferences."""
    here = Path(__file__).parent / "models"
    expected, model = (
        json.loads((here / "format-4.json").read_text("utf-8")),
        colligate.load(here / "format-4"),
    )
    assert model.constructions()[["id", "construction"]].to_numpy().tolist() == expected["constructions"]
    assert (
        model.match(expected["text"], best=True)[["id", "text", "depth"]].to_numpy().tolist()
        == expected["best"]
    )
    assert model.evaluate(expected["text"])["bits_per_token"].tolist() == pytest.approx(expected["bits"])


@pytest.mark.parametrize("backbone", ["structformer", "tree-transformer"])
def test_a_released_transformer_still_parses_alike(backbone):
    here = Path(__file__).parent / "models"
    expected = json.loads((here / f"format-1-{backbone}.json").read_text("utf-8"))
    trees = colligate.load(here / f"format-1-{backbone}", "cpu").parse(expected["text"])
    assert [str(tree) for tree in trees] == expected["trees"]


def test_a_model_is_replaced_and_the_users_files_stay(other_model, folder):
    (folder / "notes.txt").write_text("mine")
    other_model.save(folder)
    assert colligate.load(folder).parser is None
    assert not list(folder.glob("parser*"))
    assert (folder / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize("survived", range(5))
def test_a_save_that_fails_leaves_the_old_model_whole(model, other_model, folder, monkeypatch, survived):
    chances = iter(range(survived))

    def fill_up(descriptor):
        if next(chances, None) is None:
            raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", fill_up)
    with pytest.raises(InputError, match="no space left"):
        other_model.save(folder)
    assert colligate.load(folder).constructions().equals(model.constructions())


@pytest.mark.parametrize("name", ["thesis.txt", "model.json", "deeper/model.json"])
def test_a_folder_that_is_not_a_model_is_never_replaced(model, tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("{}")
    for target in (tmp_path, tmp_path / name):
        with pytest.raises(InputError, match="is not a model"):
            model.save(target)
    assert [file for file in tmp_path.rglob("*") if file.is_file()] == [tmp_path / name]


@pytest.mark.parametrize("damage", ["cut", "flip", "remove"])
def test_damage_to_any_file_is_named_and_can_be_overwritten(model, folder, damage):
    for file in sorted(folder.iterdir()):
        content = file.read_bytes()
        file.unlink()
        if damage != "remove":
            file.write_bytes(content[:-9] if damage == "cut" else content[:-9] + b"\xff" + content[-8:])
        with pytest.raises(InputError, match=file.name):
            colligate.load(folder)
        model.save(folder)


@pytest.mark.parametrize("seed", range(40))
def test_any_edit_of_the_manifest_gives_a_working_model_or_a_clear_error(folder, seed):
    rng = random.Random(seed)
    manifest = node = json.loads((folder / "model.json").read_text())
    key = rng.choice(list(node))
    while isinstance(node[key], dict) and rng.random() < 0.8:
        node, key = node[key], rng.choice(list(node[key]))
    node[key] = rng.choice([None, -1, "../x", [], [1, 2], {}])
    (folder / "model.json").write_text(json.dumps(manifest))
    try:
        model = colligate.load(folder)
    except InputError as error:
        assert str(folder) in str(error)
    else:
        assert len(model.parse(TEXT)) == 20
        assert len(model.info()) > 5


@pytest.mark.parametrize(
    ("part", "array"), [("parser", "0.symbols"), ("lexicon", "classes"), ("grammar", "words")]
)
@pytest.mark.parametrize("change", [lambda a: a[:-1], lambda a: a - 10**6, lambda a: a.astype(np.float16)])
def test_arrays_that_a_kernel_could_not_trust_are_refused(folder, part, array, change):
    facts, parts = read_folder(folder)
    parts[part].arrays[array] = change(parts[part].arrays[array])
    write_folder(folder, facts, parts)
    with pytest.raises(InputError, match="damaged"):
        colligate.load(folder)


def test_a_newer_format_asks_for_an_upgrade(folder):
    facts, parts = read_folder(folder)
    write_folder(folder, facts | {"format_version": 99}, parts)
    with pytest.raises(InputError, match=r"version 99.*upgrade"):
        colligate.load(folder)
