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
from colligate.grammar.analysis import CHEAPEST, analyse
from colligate.grammar.code import Code
from colligate.grammar.construction import Category, Slot, Words
from colligate.grammar.grammar import Grammar
from colligate.grammar.lattice import Lattice
from colligate.grammar.notation import Notation
from colligate.grammar.selection import FINAL_SHARPNESS, savings, spelling_bits
from colligate.grammar.support import blocks_of, support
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
    grammar: Grammar,
    sample: Corpus,
    parsed: Parsed | None,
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
    whole: Floats = wholeness(grammar, parsed, jobs) if parsed else np.full(len(bits), np.nan)

    def entry(number: int, id: str | None) -> Entry:
        share = None if np.isnan(whole[number]) else round(float(whole[number]), 2)
        examples = [example for example, _ in shown[number].most_common(_EXAMPLES)]
        counts = (int(matches[number]), int(uses[number]), round(bits[number]))
        found = Entry(*counts, share, examples, round(float(firmness[number]), 2))
        return found.after(earlier[id]) if earlier and id else found

    entries = [entry(number, c.id) for number, c in enumerate(grammar.constructions)]
    worth = [
        e.bits * (len(c.slots) - 1) * (_FRAGMENT_WORTH + (e.whole or 0))
        for c, e in zip(grammar.constructions, entries, strict=True)
    ]
    order = np.argsort(-np.array(worth), kind="stable")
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
        grammar.spread(partial(_census, grammar.code), text, jobs, runs), "Counting constructs", len(runs)
    )
    for part, (first, _) in zip(parts, runs, strict=True):
        counts += part[:2]
        saved[np.searchsorted(blocks, first, side="right") - 1] += part[2]
    return counts[0], counts[1], saved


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
