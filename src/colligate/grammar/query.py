"""Reading a query: a construction as it was printed, or a pattern that was typed."""

import fnmatch
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NoReturn

from colligate.base.errors import InputError
from colligate.corpus.characters import normalise, visible
from colligate.corpus.document import Passage, encodable, pack
from colligate.corpus.tokenizer import Tokenizer
from colligate.grammar.construction import (
    LEVELS,
    MOST_SLOTS,
    Category,
    Construction,
    Domain,
    Tag,
    WordClass,
    Words,
)
from colligate.grammar.grammar import Grammar
from colligate.grammar.heads import UNIVERSAL_TAGS
from colligate.grammar.notation import ID, Notation
from colligate.grammar.pattern import Pattern, PatternSlot, Run, Spelling, Whole

WIDEST_GAP, MOST_PATTERN_SLOTS = 30, 20

_QUOTED = r"'(?:\\.|[^'\\])*+'"
_GLOSS = rf"(?:\s*:(?:(?<=[\s:]){_QUOTED}|[^()<>])*+)?\s*"
_ITEM = re.compile(
    rf"(?P<words>{_QUOTED}|\"(?:\\.|[^\"\\])*+\"|‘[^‘]*’|“[^“”]*”)(?!\w)"
    r"|\{(?P<lemma>(?:\\.|[^{}\\])*+)\}"
    rf"|\(\s*(?P<kind>[cd])(?P<number>[0-9]{{1,9}}){_GLOSS}\)"
    rf"|<\s*c(?P<category>[0-9]{{1,9}}){_GLOSS}>"
    r"|<\s*(?P<head>(?:\w|\\.)+)\s*>"
    r"|@(?P<id>\w+)"
    r"|\*\{\s*(?P<least>[0-9]{1,9})\s*(?:,\s*(?P<most>[0-9]{1,9})\s*)?\}"
    r"|(?P<bare>(?:\\.|(?<=\w)['’](?=\w)|[^\s\-–—'\"‘“|&=(){}<>\[\]@\\])++)(?![{'\"])",
    re.IGNORECASE,
)
_NAME = re.compile(r"([^\W\d]\w*)\s*=\s*")
_BETWEEN, _OR, _AND = re.compile(r"[\s\-–—]*"), re.compile(r"\s*\|\s*"), re.compile(r"\s*&\s*")
_WORD, _PIECE, _ESCAPE = re.compile(r"(?:\\.|[^ \\])+"), re.compile(r"\\?."), re.compile(r"\\(.)")


@dataclass(frozen=True)
class Vocabulary:
    """What a query may name."""

    grammar: Grammar
    tokenizer: Tokenizer
    tags: Sequence[str]
    has_lemmas: bool = False

    @cached_property
    def numbers(self) -> dict[str, int]:
        notation = Notation(self.grammar)
        return {notation.id(c): number for number, c in enumerate(self.grammar.constructions)}


def read_constructions(queries: str | Iterable[str], grammar: Grammar) -> list[Construction]:
    known = Vocabulary(grammar, Tokenizer(orthography=grammar.lexicon.orthography), grammar.lexicon.tag_names)
    found = []
    for query in [queries] if isinstance(queries, str) else queries:
        if (construction := read_pattern(query, known).construction) is None:
            raise InputError(
                f"the query {query[:200]!r} is no construction; give 2 to {MOST_SLOTS} slots, without "
                "wildcards, gaps, lemmas or alternatives."
            )
        found.append(construction)
    return found


def read_pattern(query: str, known: Vocabulary) -> Pattern:
    """A query with the slots of one of the grammar's constructions is that one, and so is its id alone."""
    slots, grammar = _Reader(query, known).slots(), known.grammar
    match slots:
        case [PatternSlot(options=(Whole((number,)),), plain=None, name="")]:
            construction = grammar.constructions[number]
            return Pattern(tuple(PatternSlot.of(slot, grammar) for slot in construction.slots), construction)
    plain = tuple(slot.plain for slot in slots if slot.plain is not None)
    if len(plain) < len(slots) or not 2 <= len(plain) <= MOST_SLOTS:
        return Pattern(tuple(slots))
    typed = Construction(plain, "idiom" if all(isinstance(slot, Words) for slot in plain) else "full")
    same = (c for c in grammar.constructions if c.slots == plain)
    return Pattern(tuple(slots), max(same, key=lambda c: LEVELS.index(c.level), default=typed))


class _Reader:
    def __init__(self, query: str, known: Vocabulary) -> None:
        self._query, self._known = query, known
        self._text = text = normalise(encodable(query, "the query")).replace("\n", " ").rstrip()
        self._at, self._end = len(text) - len(text.lstrip()), len(text)
        if text[self._at :].startswith("[") and text.endswith("]"):
            self._at, self._end = self._at + 1, self._end - 1

    def slots(self) -> list[PatternSlot]:
        slots: list[PatternSlot] = []
        while self._take(_BETWEEN) and self._at < self._end:
            if len(slots) == MOST_PATTERN_SLOTS:
                self._refuse(f"a query has at most {MOST_PATTERN_SLOTS} slots; shorten it")
            start, name = self._at, found[1] if (found := self._take(_NAME)) else ""
            if name and name in (slot.name for slot in slots):
                self._refuse(f"two slots are called {name}; rename one", start)
            choices = [self._conjunction()]
            while self._take(_OR):
                choices.append(self._conjunction())
            options = tuple(option for choice in choices for option in choice.options)
            slots.append(PatternSlot(options, choices[0].plain if len(choices) == 1 else None, name))
        if all(Run(()) in slot.options for slot in slots):
            self._refuse("it asks for no token; add a word, or a * for any")
        return slots

    def _conjunction(self) -> PatternSlot:
        start, slot = self._at, self._item()
        while self._take(_AND):
            match slot.options[0], self._item().options[0]:
                case Run((one,)), Run((other,)):
                    slot = PatternSlot((Run((one + other,)),))
                case _:
                    self._refuse("& joins conditions on a single token; part the others with a space", start)
        return slot

    def _item(self) -> PatternSlot:
        start, grammar = self._at, self._known.grammar
        found = self._take(_ITEM) or self._refuse(
            "no slot starts here, or it is not closed; write 'word', {lemma}, TAG, (c1), <C1>, @id or *{0,3}"
        )
        try:
            if found["words"]:
                return self._words(found["words"][1:-1])
            if found["lemma"] is not None:
                if not self._known.has_lemmas:
                    raise LookupError(
                        "the corpus has no lemmas; give CoNLL-U, or list the forms as 'go'|'went'"
                    )
                return PatternSlot(
                    (Run(tuple((s,) for s in self._spellings(found["lemma"], of_lemma=True))),)
                )
            if found["least"]:
                least, most = int(found["least"]), int(found["most"] or found["least"])
                if not least <= most <= WIDEST_GAP:
                    raise LookupError(f"a gap is *{{least,most}}, in that order and up to {WIDEST_GAP}")
                return PatternSlot(tuple(Run(((),) * width) for width in range(least, most + 1)))
            if found["id"]:
                return self._construction(found["id"])
            if found["head"]:
                tag = self._tag(found["head"])
                heads = [n for n, c in enumerate(grammar.constructions) if c.head and c.head.syntax == tag]
                if not heads:
                    raise LookupError(
                        f"no phrase rule is headed by {tag.name}; only --grammar tabu learns such"
                    )
                return PatternSlot((Whole(tuple(heads)),))
            return (
                self._bare(found["bare"]) if found["bare"] else PatternSlot.of(self._numbered(found), grammar)
            )
        except LookupError as error:
            self._refuse(error.args[0], start)

    def _bare(self, text: str) -> PatternSlot:
        """A shell often takes the quotes off a word. What looks like a tag or an id is no word."""
        if text == "*":
            return PatternSlot((Run(((),)),))
        if ID.fullmatch(text) and (text.lower() in self._known.numbers or not text.isalpha()):
            return self._construction(text)
        name = _ESCAPE.sub(r"\1", text).upper()
        if (
            name in UNIVERSAL_TAGS
            or name in map(str.upper, self._known.tags)
            or (len(text) > 1 and text.isupper())
        ):
            return PatternSlot.of(self._tag(text), self._known.grammar)
        return self._words(text)

    def _words(self, text: str) -> PatternSlot:
        """They match as they are spaced, and as the tokeniser would cut them."""
        spellings = self._spellings(text)
        words = tuple(spelling.form for spelling in spellings if isinstance(spelling.form, str))
        if len(words) < len(spellings):
            return PatternSlot((Run(tuple((spelling,) for spelling in spellings)),))
        cut = pack(self._known.tokenizer, "lines", [Passage("the query", " ".join(words))]).corpus
        readings = dict.fromkeys([words, tuple(cut.words(0, len(cut.tokens)))])
        return PatternSlot(tuple(Run(tuple((Spelling(w),) for w in row)) for row in readings), Words(words))

    def _spellings(self, text: str, of_lemma: bool = False) -> list[Spelling]:
        """`*` and `?` are wildcards, unless they are escaped or make up the whole word."""
        fold, found = self._known.tokenizer.orthography.fold, []
        for word in map(visible, _WORD.findall(text)):
            pieces = _PIECE.findall(fold(word))
            if {"*", "?"}.isdisjoint(pieces) or {"*", "?"}.issuperset(pieces):
                found.append(Spelling(fold(_ESCAPE.sub(r"\1", word)), of_lemma))
            else:
                literal = "".join(
                    p if p in "*?" else f"[{p[-1]}]" if p[-1] in "*?[" else p[-1] for p in pieces
                )
                found.append(Spelling(re.compile(fnmatch.translate(literal)), of_lemma))
        if not found or any(not isinstance(s.form, re.Pattern) and not s.form.strip() for s in found):
            raise LookupError("there is no word in this slot; put one in")
        return found

    def _tag(self, text: str) -> Tag:
        name, tags = _ESCAPE.sub(r"\1", text), self._known.tags
        for tag in sorted(tags, key=name.__ne__):
            if tag.upper() == name.upper():
                return Tag(tag)
        remedy = f"use one of {', '.join(tags)}" if tags else "give a model or a corpus with tags"
        raise LookupError(f"{name} is no tag; put a word in single quotes, or {remedy}")

    def _construction(self, id: str) -> PatternSlot:
        if id.lower() not in self._known.numbers:
            raise LookupError(
                f"no construction has the id {id}; give its --model, or see `colligate constructions`"
            )
        return PatternSlot((Whole((self._known.numbers[id.lower()],)),))

    def _numbered(self, found: re.Match[str]) -> Category | WordClass | Domain:
        grammar = self._known.grammar
        if found["category"]:
            if not any(c.category == int(found["category"]) for c in grammar.constructions):
                raise LookupError(f"there is no category C{found['category']}; give the --model that has it")
            return Category(int(found["category"]))
        kind, number, lexicon = found["kind"].lower(), int(found["number"]), grammar.lexicon
        if kind == "c" and number < lexicon.n_classes and len(lexicon.words) > 1:
            return WordClass(number)
        if kind == "d" and number < lexicon.n_domains:
            return Domain(number)
        listing = "classes" if kind == "c" else "domains"
        raise LookupError(
            f"{kind}{number} is not among the {listing} of a --model; see `colligate {listing}`"
        )

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self._text, self._at, self._end):
            self._at = found.end()
        return found

    def _refuse(self, fault: str, at: int | None = None) -> NoReturn:
        at = self._at if at is None else at
        place = f"at character {at + 1}" + (
            f" ({self._text[at : at + 12].strip()})" if at < self._end else ""
        )
        raise InputError(f"the query {self._query[:200]!r}, {place}: {fault}.")
