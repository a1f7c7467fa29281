"""The library's functions, one for each command that does not start from a model.

What loads numba is imported where it is needed, so that reading and scoring start at once.
"""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from colligate.base.progress import log
from colligate.base.tables import Table, table
from colligate.base.threads import thread_count
from colligate.corpus.corpus import Corpus
from colligate.corpus.reading import Reading, ReadingOptions, Texts, read_corpus
from colligate.phrases.core import CorePhrases
from colligate.phrases.tagger import PhraseTagger

if TYPE_CHECKING:
    from colligate.model.model import Model


def read(texts: Texts, **reading: Unpack[ReadingOptions]) -> Corpus:
    """Tokenise once. Everything that takes text also takes the result."""
    return read_corpus(texts, Reading(**reading))


def tokens(texts: Texts, **reading: Unpack[ReadingOptions]) -> Table:
    """A row for each sentence: its `doc`, and its `tokens` as a list."""
    corpus = read(texts, **reading)
    return table({"doc": corpus.sentence_documents(), "tokens": list(corpus.sentences())})


def find_phrases(
    texts: Texts, tagger: PhraseTagger | None = None, **reading: Unpack[ReadingOptions]
) -> Table:
    """The core phrases, or those of another `tagger`, with their `count` and their number of `documents`."""
    from colligate.phrases.table import phrase_table

    corpus = read(texts, **reading)
    return phrase_table(corpus, (tagger or CorePhrases()).tag(corpus))


def learn(
    texts: Texts,
    *,
    parser: str = "pcfg",
    grammar: str = "mdl",
    effort: str = "default",
    seed: int = 1,
    jobs: int | None = None,
    output: str | os.PathLike[str] | None = None,
    **reading: Unpack[ReadingOptions],
) -> "Model":
    """Learn word classes, a parser and constructions from paths, strings, token lists or a data frame.

    With `output`, that folder is checked before the work starts, and the model is saved there.
    """
    from colligate.model.folder import check_target
    from colligate.model.learning import learn_model
    from colligate.model.settings import PLANS, Settings

    settings, options = Settings(parser=parser, grammar=grammar, effort=effort, seed=seed), Reading(**reading)
    threads = thread_count(jobs)
    if output is not None:
        check_target(Path(output))
    model = learn_model(read_corpus(texts, options), options.tokenizer, settings, PLANS[effort], threads)
    if output is not None:
        model.save(output)
        log.info("Saved %s: %s.", output, model.summary())
    return model


def load(folder: str | os.PathLike[str]) -> "Model":
    """Open a saved model."""
    from colligate.model.model import Model

    return Model.load(folder)
