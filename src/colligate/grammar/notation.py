"""How constructions are written, and the ids that follow from their content."""

import base64
import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from functools import cached_property

from colligate.grammar.construction import Category, Construction, Slot, WordClass, Words
from colligate.grammar.grammar import Grammar

_GLOSS_WORDS = 3
_PLAIN = re.compile(r"[^\s,:()<>\[\]\\'—][^,:()<>\[\]\\—]*")


class Notation:
    def __init__(self, grammar: Grammar, glosses: Mapping[int, str]) -> None:
        """`glosses` hold a typical phrase of each category."""
        self._grammar, self._glosses = grammar, glosses

    def write(self, construction: Construction) -> str:
        return f"[{' — '.join(map(self.slot, construction.slots))}]"

    def slot(self, slot: Slot) -> str:
        match slot:
            case Words(words):
                return _quoted(words)
            case WordClass(number):
                members = self._grammar.lexicon.members[number][:_GLOSS_WORDS]
                return f"(c{number}: {', '.join(map(_gloss, members)) or 'rare words'})"
            case Category(number):
                gloss = self._glosses.get(number)
                return f"<C{number}: {_gloss(gloss)}>" if gloss else f"<C{number}>"

    def id(self, construction: Construction) -> str:
        """Equal in two models just when the construction matches the same known words in both.

        A class counts by its members and a category by its constructions, never by their numbers. The
        leading letter keeps spreadsheets from taking an id for a number.
        """
        return "k" + _digest([part for slot in construction.slots for part in self._content(slot)])[:10]

    def _content(self, slot: Slot) -> Sequence[object]:
        match slot:
            case Words(words):
                return words
            case WordClass(number):
                return [["class", self._classes[number]]]
            case Category(number):
                return [["category", self._categories.get(number)]]

    @cached_property
    def _classes(self) -> list[str]:
        lexicon = self._grammar.lexicon
        members: list[list[str]] = [[] for _ in range(lexicon.n_classes)]
        for word, classes in sorted(zip(lexicon.words, lexicon.classes.tolist(), strict=True)):
            for number in classes:
                members[number].append(word)
        return [_digest(words) for words in members]

    @cached_property
    def _categories(self) -> dict[int, str]:
        members: dict[int, list[str]] = {}
        for construction in self._grammar.constructions:
            if construction.category is not None:
                members.setdefault(construction.category, []).append(self.id(construction))
        return {number: _digest(sorted(ids)) for number, ids in members.items()}


def _digest(content: object) -> str:
    return base64.b32encode(hashlib.sha256(json.dumps(content).encode()).digest()).decode().lower()


def _quoted(words: Sequence[str]) -> str:
    """A backslash goes before a quote, a backslash, or a space that is inside one word."""
    return "'" + " ".join(re.sub(r"['\\ ]", r"\\\g<0>", word) for word in words) + "'"


def _gloss(text: str) -> str:
    """Quoted where it could be mistaken for the notation around it."""
    return text if _PLAIN.fullmatch(text) else _quoted(text.split())
