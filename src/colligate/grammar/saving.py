"""A constructicon as plain data, and back."""

from typing import Any

import numpy as np

from colligate.base.parts import Part
from colligate.grammar.code import Counts
from colligate.grammar.constructicon import Constructicon, Entry
from colligate.grammar.construction import (
    LEVELS,
    MOST_SLOTS,
    Category,
    Construction,
    Domain,
    Head,
    Slot,
    Tag,
    WordClass,
    Words,
)
from colligate.grammar.grammar import Grammar
from colligate.grammar.labels import MOST_CATEGORIES, Labels, Paths
from colligate.grammar.notation import ID
from colligate.grammar.preferences import Preferences
from colligate.grammar.tabu.record import Record
from colligate.lexicon.lexicon import Lexicon


def to_part(constructicon: Constructicon) -> Part:
    part = grammar_to_part(constructicon.grammar)
    for record, entry in zip(part.data["constructions"], constructicon.entries, strict=True):
        record.update(entry._asdict())
    return part


def from_part(part: Part, lexicon: Lexicon) -> Constructicon:
    return Constructicon(grammar_from_part(part, lexicon), [*map(_entry, part.data["constructions"])])


def grammar_to_part(grammar: Grammar) -> Part:
    records = [
        {
            "slots": [_slot_data(slot) for slot in c.slots],
            "level": c.level,
            "category": c.category,
            **({"head": [c.head.slot, _slot_data(c.head.syntax)]} if c.head else {}),
            **({"id": c.id} if c.id else {}),
        }
        for c in grammar.constructions
    ]
    counts = grammar.counts
    return Part(
        {"sentences": counts.sentences, "headed": grammar.labels.headed, "constructions": records},
        {
            "words": counts.words,
            "constructions": counts.constructions,
            "preferred": np.array(counts.preferences[:3], np.int32),
            "preferences": counts.preferences.counts,
        },
    )


def grammar_from_part(part: Part, lexicon: Lexicon) -> Grammar:
    records, labels = part.data["constructions"], Labels(lexicon, bool(part.data.get("headed")))
    constructions = [_construction(record, labels) for record in records]
    counts = Counts(
        part.array("words", np.float64, labels.of_cells.shape),
        part.array("constructions", np.float64, (len(records), labels.n_roles)),
        max(int(part.data["sentences"]), 1),
        _preferences(part, labels, constructions) if "preferences" in part.arrays else Preferences.none(),
    )
    return Grammar(labels, constructions, counts)


def record_to_part(record: Record) -> Part:
    control = [[_slot_data(slot) for slot in c.slots] for c in record.control]
    data = {"passes": record.passes, "restarts": record.restarts, "control": control}
    return Part(data, {"nats": np.array(record.nats)})


def record_from_part(part: Part, grammar: Grammar) -> Record:
    control = [
        Construction(tuple(_slot(s, grammar.lexicon) for s in slots), "full")
        for slots in part.data["control"]
    ]
    grammar.sequences([*control, *(c for c in grammar.constructions if c.level == "full")])  # as a check
    passes, restarts = ([dict(row) for row in part.data[name]] for name in ("passes", "restarts"))
    return Record(passes, restarts, part.array("nats", np.float64, (3,), below=100).tolist(), control)


def _slot_data(slot: Slot) -> dict[str, Any]:
    match slot:
        case Words(words):
            return {"words": list(words)}
        case WordClass(number):
            return {"class": number}
        case Category(number):
            return {"category": number}
        case Domain(number):
            return {"domain": number}
        case Tag(name):
            return {"tag": name}


def _entry(record: dict[str, Any]) -> Entry:
    examples = Part(record, {}).strings("examples")
    if not examples:
        raise ValueError("a construction has no example")
    matches, uses, bits = (int(record[name]) for name in ("matches", "uses", "bits"))
    whole, support = (
        None if share is None else float(share) for share in (record["whole"], record.get("support"))
    )
    return Entry(matches, uses, bits, whole, examples, support)


def _preferences(part: Part, labels: Labels, constructions: list[Construction]) -> Preferences:
    counts = part.array("preferences", np.float64, (-1,))
    hosts, places, fillers = part.array("preferred", np.int32, (3, len(counts))).astype(np.int64)
    is_class = (fillers >= labels.first_class) & (fillers < labels.first_category)
    is_known = (fillers < labels.first_class) | is_class | (fillers >= len(labels))
    offsets, steps = Paths.of(map(labels.path, constructions))
    if not (
        (is_known & (fillers < len(labels) + len(constructions)) & (hosts < len(constructions))).all()
        and (places < np.diff(offsets)[hosts]).all()
        and (steps[offsets[hosts] + places] >= labels.first_class).all()
    ):
        raise ValueError("a slot's preferences are malformed")
    return Preferences(hosts, places, fillers, counts)


def _construction(record: dict[str, Any], labels: Labels) -> Construction:
    slots, category = tuple(_slot(data, labels.lexicon) for data in record["slots"]), record["category"]
    fits = category is None or (category in range(MOST_CATEGORIES) and not labels.headed)
    fits &= "id" not in record or bool(ID.fullmatch(record["id"]))
    if not 2 <= len(slots) <= MOST_SLOTS or record["level"] not in LEVELS or not fits:
        raise ValueError("a construction is malformed")
    if not labels.headed or record["level"] == "full":
        return Construction(slots, record["level"], category, id=record.get("id"))
    place, syntax = record["head"][0], _slot(record["head"][1], labels.lexicon)
    fits = all(isinstance(slot, Words if record["level"] == "idiom" else Tag | WordClass) for slot in slots)
    if not (fits and place in range(len(slots)) and isinstance(syntax, Tag | WordClass)):
        raise ValueError("a head is malformed")
    return Construction(slots, record["level"], head=Head(place, syntax))


def _slot(data: dict[str, Any], lexicon: Lexicon) -> Slot:
    match data:
        case {"words": [_, *_] as words} if all(word in lexicon.ids for word in words):
            return Words(tuple(words))
        case {"class": int(number)} if 0 <= number < lexicon.n_classes:
            return WordClass(number)
        case {"category": int(number)} if 0 <= number < MOST_CATEGORIES:
            return Category(number)
        case {"domain": int(number)} if 0 <= number < lexicon.n_domains:
            return Domain(number)
        case {"tag": str(name)} if name in lexicon.tag_names:
            return Tag(name)
    raise ValueError(f"the slot {data!r:.60} is unknown")
