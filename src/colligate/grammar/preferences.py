"""What each slot prefers among its fillers, beyond what their class or category does.

The counts are discounted as by Kneser and Ney (1995). What a word gives up goes to its fine class in the
same slot, and what that gives up is left to the distribution that all slots of the kind share.
"""

from typing import NamedTuple

import numpy as np

from colligate.base.arrays import Floats, Ints
from colligate.base.hashing import find_row, hash_table
from colligate.base.kernels import kernel
from colligate.grammar.labels import Labels

_DISCOUNT = 1.0
"""Each filler gives up one use, so that no word of the text can vouch for itself."""
_LEAST = 0.1


class Preferences(NamedTuple):
    hosts: Ints
    places: Ints
    """Along the host's path."""
    fillers: Ints
    """The label of a word or a fine class or, counting on after the labels, the number of a construction."""
    counts: Floats
    """Less the discount."""

    @classmethod
    def none(cls) -> "Preferences":
        return cls(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0))

    def renumbered(self, constructions: Ints, labels: Ints, n_labels: int) -> "Preferences":
        """By the new number of each construction, or -1, and of each label."""
        fillers = np.append(labels, np.where(constructions < 0, -1, n_labels + constructions))[self.fillers]
        hosts = constructions[self.hosts]
        kept = (hosts >= 0) & (fillers >= 0)
        return Preferences(hosts[kept], self.places[kept], fillers[kept], self.counts[kept])

    def plus(self, other: "Preferences") -> "Preferences":
        hosts, places, fillers = np.concatenate([self[:3], other[:3]], axis=1)
        counts = np.append(self.counts, other.counts)
        keys = (hosts << 8 | places) << 32 | fillers
        _, firsts, same = np.unique(keys, return_index=True, return_inverse=True)
        return Preferences(
            hosts[firsts], places[firsts], fillers[firsts], np.bincount(same, counts).astype(float)
        )


class Tally:
    """Sums the uses of each filler in each slot, by keys of `slot << 32 | filler`."""

    def __init__(self) -> None:
        self._table: Ints = np.full((1, 2), -1, np.int64)
        self._size = 0

    def add(self, keys: Ints, counts: Floats) -> None:
        if 2 * (self._size + len(keys)) >= len(self._table):
            known, sums = self._rows()
            self._table = hash_table(known, sums.view(np.int64), self._size + len(keys))
        self._size += _add(self._table, self._table.view(float), keys, counts)

    def preferences(self, labels: Labels, first_slots: Ints) -> Preferences:
        """`first_slots` number the steps of all paths."""
        keys, counts = self._rows()
        is_word, fine, classes = keys & 0xFFFFFFFF < labels.first_class, labels.of_words[:, 2], Tally()
        words = keys[is_word] & 0xFFFFFFFF
        classes.add(keys[is_word] - words + fine[words], np.minimum(counts[is_word], _DISCOUNT))
        more_keys, more_counts = classes._rows()
        keys, counts = np.append(keys, more_keys), np.append(counts, more_counts)
        kept = np.flatnonzero(counts > _DISCOUNT + _LEAST)
        kept = kept[np.argsort(keys[kept])]
        slots = keys[kept] >> 32
        hosts = np.searchsorted(first_slots, slots, side="right") - 1
        return Preferences(
            hosts, slots - first_slots[hosts], keys[kept] & 0xFFFFFFFF, counts[kept] - _DISCOUNT
        )

    def _rows(self) -> tuple[Ints, Floats]:
        rows = self._table.take(np.flatnonzero(self._table[:, 0] >= 0), axis=0)
        return rows[:, 0].copy(), rows.view(float)[:, 1].copy()


@kernel
def _add(table: Ints, sums: Floats, keys: Ints, counts: Floats) -> int:
    """`sums` is `table`, seen as floats. Returns how many keys are new."""
    new = 0
    for k in range(len(keys)):
        row = find_row(table, keys[k])
        if table[row, 0] < 0:
            table[row, 0], sums[row, 1] = keys[k], 0.0
            new += 1
        sums[row, 1] += counts[k]
    return new
