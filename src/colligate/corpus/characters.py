"""What counts as space, as punctuation and as the same word."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property

from colligate.base.errors import InputError, check_choice

# Unicode files these under punctuation, but they are read aloud as words.
_SPOKEN_SIGNS = frozenset("#%&@§‰")
# Controls, the zero-width space, and every kind of white space but the line feed and U+2029.
_SPACE = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\xa0\u1680\u2000-\u200b\u2028\u202f\u205f\u3000]")
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*[mK]")  # left in text that was saved from a terminal
# The soft hyphen, direction marks, the word joiner and a stray byte-order mark.
_INVISIBLE = re.compile(r"[\xad\u061c\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]")
# These shape their neighbours, and are nothing when they stand alone.
_JOINERS = "\u200c\u200d\ufe0e\ufe0f "
_APOSTROPHES = {"'", "’"}
_PLAIN_LETTER = "ʔ"  # it has no case, which would bear on where sentences end
_SURROGATE = re.compile("[\ud800-\udfff]")

PENN_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
HYPHENS = frozenset("-‐‑")


def normalise(text: str) -> str:
    """NFC, with line feeds for line ends and a plain space for anything else that parts words.

    Character offsets count in this text.
    """
    return plain_spaces(line_feeds(unicodedata.normalize("NFC", text)))


def line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def plain_spaces(text: str) -> str:
    """No character moves."""
    if text.replace("\n", "").isprintable():  # as most text is, and this is the quicker test
        return text
    return _SPACE.sub(" ", _COLOUR_CODE.sub(lambda code: " " * len(code[0]), text))


def visible(segment: str) -> str:
    """The token that a stretch of normalised text shows; empty if it shows nothing."""
    if segment.isalnum():
        return segment
    if segment.isascii() and segment.isprintable():
        return " ".join(segment.split())
    form = " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", segment)).split())
    return form if form.strip(_JOINERS) else ""


def is_mark(character: str) -> bool:
    return character == "`" or (unicodedata.category(character)[0] == "P" and character not in _SPOKEN_SIGNS)


@dataclass(frozen=True)
class Orthography:
    letters: str = ""
    """Characters that are letters wherever they stand. One shape of the apostrophe brings in the other."""
    joiners: str = ""
    """Characters that are part of a word when they stand inside it."""
    case: str = "fold"

    def __post_init__(self) -> None:
        check_choice("case", self.case, ("fold", "keep", "turkish"))
        for name in ("letters", "joiners"):
            typed = getattr(self, name)
            if not isinstance(typed, str) or _SURROGATE.search(typed):
                raise InputError(f"{name} is {typed!r}; give the characters side by side in one string.")
            characters = set("".join(normalise(typed).split()))
            object.__setattr__(
                self,
                name,
                "".join(sorted(characters | (_APOSTROPHES if characters & _APOSTROPHES else set()))),
            )

    def fold(self, form: str) -> str:
        """The word that a token stands for. The shape of an apostrophe does not count, nor as a rule case."""
        word = (PENN_BRACKETS.get(form.upper(), form) if "-" in form else form).replace("’", "'")
        if self.case == "turkish":
            word = word.replace("I", "ı").replace("İ", "i")
        return word if self.case == "keep" else word.lower()  # not `casefold`, which would respell ß and ſ

    def is_punctuation(self, form: str) -> bool:
        return not form.isalnum() and all(map(self.is_mark, self.fold(form)))

    def is_mark(self, character: str) -> bool:
        return is_mark(character) and character not in self.letters

    def masked(self, text: str) -> str:
        """With a letter that ICU knows in the place of each declared one. No character moves."""
        if self.letters:
            text = self._letter.sub(_PLAIN_LETTER, text)
        return self._joiner.sub(self._joined, text) if self.joiners else text

    @cached_property
    def _letter(self) -> re.Pattern[str]:
        return re.compile("|".join(map(re.escape, self.letters)))

    @cached_property
    def _joiner(self) -> re.Pattern[str]:
        return re.compile(f"(?:{'|'.join(map(re.escape, self.joiners))})++")

    @staticmethod
    def _joined(run: re.Match[str]) -> str:
        sides = run.string[run.start() - 1 : run.start()] + run.string[run.end() : run.end() + 1]
        inside = len(sides) == 2 and all(unicodedata.category(side)[0] in "LMN" for side in sides)
        return _PLAIN_LETTER * len(run[0]) if inside else run[0]


USUAL = Orthography()
