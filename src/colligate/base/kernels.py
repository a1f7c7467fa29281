"""How inner loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from colligate.base.progress import log

Function = TypeVar("Function", bound=Callable[..., Any])

_ARITHMETIC: dict[str, Any] = {"error_model": "numpy", "fastmath": {"reassoc", "contract"}}


class _Announcer(event.Listener):  # type: ignore[misc]
    """numba tells of a compilation only when nothing is found on disk."""

    _told = False

    def on_start(self, started: event.Event) -> None:
        if not self._told and started.data["dispatcher"].py_func.__module__.startswith("colligate."):
            self._told = True
            log.info("Compiling. This happens once after installing.")

    def on_end(self, ended: event.Event) -> None:
        """There is nothing more to say."""


event.register("numba:compile", _Announcer())


def kernel(function: Function) -> Function:
    """Compile on first use, keep the result on disk, and run without the interpreter lock.

    Sums may be reordered so that they vectorise; infinities keep their meaning. Kernels do not check
    bounds: their callers do.
    """
    return cast(Function, numba.njit(function, cache=True, nogil=True, **_ARITHMETIC))


def inlined(function: Function) -> Function:
    """A few lines of a kernel's innermost loop, where a call would cost more than they do."""
    return cast(Function, numba.njit(function, inline="always", **_ARITHMETIC))
