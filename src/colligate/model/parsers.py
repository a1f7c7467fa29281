"""The parser's stage of learning: the user's choices, checked before any work, and the training.

A new parser is one more entry in `PARSERS`.
"""

import hashlib
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from colligate.base.errors import InputError, check_choice
from colligate.base.parts import Part
from colligate.base.processes import process_rank
from colligate.base.threads import Jobs
from colligate.corpus.corpus import Corpus
from colligate.corpus.hints import Examples, Hints, read_hints
from colligate.corpus.options import Reading
from colligate.corpus.spans import Spans
from colligate.model.settings import Plan, Settings
from colligate.model.stages import Stages
from colligate.parsing.neural.parser import TransformerParser
from colligate.parsing.neural.presets import Config, make_recipe, read_config
from colligate.parsing.neural.recipe import BACKBONES, PHRASE_SOURCES, Recipe
from colligate.parsing.neural.vocabulary import word_pieces
from colligate.parsing.parser import Evidence, Parser
from colligate.parsing.pcfg import PcfgParser
from colligate.parsing.training import train_pcfg
from colligate.parsing.words import Keys
from colligate.phrases.core import CorePhrases
from colligate.phrases.listed import PhraseList
from colligate.phrases.tagger import PhraseTagger

Phrases: TypeAlias = str | os.PathLike[str] | PhraseTagger | Iterable[str]


@dataclass(frozen=True, slots=True, kw_only=True)
class ParserChoices:
    phrases: str | PhraseTagger = "both"
    """One of `PHRASE_SOURCES`, or the user's own."""
    checkpoints: Path | None = None
    hints: Hints | None = None
    recipe: Recipe | None = None
    """For a transformer, as is the rest."""
    preset: str = ""
    pieces: Sequence[str] = ()
    device: str = "auto"

    def facts(self) -> dict[str, str]:
        source = self.phrases if isinstance(self.phrases, str) else "supplied"
        hints = {"hints": str(self.hints.corpus.n_sentences)} if self.hints else {}
        return {"phrases": source} | hints | ({"preset": self.preset} if self.preset else {})


class ParserKind(NamedTuple):
    train: Callable[[Corpus, list[Spans], Plan, ParserChoices, int, Jobs], Parser]
    """From a corpus, the phrases that each source found in it, the plan, the choices, a seed and the jobs."""
    restore: Callable[[Part, str], Parser]
    """From what its `part` gave, onto a device."""


def _pcfg(
    corpus: Corpus, found: list[Spans], plan: Plan, choices: ParserChoices, seed: int, jobs: Jobs
) -> Parser:
    evidence = [Evidence(spans, plan.phrase_weight) for spans in found]
    return train_pcfg(corpus, evidence, choices.hints, plan.faculty, seed, jobs)


def _transformer(
    corpus: Corpus, found: list[Spans], plan: Plan, choices: ParserChoices, seed: int, jobs: Jobs
) -> Parser:
    from colligate.parsing.neural.training import train_transformer  # loads PyTorch

    assert choices.recipe
    return train_transformer(
        corpus, Spans.joined(found), choices.pieces, choices.recipe, seed, choices.device, choices.checkpoints
    )


PARSERS = {
    "pcfg": ParserKind(_pcfg, lambda part, _: PcfgParser.restore(part)),
    **dict.fromkeys(BACKBONES, ParserKind(_transformer, TransformerParser.restore)),
}


def choose_parser(
    parser: str,
    plan: Plan,
    phrases: Phrases | None,
    hints: Examples | None,
    config: Config | None,
    options: Mapping[str, Any],
    device: str,
    checkpoints: Path | None,
    reading: Reading,
) -> ParserChoices:
    """Those of `options` that are not None overrule `config`."""
    check_choice("parser", parser, (*PARSERS, "none"))
    given = {name: value for name, value in options.items() if value is not None}
    source = None if phrases is None else _source(phrases, reading.encoding)
    if hints is not None and parser != "pcfg":
        raise InputError(f"--hints has no use with --parser {parser}; leave it out, or choose --parser pcfg.")
    if parser not in BACKBONES:
        useless = {"config": config is not None, "device": device not in ("auto", "cpu")}
        useless["phrases"] = parser == "none" and source is not None
        if names := [*given, *(name for name, found in useless.items() if found)]:
            raise InputError(
                f"--{names[0].replace('_', '-')} has no use with --parser {parser}; leave it out, or choose "
                f"--parser {' or '.join(BACKBONES)}."
            )
        examples = None if hints is None else read_hints(hints, reading)
        return ParserChoices(phrases=source or "both", checkpoints=checkpoints, hints=examples)

    changes = read_config(config or {}) | given | ({"phrases": source} if isinstance(source, str) else {})
    from colligate.parsing.neural.machine import find_device  # loads PyTorch

    on_gpu = find_device(device).type == "cuda"
    preset = str(changes.pop("preset", "paper" if on_gpu else "small"))
    recipe = make_recipe(parser, preset, plan.transformer_length, changes)
    return ParserChoices(
        phrases=(source or recipe.phrases) if recipe.warm_up else "none",
        recipe=recipe,
        preset=preset,
        pieces=word_pieces(recipe.word_pieces),
        device=device,
        checkpoints=checkpoints,
    )


def learn_parser(
    corpus: Corpus,
    idioms: Callable[[], Spans],
    settings: Settings,
    plan: Plan,
    choices: ParserChoices,
    stages: Stages,
    jobs: Jobs,
) -> Parser:
    found, recipe = _find_phrases(corpus, idioms, choices, jobs), choices.recipe

    kind = PARSERS[settings.parser]
    train = partial(kind.train, corpus, found, plan, choices, settings.seed, jobs)
    stages.note([hashlib.sha256(np.array(spans).data).hexdigest() for spans in found], recipe, choices.pieces)
    if choices.hints:
        stages.note(choices.hints.corpus.fingerprint(), np.array(choices.hints.brackets).tolist())
    if recipe and process_rank() is not None:  # the other processes could not know of a finished stage
        return train()
    return stages.run(
        "parser", train, lambda parser: parser.part(), lambda part: kind.restore(part, choices.device)
    )


def core_phrases(corpus: Corpus, recipe: Recipe, jobs: Jobs) -> Spans:
    side = recipe.phrase_stop_word_at
    if side == "auto":
        side = "end" if Keys.learn(corpus).words(corpus).lean() < 0 else "start"
    miner = CorePhrases(
        min_count=recipe.phrase_min_count,
        max_words=recipe.phrase_max_words,
        stop_word_at=side,
        block=recipe.phrase_block,
        jobs=jobs,
    )
    return miner.tag(corpus)


def _source(phrases: Phrases, encoding: str) -> str | PhraseTagger:
    if isinstance(phrases, PhraseTagger) or (isinstance(phrases, str) and phrases in PHRASE_SOURCES):
        return phrases
    if not isinstance(phrases, str | os.PathLike):
        return PhraseList(phrases)
    if not os.path.exists(phrases):  # noqa: PTH110 (`Path` raises on a long text)
        raise InputError(f"phrases is {os.fspath(phrases)!r}; use {', '.join(PHRASE_SOURCES)}, or a file.")
    return PhraseList.read(phrases, encoding)


def _find_phrases(
    corpus: Corpus, idioms: Callable[[], Spans], choices: ParserChoices, jobs: Jobs
) -> list[Spans]:
    source = choices.phrases
    if isinstance(source, str):
        finders: dict[str, Callable[[], Spans]] = {
            "idioms": idioms,
            "core": lambda: core_phrases(corpus, choices.recipe or Recipe(), jobs),
        }
        return [find() for name, find in finders.items() if source in (name, "both")]
    starts, ends = (np.asarray(edge, np.int64) for edge in source.tag(corpus))
    if not len(starts):
        raise InputError(
            "none of the phrases given occurs in the corpus; list phrases of two or more words, one a line."
        )
    inside = (starts >= 0) & (ends <= len(corpus.tokens)) & (starts < ends)
    inside &= corpus.sentence_of(starts) == corpus.sentence_of(ends - 1)
    if not inside.all():
        at = np.flatnonzero(~inside)[0]
        raise InputError(
            f"the phrase tagger gave [{starts[at]}, {ends[at]}); keep each span inside one sentence."
        )
    return [Spans(starts, ends)]
