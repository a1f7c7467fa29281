"""Telling whole phrases from fragments, by a parser's trees."""

from typing import NamedTuple

import numpy as np

from colligate.base.arrays import Floats, Ints
from colligate.base.threads import Jobs
from colligate.corpus.spans import Spans
from colligate.grammar.grammar import Grammar
from colligate.grammar.lattice import Lattice
from colligate.grammar.text import Text


class Parsed(NamedTuple):
    """Some of the text, with the constituents that a parser gave it, by rising start."""

    text: Text
    constituents: Spans


def wholeness(grammar: Grammar, parsed: Parsed, jobs: Jobs) -> Floats:
    """For each construction, the share of its constructs that are constituents; NaN where it has none."""
    starts, ends = parsed.constituents
    width = len(parsed.text.words) + 1

    def work(lattice: Lattice, offset: int) -> tuple[Ints, ...]:
        first, last = np.searchsorted(starts, [offset, offset + len(lattice.words)])
        known = (starts[first:last] - offset) * width + ends[first:last] - offset
        found, n = lattice.distinct(), len(grammar.constructions)
        whole = found[np.isin(lattice.starts[found].astype(np.int64) * width + lattice.ends[found], known)]
        return tuple(np.bincount(lattice.constructions[matches], minlength=n) for matches in (whole, found))

    whole, found = sum(
        map(np.array, grammar.map(work, parsed.text, jobs)), np.zeros((2, len(grammar.constructions)))
    )
    return whole / np.where(found > 0, found, np.nan)
