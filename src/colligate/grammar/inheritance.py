"""Inheritance links: a child is its parent with some slots narrowed to words."""

from collections import defaultdict
from collections.abc import Sequence

from colligate.grammar.construction import Construction, Slot, Words
from colligate.grammar.grammar import Grammar
from colligate.grammar.heads import PUBLISHED_RANKS, head_side


def parents(grammar: Grammar) -> list[list[int]]:
    """For each construction, the others of its length whose every slot is its own or one that its word
    usually fills: the word's class, its domain or its commonest tag."""
    having: defaultdict[tuple[Slot, ...], list[int]] = defaultdict(list)
    for number, construction in enumerate(grammar.constructions):
        having[construction.slots].append(number)
    fronts = {slots[:n] for slots in having for n in range(1, len(slots) + 1)}
    idioms = {grammar.labels.path(c): c for c in grammar.constructions if c.level == "idiom"}
    lexical = {slot for slots in having for slot in slots if isinstance(slot, Words)}
    wider: dict[Slot, list[Slot]] = {slot: _wider(grammar, slot, idioms) for slot in lexical}

    def of(slots: Sequence[Slot]) -> list[int]:
        found: list[tuple[Slot, ...]] = [()]
        for slot in slots:
            found = [(*front, s) for front in found for s in (slot, *wider.get(slot, ()))]
            found = [front for front in found if front in fronts]
        return sorted(number for other in found[1:] for number in having.get(other, ()))

    return [of(construction.slots) for construction in grammar.constructions]


def _wider(grammar: Grammar, slot: Words, idioms: dict[tuple[int, ...], Construction]) -> list[Slot]:
    """Several words go by their head. An idiom also fills the slots of its category."""
    labels, tags = grammar.labels, grammar.lexicon.tags
    words = labels.of_slot(slot)
    head, usual = words[-1], list[int]()
    if tags:
        first, last = (int(tags.counts[word].argmax()) for word in (words[0], words[-1]))
        is_first = head_side(*(PUBLISHED_RANKS.get(tags.names[tag]) for tag in (first, last))) == 0
        head, usual = (
            (words[0], [labels.first_tag + first]) if is_first else (head, [labels.first_tag + last])
        )
    if (idiom := idioms.get(words)) and idiom.is_filler:
        head, usual = (words[-1], [labels.fed(idiom)]) if idiom.head else (head, [*usual, labels.fed(idiom)])
    found = dict.fromkeys([*labels.of_words[head, 1:].tolist(), *usual])
    return [labels.slots[label] for label in found if label != labels.none]
