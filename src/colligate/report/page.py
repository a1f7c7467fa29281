"""The constructicon as one HTML file that asks nothing of the network."""

import base64
import hashlib
import json
from collections.abc import Sequence
from importlib.resources import files
from typing import Any

import numpy as np
from jinja2 import Environment
from markupsafe import Markup

from colligate.analysis.features import count_features
from colligate.analysis.statistics import dispersion
from colligate.analysis.study import Study
from colligate.base.progress import log
from colligate.corpus.corpus import Corpus
from colligate.corpus.joining import short_names
from colligate.corpus.pictures import svg
from colligate.grammar.construction import Category, Domain, Slot, Tag, WordClass, Words
from colligate.grammar.network import Network
from colligate.grammar.notation import Notation
from colligate.model.model import Model
from colligate.parsing.trees import trees
from colligate.report.profiles import breakdowns, illustrate

_SAMPLE_TOKENS, _TREES, _CLASS_WORDS = 3_000_000, 12, 60
_KINDS = {Words: "words", WordClass: "class", Category: "phrase", Tag: "tag", Domain: "domain"}


def page(model: Model, study: Study, title: str, examples: bool) -> str:
    """Without `examples`, the page holds no run of the corpus's words but the constructions themselves."""
    assert model.constructicon
    constructicon, corpus, grammar = model.constructicon, study.corpus, study.grammar
    notation = constructicon.notation if examples else Notation(grammar)
    features, sample = (
        count_features(study, constructicon.ids),
        corpus.sample(_SAMPLE_TOKENS, np.random.default_rng(1)),
    )
    if sample is not corpus:
        log.info("Fillers and examples come from a random %s of the tokens.", f"{len(sample.tokens):,}")
    shown, ways = illustrate(Study(sample, grammar, study.jobs), examples), breakdowns(study, features)

    slots = {
        slot: number
        for number, slot in enumerate(dict.fromkeys(s for c in grammar.constructions for s in c.slots))
    }
    measures = zip(
        features.matrix.sum(axis=0).tolist(),
        (features.matrix > 0).sum(axis=0).tolist(),
        [
            None if np.isnan(dp) else round(dp, 2)
            for dp in dispersion(features.matrix, corpus.document_sizes)[0].tolist()
        ],
        strict=True,
    )
    network = Network(constructicon)
    listed = zip(
        constructicon.ids,
        grammar.constructions,
        constructicon.entries,
        measures,
        zip(network.parents, network.parts, network.families, network.entries, strict=True),
        strict=True,
    )
    rows = [
        [
            id,
            c.level,
            [slots[slot] for slot in c.slots],
            [
                text * (text != notation.slot(slot))
                for slot, text in zip(c.slots, notation.slots(c), strict=True)
            ],
            *measured,
            entry.whole,
            entry.support,
            *links,
            entry.examples[0] * examples,
        ]
        for id, c, entry, measured, links in listed
    ]
    names = short_names(corpus.documents)
    quoted = {row[0] for found in shown.examples for row in found}
    data = {
        "slots": [[_KINDS[type(slot)], notation.slot(slot), *_fillers(model, slot)] for slot in slots],
        "rows": rows,
        "documents": {number: names[number] for number in sorted(quoted)},
        "tokens": len(corpus.tokens),
        "nDocuments": len(corpus.documents),
        "ways": [[field, labels] for field, labels, _ in ways],
    }
    details = zip(shown.fillers, shown.examples, *(rates for _, _, rates in ways), strict=True)

    template, style, script = (
        files(__package__).joinpath(f"page.{kind}").read_text("utf-8") for kind in ("html", "css", "js")
    )
    lexicon = model.lexicon
    return (
        Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
        .from_string(template)
        .render(
            title=title,
            corpus=corpus.summary(),
            style=Markup(style),
            script=Markup(script),
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
            data=_json(data),
            details=Markup("\n").join(map(_json, details)),
            classes=[
                (f"c{n}", int(lexicon.class_counts[n]), words[:_CLASS_WORDS], len(words))
                for n, words in enumerate(lexicon.members)
            ],
            coarse=len(set(lexicon.classes[:, 0].tolist())),
            domains=model.domains().to_dict("records") if lexicon.domains else [],
            trees=_trees(model, sample) if examples else [],
            facts=[
                row
                for row in model.info().to_numpy().tolist()
                if row[1] and not row[0].startswith(("plan.", "config."))
            ],
            passes=model.passes() if model.record else None,
            covered=np.nansum(features.rows["covered"] * features.rows["tokens"])
            / max(len(corpus.tokens), 1),
            unknown=np.nansum(features.rows["unknown"] * features.rows["tokens"])
            / max(len(corpus.tokens), 1),
            examples=examples,
            sampled=len(sample.tokens) if sample is not corpus else 0,
        )
    )


def _fillers(model: Model, slot: Slot) -> tuple[str, Sequence[int]]:
    """The anchor of a slot's class or domain, and the constructions that can fill it."""
    assert model.constructicon
    anchor = (
        f"c{slot.number}"
        if isinstance(slot, WordClass)
        else f"d{slot.number}"
        if isinstance(slot, Domain)
        else ""
    )
    return anchor, model.constructicon.parts.get(slot, [])


def _trees(model: Model, corpus: Corpus) -> list[Markup]:
    lengths = np.diff(corpus.sentence_offsets)
    fitting = np.random.default_rng(1).permutation(np.flatnonzero((lengths >= 6) & (lengths <= 16)))[:_TREES]
    if model.parser is None or not len(fitting):
        return []
    few = corpus.select(np.sort(fitting))
    few = few.part(0, few.n_sentences)
    with model.parser.running():
        return [Markup(svg([tree])) for tree in trees(model.parser, model.labeller, model.lexicon, few)]


def _json(value: Any) -> Markup:
    """On one line, and with nothing that could end a script element."""
    return Markup(json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c"))
