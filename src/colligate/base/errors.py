"""The error that a user can mend."""

from collections.abc import Collection
from importlib.util import find_spec
from numbers import Integral


class InputError(ValueError):
    """A fault of the input or the options. The message names the cause, the place and the remedy."""


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    if value not in choices:
        raise InputError(f"{name} is {value!r}; use one of {', '.join(choices)}.")


def check_extra(extra: str, purpose: str, *modules: str) -> None:
    """Refuse before the work starts, without the time that importing takes."""
    if not all(map(find_spec, modules)):
        raise InputError(f"{purpose} needs the {extra} extra; run `pip install 'colligate[{extra}]'`.")


def check_count(**values: object) -> None:
    """Each is a whole number from 0 up, or None."""
    for name, value in values.items():
        if value is not None and (not isinstance(value, Integral) or int(value) < 0):
            raise InputError(f"{name} is {value!r}; use a whole number from 0 up.")
