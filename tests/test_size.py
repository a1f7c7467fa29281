"""Streaming, indexes, limits, and going on after a stop."""

import csv
import gzip
import io
import json
import os
import random
import signal
import subprocess
import sys
import time
import zipfile

import numpy as np
import pandas as pd
import pytest
import toy
from icu4py.breakers import WordBreaker
from test_reading import saved

import colligate
from colligate import InputError
from colligate.base import spool
from colligate.base.columns import columns_of, delimited
from colligate.corpus import chunks, reading, sources
from colligate.corpus.characters import normalise, visible
from colligate.corpus.formats import conllu
from colligate.lexicon import learning

PIECES = [
    "word",
    "Él",
    "e\u0301",
    "Mr.",
    "J.",
    "U.S.",
    "l'eau",
    "🎉",
    "渡船。",
    " ",
    " ",
    " ",
    "\n",
    "\n\n",
    "\r\n",
    ". ",
    "!",
    "—",
    "3.5",
    "\x1b[1m",
]


def contents(corpus):
    arrays = (corpus.char_starts, corpus.char_ends, corpus.document_offsets)
    layers = {name: [values[n] for n in ids] for name, (values, ids) in corpus.layers.items()}
    return (
        list(corpus.sentences()),
        [array.tolist() for array in arrays],
        corpus.documents,
        corpus.metadata,
        layers,
    )


@pytest.fixture
def in_small_pieces(monkeypatch):
    def shrink():
        monkeypatch.setattr(sources, "_BLOCK_BYTES", 37)
        monkeypatch.setattr(reading, "_BATCH_CHARACTERS", 300)
        monkeypatch.setattr(spool, "_HELD_BYTES", 100)
        monkeypatch.setattr(spool, "_CHUNK", 1000)
        monkeypatch.setattr(conllu, "_PASSAGE_SENTENCES", 3)

    return shrink


@pytest.mark.parametrize(
    "options", [{}, {"paragraphs": True}, {"lines": True}, {"tokenized": True}, {"language": "fr"}]
)
@pytest.mark.parametrize("seed", range(5))
def test_how_a_file_is_cut_into_blocks_changes_nothing(tmp_path, in_small_pieces, seed, options):
    rng = random.Random(seed)
    saved(tmp_path, "a.txt", "".join(rng.choices(PIECES, k=1500)))
    saved(tmp_path, "b.conllu", toy.tagged(9) + "# newdoc id = x\n# meta::genre = chat\n" + toy.tagged(4))
    saved(tmp_path, "c.txt", toy.prose(30))
    saved(tmp_path, "d.mrg", "\n".join(map(str, toy.trees(6))))
    whole = contents(colligate.read(tmp_path, **options))
    in_small_pieces()
    corpus = colligate.read(tmp_path, **options)
    assert contents(corpus) == whole
    assert not corpus.tokens.flags.writeable  # it lies in a file
    assert corpus.metadata[2] == {"genre": "chat"}


@pytest.mark.parametrize("seed", range(10))
def test_tokenising_each_distinct_stretch_once_gives_icus_tokens(seed):
    text = "".join(random.Random(seed).choices(PIECES, k=800))
    expected = [form for segment in WordBreaker(normalise(text), "") if (form := visible(segment))]
    assert colligate.read([text]).words(0, 9999) == expected


@pytest.mark.parametrize("seed", range(5))
def test_chunks_are_numbered_as_a_dictionary_would(monkeypatch, seed):
    monkeypatch.setattr(chunks, "_FIRST_ROOM", 4)
    text = "".join(random.Random(seed).choices("ab🎉  \n", k=3000)) + " "
    expected, numbers = text.replace("\n", " ").split(" ")[:-1], {}
    found = chunks.find_chunks(text)
    assert found.ids.tolist() == [numbers.setdefault(chunk, len(numbers)) for chunk in expected]
    assert found.distinct.split("\n")[:-1] == list(numbers)
    assert np.diff(found.offsets).tolist() == [len(chunk) + 1 for chunk in numbers]


def test_a_corpus_in_files_gives_the_same_model_and_results(model, corpus_file, in_small_pieces):
    expected = model.match(corpus_file), model.parse(corpus_file), model.evaluate(corpus_file)
    in_small_pieces()
    other = colligate.learn(corpus_file, effort="quick")
    assert other.match(corpus_file).equals(expected[0])
    assert other.parse(corpus_file) == expected[1]
    assert other.evaluate(corpus_file).equals(expected[2])


def test_classes_come_from_a_sample_of_a_very_large_corpus_and_counts_from_all(monkeypatch, caplog):
    corpus = colligate.read(toy.prose(3000) + " The yak saw a yak.")
    whole = learning.learn_lexicon(corpus, 1)
    monkeypatch.setattr(learning, "_SHARD_TOKENS", 1000)
    assert (learning.learn_lexicon(corpus, 2).classes == whole.classes).all()
    monkeypatch.setattr(learning, "_MOST_TOKENS", 5000)
    with caplog.at_level("INFO"):
        sampled = learning.learn_lexicon(corpus, 2)
    assert (sampled.counts == whole.counts).all()
    assert "dog" in sampled.members[sampled.classes[sampled.ids["yak"], 0]]
    assert "by 20% of it" in caplog.text


def test_an_index_stands_for_its_corpus(cli, model_folder, tmp_path):
    saved(tmp_path, "texts/a.csv", "text,region\nThe dog saw a gull.,NA\n,001")
    saved(tmp_path, "texts/b.conllu", toy.tagged(5))
    texts, index = tmp_path / "texts", tmp_path / "index"
    for _ in range(2):
        assert cli("index", texts, "-o", index).status == 0
    assert len(list(index.iterdir())) == 2
    assert contents(colligate.read(index)) == contents(colligate.read(texts))
    assert contents(colligate.read([index, texts, index])) == contents(colligate.read([texts] * 3))
    for command in (
        ["tokens"],
        ["phrases"],
        ["parse", model_folder],
        ["match", model_folder],
        ["evaluate", model_folder],
    ):
        assert cli(*command, index).out == cli(*command, texts).out != ""
    assert "without --language" in cli("tokens", index, "--language", "fr").err
    assert "is not an index" in cli("index", texts, "-o", texts).err
    assert cli("index", "-", "-o", index).status == 0
    assert colligate.read(index).summary() == "1 document (1 empty), 0 sentences, 0 tokens"


@pytest.mark.parametrize("seed", range(30))
def test_a_damaged_index_gives_a_result_or_a_clear_error(model, tmp_path, seed):
    rng = random.Random(seed)
    colligate.index([toy.prose(3), toy.prose(2)], tmp_path)
    file = rng.choice(sorted(tmp_path.iterdir()))
    data, at = file.read_bytes(), rng.randrange(30, file.stat().st_size)
    file.write_bytes(data[:at] + rng.choice([b"", bytes([rng.randrange(256)]) + data[at + 1 :]]))
    try:
        assert len(model.parse(tmp_path)) == 5 <= len(model.match(tmp_path))
    except InputError as error:
        assert str(tmp_path) in str(error)


@pytest.mark.parametrize("separator", ",\t")
def test_delimited_text_reads_back_with_the_csv_module(separator):
    rng = random.Random(0)
    texts = ["".join(rng.choices('aé,"\t\n\r =-', k=rng.randrange(5))) for _ in range(300)]
    numbers = [0, -7, 10, 2**62, *(rng.randrange(-999, 10**6) for _ in range(296))]
    rows = pd.DataFrame({"text": texts, "number": numbers, "share": [-0.5, np.nan, 1e-9] * 100})
    found = csv.reader(
        io.StringIO(str(delimited(columns_of(rows), separator), "utf-8"), newline=""), delimiter=separator
    )
    guarded = ["'" * text.startswith(tuple("=-\t\r")) + text for text in texts]
    assert list(map(tuple, found)) == list(
        zip(guarded, map(str, numbers), ["-0.5", "", "1e-09"] * 100, strict=True)
    )


def zipped(name, content):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return stream.getvalue()


def nested(depth):
    return zipped("a.zip", nested(depth - 1)) if depth else zipped("a.txt", "Deep.")


@pytest.mark.skipif(sys.platform != "linux", reason="only there is a cap on memory enforced")
@pytest.mark.parametrize(
    ("name", "content", "limit"),
    [
        ("a.txt", lambda: "word " * 300_000, "250,000 tokens"),
        ("a.txt", lambda: "x" * 9_000_000, "5,000,000 characters"),
        ("a.mrg", lambda: "(S " * 2_000_000, "100,000 levels"),
        ("a.conllu", lambda: "2\ta\t_\t_\t_\t_\t_\t_\t_\t_\n" * 260_000, "250,000 tokens"),
        ("a.txt.gz", lambda: gzip.compress(b" \n\n" * 3_000_000) * 1000, "200 times its size"),
        ("a.tar.gz", lambda: gzip.compress(bytes(9_000_000)) * 1000, "200 times its size"),
        ("a.zip", lambda: zipped("a.txt", bytes(80_000_000)), "200 times its size"),
        ("a.xlsx", lambda: zipped("xl/sharedStrings.xml", bytes(80_000_000)), "200 times its size"),
        ("a.zip", lambda: nested(9), "more than 8 deep"),
    ],
)
def test_input_past_a_limit_is_refused_under_caps_on_memory_and_time(tmp_path, name, content, limit):
    import resource

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
        resource.setrlimit(resource.RLIMIT_CPU, (60, 60))

    command = [
        sys.executable,
        "-m",
        "colligate",
        "-q",
        "index",
        saved(tmp_path, name, content()),
        "--jobs",
        "2",
    ]
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    run = subprocess.run(
        [*command, "-o", tmp_path / "index"], capture_output=True, text=True, preexec_fn=cap, env=environment
    )
    assert (run.returncode, run.stderr.count("\n")) == (2, 1), run.stderr
    assert name in run.stderr and limit in run.stderr


def model_files(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@pytest.mark.skipif(os.name == "nt", reason="it sends signals")
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_a_stopped_run_leaves_the_old_model_and_goes_on(cli, model_folder, corpus_file, tmp_path, stop):
    old = colligate.learn(toy.prose(200, seed=3), parser="none", output=tmp_path)
    command = ["learn", corpus_file, "-o", tmp_path, "--effort", "quick"]
    with subprocess.Popen(
        [sys.executable, "-m", "colligate", *command], stderr=subprocess.PIPE, text=True
    ) as run:
        while len(list(tmp_path.glob("stage-*"))) < 2 and run.poll() is None:
            time.sleep(0.01)
        run.send_signal(getattr(signal, stop))
        assert "Traceback" not in run.stderr.read()
    assert run.returncode != 0
    assert colligate.load(tmp_path).constructions().equals(old.constructions())
    assert "Going on with the idioms" in cli(*command).err
    assert model_files(tmp_path) == model_files(model_folder)


@pytest.mark.parametrize(("grammar", "stages"), [("mdl", 7), ("tabu", 6)])
def test_after_a_full_disk_no_finished_stage_is_learned_again(cli, tmp_path, monkeypatch, grammar, stages):
    corpus = saved(tmp_path, "a.conllu", toy.tagged(300))
    command = ["learn", corpus, "--effort", "quick", "--grammar", grammar, "--domains", 3, "-o"]
    cli(*command, tmp_path / "whole")
    room = iter(range(stages))

    def fill_up(descriptor):
        if next(room, None) is None:
            raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fill_up)
        assert "no space left" in cli(*command, tmp_path / "stopped").err
        assert "Going on" not in cli(*command, tmp_path / "stopped", "--seed", 2).err
    assert "not finished" in cli("info", tmp_path / "stopped").err
    assert cli(*command, tmp_path / "stopped").err.count("Going on") == stages
    assert model_files(tmp_path / "stopped") == model_files(tmp_path / "whole")
    assert json.loads((tmp_path / "whole/model.json").read_text())["learning"]["fingerprint"]
