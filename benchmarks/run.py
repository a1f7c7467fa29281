"""Print the times in docs/benchmarks.md. Run it on an otherwise idle Linux or macOS machine.

python benchmarks/run.py
"""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

import colligate
from colligate.corpus.corpus import Corpus
from colligate.grammar.constructs import find_constructs
from colligate.grammar.text import Text

SEEDS = (1, 11, 111, 1111)
_STARTER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
print("\\n", time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, end="")
"""


class Run(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def run(*arguments: object) -> Run:
    """Run Python in a fresh process. A small one starts it, since a peak of memory is inherited."""
    done = subprocess.run(
        [sys.executable, "-c", _STARTER, sys.executable, *map(str, arguments)],
        stdout=subprocess.PIPE,
        text=True,
    )
    if done.returncode:
        sys.exit(f"failed: {arguments}")
    output, _, figures = done.stdout.rpartition("\n")
    seconds, peak = map(float, figures.split())
    return Run(seconds, peak / (1e6 if sys.platform == "darwin" else 1e3), output)


def command(*arguments: object) -> Run:
    return run("-m", "colligate", "--quiet", *arguments)


def median_seconds(work: Callable[[], object], times: int = 3) -> float:
    seconds = []
    for _ in range(times):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds)


def report(measure: str, figure: str) -> None:
    print(f"| {measure} | {figure} |", flush=True)


def write_tokens(corpus: Corpus, path: Path) -> Path:
    path.write_text("".join(" ".join(words) + "\n" for words in corpus.sentences()), "utf-8")
    return path


@dataclass
class Benchmark:
    scratch: Path

    def __post_init__(self) -> None:
        self.addresses = colligate.read(colligate.addresses())
        first = np.flatnonzero(
            np.cumsum(~self.addresses.punctuation)[self.addresses.sentence_offsets[1:] - 1] <= 50_000
        )
        self.small = write_tokens(self.addresses.select(first), self.scratch / "small.txt")
        # This also compiles every kernel, which happens once after installing and is timed nowhere.
        colligate.learn(self.small, tokenized=True, effort="quick").match("The state of the union.")

    def speed(self) -> None:
        folder = self.scratch / "demo"
        demo = command("demo", "-o", folder)
        report("`colligate demo`", f"{demo.seconds:.0f} s, {demo.megabytes:,.0f} MB")
        quick = command("learn", self.small, "--tokenized", "--effort", "quick", "-o", self.scratch / "quick")
        report("`learn --effort quick`, 50,000 words", f"{quick.seconds:.1f} s")
        sentence = self.scratch / "sentence.txt"
        sentence.write_text("The state of the union is strong.")
        report("`colligate --help`", f"{median_seconds(lambda: command('--help'), 5):.2f} s")
        report(
            "`parse`, one sentence", f"{median_seconds(lambda: command('parse', folder, sentence), 5):.2f} s"
        )
        model = colligate.load(folder)
        self._parsing_speed(
            "the addresses", model, self.addresses.select(np.arange(0, self.addresses.n_sentences, 20))
        )
        self._matching_speed(model, folder)

    def _parsing_speed(self, name: str, model: colligate.Model, corpus: Corpus) -> None:
        seconds = median_seconds(lambda: model.parse(corpus, jobs=1))
        length = len(corpus.tokens) / corpus.n_sentences
        report(
            f"Parsing {name}, one thread",
            f"{corpus.n_sentences / seconds:,.0f} sentences/s ({length:.0f} tokens each)",
        )

    def _matching_speed(self, model: colligate.Model, folder: Path) -> None:
        assert model.constructicon
        whole, words = model.constructicon.grammar, np.count_nonzero(~self.addresses.punctuation)

        def match(best: bool) -> int:
            text = Text.of(self.addresses, whole.lexicon)
            return sum(len(part.starts) for part in find_constructs(whole, text, best, 1))

        for best, name in ((False, "every construct"), (True, "the cheapest analyses")):
            rate = words / median_seconds(lambda best=best: match(best)) / 1e6
            report(f"The matcher, one thread, {name}", f"{rate:.2f}M words/s ({match(best):,} constructs)")
        rate = words / median_seconds(lambda: model.match(self.addresses, jobs=1), 1) / 1e6
        report(f"`model.match`, all {len(whole.constructions):,}, to a data frame", f"{rate:.2f}M words/s")
        text = write_tokens(self.addresses, self.scratch / "addresses.txt")
        seconds = command(
            "match", folder, text, "--tokenized", "--jobs", 1, "-o", self.scratch / "out.csv"
        ).seconds
        report("`colligate match`, from a file to CSV", f"{words / seconds / 1e6:.2f}M words/s")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        benchmark = Benchmark(Path(scratch))
        print("| Measure | Figure |\n|---|---|")
        benchmark.speed()


if __name__ == "__main__":
    main()
