"""Correcting categories by substitution: phrases that fill the same frames belong together."""

from collections import defaultdict
from dataclasses import replace
from itertools import combinations

from colligate.grammar.grammar import Grammar
from colligate.grammar.lattice import BY_LABEL

Frame = tuple[tuple[int, ...], tuple[int, ...]]
"""The labels before a place in a construction, and those after it."""


def regrouped(grammar: Grammar) -> Grammar:
    """Each use of a member is a vote: as a filler for its own category, and where another construction
    spells it out, for the category that usually stands there. Members of an earlier model stay."""
    labels, uses, constructions = grammar.labels, grammar.counts.constructions, list(grammar.constructions)
    paths, fed = list(map(labels.path, constructions)), list(map(labels.fed, constructions))
    members = {path: number for number, path in enumerate(paths) if fed[number] >= 0}
    standing = defaultdict[Frame, defaultdict[int, float]](lambda: defaultdict(float))
    spelled = defaultdict[Frame, list[tuple[int, float]]](list)
    for path, count in zip(paths, uses.sum(axis=1).tolist(), strict=True):
        for start, end in combinations(range(len(path) + 1), 2):
            frame, member = (path[:start], path[end:]), members.get(path[start:end])
            if member is not None and end - start < len(path):
                standing[frame][fed[member]] += count
                spelled[frame].append((member, count))
            elif end == start + 1 and labels.is_category(path[start]):
                standing[frame][path[start]] += count

    votes = {number: defaultdict(float, {fed[number]: uses[number, BY_LABEL]}) for number in members.values()}
    for frame, cases in spelled.items():
        usual = max(standing[frame], key=standing[frame].__getitem__)
        for member, count in cases:
            if len(cases) > 1 or usual != fed[member]:  # a member alone in a frame shows nothing
                votes[member][usual] += count
    for number, vote in votes.items():
        label = max(vote, key=vote.__getitem__)
        if label != fed[number] and not constructions[number].id:
            constructions[number] = replace(constructions[number], category=label - labels.first_category)
    return replace(grammar, constructions=constructions)
