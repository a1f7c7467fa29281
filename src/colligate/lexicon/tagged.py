"""Tagged text for a tagger to learn from: CoNLL-U cut as plain text would be, or what spaCy makes of it."""

from itertools import pairwise
from typing import Any

import numpy as np

from colligate.base.arrays import offsets_of
from colligate.base.errors import InputError, check_extra
from colligate.base.progress import track
from colligate.base.spool import counted
from colligate.corpus.corpus import Corpus
from colligate.corpus.document import Passage, pack
from colligate.corpus.tokenizer import Tokenizer

MOST_TAGS = 100


def tag_names(corpus: Corpus) -> list[str]:
    values, ids = corpus.layers.get("tag", ([], np.zeros(0, np.int32)))
    names = sorted(
        {values[number] for number in np.flatnonzero(counted(ids, len(values))).tolist()} - {"", "_"}
    )
    if len(names) > MOST_TAGS:
        raise InputError(
            f"{corpus.origin()} has {len(names):,} different tags, and the limit is {MOST_TAGS}; put parts "
            "of speech in the fourth column, or learn with --tagger none."
        )
    return names


def fully_tagged(corpus: Corpus) -> Corpus:
    """The sentences in which every token has a tag."""
    untagged = offsets_of(corpus.layer("tag", [], other=0) < 0)[corpus.sentence_offsets]
    return corpus.select(np.flatnonzero(np.diff(untagged) == 0))


def retokenized(treebank: Corpus, tokenizer: Tokenizer) -> Corpus:
    """The sentences of CoNLL-U as `tokenizer` cuts their text, each token tagged as the word it starts in.

    So `du` has the tag of `de`. An elided word is passed over: an unsplit `l'homme` is a noun.
    """
    (values, ids), (tags, tag_ids) = treebank.layers["written"], treebank.layers["tag"]
    pieces = [values[number] for number in ids.tolist()]
    spans = pairwise(treebank.sentence_offsets.tolist())
    corpus = pack(
        tokenizer, "lines", [Passage("", "".join(pieces[start:end])) for start, end in spans]
    ).corpus
    piece_offsets = offsets_of([len(piece) for piece in pieces])
    sentence_starts = piece_offsets[treebank.sentence_offsets[:-1]]
    origins = np.repeat(sentence_starts, np.diff(corpus.sentence_offsets[corpus.document_offsets]))
    first, last = (
        np.minimum(np.searchsorted(piece_offsets, origins + at, side="right"), len(pieces)) - 1
        for at in (corpus.char_starts, corpus.char_ends - 1)
    )
    elided = np.array([value.endswith(("'", "’")) for value in values])[ids]
    found = tag_ids[np.minimum(first + elided[first], last)]
    if "PUNCT" in tags:  # as the hyphen of `e-mail`
        found[corpus.punctuation & ~treebank.punctuation[first]] = tags.index("PUNCT")
    return corpus.annotated("tag", tags, found)


def load_spacy(name: str) -> Any:
    check_extra("spacy", f"--tagger spacy:{name}", "spacy")
    import spacy

    try:
        return spacy.load(name, exclude=["parser", "ner", "lemmatizer"])
    except (OSError, AttributeError, TypeError, ValueError):
        raise InputError(
            f"spaCy cannot load the pipeline {name!r}; name its folder, or install it with "
            f"`python -m spacy download {name}`."
        ) from None


def spacy_tagged(corpus: Corpus, pipeline: Any) -> Corpus:
    """spaCy gets the tokens as they are, so that its tags need no aligning."""
    from spacy.tokens import Doc

    sentences = pipeline.pipe(Doc(pipeline.vocab, words) for words in corpus.sentences())
    tags = [token.pos_ for doc in track(sentences, "Tagging with spaCy", corpus.n_sentences) for token in doc]
    values, ids = np.unique(tags, return_inverse=True)
    return corpus.annotated("tag", values.tolist(), ids.astype(np.int32))
