"""How time and memory grow with the corpus. Run it on an otherwise idle Linux or macOS machine.

python benchmarks/scale.py DATA -o FOLDER [--only learning applying huge dask]

DATA holds raw/eltec-LANGUAGE.tar.xz for five languages. FOLDER gets texts and models, about 1 GB.
"""

import argparse
import os
import random
import tarfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from timing import Run, command, row

SIZES = (200_000, 2_000_000, 20_000_000)


@cache
def novels(archive: Path) -> list[str]:
    with tarfile.open(archive) as tar:
        files = (tar.extractfile(member) for member in tar if member.name.endswith(".txt"))
        return [file.read().decode() for file in files if file]


def figures(run: Run, words: int) -> str:
    return f"{run.seconds:,.1f} s, {1e6 * run.seconds / words:,.1f} µs a word, {run.megabytes:,.0f} MB"


@dataclass
class Benchmark:
    data: Path
    folder: Path

    def text(self, words: int) -> Path:
        """One file of paragraphs drawn from all five languages, again and again if they are too few."""
        path = self.folder / f"{words}.txt"
        if not path.exists():
            archives = sorted(self.data.glob("raw/*.tar.xz"))
            lines = [line for archive in archives for text in novels(archive) for line in text.splitlines()]
            rng, left = random.Random(1), words
            with path.open("w", encoding="utf-8") as file:
                while left > 0:
                    for line in rng.sample(lines, len(lines)):
                        if left > 0:
                            left -= len(line.split())
                            file.write(line + "\n\n")
        return path

    def model(self, words: int) -> Path:
        if not (folder := self.folder / f"model-{words}").joinpath("model.json").exists():
            command("learn", self.text(words), "-o", folder)
        return folder

    def learning(self) -> None:
        for words in SIZES:
            run = command("learn", self.text(words), "-o", self.folder / f"model-{words}")
            row(f"`learn`, {words:,} words", figures(run, words))

    def applying(self) -> None:
        """Parsing is with a quick model, to keep the largest size to minutes."""
        quick = self.folder / "quick"
        command("learn", self.text(SIZES[0]), "--effort", "quick", "--grammar", "none", "-o", quick)
        for name, model in (("match", None), ("parse", quick)):
            for words in SIZES:
                row(f"`{name}`, {words:,} words", figures(self._apply(name, words, model=model), words))

    def huge(self) -> None:
        row("`match`, 100,000,000 words", figures(self._apply("match", 100_000_000), 100_000_000))

    def dask(self) -> None:
        from distributed import LocalCluster

        seconds, local = (
            [],
            {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"},
        )
        for workers in (1, 2):
            with LocalCluster(n_workers=workers, **local) as cluster:
                options = ("--scheduler", cluster.scheduler_address)
                self._apply("parse", SIZES[0], *options)  # the workers import and load the kernels
                run = self._apply("parse", SIZES[1], *options)
            seconds.append(run.seconds)
            row(f"`parse`, {SIZES[1]:,} words, {workers} Dask workers", figures(run, SIZES[1]))
        row("Two workers against one", f"{seconds[0] / seconds[1]:.2f}x")

    def _apply(self, name: str, words: int, *options: str, model: Path | None = None) -> Run:
        """With one model for all sizes. Every row is written, to nowhere."""
        return command(name, model or self.model(SIZES[1]), self.text(words), "-o", os.devnull, *options)


def main() -> None:
    names = ("learning", "applying", "huge", "dask")
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    options.add_argument("data", type=Path)
    options.add_argument("-o", "--output", type=Path, required=True)
    options.add_argument("--only", nargs="+", choices=names, default=names)
    chosen = options.parse_args()
    chosen.output.mkdir(parents=True, exist_ok=True)
    benchmark = Benchmark(chosen.data, chosen.output)
    # This also compiles every kernel, which happens once after installing and is timed nowhere.
    command("match", benchmark.model(SIZES[0]), benchmark.text(SIZES[0]), "-o", os.devnull)
    print("| Measure | Figure |\n|---|---|")
    for name in chosen.only:
        getattr(benchmark, name)()


if __name__ == "__main__":
    main()
