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
from colligate.grammar.constructs import distinct
from colligate.grammar.grammar import Grammar, Text
from colligate.grammar.matcher import Lattice
from colligate.grammar.notation import Notation
from colligate.grammar.selection import FINAL_SHARPNESS, savings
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
    """Its commonest uses, as they were written."""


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
    matches, used = _census(grammar, corpus, text, jobs)
    while not all(used):  # the last pruning can leave a construction without a use
        grammar = grammar.select(np.flatnonzero([bool(examples) for examples in used]))
        matches, used = _census(grammar, corpus, text, jobs)
    expectation = grammar.expect(text, jobs, FINAL_SHARPNESS)
    bits = np.maximum(savings(replace(grammar, counts=expectation.counts), expectation.losses), 0)
    whole: Floats = wholeness(grammar, parsed, jobs) if parsed else np.full(len(bits), np.nan)
    joints = np.array([len(construction.slots) - 1 for construction in grammar.constructions])
    order = np.argsort(-bits * joints * (_FRAGMENT_WORTH + np.nan_to_num(whole)), kind="stable")

    def entry(number: int) -> Entry:
        share = None if np.isnan(whole[number]) else round(float(whole[number]), 2)
        examples = [example for example, _ in used[number].most_common(_EXAMPLES)]
        return Entry(int(matches[number]), used[number].total(), round(bits[number]), share, examples)

    return Constructicon(grammar.select(order), [entry(number) for number in order])


def _census(
    grammar: Grammar, corpus: Corpus, text: Text, jobs: int | None
) -> tuple[Ints, list[Counter[str]]]:
    """How many constructs each construction has, and the text of those that are used."""
    speller = Speller(corpus)

    def work(lattice: Lattice, offset: int) -> tuple[Ints, Ints, list[str]]:
        analysis = analyse(lattice, grammar.code, CHEAPEST)
        chosen = np.flatnonzero(analysis.pieces + analysis.fillers)[::-1]
        texts = speller.spans(lattice.starts[chosen] + offset, lattice.ends[chosen] + offset)
        return lattice.constructions[distinct(lattice)], lattice.constructions[chosen], texts

    matches = np.zeros(len(grammar.constructions), np.int64)
    used = [Counter[str]() for _ in grammar.constructions]
    for found, chosen, texts in track(
        grammar.map(work, text, jobs), "Collecting examples", len(text.shards())
    ):
        matches += np.bincount(found, minlength=len(matches))
        for number, example in zip(chosen.tolist(), texts, strict=True):
            used[number][example] += 1
    return matches, used
