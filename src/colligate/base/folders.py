"""Folders that colligate writes: a JSON manifest, which is replaced last, and the files that it lists."""

import re
import tempfile
from collections.abc import Container, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from safetensors import SafetensorError

from colligate.base.errors import InputError
from colligate.base.files import DRAFT_PREFIX, writing

DAMAGE = (
    OSError,
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    ArithmeticError,
    RecursionError,
    SafetensorError,
)
"""What reading a damaged file raises."""

_LITTER = (".DS_Store", "Thumbs.db", "desktop.ini")


@dataclass(frozen=True, slots=True)
class FolderKind:
    name: str
    """With its article."""
    manifest: str
    format: str
    """The manifest's first value."""
    files: re.Pattern[str]
    remedy: str

    def is_at(self, folder: Path) -> bool:
        with suppress(OSError), (folder / self.manifest).open("rb") as manifest:
            return bool(re.match(rb'\s*{\s*"format":\s*"%s"' % self.format.encode(), manifest.read(200)))
        return False

    def check_target(self, folder: Path) -> None:
        """Refuse a place where saving would replace something else, or could not be done."""
        with writing(folder):
            if folder.exists() and not (folder.is_dir() and self._is_ours(folder)):
                raise InputError(
                    f"{folder} exists and is not {self.name}, so it is left alone; name a new folder with -o."
                )
            nearest = next(place for place in (folder, *folder.absolute().parents) if place.exists())
            with tempfile.TemporaryFile(dir=nearest):
                pass

    def tidy(self, folder: Path, kept: Container[str]) -> None:
        """Remove what earlier runs left. The user's own files stay."""
        for file in folder.iterdir():
            if self._is_part(file) and file.name not in kept:
                file.unlink()

    @contextmanager
    def checking(self, place: Path) -> Iterator[None]:
        """Report whatever goes wrong in reading as damage at `place`."""
        try:
            yield
        except InputError:
            raise
        except DAMAGE as error:
            reason = (
                f"{error} is missing" if isinstance(error, KeyError) else getattr(error, "strerror", None)
            )
            what = self.name.partition(" ")[2]
            raise InputError(f"{place}: the {what} is damaged ({reason or error}); {self.remedy}.") from None

    def _is_part(self, file: Path) -> bool:
        return bool(self.files.fullmatch(file.name)) or file.name.startswith(DRAFT_PREFIX)

    def _is_ours(self, folder: Path) -> bool:
        """Empty, of this kind, or what is left of one."""
        files = [file for file in folder.iterdir() if file.name not in _LITTER]
        others = [file.name for file in files if not self._is_part(file)]
        return self.is_at(folder) or not others or (others == [self.manifest] and len(files) > 1)
