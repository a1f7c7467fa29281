"""The stage that gives words tags and semantic domains: the user's choices, checked before any work."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from colligate.base.errors import InputError, check_extra
from colligate.base.progress import log
from colligate.corpus.corpus import Corpus
from colligate.corpus.options import Reading
from colligate.corpus.reading import read_corpus
from colligate.lexicon.domains import find_domains
from colligate.lexicon.lexicon import Lexicon
from colligate.lexicon.tagged import fully_tagged, load_spacy, retokenized, spacy_tagged, tag_names
from colligate.lexicon.tagger import Tagger, train_tagger
from colligate.lexicon.vectors import check_vectors, learn_vectors, read_vectors

_SPACY = "spacy:"
_USUAL_DOMAINS = 100
_DIMENSIONS = {"tabu": 500, "mdl": 100}


@dataclass(frozen=True, slots=True, kw_only=True)
class Labelling:
    own_tags: bool = False
    """Whether the corpus's tags are used, if it has any."""
    treebank: Corpus | None = None
    pipeline: Any = None
    """spaCy's."""
    domains: int = 0
    dimensions: int = 0
    vectors: Path | None = None

    @classmethod
    def choose(
        cls,
        grammar: str,
        tagger: str | os.PathLike[str] | None,
        domains: int | None,
        vectors: str | os.PathLike[str] | None,
        encoding: str,
    ) -> "Labelling":
        if grammar == "none":
            given = {"tagger": tagger not in (None, "none"), "domains": domains, "vectors": vectors}
            if names := [name for name, value in given.items() if value]:
                raise InputError(f"--{names[0]} has no use with --grammar none; leave one of them out.")
            return cls()
        if domains is None:
            domains = _USUAL_DOMAINS if vectors is not None or grammar == "tabu" else 0
        if not isinstance(domains, int) or domains < (vectors is not None):
            raise InputError(f"domains is {domains!r}; use a whole number from 1 up, or 0 without --vectors.")
        if domains:
            check_extra("vectors", "learning semantic domains (--domains 0 does without)", "gensim")
        path = None if vectors is None else check_vectors(Path(vectors))
        chosen = cls(own_tags=tagger is None, domains=domains, dimensions=_DIMENSIONS[grammar], vectors=path)
        if tagger is None or tagger == "none":
            return chosen
        if isinstance(tagger, str) and tagger.startswith(_SPACY):
            return replace(chosen, pipeline=load_spacy(tagger.removeprefix(_SPACY)))
        treebank = _tagged(read_corpus(Path(tagger), Reading(encoding=encoding)))
        if treebank is None:
            raise InputError(
                f"{tagger} has no tagged sentence; give --tagger CoNLL-U with its fourth column filled."
            )
        return replace(chosen, treebank=treebank)

    @property
    def tag_source(self) -> object:
        """What tells this choice of tags from another."""
        return (
            self.treebank.fingerprint()
            if self.treebank
            else self.pipeline and (self.pipeline.path, self.pipeline.meta)
        )

    @property
    def domain_source(self) -> object:
        found = self.vectors and self.vectors.stat()
        return self.domains, self.dimensions, self.vectors, found and (found.st_size, found.st_mtime_ns)

    def teaching(
        self, corpus: Corpus, lexicon: Lexicon, most_tokens: int, seed: int
    ) -> Callable[[], Tagger] | None:
        """The work of training a tagger, or None if there are no tags to learn from."""
        rng, treebank = np.random.default_rng(seed), self.treebank
        if self.own_tags and "tag" in corpus.layers:
            sample = corpus.sample(most_tokens, rng)
            if (treebank := _tagged(sample)) and 2 * len(treebank.tokens) < len(sample.tokens):
                log.warning(
                    "Under half of the corpus is tagged, so its tags go unused; --tagger FILE would use them."
                )
                return None

        def teach() -> Tagger:
            if treebank:
                taught = retokenized(treebank.sample(most_tokens, rng), corpus.tokenizer)
                return train_tagger(taught, tag_names(corpus if self.own_tags else treebank), lexicon)
            tagged = _tagged(spacy_tagged(corpus.sample(most_tokens, rng), self.pipeline))
            if tagged is None:
                raise InputError("the spaCy pipeline gives no parts of speech; name one that has a tagger.")
            return train_tagger(tagged, tag_names(tagged), lexicon)

        return teach if treebank or self.pipeline else None

    def with_domains(self, lexicon: Lexicon, corpus: Corpus, seed: int) -> Lexicon:
        if self.vectors:
            vectors = read_vectors(self.vectors, lexicon)
        else:
            vectors = learn_vectors(corpus, lexicon, self.dimensions, seed)
        if not len(vectors.words):
            log.warning("No word is common enough for a vector, so there are no semantic domains.")
            return lexicon
        return replace(lexicon, domains=find_domains(vectors, lexicon, self.domains, seed))


def _tagged(corpus: Corpus) -> Corpus | None:
    """The tagged sentences. A parser's output, in which every word is an X, has none."""
    tagged = fully_tagged(corpus)
    return tagged if set(tag_names(tagged)) - {"X", "PUNCT"} else None
