"""The library's functions, one for each command that does not start from a model.

What loads numba is imported where it is needed, so that reading and scoring start at once.
"""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from colligate.base.errors import InputError
from colligate.base.processes import process_rank
from colligate.base.progress import log
from colligate.base.tables import Table
from colligate.base.threads import thread_count
from colligate.corpus.corpus import Corpus
from colligate.corpus.index import INDEX, write_index
from colligate.corpus.options import Reading, ReadingOptions
from colligate.corpus.reading import Texts, read_corpus
from colligate.corpus.tables import character_table, document_table, sentence_table
from colligate.phrases.core import CorePhrases
from colligate.phrases.tagger import PhraseTagger

if TYPE_CHECKING:
    from colligate.corpus.hints import Examples
    from colligate.model.model import Model
    from colligate.model.parsers import Phrases
    from colligate.parsing.neural.presets import Config


def read(texts: Texts, *, jobs: int | None = None, **reading: Unpack[ReadingOptions]) -> Corpus:
    """Tokenise once. Everything that takes text also takes the result."""
    return read_corpus(texts, Reading(**reading, threads=jobs))


def index(
    texts: Texts,
    output: str | os.PathLike[str],
    *,
    jobs: int | None = None,
    **reading: Unpack[ReadingOptions],
) -> Corpus:
    """Tokenise once, and save the result as a folder that everything takes as a corpus."""
    INDEX.check_target(Path(output))
    write_index(corpus := read(texts, jobs=jobs, **reading), Path(output))
    log.info("Saved the index %s.", output)
    return corpus


def documents(texts: Texts, **reading: Unpack[ReadingOptions]) -> Table:
    """A row for each document, empty or not: its `doc`, `sentences` and `tokens`, and its metadata."""
    return document_table(read(texts, **reading))


def characters(texts: Texts, **reading: Unpack[ReadingOptions]) -> Table:
    """A row for each character in the tokens: its `code`, `name` and `count`, and an `example`."""
    return character_table(read(texts, **reading))


def tokens(texts: Texts, **reading: Unpack[ReadingOptions]) -> Table:
    """A row for each sentence: its `doc`, and its `tokens` as a list."""
    return sentence_table(read(texts, **reading))


def find_phrases(
    texts: Texts, tagger: PhraseTagger | None = None, **reading: Unpack[ReadingOptions]
) -> Table:
    """The core phrases, or those of another `tagger`, with their `count` and their number of `documents`."""
    from colligate.phrases.table import phrase_table

    corpus = read(texts, **reading)
    return phrase_table(corpus, (tagger or CorePhrases()).tag(corpus))


def associations(
    texts: Texts, queries: str | Iterable[str], *, jobs: int | None = None, **reading: Unpack[ReadingOptions]
) -> Table:
    """The 30 association measures of constructions made of words, and of tags if the text has them."""
    from colligate.grammar.grammar import Grammar
    from colligate.grammar.notation import Notation
    from colligate.grammar.query import read_constructions
    from colligate.grammar.tables import association_table
    from colligate.lexicon.lexicon import Lexicon
    from colligate.lexicon.tagged import tag_names

    corpus = read(texts, **reading)
    lexicon = Lexicon.blank(corpus.orthography)
    lexicon = lexicon.with_tags(corpus, names) if (names := tag_names(corpus)) else lexicon
    grammar = Grammar.empty(lexicon, 1)
    return association_table(Notation(grammar), read_constructions(queries, grammar), corpus, jobs)


def learn(
    texts: Texts,
    *,
    parser: str = "pcfg",
    grammar: str = "mdl",
    effort: str = "default",
    seed: int = 1,
    jobs: int | None = None,
    output: str | os.PathLike[str] | None = None,
    from_model: "Model | str | os.PathLike[str] | None" = None,
    tagger: str | os.PathLike[str] | None = None,
    domains: int | None = None,
    vectors: str | os.PathLike[str] | None = None,
    phrases: "Phrases | None" = None,
    hints: "Examples | None" = None,
    preset: str | None = None,
    config: "Config | None" = None,
    warm_up: bool | None = None,
    masking: str | None = None,
    device: str = "auto",
    **reading: Unpack[ReadingOptions],
) -> "Model":
    """Learn word classes, a parser and constructions from paths, strings, token lists or a data frame.

    With `output`, that folder is checked before the work starts, and the model is saved there.
    With `from_model`, that model's words and constructions grow with the new text.
    `tagger` is a CoNLL-U file, `spacy:NAME` or `none`; by default, tags that came with the text are used.
    `domains` is the number of semantic domains, and `vectors` a file to make them from.
    `phrases` warm the parser up: `core`, `idioms`, `both`, `none`, a file, a list or a `PhraseTagger`.
    `hints` steer the default parser: a file, or a list of trees or of lines like `[the dog] [ran home]`.
    The arguments after it are for the two transformers; see docs/transformers.md.
    """
    from colligate.model.folder import MODEL
    from colligate.model.labelling import Labelling
    from colligate.model.learning import grow_model, learn_model
    from colligate.model.parsers import choose_parser
    from colligate.model.settings import PLANS, Settings

    settings, options = (
        Settings(parser=parser, grammar=grammar, effort=effort, seed=seed),
        Reading(**reading, threads=thread_count(jobs)),
    )
    plan, folder = PLANS[effort], None if output is None else Path(output)
    switches = {"preset": preset, "warm_up": warm_up, "masking": masking}
    if process_rank():  # only here to help train the parser
        settings, folder = replace(settings, grammar="none"), None
    if folder is not None:
        MODEL.check_target(folder)
    if from_model is None:
        labelling = (
            Labelling()
            if process_rank()
            else Labelling.choose(grammar, tagger, domains, vectors, options.encoding)
        )
        choices = choose_parser(parser, plan, phrases, hints, config, switches, device, folder, options)
        model = learn_model(read_corpus(texts, options), settings, plan, labelling, choices, options.jobs)
    else:
        others = {
            "tagger": tagger,
            "domains": domains,
            "vectors": vectors,
            "phrases": phrases,
            "hints": hints,
            "config": config,
        }
        others |= {
            "parser": None if parser == "pcfg" else parser,
            "grammar": None if grammar == "mdl" else grammar,
        }
        old = _growable(from_model, device, others | switches)
        study = old.study(texts, jobs=jobs, **reading)
        model = grow_model(old, study.corpus, plan, seed, study.jobs)
    if folder is not None:
        model.save(folder)
        log.info("Saved %s: %s.", output, model.summary())
    return model


def _growable(model: "Model | str | os.PathLike[str]", device: str, options: Mapping[str, object]) -> "Model":
    if given := [name for name, value in options.items() if value is not None]:
        raise InputError(f"--{given[0].replace('_', '-')} has no use with --from; leave it out.")
    old = load(model, device) if isinstance(model, str | os.PathLike) else model
    if old.settings.grammar != "mdl":
        raise InputError(
            f"a model with --grammar {old.settings.grammar} cannot grow; learn anew from all the text."
        )
    return old


def load(folder: str | os.PathLike[str], device: str = "auto") -> "Model":
    """Open a saved model. `device` is where a transformer parses."""
    from colligate.model.model import Model

    return Model.load(folder, device)
