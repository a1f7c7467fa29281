"""A map over shards. Results come in order, so that they never depend on the number of threads."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from colligate.base.errors import InputError

Shard = TypeVar("Shard")
Result = TypeVar("Result")


def thread_count(jobs: int | None) -> int:
    """`jobs`, or else the cores that this process may use."""
    if jobs is None:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if jobs < 1:
        raise InputError(f"jobs is {jobs}; use 1 or more, or leave it out to use every core.")
    return jobs


def map_shards(
    function: Callable[[Shard], Result], shards: Iterable[Shard], jobs: int | None
) -> Iterator[Result]:
    """Work only a little ahead of the consumer, which bounds memory and lets Ctrl-C through."""
    threads = thread_count(jobs)
    running: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for shard in shards:
            running.append(pool.submit(function, shard))
            if len(running) > 2 * threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
