"""A constructicon as plain data, and back."""

from typing import Any

import numpy as np

from colligate.base.parts import Part
from colligate.grammar.code import Counts
from colligate.grammar.constructicon import Constructicon, Entry
from colligate.grammar.construction import LEVELS, Category, Construction, Slot, WordClass, Words
from colligate.grammar.grammar import Grammar
from colligate.grammar.labels import MOST_CATEGORIES, Labels
from colligate.lexicon.lexicon import Lexicon


def to_part(constructicon: Constructicon) -> Part:
    grammar = constructicon.grammar
    records = [
        {
            "slots": [_slot_data(slot) for slot in c.slots],
            "level": c.level,
            "category": c.category,
            **entry._asdict(),
        }
        for c, entry in zip(grammar.constructions, constructicon.entries, strict=True)
    ]
    counts = grammar.counts
    return Part(
        {"sentences": counts.sentences, "constructions": records},
        {"words": counts.words, "constructions": counts.constructions},
    )


def from_part(part: Part, lexicon: Lexicon) -> Constructicon:
    records = part.data["constructions"]
    counts = Counts(
        part.array("words", np.float64, (len(lexicon.words), 3)),
        part.array("constructions", np.float64, (len(records), 2)),
        max(int(part.data["sentences"]), 1),
    )
    grammar = Grammar(Labels(lexicon), [_construction(record, lexicon) for record in records], counts)
    return Constructicon(grammar, [Entry(*(record[name] for name in Entry._fields)) for record in records])


def _slot_data(slot: Slot) -> dict[str, Any]:
    match slot:
        case Words(words):
            return {"words": list(words)}
        case WordClass(number):
            return {"class": number}
        case Category(number):
            return {"category": number}


def _construction(record: dict[str, Any], lexicon: Lexicon) -> Construction:
    slots, category = tuple(_slot(data, lexicon) for data in record["slots"]), record["category"]
    nests = any(isinstance(slot, Category) for slot in slots)
    fits = category is None or (category in range(MOST_CATEGORIES) and not nests)
    if len(slots) < 2 or record["level"] not in LEVELS or not fits or not record["examples"]:
        raise ValueError("a construction is malformed")
    return Construction(slots, record["level"], category)


def _slot(data: dict[str, Any], lexicon: Lexicon) -> Slot:
    match data:
        case {"words": [_, *_] as words} if all(word in lexicon.ids for word in words):
            return Words(tuple(words))
        case {"class": int(number)} if 0 <= number < lexicon.n_classes:
            return WordClass(number)
        case {"category": int(number)} if 0 <= number < MOST_CATEGORIES:
            return Category(number)
    raise ValueError(f"the slot {data!r:.60} is unknown")
