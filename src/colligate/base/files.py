"""Writing files whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from colligate.base.errors import InputError

DRAFT_PREFIX = ".colligate-draft-"


@contextmanager
def writing(path: Path | str) -> Iterator[None]:
    """Name the place when the system refuses a write."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        reason = (error.strerror or str(error)).lower()
        raise InputError(f"{path} cannot be written ({reason}); choose another place with -o.") from None


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write a draft, which takes the place of `path` only if the block ends well."""
    with writing(path):
        if path.exists() and not path.is_file():  # a pipe or a device is written to, never replaced
            with path.open("wb") as stream:
                yield stream
            return
        target = path.resolve()
        draft = target.with_name(DRAFT_PREFIX + secrets.token_hex(6))
        try:
            with draft.open("xb") as stream:
                if target.exists():
                    shutil.copymode(target, draft)
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
