"""Binary trees that need no parser, to set a parser's score against."""

from collections.abc import Iterable
from itertools import accumulate
from random import Random

from colligate.parsing.distances import Span, split_at_widest


def baselines(gold: Iterable[Span], n_words: int, random: Random) -> dict[str, list[Span]]:
    """The random tree splits at independent uniform distances. The oracle is a binarised gold tree."""
    changes = [0] * n_words
    for start, end in gold:
        changes[start] -= 1
        changes[end - 1] += 1
    gaps = range(n_words - 1)
    return {
        "left_branching": split_at_widest(gaps),
        "right_branching": split_at_widest(gaps[::-1]),
        "random": split_at_widest([random.random() for _ in gaps]),
        "oracle": split_at_widest(list(accumulate(changes[:-1]))),  # the fewer brackets over a gap, the wider
    }
