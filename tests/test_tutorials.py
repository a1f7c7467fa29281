"""The tutorials' commands and Python run, on small files with the names that they use."""

import random
import re
import runpy
import shlex
from pathlib import Path

import pytest
import toy
from test_features_and_groups import dialects
from test_orthography import respelled
from test_reading import saved

TUTORIALS = sorted((Path(__file__).parents[1] / "docs/tutorials").glob("*.md"))


def causatives():
    rng, rows = random.Random(0), []
    for _ in range(60):
        link, ending = rng.choice([("into", "ing"), ("to", "")])
        verb, result = rng.choice(["talk", "trick", "push"]), rng.choice(["go", "buy"])
        words = [
            (verb + "ed", verb, "VERB"),
            ("her", "she", "PRON"),
            (link, link, "ADP"),
            (result + ending, result, "VERB"),
        ]
        rows += ["\t".join([str(n), *word, *"______"]) for n, word in enumerate(words, 1)] + [""]
    return "\n".join(rows) + "\n"


@pytest.mark.parametrize("tutorial", TUTORIALS, ids=lambda path: path.stem)
def test_a_tutorial_runs(cli, capsys, tmp_path, monkeypatch, tutorial):
    monkeypatch.chdir(tmp_path)
    texts = dialects(4)[:-1].fillna("")
    files = {f"texts/{n}.txt": (text + " ") * 6 for n, text in enumerate(texts["text"])} | {
        "texts/metadata.csv": "file,author\n"
        + "".join(f"{n}.txt,{name}\n" for n, name in enumerate(texts["Region"])),
        "background/a.txt": toy.prose(300),
        "corpus.conllu": toy.tagged(200) + causatives(),
        "notes.txt": respelled(250),
        "train.mrg": "\n".join(map(str, toy.trees(200))),
        "test.mrg": "\n".join(map(str, toy.trees(30, seed=1))),
    }
    for name, content in files.items():
        saved(tmp_path, name, content)

    text = tutorial.read_text("utf-8")
    commands = re.findall(r"^    colligate (.*)", text, re.MULTILINE)
    assert len(commands) >= 4
    for command in commands:
        result = cli(*shlex.split(command))
        assert result.status == 0, result.err
        assert "Found 0" not in result.err
        assert " -o " in command or result.out.count("\n") > 1
    (block,) = re.findall(r"```python\n(.*?)```", text, re.DOTALL)
    runpy.run_path(str(saved(tmp_path, "tutorial.py", block)))
    assert "Empty DataFrame" not in (printed := capsys.readouterr().out) and printed


def test_the_reference_is_up_to_date():
    written = runpy.run_path(str(Path(__file__).parents[1] / "docs/reference.py"))
    assert written["PAGE"].read_text("utf-8") == written["page"](), "run `make docs`"
