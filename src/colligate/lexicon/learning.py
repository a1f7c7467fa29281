"""Learning a lexicon: the words of the whole corpus, and their classes."""

import math
from collections import Counter
from functools import partial, reduce

import numpy as np

from colligate.base.arrays import Floats, Ints, offsets_of, shards
from colligate.base.progress import log, task
from colligate.base.spool import piece
from colligate.base.threads import Jobs, spread
from colligate.corpus.corpus import Corpus
from colligate.lexicon.exchange import Pairs, cluster, coarsen, count_pairs
from colligate.lexicon.lexicon import RARE, Lexicon

_MOST_TOKENS, _WANTED_SENTENCES = 25_000_000, 3
_SHARD_TOKENS = 1 << 21


def learn_lexicon(corpus: Corpus, jobs: Jobs) -> Lexicon:
    """More text supports more classes: from 8 coarse and 24 fine ones up to 20 and 256."""
    fine = min(max(math.isqrt(len(corpus.tokens)) // 4, 24), 256)
    coarse = min(max(fine // 4, 8), 20)
    totals = word_totals(corpus)
    words = [
        "",
        *sorted((word for word, count in totals.items() if count >= 2), key=lambda w: (-totals[w], w)),
    ]
    counts = np.array([totals[word] for word in words], np.int64)
    counts[RARE] = len(corpus.tokens) - counts.sum()
    unclassed = Lexicon(words, counts, np.zeros((len(words), 2), np.int32), orthography=corpus.orthography)

    # The rare words keep to themselves, since they would swamp any other class.
    kinds, pairs = np.append(3, kinds_of(unclassed)[1:]), word_pairs(corpus, unclassed, counts, jobs)
    with task("Learning word classes", 2) as advance:
        fine_classes = cluster(pairs, kinds, fine)
        advance()
        coarse_classes = coarsen(pairs, kinds, fine_classes, coarse)
        advance()
    classes = np.stack([coarse_classes, fine_classes + coarse_classes.max() + 1], axis=1)
    return Lexicon(words, counts, classes, orthography=corpus.orthography)


def word_totals(corpus: Corpus) -> Counter[str]:
    totals = Counter[str]()
    for form, count in zip(corpus.forms, corpus.form_counts.tolist(), strict=True):
        totals[corpus.orthography.fold(form)] += count
    return totals


def kinds_of(lexicon: Lexicon) -> Ints:
    """Marks and numbers keep to classes of their own, or a class's commonest members would misname it."""
    return np.where(lexicon.punctuation, 1, [2 * word[:1].isdigit() for word in lexicon.words])


def word_pairs(corpus: Corpus, lexicon: Lexicon, counts: Ints, jobs: Jobs) -> Pairs:
    """In a very large corpus, of a sample of sentences that leaves a few to each word."""
    if (share := _MOST_TOKENS / len(corpus.tokens)) < 1:
        log.info("Words are counted in all the text, and sorted into classes by %.0f%% of it.", 100 * share)
    ids, offsets = lexicon.encode(corpus.forms), corpus.sentence_offsets
    parts = (
        (ids[piece(corpus.tokens, slice(offsets[first], offsets[last]))], offsets[first : last + 1])
        for first, last in shards(offsets, _SHARD_TOKENS)
    )
    chances = np.maximum(share, _WANTED_SENTENCES / np.maximum(counts, 1))
    return reduce(Pairs.plus, spread(partial(_count, chances), parts, jobs))


def _count(chances: Floats, shard: tuple[Ints, Ints]) -> Pairs:
    ids, offsets = shard
    lengths, draws = np.diff(offsets), np.random.default_rng(offsets[0]).random(len(offsets) - 1)
    kept = draws < np.maximum.reduceat(chances[ids], offsets[:-1] - offsets[0])
    return count_pairs(ids[np.repeat(kept, lengths)], offsets_of(lengths[kept]), len(chances))
