"""`Study`: a corpus, ready to be asked, with the grammar of a model or with none."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from colligate.base.arrays import Ints
from colligate.base.errors import InputError
from colligate.base.threads import Jobs
from colligate.corpus.corpus import Corpus
from colligate.corpus.document import numbering
from colligate.grammar.grammar import Grammar
from colligate.grammar.pattern import Pattern
from colligate.grammar.query import Vocabulary, read_pattern
from colligate.lexicon.tagged import tag_names


@dataclass(frozen=True, eq=False, repr=False)
class Study:
    corpus: Corpus
    """Tagged, if the model has a tagger."""
    grammar: Grammar
    jobs: Jobs

    def pattern(self, query: str) -> Pattern:
        return read_pattern(query, self._vocabulary)

    def spellings(self, lemmas: bool = False) -> tuple[list[str], Ints, Ints]:
        """The folded words or lemmas, the one that each value of their column is, and that column."""
        if lemmas and not self._vocabulary.has_lemmas:
            raise InputError("the corpus has no lemmas; give CoNLL-U that has them, or leave --lemmas out.")
        if lemmas not in self._spellings:
            values, column = (
                self.corpus.layers["lemma"] if lemmas else (self.corpus.forms, self.corpus.tokens)
            )
            ids = numbering()
            table = np.fromiter((ids[word] for word in map(self.corpus.orthography.fold, values)), np.int32)
            self._spellings[lemmas] = list(ids), table, column
        return self._spellings[lemmas]

    @cached_property
    def word_ids(self) -> Ints:
        """For each form, its id in the grammar's lexicon."""
        return self.grammar.lexicon.encode(self.corpus.forms)

    @cached_property
    def _spellings(self) -> dict[bool, tuple[list[str], Ints, Ints]]:
        return {}

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        tags = sorted({*tag_names(self.corpus), *self.grammar.lexicon.tag_names})
        has_lemmas = bool(set(self.corpus.layers.get("lemma", [()])[0]) - {"", "_"})
        return Vocabulary(self.grammar, self.corpus.tokenizer, tags, has_lemmas)
