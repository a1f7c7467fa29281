"""What a parser must offer, and what it may learn from besides the text."""

from contextlib import AbstractContextManager
from typing import NamedTuple, Protocol

from colligate.base.arrays import Floats, Ints
from colligate.base.parts import Part
from colligate.corpus.corpus import Corpus
from colligate.corpus.spans import Spans


class Evidence(NamedTuple):
    """Spans that are likely to be constituents, from any source."""

    spans: Spans
    weight: float
    """The natural logarithm of the factor by which such a span favours a tree."""


class Constituents(NamedTuple):
    """Spans of two or more words, in the order in which they open. None starts or ends with punctuation."""

    starts: Ints
    ends: Ints
    confidences: Floats
    """The chance that each crosses no true phrase; NaN if the parser cannot tell."""


class Parser(Protocol):
    @property
    def longest_piece(self) -> int:
        """A sentence of more words is parsed in pieces, which are then joined."""
        ...

    def running(self) -> AbstractContextManager[object]:
        """Held around all parsing, so that each thread computes on one core."""
        ...

    def constituents(self, corpus: Corpus) -> Constituents:
        """Those of every sentence's tree. Any thread may call this."""
        ...

    def part(self) -> Part:
        """What a model saves of this parser."""
        ...
