"""`Model`: everything that can be done with what was learned."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, Unpack

from colligate.analysis.study import Study
from colligate.base.columns import Columns, frame
from colligate.base.errors import InputError, check_choice
from colligate.base.progress import log
from colligate.base.tables import Table
from colligate.base.threads import Jobs
from colligate.corpus.corpus import Corpus
from colligate.corpus.dependencies import DependencyTree
from colligate.corpus.options import Reading, ReadingOptions
from colligate.corpus.reading import Texts, read_corpus
from colligate.corpus.tables import sentence_table
from colligate.corpus.tree import Tree
from colligate.evaluation.compression import compression
from colligate.grammar.constructicon import Card
from colligate.grammar.construction import LEVELS
from colligate.grammar.grammar import Grammar
from colligate.grammar.network import Network
from colligate.grammar.query import read_constructions
from colligate.grammar.tables import association_table, construct_tables, construction_table, slot_table
from colligate.grammar.text import Text
from colligate.lexicon.lexicon import RARE
from colligate.lexicon.tables import class_table, domain_table
from colligate.model.contents import Contents
from colligate.parsing.neural.parser import TransformerParser
from colligate.parsing.neural.recipe import STRUCTFORMER
from colligate.parsing.trees import dependency_trees, parsing, tell_of_long_sentences, trees

if TYPE_CHECKING:
    from networkx import MultiDiGraph

    from colligate.analysis.comparison import Comparison
    from colligate.analysis.features import Features

Rendered = TypeVar("Rendered")


class Model(Contents):
    """Made by `colligate.learn` or `colligate.load`. Its methods take text in any form that `learn` does."""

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
        constructicon, study = self.require_constructions(), self.study(texts, jobs=jobs, **reading)
        return construct_tables(constructicon, study.corpus, best, study.jobs, render)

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
        corpus, workers = self._read(texts, reading, jobs)
        grammar = self.constructicon.grammar if self.constructicon else Grammar.empty(self.lexicon, 1)
        return Study(self._tagged(corpus, workers), grammar, workers)

    def evaluate(self, texts: Texts, *, jobs: int | None = None, **reading: Unpack[ReadingOptions]) -> Table:
        """Bits a token under the unigram code, under the grammar, and under the grammar on shuffled words."""
        grammar, study = self.require_constructions().grammar, self.study(texts, jobs=jobs, **reading)
        return compression(grammar, self.record, study.corpus, self.settings.seed, study.jobs)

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

        pair = self.require_constructions(), other.require_constructions()
        corpus, workers = self._read(texts, reading, jobs)
        first = Text.of(self._tagged(corpus, workers), self.lexicon)
        second = Text.of(other.study(corpus, jobs=jobs).corpus, other.lexicon)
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
        study = self.study(texts, jobs=jobs, **reading)
        return association_table(notation, wanted, study.corpus, study.jobs)

    def tag(self, texts: Texts, *, jobs: int | None = None, **reading: Unpack[ReadingOptions]) -> Table:
        """A row for each sentence: its `doc`, and its `tokens` and their `tags` as lists."""
        return sentence_table(self.tagged(texts, jobs=jobs, **reading), tagged=True)

    def tagged(self, texts: Texts, *, jobs: int | None = None, **reading: Unpack[ReadingOptions]) -> Corpus:
        if self.tagger is None:
            raise InputError("this model has no tagger; learn it from CoNLL-U, or with --tagger.")
        return self.study(texts, jobs=jobs, **reading).corpus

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

    def _tagged(self, corpus: Corpus, jobs: Jobs) -> Corpus:
        return self.tagger.tag(corpus, self.lexicon, jobs) if self.tagger else corpus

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
