"""Print the default parser's figures in docs/benchmarks.md, in about 40 minutes on an idle machine.

python benchmarks/trees.py DATA -o FOLDER [--yardstick SCRIPT] [--only NAME ...]

Models are kept in FOLDER, with the time that each took, and are not learned twice.
"""

import argparse
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from unittest.mock import patch

import numpy as np
from timing import SEEDS, command, row, run, timed

import colligate
from colligate.corpus.formats.treebank import read_trees
from colligate.corpus.options import Reading
from colligate.corpus.sources import find_files, unpack
from colligate.model.settings import PLANS
from colligate.parsing import teacher
from colligate.parsing.view import View

_WSJ = "wsj"
_SIZES = (10_000, 30_000, 100_000, 300_000)


def word_spans(tree: colligate.Tree, tags: Sequence[str]) -> list[tuple[int, int]]:
    before = np.cumsum([0, *(tag != "PUNCT" for tag in tags)]).tolist()
    return [(before[start], before[end]) for start, end, _ in tree.constituents]


def all_trees(path: Path) -> list[colligate.Tree]:
    (source,) = (source for file in find_files(path) for source in unpack(file))
    return [tree for _, tree in read_trees(source.text(Reading().encoding), source.name)]


@cache
def gold_trees(path: Path) -> list[colligate.Tree]:
    """Those of up to 100 tokens that have a span to score."""

    def counts(tree: colligate.Tree) -> bool:
        n = sum(tag != "PUNCT" for tag in tree.tags)
        return len(tree.words) <= 100 and any(1 < j - i < n for i, j in word_spans(tree, tree.tags))

    return list(filter(counts, all_trees(path)))


def parse(model: colligate.Model, gold: Sequence[colligate.Tree]) -> list[colligate.Tree]:
    return model.parse([tree.words for tree in gold])


def scores(model: colligate.Model, gold: Sequence[colligate.Tree]) -> dict[str, float]:
    return colligate.score(gold, parse(model, gold)).set_index("measure")["value"].to_dict()


@dataclass
class Benchmark:
    data: Path
    folder: Path
    yardstick: Path | None

    def __post_init__(self) -> None:
        self.treebanks = {
            path.name.split(".")[0]: path for path in sorted((self.data / "treebanks").iterdir())
        }
        self.golds = {_WSJ: self.data / "wsj/dev-lm.mrg.xz", **self.treebanks}
        self.texts = {**self.golds, _WSJ: self.data / "wsj/train.txt.xz"}
        self.folder.mkdir(parents=True, exist_ok=True)
        # This compiles every kernel, which happens once after installing and is timed nowhere.
        colligate.learn(
            self.text(_WSJ).sample(3000, np.random.default_rng(1)), grammar="none", effort="quick"
        )

    def text(self, name: str) -> colligate.Corpus:
        return colligate.read(self.texts[name], tokenized=True)

    def held_out(self, name: str) -> list[colligate.Tree]:
        """Designs were chosen on sentences of the other half. A long file gives an even sample of 4,000."""
        half = gold_trees(self.golds[name])[1::2]
        return half[:: -(-len(half) // 4000)]

    def learned(self, name: str, effort: str = "default", seed: int = 1) -> tuple[colligate.Model, float]:
        folder = self.folder / f"{name}-{effort}-{seed}"
        timing = folder / "seconds.txt"
        if not timing.exists():
            options = ("--tokenized", "--grammar", "none", "--effort", effort, "--seed", seed)
            timing.write_text(str(command("learn", self.texts[name], "-o", folder, *options).seconds))
        return colligate.load(folder), float(timing.read_text())

    def wsj(self, effort: str = "default", seeds: Sequence[int] = SEEDS) -> None:
        row("Effort", "Seed", "F1, held-out half", "F1, all", "Seconds", "Sentences/s")
        gold, corpus = gold_trees(self.golds[_WSJ]), colligate.read(self.golds[_WSJ])
        for seed in seeds:
            model, seconds = self.learned(_WSJ, effort, seed)
            f1s = (scores(model, trees)["sentence_f1"] for trees in (self.held_out(_WSJ), gold))
            parsing = timed(lambda model=model: model.parse(corpus, jobs=1), 3)[1]
            row(effort, seed, *f1s, round(seconds), round(corpus.n_sentences / parsing))
        if self.yardstick and effort == "default":
            reference = run(self.yardstick, self.golds[_WSJ], self.texts[_WSJ])
            row(
                "yardstick",
                "",
                "",
                re.findall(r"F1 ([\d.]+)", reference.output)[-1],
                round(reference.seconds),
                "",
            )

    def others(self, effort: str = "default") -> None:
        row(effort, "F1, held-out half", "Better baseline", "F1, the yardstick's sentences", "Seconds")
        for name, path in self.treebanks.items():
            model, seconds = self.learned(name, effort)
            found, every = scores(model, self.held_out(name)), gold_trees(path)
            baseline = max(found[f"{side}_branching_sentence_f1"] for side in ("left", "right"))
            sampled = scores(model, every[:: -(-len(every) // 2000)])["sentence_f1"]
            row(name, found["sentence_f1"], baseline, sampled, round(seconds))

    def quick(self) -> None:
        self.wsj("quick", SEEDS[:1])

    def best(self) -> None:
        self.wsj("best", SEEDS[:1])
        self.others("best")

    def labels(self) -> None:
        row("", "Many-to-one", "V-measure", "Mean confidence", "Uncrossed", "Calibration error")
        for name in self.golds:
            model, gold, pairs = self.learned(name)[0], self.held_out(name), []
            for wanted, given in zip(gold, parse(model, gold), strict=True):
                true = word_spans(wanted, wanted.tags)
                for (i, j), chance in zip(
                    word_spans(given, wanted.tags)[1:], given.confidences[1:], strict=True
                ):
                    pairs.append((chance, not any(a < i < b < j or i < a < j < b for a, b in true)))
            chances, right = 100 * np.array(pairs).T
            error = np.abs(np.bincount((chances // 10).astype(int), chances - right)).sum() / len(pairs)
            found = scores(model, gold)
            row(
                name,
                found["label_many_to_one"],
                found["label_v_measure"],
                chances.mean(),
                right.mean(),
                error,
            )

    def hints(self) -> None:
        """Twenty trees of the other half. No other figure uses any."""
        for name in ("es-cess", "de-pcc"):
            hints = [tree for tree in gold_trees(self.golds[name])[::2] if 10 < len(tree.words) < 35][:20]
            row(name, *(self._pair(name, hints=given) for given in (None, hints)))

    def parts(self) -> None:
        """What is lost without each part. To save time, a model has only the first two teachers."""
        names, suited = (_WSJ, "de-pcc"), teacher.Temperament.suited

        def tempered(**changes: float) -> Callable[[], object]:
            return lambda: patch.object(
                teacher.Temperament, "suited", lambda *given: suited(*given)._replace(**changes)
            )

        row("", *names)
        whole = {name: self.learned(name)[0] for name in names}
        for count in (6, 2, 1):
            models = {
                n: replace(m, parser=replace(m.parser, teachers=m.parser.teachers[:count]))
                for n, m in whole.items()
            }
            row(
                f"{count} teachers",
                *(scores(models[name], self.held_out(name))["sentence_f1"] for name in names),
            )
        with patch.object(View, "scores", lambda *_: 0):
            row("6, no cues", *(scores(whole[name], self.held_out(name))["sentence_f1"] for name in names))
        row(
            "6, not hasty",
            *(
                scores(replace(m, parser=replace(m.parser, hasty=False)), self.held_out(n))["sentence_f1"]
                for n, m in whole.items()
            ),
        )
        for title, change in {
            "phrases for both": tempered(phrases=1),
            "phrases for neither": tempered(phrases=0),
            "no annealing": tempered(sharpness=1),
            "no edges": tempered(last_word=0, first_word=0),
            "no steering": lambda: patch.object(teacher, "_STEERING", 0),
        }.items():
            with change():
                row(f"2, {title}", *(self._pair(name) for name in names))
        with patch.object(teacher, "_SHARE_A_LEAN", 0):
            row("2, one share for all", "", self._pair("de-pcc"))

    def sizes(self) -> None:
        from matplotlib.figure import Figure

        text, gold = self.text(_WSJ), self.held_out(_WSJ)
        samples = (text.sample(size, np.random.default_rng(1)) for size in _SIZES)
        models = [*(colligate.learn(sample, grammar="none") for sample in samples), self.learned(_WSJ)[0]]
        found = [scores(model, gold) for model in models]
        sizes, f1s = [*_SIZES, len(text.tokens)], [figures["sentence_f1"] for figures in found]
        row(*sizes)
        row(*f1s)
        figure = Figure((5.5, 3), layout="constrained")
        axes = figure.subplots()
        axes.semilogx(sizes, f1s, "o-", label="colligate")
        axes.axhline(
            found[0]["right_branching_sentence_f1"], color="gray", linestyle=":", label="right-branching"
        )
        axes.set(xlabel="Words learned from", ylabel="Sentence F1")
        axes.legend()
        figure.savefig(self.folder / "corpus-size.png", dpi=110)

    def _pair(self, name: str, **options: object) -> float:
        plan = PLANS["default"]
        with patch.dict(PLANS, default=replace(plan, faculty=replace(plan.faculty, teachers=2))):
            model = colligate.learn(self.text(name), grammar="none", **options)
        return scores(model, self.held_out(name))["sentence_f1"]


def main() -> None:
    names = ("wsj", "others", "quick", "labels", "hints", "parts", "sizes", "best")
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("data", type=Path, help="the folder that holds wsj/ and treebanks/")
    options.add_argument("-o", "--output", type=Path, required=True)
    options.add_argument("--yardstick", type=Path, help="a rival to time, run as `python SCRIPT GOLD TEXT`")
    options.add_argument("--only", nargs="+", choices=names, default=names)
    chosen = options.parse_args()
    benchmark = Benchmark(chosen.data, chosen.output, chosen.yardstick)
    for name in chosen.only:
        print(f"\n{name}")
        getattr(benchmark, name)()


if __name__ == "__main__":
    main()
