"""Going on from a grammar with new text: what is no longer used is forgotten, and the rest is kept."""

from dataclasses import replace

import numpy as np

from colligate.grammar.analysis import Weights
from colligate.grammar.code import Counts
from colligate.grammar.constructicon import Constructicon
from colligate.grammar.construction import Category
from colligate.grammar.grammar import Grammar
from colligate.grammar.labels import Labels
from colligate.grammar.learner import Learner
from colligate.grammar.selection import FINAL_SHARPNESS, Past

_TELLING_ABSENCE, _LEAST_SHARE, _NO_USE = 3, 0.02, 0.5


def grow_grammar(old: Constructicon, learner: Learner, idioms: Grammar) -> Grammar:
    """`learner` has the new text, whose `idioms` these are, and a lexicon that holds the old one's words."""
    grammar, past = _remembered(old, learner)
    fresh, known = learner.phrase_rules(idioms), set(map(grammar.labels.path, grammar.constructions))
    fresh = fresh.select(np.flatnonzero([fresh.labels.path(c) not in known for c in fresh.constructions]))
    grammar = grammar.extended(fresh.constructions, fresh.counts.constructions[:, 0])
    return _fillable(replace(learner, past=past).constructions(grammar))


def _remembered(old: Constructicon, learner: Learner) -> tuple[Grammar, Past]:
    """Old counts fade by half for each time their own amount of new text."""
    counts, labels = old.grammar.counts, Labels(learner.lexicon)
    ids = np.array([learner.lexicon.ids[word] for word in old.grammar.lexicon.words])
    words = np.zeros((labels.first_class, counts.words.shape[1]))
    words[ids] = counts.words
    relabelled = np.append(ids, np.arange(labels.first_class, len(labels)))
    preferences = counts.preferences.renumbered(np.arange(len(old.ids)), relabelled, len(labels))
    constructions = [replace(c, id=id) for c, id in zip(old.grammar.constructions, old.ids, strict=True)]
    grammar = Grammar(labels, constructions, counts._replace(words=words, preferences=preferences))
    now = grammar.expect(learner.text, learner.jobs, Weights.of(grammar.code, FINAL_SHARPNESS)).counts

    ratio = now.pieces / counts.pieces
    expected, uses, kept = ratio * counts.constructions.sum(axis=1), now.constructions.sum(axis=1), 0.5**ratio
    lapsed = (expected >= _TELLING_ABSENCE) & (uses < np.maximum(_LEAST_SHARE * expected, _NO_USE))
    preferences = preferences._replace(counts=kept * preferences.counts)
    past = Past(
        old.ids,
        Counts(kept * words, kept * counts.constructions, round(kept * counts.sentences), preferences),
    )
    return replace(grammar, counts=past.plus(now, grammar)).select(np.flatnonzero(~lapsed)), past


def _fillable(grammar: Grammar) -> Grammar:
    """Without the constructions that need a category which nothing can make any more."""
    needs = [{slot.number for slot in c.slots if isinstance(slot, Category)} for c in grammar.constructions]
    made: set[int | None] = set()
    while True:
        kept = [number for number, need in enumerate(needs) if need <= made]
        if (more := {grammar.constructions[number].category for number in kept}) == made:
            return grammar.select(np.array(kept, np.int64))
        made = more
