"""Spans as text again: their tokens as they were written, with any white space as one space."""

import numpy as np

from colligate.base.arrays import Bools, Ints, offsets_of
from colligate.base.kernels import kernel
from colligate.corpus.corpus import Corpus

BETWEEN = " | "
_BETWEEN = np.frombuffer(BETWEEN.encode(), np.uint8)
_SPACE, _LINE_FEED = b" \n"


class Speller:
    def __init__(self, corpus: Corpus) -> None:
        forms = [form.encode() for form in corpus.forms]
        self._bytes = np.frombuffer(b"".join(forms), np.uint8)
        self._form_offsets = offsets_of([len(form) for form in forms])
        self._tokens = corpus.tokens
        self._spaced = corpus.char_starts != np.roll(corpus.char_ends, 1)

    def spans(self, starts: Ints, ends: Ints) -> list[str]:
        return self.parts(starts, np.arange(len(starts) + 1), ends)

    def parts(self, starts: Ints, part_offsets: Ints, part_ends: Ints) -> list[str]:
        """Spans that are cut into parts, with `BETWEEN` at each cut. `part_ends` has a ragged row a span."""
        spans = (np.ascontiguousarray(array, np.int64) for array in (starts, part_offsets, part_ends))
        lines = _spell(self._bytes, self._form_offsets, self._tokens, self._spaced, *spans)
        return lines.tobytes().decode().split("\n")[:-1]


@kernel
def _spell(
    pool: Ints,
    form_offsets: Ints,
    tokens: Ints,
    spaced: Bools,
    starts: Ints,
    part_offsets: Ints,
    part_ends: Ints,
) -> Ints:
    """A line of UTF-8 for each span. No token holds a line feed."""
    size = 0
    for span in range(len(starts)):
        for position in range(starts[span], part_ends[part_offsets[span + 1] - 1]):
            size += form_offsets[tokens[position] + 1] - form_offsets[tokens[position]] + len(_BETWEEN)
    out, n = np.empty(size, np.uint8), 0
    for span in range(len(starts)):
        part = part_offsets[span]
        for position in range(starts[span], part_ends[part_offsets[span + 1] - 1]):
            if position == part_ends[part]:
                part += 1
                for byte in _BETWEEN:
                    out[n] = byte
                    n += 1
            elif position > starts[span] and spaced[position]:
                out[n] = _SPACE
                n += 1
            for i in range(form_offsets[tokens[position]], form_offsets[tokens[position] + 1]):
                out[n] = pool[i]
                n += 1
        out[n] = _LINE_FEED
        n += 1
    return out[:n]
