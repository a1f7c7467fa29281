"""A real Dask cluster of two worker processes, on this machine."""

import os
import signal

import pytest
import toy
from distributed import Client, LocalCluster
from test_size import model_files

import colligate
from colligate.base import cluster as connection

TEXT = toy.prose(40_000, seed=4)


@pytest.fixture(scope="module")
def client():
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster, set_as_default=False) as client:
        yield client


def tasks_run(client):
    return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


def test_learning_gives_the_model_that_threads_give(cli, client, corpus_file, model_folder, tmp_path):
    before = tasks_run(client)
    result = cli(
        "learn", corpus_file, "--effort", "quick", "-o", tmp_path, "--scheduler", client.scheduler.address
    )
    assert result.status == 0, result.err
    assert model_files(tmp_path) == model_files(model_folder)
    assert tasks_run(client) > before + 30


@pytest.mark.parametrize("command", [["tokens"], ["parse"], ["match", "--format", "csv"], ["evaluate"]])
def test_commands_print_the_same(cli, client, model_folder, corpus_file, command):
    arguments = [*command, *[model_folder] * (command != ["tokens"]), *[corpus_file] * 5]
    before = tasks_run(client)
    assert cli(*arguments, "--scheduler", client.scheduler.address).out == cli(*arguments).out != ""
    assert tasks_run(client) > before


def test_a_transformer_parses_there_too(client):
    model = colligate.load(os.path.dirname(__file__) + "/models/format-1-structformer", "cpu")  # noqa: PTH120
    assert model.parse(TEXT[:900], scheduler=client.scheduler.address) == model.parse(TEXT[:900])


def test_a_fault_of_the_input_comes_back_as_one(client):
    with pytest.raises(colligate.InputError, match="250,000 tokens"):
        colligate.read("word " * 250_001, scheduler=client.scheduler.address)


def test_a_worker_that_is_killed_midway_changes_nothing(client, model):
    victim = min(client.run(os.getpid).values())
    trees = model.iter_parse(TEXT, scheduler=client.scheduler.address)
    first = next(trees)
    os.kill(victim, getattr(signal, "SIGKILL", signal.SIGTERM))
    assert [first, *trees] == model.parse(TEXT)
    assert victim not in client.run(os.getpid).values()


def test_a_cluster_without_workers_or_a_malformed_address_is_an_error(monkeypatch):
    monkeypatch.setattr(connection, "_PATIENCE_SECONDS", 1)
    with LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0") as empty:
        for address in (empty.scheduler_address, "nonsense://"):
            with pytest.raises(colligate.InputError, match="check the address"):
                colligate.read("Some text.", scheduler=address)
