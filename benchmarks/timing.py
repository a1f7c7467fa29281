"""What the benchmarks share: timing calls and commands, and printing rows."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from typing import NamedTuple, TypeVar

Result = TypeVar("Result")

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


def timed(work: Callable[[], Result], times: int = 1) -> tuple[Result, float]:
    """The last result, and the median seconds."""
    seconds = []
    for _ in range(times):
        start = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - start)
    return result, statistics.median(seconds)


def row(*cells: object) -> None:
    shown = (f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("|", " | ".join(shown), "|", flush=True)
