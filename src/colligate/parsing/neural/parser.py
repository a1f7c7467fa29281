"""`TransformerParser`: a trained backbone as a `Parser`. PyTorch is loaded only once it has to parse."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from colligate.base.arrays import Arrays, Ints, rows_of
from colligate.base.parts import Part, saved_settings
from colligate.corpus.corpus import Corpus
from colligate.parsing.neural.lessons import laid_out
from colligate.parsing.neural.recipe import Recipe
from colligate.parsing.neural.vocabulary import Vocabulary
from colligate.parsing.parser import Constituents
from colligate.parsing.words import EDGE, Words, cut_up

if TYPE_CHECKING:
    from colligate.parsing.neural.backbone import Backbone


@dataclass(frozen=True, eq=False, repr=False)
class TransformerParser:
    recipe: Recipe
    vocabulary: Vocabulary
    weights: Arrays
    device: str = "auto"
    longest_piece: int = 150

    @contextmanager
    def running(self) -> Iterator[None]:
        from colligate.parsing.neural.torch_threads import torch_threads

        with torch_threads(1):
            self._backbone  # noqa: B018 (made once, before the threads ask for it)
            yield

    def constituents(self, corpus: Corpus) -> Constituents:
        from colligate.parsing.neural.inference import find_spans

        words = self.vocabulary.words(corpus)
        pieces, halved = self._pieces(words)
        ids, offsets = laid_out(words.keys, pieces, self.recipe.lead, self.vocabulary)
        spans = find_spans(self._backbone, self.recipe, ids, offsets)
        shifts = self.recipe.lead * (rows_of(offsets)[spans[:, :1]] + 1)
        return words.in_corpus(np.concatenate([halved, spans - shifts]))

    def heads(self, corpus: Corpus) -> Ints:
        """For each position, that of its parent, or -1 for the root. Punctuation hangs from the root."""
        from colligate.parsing.neural.inference import find_heads

        words = self.vocabulary.words(corpus)
        ids, offsets = laid_out(words.keys, self._pieces(words)[0], 0, self.vocabulary)
        parents, heights = find_heads(self._backbone, ids, offsets)
        tops = words.positions[parents < 0][np.argsort(heights[parents < 0], kind="stable")]
        roots = corpus.sentence_offsets[:-1].copy()
        for sentence, top in zip(corpus.sentence_of(tops), tops, strict=True):
            roots[sentence] = top  # of several pieces' roots, the tallest comes last
        heads = roots[rows_of(corpus.sentence_offsets)]
        heads[words.positions[parents >= 0]] = words.positions[parents[parents >= 0]]
        heads[roots] = -1
        return heads

    def part(self) -> Part:
        names, pieces = self.vocabulary.names, sorted(self.vocabulary.pieces)
        arrays = {"symbols": self.vocabulary.symbols, **self.weights}
        return Part({"recipe": asdict(self.recipe), "names": names, "pieces": pieces}, arrays)

    @classmethod
    def restore(cls, part: Part, device: str) -> "TransformerParser":
        recipe = saved_settings(Recipe, part.data["recipe"])
        names = part.strings("names")
        symbols = part.array("symbols", np.int32, (len(names),))
        vocabulary = Vocabulary(names, part.strings("pieces"), recipe.ending_letters, symbols)
        part.array("embedding.weight", np.float32, (vocabulary.size, recipe.width), -np.inf)
        shapes = {name: array.shape for name, array in part.arrays.items() if name != "symbols"}
        weights = {name: part.array(name, np.float32, shape, -np.inf) for name, shape in shapes.items()}
        return cls(recipe, vocabulary, weights, device)

    @cached_property
    def _backbone(self) -> "Backbone":
        from colligate.parsing.neural.inference import saved_backbone
        from colligate.parsing.neural.machine import find_device

        return saved_backbone(self.recipe, self.vocabulary.size, self.weights, find_device(self.device))

    def _pieces(self, words: Words) -> tuple[Ints, Ints]:
        """As `cut_up`, with the pieces in order."""
        pieces, halved = cut_up(words, words.runs(EDGE), self.longest_piece)
        return pieces[np.argsort(pieces[:, 0])], halved
