"""Learning a transformer parser from a corpus, with checkpoints on the way."""

import hashlib
import time
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from safetensors import SafetensorError

from colligate.base.errors import InputError
from colligate.base.files import replacing, writing
from colligate.base.progress import log, task
from colligate.corpus.corpus import Corpus
from colligate.corpus.sources import named_file
from colligate.corpus.spans import Spans
from colligate.parsing.neural.lessons import Lessons
from colligate.parsing.neural.machine import Machine, find_device, joined
from colligate.parsing.neural.parser import TransformerParser
from colligate.parsing.neural.recipe import Recipe
from colligate.parsing.neural.torch_threads import torch_threads
from colligate.parsing.neural.trainer import Trainer
from colligate.parsing.neural.vocabulary import Vocabulary


def train_transformer(
    corpus: Corpus,
    phrases: Spans,
    pieces: Collection[str],
    recipe: Recipe,
    seed: int,
    device: str,
    folder: Path | None,
) -> TransformerParser:
    """With a `folder`, a checkpoint is kept there, and the same call goes on from it."""
    lessons = Lessons.of(corpus, phrases, Vocabulary.learn(corpus, recipe, pieces), recipe)
    with joined(find_device(device)) as machine, torch_threads(recipe.threads):
        return _train(lessons, recipe, seed, machine, folder)


def _train(
    lessons: Lessons, recipe: Recipe, seed: int, machine: Machine, folder: Path | None
) -> TransformerParser:
    trainer = Trainer(lessons, recipe, seed, machine)
    path = (
        None if folder is None or machine.rank else folder / _checkpoint_name(lessons, recipe, seed, machine)
    )
    if saved := machine.share(b"".join(named_file(path).chunks()) if path and path.exists() else b""):
        try:
            trainer.resume(saved)
        except (SafetensorError, KeyError, RuntimeError):
            raise InputError(f"{path or 'the checkpoint'} is damaged; delete it to start anew.") from None
        log.info("Going on from the checkpoint at step %s.", f"{trainer.step:,}")
    log.info(
        "Training %s on %s: %s steps, with %s phrases in the warm-up.",
        recipe.backbone,
        machine.device,
        f"{trainer.steps:,}",
        f"{len(lessons.phrases) if recipe.warm_up else 0:,}",
    )
    with task("Learning to parse", trainer.steps - trainer.step) as advance:
        saved_at = time.monotonic()
        while trainer.step < trainer.steps:
            trainer.advance()
            advance()
            if path and time.monotonic() - saved_at >= recipe.checkpoint_seconds:
                _write(path, trainer.checkpoint())
                saved_at = time.monotonic()
    return trainer.parser()


def _checkpoint_name(lessons: Lessons, recipe: Recipe, seed: int, machine: Machine) -> str:
    """Named after all that the run depends on, so that no other run takes it up."""
    settings = (replace(recipe, checkpoint_seconds=0), seed, machine.processes, lessons.vocabulary.names)
    digest = hashlib.sha256(repr(settings).encode())
    for array in (lessons.ids, lessons.offsets, lessons.phrases):
        digest.update(array.tobytes())
    return f"checkpoint-{digest.hexdigest()[:16]}.safetensors"


def _write(path: Path, checkpoint: bytes) -> None:
    with writing(path.parent):
        path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as stream:
        stream.write(checkpoint)
