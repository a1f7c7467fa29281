"""Sparse matrices of how often each construction occurs in each document, or in each sample of one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from pandas import DataFrame, Index, SparseDtype, factorize
from pandas.arrays import SparseArray
from scipy.sparse import coo_array, csr_array

from colligate.analysis.study import Study
from colligate.base.arrays import Ints, offsets_of, ranges, scrambled, span_keys
from colligate.base.errors import InputError, check_choice
from colligate.base.progress import log, track
from colligate.base.spool import piece
from colligate.base.tables import Table, table
from colligate.base.threads import spread
from colligate.corpus.joining import unique_names
from colligate.corpus.tables import metadata_columns
from colligate.grammar.constructs import Finder
from colligate.grammar.text import SHARDS_A_TASK, Text
from colligate.lexicon.lexicon import RARE

_PENDING = 1 << 21


@dataclass(frozen=True, eq=False, repr=False)
class Features:
    matrix: Any
    """A SciPy CSR array: (rows, constructions)."""
    ids: Sequence[str]
    rows: Table
    """`doc`, any `sample`, `tokens`, the shares that are `unknown` and `covered`, and the metadata."""
    documents: Ints
    """The number of each row's document."""

    def summed(self, groups: Sequence[int]) -> "Features":
        """Each column is added to the one that `groups` names for it."""
        kept, columns = np.unique(np.array(groups, np.int64), return_inverse=True)
        members = coo_array(
            (np.ones(len(groups), self.matrix.dtype), (np.arange(len(groups)), columns)),
            (len(groups), len(kept)),
        )
        return replace(self, matrix=(self.matrix @ members).tocsr(), ids=[self.ids[n] for n in kept.tolist()])

    def relative(self) -> "Features":
        """Counts divided by tokens. An empty document's row stays zero."""
        scale = 1 / np.maximum(self.rows["tokens"].to_numpy(), 1)
        return replace(self, matrix=csr_array(self.matrix.multiply(scale[:, None])))

    def frame(self) -> Table:
        """Sparse, and indexed by `doc` and any `sample`."""
        columns, kind = self.matrix.tocsc(), SparseDtype(self.matrix.dtype, 0)

        def column(span: tuple[int, int]) -> Any:
            values = np.zeros(columns.shape[0], columns.dtype)
            values[columns.indices[slice(*span)]] = columns.data[slice(*span)]
            return SparseArray(values, dtype=kind)

        arrays = map(column, pairwise(columns.indptr.tolist()))
        index = self.rows.set_index(["doc", "sample"] if self.rows.columns[1] == "sample" else "doc").index
        return DataFrame(dict(zip(self.ids, arrays, strict=True)), index=index)


def count_features(
    study: Study, ids: Sequence[str], counts: str = "tokens", sample: int | None = None, best: bool = False
) -> Features:
    """`types` are distinct runs of folded words. A construct across two samples is in neither."""
    check_choice("counts", counts, ("tokens", "types"))
    corpus, text = study.corpus, Text.of(study.corpus, study.grammar.lexicon)
    documents, starts, ends = _rows(study, sample)
    _, folded, tokens = study.spellings() if counts == "types" else ([], None, corpus.tokens)

    def shards() -> Iterator[tuple[Text, Ints | None, int, Ints, Ints]]:
        for first, last in text.shards():
            start, end = corpus.sentence_offsets[[first, last]]
            low, high = np.searchsorted(ends, start, "right"), np.searchsorted(starts, end)
            words = None if folded is None else folded[piece(tokens, slice(start, end))]
            yield text.part(first, last), words, int(low), starts[low:high] - start, ends[low:high] - start

    tallies, cells, pending = (
        np.zeros((len(starts), 2)),
        list[Ints](),
        list[Ints]([np.zeros((0, 3), np.int64)]),
    )
    work = partial(_count, Finder(study.grammar, best))
    for low, found, tally in track(
        spread(work, shards(), study.jobs, SHARDS_A_TASK), "Counting constructs", len(text.shards())
    ):
        tallies[low : low + len(tally)] += tally
        pending.append(found)
        if sum(map(len, pending[1:])) > max(_PENDING, len(pending[0])):
            merged = _merged(np.concatenate(pending), counts)
            cells.append(_totals(merged[merged[:, 0] < low], counts))
            pending = [merged[merged[:, 0] >= low]]
    rows, columns, values = np.concatenate(
        [*cells, _totals(_merged(np.concatenate(pending), counts), counts)]
    ).T
    matrix = coo_array(
        (values, (rows.astype(np.int32), columns.astype(np.int32))), shape=(len(starts), len(ids))
    ).tocsr()

    own: dict[str, Any] = {"doc": np.array(corpus.documents, object)[documents]}
    own |= {"sample": np.arange(len(starts)) - np.searchsorted(documents, documents) + 1} if sample else {}
    shares = tallies / np.where(ends > starts, ends - starts, np.nan)[:, None]
    own |= {"tokens": ends - starts, "unknown": shares[:, 0], "covered": shares[:, 1]}
    metadata = metadata_columns(corpus, documents)
    names = unique_names([*own, *metadata])
    log.info(
        "Constructs cover %.1f%% of the tokens.", 100 * tallies[:, 1].sum() / max((ends - starts).sum(), 1)
    )
    return Features(
        matrix, ids, table(dict(zip(names, [*own.values(), *metadata.values()], strict=True))), documents
    )


def _rows(study: Study, sample: int | None) -> tuple[Ints, Ints, Ints]:
    """Each row's document, start and end."""
    sizes = study.corpus.document_sizes
    edges = offsets_of(sizes)
    if sample is None:
        return np.arange(len(sizes)), edges[:-1], edges[1:]
    if sample < 1 or not (sizes >= sample).any():
        raise InputError(
            f"sample is {sample}; use 1 to {sizes.max(initial=1):,}, the tokens of the longest document."
        )
    documents = np.repeat(np.arange(len(sizes)), sizes // sample)
    starts = edges[documents] + sample * ranges(0 * sizes, sizes // sample)
    log.info(
        "%s tokens are left over after the samples, and %s documents are too short for one.",
        f"{(sizes % sample).sum():,}",
        f"{np.count_nonzero(sizes < sample):,}",
    )
    return documents, starts, starts + sample


def _count(finder: Finder, shard: tuple[Text, Ints | None, int, Ints, Ints]) -> tuple[int, Ints, Ints]:
    """The first row; (row, construction, count or type); and each row's unknown and covered tokens."""
    text, words, low, starts, ends = shard
    lattice, n = finder.matcher.lattice(text), len(text.words)
    chosen, places = finder.chosen(lattice)[0], np.arange(n)
    first, last = lattice.starts[chosen], lattice.ends[chosen]
    rows = np.searchsorted(ends, places, "right")
    limits = np.where(np.append(starts, n)[rows] <= places, np.append(ends, 0)[rows], 0)
    inside = last <= limits[first]
    chosen, first, last = chosen[inside], first[inside], last[inside]
    third = np.ones(len(first), np.int64) if words is None else span_keys(words, first, last).view(np.int64)
    cells = np.column_stack([rows[first] + low, lattice.constructions[chosen], third])
    covered = np.cumsum(np.bincount(first, minlength=n + 1) - np.bincount(last, minlength=n + 1))[:-1] > 0
    sums = [offsets_of(mask) for mask in (text.words == RARE, covered)]
    tally = np.column_stack([total[np.clip(ends, 0, n)] - total[np.clip(starts, 0, n)] for total in sums])
    return low, _merged(cells, "tokens" if words is None else "types"), tally


def _merged(cells: Ints, counts: str) -> Ints:
    """Counts are summed, and types are each kept once."""
    if counts == "tokens":
        same, keys = factorize(cells[:, 0] << 32 | cells[:, 1])
        return np.column_stack(
            [keys >> 32, keys & 0xFFFFFFFF, np.bincount(same, cells[:, 2]).astype(np.int64)]
        )
    hashes = scrambled((cells[:, 0] << 32 | cells[:, 1]).view(np.uint64)) + cells[:, 2].view(np.uint64)
    return cells[~Index(hashes).duplicated()]


def _totals(cells: Ints, counts: str) -> Ints:
    return (
        cells
        if counts == "tokens"
        else _merged(np.column_stack([cells[:, :2], np.ones(len(cells), np.int64)]), "tokens")
    )
