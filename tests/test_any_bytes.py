"""Whatever a reader is given, the outcome is a result or a clear error."""

import copy
import random

import numpy as np
import pytest
import toy
from test_formats import CSV, JSONL, TABS, TEI, workbook
from test_reading import saved
from test_size import zipped

import colligate
from colligate import InputError
from colligate.corpus.formats.treebank import read_trees
from colligate.grammar.query import read_constructions
from colligate.model.folder import read_folder, write_folder

SAMPLES = {
    "a.mrg": "\n".join(map(str, toy.trees(3))).encode(),
    "a.conllu": ("# newdoc id = a\n1-2\tal\t_\t_\t_\t_\t_\t_\t_\t_\n" + toy.tagged(2)).encode(),
    "a.csv": CSV.encode(),
    "a.tsv": TABS.encode(),
    "a.jsonl": JSONL.encode(),
    "a.xml": TEI.encode("latin-1"),
    "a.xlsx": workbook([["text"], ["A row."]]),
    "a.zip": zipped("a.txt", toy.prose(3)),
}


def mangled(data, rng):
    for _ in range(rng.randint(1, 4)):
        at, other = rng.randint(0, len(data)), rng.randint(0, len(data))
        insert = rng.choice(
            [b"", rng.randbytes(1), bytes([rng.choice(b"()\"'\\\t\n<>-0")]), data[other : other + 9]]
        )
        data = data[:at] + insert + data[at + rng.choice([0, 1, len(insert), 20]) :]
    return data


@pytest.mark.parametrize("name", SAMPLES)
def test_readers(tmp_path, name):
    rng, outcomes = random.Random(0), set()
    for _ in range(200):
        try:
            corpus = colligate.read(saved(tmp_path, name, mangled(SAMPLES[name], rng)))
            assert all(corpus.sentences()) and all(corpus.forms)
            outcomes.add("read")
        except InputError as error:
            assert name in str(error)
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}


def test_brackets_that_are_read_keep_their_words_when_written():
    rng, count = random.Random(0), 0
    for _ in range(3000):
        try:
            trees = [
                tree
                for _, tree in read_trees("".join(rng.choices(["(", ")", "(T a)", " b", "\n"], k=5)), "a")
            ]
        except InputError:
            continue
        for tree in (tree for tree in trees if all(tree.tags)):
            count += 1
            assert [again.words for _, again in read_trees(str(tree), "a")] == [tree.words]
    assert count > 100


def test_the_notation(model):
    rng, notation, count = random.Random(0), model.constructicon.notation, 0
    for written in rng.choices(model.constructions()["construction"], k=2000):
        try:
            (found,) = read_constructions(
                mangled(written.encode(), rng).decode(errors="surrogateescape"), notation.grammar
            )
        except InputError as error:
            assert "query" in str(error)
            continue
        count += 1
        assert read_constructions(notation.write(found), notation.grammar) == [found]
    assert count > 100


@pytest.fixture(scope="module")
def parts(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tagged")
    options = {"grammar": "tabu", "domains": 3, "effort": "quick", "output": folder / "model"}
    colligate.learn(saved(folder, "a.conllu", toy.tagged(1000)), **options)
    return read_folder(folder / "model")


@pytest.mark.parametrize("seed", range(150))
def test_the_model_loader_with_checksums_made_to_fit(parts, model_folder, tmp_path, seed):
    rng = random.Random(seed)
    facts, parts = copy.deepcopy(parts) if seed % 2 else read_folder(model_folder)
    part = parts[rng.choice(list(parts))]
    if rng.random() < 0.3:
        array = (
            part.arrays[rng.choice([name for name, array in part.arrays.items() if array.size])]
            .reshape(-1)
            .view(np.uint8)
        )
        array[rng.randrange(len(array))] = rng.randrange(256)
    else:
        node, key = part.data, rng.choice(list(part.data))
        while node[key] and isinstance(node[key], dict | list) and rng.random() < 0.85:
            node = node[key]
            key = rng.choice(list(node)) if isinstance(node, dict) else rng.randrange(len(node))
        node[key] = rng.choice([None, -1, 10**30, 0.5, "", "the", True, [], [[]], {}])
    write_folder(tmp_path, facts, parts)
    try:
        model = colligate.load(tmp_path)
    except InputError as error:
        assert str(tmp_path) in str(error)
    else:
        text = toy.prose(3)
        assert len(model.parse(text)) == 3
        assert set(model.match(text)["id"]) <= set(model.constructions()["id"])
        assert len(model.evaluate(text)) >= 3
