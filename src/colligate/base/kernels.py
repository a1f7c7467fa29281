"""How inner loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

_ARITHMETIC: dict[str, Any] = {"error_model": "numpy", "fastmath": {"reassoc", "contract"}}


def kernel(function: Function) -> Function:
    """Compile on first use, keep the result on disk, and run without the interpreter lock.

    Sums may be reordered so that they vectorise; infinities keep their meaning. Kernels do not check
    bounds: their callers do.
    """
    return cast(Function, numba.njit(function, cache=True, nogil=True, **_ARITHMETIC))


def inlined(function: Function) -> Function:
    """A few lines of a kernel's innermost loop, where a call would cost more than they do."""
    return cast(Function, numba.njit(function, inline="always", **_ARITHMETIC))
