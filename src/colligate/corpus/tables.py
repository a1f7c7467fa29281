"""A corpus's documents and characters as tables."""

import unicodedata
from collections import Counter
from typing import Any

import numpy as np

from colligate.base.arrays import Ints
from colligate.base.tables import Table, table
from colligate.corpus.corpus import Corpus
from colligate.corpus.joining import unique_names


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
