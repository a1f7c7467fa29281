"""Hits as lines of a concordance, with ids by which weeded lines are read back."""

import hashlib
import os
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from colligate.analysis.study import Study
from colligate.base.arrays import Ints, scrambled
from colligate.base.errors import InputError, check_choice
from colligate.base.progress import log, several
from colligate.base.spool import piece
from colligate.base.tables import Table, table
from colligate.corpus.corpus import Corpus
from colligate.corpus.files import READERS
from colligate.corpus.formats.rows import NoTextError, name_key
from colligate.corpus.joining import short_names, unique_names
from colligate.corpus.options import Reading
from colligate.corpus.sources import named_file
from colligate.corpus.spelling import Speller
from colligate.corpus.tables import metadata_columns
from colligate.grammar.pattern import Pattern

Kept: TypeAlias = "str | os.PathLike[str] | Table"

_VERDICTS = dict.fromkeys(("1", "1.0", "y", "yes", "true"), True) | dict.fromkeys(
    ("0", "0.0", "n", "no", "false"), False
)


def concordance(
    study: Study, pattern: Pattern, hits: Ints, context: int, sort: str | None, top: int | None
) -> Table:
    """`left` and `right` hold up to `context` tokens of the same document."""
    corpus, hits = study.corpus, hits if sort else hits[:top]
    speller, starts, ends = Speller(corpus), hits[:, 0], hits[:, -1]
    sentences = corpus.sentence_of(starts)
    documents, edges = corpus.document_of(sentences), corpus.sentence_offsets[corpus.document_offsets]
    befores = np.maximum(starts - context, edges[documents])
    own = {
        "doc": np.array(corpus.documents, object)[documents],
        "left": speller.spans(befores, starts),
        "match": speller.spans(starts, ends),
        "right": speller.spans(ends, np.minimum(ends + context, edges[documents + 1])),
        "hit": hit_ids(corpus, hits),
        "sentence": sentences,
        "start": starts - corpus.sentence_offsets[sentences],
        "end": ends - corpus.sentence_offsets[sentences],
        "char_start": piece(corpus.char_starts, starts),
        "char_end": piece(corpus.char_ends, ends - 1),
    }
    fillers = [speller.spans(hits[:, n], hits[:, n + 1]) for n in range(len(pattern.slots))]
    metadata = metadata_columns(corpus, documents)
    names = unique_names([*own, *pattern.names, *metadata])
    rows = table(dict(zip(names, [*own.values(), *fillers, *metadata.values()], strict=True)))
    if sort is None:
        return rows
    fold, numbered = corpus.orthography.fold, {str(n + 1): names[len(own) + n] for n in range(len(fillers))}
    check_choice("sort", sort := numbered.get(sort, sort), names)
    keys: list[list[Any]]
    if sort == "left":  # from the nearest word outwards
        keys = [
            [fold(word) for word in reversed(corpus.words(*span))]
            for span in zip(befores.tolist(), starts.tolist(), strict=True)
        ]
    else:
        keys = [
            [cell if isinstance(cell, int) and rows[sort].dtype.kind == "i" else fold(str(cell))]
            for cell in rows[sort].tolist()
        ]
    return rows.iloc[sorted(range(len(rows)), key=keys.__getitem__)[:top]].reset_index(drop=True)


def hit_ids(corpus: Corpus, hits: Ints) -> list[str]:
    """From the document's name within its folder and the hit's characters, so that it survives a move."""
    short = short_names(corpus.documents)
    used, documents = np.unique(corpus.document_of(corpus.sentence_of(hits[:, 0])), return_inverse=True)
    names = (short[number].encode() for number in used.tolist())
    keys = np.frombuffer(b"".join(hashlib.sha256(name).digest()[:8] for name in names), "<u8")[documents]
    for chars in (piece(corpus.char_starts, hits[:, 0]), piece(corpus.char_ends, hits[:, -1] - 1)):
        keys = scrambled(keys + chars.astype(np.uint64))
    return [f"h{key:016x}" for key in keys.tolist()]  # the letter keeps a spreadsheet from seeing a number


def weeded(corpus: Corpus, hits: Ints, kept: Kept) -> Ints:
    """The hits whose rows remain in `kept` and are not marked to go."""
    verdicts, ids = _verdicts(kept), hit_ids(corpus, hits)
    if strangers := verdicts.keys() - set(ids):
        raise InputError(
            f"{len(strangers):,} of the kept rows, such as {min(strangers)[:40]}, are not hits here; give "
            "the query and the corpus that they came from."
        )
    left = hits[np.array([verdicts.get(id, False) for id in ids], bool)]
    log.info("Kept %s of %s.", f"{len(left):,}", several(len(hits), "hit"))
    return left


def _verdicts(kept: Kept) -> dict[str, bool]:
    """A column `keep` may mark the rows that stay, or those that go. The unmarked are then the others."""
    if isinstance(kept, str | os.PathLike):
        # Only ids are wanted, so it does not matter how a spreadsheet has encoded the rest.
        source = replace(named_file(Path(kept)), errors="replace")
        check_choice(f"the format of {kept}", source.suffix, (".csv", ".tsv", ".xlsx", ".jsonl"))
        try:
            rows = [
                (str(row.text), row.metadata)
                for row in READERS[source.suffix](source, Reading(text_column="hit"))
            ]
        except NoTextError:
            raise InputError(
                f"{kept} has no column `hit`; keep that column of what `colligate search` wrote."
            ) from None
    elif "hit" in kept.columns:
        rows = [(row["hit"], row) for row in kept.astype(object).fillna("").to_dict("records")]  # type: ignore[misc]
    else:
        raise InputError("the kept rows have no column `hit`; keep that column of the concordance.")
    marks = {
        name_key(id): next(
            (name_key(mark) for name, mark in row.items() if name_key(name) == "keep" and mark is not None),
            "",
        )
        for id, row in rows
        if id.strip()
    }
    if odd := set(marks.values()) - {"", *_VERDICTS}:
        raise InputError(f"the column `keep` holds {min(odd)[:40]!r}; mark rows with yes or no.")
    given = {_VERDICTS[mark] for mark in marks.values() if mark}
    if len(given) == 2 and "" in marks.values():
        raise InputError("the column `keep` has yes, no and blanks; mark every row, or only one kind.")
    return {id: _VERDICTS[mark] if mark else True not in given for id, mark in marks.items()}
