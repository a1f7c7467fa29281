"""The library's functions for studying a corpus. Each takes a model, or its folder, only if it needs one."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, Unpack

import numpy as np

from colligate.analysis.concordance import Kept, concordance, weeded
from colligate.analysis.hits import find_hits
from colligate.analysis.study import Study
from colligate.base.errors import InputError, check_count
from colligate.base.files import replacing
from colligate.base.progress import log, several
from colligate.base.tables import Table
from colligate.corpus.options import Reading, ReadingOptions
from colligate.corpus.reading import Texts, read_corpus
from colligate.grammar.grammar import Grammar
from colligate.lexicon.lexicon import Lexicon
from colligate.model.model import Model

if TYPE_CHECKING:
    from colligate.analysis.collexemes import Search

Models: TypeAlias = Model | str | os.PathLike[str]


def search(
    query: str,
    texts: Texts,
    model: Models | None = None,
    *,
    context: int = 8,
    sort: str | int | None = None,
    sample: int | None = None,
    seed: int = 1,
    keep: "Kept | None" = None,
    top: int | None = None,
    jobs: int | None = None,
    **reading: Unpack[ReadingOptions],
) -> Table:
    """A concordance of a pattern, or of a construction's id. docs/studies.md has the query language.

    `sort` is `left`, `right`, `match`, a slot or any column. `keep` is a weeded concordance, or its file.
    """
    check_count(context=context, sample=sample, seed=seed, top=top)
    study = _study(texts, model, jobs, reading)
    hits = find_hits(study, pattern := study.pattern(query))
    log.info("Found %s.", several(len(hits), "hit"))
    if keep is not None:
        hits = weeded(study.corpus, hits, keep)
    if sample is not None:
        hits = hits[np.sort(np.random.default_rng(seed).permutation(len(hits))[:sample])]
    return concordance(study, pattern, hits, context, None if sort is None else str(sort), top)


def collexemes(
    query: str,
    texts: Texts,
    model: Models | None = None,
    *,
    slot: int | str | None = None,
    against: str | None = None,
    against_slot: int | str | None = None,
    with_slot: int | str | None = None,
    lemmas: bool = False,
    total: int | None = None,
    keep: "Kept | Sequence[Kept] | None" = None,
    jobs: int | None = None,
    **reading: Unpack[ReadingOptions],
) -> Table:
    """The fillers of a slot, the most attracted first. Slots count from 1, or go by their names.

    With `against`, a second query, the analysis is distinctive; with `with_slot` it is covarying. `total` is
    the N of a simple one. `keep` is a weeded concordance, or one for each query.
    """
    from colligate.analysis.collexemes import Collexemes

    check_count(total=total)
    if sum(option is not None for option in (against, with_slot, total)) > 1 or (
        against_slot and not against
    ):
        raise InputError("--against, --with-slot and --total belong to three kinds of analysis; choose one.")
    study = _study(texts, model, jobs, reading)
    analysis, (first, *others) = Collexemes(study, lemmas), _searches(study, query, against, keep)
    number = first.slot(slot)
    if others:
        name = first.pattern.slots[number].name
        same = name if name in others[0].pattern.names else slot
        return analysis.distinctive(
            [first, *others], [number, others[0].slot(same if against_slot is None else against_slot)]
        )
    if with_slot is None:
        return analysis.simple(first, number, total)
    if first.slot(with_slot) == number:
        raise InputError(
            f"--with-slot {with_slot} is the slot that is being studied; name another with --slot."
        )
    return analysis.covarying(first, [number, first.slot(with_slot)])


def productivity(
    query: str,
    texts: Texts,
    model: Models | None = None,
    *,
    against: str | None = None,
    lemmas: bool = False,
    keep: "Kept | Sequence[Kept] | None" = None,
    jobs: int | None = None,
    **reading: Unpack[ReadingOptions],
) -> Table:
    """The types, hapaxes, entropy and dispersion of each open slot, of one query or two."""
    from colligate.analysis.collexemes import Collexemes

    study = _study(texts, model, jobs, reading)
    return Collexemes(study, lemmas).productivity(_searches(study, query, against, keep))


def write_report(
    model: Models,
    texts: Texts,
    output: str | os.PathLike[str],
    *,
    title: str = "Constructicon",
    examples: bool = True,
    jobs: int | None = None,
    **reading: Unpack[ReadingOptions],
) -> None:
    """Write the constructicon as one HTML file. Without `examples` it holds no sentence of the corpus."""
    from colligate.report.page import page

    model = model if isinstance(model, Model) else Model.load(model)
    model.require_constructions()
    with replacing(Path(output)) as stream:
        stream.write(page(model, model.study(texts, jobs=jobs, **reading), title, examples).encode())
    log.info("Wrote %s, which %s the corpus's sentences.", output, "quotes" if examples else "leaves out")


def dendrogram(distances: Table, output: str | os.PathLike[str]) -> None:
    """Draw a comparison's `distances()` as SVG, PNG or PDF."""
    from colligate.report.dendrogram import draw_dendrogram

    draw_dendrogram(distances, Path(output))


def _study(texts: Texts, model: Models | None, jobs: int | None, options: ReadingOptions) -> Study:
    if model is not None:
        return (model if isinstance(model, Model) else Model.load(model)).study(texts, jobs=jobs, **options)
    corpus = read_corpus(texts, reading := Reading(**options, threads=jobs))
    return Study(corpus, Grammar.empty(Lexicon.blank(corpus.orthography), 1), reading.jobs)


def _searches(
    study: Study, query: str, against: str | None, keep: "Kept | Sequence[Kept] | None"
) -> "list[Search]":
    from colligate.analysis.collexemes import Search

    queries = [query] if against is None else [query, against]
    patterns = list(map(study.pattern, queries))
    found = [find_hits(study, pattern) for pattern in patterns]
    for text, hits in zip(queries, found, strict=True):
        log.info("Found %s of %s.", several(len(hits), "hit"), text)
    tables: list[Any] = [] if keep is None else list(keep) if isinstance(keep, list | tuple) else [keep]
    if tables and len(tables) != len(queries):
        raise InputError(
            f"there are {len(tables)} weeded tables for {len(queries)} queries; give --keep once for each."
        )
    for number, kept in enumerate(tables):
        found[number] = weeded(study.corpus, found[number], kept)
    return list(map(Search, queries, patterns, found))
