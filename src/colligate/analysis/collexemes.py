"""Collostructional analysis (Stefanowitsch and Gries): which fillers a slot attracts, and which it repels."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import coo_array

from colligate.analysis import statistics
from colligate.analysis.hits import lookup
from colligate.analysis.measures import Cells, collostruction
from colligate.analysis.study import Study
from colligate.base.arrays import Ints, ranges, rows_of, shards, span_keys
from colligate.base.errors import InputError
from colligate.base.spool import counted, piece
from colligate.base.tables import Table, table
from colligate.grammar.construction import Words
from colligate.grammar.pattern import Pattern, PatternSlot, Run

_METHOD = (
    "G2 has four cells, natural logs and no correction; Fisher is -log10 p, of one tail unless named; "
    "log odds adds 0.5; negative means repelled; DP is over documents; a filler that overlapping hits "
    "share counts once"
)
_SHARD_TOKENS = 1 << 20


class Search(NamedTuple):
    query: str
    pattern: Pattern
    hits: Ints

    def slot(self, wanted: int | str | None) -> int:
        """From 0. By default the first that has a name, or else the first that is not a fixed word."""
        slots, names = self.pattern.slots, self.pattern.names
        if wanted is None:
            return min(range(len(slots)), key=lambda n: (not slots[n].name, _is_fixed(slots[n])))
        numbers = {str(n + 1): n for n in range(len(slots))} | {name: n for n, name in enumerate(names)}
        if str(wanted) not in numbers:
            named = "".join(f", or {slot.name}" for slot in slots if slot.name)
            raise InputError(f"the query {self.query!r} has no slot {wanted}; use 1 to {len(slots)}{named}.")
        return numbers[str(wanted)]

    def spans(self, *slots: int) -> Ints:
        """The distinct ways in which these slots are filled with some token: starts and ends, in turn."""
        spans = self.hits[:, [edge for slot in slots for edge in (slot, slot + 1)]]
        return np.unique(spans[(spans[:, 1::2] > spans[:, ::2]).all(axis=1)], axis=0)


@dataclass(frozen=True, slots=True)
class Collexemes:
    study: Study
    lemmas: bool

    def simple(self, search: Search, slot: int, total: int | None) -> Table:
        """A word that could fill the slot and never does is listed if it was expected there at least once."""
        spans, tokens = search.spans(slot), len(self.study.corpus.tokens)
        keys, fillers, firsts = self._fillers(spans)
        a, total, unit = (
            np.bincount(fillers),
            total or tokens,
            "as given" if total else "tokens with punctuation",
        )
        words, table_of, column = self.study.spellings(self.lemmas)
        counts = np.bincount(table_of, counted(column, len(table_of)), len(words)).astype(np.int64)
        singles = spans[spans[:, 1] - spans[:, 0] == 1, 0]
        absent = self._could_fill(search.pattern.slots[slot]) & (counts * float(len(spans)) >= total)
        absent[table_of[piece(column, singles)]] = False
        everywhere = np.append(self._frequencies(keys, np.diff(spans[firsts])[:, 0]), counts[absent])
        names = [*self._names(spans[firsts]), *(words[word] for word in np.flatnonzero(absent).tolist())]
        a = np.pad(a, (0, len(names) - len(a)))
        cells = (a, everywhere - a, len(spans) - a, total - everywhere - len(spans) + a)
        return self._table({"filler": names}, cells, fillers, spans[:, 0], f"simple; N = {total:,} {unit}")

    def distinctive(self, searches: Sequence[Search], slots: Sequence[int]) -> Table:
        """Attracted means to the first query, and repelled to the second."""
        one, other = (search.spans(slot) for search, slot in zip(searches, slots, strict=True))
        _, fillers, firsts = self._fillers(spans := np.concatenate([one, other]))
        a, b = (np.bincount(part, minlength=len(firsts)) for part in np.split(fillers, [len(one)]))
        prefers = np.where(a * len(other) >= b * len(one), *(search.query for search in searches))
        own = {"filler": self._names(spans[firsts]), "prefers": prefers}
        return self._table(
            own,
            (a, b, len(one) - a, len(other) - b),
            fillers,
            spans[:, 0],
            f"distinctive; N = {len(spans):,} fillers",
        )

    def covarying(self, search: Search, slots: Sequence[int]) -> Table:
        """The rows of the table are the first slot's filler and all others, and the columns the second's."""
        spans = search.spans(*slots)
        left, right = (self._fillers(side)[1] for side in (spans[:, :2], spans[:, 2:]))
        _, firsts, pairs, a = np.unique(
            left << 32 | right, return_index=True, return_inverse=True, return_counts=True
        )
        b, c = (np.bincount(side)[side[firsts]] - a for side in (left, right))
        own = {"filler": self._names(spans[firsts, :2]), "other_filler": self._names(spans[firsts, 2:])}
        return self._table(
            own, (a, b, c, len(spans) - a - b - c), pairs, spans[:, 0], f"covarying; N = {len(spans):,} hits"
        )

    def productivity(self, searches: Sequence[Search]) -> Table:
        """A row for each slot that is not a fixed word. All are also compared at the size of the smallest."""
        slots = [(s, n) for s in searches for n, slot in enumerate(s.pattern.slots) if not _is_fixed(slot)]
        if not slots:
            raise InputError("every slot of the query is a fixed word; open one with *, a tag or a class.")
        spans = [search.spans(slot) for search, slot in slots]
        equal, rows = min(filter(None, map(len, spans)), default=0), []
        for (search, slot), found in zip(slots, spans, strict=True):
            dp, normalised = self._dispersion(np.zeros(len(found), np.int64), found[:, 0], 1)[1:]
            measures = statistics.productivity(np.bincount(self._fillers(found)[1]), equal)
            rows.append(
                {
                    "query": search.query,
                    "slot": search.pattern.names[slot],
                    **measures,
                    "dp": dp[0],
                    "dp_normalised": normalised[0],
                }
            )
        return table({name: [row[name] for row in rows] for name in rows[0]})

    def _table(
        self, own: dict[str, Any], cells: tuple[Ints, ...], rows: Ints, starts: Ints, kind: str
    ) -> Table:
        spread = dict(
            zip(
                ("documents", "dp", "dp_normalised"),
                self._dispersion(rows, starts, len(cells[0])),
                strict=True,
            )
        )
        method = f"{kind}; by {'lemma' if self.lemmas else 'folded word'}; {_METHOD}"
        found = table({**own, **collostruction(Cells(*cells)), **spread, "method": [method] * len(cells[0])})
        return found.sort_values(["g2", "filler"], ascending=[False, True], ignore_index=True)

    def _dispersion(self, rows: Ints, starts: Ints, n: int) -> tuple[Any, Any, Any]:
        corpus = self.study.corpus
        documents = corpus.document_of(corpus.sentence_of(starts))
        counts = coo_array((np.ones(len(rows)), (documents, rows)), shape=(len(corpus.documents), n)).tocsc()
        return np.diff(counts.indptr), *statistics.dispersion(counts, corpus.document_sizes)

    def _ids(self, positions: Ints | slice) -> Ints:
        _, table_of, column = self.study.spellings(self.lemmas)
        return table_of[piece(column, positions)]

    def _fillers(self, spans: Ints) -> tuple[Ints, Ints, Ints]:
        """The distinct fillers' keys, the number of each span's filler, and a span of each filler."""
        widths = spans[:, 1] - spans[:, 0]
        ends = np.cumsum(widths)
        keys = span_keys(self._ids(ranges(spans[:, 0], spans[:, 1])), ends - widths, ends)
        keys, firsts, fillers = np.unique(keys, return_index=True, return_inverse=True)
        return keys, fillers, firsts

    def _names(self, spans: Ints) -> list[str]:
        words, ids = (
            self.study.spellings(self.lemmas)[0],
            iter(self._ids(ranges(spans[:, 0], spans[:, 1])).tolist()),
        )
        return [" ".join(words[next(ids)] for _ in range(end - start)) for start, end in spans.tolist()]

    def _frequencies(self, keys: Ints, widths: Ints) -> Ints:
        """How often each run of words occurs anywhere inside a sentence."""
        counts, offsets = np.zeros(len(keys), np.int64), self.study.corpus.sentence_offsets
        for first, last in shards(offsets, _SHARD_TOKENS):
            ids, inner = (
                self._ids(slice(offsets[first], offsets[last])),
                offsets[first : last + 1] - offsets[first],
            )
            room = inner[1:][rows_of(inner)] - np.arange(len(ids))
            for width in np.unique(widths):
                starts = np.flatnonzero(room >= width)
                found, sizes = np.unique(span_keys(ids, starts, starts + width), return_counts=True)
                _, mine, theirs = np.intersect1d(keys, found, assume_unique=True, return_indices=True)
                counts[mine] += sizes[theirs]
        return counts

    def _could_fill(self, slot: PatternSlot) -> Any:
        """For each word, whether the slot would take it alone somewhere."""
        fits = np.zeros(len(self.study.spellings(self.lemmas)[0]), bool)
        for run in slot.options:
            if isinstance(run, Run) and len(run.tokens) == 1:
                lookups = [lookup(self.study, condition) for condition in run.tokens[0]]
                for start in range(0, len(self.study.corpus.tokens), _SHARD_TOKENS):
                    ids = self._ids(span := slice(start, start + _SHARD_TOKENS))
                    masks = (values[piece(column, span)] for values, column in lookups)
                    fits[ids[reduce(np.logical_and, masks, np.ones(len(ids), bool))]] = True
        return fits


def _is_fixed(slot: PatternSlot) -> bool:
    return isinstance(slot.plain, Words)
