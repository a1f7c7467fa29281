"""colligate beside other tools, each on the same work in the same process."""

import importlib.util
import time
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np
from timing import timed

import colligate
from colligate.grammar.construction import Category, Construction
from colligate.grammar.matcher import Matcher
from colligate.grammar.text import Text
from colligate.parsing.chart import Tables, posterior

Race = tuple[str, float, str, float]
"""The work, colligate's seconds, the peer, and its seconds."""

_WORD = "hand"
_CHART_SENTENCES, _CHART_WORDS, _MATCHED_TOKENS = 16, 20, 500_000


def reading(folder: Path) -> Iterator[Race]:
    """From the files. Each peer goes on from its own tokens to its hits, and gensim from colligate's."""
    import spacy
    from gensim.models.phrases import Phrases
    from nltk import ConcordanceIndex
    from nltk.tokenize import NLTKWordTokenizer, PunktSentenceTokenizer

    def lines() -> list[str]:
        return [
            line for path in sorted(folder.glob("*.txt")) for line in path.read_text("utf-8").splitlines()
        ]

    corpus, read = timed(lambda: colligate.read(folder, paragraphs=True))
    _, search = timed(lambda: colligate.search(f"'{_WORD}'", folder, paragraphs=True))

    blank = spacy.blank("en")
    matcher = spacy.matcher.Matcher(blank.vocab)
    matcher.add(_WORD, [[{"LOWER": _WORD}]])
    began, matching = time.perf_counter(), 0.0
    for doc in blank.tokenizer.pipe(lines()):
        matching += timed(lambda doc=doc: matcher(doc))[1]
    both = time.perf_counter() - began
    yield "Tokens", read, "spaCy's blank tokeniser, which finds no sentences", both - matching
    yield f"The hits of `{_WORD}`", search, "The same, and its Matcher", both

    sentences, words = PunktSentenceTokenizer(), NLTKWordTokenizer()
    tokens, cut = timed(
        lambda: [t for line in lines() for s in sentences.tokenize(line) for t in words.tokenize(s)]
    )
    _, found = timed(lambda: ConcordanceIndex(tokens, str.lower).find_concordance(_WORD))
    yield "Tokens", read, "NLTK's Punkt, untrained, and its word tokeniser", cut
    yield f"The hits of `{_WORD}`", search, "The same, and its concordance", cut + found

    lists = list(corpus.sentences())
    ours, theirs = (
        timed(lambda: colligate.find_phrases(corpus))[1],
        timed(lambda: Phrases(lists).export_phrases())[1],
    )
    yield "Phrases, from tokens", ours, "gensim's `Phrases`, one pass", theirs


def chart() -> Race:
    """The likelihood and its gradient under one random grammar of the default size, with nothing pruned."""
    import torch
    from torch_struct import CKY

    rng, (m, t), batch = np.random.default_rng(1), (64, 128), _CHART_SENTENCES
    left, right = rng.dirichlet(np.ones(m + t), (2, m))
    root, emitted = rng.dirichlet(np.ones(m)), rng.dirichlet(np.ones(400), t)
    words = rng.integers(400, size=(batch, _CHART_WORDS))
    sides = np.concatenate([left, right]).T
    tables = Tables.floored(emitted.T @ sides[m:], sides[:m], root)
    weights = np.ones((batch, _CHART_WORDS, _CHART_WORDS + 1))
    found, ours = timed(lambda: posterior(tables, words, weights, gradient=True, negligible=0), 5)

    def with_torch() -> np.ndarray:
        terms, rules, roots = (
            torch.tensor(np.log(table), dtype=torch.float32, requires_grad=True)
            for table in (emitted.T[words], left[:, :, None] * right[:, None], root)
        )
        sums = []
        for sentence in terms.split(1):
            sums.append(CKY().sum((sentence, rules[None], roots[None])))
            sums[-1].backward()
        return torch.cat(sums).detach().numpy()

    torch.set_num_threads(1)
    likelihoods, theirs = timed(with_torch)
    np.testing.assert_allclose(found.log_likelihood, likelihoods, rtol=1e-4)
    return f"Inside-outside, {batch} sentences of {_CHART_WORDS} words", ours, "torch-struct's `CKY`", theirs


def matching(model: colligate.Model, corpus: colligate.Corpus) -> Race:
    """The counts of the constructions that c2xg can express, which are those without a constituent slot."""
    home = Path(importlib.util.find_spec("c2xg").origin).parent  # its matcher needs none of its requirements
    spec = importlib.util.spec_from_file_location("c2xg_parser", home / "Parser.py")
    spec.loader.exec_module(c2xg := importlib.util.module_from_spec(spec))

    grammar = model.constructicon.grammar
    labels, text = (
        grammar.labels,
        Text.of(corpus.sample(_MATCHED_TOKENS, np.random.default_rng(1)), grammar.lexicon),
    )
    flat = [c for c in grammar.constructions if not any(isinstance(slot, Category) for slot in c.slots)]
    flat = [Construction(c.slots, "full") for c in flat]
    matcher = Matcher(labels, flat)
    found, ours = timed(
        lambda: list(matcher.map(lambda lattice, _: lattice.constructions.copy(), text, 1)), 5
    )

    slots = [tuple((int(labels.columns[label]) + 1, label) for label in labels.path(c)) for c in flat]
    units, detailed = labels.of_tokens(text).tolist(), c2xg.detail_model(slots)
    lines = [units[start:end] for start, end in pairwise(text.sentence_offsets.tolist())]
    hits, theirs = timed(
        lambda: [n for line in lines for n in c2xg.parse_fast(line, detailed, len(flat), True)]
    )
    np.testing.assert_array_equal(np.bincount(np.concatenate(found)), np.bincount(hits))
    return (
        f"Matching {len(flat):,} constructions in {len(units):,} tokens",
        ours,
        "c2xg's `parse_fast`",
        theirs,
    )
