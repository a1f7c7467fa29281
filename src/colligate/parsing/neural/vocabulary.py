"""What a transformer takes each token for."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np

from colligate.base.arrays import Ints
from colligate.base.errors import InputError
from colligate.corpus.characters import Orthography
from colligate.corpus.corpus import Corpus
from colligate.corpus.sources import named_file
from colligate.parsing.neural.recipe import Recipe
from colligate.parsing.words import Words, words_of

_UNKNOWN, _NUMBER = "<unk>", "N"  # as in language-modelling text
_DIGITS = re.compile(r"\d+(?:[.,]\d+)*")
_FIRST_RUN = re.compile(r"[^\W_]+|.")
_LEAST_ENDING_COUNT = 5


class Vocabulary:
    """A word's key is its place in `names`, commonest first. The network sees the key's symbol."""

    def __init__(
        self, names: Sequence[str], pieces: Collection[str], ending_letters: int, symbols: Ints | None = None
    ) -> None:
        self.names, self.pieces, self._ending_letters = list(names), frozenset(pieces), ending_letters
        self.symbols = np.arange(len(names), dtype=np.int32) if symbols is None else symbols
        self._keys = {name: number for number, name in enumerate(names)}
        self.unknown, self.mask = int(self.symbols[self._keys[_UNKNOWN]]), int(self.symbols.max()) + 1
        self.start, self.size = self.mask + 1, self.mask + 2

    @classmethod
    def learn(cls, corpus: Corpus, recipe: Recipe, pieces: Collection[str]) -> "Vocabulary":
        blank = cls([_UNKNOWN], pieces, recipe.ending_letters)
        words, endings = Counter[str](), Counter[str]()
        for form, count in zip(corpus.forms, corpus.word_counts.tolist(), strict=True):
            if count:
                words[blank._word(form, corpus.orthography)] += count
        ranked = words.most_common(None if recipe.classes else recipe.vocabulary)
        kept = Counter({word: count for word, count in ranked if count >= recipe.least_count})
        for word, count in (words - kept).items():
            endings[blank._ending(word)] += count
        kept.update({ending: count for ending, count in endings.items() if count >= _LEAST_ENDING_COUNT})
        kept[_UNKNOWN] += words.total() - kept.total()
        plain = cls(sorted(kept, key=lambda name: (-kept[name], name)), pieces, recipe.ending_letters)
        if not recipe.classes:
            return plain
        from colligate.parsing.symbols import symbols_of  # loads numba, which parsing does not need

        symbols = symbols_of(plain.words(corpus), len(kept), recipe.vocabulary, recipe.classes)
        return cls(plain.names, pieces, recipe.ending_letters, symbols)

    def words(self, corpus: Corpus) -> Words:
        return words_of(corpus, self._key)

    def _key(self, form: str, orthography: Orthography) -> int:
        word = self._word(form, orthography)
        return next(self._keys[name] for name in (word, self._ending(word), _UNKNOWN) if name in self._keys)

    def _word(self, form: str, orthography: Orthography) -> str:
        word = form if form == _NUMBER else _DIGITS.sub(_NUMBER, orthography.fold(form))
        if not self.pieces:
            return word
        if _NUMBER in word:
            return _NUMBER
        # BERT drops accents and parts words at punctuation; a first piece is the longest known prefix.
        bare = "".join(c for c in unicodedata.normalize("NFD", word) if unicodedata.category(c) != "Mn")
        run = found[0] if (found := _FIRST_RUN.match(bare)) else ""
        return next((run[:n] for n in range(len(run), 0, -1) if run[:n] in self.pieces), _UNKNOWN)

    def _ending(self, word: str) -> str:
        """No word starts with a space, so an ending cannot be taken for one."""
        return " " + word[-self._ending_letters :] if self._ending_letters and word != _UNKNOWN else _UNKNOWN


def word_pieces(source: str) -> list[str]:
    """The pieces that can start a word, from a `vocab.txt` or from a model on the Hugging Face hub."""
    if not source:
        return []
    if not source.endswith(".txt"):
        remedy = 'or set word_pieces to the path of a vocab.txt, or to "" for whole words'
        try:
            from huggingface_hub import hf_hub_download
        except ImportError:
            raise InputError(
                f"the word pieces of {source} need `pip install colligate[hub]`; {remedy}."
            ) from None
        try:
            source = hf_hub_download(source, "vocab.txt")
        except (OSError, ValueError) as error:
            reason = str(error).partition("\n")[0]
            raise InputError(f"{source} cannot be fetched ({reason}); try again, {remedy}.") from None
    return [piece for piece in named_file(Path(source)).text("utf-8").split() if not piece.startswith("##")]
