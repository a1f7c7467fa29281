"""How far two grammars agree, judged by what they match in one text, so that their classes may differ."""

import numpy as np
from scipy.sparse import csr_array

from colligate.base.arrays import Floats, Ints
from colligate.base.errors import InputError
from colligate.base.progress import track
from colligate.base.tables import Table, table
from colligate.base.threads import Jobs, map_shards
from colligate.grammar.analysis import analyse
from colligate.grammar.constructicon import Constructicon
from colligate.grammar.grammar import Grammar
from colligate.grammar.text import Text

_SIDES = ("first", "second")


def counterparts(pair: tuple[Constructicon, Constructicon], texts: tuple[Text, Text], jobs: Jobs) -> Table:
    """A row for each construction of either grammar that is used, with the other's closest."""
    from pandas import concat

    def work(shard: tuple[int, int]) -> tuple[csr_array, Floats, Floats]:
        (keys, numbers, tallies), (other_keys, other_numbers, other_tallies) = (
            _constructs(side.grammar, text.part(*shard)) for side, text in zip(pair, texts, strict=True)
        )
        spans, rows = np.unique(np.append(keys, other_keys), return_inverse=True)
        first = csr_array((np.ones(len(keys)), (numbers, rows[: len(keys)])), (sizes[0], len(spans)))
        second = csr_array(
            (np.ones(len(other_keys)), (rows[len(keys) :], other_numbers)), (len(spans), sizes[1])
        )
        return first @ second, tallies, other_tallies

    sizes, shards = [len(side.entries) for side in pair], texts[0].shards()
    shared, tallies = csr_array(tuple(sizes)), [np.zeros((2, size)) for size in sizes]
    for both, *more in track(map_shards(work, shards, jobs), "Comparing", len(shards)):
        shared, tallies = shared + both, list(map(np.add, tallies, more))
    if not any(uses.any() for _, uses in tallies):
        raise InputError("neither grammar has a use in this text; give more, in the models' language.")
    shared = shared.tocoo()
    overlaps = shared.data / (tallies[0][0][shared.row] + tallies[1][0][shared.col] - shared.data)

    def rows(side: int) -> Table:
        own, other, (counts, uses) = pair[side], pair[1 - side], tallies[side]
        order = np.lexsort((shared.coords[1 - side], -overlaps))
        matched, firsts = np.unique(shared.coords[side][order], return_index=True)
        closest, overlap = np.full(sizes[side], -1), np.zeros(sizes[side])
        closest[matched], overlap[matched] = shared.coords[1 - side][order[firsts]], overlaps[order[firsts]]
        found = table(
            {
                "model": _SIDES[side],
                "id": own.ids,
                "construction": own.written,
                "count": counts.astype(np.int64),
                "uses": uses.round().astype(np.int64),
                "closest_id": np.array([*other.ids, ""], object)[closest].tolist(),
                "closest": np.array([*other.written, ""], object)[closest].tolist(),
                "overlap": overlap,
            }
        )
        return found[found["uses"] > 0]

    return concat([rows(0), rows(1)], ignore_index=True)


def summary(rows: Table) -> Table:
    """The mean overlap, weighted by use."""
    groups = {"agreement": rows} | {f"{side}_in_other": rows[rows["model"] == side] for side in _SIDES}
    means = [np.average(g["overlap"], weights=g["uses"]) if len(g) else np.nan for g in groups.values()]
    return table({"measure": list(groups), "value": means})


def _constructs(grammar: Grammar, text: Text) -> tuple[Ints, Ints, Floats]:
    """Each construct's span, as one number, and its construction; and each construction's count and uses."""
    lattice = grammar.matcher.lattice(text)
    found = lattice.distinct()
    numbers, uses = lattice.constructions[found], analyse(lattice, grammar.cheapest).choices.uses
    tallies = np.stack([np.bincount(numbers, minlength=len(uses)), uses.sum(axis=1)])
    return lattice.starts[found].astype(np.int64) << 32 | lattice.ends[found], numbers, tallies
