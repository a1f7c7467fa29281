"""`Constructicon`: a grammar with what learning saw of each construction, the most telling first."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from html import escape
from typing import NamedTuple

import numpy as np

from colligate.base.arrays import Floats, Ints
from colligate.base.errors import InputError
from colligate.base.progress import track
from colligate.base.threads import Jobs
from colligate.corpus.corpus import Corpus
from colligate.corpus.spelling import Speller
from colligate.grammar.analysis import CHEAPEST, analyse
from colligate.grammar.code import Code
from colligate.grammar.construction import Category, Slot, Words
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

    @cached_property
    def written(self) -> list[str]:
        return [self.notation.write(construction) for construction in self.grammar.constructions]

    @cached_property
    def parts(self) -> dict[Slot, list[int]]:
        """What can fill a slot: its idiom, its category's members, or the rules that it heads."""
        parts: dict[Slot, list[int]] = {}
        for number, c in enumerate(self.grammar.constructions):
            slots: list[Slot] = (
                [c.head.syntax] if c.head else [] if c.category is None else [Category(c.category)]
            )
            if c.level == "idiom":
                slots.append(
                    Words(tuple(self.grammar.lexicon.words[word] for word in self.grammar.labels.path(c)))
                )
            for slot in slots:
                parts.setdefault(slot, []).append(number)
        return parts

    def card(self, id: str) -> "Card":
        if (id := id.removeprefix("@")) not in self.ids:
            raise InputError(f"no construction has the id {id}; see `constructions()`.")
        number = self.ids.index(id)
        slots = [self.notation.slot(slot) for slot in self.grammar.constructions[number].slots]
        return Card(id, slots, self.entries[number].matches, self.entries[number].examples)


@dataclass(frozen=True, slots=True, repr=False)
class Card:
    """One construction, which a notebook draws as a row of boxes."""

    id: str
    slots: Sequence[str]
    count: int
    examples: Sequence[str]

    def __repr__(self) -> str:
        return f"[{' — '.join(self.slots)}]"

    def _repr_html_(self) -> str:
        box = "display:inline-block;margin:2px;padding:2px 8px;border:1px solid gray;border-radius:5px"
        boxes = (
            f'<span style="{box};border-style:{"solid" if s[0] == chr(39) else "dashed"}">{escape(s)}</span>'
            for s in self.slots
        )
        note = escape(f"{self.id}, {self.count:,} times: {'; '.join(self.examples)}")
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(boxes)}<br><small>{note}</small></div>'


def survey(
    grammar: Grammar, sample: Corpus, parsed: Parsed | None, jobs: Jobs, corpus: Corpus | None = None
) -> Constructicon:
    """Illustrate each construction from `sample`, and count and weigh it in the whole `corpus`."""
    while not all(shown := _examples(grammar, sample, jobs)):  # the last pruning can leave one without a use
        grammar = grammar.select(np.flatnonzero([bool(examples) for examples in shown]))
    text, totals = Text.of(corpus or sample, grammar.lexicon), np.zeros((3, len(grammar.constructions)))
    parts = grammar.spread(partial(_census, grammar.code), text, jobs)
    matches, uses, saved = sum(track(parts, "Counting constructs", len(text.shards())), totals)
    bits = np.maximum(saved, 0)
    whole: Floats = wholeness(grammar, parsed, jobs) if parsed else np.full(len(bits), np.nan)
    joints = np.array([len(construction.slots) - 1 for construction in grammar.constructions])
    order = np.argsort(-bits * joints * (_FRAGMENT_WORTH + np.nan_to_num(whole)), kind="stable")

    def entry(number: int) -> Entry:
        share = None if np.isnan(whole[number]) else round(float(whole[number]), 2)
        examples = [example for example, _ in shown[number].most_common(_EXAMPLES)]
        return Entry(int(matches[number]), int(uses[number]), round(bits[number]), share, examples)

    return Constructicon(grammar.select(order), [entry(number) for number in order])


def _census(code: Code, lattice: Lattice) -> Floats:
    """For each construction: its constructs, those that are used, and the bits that it saves."""
    found = np.bincount(lattice.constructions[lattice.distinct()], minlength=len(code.constructions))
    cheapest, soft = (analyse(lattice, code, sharpness) for sharpness in (CHEAPEST, FINAL_SHARPNESS))
    return np.stack([found, cheapest.constructions.sum(axis=1), savings(soft.constructions, soft.losses)])


def _examples(grammar: Grammar, corpus: Corpus, jobs: Jobs) -> list[Counter[str]]:
    speller, code, text = Speller(corpus), grammar.code, Text.of(corpus, grammar.lexicon)

    def work(lattice: Lattice, offset: int) -> tuple[Ints, list[str]]:
        shown: Ints
        if lattice.headed:  # the published objective pays for every construct
            shown = lattice.distinct()[::-1]
        else:
            analysis = analyse(lattice, code, CHEAPEST)
            shown = np.flatnonzero(analysis.pieces + analysis.fillers)[::-1]
        return lattice.constructions[shown], speller.spans(
            lattice.starts[shown] + offset, lattice.ends[shown] + offset
        )

    examples = [Counter[str]() for _ in grammar.constructions]
    for numbers, texts in track(grammar.map(work, text, jobs), "Collecting examples", len(text.shards())):
        for number, example in zip(numbers.tolist(), texts, strict=True):
            examples[number][example] += 1
    return examples
