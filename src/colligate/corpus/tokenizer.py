"""Cutting running text into sentences and tokens, at ICU's breaks."""

import re
from dataclasses import dataclass
from typing import Literal

from icu4py.breakers import SentenceBreaker, WordBreaker

from colligate.corpus.characters import normalise
from colligate.corpus.document import Document

Layout = Literal["prose", "paragraphs", "lines", "tokenized"]

# Titles and the like, which stand before a capital and all but never end a sentence.
_ABBREVIATIONS = (
    "Capt Col Dr Dra Gen Gov Hon Hr Lt MM Maj Messrs Mlle Mme Mr Mrs Ms Mt Prof Rep Rev Sen Sgt Sig Sr Sra "
    "Srta St cf viz vs"
)
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_RUN = re.compile(r"\S+|\s+")
_BLANK_LINE = re.compile(r"\n[ \ufeff]*\n")
_NEW_SPEAKER = re.compile(r"""([.!?…。！？؟।]["'”’“»«›‹)\]」』 ]*)\n(?= *[-–—―"'“‘„‚«»‹›「『])""")
_WORD_AND_STOP = re.compile(r"(?<![\w.'’])((?:[^\W\d_]+\.)*[^\W\d_]+)\.\Z")
_LONGEST_ABBREVIATION = 20


@dataclass(frozen=True, slots=True)
class Tokenizer:
    """The rules that a model keeps, so that later text is cut as the text it learned from was."""

    locale: str = ""
    abbreviations: tuple[str, ...] = tuple(_ABBREVIATIONS.split())

    def document(self, name: str, text: str, layout: Layout) -> Document:
        text = normalise(text)
        if layout == "prose":
            text = _unwrap(text)
        segments = _RUN.findall(text) if layout == "tokenized" else list(WordBreaker(text, self.locale))
        if layout in ("lines", "tokenized"):
            return Document(name, segments, [len(line) for line in _LINE.findall(text)])
        return Document(name, segments, self._sentence_lengths(text))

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
