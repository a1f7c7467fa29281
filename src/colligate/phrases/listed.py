"""Phrases that the user lists."""

import os
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from colligate.base.errors import InputError
from colligate.corpus.characters import normalise
from colligate.corpus.corpus import Corpus
from colligate.corpus.document import Passage, encodable, pack
from colligate.corpus.formats.delimited import table_rows
from colligate.corpus.formats.rows import name_key
from colligate.corpus.sources import named_file
from colligate.corpus.spans import Spans

_COLUMNS = ("phrase", "example")  # as `colligate phrases` and `colligate constructions` write them


class PhraseList:
    """A `PhraseTagger` that finds the given phrases, in any letter case."""

    def __init__(self, phrases: Iterable[str]) -> None:
        texts = list(phrases)
        if odd := [text for text in texts if not isinstance(text, str)]:
            raise InputError(f"a phrase is {odd[0]!r:.40}; give each as one string.")
        self._texts = [" ".join(normalise(encodable(text, "a phrase")).split()) for text in texts]

    @classmethod
    def read(cls, path: str | os.PathLike[str], encoding: str = "utf-8") -> "PhraseList":
        """From a file with a phrase a line, or a CSV or TSV table with a column `phrase` or `example`."""
        source = named_file(Path(path))
        if source.suffix not in (".csv", ".tsv"):
            return cls(source.lines(encoding))
        header, rows = table_rows(source, encoding, _COLUMNS)
        names = [name_key(name) for name in header]
        column = next((names.index(name) for name in _COLUMNS if name in names), None)
        if column is None:
            raise InputError(
                f"{source.name}, line 1: no column is called `phrase`; name one so, or list a phrase a line "
                "in a .txt file."
            )
        return cls(row[column] for _, row in rows if len(row) > column)

    def tag(self, corpus: Corpus) -> Spans:
        words, ids = corpus.folded
        numbers = {word: number for number, word in enumerate(words)}
        # Text that came tokenised may keep `long-term` whole, where the tokeniser parts it.
        cut = pack(corpus.tokenizer, "lines", [Passage("phrases", "\n".join(self._texts))]).corpus
        readings = [*map(str.split, self._texts), *cut.sentences()]
        phrases = {tuple(map(corpus.orthography.fold, tokens)) for tokens in readings if len(tokens) > 1}
        known = [
            [numbers[w] for w in phrase] for phrase in sorted(phrases) if all(w in numbers for w in phrase)
        ]
        goes_on = np.ones(len(ids) + 1, bool)
        goes_on[corpus.sentence_offsets] = False
        # A prefix is numbered by its rank among those of its length, in the list and in the text alike.
        starts, states = np.arange(len(ids)), np.zeros(len(ids), np.int64)
        prefixes, found, n = np.zeros(len(known), np.int64), [], 0
        while known:
            wanted, prefixes = np.unique(prefixes * len(words) + [p[n] for p in known], return_inverse=True)
            seen = states * len(words) + ids[starts + n]
            hits = np.isin(seen, wanted)
            starts, states, n = starts[hits], np.searchsorted(wanted, seen[hits]), n + 1
            ended = np.array([len(phrase) == n for phrase in known])
            whole = starts[np.isin(states, prefixes[ended])]
            found.append((whole, whole + n))
            known, prefixes = [phrase for phrase in known if len(phrase) > n], prefixes[~ended]
            starts, states = starts[goes_on[starts + n]], states[goes_on[starts + n]]
        return Spans.joined(found)
