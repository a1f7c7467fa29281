"""`Constructicon`: a grammar with what learning saw of each construction, the most telling first."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from colligate.base.arrays import Floats, Ints
from colligate.base.progress import track
from colligate.corpus.corpus import Corpus
from colligate.corpus.spelling import Speller
from colligate.grammar.analysis import CHEAPEST, analyse
from colligate.grammar.grammar import Grammar
from colligate.grammar.lattice import Lattice
from colligate.grammar.notation import Notation
from colligate.grammar.selection import FINAL_SHARPNESS, savings
from colligate.grammar.text import Text
from colligate.grammar.wholeness import Parsed, wholeness

_EXAMPLES = 3
_FRAGMENT_WORTH = 0.25


class Entry(NamedTuple):
    matches: int
    """Its constructs in the text learned from, overlapping ones included."""
    uses: int
    """Those of them that the cheapest analyses use."""
    bits: int
    """Roughly what that text would lose without it."""
    whole: float | None
    """The share of its constructs that the parser takes for constituents; None if none was parsed."""
    examples: Sequence[str]
    """Its commonest uses, or in a headed grammar its commonest constructs, as they were written."""


@dataclass(frozen=True, eq=False, repr=False)
class Constructicon:
    grammar: Grammar
    entries: Sequence[Entry]

    @cached_property
    def notation(self) -> Notation:
        """A category is glossed by an example of the construction that fills it most."""
        glosses = {}
        for number in np.argsort(self.grammar.counts.constructions[:, 1], kind="stable"):
            if (category := self.grammar.constructions[number].category) is not None:
                glosses[category] = self.entries[number].examples[0]
        return Notation(self.grammar, glosses)

    @cached_property
    def ids(self) -> list[str]:
        return [self.notation.id(construction) for construction in self.grammar.constructions]


def survey(grammar: Grammar, corpus: Corpus, parsed: Parsed | None, jobs: int | None) -> Constructicon:
    """Go over the corpus once more, to count, weigh and illustrate each construction."""
    text = Text.of(corpus, grammar.lexicon)
    matches, uses, shown = _census(grammar, corpus, text, jobs)
    while not all(shown):  # the last pruning can leave a construction without a use
        grammar = grammar.select(np.flatnonzero([bool(examples) for examples in shown]))
        matches, uses, shown = _census(grammar, corpus, text, jobs)
    expectation = grammar.expect(text, jobs, FINAL_SHARPNESS)
    bits = np.maximum(savings(replace(grammar, counts=expectation.counts), expectation.losses), 0)
    whole: Floats = wholeness(grammar, parsed, jobs) if parsed else np.full(len(bits), np.nan)
    joints = np.array([len(construction.slots) - 1 for construction in grammar.constructions])
    order = np.argsort(-bits * joints * (_FRAGMENT_WORTH + np.nan_to_num(whole)), kind="stable")

    def entry(number: int) -> Entry:
        share = None if np.isnan(whole[number]) else round(float(whole[number]), 2)
        examples = [example for example, _ in shown[number].most_common(_EXAMPLES)]
        return Entry(int(matches[number]), int(uses[number]), round(bits[number]), share, examples)

    return Constructicon(grammar.select(order), [entry(number) for number in order])


def _census(
    grammar: Grammar, corpus: Corpus, text: Text, jobs: int | None
) -> tuple[Ints, Ints, list[Counter[str]]]:
    """How many constructs each construction has, how many are used, and the text of its examples."""
    speller, code = Speller(corpus), grammar.code

    def work(lattice: Lattice, offset: int) -> tuple[Ints, Ints, Ints, list[str]]:
        analysis = analyse(lattice, code, CHEAPEST)
        found, used = lattice.distinct(), np.flatnonzero(analysis.pieces + analysis.fillers)
        shown = (found if lattice.headed else used)[::-1]  # the published objective pays for every construct
        texts = speller.spans(lattice.starts[shown] + offset, lattice.ends[shown] + offset)
        return lattice.constructions[found], lattice.constructions[used], lattice.constructions[shown], texts

    matches, uses = np.zeros((2, len(grammar.constructions)), np.int64)
    examples = [Counter[str]() for _ in grammar.constructions]
    parts = track(grammar.map(work, text, jobs), "Collecting examples", len(text.shards()))
    for found, used, shown, texts in parts:
        matches += np.bincount(found, minlength=len(matches))
        uses += np.bincount(used, minlength=len(uses))
        for number, example in zip(shown.tolist(), texts, strict=True):
            examples[number][example] += 1
    return matches, uses, examples
