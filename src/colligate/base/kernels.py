"""How inner loops are compiled."""

import sys
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from colligate.base.progress import log

Function = TypeVar("Function", bound=Callable[..., Any])

_ARITHMETIC: dict[str, Any] = {"error_model": "numpy", "fastmath": {"reassoc", "contract"}}


class _Announcer(event.Listener):  # type: ignore[misc]
    """numba tells of a compilation only when nothing is found on disk."""

    message = "Compiling what this needs. Each part is compiled once after installing."
    _told = False

    def on_start(self, started: event.Event) -> None:
        if not self._told and started.data["dispatcher"].py_func.__module__.startswith("colligate."):
            self._told = True
            log.info(self.message)

    def on_end(self, ended: event.Event) -> None:
        """There is nothing more to say."""


event.register("numba:compile", _Announcer())


def kernel(function: Function) -> Function:
    """Compile on first use, keep the result on disk, and run without the interpreter lock.

    Sums may be reordered so that they vectorise; infinities keep their meaning. Kernels do not check
    bounds: their callers do.
    """
    function.__qualname__ += f"-{_borrowed(function)}"
    try:
        return cast(Function, numba.njit(function, cache=True, nogil=True, **_ARITHMETIC))
    except RuntimeError:  # neither the install nor the home folder can be written to
        _Announcer.message = (
            "Compiling. This happens every time, until NUMBA_CACHE_DIR names a writable folder."
        )
        return cast(Function, numba.njit(function, nogil=True, **_ARITHMETIC))


def _borrowed(function: Callable[..., Any]) -> str:
    """A checksum of the constants and kernels that its module imports, for the name of the file on disk.

    numba looks only at the kernel's own file, and so would keep old code after an upgrade.
    """
    parts = (
        repr(value).encode() if isinstance(value, int | float) else _source(value.__module__)
        for name, value in function.__globals__.items()
        if (name.isupper() and isinstance(value, int | float))
        or (type(value).__module__.startswith("numba.") and value.__module__.startswith("colligate."))
    )
    return f"{zlib.crc32(b''.join(parts)):08x}"


@cache
def _source(module: str) -> bytes:
    return Path(str(sys.modules[module].__file__)).read_bytes()


def inlined(function: Function) -> Function:
    """A few lines of a kernel's innermost loop, where a call would cost more than they do."""
    return cast(Function, numba.njit(function, inline="always", **_ARITHMETIC))
