"""`DependencyTree`, and writing it in CoNLL-U."""

from collections.abc import Sequence
from dataclasses import dataclass

from colligate.corpus.characters import USUAL


@dataclass(frozen=True, slots=True)
class DependencyTree:
    """A sentence with the head of each word. It prints as CoNLL-U."""

    words: Sequence[str]
    tags: Sequence[str]
    heads: Sequence[int]
    """For each word, the number of its parent, counted from 1 as in CoNLL-U; 0 for the root."""

    def __str__(self) -> str:
        """A line for each word. The tag is the XPOS, and the relation is only `root`, `punct` or `dep`."""
        lines = []
        for number, (word, tag, head) in enumerate(zip(self.words, self.tags, self.heads, strict=True), 1):
            mark = USUAL.is_punctuation(word)
            relation = "root" if not head else "punct" if mark else "dep"
            lines.append(
                f"{number}\t{word}\t_\t{'PUNCT' if mark else 'X'}\t{tag}\t_\t{head}\t{relation}\t_\t_\n"
            )
        return "".join(lines)
