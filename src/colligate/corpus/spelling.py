"""Spans as text again: their tokens as they were written, with any white space as one space."""

import numpy as np

from colligate.base.arrays import Ints
from colligate.base.columns import Strings
from colligate.base.kernels import kernel
from colligate.corpus.corpus import Corpus

BETWEEN = " | "
_BETWEEN = np.frombuffer(BETWEEN.encode(), np.uint8)
_SPACE = ord(" ")


class Speller:
    def __init__(self, corpus: Corpus) -> None:
        self._forms = Strings.of(corpus.forms)
        self._tokens = (corpus.tokens, corpus.char_starts, corpus.char_ends)

    def spans(self, starts: Ints, ends: Ints) -> list[str]:
        return self.column(starts, ends).decoded()

    def column(self, starts: Ints, ends: Ints, cuts: Ints | None = None) -> Strings:
        """With `cuts`, each span has a ragged row of `ends`, and `BETWEEN` stands at all but its last."""
        cuts = np.arange(len(starts) + 1) if cuts is None else cuts
        spans = (np.ascontiguousarray(array, np.int64) for array in (starts, cuts, ends))
        return Strings(*_spell(self._forms.pool, self._forms.offsets, *self._tokens, *spans))


@kernel
def _spell(
    pool: Ints,
    form_offsets: Ints,
    tokens: Ints,
    char_starts: Ints,
    char_ends: Ints,
    starts: Ints,
    part_offsets: Ints,
    part_ends: Ints,
) -> tuple[Ints, Ints]:
    size = 0
    for span in range(len(starts)):
        for position in range(starts[span], part_ends[part_offsets[span + 1] - 1]):
            size += form_offsets[tokens[position] + 1] - form_offsets[tokens[position]] + len(_BETWEEN)
    out, offsets, n = np.empty(size, np.uint8), np.zeros(len(starts) + 1, np.int64), 0
    for span in range(len(starts)):
        part = part_offsets[span]
        for position in range(starts[span], part_ends[part_offsets[span + 1] - 1]):
            if position == part_ends[part]:
                part += 1
                for byte in _BETWEEN:
                    out[n] = byte
                    n += 1
            elif position > starts[span] and char_starts[position] != char_ends[position - 1]:
                out[n] = _SPACE
                n += 1
            for i in range(form_offsets[tokens[position]], form_offsets[tokens[position] + 1]):
                out[n] = pool[i]
                n += 1
        offsets[span + 1] = n
    return out[:n], offsets
