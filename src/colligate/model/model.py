"""`Model`: what was learned from a corpus, and everything that can be done with it."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, Unpack

from colligate.analysis.study import Study
from colligate.base.columns import Columns, frame
from colligate.base.errors import InputError, check_choice
from colligate.base.parts import saved_settings
from colligate.base.progress import log
from colligate.base.tables import Table, table
from colligate.base.threads import Jobs
from colligate.corpus.corpus import Corpus
from colligate.corpus.dependencies import DependencyTree
from colligate.corpus.options import Reading, ReadingOptions
from colligate.corpus.reading import Texts, read_corpus
from colligate.corpus.tokenizer import Tokenizer
from colligate.corpus.tree import Tree
from colligate.evaluation.compression import compression
from colligate.grammar import saving
from colligate.grammar.constructicon import Card, Constructicon
from colligate.grammar.construction import LEVELS
from colligate.grammar.grammar import Grammar
from colligate.grammar.network import Network
from colligate.grammar.query import read_constructions
from colligate.grammar.tables import association_table, construct_tables, construction_table, slot_table
from colligate.grammar.tabu.record import Record
from colligate.grammar.text import Text
from colligate.lexicon.lexicon import RARE, Lexicon
from colligate.lexicon.tables import class_table, domain_table
from colligate.lexicon.tagger import Tagger
from colligate.model.folder import FORMAT_VERSION, MODEL, read_folder, write_folder
from colligate.model.parsers import PARSERS
from colligate.model.settings import Settings
from colligate.parsing.labels import Labeller
from colligate.parsing.neural.parser import TransformerParser
from colligate.parsing.neural.recipe import STRUCTFORMER
from colligate.parsing.parser import Parser
from colligate.parsing.trees import dependency_trees, parsing, tell_of_long_sentences, trees

if TYPE_CHECKING:
    from networkx import MultiDiGraph

    from colligate.analysis.comparison import Comparison
    from colligate.analysis.features import Features

Rendered = TypeVar("Rendered")


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """Made by `colligate.learn` or `colligate.load`. Its methods take text in any form that `learn` does."""

    settings: Settings
    learning: Mapping[str, Any]
    """The size of the corpus, and the plan that the effort stood for."""
    tokenizer: Tokenizer
    lexicon: Lexicon
    tagger: Tagger | None
    parser: Parser | None
    labeller: Labeller | None
    constructicon: Constructicon | None
    record: Record | None
    """What the published learner measured."""

    def __repr__(self) -> str:
        return f"<Model: {self.summary()}>"

    def summary(self) -> str:
        sizes = [f"{len(self.lexicon.words) - 1:,} words in {self.lexicon.n_classes} classes"]
        sizes += [f"{self.lexicon.n_domains} domains"] if self.lexicon.domains else []
        sizes += ["a tagger"] if self.tagger else []
        sizes += ["a parser"] if self.parser else []
        sizes += [f"{len(self.constructicon.entries):,} constructions"] if self.constructicon else []
        return ", ".join(sizes)

    def parse(
        self, texts: Texts, *, jobs: int | None = None, **reading: Unpack[ReadingOptions]
    ) -> list[Tree]:
        """One tree for each sentence, in order. Every token is a leaf, tagged with its fine class."""
        return list(self.iter_parse(texts, jobs=jobs, **reading))

    def iter_parse(
        self, texts: Texts, *, jobs: int | None = None, **reading: Unpack[ReadingOptions]
    ) -> Iterator[Tree]:
        """As `parse`, a tree at a time."""
        return chain.from_iterable(self.map_parse(list, texts, jobs=jobs, **reading))

    def map_parse(
        self,
        render: Callable[[list[Any]], Rendered],
        texts: Texts,
        *,
        dependencies: bool = False,
        jobs: int | None = None,
        **reading: Unpack[ReadingOptions],
    ) -> Iterator[Rendered]:
        """What `render` makes of each run of trees. It is called on the thread or worker that parsed them."""
        parser, lexicon = self.parser, self.lexicon
        find: Callable[[Corpus], list[Any]]
        if dependencies and isinstance(parser, TransformerParser) and self.settings.parser == STRUCTFORMER:
            find = partial(dependency_trees, parser.heads, lexicon)
        elif dependencies:
            raise InputError(
                f"this model was learned with --parser {self.settings.parser}, which gives no dependencies; "
                f"learn it with --parser {STRUCTFORMER}."
            )
        elif parser is None:
            raise InputError(
                "this model was learned with --parser none, so it cannot parse; learn it with a parser."
            )
        else:
            find = partial(trees, parser, self.labeller, lexicon)

        def work(part: Corpus) -> Rendered:
            return render(find(part))

        corpus, workers = self._read(texts, reading, jobs)
        tell_of_long_sentences(parser, corpus)
        return parsing(parser, work, corpus, workers)

    def dependencies(
        self, texts: Texts, *, jobs: int | None = None, **reading: Unpack[ReadingOptions]
    ) -> list[DependencyTree]:
        """One dependency tree for each sentence, in order. Only StructFormer has them."""
        return list(self.iter_dependencies(texts, jobs=jobs, **reading))

    def iter_dependencies(
        self, texts: Texts, *, jobs: int | None = None, **reading: Unpack[ReadingOptions]
    ) -> Iterator[DependencyTree]:
        """As `dependencies`, a tree at a time."""
        return chain.from_iterable(self.map_parse(list, texts, dependencies=True, jobs=jobs, **reading))

    def constructions(self, level: str | None = None) -> Table:
        """Every construction, or those of one level, the most telling first."""
        rows = construction_table(self.require_constructions())
        if level is None:
            return rows
        check_choice("level", level, LEVELS)
        return rows[rows["level"] == level].reset_index(drop=True)

    def match(
        self, texts: Texts, *, best: bool = False, jobs: int | None = None, **reading: Unpack[ReadingOptions]
    ) -> Table:
        """Every construct, or with `best` only those of each sentence's cheapest analysis, as they nest."""
        from pandas import concat

        return concat(self.iter_match(texts, best=best, jobs=jobs, **reading), ignore_index=True)

    def iter_match(
        self, texts: Texts, *, best: bool = False, jobs: int | None = None, **reading: Unpack[ReadingOptions]
    ) -> Iterator[Table]:
        """As `match`, in tables of a few hundred sentences each; always at least one."""
        return self.map_match(frame, texts, best=best, jobs=jobs, **reading)

    def map_match(
        self,
        render: Callable[[Columns], Rendered],
        texts: Texts,
        *,
        best: bool = False,
        jobs: int | None = None,
        **reading: Unpack[ReadingOptions],
    ) -> Iterator[Rendered]:
        """What `render` makes of each run of rows. It is called on the thread or worker that found them."""
        constructicon, (corpus, workers) = self.require_constructions(), self._tagged(texts, reading, jobs)
        return construct_tables(constructicon, corpus, best, workers, render)

    def construction(self, id: str) -> Card:
        """One construction, which draws itself in a notebook."""
        return self.require_constructions().card(id)

    def slots(self, id: str) -> Table:
        """Each filler's `share` of each open slot of one construction, and its share `elsewhere`."""
        constructicon = self.require_constructions()
        return slot_table(constructicon, constructicon.number(id))

    def features(self, texts: Texts, **options: Any) -> Table:
        """`feature_matrix` as a sparse data frame: a row a document, and a column a construction."""
        return self.feature_matrix(texts, **options).frame()

    def feature_matrix(
        self,
        texts: Texts,
        *,
        counts: str = "tokens",
        relative: bool = False,
        sample: int | None = None,
        best: bool = False,
        families: bool = False,
        output: str | os.PathLike[str] | None = None,
        jobs: int | None = None,
        **reading: Unpack[ReadingOptions],
    ) -> "Features":
        """The `matrix`, with its `ids` and a table of its `rows`. The columns are the same on any corpus.

        `counts` is `tokens` or `types`. With `sample`, the rows are runs of that many tokens. With
        `families`, a column sums a family of constructions, and has the id of its first.
        """
        from colligate.analysis.features import count_features
        from colligate.analysis.matrices import write_matrix

        constructicon = self.require_constructions()
        features = count_features(
            self.study(texts, jobs=jobs, **reading), constructicon.ids, counts, sample, best
        )
        features = features.summed(Network(constructicon).families) if families else features
        features = features.relative() if relative else features
        if output is not None:
            written = dict(zip(constructicon.ids, constructicon.written, strict=True))
            write_matrix(features, [written[id] for id in features.ids], Path(output))
        return features

    def compare(
        self,
        texts: Texts,
        by: str,
        *,
        sample: int | None = None,
        seed: int = 1,
        jobs: int | None = None,
        **reading: Unpack[ReadingOptions],
    ) -> "Comparison":
        """Group documents by metadata, for `keys()`, `distances()`, `predictions()`, `signatures()`."""
        from colligate.analysis.comparison import Comparison, group_values
        from colligate.analysis.features import count_features

        constructicon, study = self.require_constructions(), self.study(texts, jobs=jobs, **reading)
        values = group_values(study.corpus.metadata, by)
        return Comparison.of(
            count_features(study, constructicon.ids, sample=sample),
            values,
            constructicon.written,
            seed % 2**32,
        )

    def study(self, texts: Texts, *, jobs: int | None = None, **reading: Unpack[ReadingOptions]) -> Study:
        """The text as this model reads and tags it, in `corpus`."""
        corpus, workers = self._tagged(texts, reading, jobs)
        return Study(
            corpus,
            self.constructicon.grammar if self.constructicon else Grammar.empty(self.lexicon, 1),
            workers,
        )

    def evaluate(self, texts: Texts, *, jobs: int | None = None, **reading: Unpack[ReadingOptions]) -> Table:
        """Bits a token under the unigram code, under the grammar, and under the grammar on shuffled words."""
        grammar, (corpus, workers) = self.require_constructions().grammar, self._tagged(texts, reading, jobs)
        return compression(grammar, self.record, corpus, self.settings.seed, workers)

    def agreement(
        self,
        other: "Model",
        texts: Texts,
        *,
        each: bool = False,
        jobs: int | None = None,
        **reading: Unpack[ReadingOptions],
    ) -> Table:
        """How far two grammars match the same stretches of `texts`; with `each`, row by row."""
        from colligate.evaluation.agreement import counterparts, summary

        pair, (corpus, workers) = (
            (self.require_constructions(), other.require_constructions()),
            self._read(texts, reading, jobs),
        )
        first, second = (
            Text.of(model._tagged(corpus, {}, jobs)[0], model.lexicon) for model in (self, other)
        )
        rows = counterparts(pair, (first, second), workers)
        return rows if each else summary(rows)

    def network(self) -> "MultiDiGraph":
        """The constructions and their links, as a NetworkX graph."""
        return Network(self.require_constructions()).graph()

    def associations(
        self,
        texts: Texts,
        queries: str | Iterable[str] = (),
        *,
        jobs: int | None = None,
        **reading: Unpack[ReadingOptions],
    ) -> Table:
        """The 30 association measures in `texts` of the constructions written as `queries`, or of all."""
        notation = self.require_constructions().notation
        wanted = read_constructions(queries, notation.grammar) or notation.grammar.constructions
        return association_table(notation, wanted, *self._tagged(texts, reading, jobs))

    def tag(self, texts: Texts, *, jobs: int | None = None, **reading: Unpack[ReadingOptions]) -> Table:
        """A row for each sentence: its `doc`, and its `tokens` and their `tags` as lists."""
        if self.tagger is None:
            raise InputError("this model has no tagger; learn it from CoNLL-U, or with --tagger.")
        corpus, _ = self._tagged(texts, reading, jobs)
        values, ids = corpus.layers["tag"]
        tags = list(replace(corpus, forms=values, tokens=ids).sentences())
        return table({"doc": corpus.sentence_documents(), "tokens": list(corpus.sentences()), "tags": tags})

    def passes(self, restarts: bool = False) -> Table:
        """What the published learner measured in each pass, or in each restart of each."""
        from pandas import DataFrame

        if self.record is None:
            raise InputError("only the published learner has these figures; learn with --grammar tabu.")
        return DataFrame(self.record.restarts if restarts else self.record.passes)

    def classes(self) -> Table:
        """The word classes, each with its commonest members."""
        return class_table(self.lexicon)

    def labels(self) -> Table:
        """The labels of the trees' nodes, each with its `share` of them and its `typical` phrases."""
        if self.labeller is None:
            raise InputError("this model's trees have no labels; learn it again, with a parser.")
        return self.labeller.table()

    def domains(self) -> Table:
        """The semantic domains, each with its central and its commonest members."""
        if self.lexicon.domains is None:
            raise InputError("this model has no semantic domains; learn it with --domains or --vectors.")
        return domain_table(self.lexicon)

    def info(self) -> Table:
        """What the model holds, and how it was learned."""
        facts = {"format_version": FORMAT_VERSION, **asdict(self.settings)}
        facts |= {"words": len(self.lexicon.words) - 1, "classes": self.lexicon.n_classes}
        facts |= {"domains": self.lexicon.n_domains, "tags": " ".join(self.lexicon.tag_names)}
        facts |= {"language": self.tokenizer.locale, **asdict(self.tokenizer.orthography)}
        if self.constructicon:
            levels = Counter(c.level for c in self.constructicon.grammar.constructions)
            facts |= {"constructions": levels.total()} | {
                f"constructions.{level}": levels[level] for level in LEVELS
            }
        facts |= _flat(self.learning)
        if isinstance(self.parser, TransformerParser):
            facts |= _flat(asdict(self.parser.recipe), "config.")
        return table({"property": list(facts), "value": [str(value) for value in facts.values()]})

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the model whole or not at all. An older model there is replaced; anything else is refused."""
        parts = {"lexicon": self.lexicon.part()}
        if self.tagger:
            parts["tagger"] = self.tagger.part()
        if self.record:
            parts["search"] = saving.record_to_part(self.record)
        if self.parser:
            parts["parser"] = self.parser.part()
        if self.labeller:
            parts["labels"] = self.labeller.part()
        if self.constructicon:
            parts["grammar"] = saving.to_part(self.constructicon)
        facts = {
            "settings": asdict(self.settings),
            "learning": self.learning,
            "tokenizer": asdict(self.tokenizer),
        }
        write_folder(Path(folder), facts, parts)

    @classmethod
    def load(cls, folder: str | os.PathLike[str], device: str = "auto") -> "Model":
        facts, parts = read_folder(Path(folder))
        with MODEL.checking(Path(folder)):
            settings = saved_settings(Settings, facts["settings"])
            tokenizer = Tokenizer.restore(facts["tokenizer"])
            lexicon = Lexicon.restore(parts["lexicon"], tokenizer.orthography)
            tagger = Tagger.restore(parts["tagger"]) if lexicon.tags else None
            parser = (
                None
                if settings.parser == "none"
                else PARSERS[settings.parser].restore(parts["parser"], device)
            )
            labeller = Labeller.restore(parts["labels"], lexicon) if "labels" in parts else None
            constructicon = (
                None if settings.grammar == "none" else saving.from_part(parts["grammar"], lexicon)
            )
            record = None
            if constructicon and constructicon.grammar.labels.headed:
                record = saving.record_from_part(parts["search"], constructicon.grammar)
            learning = dict(facts["learning"])
            return cls(
                settings, learning, tokenizer, lexicon, tagger, parser, labeller, constructicon, record
            )

    def require_constructions(self) -> Constructicon:
        if self.constructicon is None:
            raise InputError(
                "this model was learned with --grammar none, so it has no constructions; learn it with them."
            )
        return self.constructicon

    def _tagged(self, texts: Texts, options: ReadingOptions, jobs: int | None) -> tuple[Corpus, Jobs]:
        corpus, workers = self._read(texts, options, jobs)
        return self.tagger.tag(corpus, self.lexicon, workers) if self.tagger else corpus, workers

    def _read(self, texts: Texts, options: ReadingOptions, jobs: int | None) -> tuple[Corpus, Jobs]:
        reading, case = (
            Reading(**options, threads=jobs, usual=self.tokenizer),
            self.tokenizer.orthography.case,
        )
        if reading.case not in (None, case):
            raise InputError(f"this model's words were learned with --case {case}; leave the option out.")
        corpus = read_corpus(texts, reading)
        if corpus.orthography.case != case:
            corpus = replace(corpus, tokenizer=corpus.tokenizer.declaring(case=case))
        if words := corpus.word_counts.sum():
            unknown = corpus.word_counts[self.lexicon.encode(corpus.forms) == RARE].sum()
            log.info("The model does not know %.1f%% of the words.", 100 * unknown / words)
        return corpus, reading.jobs


def _flat(facts: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in facts.items():
        flat |= _flat(value, f"{prefix}{name}.") if isinstance(value, Mapping) else {prefix + name: value}
    return flat
