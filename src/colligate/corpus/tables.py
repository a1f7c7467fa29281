"""A corpus's documents, sentences and characters as tables."""

import json
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from colligate.base.arrays import Ints, cut, shards
from colligate.base.spool import piece
from colligate.base.tables import Table, table
from colligate.corpus.corpus import Corpus
from colligate.corpus.joining import unique_names

_SHARD_TOKENS = 1 << 16


def metadata_columns(corpus: Corpus, documents: Ints | slice = slice(None)) -> dict[str, Any]:
    """A value for each of these documents, or None."""
    fields = dict.fromkeys(field for row in corpus.metadata for field in row)
    columns = (
        np.fromiter((row.get(field) for row in corpus.metadata), object, len(corpus.metadata))
        for field in fields
    )
    return {
        name: column[documents]
        for name, column in zip(unique_names([*map(str, fields)]), columns, strict=True)
    }


def document_table(corpus: Corpus) -> Table:
    own = {
        "doc": corpus.documents,
        "sentences": np.diff(corpus.document_offsets),
        "tokens": corpus.document_sizes,
    }
    metadata = metadata_columns(corpus)
    return table(dict(zip(unique_names([*own, *metadata]), [*own.values(), *metadata.values()], strict=True)))


def sentence_table(corpus: Corpus, tagged: bool = False) -> Table:
    columns = {
        name: cut(np.array(values, object)[ids], corpus.sentence_offsets)
        for name, (values, ids) in _listed(corpus, tagged).items()
    }
    return table({"doc": corpus.sentence_documents(), **columns})


def sentence_lines(corpus: Corpus, tagged: bool = False) -> Iterator[bytes]:
    """The same as JSON Lines, many at a time. Each distinct string is quoted once."""
    import pyarrow as pa
    import pyarrow.compute as pc

    def quoted(values: Sequence[str]) -> Any:
        return pa.array(map(json.JSONEncoder(ensure_ascii=False).encode, values), pa.string())

    names = quoted(corpus.documents)
    columns = {name: (quoted(values), ids) for name, (values, ids) in _listed(corpus, tagged).items()}
    for first, last in shards(corpus.sentence_offsets, _SHARD_TOKENS):
        offsets = corpus.sentence_offsets[first : last + 1]
        cells = ['{"doc": ', names.take(corpus.document_of(np.arange(first, last)))]
        for name, (values, ids) in columns.items():
            lists = pa.ListArray.from_arrays(
                offsets - offsets[0], values.take(piece(ids, slice(offsets[0], offsets[-1])))
            )
            cells += [f', "{name}": [', pc.binary_join(lists, ", "), "]"]
        yield "".join(pc.binary_join_element_wise(*cells, "}\n", "").to_pylist()).encode()


def _listed(corpus: Corpus, tagged: bool) -> dict[str, tuple[Sequence[str], Ints]]:
    return {"tokens": (corpus.forms, corpus.tokens)} | ({"tags": corpus.layers["tag"]} if tagged else {})


def character_table(corpus: Corpus) -> Table:
    """In the order of their code points, each with the commonest token that has it."""
    counts, examples = Counter[str](), dict[str, str]()
    for form in np.argsort(-corpus.form_counts, kind="stable")[
        : np.count_nonzero(corpus.form_counts)
    ].tolist():
        for character in corpus.forms[form]:
            counts[character] += int(corpus.form_counts[form])
            examples.setdefault(character, corpus.forms[form])
    found = sorted(counts)
    return table(
        {
            "character": found,
            "code": [f"U+{ord(character):04X}" for character in found],
            "name": [unicodedata.name(character, "") for character in found],
            "count": [counts[character] for character in found],
            "example": [examples[character] for character in found],
        }
    )
