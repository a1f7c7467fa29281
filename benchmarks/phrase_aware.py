"""Reproduce Gu et al. (2022): the tables, the warm-up curves and the trees side by side.

    python benchmarks/phrase_aware.py TRAIN GOLD -o FOLDER --tokenized

Finished runs are kept in FOLDER, so the same command goes on where it stopped. Gold trees only score the
runs; they choose nothing.
"""

import argparse
import hashlib
import json
import multiprocessing
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import compress, pairwise, product
from pathlib import Path
from typing import Any

import numpy as np
import torch
from phrase_aware_report import MASK_RATES, VARIANTS, plot_curves, plot_trees, tables

import colligate
from colligate.base.arrays import offsets_of
from colligate.base.files import replacing
from colligate.base.threads import thread_count
from colligate.corpus.forest import Forest
from colligate.corpus.formats.treebank import read_trees
from colligate.corpus.sources import named_file
from colligate.evaluation.alignment import Nodes, scored_tokens
from colligate.evaluation.protocols import PROTOCOLS
from colligate.model.parsers import core_phrases
from colligate.parsing.neural.lessons import Lessons
from colligate.parsing.neural.machine import Machine, find_device
from colligate.parsing.neural.presets import PRESETS, make_recipe, read_config
from colligate.parsing.neural.recipe import BACKBONES, TREE_TRANSFORMER, Recipe
from colligate.parsing.neural.trainer import Trainer
from colligate.parsing.neural.vocabulary import Vocabulary, word_pieces
from colligate.parsing.trees import trees

CURVE_POINTS = 8


@dataclass
class Study:
    """The runs of one backbone."""

    options: argparse.Namespace
    recipe: Recipe

    @cached_property
    def folder(self) -> Path:
        """Named after all that its results depend on."""
        o = self.options
        digest = hashlib.sha256(repr((self.recipe, o.protocol, o.tokenized)).encode())
        digest.update(b"".join(chunk for path in (o.train, o.gold) for chunk in named_file(path).chunks()))
        folder = o.output / f"{self.recipe.backbone}-{digest.hexdigest()[:8]}"
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    @cached_property
    def gold(self) -> list[colligate.Tree]:
        found = read_trees(named_file(self.options.gold).text("utf-8"), str(self.options.gold))
        return [tree for _, tree in found if any(map(PROTOCOLS[self.options.protocol].is_word, tree.tags))]

    @cached_property
    def test_text(self) -> colligate.Corpus:
        """As published, the parser is shown only the words that are scored."""
        is_word = PROTOCOLS[self.options.protocol].is_word
        return colligate.read([list(compress(tree.words, map(is_word, tree.tags))) for tree in self.gold])

    @cached_property
    def lessons(self) -> Lessons:
        corpus, recipe = colligate.read(self.options.train, tokenized=self.options.tokenized), self.recipe
        vocabulary = Vocabulary.learn(corpus, recipe, word_pieces(recipe.word_pieces))
        return Lessons.of(corpus, core_phrases(corpus, recipe, jobs=1), vocabulary, recipe)

    def trainer(self, seed: int, **changes: Any) -> Trainer:
        torch.set_num_threads(self.recipe.threads)
        machine = Machine(find_device(self.options.device))
        return Trainer(self.lessons, replace(self.recipe, **changes), seed, machine)

    def measure(self, trainer: Trainer) -> dict[str, Any]:
        parsed = list(trees(trainer.parser(), self.test_text, ["T"] * len(self.test_text.forms), 1))
        scores = colligate.score(self.gold, parsed, self.options.protocol).set_index("measure")["value"]
        return {"scores": scores.to_dict(), "spans": [[node[:2] for node in t.constituents] for t in parsed]}

    def kept(self, name: str, make: Callable[[], bytes]) -> bytes:
        path = self.folder / name
        if not path.exists():
            content = make()
            with replacing(path) as stream:
                stream.write(content)
            print(f"finished {path}", file=sys.stderr, flush=True)
        return path.read_bytes()

    def variants(self, seed: int, warm_up: bool) -> dict[str, Any]:
        """Those that share their first two stages, which are trained once."""
        trunk = f"{seed}-{'warm' if warm_up else 'cold'}"

        def first_stages() -> bytes:
            trainer = self.trainer(seed, warm_up=warm_up, masking="plain")
            seconds = train(trainer, trainer.last_stage)
            (self.folder / f"{trunk}.seconds").write_text(str(seconds))
            return trainer.checkpoint()

        def last_stage(changes: dict[str, Any]) -> bytes:
            trainer = self.trainer(seed, **changes)
            trainer.resume(self.kept(f"{trunk}.safetensors", first_stages))
            seconds = train(trainer, trainer.steps) + float((self.folder / f"{trunk}.seconds").read_text())
            return json.dumps({"seconds": seconds, **self.measure(trainer)}).encode()

        return {
            name: json.loads(self.kept(f"{seed}-{name}.json", partial(last_stage, variant.changes)))
            for name, variant in VARIANTS.items()
            if variant.changes["warm_up"] == warm_up
        }

    def curve(self, seed: int, warm_up: bool, rate: float) -> list[tuple[int, float]]:
        """F1 at even steps through the first stage."""

        def follow() -> bytes:
            trainer, points = self.trainer(seed, warm_up=warm_up, mask_rate=rate), []
            for step in np.linspace(0, trainer.warm_up_steps, CURVE_POINTS + 1).round().astype(int).tolist():
                train(trainer, step)
                points.append((step, self.measure(trainer)["scores"]["sentence_f1"]))
            return json.dumps(points).encode()

        return json.loads(self.kept(f"{seed}-curve-{'warm' if warm_up else 'cold'}-{rate}.json", follow))


def train(trainer: Trainer, until: int) -> float:
    start = time.perf_counter()
    while trainer.step < until:
        trainer.advance()
    return time.perf_counter() - start


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("train", type=Path, help="a file of text to learn from")
    parser.add_argument("gold", type=Path, help="a file of trees, in Penn brackets")
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--tokenized", action="store_true", help="TRAIN has a tokenised sentence a line")
    parser.add_argument("--protocol", choices=PROTOCOLS, default="shen", help="clean, without Penn tags")
    parser.add_argument("--preset", choices=PRESETS, default="small")
    parser.add_argument("--config", type=Path, help="changes to the preset, in TOML")
    parser.add_argument("--backbones", nargs="+", choices=BACKBONES, default=BACKBONES)
    parser.add_argument("--seeds", nargs="+", type=int, default=[1, 11, 111, 1111])
    parser.add_argument("--curve-seeds", nargs="*", type=int, default=[1, 11])
    parser.add_argument("--sentence", type=int, help="the gold tree to draw, counted from 0")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--jobs", type=int, help="runs at a time; by default one a core")
    return parser.parse_args()


def main() -> None:
    options = read_options()
    changes = read_config(options.config or {})
    if changes.get("phrases", "core") != "core":
        sys.exit("This benchmark warms up on core phrases; take `phrases` out of the config.")
    preset = changes.pop("preset", options.preset)
    studies = {name: Study(options, make_recipe(name, preset, 1, changes)) for name in options.backbones}
    with ProcessPoolExecutor(thread_count(options.jobs), multiprocessing.get_context("spawn")) as pool:
        runs = {
            (name, seed, warm): pool.submit(studies[name].variants, seed, warm)
            for seed, warm, name in product(options.seeds, (True, False), studies)
        }
        curves = {
            (rate, warm, seed): pool.submit(studies[TREE_TRANSFORMER].curve, seed, warm, rate)
            for seed, rate, warm in product(options.curve_seeds, MASK_RATES, (True, False))
            if TREE_TRANSFORMER in studies
        }
    results = {
        name: [runs[name, seed, False].result() | runs[name, seed, True].result() for seed in options.seeds]
        for name in studies
    }
    report = tables(results)
    (options.output / "tables.md").write_text(report, "utf-8")
    print(report)
    if curves:
        plot_curves({key: future.result() for key, future in curves.items()}, options.output / "warm-up.png")

    name, study = next(iter(studies.items()))
    forest = Forest.of(study.gold, [""] * len(study.gold))
    scored, _ = scored_tokens(forest, forest, PROTOCOLS[options.protocol])
    (starts, ends, _), offsets = Nodes.over(forest, scored), offsets_of(scored)[offsets_of(forest.sizes)]
    spans = np.column_stack([starts, ends])
    gold = [[*map(tuple, (spans[(starts >= a) & (ends <= b)] - a).tolist())] for a, b in pairwise(offsets)]
    sentences = list(study.test_text.sentences())
    plot_trees(sentences, gold, results[name][0], options.sentence, options.output / "trees.png")


if __name__ == "__main__":
    main()
