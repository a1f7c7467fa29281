"""Reading a construction that was printed or typed."""

import re
from collections.abc import Iterable
from typing import NoReturn

from colligate.base.errors import InputError
from colligate.corpus.characters import normalise, visible
from colligate.corpus.document import encodable
from colligate.grammar.construction import (
    LEVELS,
    MOST_SLOTS,
    Category,
    Construction,
    Domain,
    Slot,
    Tag,
    WordClass,
    Words,
)
from colligate.grammar.grammar import Grammar

_QUOTED = r"'(?:\\.|[^'\\])*'"
_GLOSS = rf"(?:\s*:(?:(?<=[\s:]){_QUOTED}|[^()<>])*+)?\s*"
_SLOT = re.compile(
    rf"(?P<words>{_QUOTED})"
    rf"|\(\s*(?P<kind>[cd])(?P<number>[0-9]{{1,9}}){_GLOSS}\)"
    rf"|<\s*c(?P<category>[0-9]{{1,9}}){_GLOSS}>"
    r"|(?P<tag>(?:\w|\\.)+)",
    re.IGNORECASE,
)
_BETWEEN = re.compile(r"[\s\-–—]*")
_WORD = re.compile(r"(?:\\.|[^ \\])+")
_ESCAPE = re.compile(r"\\(.)")


def read_constructions(queries: str | Iterable[str], grammar: Grammar) -> list[Construction]:
    """Each is the grammar's own, if it has one with those slots. Another made of words alone is an idiom."""
    known = {c.slots: c for c in sorted(grammar.constructions, key=lambda c: LEVELS.index(c.level))}
    rows = [_slots(query, grammar) for query in ([queries] if isinstance(queries, str) else queries)]
    lexical = [all(isinstance(slot, Words) for slot in slots) for slots in rows]
    return [
        known.get(slots) or Construction(slots, "idiom" if words else "full")
        for slots, words in zip(rows, lexical, strict=True)
    ]


def _slots(query: str, grammar: Grammar) -> tuple[Slot, ...]:
    """Slots are parted by spaces or dashes, and the outer brackets may be left off."""
    text = normalise(encodable(query, "the query")).rstrip()
    at, end = len(text) - len(text.lstrip()), len(text)
    if text[at:].startswith("[") and text.endswith("]"):
        at, end = at + 1, end - 1

    def refuse(fault: str) -> NoReturn:
        raise InputError(f"the query {query[:200]!r}, at character {at + 1}: {fault}.")

    slots = []
    while (between := _BETWEEN.match(text, at, end)) and (at := between.end()) < end:
        found = _SLOT.match(text, at, end) or refuse(
            "no slot starts here; write 'word', TAG, (c1), (d1) or <C1>"
        )
        try:
            slots.append(_slot(found, grammar))
        except LookupError as error:
            refuse(error.args[0])
        at = found.end()
    if not 2 <= len(slots) <= MOST_SLOTS:
        refuse(f"a construction has 2 to {MOST_SLOTS} slots, and this has {len(slots)}; quote each word")
    return tuple(slots)


def _slot(found: re.Match[str], grammar: Grammar) -> Slot:
    lexicon = grammar.lexicon
    if found["words"]:
        words = [
            lexicon.orthography.fold(visible(_ESCAPE.sub(r"\1", word)))
            for word in _WORD.findall(found["words"][1:-1])
        ]
        if not words or not all(words):
            raise LookupError("the quotes hold no word; put one in")
        return Words(tuple(words))
    if found["tag"]:
        name = _ESCAPE.sub(r"\1", found["tag"])
        for tag in sorted(lexicon.tag_names, key=name.__ne__):
            if tag.lower() == name.lower():
                return Tag(tag)
        tags = (
            f"use one of {', '.join(lexicon.tag_names)}"
            if lexicon.tags
            else "give a model or a corpus with tags"
        )
        raise LookupError(f"{name} is no tag; put a word in single quotes, or {tags}")
    if found["category"]:
        if not any(c.category == int(found["category"]) for c in grammar.constructions):
            raise LookupError(f"there is no category C{found['category']}; see `colligate constructions`")
        return Category(int(found["category"]))
    kind, number = found["kind"].lower(), int(found["number"])
    if kind == "c" and number < lexicon.n_classes and len(lexicon.words) > 1:
        return WordClass(number)
    if kind == "d" and number < lexicon.n_domains:
        return Domain(number)
    listing = "classes" if kind == "c" else "domains"
    raise LookupError(f"{kind}{number} is not among the model's {listing}; see `colligate {listing}`")
