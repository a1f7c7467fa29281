"""Cutting running text into sentences and tokens, at ICU's breaks."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, groupby, islice, pairwise
from operator import sub
from typing import Any, Literal

from icu4py.breakers import SentenceBreaker, WordBreaker

from colligate.base.errors import InputError
from colligate.base.parts import saved_settings
from colligate.corpus.characters import USUAL, Orthography, normalise, plain_spaces
from colligate.corpus.languages import COMMON_ABBREVIATIONS, DOTLESS_I, find_language

Layout = Literal["prose", "paragraphs", "lines", "tokenized"]

MOST_SENTENCE_TOKENS, MOST_SENTENCE_CHARACTERS = 250_000, 5_000_000

_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_RUN = re.compile(r"\S+|\s+")
_BLANK_LINE = re.compile(r"\n[ \ufeff]*\n")
_NEW_SPEAKER = re.compile(r"""([.!?…。！？؟।]["'”’“»«›‹)\]」』 ]*)\n(?= *[-–—―"'“‘„‚«»‹›「『])""")
_WORD_AND_STOP = re.compile(r"(?<![\w.'’])((?:[^\W\d_]+\.)*[^\W\d_]+)\.\Z")
_LONGEST_ABBREVIATION = 20
_STAND_IN = "\v"  # normalised text has none, and ICU breaks on both sides of it


@dataclass(frozen=True)
class Tokenizer:
    """The rules that a model keeps, so that later text is cut as the text it learned from was."""

    locale: str = ""
    abbreviations: tuple[str, ...] = tuple(COMMON_ABBREVIATIONS.split())
    proclitics: tuple[str, ...] = ()
    enclitics: tuple[str, ...] = ()
    orthography: Orthography = USUAL

    def declaring(self, language: str | None = None, **spelling: str | None) -> "Tokenizer":
        """These rules, but for what is given: a language, or any field of `Orthography`."""
        stated = {name: value for name, value in spelling.items() if value is not None}
        if language is None:
            return replace(self, orthography=replace(self.orthography, **stated))
        locale, rules = find_language(language)
        if locale.partition("-")[0] in DOTLESS_I and self.orthography.case == "fold":
            stated = {"case": "turkish"} | stated
        lists = (f"{COMMON_ABBREVIATIONS} {rules.abbreviations}", rules.proclitics, rules.enclitics)
        abbreviations, proclitics, enclitics = (tuple(words.split()) for words in lists)
        return Tokenizer(locale, abbreviations, proclitics, enclitics, replace(self.orthography, **stated))

    @property
    def cutting(self) -> dict[str, str]:
        """The options that decide where tokens end."""
        return {
            "language": self.locale,
            "letters": self.orthography.letters,
            "joiners": self.orthography.joiners,
        }

    @classmethod
    def restore(cls, rules: Mapping[str, Any]) -> "Tokenizer":
        lists = (
            tuple(map(str, rules.get(name, ()))) for name in ("abbreviations", "proclitics", "enclitics")
        )
        orthography = saved_settings(Orthography, rules.get("orthography", {}))
        return cls(str(rules["locale"]), next(lists), next(lists), next(lists), orthography)

    def sentences(self, text: str, layout: Layout) -> tuple[str, list[int]]:
        """The normalised text, and the characters in each of its sentences, white space included."""
        text = normalise(text)
        return text, self._lengths(text, layout)

    def passages(self, name: str, blocks: Iterable[str], layout: Layout) -> Iterator[str]:
        """The same text, cut anew so that no sentence is parted. There is at least one."""
        text = ""
        for block in blocks:
            if text and block and (cut := self._last_break(text, layout)):
                yield text[:cut]
                text = text[cut:]
            elif len(text) > MOST_SENTENCE_CHARACTERS:
                raise InputError(too_long(name, f"{MOST_SENTENCE_CHARACTERS:,} characters"))
            text += block
        yield text

    def segments(self, text: str, layout: Layout) -> list[str]:
        """Tokens and the white space between them, which join to the normalised `text`."""
        if layout == "tokenized":
            return _RUN.findall(text)
        masked = self.orthography.masked(text)
        segments = self._broken(masked)
        if masked == text:
            return segments
        return [text[start:end] for start, end in pairwise(accumulate(map(len, segments), initial=0))]

    def _last_break(self, text: str, layout: Layout) -> int:
        """ICU looks ahead, so the very last break that it finds may not survive more text."""
        mark = "\n\n" if layout == "prose" else "\n"
        if (at := text.rfind(mark)) >= 0:
            return at + len(mark)
        return sum(self._lengths(plain_spaces(text), layout)[:-2])

    def _lengths(self, text: str, layout: Layout) -> list[int]:
        if layout in ("lines", "tokenized"):
            return [len(line) for line in _LINE.findall(text)]
        text = self.orthography.masked(text)
        return self._sentence_lengths(_unwrap(text) if layout == "prose" and "\n" in text else text)

    def _broken(self, text: str) -> list[str]:
        """ICU would keep a clitic with its host, or part it from its apostrophe, so it never sees one."""
        if not self.proclitics and not self.enclitics:
            return list(WordBreaker(text, self.locale))
        parts = self._clitic.split(text)
        clitics = iter(parts[1::2])
        segments = WordBreaker(_STAND_IN.join(parts[::2]), self.locale)
        return [next(clitics) if segment == _STAND_IN else segment for segment in segments]

    @cached_property
    def _clitic(self) -> re.Pattern[str]:
        """A lone letter in quotes, as in `the letter 'd'`, is no clitic."""
        before, after = (
            "|".join(re.escape(word).replace("'", "['’]") for word in words)
            for words in (self.proclitics, self.enclitics)
        )
        # The look ahead is for speed: most words are spared the long list.
        kinds = [rf"\b(?=\w++['’])(?:(?:{before})(?=\w)|(?<!['‘’])(?:{before}))"] if before else []
        kinds += [rf"(?<=[\w.])(?:{after})\b"] if after else []
        return re.compile(f"({'|'.join(kinds)})", re.IGNORECASE)

    def _sentence_lengths(self, text: str) -> list[int]:
        ends = dict.fromkeys(accumulate(map(len, SentenceBreaker(text, self.locale)), initial=0))
        for stop in self._suspect_stop.finditer(text):
            last_word = text[max(stop.start() + 1 - _LONGEST_ABBREVIATION, 0) : stop.start() + 1].rpartition(
                " "
            )[2]
            if stop.end() in ends and stop.end() < len(text) and self._is_abbreviation(last_word):
                del ends[stop.end()]
        return list(map(sub, islice(ends, 1, None), ends))

    @cached_property
    def _suspect_stop(self) -> re.Pattern[str]:
        """After one letter or a listed word. It starts at the full stop, which is quick to find."""
        by_length = groupby(sorted(map(re.escape, filter(str.isalpha, self.abbreviations)), key=len), len)
        words = [r"[^\W\d_]", *(f"(?i:{'|'.join(alike)})" for _, alike in by_length)]
        behind = "|".join(rf"(?<=\b{word}\.)" for word in words)
        return re.compile(rf"\.(?= )(?:{behind}) +")

    def _is_abbreviation(self, last_word: str) -> bool:
        """A listed word, an initial (`J.`) or a run of them (`U.S.`, `e.g.`), inside a paragraph."""
        found = _WORD_AND_STOP.search(last_word)
        if not found:
            return False
        word = found[1]
        if "." in word:
            return all(len(part) == 1 for part in word.split("."))
        if len(word) == 1:
            return word.isupper() and word != "I"
        return word in self.abbreviations or (word.isupper() and word.capitalize() in self.abbreviations)


def too_long(name: str, limit: str) -> str:
    return (
        f"{name}: a sentence runs past the limit of {limit}; mark where sentences end, with punctuation "
        "or with a line each and --lines."
    )


def _unwrap(text: str) -> str:
    """Turn the line breaks that end no sentence into spaces. No character moves."""
    text = _BLANK_LINE.sub(lambda found: "\u2029".ljust(len(found[0])), text)
    return _NEW_SPEAKER.sub("\\1\u2029", text).replace("\n", " ")
