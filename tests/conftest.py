import io
import sys
from typing import NamedTuple

import pytest
import toy

import colligate
from colligate.cli import main


@pytest.fixture(scope="session")
def corpus_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("corpus") / "harbour.txt"
    path.write_text(toy.prose(650), "utf-8")  # about 5,000 words
    return path


@pytest.fixture(scope="session")
def model(corpus_file):
    return colligate.learn(corpus_file, effort="quick", jobs=2)


@pytest.fixture(scope="session")
def model_folder(model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("models") / "harbour"
    model.save(folder)
    return folder


class Result(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys, monkeypatch):
    def run(*arguments, stdin=""):
        monkeypatch.setattr(sys, "argv", ["colligate", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        with pytest.raises(SystemExit) as stop:
            main()
        return Result(stop.value.code, *capsys.readouterr())

    return run
