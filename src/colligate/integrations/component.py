"""A spaCy component: `nlp.add_pipe("colligate", config={"model": "folder"})`."""

from typing import Any

import numpy as np
import pandas as pd
from spacy.language import Language
from spacy.tokens import Doc, Span

from colligate.api.commands import load
from colligate.base.arrays import offsets_of
from colligate.corpus.characters import normalise


class Component:
    """Adds the span groups `constituents` and `constructs`; a construct's label is its construction's id.

    The model cuts the text by its own rules, and each span is widened to spaCy's tokens.
    """

    def __init__(self, model: str, best: bool) -> None:
        self.model, self._best = load(model), best

    def __call__(self, doc: Doc) -> Doc:
        pieces = [normalise(token.text_with_ws) for token in doc]
        offsets = offsets_of([len(piece) for piece in pieces])
        corpus = self.model.study(pd.Series(["".join(pieces)], dtype=object), jobs=1).corpus
        firsts = np.searchsorted(offsets, corpus.char_starts, "right") - 1
        lasts = np.searchsorted(offsets, corpus.char_ends)

        def span(sentence: int, start: int, end: int, label: str) -> Span:
            at = corpus.sentence_offsets[sentence]
            return Span(doc, int(firsts[at + start]), int(lasts[at + end - 1]), label)

        if self.model.parser:
            trees = enumerate(self.model.iter_parse(corpus, jobs=1))
            doc.spans["constituents"] = [span(n, *node) for n, tree in trees for node in tree.constituents]
        if self.model.constructicon:
            rows = self.model.match(corpus, best=self._best, jobs=1)[["sentence", "start", "end", "id"]]
            doc.spans["constructs"] = [span(*row) for row in rows.itertuples(index=False)]
        return doc


@Language.factory("colligate", default_config={"best": False})  # type: ignore[untyped-decorator]
def make_component(nlp: Any, name: str, model: str, best: bool) -> Component:
    return Component(model, best)
