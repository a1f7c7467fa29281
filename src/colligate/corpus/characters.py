"""What counts as space, as punctuation and as the same word."""

import re
import unicodedata

# Unicode files these under punctuation, but they are read aloud as words.
_SPOKEN_SIGNS = frozenset("#%&@§‰")
# Controls, the zero-width space, and every kind of white space but the line feed and U+2029.
_SPACE = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\xa0\u1680\u2000-\u200b\u2028\u202f\u205f\u3000]")
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*[mK]")  # left in text that was saved from a terminal
# The soft hyphen, direction marks, the word joiner and a stray byte-order mark.
_INVISIBLE = re.compile(r"[\xad\u061c\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]")
# These shape their neighbours, and are nothing when they stand alone.
_JOINERS = "\u200c\u200d\ufe0e\ufe0f "

PENN_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
HYPHENS = frozenset("-‐‑")


def normalise(text: str) -> str:
    """NFC, with line feeds for line ends and a plain space for anything else that parts words.

    Character offsets count in this text.
    """
    text = unicodedata.normalize("NFC", text).replace("\r\n", "\n").replace("\r", "\n")
    return _SPACE.sub(" ", _COLOUR_CODE.sub(lambda code: " " * len(code[0]), text))


def visible(segment: str) -> str:
    """The token that a stretch of normalised text shows; empty if it shows nothing."""
    form = " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", segment)).split())
    return form if form.strip(_JOINERS) else ""


def fold(form: str) -> str:
    """The word that a token stands for: case and the shape of an apostrophe do not count."""
    # Not `casefold`, which would also respell ß and ſ.
    return PENN_BRACKETS.get(form.upper(), form).lower().replace("’", "'")


def is_mark(character: str) -> bool:
    return character == "`" or (unicodedata.category(character)[0] == "P" and character not in _SPOKEN_SIGNS)


def is_punctuation(form: str) -> bool:
    return all(map(is_mark, fold(form)))
