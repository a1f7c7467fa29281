"""What a pass hands on to the next: idioms to fuse, and phrase rules with their heads."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from colligate.base.threads import Jobs
from colligate.grammar.construction import Construction, Head, Tag, WordClass
from colligate.grammar.constructs import find_constructs
from colligate.grammar.grammar import Grammar
from colligate.grammar.heads import PUBLISHED_RANKS, UNIVERSAL_TAGS, head_side, learn_ranks
from colligate.grammar.labels import SYNTAX, Labels
from colligate.grammar.text import Text


def idioms(grammar: Grammar, found: Sequence[Construction], text: Text, jobs: Jobs) -> list[Construction]:
    """Those whose first and last word usually have the same tag there. It becomes the idiom's."""
    syntax = grammar.labels.of_tokens(text)[:, SYNTAX]
    firsts, lasts = ([Counter[int]() for _ in found] for _ in range(2))
    for constructs in find_constructs(grammar.extended(found), text, False, jobs):
        ends = (syntax[constructs.starts].tolist(), syntax[constructs.ends - 1].tolist())
        for number, first, last in zip(constructs.constructions.tolist(), *ends, strict=True):
            firsts[number][first] += 1
            lasts[number][last] += 1
    usual = [
        [label for counts in pair for label, _ in counts.most_common(1)]
        for pair in zip(firsts, lasts, strict=True)
    ]
    return [
        replace(c, level="idiom", head=Head(len(c.slots) - 1, tag))
        for c, labels in zip(found, usual, strict=True)
        if len(set(labels)) == 1 and isinstance(tag := grammar.labels.slots[labels[0]], Tag | WordClass)
    ]


def phrase_rules(labels: Labels, found: Sequence[Construction], text: Text) -> list[Construction]:
    """Those with a head at one end."""
    ranks, rules = head_ranks(labels, text), []
    for construction in found:
        path = labels.path(construction)
        if (side := head_side(ranks.get(path[0]), ranks.get(path[-1]))) is not None:
            tag = construction.slots[side]
            assert isinstance(tag, Tag | WordClass)
            rules.append(replace(construction, level="phrase", head=Head(side % len(path), tag)))
    return rules


def head_ranks(labels: Labels, text: Text) -> dict[int, int]:
    """By label: the published ranks for universal tags, and for any others those that the text suggests."""
    names = labels.lexicon.tag_names
    if len(UNIVERSAL_TAGS.intersection(names)) > len(names) / 2:
        return {labels.of_slot(Tag(name))[0]: rank for name, rank in PUBLISHED_RANKS.items() if name in names}
    syntax = labels.of_tokens(text)[:, SYNTAX]
    return learn_ranks(syntax[syntax != labels.none], text.words[syntax != labels.none])
