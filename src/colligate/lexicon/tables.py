"""A lexicon's classes and domains as tables."""

import numpy as np

from colligate.base.tables import Table, table
from colligate.lexicon.lexicon import Lexicon

_WORDS_SHOWN = 12


def class_table(lexicon: Lexicon) -> Table:
    coarse = set(lexicon.classes[:, 0].tolist())
    return table(
        {
            "class": [f"c{number}" for number in range(lexicon.n_classes)],
            "level": ["coarse" if number in coarse else "fine" for number in range(lexicon.n_classes)],
            "count": lexicon.class_counts,
            "words": [len(members) for members in lexicon.members],
            "commonest": [" ".join(members[:_WORDS_SHOWN]) or "(rare words)" for members in lexicon.members],
        }
    )


def domain_table(lexicon: Lexicon) -> Table:
    assert lexicon.domains
    counts = np.bincount(lexicon.domains.of_words + 1, lexicon.counts, lexicon.n_domains + 1)[1:]
    return table(
        {
            "domain": [f"d{number}" for number in range(lexicon.n_domains)],
            "count": counts.astype(np.int64),
            "words": [len(members) for members in lexicon.domain_members],
            "central": [" ".join(words) for words in lexicon.domains.central],
            "commonest": [" ".join(members[:_WORDS_SHOWN]) for members in lexicon.domain_members],
        }
    )
