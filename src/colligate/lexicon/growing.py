"""Adding the words of a new text to a lexicon, whose own words keep their classes."""

import numpy as np
from scipy.sparse import csr_array

from colligate.base.arrays import Ints
from colligate.base.threads import Jobs
from colligate.corpus.corpus import Corpus
from colligate.lexicon.exchange import Pairs
from colligate.lexicon.learning import kinds_of, word_pairs, word_totals
from colligate.lexicon.lexicon import RARE, Lexicon, Tags

_SMOOTHING = 0.1


def grow_lexicon(old: Lexicon, corpus: Corpus, jobs: Jobs) -> Lexicon:
    """A new word joins the classes that fit its neighbours best, and has the domain of a rare word."""
    totals, n_old = word_totals(corpus), len(old.words)
    wider = old.with_words(word for word, count in totals.items() if count >= 2)
    seen = np.bincount(wider.encode(corpus.forms), corpus.form_counts, len(wider.words)).astype(np.int64)
    counts = seen + np.pad(old.counts, (0, len(seen) - n_old))
    pairs, kinds = word_pairs(corpus, wider, seen, jobs), kinds_of(wider)
    classes = np.column_stack([_placed(pairs, column, kinds, n_old) for column in wider.classes.T])
    tags = old.tags and wider.with_tags(corpus, old.tag_names).tags
    if old.tags and tags:
        tags.counts[:n_old] += old.tags.counts

    order = np.array([RARE, *sorted(range(1, len(seen)), key=lambda n: (-counts[n], wider.words[n]))])
    return Lexicon(
        [wider.words[number] for number in order.tolist()],
        counts[order],
        classes[order],
        tags and Tags(tags.names, tags.counts[order]),
        wider.domains and wider.domains._replace(of_words=wider.domains.of_words[order]),
        old.orthography,
    )


def _placed(pairs: Pairs, classes: Ints, kinds: Ints, n_old: int) -> Ints:
    """The words from `n_old` on leave the rare words' class, if any class has words of their kind."""
    edged = np.append(classes, classes.max() + 1)
    bigrams, placed = pairs.by_class(edged) + _SMOOTHING, classes.copy()
    members = np.zeros((kinds.max() + 1, len(bigrams)))
    np.add.at(members, (kinds[1:n_old], classes[1:n_old]), 1)
    with np.errstate(divide="ignore"):
        scores = np.log(members)[kinds[n_old:]]
    for word, other, table in ((pairs.first, pairs.second, bigrams), (pairs.second, pairs.first, bigrams.T)):
        neighbours = csr_array((pairs.counts, (word, edged[other])), (len(edged), len(bigrams)))[n_old:-1]
        scores += neighbours @ np.log(table / table.sum(axis=1, keepdims=True)).T
    placed[n_old:] = np.where(np.isfinite(scores.max(axis=1)), scores.argmax(axis=1), classes[RARE])
    return placed
