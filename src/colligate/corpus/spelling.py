"""Spans as text again: their tokens as they were written, with any white space as one space."""

import numpy as np

from colligate.base.arrays import Ints
from colligate.base.columns import Strings
from colligate.base.kernels import kernel
from colligate.corpus.corpus import Corpus

BETWEEN = " | "
_BETWEEN = np.frombuffer(BETWEEN.encode(), np.uint8)
_SPACE, _ONE = ord(" "), np.uint64(1)


class Speller:
    def __init__(self, corpus: Corpus, forms: Strings | None = None) -> None:
        """`forms` stand in for the corpus's, if they are at hand already."""
        self._forms = forms or Strings.of(corpus.forms)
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
        for position in range(np.uint64(starts[span]), np.uint64(part_ends[part_offsets[span + 1] - 1])):
            form = np.uint64(tokens[position])  # unsigned, so that no index is checked
            size += form_offsets[form + _ONE] - form_offsets[form] + len(_BETWEEN)
    out, offsets, n = np.empty(size, np.uint8), np.zeros(len(starts) + 1, np.int64), np.uint64(0)
    for span in range(len(starts)):
        first = np.uint64(starts[span])
        for part in range(part_offsets[span], part_offsets[span + 1]):
            if part > part_offsets[span]:
                for byte in _BETWEEN:
                    out[n], n = byte, n + _ONE
            for position in range(first, np.uint64(part_ends[part])):
                out[n] = _SPACE
                n += np.uint64(position > first and char_starts[position] != char_ends[position - _ONE])
                form = np.uint64(tokens[position])
                for i in range(np.uint64(form_offsets[form]), np.uint64(form_offsets[form + _ONE])):
                    out[n], n = pool[i], n + _ONE
            first = np.uint64(part_ends[part])
        offsets[span + 1] = n
    return out[: np.int64(n)], offsets
