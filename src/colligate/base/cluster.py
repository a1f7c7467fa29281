"""A map over shards on a Dask cluster."""

import warnings
import weakref
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from importlib.metadata import version
from itertools import islice
from typing import Any, TypeVar

from colligate.base.errors import InputError, check_extra

Shard = TypeVar("Shard")
Result = TypeVar("Result")
Running = Callable[[], AbstractContextManager[object]]

_PATIENCE_SECONDS = 30


class Cluster:
    """A connection, which lasts as long as this object. `threads` do the work that stays on this machine."""

    def __init__(self, address: str, threads: int | None) -> None:
        check_extra("dask", "--scheduler", "distributed")
        from distributed import Client

        self.address, self.threads = address, threads
        with self._reporting(ValueError):  # of a malformed address
            self._client: Any = Client(address, timeout=_PATIENCE_SECONDS, set_as_default=False)
            weakref.finalize(self, self._client.close)
            self._client.wait_for_workers(1, timeout=_PATIENCE_SECONDS)
            found = self._client.run(version, "colligate", on_error="return")
        if others := [worker for worker, theirs in found.items() if theirs != version("colligate")]:
            raise InputError(
                f"the Dask worker {others[0]} lacks colligate {version('colligate')}; install it there."
            )

    def map(
        self, function: Callable[[Shard], Result], shards: Iterable[Shard], batch: int, running: Running
    ) -> Iterator[Result]:
        """The function travels once, as a task's result, so the scheduler can remake it if a worker dies."""
        waiting, tasks = iter(shards), deque[Any]()
        with self._reporting():
            shared, room = (
                self._submit(partial(_same, function)),
                4 * max(sum(self._client.nthreads().values()), 1),
            )
        while True:
            while len(tasks) < room and (some := list(islice(waiting, batch))):
                with self._reporting():
                    tasks.append(self._submit(partial(_work, some, running), shared))
            if not tasks:
                return
            with self._reporting():
                results = tasks.popleft().result()
            yield from results

    def _submit(self, task: Callable[..., object], *futures: object) -> Any:
        """Data goes inside `task`, where Dask does not search it for keys."""
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self._client.submit(task, *futures, pure=False)

    @contextmanager
    def _reporting(self, *faults: type[Exception]) -> Iterator[None]:
        from concurrent.futures import CancelledError

        from distributed import KilledWorker
        from distributed.client import ClosedClientError

        faults += (OSError, CancelledError, ClosedClientError, KilledWorker)
        try:
            yield
        except InputError:
            raise
        except faults as error:
            reason = str(error).partition("\n")[0][:200]
            raise InputError(
                f"the Dask cluster at {self.address} failed ({reason}); check the address, and its workers."
            ) from None


def _same(function: object) -> object:
    return function


def _work(shards: list[Shard], running: Running, function: Callable[[Shard], Result]) -> list[Result]:
    with running():
        return [function(shard) for shard in shards]
