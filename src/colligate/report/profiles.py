"""What a corpus shows of each construction: its fillers, some examples, and where it is used."""

import math
from collections import Counter
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import coo_array

from colligate.analysis.features import Features
from colligate.analysis.study import Study
from colligate.base.arrays import Ints, offsets_of, ranges, scrambled
from colligate.base.hashing import find_row, hash_table, mixed
from colligate.base.kernels import kernel
from colligate.base.progress import track
from colligate.corpus.joining import short_names
from colligate.corpus.spelling import Speller
from colligate.corpus.tables import metadata_columns
from colligate.grammar.construction import MOST_SLOTS
from colligate.grammar.constructs import Constructs, find_constructs
from colligate.grammar.text import Text

_FILLERS, _EXAMPLES, _CONTEXT = 8, 4, 9
_MOST_FIELDS, _MOST_VALUES, _RANGES, _BARS = 4, 12, 8, 40


class Illustrations(NamedTuple):
    fillers: list[list[list[Any]]]
    """For each construction and slot: its types, and its commonest fillers, each before its percentage."""
    examples: list[list[list[Any]]]
    """For each construction: rows of a document's number, the left context, the fillers, and the right."""


def illustrate(study: Study, with_text: bool) -> Illustrations:
    """Examples are drawn at random. Without text there are none, and fillers are single words."""
    corpus, constructions = study.corpus, study.grammar.constructions
    _, table, tokens = study.spellings()
    words, speller, text = table[tokens], Speller(corpus), Text.of(corpus, study.grammar.lexicon)
    fillers = _Fillers(words)
    drawn: Ints = np.zeros((0, 3 + MOST_SLOTS), np.int64)
    bars = np.full(len(constructions), np.iinfo(np.int64).max)
    for found in track(
        find_constructs(study.grammar, text, False, study.jobs), "Collecting fillers", len(text.shards())
    ):
        fillers.add(found)
        drawn = np.concatenate([drawn, _examples(found, bars)])
        if len(drawn) > 2 * _EXAMPLES * len(constructions):
            drawn = _firsts(drawn, drawn[:, 1], _EXAMPLES)
            lasts = drawn[_EXAMPLES - 1 :][drawn[_EXAMPLES - 1 :, 0] == drawn[: 1 - _EXAMPLES, 0]]
            bars[lasts[:, 0]] = lasts[:, 1]

    rows = fillers.rows[: fillers.size]
    totals, types = (np.bincount(rows[:, 0], w, MOST_SLOTS * len(constructions)) for w in (rows[:, 3], None))
    rows = rows if with_text else rows[rows[:, 2] - rows[:, 1] == 1]
    rows = _firsts(rows, -rows[:, 3], _FILLERS)
    result = Illustrations(
        [
            [[int(types[MOST_SLOTS * n + k])] for k in range(len(c.slots))]
            for n, c in enumerate(constructions)
        ],
        [[] for _ in constructions],
    )
    for (slot, *_, count), filler in zip(rows.tolist(), speller.spans(rows[:, 1], rows[:, 2]), strict=True):
        result.fillers[slot // MOST_SLOTS][slot % MOST_SLOTS] += [
            corpus.orthography.fold(filler),
            round(100 * count / totals[slot]),
        ]
    if not with_text:
        return result

    rows = _firsts(drawn, drawn[:, 1], _EXAMPLES)
    sentences = corpus.sentence_of(rows[:, 2])
    first, last = corpus.sentence_offsets[sentences], corpus.sentence_offsets[sentences + 1]
    edges = np.column_stack(
        [np.maximum(rows[:, 2] - _CONTEXT, first), rows[:, 2:], np.minimum(rows[:, -1] + _CONTEXT, last)]
    )
    inner = np.clip(edges[:, 1:-1], 1, len(tokens) - 1)
    spaced = (corpus.char_starts[inner] != corpus.char_ends[inner - 1]).tolist()
    pieces = zip(*(speller.spans(edges[:, k], edges[:, k + 1]) for k in range(MOST_SLOTS + 2)), strict=True)
    cuts = zip((edges[:, 0] > first).tolist(), (edges[:, -1] < last).tolist(), strict=True)
    documents = corpus.document_of(sentences).tolist()
    for number, document, (left, *parts), gaps, cut in zip(
        rows[:, 0].tolist(), documents, pieces, spaced, cuts, strict=True
    ):
        *inside, right = (" " * gap + part for gap, part in zip(gaps, parts, strict=True))
        shown = inside[: len(constructions[number].slots)]
        result.examples[number].append([document, "… " * cut[0] + left, *shown, right + " …" * cut[1]])
    return result


class _Fillers:
    """Rows of a slot, the start and end of a filler's first use there, and its count."""

    def __init__(self, words: Ints) -> None:
        self._words, self.size = words, 0
        self._table: Ints = np.full((1, 2), -1, np.int64)
        self.rows: Ints = np.zeros((0, 4), np.int32)

    def add(self, found: Constructs) -> None:
        if (needed := self.size + len(found.slot_ends)) > len(self.rows):
            known, numbers = self._table.take(np.flatnonzero(self._table[:, 0] >= 0), axis=0).T.copy()
            self._table, earlier = hash_table(known, numbers, needed), self.rows[: self.size]
            self.rows = np.empty((len(self._table) * 2 // 3, 4), np.int32)
            self.rows[: self.size] = earlier
        keys = _keys(found.constructions, found.starts, found.slot_offsets, found.slot_ends, self._words)
        self.size = _count(keys, self._table, self.rows, self.size)


@kernel
def _keys(constructions: Ints, starts: Ints, slot_offsets: Ints, slot_ends: Ints, words: Ints) -> Ints:
    """For each filler: a hash of its slot and words, its slot, its start and its end."""
    keys = np.empty((len(slot_ends), 4), np.int64)
    for row, start in enumerate(starts):
        for n in range(slot_offsets[row], slot_offsets[row + 1]):
            slot = constructions[row] * MOST_SLOTS + n - slot_offsets[row]
            key = mixed(np.uint64(0), slot)
            for position in range(start, slot_ends[n]):
                key = mixed(key, words[position])
            keys[n, 0], keys[n, 1], keys[n, 2], keys[n, 3] = key >> np.uint64(1), slot, start, slot_ends[n]
            start = slot_ends[n]
    return keys


@kernel
def _count(keys: Ints, table: Ints, rows: Ints, size: int) -> int:
    """Apart from the hashing, so that the processor can wait for many rows of the table at once."""
    for n in range(len(keys)):
        at = find_row(table, keys[n, 0])
        if table[at, 0] < 0:
            table[at, 0], table[at, 1] = keys[n, 0], size
            rows[size, 0], rows[size, 1], rows[size, 2], rows[size, 3] = keys[n, 1], keys[n, 2], keys[n, 3], 0
            size += 1
        rows[table[at, 1], 3] += 1
    return size


def _examples(found: Constructs, bars: Ints) -> Ints:
    """Rows of construction, a lot under its bar, the start, and the slots' ends with the last repeated."""
    lots = scrambled((found.starts << 24 | found.constructions).view(np.uint64)).view(np.int64)
    rows = np.flatnonzero(lots < bars[found.constructions])
    slots = np.minimum(
        found.slot_offsets[rows, None] + np.arange(MOST_SLOTS), found.slot_offsets[rows + 1, None] - 1
    )
    return np.column_stack(
        [found.constructions[rows], lots[rows], found.starts[rows], found.slot_ends[slots]]
    )


def _firsts(rows: Ints, order: Ints, count: int) -> Ints:
    """Of the rows with the same first cell, those that are first in `order`."""
    ranked = np.lexsort((order, rows[:, 0]))
    sizes = np.bincount(rows[:, 0])
    firsts = offsets_of(sizes)[:-1]
    return rows[ranked[ranges(firsts, firsts + np.minimum(sizes, count))]]


def breakdowns(study: Study, features: Features) -> list[tuple[str, list[str], list[list[float]]]]:
    """Ways to part the corpus: a name, the parts' labels, and each construction's rates in 10,000 tokens."""
    corpus, sizes = study.corpus, study.corpus.document_sizes
    ways: dict[str, tuple[list[str], Ints]] = {}
    if (n := len(sizes)) > 1:
        runs = np.arange(n) * min(n, _BARS) // n
        firsts, lasts = (np.searchsorted(runs, np.unique(runs), side) for side in ("left", "right"))
        names = short_names(corpus.documents)
        ways[""] = (
            [
                names[a] if b - a == 1 else f"{names[a]} to {names[b - 1]}"
                for a, b in zip(firsts, lasts, strict=True)
            ],
            runs,
        )
    for field, values in metadata_columns(corpus).items():
        if len(ways) <= _MOST_FIELDS and (way := _grouped(["" if v is None else str(v) for v in values])):
            ways[field] = way
    found = []
    for field, (labels, parts) in ways.items():
        member = coo_array((np.ones(n), (parts, np.arange(n))), shape=(len(labels), n))
        rates = 1e4 * (member @ features.matrix).toarray() / np.maximum(member @ sizes, 1)[:, None]
        found.append((field, labels, [[float(f"{rate:.2g}") for rate in row] for row in rates.T.tolist()]))
    return found


def _grouped(values: list[str]) -> tuple[list[str], Ints] | None:
    """A few distinct values as they are, or many numbers in ranges. Names and ids part nothing."""
    counts = Counter(values)
    if 2 <= len(counts) <= _MOST_VALUES and len(counts) < len(values):
        labels = sorted(counts)
        return [label or "(none)" for label in labels], np.array([labels.index(value) for value in values])
    if len(counts) <= _MOST_VALUES or not all(value.isdecimal() and len(value) == 4 for value in counts):
        return None
    years = np.array(values, int)
    step = math.ceil((np.ptp(years) + 1) / _RANGES / 5) * 5
    starts, parts = np.unique(years // step * step, return_inverse=True)
    return [f"{start}–{start + step - 1}" for start in starts.tolist()], parts
