"""How constructions are written, and the ids that follow from their content."""

import base64
import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from functools import cached_property

from colligate.grammar.construction import LEVELS, Category, Construction, Domain, Slot, Tag, WordClass, Words
from colligate.grammar.grammar import Grammar

ID = re.compile(r"k[a-z2-7]{10}", re.IGNORECASE)

_GLOSS_WORDS = 3
_PLAIN = re.compile(r"[^\s,:()<>\[\]\\'—][^,:()<>\[\]\\—]*")


class Notation:
    def __init__(self, grammar: Grammar, glosses: Mapping[int, str]) -> None:
        """`glosses` hold a typical phrase of each category."""
        self.grammar, self._glosses = grammar, glosses

    def write(self, construction: Construction) -> str:
        return f"[{' — '.join(map(self.slot, construction.slots))}]"

    def slot(self, slot: Slot) -> str:
        match slot:
            case Words(words):
                return _quoted(words)
            case WordClass(number):
                members = self.grammar.lexicon.members[number][:_GLOSS_WORDS]
                return f"(c{number}: {', '.join(map(_gloss, members)) or 'rare words'})"
            case Category(number):
                gloss = self._glosses.get(number)
                return f"<C{number}: {_gloss(gloss)}>" if gloss else f"<C{number}>"
            case Domain(number):
                assert self.grammar.lexicon.domains
                central = self.grammar.lexicon.domains.central[number][:_GLOSS_WORDS]
                return f"(d{number}: {', '.join(map(_gloss, central))})"
            case Tag(name):
                return re.sub(r"\W", r"\\\g<0>", name)

    def id(self, construction: Construction) -> str:
        """Equal in two models just when it matches the same known words in both, or one grew from the other.

        A class or a domain counts by its members and a category by its constructions, never by their
        numbers. The leading letter keeps spreadsheets from taking an id for a number.
        """
        if construction.id:
            return construction.id
        content = [part for slot in construction.slots for part in self._content(slot)]
        if self.grammar.labels.headed:
            content.append([construction.level, self._units[construction.level]])
        return "k" + _digest(content)[:10]

    def _content(self, slot: Slot) -> Sequence[object]:
        match slot:
            case Words(words):
                return words
            case WordClass(number):
                return [["class", self._classes[number]]]
            case Category(number):
                return [["category", self._categories.get(number)]]
            case Domain(number):
                return [["domain", self._domains[number]]]
            case Tag(name):
                return [["tag", name]]

    @cached_property
    def _units(self) -> dict[str, str]:
        """In a headed grammar, what a slot matches depends on the idioms and phrase rules before it."""
        digests, content = dict[str, str](), list[str]()
        for level in LEVELS:
            digests[level] = _digest(sorted(content))
            content += [
                _digest([[self._content(slot) for slot in (*c.slots, c.head.syntax)], c.head.slot])
                for c in self.grammar.constructions
                if c.head and c.level == level
            ]
        return digests

    @cached_property
    def _domains(self) -> list[str]:
        return [_digest(sorted(words)) for words in self.grammar.lexicon.domain_members]

    @cached_property
    def _classes(self) -> list[str]:
        lexicon = self.grammar.lexicon
        members: list[list[str]] = [[] for _ in range(lexicon.n_classes)]
        for word, classes in sorted(zip(lexicon.words, lexicon.classes.tolist(), strict=True)):
            for number in classes:
                members[number].append(word)
        return [_digest(words) for words in members]

    @cached_property
    def _categories(self) -> dict[int, str]:
        members: dict[int, list[str]] = {}
        for construction in self.grammar.constructions:
            if construction.category is not None:
                members.setdefault(construction.category, []).append(self.id(construction))
        return {number: _digest(sorted(ids)) for number, ids in members.items()}


def _digest(content: object) -> str:
    return base64.b32encode(hashlib.sha256(json.dumps(content).encode()).digest()).decode().lower()


def _quoted(words: Sequence[str]) -> str:
    """A backslash goes before a quote, a backslash, a space inside one word, and what would be a wildcard."""
    escaped = (re.sub(r"['\\ *?]", r"\\\g<0>", word) if word.strip("*?") else word for word in words)
    return "'" + " ".join(escaped) + "'"


def _gloss(text: str) -> str:
    """Quoted where it could be mistaken for the notation around it."""
    return text if _PLAIN.fullmatch(text) else _quoted(text.split())
