"""Cutting running text into sentences and tokens, at ICU's breaks."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from icu4py.breakers import SentenceBreaker, WordBreaker

from colligate.base.progress import log
from colligate.corpus.characters import normalise
from colligate.corpus.document import Document
from colligate.corpus.languages import COMMON_ABBREVIATIONS, LANGUAGES, find_language

Layout = Literal["prose", "paragraphs", "lines", "tokenized"]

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

    @classmethod
    def of_language(cls, code: str) -> "Tokenizer":
        locale, language = find_language(code)
        if language is None:
            known = ", ".join(LANGUAGES)
            log.info("--language %s sets only the locale; clitics are known for %s.", code, known)
            return cls(locale)
        abbreviations = f"{COMMON_ABBREVIATIONS} {language.abbreviations}"
        lists = (abbreviations, language.proclitics, language.enclitics)
        return cls(locale, *(tuple(words.split()) for words in lists))

    @classmethod
    def restore(cls, rules: Mapping[str, Any]) -> "Tokenizer":
        lists: Any = {name: tuple(map(str, words)) for name, words in rules.items() if name != "locale"}
        return cls(str(rules["locale"]), **lists)

    def document(self, name: str, text: str, layout: Layout) -> Document:
        text = normalise(text)
        if layout == "prose":
            text = _unwrap(text)
        segments = _RUN.findall(text) if layout == "tokenized" else self._segments(text)
        if layout in ("lines", "tokenized"):
            return Document(name, segments, [len(line) for line in _LINE.findall(text)])
        return Document(name, segments, self._sentence_lengths(text))

    def _segments(self, text: str) -> list[str]:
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
        lengths, goes_on = [0], False
        for sentence in SentenceBreaker(text, self.locale):
            if goes_on:
                lengths[-1] += len(sentence)
            else:
                lengths.append(len(sentence))
            goes_on = self._ends_in_abbreviation(sentence)
        return lengths

    def _ends_in_abbreviation(self, sentence: str) -> bool:
        """A listed word, an initial (`J.`) or a run of them (`U.S.`, `e.g.`), inside a paragraph."""
        found = _WORD_AND_STOP.search(sentence.rstrip(" ").rpartition(" ")[2][-_LONGEST_ABBREVIATION:])
        if not found:
            return False
        word = found[1]
        if "." in word:
            return all(len(part) == 1 for part in word.split("."))
        if len(word) == 1:
            return word.isupper() and word != "I"
        return word in self.abbreviations or (word.isupper() and word.capitalize() in self.abbreviations)


def _unwrap(text: str) -> str:
    """Turn the line breaks that end no sentence into spaces. No character moves."""
    text = _BLANK_LINE.sub(lambda found: "\u2029".ljust(len(found[0])), text)
    return _NEW_SPEAKER.sub("\\1\u2029", text).replace("\n", " ")
