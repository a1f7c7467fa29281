"""Writing features as CSV, TSV, Parquet or Matrix Market."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from colligate.analysis.features import Features
from colligate.base.columns import Strings, columns_of, delimited, header
from colligate.base.errors import check_choice
from colligate.base.files import replacing
from colligate.base.tables import table
from colligate.corpus.joining import unique_names

_CELLS_AT_ONCE = 1 << 22


def matrix_files(path: Path) -> list[Path]:
    """What is written for this name. A Matrix Market file has no names, so two tables go beside it."""
    suffix = path.suffix.lower()
    check_choice(f"the format of {path}", suffix, (".csv", ".tsv", ".parquet", ".mtx"))
    return [path, *(path.with_suffix(f".{name}.csv") for name in ("rows", "columns") if suffix == ".mtx")]


def write_matrix(features: Features, constructions: Sequence[str], path: Path) -> None:
    _, *tables = matrix_files(path)
    with replacing(path) as stream:
        if tables:
            from scipy.io import mmwrite

            mmwrite(stream, features.matrix, symmetry="general")
            for beside, rows in zip(
                tables,
                (features.rows, table({"id": features.ids, "construction": constructions})),
                strict=True,
            ):
                with replacing(beside) as other:
                    other.write(header(rows.columns, ",") + delimited(columns_of(rows), ","))
        elif path.suffix.lower() == ".parquet":
            import pyarrow
            from pyarrow.parquet import ParquetWriter

            texts = dict.fromkeys(features.rows.select_dtypes(exclude="number").columns, "string")
            rows = pyarrow.Table.from_pandas(features.rows.astype(texts), preserve_index=False)
            kind = pyarrow.from_numpy_dtype(features.matrix.dtype)
            schema = pyarrow.schema([*rows.schema, *((name, kind) for name in _names(features))])
            with ParquetWriter(stream, schema) as writer:
                for span, block in _blocks(features, 8 * _CELLS_AT_ONCE):
                    writer.write_table(pyarrow.table([*rows[span].columns, *block], schema=schema))
        else:
            separator = "\t" if path.suffix.lower() == ".tsv" else ","
            stream.write(header([*features.rows.columns, *_names(features)], separator))
            for span, block in _blocks(features, _CELLS_AT_ONCE):
                stream.write(
                    delimited(
                        {
                            **columns_of(features.rows[span]),
                            **dict(zip(_names(features), _cells(block), strict=True)),
                        },
                        separator,
                    )
                )


def _names(features: Features) -> list[str]:
    return unique_names([*features.rows.columns, *features.ids])[len(features.rows.columns) :]


def _blocks(features: Features, cells: int) -> Iterator[tuple[slice, Any]]:
    """Some rows at a time, as dense columns."""
    step = max(cells // max(len(features.ids), 1), 1)
    for first in range(0, len(features.rows), step):
        yield (span := slice(first, first + step)), np.ascontiguousarray(features.matrix[span].toarray().T)


def _cells(block: Any) -> Iterator[Any]:
    """Each distinct fraction is spelled once."""
    if block.dtype.kind == "i":
        yield from block
        return
    for column in block:
        values, picks = np.unique(column, return_inverse=True)
        yield Strings.of([f"{value:.8g}" for value in values.tolist()], numeric=True)._replace(picks=picks)
