"""Core phrases (Gu et al., 2021): the maximal n-grams that recur within one document."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from colligate.base.arrays import Bools, Ints, distinct, offsets_of, rows_of, shards
from colligate.base.errors import InputError, check_choice
from colligate.base.threads import Jobs, map_shards
from colligate.corpus.characters import HYPHENS, is_mark
from colligate.corpus.corpus import Corpus
from colligate.corpus.spans import Spans

_PLACEHOLDERS = ("N", "<unk>")  # for numbers and rare words, in language-modelling text
_ASCII_SIGNS = frozenset("#$%&+<=>@^|~")
_STOP_LIST_SIZE = 100
_SHARD_TOKENS = 1 << 16


@dataclass(frozen=True, slots=True, kw_only=True)
class CorePhrases:
    """A `PhraseTagger` that needs no training. Counts never pool across documents."""

    min_count: int = 2
    max_words: int = 5
    stop_words: Collection[str] | None = None
    """Words that no phrase may hold. By default, the corpus's own 100 lowest by TF-IDF."""
    stop_word_at: str = "none"
    """`start` lets in `the longest river`, and `end` its like in a head-final language."""
    block: int = 20
    """A corpus of one document is taken in blocks of this many sentences."""
    jobs: Jobs = None

    def __post_init__(self) -> None:
        check_choice("stop_word_at", self.stop_word_at, ("none", "start", "end"))
        for name, least in (("min_count", 2), ("max_words", 2), ("block", 1)):
            if getattr(self, name) < least:
                raise InputError(f"{name} is {getattr(self, name)}; use {least} or more.")

    def stop_list(self, corpus: Corpus) -> list[str]:
        """The words lowest in (count / blocks with the word) * log(all blocks / blocks with the word).

        Long documents count as several blocks: nearly any word is in all of them, so that they would rank
        `was` above `progress`. Ties go to the commoner word, and a tiny corpus gives up no more than a
        tenth of its vocabulary.
        """
        return self._stop_list(corpus, ~_never(corpus))

    def _stop_list(self, corpus: Corpus, usable: Bools) -> list[str]:
        words, ids = corpus.folded
        blocks = self._blocks(corpus)
        spread = np.bincount(distinct(blocks * len(words) + ids) % len(words), minlength=len(words))
        counts = np.bincount(ids, minlength=len(words))
        present = np.flatnonzero(np.bincount(ids[usable]))
        score = counts[present] / spread[present] * np.log((blocks.max(initial=0) + 1) / spread[present])
        ranked = present[np.lexsort((-counts[present], score))]
        return [words[word] for word in ranked[: min(_STOP_LIST_SIZE, len(ranked) // 10)]]

    def tag(self, corpus: Corpus) -> Spans:
        (words, ids), fold = corpus.folded, corpus.orthography.fold
        usable = ~_never(corpus)
        stop_words = set(
            self._stop_list(corpus, usable) if self.stop_words is None else map(fold, self.stop_words)
        )
        content = usable & ~corpus.where(lambda form: fold(form) in stop_words)
        first_words, later_words = (usable if self.stop_word_at == at else content for at in ("start", "end"))
        opens = corpus.where(lambda form: form[0] not in HYPHENS)
        closes = corpus.where(lambda form: form[-1] not in HYPHENS)
        several = np.count_nonzero(np.diff(corpus.document_offsets)) > 1
        documents = (
            rows_of(corpus.sentence_offsets[corpus.document_offsets]) if several else self._blocks(corpus)
        )
        goes_on = np.append(later_words, False)  # whether an n-gram can take in the token at each position
        goes_on[corpus.sentence_offsets] = False
        document_offsets = offsets_of(np.bincount(documents))

        def mine(shard: tuple[int, int]) -> Ints:
            first, last = document_offsets[list(shard)]
            starts = first + np.flatnonzero(first_words[first:last])
            # An n-gram's type follows from that of its first n - 1 words; a 0-gram's is its document.
            types, frequent = documents[starts], []
            for n in range(1, self.max_words + 1):
                keys = types * len(words) + ids[starts + n - 1]
                _, types, counts = np.unique(keys, return_inverse=True, return_counts=True)
                recurs = counts[types] >= self.min_count
                whole = recurs & opens[starts] & closes[starts + n - 1]
                frequent.append((n, starts[whole] - first, types[whole]))
                grows = recurs & goes_on[starts + n] & (content[starts + n - 1] | (n == 1))
                starts, types = starts[grows], types[grows]
                if n > 1 and not len(starts):
                    break
            return _maximal(frequent[1:], last - first) + first

        return Spans.joined(map_shards(mine, shards(document_offsets, _SHARD_TOKENS), self.jobs))

    def _blocks(self, corpus: Corpus) -> Ints:
        """For each position, its block of sentences. A document starts a new one."""
        in_document = (
            np.arange(corpus.n_sentences) - corpus.document_offsets[rows_of(corpus.document_offsets)]
        )
        return (np.cumsum(in_document % self.block == 0) - 1)[rows_of(corpus.sentence_offsets)]


def _never(corpus: Corpus) -> Bools:
    """Numbers, placeholders, and tokens that hold punctuation other than a hyphen."""
    orthography = corpus.orthography
    declared = orthography.letters + orthography.joiners

    def barred(form: str) -> bool:
        if (
            form in _PLACEHOLDERS
            or form.isdigit()
            or (form not in HYPHENS and orthography.is_punctuation(form))
        ):
            return True
        odd = () if form.isalnum() else (c for c in form if c not in declared)
        return any(c in _ASCII_SIGNS or (is_mark(c) and c not in HYPHENS) for c in odd)

    return corpus.where(barred)


def _maximal(frequent: list[tuple[int, Ints, Ints]], n_tokens: int) -> Ints:
    """The starts and ends of the types that never lie inside a longer frequent n-gram."""
    reach = np.zeros(n_tokens, np.int64)  # the furthest end of a longer n-gram that covers each position
    spans = []
    for n, starts, types in reversed(frequent):
        kept = starts[~np.isin(types, types[reach[starts] >= starts + n])]
        spans.append(np.stack([kept, kept + n]))
        for inside in range(n):
            reach[starts + inside] = np.maximum(reach[starts + inside], starts + n)
    found = np.concatenate(spans, axis=1)
    return found[:, np.argsort(found[0])]
