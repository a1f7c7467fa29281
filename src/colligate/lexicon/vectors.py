"""Word vectors: learned by skip-gram, or read from the user's file."""

import logging
import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from colligate.base.arrays import Bools, Floats, Ints, offsets_of
from colligate.base.errors import InputError
from colligate.base.progress import log, task
from colligate.corpus.characters import visible
from colligate.corpus.corpus import Corpus
from colligate.corpus.sources import named_file
from colligate.lexicon.lexicon import RARE, Lexicon

_LEAST_COUNT, _EPOCHS = 5, 5
_SENTENCES_A_STEP = 1000
_PICKLES = (".model", ".kv", ".pkl", ".pickle")
_GAP = re.compile(r"[ \t]+")
_NUMBER = re.compile(r"[-+]?(\.?\d|nan$|inf$)")


class Vectors(NamedTuple):
    words: Ints
    """Ids in the lexicon, rising."""
    values: Floats
    """(words, dimensions)"""


def learn_vectors(corpus: Corpus, lexicon: Lexicon, dimensions: int, seed: int) -> Vectors:
    """Skip-gram with negative sampling, on one thread: with more, gensim's result changes from run to run."""
    from gensim.models import Word2Vec

    ids = lexicon.encode(corpus.forms)[corpus.tokens]
    counts = np.bincount(ids, minlength=len(lexicon.words))
    wanted = (counts >= _LEAST_COUNT) & _are_words(lexicon)
    words, offsets = np.flatnonzero(wanted), offsets_of(wanted[ids])[corpus.sentence_offsets].tolist()
    if not len(words):
        return Vectors(words, np.zeros((0, dimensions), np.float32))
    text = np.array(lexicon.words, object)[ids[wanted[ids]]]

    class Sentences:
        def __iter__(self) -> Iterator[list[str]]:
            for number, (start, end) in enumerate(pairwise(offsets), 1):
                if number % _SENTENCES_A_STEP == 0:
                    advance()
                yield text[start:end].tolist()

    logging.getLogger("gensim").setLevel(logging.ERROR)
    model = Word2Vec(vector_size=dimensions, sg=1, min_count=1, workers=1, seed=seed % 2**32)
    model.build_vocab_from_freq({lexicon.words[word]: int(counts[word]) for word in words.tolist()})
    with task("Learning word vectors", _EPOCHS * (corpus.n_sentences // _SENTENCES_A_STEP)) as advance:
        model.train(Sentences(), total_examples=corpus.n_sentences, epochs=_EPOCHS)
    return Vectors(words, model.wv[[lexicon.words[word] for word in words.tolist()]])


def check_vectors(path: Path) -> Path:
    source = named_file(path)
    with source.open():
        if source.suffix in _PICKLES:
            raise InputError(
                f"{path} would be opened with pickle, which can run any code; write it out with gensim's "
                "`save_word2vec_format` first."
            )
    return path


def read_vectors(path: Path, lexicon: Lexicon) -> Vectors:
    """Of two spellings of a word the first counts, since such files list the commonest first."""
    found, wanted = dict[int, Floats](), _are_words(lexicon)
    for form, vector in _binary(path) if named_file(path).suffix == ".bin" else _plain(path):
        word = lexicon.ids.get(lexicon.orthography.fold(visible(form)), RARE)
        if wanted[word] and word not in found:
            found[word] = vector()
    words = np.array(sorted(found), np.int64)
    if not found or not np.isfinite(values := np.stack([found[word] for word in words.tolist()])).all():
        fault = "a number that is not finite" if found else "no word of the corpus"
        raise InputError(f"{path} holds {fault}; give whole vectors for the corpus's language.")
    share = lexicon.counts[words].sum() / lexicon.counts[wanted].sum()
    log.info("%s has vectors for %.0f%% of the words read.", path, 100 * share)
    return Vectors(words, values)


_Entries = Iterator[tuple[str, Callable[[], Floats]]]


def _plain(path: Path) -> _Entries:
    """A word and its numbers on each line, perhaps under a line of sizes. Only wanted vectors are parsed."""
    width = 0

    def parse(line: str, number: int) -> Floats:
        try:
            return np.array(_GAP.split(line.strip(" \t"))[1:], np.float32).reshape(width)
        except ValueError:
            raise InputError(
                f"{path}, line {number}: a word and {width} numbers are expected; mend the line."
            ) from None

    for number, line in enumerate(named_file(path).lines("utf-8"), 1):
        fields = _GAP.split(line.strip(" \t"), maxsplit=2 if width else 0)
        if len(fields) > 2 and _NUMBER.match(fields[1]):  # or else the word has a space in it
            width = width or len(fields) - 1
            yield fields[0], partial(parse, line, number)


def _binary(path: Path) -> _Entries:
    from gensim.models import KeyedVectors

    try:
        vectors = KeyedVectors.load_word2vec_format(path.resolve(), binary=True, unicode_errors="replace")
    except (OSError, ValueError, EOFError, MemoryError):
        raise InputError(
            f"{path} is not in word2vec's binary format; of fastText, give the .vec file."
        ) from None
    return ((word, partial(vectors.get_vector, word)) for word in vectors.index_to_key)


def _are_words(lexicon: Lexicon) -> Bools:
    words = ~lexicon.punctuation
    words[RARE] = False
    return words
