"""Tagged phrases as a table."""

import numpy as np

from colligate.base.arrays import span_keys
from colligate.base.tables import Table, table
from colligate.corpus.corpus import Corpus
from colligate.corpus.spans import Spans
from colligate.corpus.spelling import Speller


def phrase_table(corpus: Corpus, spans: Spans) -> Table:
    """A row for each folded phrase, commonest first."""
    from pandas import factorize

    texts = table({"words": span_keys(corpus.folded[1], *spans), "phrase": Speller(corpus).spans(*spans)})
    numbers, written = factorize(texts["phrase"])
    texts["phrase"] = np.array([corpus.orthography.fold(text) for text in written.tolist()], object)[numbers]
    texts["documents"] = corpus.document_of(corpus.sentence_of(spans.starts))
    rows = texts.groupby("words")["documents"].agg(count="size", documents="nunique")
    spellings = (
        texts.groupby(["words", "phrase"], sort=False).size().sort_values(ascending=False, kind="stable")
    )
    commonest = spellings.reset_index().drop_duplicates("words").join(rows, "words")
    return commonest[["phrase", "count", "documents"]].sort_values(
        ["count", "phrase"], ascending=[False, True], ignore_index=True
    )
