"""A corpus as a parser sees it: words only, with punctuation reduced to what it says about each gap."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from colligate.base.arrays import Floats, Ints, offsets_of
from colligate.corpus.characters import HYPHENS, Orthography
from colligate.corpus.corpus import Corpus
from colligate.parsing.parser import Constituents

# What stands in the gap before a word.
JOIN, SPACE, PAUSE, STOP, EDGE = range(-1, 4)

_STOPS = frozenset(";:?!—–；：？！。")
_DIGITS = re.compile(r"\d+")
_LEAST_WORD_COUNT, _LEAST_ENDING_COUNT, _ENDING = 3, 5, 2


class Words(NamedTuple):
    positions: Ints
    """Where each word is in the corpus."""
    keys: Ints
    gaps: Ints
    """For each word, and for the end of the text, the kind of gap before it."""

    def runs(self, least_gap: int) -> Ints:
        """(runs, 2): the stretches between gaps of this kind or a stronger one."""
        cuts = np.flatnonzero(self.gaps >= least_gap)
        return np.column_stack([cuts[:-1], cuts[1:]])

    def lean(self) -> float:
        """The mean log of how much commoner a clause's first word is than its last.

        It is below 0 where heads come last.
        """
        clauses, log_counts = self.runs(PAUSE), np.log(np.maximum(np.bincount(self.keys), 1))
        firsts, lasts = self.keys[clauses[:, 0]], self.keys[clauses[:, 1] - 1]
        return float((log_counts[firsts] - log_counts[lasts]).sum() / max(len(clauses), 1))

    def in_corpus(self, spans: Ints, confidences: Floats | float = np.nan) -> Constituents:
        """Ranges of words, (spans, 2), as ranges of tokens."""
        order = np.lexsort((-spans[:, 1], spans[:, 0]))
        starts, ends = spans[order].T
        sure = np.broadcast_to(confidences, len(spans))[order]
        return Constituents(self.positions[starts], self.positions[ends - 1] + 1, sure)


def words_of(corpus: Corpus, key: Callable[[str, Orthography], int]) -> Words:
    """`key` numbers a word, with lower numbers for commoner ones."""
    used, tokens = np.unique(corpus.tokens, return_inverse=True)
    forms = [corpus.forms[form] for form in used.tolist()]
    spelling = corpus.orthography
    keys = np.array(
        [-1 if spelling.is_punctuation(form) else key(form, spelling) for form in forms], np.int32
    )[tokens]
    marks = np.array([_gap(form) for form in forms], np.int8)[tokens]
    is_word = keys >= 0
    positions, words_before = np.flatnonzero(is_word), offsets_of(is_word)

    gaps = np.zeros(len(positions) + 1, np.int8)
    np.maximum.at(gaps, words_before[:-1][~is_word], marks[~is_word])
    distances = np.diff(positions)
    gaps[1:-1][(distances > 2) & (gaps[1:-1] == SPACE)] = PAUSE  # `--` and `...`
    hyphen = np.array([form in HYPHENS for form in forms], bool)[tokens[positions[:-1] + 1]]
    tight = corpus.char_starts[positions[1:]] - corpus.char_ends[positions[:-1]] == 1
    gaps[1:-1][hyphen & tight] = JOIN
    gaps[words_before[corpus.sentence_offsets]] = EDGE
    return Words(positions, keys[positions], gaps)


class Keys:
    """What a token counts as: its word, any number alike; or if that is rare, its ending and capital."""

    def __init__(self, names: Sequence[str]) -> None:
        """`names` are ranked by frequency, and include the two that `_choices` ends with."""
        self.names = list(names)
        self._ids = {name: number for number, name in enumerate(names)}
        if not {" ", " A"} <= self._ids.keys():
            raise ValueError("the keys for unknown words are missing")

    @classmethod
    def learn(cls, corpus: Corpus) -> "Keys":
        counts = zip(corpus.forms, corpus.word_counts.tolist(), strict=True)
        left = [(_choices(form, corpus.orthography), count) for form, count in counts if count]
        kept = Counter({" ": 0, " A": 0})
        for level, least in enumerate((_LEAST_WORD_COUNT, _LEAST_ENDING_COUNT, 0)):
            totals = Counter[str]()
            for choices, count in left:
                totals[choices[level]] += count
            kept.update({name: total for name, total in totals.items() if total >= least})
            left = [(choices, count) for choices, count in left if totals[choices[level]] < least]
        return cls(sorted(kept, key=lambda name: (-kept[name], name)))

    def words(self, corpus: Corpus) -> Words:
        return words_of(corpus, self._id)

    def _id(self, form: str, orthography: Orthography) -> int:
        return next(self._ids[name] for name in _choices(form, orthography) if name in self._ids)


def _choices(form: str, orthography: Orthography) -> tuple[str, str, str]:
    """A token's keys, best first. No word starts with a space, so the kinds cannot be confused."""
    word, shape = _DIGITS.sub("0", orthography.fold(form)), " A" if form[0].isupper() else " "
    return word, shape + word[-_ENDING:], shape


def _gap(mark: str) -> int:
    """A lone hyphen may join or part, and a full stop inside a sentence is an abbreviation's."""
    return SPACE if mark in HYPHENS or mark == "." else STOP if mark in _STOPS else PAUSE


def cut_up(words: Words, runs: Ints, longest: int) -> tuple[Ints, Ints]:
    """Halve every run until no piece is over `longest`. Returns the pieces, and the runs that were halved.

    A cut falls at strong punctuation near the middle, or else where a common word follows a rare one.
    """
    fits = runs[:, 1] - runs[:, 0] <= longest
    pieces, halved, waiting = [], [], runs[~fits].tolist()
    while waiting:
        start, end = run = waiting.pop()
        if end - start <= longest:
            pieces.append(run)
            continue
        margin = max((end - start) // 8, 1)
        cuts = np.arange(start + margin, end - margin + 1)
        drop = np.log((words.keys[cuts - 1] + 1) / (words.keys[cuts] + 1))
        off_centre = np.abs(2 * cuts - start - end) / (end - start)
        cut = int(cuts[np.argmax(3 * words.gaps[cuts] + 0.2 * drop - off_centre)])
        halved.append(run)
        waiting += [[start, cut], [cut, end]]
    more, parents = (np.array(rows, np.int64).reshape(-1, 2) for rows in (pieces, halved))
    return np.concatenate([runs[fits], more]), parents
