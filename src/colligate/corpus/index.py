"""An index: a corpus saved as it was read, in `index.json` and one file of arrays that is memory-mapped."""

import json
import re
import secrets
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import IO, Any

import numpy as np

from colligate.base.arrays import Ints
from colligate.base.errors import InputError
from colligate.base.files import replacing, writing
from colligate.base.folders import FolderKind
from colligate.base.parts import Part
from colligate.base.spool import chunks, mapped
from colligate.corpus.corpus import Corpus
from colligate.corpus.tokenizer import Tokenizer

INDEX = FolderKind(
    "an index",
    "index.json",
    "colligate index",
    re.compile(r"arrays-[0-9a-f]{16}\.bin"),
    "index the text again",
)
_VERSION = 1


def write_index(corpus: Corpus, folder: Path) -> None:
    """Whole or not at all: an older index there stands until `index.json` is replaced."""
    INDEX.check_target(folder)
    name = f"arrays-{secrets.token_hex(8)}.bin"
    wide = (corpus.sentence_offsets, corpus.document_offsets, corpus.char_starts, corpus.char_ends)
    narrow = (corpus.tokens, *(ids for _, ids in corpus.layers.values()))
    manifest = {
        "format": INDEX.format,
        "format_version": _VERSION,
        "arrays": name,
        "sentences": corpus.n_sentences,
        "tokens": len(corpus.tokens),
        "tokenizer": asdict(corpus.tokenizer),
        "was_cut": corpus.was_cut,
        "documents": corpus.documents,
        "metadata": corpus.metadata,
        "forms": corpus.forms,
        "layers": {layer: values for layer, (values, _) in corpus.layers.items()},
    }
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        with replacing(folder / name) as stream:
            for arrays, dtype in ((wide, "<i8"), (narrow, "<i4")):
                stream.writelines(
                    chunk.astype(dtype).tobytes() for array in arrays for chunk in chunks(array)
                )
        with replacing(folder / INDEX.manifest) as stream:
            stream.write(json.dumps(manifest, default=str).encode())
        INDEX.tidy(folder, {name})


def read_index(folder: Path) -> Corpus:
    with INDEX.checking(folder):
        manifest = json.loads((folder / INDEX.manifest).read_bytes())
        if manifest["format_version"] != _VERSION:
            raise InputError(f"{folder} was indexed by a later colligate; upgrade, or index the text again.")
        if not INDEX.files.fullmatch(manifest["arrays"]):
            raise ValueError("it lists a foreign file")
        forms, documents = (Part(manifest, {}).strings(name) for name in ("forms", "documents"))
        values = {layer: Part(manifest["layers"], {}).strings(layer) for layer in manifest["layers"]}
        n, metadata = manifest["tokens"], [dict(row) for row in manifest["metadata"]]
        with (folder / manifest["arrays"]).open("rb") as file:
            sizes = [manifest["sentences"] + 1, len(documents) + 1, n, n] + [n] * (1 + len(values))
            sentences, starts, char_starts, char_ends, tokens, *ids = _arrays(file, sizes)
        corpus = Corpus(
            *(
                forms,
                tokens,
                char_starts,
                char_ends,
                np.array(sentences),
                np.array(starts),
                documents,
                metadata,
            ),
            dict(zip(values, zip(values.values(), ids, strict=True), strict=True)),
            Tokenizer.restore(manifest["tokenizer"]),
            bool(manifest["was_cut"]),
        )
        if not _is_sound(corpus):
            raise ValueError("its arrays do not fit together")
        return corpus


def _arrays(file: IO[bytes], sizes: list[Any]) -> Iterator[Ints]:
    offset = 0
    for number, size in enumerate(sizes):
        yield (array := mapped(file, "<i8" if number < 4 else "<i4", size, offset))
        offset += array.nbytes


def _is_sound(corpus: Corpus) -> bool:
    """Kernels check no bounds."""
    sentences, documents = corpus.sentence_offsets, corpus.document_offsets
    columns = [(corpus.forms, corpus.tokens), *corpus.layers.values()]
    return bool(
        [*sentences[[0, -1]], *documents[[0, -1]]] == [0, len(corpus.tokens), 0, corpus.n_sentences]
        and (np.diff(sentences) > 0).all()
        and (np.diff(documents) >= 0).all()
        and len(corpus.metadata) == len(corpus.documents)
        and all(corpus.forms)
        and b"\n" not in "".join(corpus.forms).encode()
        and all(
            0 <= chunk.min() <= chunk.max() < len(values) for values, ids in columns for chunk in chunks(ids)
        )
    )
