"""Repeat the experiments of Dunn (2018) on five languages, and draw their plots.

python benchmarks/recursive_cxg.py DATA -o FOLDER [--languages en de es fr it]

DATA holds raw/eltec-LANGUAGE.tar.xz and, in ud/, a test file and a training or development file for each.
Finished languages are kept in FOLDER.
"""

import argparse
import json
import logging
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from recursive_cxg_report import report

import colligate
from colligate.base.arrays import offsets_of, shards
from colligate.grammar.association import MEASURES
from colligate.grammar.construction import Construction
from colligate.grammar.tabu.folds import Fold
from colligate.grammar.tabu.objective import cover, slot_nats
from colligate.grammar.tabu.settings import FULL, TabuSettings
from colligate.grammar.text import Text
from colligate.lexicon.tagged import retokenized

LANGUAGES = ("en", "es", "fr", "it", "de")
WORDS, SUBSETS, PUBLISHED_SIZE = 3_000_000, 10, 4500


class DirectSearches(logging.Handler):
    """Collects how many grammars each scored, and in how many seconds."""

    def __init__(self) -> None:
        super().__init__()
        self.runs: list[Any] = []

    def emit(self, record: logging.LogRecord) -> None:
        if record.msg.startswith("The direct search"):
            self.runs.append(record.args)


def split(corpus: colligate.Corpus) -> tuple[colligate.Corpus, colligate.Corpus]:
    """Random sentences with `WORDS` words, or nine tenths of a corpus that has too few, and the rest."""
    order = np.random.default_rng(1).permutation(corpus.n_sentences)
    words = np.diff(offsets_of(~corpus.punctuation)[corpus.sentence_offsets])[order]
    cut = np.searchsorted(np.cumsum(words), min(WORDS, 0.9 * words.sum())) + 1
    return corpus.select(np.sort(order[:cut])), corpus.select(np.sort(order[cut:]))


def accuracy(model: colligate.Model, test: Path) -> float:
    gold = retokenized(colligate.read(test), model.tokenizer)
    names, ids = gold.layers["tag"]
    return float(np.mean(np.concatenate(model.tag(replace(gold, layers={}))["tags"]) == np.array(names)[ids]))


def published_sizes(
    model: colligate.Model, learned: colligate.Corpus, rest: colligate.Corpus
) -> dict[str, float]:
    """The compression of grammars like the published ones: the idioms alone, and thousands of candidates."""
    assert model.tagger and model.constructicon and model.record
    grammar, lexicon = model.constructicon.grammar, model.lexicon
    train, test = (Text.of(model.tagger.tag(part, lexicon, None), lexicon) for part in (learned, rest))
    bare = grammar.select(np.arange(0))
    idioms = bare.sequences(
        [Construction(c.slots, "full") for c in grammar.constructions if c.level == "idiom"]
    )
    fold = Fold.of(
        grammar.select(np.flatnonzero([c.is_filler for c in grammar.constructions])),
        FULL,
        train,
        TabuSettings(),
        None,
    )
    best = [
        fold.sequences[np.argsort(-values)[:PUBLISHED_SIZE]] for values in fold.values.T[: len(MEASURES) - 2]
    ]
    test = test.part(0, min(test.n_sentences, 10_000))
    return {
        "idioms_alone": cover(bare, idioms, slot_nats({0: len(lexicon.words)}), test, None).compression(),
        "published_size": max(
            cover(fold.grammar, rows, fold.nats, test, None).compression() for rows in best
        ),
    }


def measure(data: Path, language: str, folder: Path) -> None:
    """Run in a process of its own, so that the peak memory is this language's."""
    searches, log = DirectSearches(), logging.getLogger("colligate")
    log.addHandler(searches)
    log.setLevel(logging.DEBUG)
    treebank = max(data.glob(f"ud/{language}_*-ud-[td][re][av]*"), key=lambda path: "train" in path.name)
    start = time.perf_counter()
    learned, rest = split(
        colligate.read(data / f"raw/eltec-{language}.tar.xz", paragraphs=True, language=language)
    )
    model = colligate.learn(
        learned, grammar="tabu", language=language, tagger=treebank, output=folder / language
    )
    seconds, peak = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss

    parts = shards(rest.sentence_offsets, len(rest.tokens) // SUBSETS + 1)
    subsets = [model.evaluate(rest.select(np.arange(*part))).set_index("code")["saving"] for part in parts]
    results = {
        "words": int(np.count_nonzero(~learned.punctuation)),
        "seconds": seconds,
        "megabytes": peak / (1e6 if sys.platform == "darwin" else 1e3),
        "direct_searches": searches.runs,
        "accuracy": accuracy(model, next(data.glob(f"ud/{language}_*-ud-test*"))),
        "subsets": [saving.to_dict() for saving in subsets],
        **published_sizes(model, learned, rest),
    }
    (folder / f"{language}.json").write_text(json.dumps(results))


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    options.add_argument("data", type=Path)
    options.add_argument("-o", "--output", type=Path, required=True)
    options.add_argument("--languages", nargs="+", choices=LANGUAGES, default=LANGUAGES)
    chosen = options.parse_args()
    # This compiles the kernels, which happens once after installing and is timed nowhere.
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        pool.submit(warm_up, next(chosen.data.glob("ud/*-ud-dev*"))).result()
        for language in chosen.languages:
            if not (chosen.output / f"{language}.json").exists():
                pool.submit(measure, chosen.data, language, chosen.output).result()
    report(chosen.output, chosen.languages)


def warm_up(treebank: Path) -> None:
    colligate.learn(treebank, grammar="tabu", effort="quick")


if __name__ == "__main__":
    main()
