"""Tagged phrases as a table."""

from collections import Counter, defaultdict

from colligate.base.tables import Table, table
from colligate.corpus.corpus import Corpus
from colligate.corpus.spans import Spans
from colligate.corpus.spelling import Speller


def phrase_table(corpus: Corpus, spans: Spans) -> Table:
    """A row for each folded phrase, commonest first."""
    spellings: dict[tuple[int, ...], Counter[str]] = defaultdict(Counter)
    found_in: dict[tuple[int, ...], set[int]] = defaultdict(set)
    ids = corpus.folded[1]
    places = corpus.document_of(corpus.sentence_of(spans.starts)).tolist()
    for start, end, text, document in zip(*spans, Speller(corpus).spans(*spans), places, strict=True):
        words = tuple(ids[start:end].tolist())
        spellings[words][corpus.orthography.fold(text)] += 1
        found_in[words].add(document)
    rows = sorted(
        (-counts.total(), counts.most_common(1)[0][0], len(found_in[w])) for w, counts in spellings.items()
    )
    return table(
        {
            "phrase": [phrase for _, phrase, _ in rows],
            "count": [-count for count, _, _ in rows],
            "documents": [spread for _, _, spread in rows],
        }
    )
