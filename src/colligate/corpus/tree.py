"""`Tree`, and writing it in Penn brackets."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

_ESCAPED = re.compile("[() ]")
_ESCAPES = str.maketrans({"(": "-LRB-", ")": "-RRB-", " ": "_"})


class Constituent(NamedTuple):
    start: int
    end: int
    label: str


@dataclass(frozen=True, slots=True, repr=False)
class Tree:
    """A constituency tree, held flat so that no depth is too great for it."""

    words: Sequence[str]
    tags: Sequence[str]
    """One for each word."""
    constituents: Sequence[Constituent]
    """The nodes above the tags, in the order in which their brackets open. Spans are half-open."""
    confidences: Sequence[float] | None = field(default=None, compare=False)
    """For each constituent, the chance that it crosses no true phrase, if the parser can tell."""

    def __str__(self) -> str:
        """Penn brackets, on one line."""
        words = map(escape, self.words) if _ESCAPED.search("".join(self.words)) else self.words
        leaves = [f"({tag} {word})" for tag, word in zip(self.tags, words, strict=True)]
        for start, end, label in reversed(self.constituents):
            leaves[start] = f"({label} {leaves[start]}"
            leaves[end - 1] += ")"
        return " ".join(leaves)

    def to_dict(self) -> dict[str, object]:
        """What `parse --format jsonl` prints."""
        sure: Sequence[float | None] = self.confidences or [None] * len(self.constituents)
        spans = [
            {**node._asdict(), "confidence": chance}
            for node, chance in zip(self.constituents, sure, strict=True)
        ]
        return {"tokens": list(self.words), "tags": list(self.tags), "tree": str(self), "spans": spans}

    def _repr_svg_(self) -> str:
        """Notebooks draw this."""
        from colligate.corpus.pictures import svg

        return svg([self])

    def __repr__(self) -> str:
        return f"<Tree {self}>"


def escape(word: str) -> str:
    """A word as a leaf shows it."""
    return word.translate(_ESCAPES)
