import csv
import io
import json
import subprocess
import sys

import pytest
import toy

import colligate
from colligate.base import progress


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_learn_parse_and_score(cli, tmp_path):
    gold, folder, predicted = tmp_path / "gold.mrg", tmp_path / "new/model", tmp_path / "predicted.out"
    gold.write_text("\n".join(map(str, toy.trees(300))))
    learned = cli("learn", gold, "-o", folder, "--effort", "quick", "--grammar", "none", "--seed", 3)
    assert (learned.status, learned.out) == (0, "")
    assert "300 sentences" in learned.err
    assert cli("parse", folder, gold, "-o", predicted).status == 0
    scores = {
        row["measure"]: float(row["value"])
        for row in rows(cli("score", gold, predicted, "--format", "csv").out)
    }
    assert scores["sentences"] == 300
    assert scores["sentence_f1"] > scores["random_sentence_f1"]
    assert {"property": "seed", "value": "3"} in rows(cli("info", folder, "--format", "csv").out)
    assert "--grammar none" in cli("match", folder, gold).err


def test_tokens_from_standard_input(cli):
    result = cli("--quiet", "tokens", "-", "--lines", stdin="Ça va. Oui\nnon")
    assert [json.loads(line) for line in result.out.splitlines()] == [
        {"doc": "stdin", "tokens": ["Ça", "va", ".", "Oui"]},
        {"doc": "stdin", "tokens": ["non"]},
    ]
    assert result.err == ""


@pytest.mark.parametrize(
    ("command", "columns"),
    [
        ("phrases CORPUS", "phrase count documents"),
        ("constructions MODEL", "id level construction count example"),
        ("classes MODEL", "class level count words commonest"),
        ("match MODEL CORPUS", "doc sentence start end id text"),
        ("evaluate MODEL CORPUS", "code bits_per_token saving"),
        ("info MODEL", "property value"),
    ],
)
def test_every_table_comes_in_every_format(cli, model_folder, corpus_file, tmp_path, command, columns):
    arguments = [{"MODEL": model_folder, "CORPUS": corpus_file}.get(word, word) for word in command.split()]
    columns = columns.split()
    assert cli(*arguments).out.split()[: len(columns)] == columns
    as_csv, as_jsonl = (cli(*arguments, "--format", name).out for name in ("csv", "jsonl"))
    records = [json.loads(line) for line in as_jsonl.splitlines()]
    assert list(records[0]) == list(rows(as_csv)[0])
    assert len(records) == len(rows(as_csv))
    assert cli(*arguments, "-o", tmp_path / "out.csv").out == ""
    assert (tmp_path / "out.csv").read_text("utf-8") == as_csv


def test_a_readable_table_says_that_it_is_cut_short(cli, model_folder, corpus_file):
    result = cli("match", model_folder, corpus_file)
    assert len(result.out.splitlines()) == 41
    assert "first 40 rows" in result.err
    assert len(rows(cli("match", model_folder, corpus_file, "--top", 50, "--format", "csv").out)) == 50


@pytest.mark.parametrize(("command", "output"), [("parse", ""), ("match", "doc,sentence,start,end,id,text")])
def test_empty_input_gives_empty_output(cli, model_folder, command, output):
    result = cli(command, model_folder, "-", *(["--format", "csv"] if output else []))
    assert (result.status, result.out[: len(output) or None]) == (0, output)


def test_text_stays_text_in_a_spreadsheet_and_a_terminal(cli, model_folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    name = "=SUM(A1) [red]\x1b.txt"
    (tmp_path / name).write_text(toy.prose(3))
    assert rows(cli("match", model_folder, name, "--format", "csv").out)[0]["doc"] == "'" + name
    assert json.loads(cli("match", model_folder, name, "--format", "jsonl").out.split("\n")[0])["doc"] == name
    assert "=SUM(A1) [red]\\x1b.txt" in cli("match", model_folder, name).out


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("tokens missing.txt", "missing.txt: no such file"),
        ("tokens few.txt --encoding klingon", "klingon is unknown"),
        ("tokens few.txt --lines --paragraphs", "choose"),
        ("tokens few.txt -o few.txt", "part of the input"),
        ("tokens . -o few.txt", "part of the input"),
        ("tokens few.txt -o nowhere/out.jsonl", "cannot be written"),
        ("phrases few.txt -o out.docx", "--format"),
        ("phrases few.txt --min-count 1", "use 2 or more"),
        ("learn few.txt -o model", "few.txt has only"),
        ("learn empty.txt -o model", "empty.txt has no words"),
        ("learn CORPUS -o .", "is not a model"),
        ("learn CORPUS -o few.txt/model", "cannot be written"),
        ("learn CORPUS -o model --jobs 0", "jobs is 0"),
        ("learn CORPUS -o model --seed -1", "seed is -1"),
        ("parse missing few.txt", "missing does not exist"),
        ("parse . few.txt", "is not a model"),
        ("evaluate MODEL empty.txt", "no text"),
        ("score few.txt few.txt", "few.txt, line 1"),
    ],
)
def test_a_fault_exits_2_with_one_message(
    cli, model_folder, corpus_file, tmp_path, monkeypatch, command, message
):
    monkeypatch.chdir(tmp_path)
    files = {"few.txt": toy.prose(4), "empty.txt": ""}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    result = cli(
        "-q", *({"MODEL": model_folder, "CORPUS": corpus_file}.get(word, word) for word in command.split())
    )
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    assert message in result.err
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == files


def test_long_work_shows_the_time_left(cli, model_folder, monkeypatch):
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_LINES", 0)
    assert "Parsing: 50%, 0:00:0" in cli("parse", model_folder, "-", stdin=toy.prose(1500)).err


def test_the_demo_shows_phrases_trees_and_constructions(cli, monkeypatch, tmp_path):
    few = colligate.addresses()[-8:]
    monkeypatch.setattr("colligate.api.demo.addresses", lambda: few)
    result = cli("demo", "--effort", "quick", "-o", tmp_path / "demo")
    phrases, _, rest = result.out.partition("TREES")
    trees, _, constructions = rest.partition("CONSTRUCTIONS")
    assert "health care" in phrases
    assert trees.count("┌") > 20
    written = set(colligate.load(tmp_path / "demo").constructions()["construction"])
    assert len(written & set(constructions.splitlines())) >= 5


def modules_after(*arguments):
    program = "import atexit, sys; atexit.register(lambda: print(*sys.modules)); import colligate.__main__"
    run = subprocess.run(
        [sys.executable, "-c", program, *arguments], capture_output=True, text=True, check=True
    )
    return set(run.stdout.splitlines()[-1].split())


def test_commands_import_only_what_they_need(model_folder, corpus_file):
    assert modules_after("--help") & {"numpy", "numba", "pandas", "torch"} == set()
    assert modules_after("parse", model_folder, corpus_file) & {"numba", "pandas", "torch"} == {"numba"}
    assert "torch" not in modules_after("match", model_folder, corpus_file)


def test_a_closed_pipe_ends_quietly(corpus_file):
    command = [sys.executable, "-m", "colligate", "-q", "tokens", *[corpus_file] * 20]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""


def test_the_library_offers_every_name_that_it_lists():
    assert all(callable(getattr(colligate, name)) for name in colligate.__all__)
