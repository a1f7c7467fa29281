"""Finding a pattern's hits: rows of positions, with the start and then the end of each slot.

Conditions on tokens are looked up in whole arrays, which leaves few sentences. The grammar's matcher then
finds any constituents in those alone.
"""

from dataclasses import replace
from functools import cache, partial, reduce

import numpy as np

from colligate.analysis.study import Study
from colligate.base.arrays import Bools, Ints, offsets_of, ranges, rows_of, shards
from colligate.base.spool import piece
from colligate.base.threads import map_shards
from colligate.grammar.construction import (
    LEVELS,
    LONGEST_FILLER,
    Category,
    Construction,
    Domain,
    Tag,
    WordClass,
    Words,
)
from colligate.grammar.constructs import Constructs, Finder
from colligate.grammar.grammar import Grammar
from colligate.grammar.pattern import Condition, Pattern, Run, Spelling, Whole
from colligate.grammar.text import Text

_SHARD_TOKENS = 1 << 17


def find_hits(study: Study, pattern: Pattern) -> Ints:
    """One hit for each stretch of text that fits, in order. Hits may overlap."""
    search = _Search(study, pattern)
    parts = map_shards(search.hits, shards(study.corpus.sentence_offsets, _SHARD_TOKENS), study.jobs)
    return np.concatenate([np.zeros((0, len(pattern.slots) + 1), np.int64), *parts])


def lookup(study: Study, condition: Condition) -> tuple[Bools, Ints]:
    """A column of the corpus, after which of its values meet the condition."""
    corpus, lexicon = study.corpus, study.grammar.lexicon
    match condition:
        case Spelling(form, of_lemma):
            words, table, column = study.spellings(of_lemma)
            fits = map(form.__eq__, words) if isinstance(form, str) else map(bool, map(form.match, words))
            return np.fromiter(fits, bool, len(words))[table], column
        case Tag(name):
            return np.array([value == name for value in corpus.layers["tag"][0]]), corpus.layers["tag"][1]
        case WordClass(number):
            return (lexicon.classes == number).any(axis=1)[study.word_ids], corpus.tokens
        case Domain(number):
            assert lexicon.domains
            return (lexicon.domains.of_words == number)[study.word_ids], corpus.tokens


def _is_headed(grammar: Grammar, construction: Construction) -> bool:
    """Whether it is the matcher's alone, since a headed grammar's tags also take constituents.

    Such a grammar sees no punctuation and nothing inside an idiom, so queries for those are not its own.
    """
    if not grammar.labels.headed or construction in grammar.constructions:
        return grammar.labels.headed
    lexicon, slots = grammar.lexicon, construction.slots
    words = [word for slot in slots if isinstance(slot, Words) for word in slot.words]
    seen = {
        slot for slot, barred in zip(grammar.labels.slots, grammar.labels.barriers, strict=True) if not barred
    }
    coarse = set() if lexicon.tags else set(lexicon.classes[:, 0].tolist())
    return (
        construction.level == "full"
        and not any(map(lexicon.orthography.is_punctuation, words))
        and all(
            slot.number in coarse if isinstance(slot, WordClass) else isinstance(slot, Words) or slot in seen
            for slot in slots
        )
    )


class _Search:
    def __init__(self, study: Study, pattern: Pattern) -> None:
        self._study, self._pattern, grammar = study, pattern, study.grammar
        options = [option for slot in pattern.slots for option in slot.options]
        conditions = {c for run in options if isinstance(run, Run) for token in run.tokens for c in token}
        self._lookups = {condition: lookup(study, condition) for condition in conditions}
        self._matchers = {
            whole: _Matcher(
                study, [grammar.constructions[number] for number in whole.constructions], whole.as_category
            )
            for whole in options
            if isinstance(whole, Whole)
        }
        own = pattern.construction
        self._own = _Matcher(study, [own]) if own and _is_headed(grammar, own) else None

    def hits(self, shard: tuple[int, int]) -> Ints:
        offsets = self._study.corpus.sentence_offsets[shard[0] : shard[1] + 1]
        span, inner = slice(offsets[0], offsets[-1]), offsets - offsets[0]

        @cache
        def meets(token: tuple[Condition, ...]) -> Bools:
            masks = (table[piece(column, span)] for table, column in map(self._lookups.get, token))  # type: ignore[misc]
            return reduce(np.logical_and, masks) if token else np.ones(inner[-1], bool)

        possible = np.ones(len(inner) - 1, bool)
        for slot in self._pattern.slots:
            firsts = [run.tokens[0] for run in slot.options if isinstance(run, Run) and run.tokens]
            if (
                len(firsts) == len(slot.options)
                and all(firsts)
                and (not self._own or isinstance(slot.plain, Words))
            ):
                possible &= np.logical_or.reduceat(reduce(np.logical_or, map(meets, firsts)), inner[:-1])
        starts, ends = inner[:-1][possible], inner[1:][possible]
        places, lengths = ranges(starts, ends), ends - starts
        constructs = partial(_Matcher.constructs, positions=places + offsets[0], offsets=offsets_of(lengths))
        if self._own:
            found = constructs(self._own)
            rows = np.column_stack([found.starts, found.slot_ends.reshape(-1, len(self._pattern.slots))])
            return rows + (places - np.arange(len(places)))[found.starts, None] + offsets[0]

        rows, stops = places[:, None], np.repeat(ends, lengths)
        for slot in self._pattern.slots:
            parts: list[tuple[Ints, Ints]] = []
            for option in slot.options:
                if isinstance(option, Run):
                    kept = np.flatnonzero(rows[:, -1] + len(option.tokens) <= stops)
                    for step, token in enumerate(option.tokens):
                        kept = kept[meets(token)[rows[kept, -1] + step]] if token else kept
                    parts.append((kept, rows[kept, -1] + len(option.tokens)))
                else:
                    found = constructs(self._matchers[option])
                    first, last = (
                        np.searchsorted(places[found.starts], rows[:, -1], side) for side in ("left", "right")
                    )
                    last = np.where(rows[:, -1] < stops, last, first)
                    parts.append(
                        (rows_of(offsets_of(last - first)), places[found.ends - 1][ranges(first, last)] + 1)
                    )
            kept, reached = map(np.concatenate, zip(*parts, strict=True))
            # Of the ways to one end from one start, the earliest option counts.
            unique = np.unique(rows[kept, 0] << 32 | reached, return_index=True)[1]
            rows, stops = np.column_stack([rows[kept[unique]], reached[unique]]), stops[kept[unique]]
        return rows + offsets[0]


class _Matcher:
    """For some constructions, with only the part of the grammar that fills their slots."""

    def __init__(self, study: Study, wanted: list[Construction], as_category: bool = False) -> None:
        grammar, slots = study.grammar, {slot for construction in wanted for slot in construction.slots}
        level = max(LEVELS.index(construction.level) for construction in wanted)
        inner, members = set[int](), [c for c in grammar.constructions if c.category is not None]
        while more := {slot.number for slot in slots if isinstance(slot, Category)} - inner:
            inner |= more
            slots |= {slot for c in members if c.category in more for slot in c.slots}
        needed = [
            c
            for c in grammar.constructions
            if c.category in inner or (c.head and LEVELS.index(c.level) <= level)
        ]
        known = list(dict.fromkeys([*wanted, *needed]))
        lexicon = grammar.lexicon.with_words(
            word for slot in slots if isinstance(slot, Words) for word in slot.words
        )
        labels = replace(grammar.labels, lexicon=lexicon)
        self._finder, self._count = Finder(Grammar(labels, known, grammar.counts), best=False), len(wanted)
        lengths = np.diff(self._finder.matcher.paths.offsets)
        self._longest = np.maximum(lengths, LONGEST_FILLER if as_category else len(study.corpus.tokens))
        corpus = study.corpus
        self._words = (
            study.word_ids
            if len(lexicon.words) == len(grammar.lexicon.words)
            else lexicon.encode(corpus.forms)
        )
        self._tokens, self._tags = (
            corpus.tokens,
            corpus.layer("tag", lexicon.tag_names) if lexicon.tags else None,
        )

    def constructs(self, positions: Ints, offsets: Ints) -> Constructs:
        """In the sentences made of these positions, and counted along them."""
        tags = None if self._tags is None else piece(self._tags, positions)
        lattice = self._finder.matcher.lattice(
            Text(self._words[piece(self._tokens, positions)], offsets, tags)
        )
        found = self._finder.constructs(lattice)
        kept = np.flatnonzero(
            (found.constructions < self._count)
            & (found.ends - found.starts <= self._longest[found.constructions])
        )
        first, last = found.slot_offsets[kept], found.slot_offsets[kept + 1]
        return Constructs(
            found.constructions[kept],
            found.starts[kept],
            found.ends[kept],
            offsets_of(last - first),
            found.slot_ends[ranges(first, last)],
        )
