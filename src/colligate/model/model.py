"""`Model`: what was learned from a corpus, and everything that can be done with it."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from colligate.base.errors import InputError, check_choice
from colligate.base.parts import saved_settings
from colligate.base.progress import log
from colligate.base.tables import Table, table
from colligate.corpus.corpus import Corpus
from colligate.corpus.dependencies import DependencyTree
from colligate.corpus.reading import Reading, ReadingOptions, Texts, read_corpus
from colligate.corpus.tokenizer import Tokenizer
from colligate.corpus.tree import Tree
from colligate.evaluation.compression import compression
from colligate.grammar import saving
from colligate.grammar.constructicon import Constructicon
from colligate.grammar.construction import LEVELS
from colligate.grammar.tables import construct_tables, construction_table
from colligate.lexicon.lexicon import RARE, Lexicon
from colligate.model.folder import FORMAT_VERSION, checking, read_folder, write_folder
from colligate.model.settings import Settings
from colligate.parsing.neural.parser import TransformerParser
from colligate.parsing.neural.recipe import BACKBONES, STRUCTFORMER
from colligate.parsing.parser import Parser
from colligate.parsing.pcfg import PcfgParser
from colligate.parsing.trees import dependency_trees, trees

_CLASS_WORDS_SHOWN = 12


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """Made by `colligate.learn` or `colligate.load`. Its methods take text in any form that `learn` does."""

    settings: Settings
    learning: Mapping[str, Any]
    """The size of the corpus, and the plan that the effort stood for."""
    tokenizer: Tokenizer
    lexicon: Lexicon
    parser: Parser | None
    constructicon: Constructicon | None

    def __repr__(self) -> str:
        return f"<Model: {self.summary()}>"

    def summary(self) -> str:
        sizes = [f"{len(self.lexicon.words) - 1:,} words in {self.lexicon.n_classes} classes"]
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
        if self.parser is None:
            raise InputError(
                "this model was learned with --parser none, so it cannot parse; learn it with a parser."
            )
        corpus = self._read(texts, reading)
        return trees(self.parser, corpus, self._tags(corpus), jobs)

    def dependencies(
        self, texts: Texts, *, jobs: int | None = None, **reading: Unpack[ReadingOptions]
    ) -> list[DependencyTree]:
        """One dependency tree for each sentence, in order. Only StructFormer has them."""
        return list(self.iter_dependencies(texts, jobs=jobs, **reading))

    def iter_dependencies(
        self, texts: Texts, *, jobs: int | None = None, **reading: Unpack[ReadingOptions]
    ) -> Iterator[DependencyTree]:
        """As `dependencies`, a tree at a time."""
        if not isinstance(self.parser, TransformerParser) or self.settings.parser != STRUCTFORMER:
            raise InputError(
                f"this model was learned with --parser {self.settings.parser}, which gives no dependencies; "
                f"learn it with --parser {STRUCTFORMER}."
            )
        corpus = self._read(texts, reading)
        return dependency_trees(self.parser, self.parser.heads, corpus, self._tags(corpus), jobs)

    def constructions(self, level: str | None = None) -> Table:
        """Every construction, or those of one level, the most telling first."""
        rows = construction_table(self._constructicon())
        if level is None:
            return rows
        check_choice("level", level, LEVELS)
        return rows[rows["level"] == level].reset_index(drop=True)

    def match(
        self, texts: Texts, *, best: bool = False, jobs: int | None = None, **reading: Unpack[ReadingOptions]
    ) -> Table:
        """Every construct, or with `best` only those that each sentence's cheapest analysis is cut into."""
        from pandas import concat

        return concat(self.iter_match(texts, best=best, jobs=jobs, **reading), ignore_index=True)

    def iter_match(
        self, texts: Texts, *, best: bool = False, jobs: int | None = None, **reading: Unpack[ReadingOptions]
    ) -> Iterator[Table]:
        """As `match`, in tables of a few hundred sentences each; always at least one."""
        return construct_tables(self._constructicon(), self._read(texts, reading), best, jobs)

    def evaluate(self, texts: Texts, *, jobs: int | None = None, **reading: Unpack[ReadingOptions]) -> Table:
        """Bits a token under the unigram code, under the grammar, and under the grammar on shuffled words."""
        return compression(
            self._constructicon().grammar, self._read(texts, reading), self.settings.seed, jobs
        )

    def classes(self) -> Table:
        """The word classes, each with its commonest members."""
        lexicon = self.lexicon
        coarse = set(lexicon.classes[:, 0].tolist())
        return table(
            {
                "class": [f"c{number}" for number in range(lexicon.n_classes)],
                "level": ["coarse" if number in coarse else "fine" for number in range(lexicon.n_classes)],
                "count": lexicon.class_counts,
                "words": [len(members) for members in lexicon.members],
                "commonest": [
                    " ".join(members[:_CLASS_WORDS_SHOWN]) or "(rare words)" for members in lexicon.members
                ],
            }
        )

    def info(self) -> Table:
        """What the model holds, and how it was learned."""
        facts = {"format_version": FORMAT_VERSION, **asdict(self.settings)}
        facts |= {"words": len(self.lexicon.words) - 1, "classes": self.lexicon.n_classes}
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
        if self.parser:
            parts["parser"] = self.parser.part()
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
        with checking(Path(folder)):
            settings = saved_settings(Settings, facts["settings"])
            rules = facts["tokenizer"]
            tokenizer = Tokenizer(str(rules["locale"]), tuple(rules["abbreviations"]))
            lexicon = Lexicon.restore(parts["lexicon"])
            parser: Parser | None = None
            if settings.parser in BACKBONES:
                parser = TransformerParser.restore(parts["parser"], device)
            elif settings.parser != "none":
                parser = PcfgParser.restore(parts["parser"])
            constructicon = (
                None if settings.grammar == "none" else saving.from_part(parts["grammar"], lexicon)
            )
            return cls(settings, dict(facts["learning"]), tokenizer, lexicon, parser, constructicon)

    def _tags(self, corpus: Corpus) -> list[str]:
        return [f"T{n}" for n in self.lexicon.classes[self.lexicon.encode(corpus.forms), 1].tolist()]

    def _constructicon(self) -> Constructicon:
        if self.constructicon is None:
            raise InputError(
                "this model was learned with --grammar none, so it has no constructions; learn it with them."
            )
        return self.constructicon

    def _read(self, texts: Texts, options: ReadingOptions) -> Corpus:
        corpus = read_corpus(texts, Reading(**options, tokenizer=self.tokenizer))
        unknown = (self.lexicon.encode(corpus.forms) == RARE)[corpus.tokens]
        if unknown.any():
            log.info("The model does not know %.1f%% of the tokens.", 100 * np.mean(unknown))
        return corpus


def _flat(facts: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in facts.items():
        flat |= _flat(value, f"{prefix}{name}.") if isinstance(value, Mapping) else {prefix + name: value}
    return flat
