"""Binary trees that need no parser, to set a parser's score against."""

import math
from collections.abc import Iterable, Sequence
from itertools import accumulate
from random import Random

from colligate.evaluation.protocols import Span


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


def split_at_widest(distances: Sequence[float]) -> list[Span]:
    """The spans that come of splitting again and again at the widest gap, the leftmost of equals."""
    spans = [] if distances else [(0, 1)]
    waiting: list[tuple[float, int]] = []  # a gap, and the start of the span that it splits
    for gap, distance in enumerate([*distances, math.inf]):
        start = gap
        while waiting and waiting[-1][0] < distance:
            start = waiting.pop()[1]
            spans.append((start, gap + 1))
        waiting.append((distance, start))
    return spans
