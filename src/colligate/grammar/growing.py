"""Going on from a grammar with new text: what is no longer used is forgotten, and the rest is kept."""

from dataclasses import replace

import numpy as np

from colligate.base.arrays import Floats
from colligate.grammar.categories import contexts, likelihoods
from colligate.grammar.constructicon import Constructicon
from colligate.grammar.construction import Category
from colligate.grammar.grammar import Grammar
from colligate.grammar.labels import Labels
from colligate.grammar.learner import Learner
from colligate.grammar.selection import FINAL_SHARPNESS, Past
from colligate.grammar.wholeness import Parsed

_TELLING_ABSENCE, _LEAST_SHARE, _NO_USE = 3, 0.02, 0.5


def grow_grammar(
    old: Constructicon, learner: Learner, parsed: Parsed | None, rng: np.random.Generator
) -> Grammar:
    """`learner` has the new text, and a lexicon that holds the old one's words."""
    grammar, past = _remembered(old, learner)
    grammar = _joined(grammar, learner.phrase_rules(learner.idioms(), parsed, rng), learner)
    return _fillable(replace(learner, past=past).constructions(grammar))


def _remembered(old: Constructicon, learner: Learner) -> tuple[Grammar, Past]:
    """Old counts fade by half for each time their own amount of new text."""
    counts, lexicon, text = old.grammar.counts, learner.lexicon, learner.text
    words = np.zeros((len(lexicon.words), counts.words.shape[1]))
    words[[lexicon.ids[word] for word in old.grammar.lexicon.words]] = counts.words
    constructions = [replace(c, id=id) for c, id in zip(old.grammar.constructions, old.ids, strict=True)]
    grammar = Grammar(Labels(lexicon), constructions, counts._replace(words=words))
    now = grammar.expect(text, learner.jobs, FINAL_SHARPNESS).counts

    ratio = now.pieces / counts.pieces
    expected, uses, kept = ratio * counts.constructions.sum(axis=1), now.constructions.sum(axis=1), 0.5**ratio
    lapsed = (expected >= _TELLING_ABSENCE) & (uses < np.maximum(_LEAST_SHARE * expected, _NO_USE))
    past = Past(
        kept * words,
        dict(zip(old.ids, kept * counts.constructions, strict=True)),
        round(kept * counts.sentences),
    )
    return replace(grammar, counts=past.plus(now, constructions)).select(np.flatnonzero(~lapsed)), past


def _joined(grammar: Grammar, fresh: Grammar, learner: Learner) -> Grammar:
    """With the new text's idioms and phrase rules, each in the old category whose company it keeps."""
    known, n_old = set(map(grammar.labels.path, grammar.constructions)), len(grammar.constructions)
    fresh = fresh.select(np.flatnonzero([fresh.labels.path(c) not in known for c in fresh.constructions]))
    constructions = [*grammar.constructions, *fresh.constructions]
    uses: Floats = np.concatenate([grammar.counts.constructions, fresh.counts.constructions])
    joined = Grammar(grammar.labels, constructions, grammar.counts._replace(constructions=uses))
    phrases = np.flatnonzero([c.category is not None for c in constructions])
    is_old = phrases < n_old
    if not is_old.any():
        return joined
    company = contexts(joined, learner.text, phrases, learner.jobs)
    categories = np.array([constructions[number].category for number in phrases[is_old]])
    names = np.unique(categories)
    chosen = names[
        likelihoods(company[~is_old], (categories == names[:, None]) @ company[is_old]).argmax(axis=1)
    ]
    moved = dict(zip(phrases[~is_old].tolist(), chosen.tolist(), strict=True))
    return replace(
        joined,
        constructions=[replace(c, category=moved.get(n, c.category)) for n, c in enumerate(constructions)],
    )


def _fillable(grammar: Grammar) -> Grammar:
    """Without the constructions that need a category whose members were all forgotten."""
    left = {c.category for c in grammar.constructions}
    fits = [all(s.number in left for s in c.slots if isinstance(s, Category)) for c in grammar.constructions]
    return grammar.select(np.flatnonzero(fits))
