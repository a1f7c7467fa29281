"""`Part`: a learned thing as plain data, ready to be saved, and the checks made on reading it back."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from colligate.base.arrays import Arrays
from colligate.base.errors import InputError

Checked = TypeVar("Checked")


def saved_settings(kind: Callable[..., Checked], values: Mapping[str, Any]) -> Checked:
    """Saved settings that fail their checks are damage, so the remedy meant for a user is left off."""
    try:
        return kind(**values)
    except InputError as error:
        raise ValueError(str(error).partition(";")[0]) from None


class Part(NamedTuple):
    data: dict[str, Any]
    """What JSON can hold."""
    arrays: Arrays

    def array(
        self, name: str, dtype: DTypeLike, shape: tuple[int, ...], least: float = 0, below: float = np.inf
    ) -> NDArray[Any]:
        """An array that kernels can trust, or else ValueError. A length of -1 is any length."""
        array = self.arrays[name]
        fits = array.dtype == dtype and all(
            n in (-1, size) for n, size in zip(shape, array.shape, strict=True)
        )
        if not (fits and ((array >= least) & (array < below)).all()):
            raise ValueError(f"{name} has the wrong shape or values")
        return array

    def strings(self, name: str) -> list[str]:
        strings = self.data[name]
        if not isinstance(strings, list) or not all(isinstance(string, str) for string in strings):
            raise ValueError(f"{name} is not a list of strings")
        return strings
