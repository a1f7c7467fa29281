"""Time the two transformers at the `paper` preset on one CPU thread, beside the authors' code if it is given.

    python benchmarks/transformer_speed.py DATA [--structformer FOLDER] [--tree-transformer FOLDER]

The first folder holds google-research's `structformer/`, and the second is yaushian/Tree-Transformer. Their
models run on the same batches as ours. They are timed without reading text or building trees; ours parses
from tokens to trees. Weights are untrained, which changes no model's work.
"""

import argparse
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

import colligate
from colligate.parsing.neural.feed import Batch, Feed
from colligate.parsing.neural.layout import Layout
from colligate.parsing.neural.lessons import Lessons
from colligate.parsing.neural.machine import Machine
from colligate.parsing.neural.presets import PRESETS
from colligate.parsing.neural.recipe import BACKBONES, STRUCTFORMER, Recipe
from colligate.parsing.neural.trainer import Trainer
from colligate.parsing.neural.vocabulary import Vocabulary, word_pieces
from colligate.parsing.trees import trees

CPU = torch.device("cpu")
STEPS, SENTENCES = 3, 384


class Reference:
    """An author's model, fed as that author's scripts feed it."""

    def __init__(self, folder: Path, recipe: Recipe, vocabulary: int) -> None:
        sys.path.insert(0, str(folder))
        self.recipe, size = recipe, vocabulary + 1  # 0 is their padding
        if recipe.backbone == STRUCTFORMER:
            code = import_module("structformer.structformer")
            self.model = code.StructFormer(512, 8, size, dropatt=0, pos_emb=True, n_parser_layers=3)
        else:
            code = import_module("models")
            parts = code.MultiHeadedAttention(8, 512, no_cuda=True), code.PositionwiseFeedForward(512, 2048)
            layer = code.EncoderLayer(512, *parts, code.GroupAttention(512, no_cuda=True), 0.1)
            embedding = nn.Sequential(code.Embeddings(512, size), code.PositionalEncoding(512, 0.1))
            self.model = code.Encoder(layer, 10, 512, size, embedding)
            for matrix in (p for p in self.model.parameters() if p.dim() > 1):
                nn.init.xavier_uniform_(matrix)
        self.optimizer = torch.optim.Adam(
            self.model.parameters(), recipe.rate, weight_decay=recipe.weight_decay
        )

    def padded(self, flat: np.ndarray, lengths: np.ndarray, fill: int) -> Tensor:
        rows = Layout(lengths, CPU).pad(torch.as_tensor(flat).long() + 1, fill)
        return nn.functional.pad(rows, (0, 60 - rows.shape[1]), value=fill) if self.recipe.lead else rows

    def logits(self, ids: Tensor) -> Tensor:
        second = (ids > 0)[:, None].int() if self.recipe.lead else torch.arange(ids.shape[1])[None]
        return self.model(ids, second)[0].flatten(0, -2)

    def train(self, batch: Batch) -> None:
        targets = np.full(len(batch.ids), -1)
        targets[batch.wanted] = batch.targets
        logits = self.logits(self.padded(batch.ids, batch.lengths, 0))
        self.optimizer.zero_grad()
        nn.functional.cross_entropy(
            logits, self.padded(targets, batch.lengths, 0).flatten(), ignore_index=0
        ).backward()
        nn.utils.clip_grad_norm_(self.model.parameters(), self.recipe.clip)
        self.optimizer.step()

    @torch.no_grad()
    def parse(self, lengths: np.ndarray) -> None:
        self.model.eval()
        for part in np.split(lengths + self.recipe.lead, len(lengths) // (self.recipe.batch_sentences or 1)):
            self.logits(self.padded(np.ones(part.sum()), part, 0))


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def report(measure: str, unit: str, amount: float, ours: float, theirs: float) -> None:
    beside = f"{amount / theirs:,.1f} | {theirs / ours:.1f}x" if theirs else " | "
    print(f"| {measure}, {unit}/s | {amount / ours:,.1f} | {beside} |", flush=True)


def compare(backbone: str, data: Path, folder: Path | None) -> None:
    recipe, corpus = PRESETS["paper"][backbone], colligate.read(data / "wsj/train.txt.xz", tokenized=True)
    vocabulary = Vocabulary.learn(corpus, recipe, word_pieces(recipe.word_pieces))
    lessons = Lessons.of(corpus, colligate.CorePhrases().tag(corpus), vocabulary, recipe)
    trainer, feed = Trainer(lessons, recipe, 1, Machine(CPU)), Feed(lessons, recipe, 1)
    reference = Reference(folder, recipe, vocabulary.size) if folder else None

    steps = []
    for batch in map(feed.batch, range(1 + STEPS)):  # the first allocates the optimiser's state
        theirs = seconds(partial(reference.train, batch)) if reference else 0
        steps.append((len(batch.ids), seconds(trainer.advance), theirs))
    report(f"{backbone}: training", "tokens", *np.sum(steps[1:], 0))

    test, parser = colligate.read(data / "wsj/dev-lm.mrg.xz"), trainer.parser()
    lengths = np.diff(test.sentence_offsets)
    chosen = np.sort(np.random.default_rng(1).choice(np.flatnonzero(lengths < 60), SENTENCES, replace=False))
    test, tags = test.select(chosen), ["T"] * len(test.forms)
    ours = statistics.median(seconds(lambda: list(trees(parser, test, tags, 1))) for _ in range(3))
    theirs = seconds(partial(reference.parse, lengths[chosen])) if reference else 0
    report(f"{backbone}: parsing", "sentences", SENTENCES, ours, theirs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder that holds wsj/")
    for backbone in BACKBONES:
        parser.add_argument(f"--{backbone}", dest=backbone, type=Path, metavar="FOLDER")
    parser.add_argument("--only", nargs="+", choices=BACKBONES, default=BACKBONES)
    options = vars(parser.parse_args())
    torch.set_num_threads(1)
    print(f"bfloat16 in training: {Machine(CPU).uses_bfloat16('auto')}\n")
    print("| | colligate | The authors' code | Ratio |\n|---|---|---|---|")
    for backbone in options["only"]:
        compare(backbone, options["data"], options[backbone])


if __name__ == "__main__":
    main()
