"""`Constructicon`: a grammar with what learning saw of each construction, the most telling first."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from html import escape
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from colligate.base.arrays import Floats, Ints
from colligate.base.errors import InputError
from colligate.base.progress import track
from colligate.base.threads import Jobs
from colligate.corpus.corpus import Corpus
from colligate.corpus.spelling import Speller
from colligate.grammar.analysis import Weights, analyse
from colligate.grammar.categories import company
from colligate.grammar.construction import Category, Slot, Words
from colligate.grammar.grammar import Grammar
from colligate.grammar.lattice import Lattice
from colligate.grammar.notation import Notation
from colligate.grammar.ranking import ranked
from colligate.grammar.selection import FINAL_SHARPNESS, savings, spelling_bits
from colligate.grammar.support import blocks_of, support
from colligate.grammar.text import Text

_EXAMPLES = 3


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
    support: float | None = None
    """The share of resamples of the documents in which it pays for itself; None in an older model."""

    def after(self, earlier: "Entry") -> "Entry":
        """The figures of two texts together."""
        return Entry(
            self.matches + earlier.matches,
            self.uses + earlier.uses,
            self.bits + earlier.bits,
            earlier.whole if self.whole is None else self.whole,
            list(dict.fromkeys([*earlier.examples[:1], *self.examples, *earlier.examples]))[:_EXAMPLES],
            max(self.support or 0, earlier.support or 0),
        )


@dataclass(frozen=True, eq=False, repr=False)
class Constructicon:
    grammar: Grammar
    entries: Sequence[Entry]

    @cached_property
    def notation(self) -> Notation:
        return Notation(self.grammar, [entry.examples[0] for entry in self.entries])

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
        number = self.number(id)
        slots, entry = self.notation.slots(self.grammar.constructions[number]), self.entries[number]
        return Card(self.ids[number], slots, entry.matches, entry.examples)

    def number(self, id: str) -> int:
        if (id := id.removeprefix("@")) not in self.ids:
            raise InputError(f"no construction has the id {id}; see `colligate constructions`.")
        return self.ids.index(id)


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
    grammar: Grammar,
    sample: Corpus,
    parsed: Text | None,
    jobs: Jobs,
    corpus: Corpus | None = None,
    earlier: Mapping[str, Entry] | None = None,
) -> Constructicon:
    """Illustrate each construction from `sample`, and count and weigh it in the whole `corpus`.

    Those that have an id also have an `earlier` entry.
    """
    while True:  # the last pruning can leave one without a use
        shown = _examples(grammar, sample, jobs)
        used = [bool(examples or c.id) for examples, c in zip(shown, grammar.constructions, strict=True)]
        if all(used):
            break
        grammar = grammar.select(np.flatnonzero(used))
    matches, uses, saved = _tallies(grammar, corpus or sample, jobs)
    bits, firmness = np.maximum(saved.sum(axis=0), 0), support(saved, spelling_bits(grammar))
    whole: Floats = (
        company(grammar, parsed, np.arange(0), jobs).wholeness if parsed else np.full(len(bits), np.nan)
    )

    def entry(number: int, id: str | None) -> Entry:
        share = None if np.isnan(whole[number]) else round(float(whole[number]), 2)
        examples = [example for example, _ in shown[number].most_common(_EXAMPLES)]
        counts = (int(matches[number]), int(uses[number]), round(bits[number]))
        found = Entry(*counts, share, examples, round(float(firmness[number]), 2))
        return found.after(earlier[id]) if earlier and id else found

    entries = [entry(number, c.id) for number, c in enumerate(grammar.constructions)]
    order = ranked(
        grammar, np.array([e.bits for e in entries], float), np.array([e.whole or 0.0 for e in entries])
    )
    return Constructicon(grammar.select(order), [entries[number] for number in order])


def _tallies(grammar: Grammar, corpus: Corpus, jobs: Jobs) -> tuple[Floats, Floats, Floats]:
    """The census of a corpus. The bits saved have a row for each block of documents."""
    text, blocks = Text.of(corpus, grammar.lexicon), blocks_of(corpus)
    runs = list(pairwise(np.union1d(blocks, np.ravel(text.shards())).tolist()))
    counts, saved = (
        np.zeros((2, len(grammar.constructions))),
        np.zeros((len(blocks) - 1, len(grammar.constructions))),
    )
    parts = track(
        grammar.spread(
            partial(_census, grammar.cheapest, Weights.of(grammar.code, FINAL_SHARPNESS)), text, jobs, runs
        ),
        "Counting constructs",
        len(runs),
    )
    for part, (first, _) in zip(parts, runs, strict=True):
        counts += part[:2]
        saved[np.searchsorted(blocks, first, side="right") - 1] += part[2]
    return counts[0], counts[1], saved


def _census(sharpest: Weights, softer: Weights, lattice: Lattice) -> Floats:
    """For each construction: its constructs, those that are used, and the bits that it saves."""
    found = np.bincount(lattice.constructions[lattice.distinct()], minlength=len(softer.constructions))
    cheapest, soft = analyse(lattice, sharpest).choices, analyse(lattice, softer).choices
    return np.stack([found, cheapest.uses.sum(axis=1), savings(soft.uses, soft.losses)])


def _examples(grammar: Grammar, corpus: Corpus, jobs: Jobs) -> list[Counter[str]]:
    speller, weights, text = Speller(corpus), grammar.cheapest, Text.of(corpus, grammar.lexicon)

    def work(lattice: Lattice, offset: int) -> tuple[Ints, list[str]]:
        shown: Ints
        if lattice.headed:  # the published objective pays for every construct
            shown = lattice.distinct()[::-1]
        else:
            analysis = analyse(lattice, weights)
            shown = np.flatnonzero(analysis.pieces + analysis.fillers)[::-1]
        return lattice.constructions[shown], speller.spans(
            lattice.starts[shown] + offset, lattice.ends[shown] + offset
        )

    examples = [Counter[str]() for _ in grammar.constructions]
    for numbers, texts in track(grammar.map(work, text, jobs), "Collecting examples", len(text.shards())):
        for number, example in zip(numbers.tolist(), texts, strict=True):
            examples[number][example] += 1
    return examples
