"""The error that a user can mend."""

from collections.abc import Collection


class InputError(ValueError):
    """A fault of the input or the options. The message names the cause, the place and the remedy."""


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    if value not in choices:
        raise InputError(f"{name} is {value!r}; use one of {', '.join(choices)}.")
