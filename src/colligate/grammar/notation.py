"""How constructions are written, and the ids that follow from their content."""

import base64
import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from colligate.grammar.construction import LEVELS, Category, Construction, Domain, Slot, Tag, WordClass, Words
from colligate.grammar.grammar import Grammar
from colligate.grammar.lattice import BY_LABEL
from colligate.lexicon.lexicon import RARE

ID = re.compile(r"k[a-z2-7]{10}", re.IGNORECASE)

_GLOSS_WORDS = 3
_PLAIN = re.compile(r"[^\s,:()<>\[\]\\'—][^,:()<>\[\]\\—]*")


class Notation:
    def __init__(self, grammar: Grammar, examples: Sequence[str] = ()) -> None:
        """`examples` hold a typical construct of each construction, to gloss constituent slots with."""
        self.grammar, self._examples = grammar, examples

    def write(self, construction: Construction) -> str:
        return f"[{' — '.join(self.slots(construction))}]"

    def slots(self, construction: Construction) -> list[str]:
        """In one of the grammar's own constructions, each is glossed by what it prefers."""
        number, written, place = self._numbers.get(construction, -1), [], 0
        for slot in construction.slots:
            written.append(self.slot(slot, self._favourites.get((number, place), ())))
            place += len(slot.words) if isinstance(slot, Words) else 1
        return written

    def slot(self, slot: Slot, favourites: Sequence[int] = ()) -> str:
        lexicon = self.grammar.lexicon

        def gloss(usual: Sequence[str]) -> str:
            words = [lexicon.words[word] for word in favourites] or usual[:_GLOSS_WORDS]
            return ", ".join(map(_gloss, words))

        match slot:
            case Words(words):
                return _quoted(words)
            case WordClass(number):
                return f"(c{number}: {gloss(lexicon.members[number]) or 'rare words'})"
            case Category(number):
                filler = favourites[0] if favourites else self._commonest.get(number)
                shown = self._examples[filler] if self._examples and filler is not None else ""
                return f"<C{number}: {_gloss(shown)}>" if shown else f"<C{number}>"
            case Domain(number):
                assert lexicon.domains
                return f"(d{number}: {gloss(lexicon.domains.central[number])})"
            case Tag(name):
                return re.sub(r"\W", r"\\\g<0>", name)

    @cached_property
    def _numbers(self) -> dict[Construction, int]:
        return {construction: number for number, construction in enumerate(self.grammar.constructions)}

    @cached_property
    def _commonest(self) -> dict[int | None, int]:
        """For each category, the construction that fills it most."""
        order = np.argsort(self.grammar.counts.constructions[:, BY_LABEL], kind="stable").tolist()
        return {self.grammar.constructions[number].category: number for number in order}

    @cached_property
    def _favourites(self) -> dict[tuple[int, int], list[int]]:
        """By construction and place: the words or the constructions that it has most often."""
        hosts, places, fillers, counts = self.grammar.counts.preferences
        labels, found = self.grammar.labels, defaultdict(list)
        order = np.argsort(-counts, kind="stable")
        order = order[
            (fillers[order] > RARE)
            & ((fillers[order] < labels.first_class) | (fillers[order] >= len(labels)))
        ]
        numbers = np.where(fillers < len(labels), fillers, fillers - len(labels))
        for host, place, filler in zip(*(c[order].tolist() for c in (hosts, places, numbers)), strict=True):
            found[host, place].append(filler)
        return {slot: fillers[:_GLOSS_WORDS] for slot, fillers in found.items()}

    def id(self, construction: Construction) -> str:
        """Equal in two models just when it matches the same known words in both, or one grew from the other.

        A class or a domain counts by its members and a category by its constructions, never by their
        numbers. The leading letter keeps spreadsheets from taking an id for a number.
        """
        return construction.id or self._id(construction, self._categories)

    def _id(self, construction: Construction, categories: Mapping[int, str]) -> str:
        if construction.id:
            return construction.id
        content = [part for slot in construction.slots for part in self._content(slot, categories)]
        if self.grammar.labels.headed:
            content.append([construction.level, self._units[construction.level]])
        return "k" + _digest(content)[:10]

    def _content(self, slot: Slot, categories: Mapping[int, str]) -> Sequence[object]:
        match slot:
            case Words(words):
                return words
            case WordClass(number):
                return [["class", self._classes[number]]]
            case Category(number):
                return [["category", categories.get(number)]]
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
                _digest([[self._content(slot, {}) for slot in (*c.slots, c.head.syntax)], c.head.slot])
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
        """Categories that nest may hold each other, so each of those counts by all such categories."""
        members = [c for c in self.grammar.constructions if c.category is not None]
        nested = [c for c in members if any(isinstance(slot, Category) for slot in c.slots)]
        flat = self._digests([c for c in members if not any(isinstance(s, Category) for s in c.slots)], {})
        deep = self._digests(nested, flat)
        return flat | {n: _digest([flat.get(n), own, sorted(deep.values())]) for n, own in deep.items()}

    def _digests(self, members: Sequence[Construction], categories: Mapping[int, str]) -> dict[int, str]:
        ids = defaultdict(list)
        for construction in members:
            ids[construction.category].append(self._id(construction, categories))
        return {number: _digest(sorted(found)) for number, found in ids.items() if number is not None}


def _digest(content: object) -> str:
    return base64.b32encode(hashlib.sha256(json.dumps(content).encode()).digest()).decode().lower()


def _quoted(words: Sequence[str]) -> str:
    """A backslash goes before a quote, a backslash, a space inside one word, and what would be a wildcard."""
    escaped = (re.sub(r"['\\ *?]", r"\\\g<0>", word) if word.strip("*?") else word for word in words)
    return "'" + " ".join(escaped) + "'"


def _gloss(text: str) -> str:
    """Quoted where it could be mistaken for the notation around it."""
    return text if _PLAIN.fullmatch(text) else _quoted(text.split())
