"""A map over shards. Results come in order, so that they never depend on where the work is done."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import nullcontext
from typing import TypeAlias, TypeVar

from colligate.base.cluster import Cluster, Running
from colligate.base.errors import InputError

Shard = TypeVar("Shard")
Result = TypeVar("Result")
Jobs: TypeAlias = int | Cluster | None


def thread_count(jobs: Jobs) -> int:
    """`jobs`, or else the cores that this process may use."""
    if isinstance(jobs, Cluster):
        jobs = jobs.threads
    if jobs is None:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if jobs < 1:
        raise InputError(f"jobs is {jobs}; use 1 or more, or leave it out to use every core.")
    return jobs


def map_shards(function: Callable[[Shard], Result], shards: Iterable[Shard], jobs: Jobs) -> Iterator[Result]:
    """On threads, only a little ahead of the consumer, which bounds memory and lets Ctrl-C through."""
    threads = thread_count(jobs)
    running: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for shard in shards:
            running.append(pool.submit(function, shard))
            if len(running) > 2 * threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


def spread(
    function: Callable[[Shard], Result],
    shards: Iterable[Shard],
    jobs: Jobs,
    batch: int = 1,
    running: Running = nullcontext,
) -> Iterator[Result]:
    """As `map_shards`, but on the cluster if there is one, with `batch` shards in a task.

    So a shard holds its own data, and `function` holds no corpus and changes nothing. `running` is held
    around the work, wherever that is.
    """
    if isinstance(jobs, Cluster):
        yield from jobs.map(function, shards, batch, running)
    else:
        with running():
            yield from map_shards(function, shards, jobs)
