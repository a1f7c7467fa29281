"""Print the tables of docs/speed.md, in about 30 minutes, on an otherwise idle Linux or macOS machine.

pip install --no-deps c2xg torch-struct
python benchmarks/speed.py TEXTS TAGGED -o FOLDER [--only PART ...] [--commands NAME ...]

TEXTS is a folder of .txt files with a paragraph a line, and a metadata.csv with a column `gender`. TAGGED is
CoNLL-U. FOLDER needs 8 GB.
"""

import argparse
import os
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
import peers
from timing import command, row, run, timed

import colligate
from colligate.base import lanes
from colligate.parsing import chart

_SMALL_WORDS, _COUNTED_TOKENS = 50_000, 200_000
_QUERY = "'gave' *{0,3} 'a' noun=*"
_PRODUCT = """
import numpy, timeit
matrix = numpy.ones((2048, 2048), "float32")
print(2 * 2048**3 / min(timeit.repeat(lambda: matrix @ matrix, number=1, repeat=9)))
"""
_BARE = """
import os, sys
size, output, *paths = sys.argv[1:]
for path in paths:
    with open(path, encoding="utf-8") as file:
        for line in file:
            line.split()
with open(output, "wb") as file:
    block = bytes(range(256)) * 4096
    file.writelines(block[: int(size) - at] for at in range(0, int(size), len(block)))
    os.fsync(file.fileno())
"""


class Job(NamedTuple):
    arguments: tuple[object, ...]
    call: Callable[[], object]
    output: str = "out.csv"


def _figure(seconds: float) -> str:
    return f"{seconds:.0f}" if seconds >= 10 else f"{seconds:.2g}" if seconds >= 0.001 else "0.001"


def _files(path: Path) -> list[Path]:
    return sorted(path.iterdir()) if path.is_dir() else [path]


def chart_flops(work: Callable[[], object]) -> int:
    """The multiplications and additions of the inside-outside passes in `work`, less what they skip."""
    counts = []

    def counting(tables, words, weights, gradient=False) -> chart.Posterior:
        found, m, n = chart.posterior(tables, words, weights, gradient), len(tables.root), words.shape[1]
        splits = np.maximum(np.arange(n + 1) - np.arange(n)[:, None] - 1, 0)
        up, down = (
            (spans & (splits > 0)).sum(axis=0) for spans in (weights > 0, found.marginals > chart.NEGLIGIBLE)
        )
        counts.append(
            (up * (4 * m * m + 3 * m * splits) + down * (4 * m * m * (1 + gradient) + 5 * m * splits)).sum()
        )
        return found

    with (
        patch("colligate.parsing.pcfg.posterior", counting),
        patch("colligate.parsing.teacher.posterior", counting),
    ):
        work()
    return sum(counts)


@dataclass
class Benchmark:
    large: Path
    tagged: Path
    folder: Path
    chosen: list[str] | None

    def __post_init__(self) -> None:
        self.one, self.small = self.folder / "one.txt", self.folder / "small"
        self.one.write_text("She gave him a look of the deepest gratitude.\n")
        self.small.mkdir(exist_ok=True)
        shutil.copyfile(self.large / "metadata.csv", self.small / "metadata.csv")
        for path in (paths := list(self.large.glob("*.txt"))):
            words = path.read_text("utf-8").split(" ")[: _SMALL_WORDS // len(paths)]
            (self.small / path.name).write_text(" ".join(words), "utf-8")

    def _kept(self, name: str, *arguments: object) -> Path:
        """What a command writes, unless it is there already."""
        if not (self.folder / name).exists():
            command(*arguments, "-o", self.folder / name)
        return self.folder / name

    def _model(self) -> Path:
        return self._kept(f"{self.large.name}.model", "learn", self.large, "--paragraphs")

    def _tabu(self) -> Path:
        options = ("--tagger", self.tagged, "--grammar", "tabu", "--parser", "none", "--effort", "quick")
        return self._kept("tabu.model", "learn", self.small, "--paragraphs", *options)

    def _jobs(self, text: Path) -> dict[str, Job]:
        folder, tabu, out = self._model(), self._tabu(), self.folder / "library"
        model, tagging, how, given = (
            self._loaded,
            colligate.load(tabu),
            {"paragraphs": True},
            (text, "--paragraphs"),
        )
        trees = self.folder / f"{text.name}.mrg"
        jobs = {
            "documents": Job(given, lambda: colligate.documents(text, **how)),
            "characters": Job(given, lambda: colligate.characters(text, **how)),
            "index": Job(given, lambda: colligate.index(text, out.with_suffix(".index"), **how), "out.index"),
            "tokens": Job(given, lambda: colligate.tokens(text, **how)),
            "phrases": Job(given, lambda: colligate.find_phrases(text, **how)),
            "search": Job((_QUERY, *given), lambda: colligate.search(_QUERY, text, **how)),
            "collexemes": Job((_QUERY, *given), lambda: colligate.collexemes(_QUERY, text, **how)),
            "productivity": Job((_QUERY, *given), lambda: colligate.productivity(_QUERY, text, **how)),
            "tag": Job((tabu, *given), lambda: tagging.tag(text, **how)),
            "parse": Job((folder, *given), lambda: model.parse(text, **how), trees.name),
            "score": Job((trees, trees), lambda: colligate.score(trees, trees)),
            "match": Job((folder, *given), lambda: model.match(text, **how)),
            "match --best": Job((folder, *given), lambda: model.match(text, best=True, **how)),
            "features": Job((folder, *given), lambda: model.feature_matrix(text, **how)),
            "associations": Job(("--model", folder, *given), lambda: model.associations(text, **how)),
            "evaluate": Job((folder, *given), lambda: model.evaluate(text, **how)),
            "agreement": Job((folder, folder, *given), lambda: model.agreement(model, text, **how)),
            "report": Job(
                (folder, *given), lambda: colligate.write_report(model, text, out, **how), "out.html"
            ),
        }
        if text != self.one:
            jobs["compare"] = Job(
                (folder, *given, "--by", "gender"), lambda: model.compare(text, "gender", **how).keys()
            )
        return jobs

    @cached_property
    def _loaded(self) -> colligate.Model:
        return colligate.load(self._model())

    @cached_property
    def _flops_a_second(self) -> float:
        """In float32. OpenBLAS would leave AVX-512 unused in a processor that it does not know."""
        with patch.dict(os.environ, {"OPENBLAS_CORETYPE": "SkylakeX"} if lanes.SUMS == 4 else {}):
            return float(run("-c", _PRODUCT).output)

    def _floor(self, inputs: list[Path], output: Path, flops: float = 0) -> float:
        size = sum(file.stat().st_size for file in _files(output))
        return run("-c", _BARE, size, self.folder / "bare", *inputs).seconds + flops / self._flops_a_second

    def _cold(self, name: str, job: Job) -> float:
        return command(*name.split(), *job.arguments, "-o", self.folder / job.output).seconds

    def first(self) -> None:
        """With an empty cache of kernels, and then again."""
        row("Command", "First run", "Second run")
        learn = ("learn", self.small, "--effort", "quick", "-o", model := self.folder / "quick.model")
        for arguments in (
            learn,
            ("parse", model, self.one),
            ("match", model, self.one),
            ("search", _QUERY, self.one),
        ):
            with tempfile.TemporaryDirectory() as cache, patch.dict(os.environ, NUMBA_CACHE_DIR=cache):
                row(f"`{arguments[0]}`", *(_figure(command(*arguments).seconds) for _ in range(2)))

    def commands(self) -> None:
        row("Arithmetic", f"{self._flops_a_second / 1e9:.0f} GFLOP/s")
        row("Command", "One sentence", "50,000 words", "Large", "Its floor", "Ratio")
        if not self.chosen or "learn" in self.chosen:
            self._learning()
        sizes = [self._jobs(text) for text in (self.one, self.small, self.large)]
        for name, large in sizes[-1].items():
            if self.chosen and name not in self.chosen:
                continue
            cells = []
            for jobs in sizes[:-1]:
                cold = name in jobs and min(self._cold(name, jobs[name]) for _ in range(2))
                cells.append(f"{_figure(cold)}; {_figure(timed(jobs[name].call, 3)[1])}" if cold else "")
            cold, warm = self._cold(name, large), timed(large.call)[1]
            inputs = list(large.arguments) if name == "score" else _files(self.large)
            floor = self._floor(
                inputs, self.folder / large.output, self._parsing_flops() if name == "parse" else 0
            )
            row(
                f"`{name}`",
                *cells,
                f"{_figure(cold)}; {_figure(warm)}",
                _figure(floor),
                f"{cold / floor:.1f}",
            )
        if not self.chosen or "listings" in self.chosen:
            self._listings()

    def _learning(self) -> None:
        """The large text is learned from only once, by the command."""
        small = command("learn", self.small, "--paragraphs", "-o", self.folder / "small.model").seconds
        warm = timed(lambda: colligate.learn(self.small, paragraphs=True))[1]
        model = self.folder / f"{self.large.name}.model"
        large = command("learn", self.large, "--paragraphs", "-o", model)
        flops = chart_flops(lambda: colligate.learn(self._sample(), grammar="none"))
        floor = self._floor(_files(self.large), model, flops)
        cells = (
            f"{_figure(small)}; {_figure(warm)}",
            f"{_figure(large.seconds)} ({large.megabytes:,.0f} MB)",
        )
        row("`learn`", "", *cells, _figure(floor), f"{large.seconds / floor:.1f}")

    def _sample(self) -> colligate.Corpus:
        """Large enough that the teachers take all their steps."""
        return self._corpus.sample(_COUNTED_TOKENS, np.random.default_rng(1))

    @cached_property
    def _corpus(self) -> colligate.Corpus:
        return colligate.read(self.large, paragraphs=True)

    def _parsing_flops(self) -> float:
        sample = self._sample()
        return chart_flops(lambda: self._loaded.parse(sample)) * len(self._corpus.tokens) / len(sample.tokens)

    def _listings(self) -> None:
        row("Command", "Seconds")
        row("`--help`", _figure(timed(lambda: command("--help"), 3)[1]))
        for name in ("info", "classes", "labels", "slots", "constructions", "network", "domains", "passes"):
            folder = self._tabu() if name in ("domains", "passes") else self._model()
            model = colligate.load(folder)
            ids = [model.constructicon.ids[0]] * (name == "slots")
            job = Job((folder, *ids), partial(getattr(model, name), *ids))
            row(f"`{name}`", f"{_figure(self._cold(name, job))}; {_figure(timed(job.call, 3)[1])}")

    def threads(self) -> None:
        """From an index, with every row written to nowhere. The short runs are medians of five."""
        row("Command", "One thread", "Two", "Ratio")
        index = self._kept("large.index", "index", self.large, "--paragraphs")
        for name, times in (("parse", 1), ("match", 5), ("match --best", 5)):
            arguments = (*name.split(), self._model(), index, "-o", os.devnull, "--jobs")
            one, two = np.median([[command(*arguments, n).seconds for n in (1, 2)] for _ in range(times)], 0)
            row(f"`{name}`", one, two, f"{one / two:.2f}")

    def peers(self) -> None:
        row("Work", "colligate", "Peer", "Its seconds", "Ratio")
        races = chain([peers.chart(), peers.matching(self._loaded, self._corpus)], peers.reading(self.large))
        for work, ours, peer, theirs in races:
            row(work, _figure(ours), peer, _figure(theirs), f"{theirs / ours:,.0f}x")

    def demo(self) -> None:
        found = command("demo", "-o", self.folder / "demo")
        (self.folder / "demo.txt").write_text(found.output, "utf-8")
        row("`colligate demo`", f"{found.seconds:.0f} s", f"{found.megabytes:,.0f} MB")


def main() -> None:
    names = ("first", "commands", "threads", "peers", "demo")
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    options.add_argument("texts", type=Path)
    options.add_argument("tagged", type=Path)
    options.add_argument("-o", "--output", type=Path, required=True)
    options.add_argument("--only", nargs="+", choices=names, default=names)
    options.add_argument(
        "--commands", nargs="+", help="some rows only; `listings` are those without a corpus"
    )
    chosen = options.parse_args()
    chosen.output.mkdir(parents=True, exist_ok=True)
    benchmark = Benchmark(chosen.texts, chosen.tagged, chosen.output, chosen.commands)
    for name in chosen.only:
        getattr(benchmark, name)()


if __name__ == "__main__":
    main()
