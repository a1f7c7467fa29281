"""Training the two transformers: the stages, checkpoints, several processes, and a GPU if there is one."""

import subprocess
import sys
import time
from dataclasses import replace

import numpy as np
import pytest
import torch
import toy

import colligate
from colligate.parsing.neural.lessons import Lessons
from colligate.parsing.neural.machine import Machine
from colligate.parsing.neural.presets import make_recipe
from colligate.parsing.neural.recipe import BACKBONES
from colligate.parsing.neural.torch_threads import torch_threads
from colligate.parsing.neural.trainer import Trainer
from colligate.parsing.neural.vocabulary import Vocabulary

gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")


@pytest.fixture(autouse=True)
def one_thread():
    with torch_threads(1):
        yield


def trainer(backbone, phrases=("the old", "a gull"), preset="small", device="cpu", **changes):
    corpus, recipe = colligate.read(toy.prose(300)), make_recipe(backbone, preset, 1, toy.TINY | changes)
    tagged = colligate.PhraseList(phrases).tag(corpus)
    lessons = Lessons.of(corpus, tagged, Vocabulary.learn(corpus, recipe, []), recipe)
    return Trainer(lessons, recipe, 1, Machine(torch.device(device)))


def run(training, until=None):
    return [float(training.advance()) for _ in range(training.step, until or training.steps)]


def same_weights(a, b):
    return a.weights.keys() == b.weights.keys() and all(
        np.array_equal(a.weights[k], b.weights[k]) for k in a.weights
    )


def test_the_warm_up_fades_over_one_epoch():
    training = trainer("structformer", preset="paper", steps=0, epochs=100)
    epoch = training.steps // 100
    assert (training.warm_up_steps, training.last_stage) == (epoch, 80 * epoch)
    training.warm_up_steps = 216
    assert [training.phrase_weight(step) for step in (0, 54, 216, 300)] == pytest.approx([0.02, 0.015, 0, 0])


@pytest.mark.parametrize("backbone", BACKBONES)
@pytest.mark.parametrize("masking", ["guided", "phrase", "span"])
def test_a_resumed_or_branched_run_ends_as_an_unbroken_one(backbone, masking):
    settings = {"preset": "paper", "steps": 15, "precision": "float32"}
    unbroken, plain = (
        trainer(backbone, masking=masking, **settings),
        trainer(backbone, masking="plain", **settings),
    )
    run(plain, plain.last_stage)
    trunk = plain.checkpoint()
    run(unbroken, 13)
    late = unbroken.checkpoint()
    unbroken.parser().constituents(colligate.read("The dog saw a gull."))  # must not disturb the run
    run(unbroken)
    for checkpoint in (trunk, late):
        resumed = trainer(backbone, masking=masking, **settings)
        resumed.resume(checkpoint)
        run(resumed)
        assert same_weights(resumed.parser(), unbroken.parser())
    run(plain)
    assert not same_weights(plain.parser(), unbroken.parser())


@pytest.mark.parametrize("backbone", BACKBONES)
def test_the_warm_up_makes_constituents_of_its_phrases(backbone):
    corpus = colligate.read(toy.prose(100, seed=5))
    # Rival ways to bracket the same words, so that no leaning of the model's own can explain both results.
    rivals = [[f"{a} {b}" for a in toy.WORDS[x] for b in toy.WORDS[y]] for x, y in ("DA", "AN")]
    for phrases in rivals:
        training = trainer(backbone, phrases, steps=80, warm_up_weight=30.0, warm_up_epochs=99.0, rate=0.01)
        run(training)
        parser = training.parser()
        found = set(
            zip(
                *replace(parser, recipe=replace(parser.recipe, decoder="binary")).constituents(corpus)[:2],
                strict=True,
            )
        )
        assert (
            np.mean([span in found for span in zip(*colligate.PhraseList(phrases).tag(corpus), strict=True)])
            > 0.8
        )


@pytest.mark.parametrize("backbone", BACKBONES)
@pytest.mark.parametrize(
    ("device", "precision"),
    [("cpu", "float32"), ("cpu", "bfloat16"), pytest.param("cuda:0", "auto", marks=gpu)],
)
def test_the_loss_falls(backbone, device, precision):
    losses = run(trainer(backbone, device=device, precision=precision, steps=60, rate=0.01))
    assert np.mean(losses[-10:]) < 0.9 * np.mean(losses[:3])


@pytest.mark.parametrize("masking", ["plain", "span"])
def test_a_batch_with_nothing_masked_costs_nothing(masking):
    training = trainer("structformer", mask_rate=1e-12, warm_up=False, steps=5, masking=masking)
    assert run(training) == [0] * 5
    assert all(np.isfinite(array).all() for array in training.parser().weights.values())


def command(corpus, folder, processes, **changes):
    config = folder.with_suffix(".toml")
    settings = toy.TINY | {"steps": 120, "checkpoint_seconds": 0.1, "masking_from": 0.5} | changes
    config.write_text("".join(f"{name} = {value!r}\n" for name, value in settings.items()))
    launcher = [
        "-m",
        "torch.distributed.run",
        "--standalone",
        "--local-addr",
        "127.0.0.1",
        "--nproc-per-node",
        processes,
    ]
    options = ["--parser", "tree-transformer", "--preset", "small", "--grammar", "none", "--device", "cpu"]
    words = ["-m", "colligate", "learn", corpus, "-o", folder, "--config", config, *options]
    return [sys.executable, *map(str, (launcher if processes > 1 else []) + words)]


@pytest.mark.parametrize("processes", [1, 2])
def test_a_killed_run_goes_on_to_the_same_weights(processes, corpus_file, tmp_path):
    whole, broken = tmp_path / "whole", tmp_path / "broken"
    subprocess.run(command(corpus_file, whole, processes, dropout=0.1), check=True)
    with subprocess.Popen(
        command(corpus_file, broken, processes, dropout=0.1), stderr=subprocess.DEVNULL
    ) as job:
        while job.poll() is None and not any(broken.glob("checkpoint-*")):
            time.sleep(0.005)
        job.kill() if processes == 1 else job.terminate()  # torchrun passes it on to its workers
    with pytest.raises(colligate.InputError, match="not finished"):
        colligate.load(broken)
    again = subprocess.run(
        command(corpus_file, broken, processes, dropout=0.1), check=True, capture_output=True
    )
    assert again.stderr.count(b"Going on from the checkpoint") == 1
    assert same_weights(colligate.load(whole).parser, colligate.load(broken).parser)
    assert {file.name for file in broken.iterdir()} == {file.name for file in whole.iterdir()}


def test_two_processes_learn_what_one_does(corpus_file, tmp_path):
    settings = {"steps": 6, "epsilon": 1e-3, "dropout": 0.0, "masking": "span"}
    subprocess.run(command(corpus_file, tmp_path / "two", 2, **settings), check=True)
    options = {"preset": "small", "config": tmp_path / "two.toml", "device": "cpu"}
    one = colligate.learn(corpus_file, parser="tree-transformer", grammar="none", **options)
    for name, weights in colligate.load(tmp_path / "two").parser.weights.items():
        np.testing.assert_allclose(weights, one.parser.weights[name], atol=1e-5)


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_no_thread_of_the_process_group_outlives_training(corpus_file, tmp_path):
    (tmp_path / "job.py").write_text(
        "import colligate, pathlib, sys\n"
        "colligate.learn(sys.argv[1], parser='structformer', grammar='none', device='cpu',\n"
        f"    config={toy.TINY})\n"
        "sys.exit(any('gloo' in f.read_text() for f in pathlib.Path('/proc/self/task').glob('*/comm')))\n"
    )
    launcher = command(corpus_file, tmp_path / "m", 2)[:8]
    assert subprocess.run([*launcher, tmp_path / "job.py", corpus_file]).returncode == 0


@gpu
@pytest.mark.parametrize("backbone", BACKBONES)
def test_a_model_from_a_gpu_parses_alike_on_a_cpu(backbone, corpus_file, tmp_path):
    model = colligate.learn(corpus_file, parser=backbone, grammar="none", config=toy.TINY, output=tmp_path)
    assert model.learning["preset"] == "paper"
    on_cpu = colligate.load(tmp_path, "cpu").parse(corpus_file)
    assert np.mean([a == b for a, b in zip(model.parse(corpus_file), on_cpu, strict=True)]) > 0.95
