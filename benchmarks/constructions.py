"""Print the default construction learner's figures in docs/benchmarks.md, in about an hour.

python benchmarks/constructions.py DATA -o FOLDER [--jobs N] [--only NAME ...]

Models are kept in FOLDER, and are not learned twice.
"""

import argparse
import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import expressions
import numpy as np
from baselines import Brackets, kneser_ney_bits
from planted import Planted
from timing import row
from trees import all_trees

import colligate
from colligate.base.arrays import rows_of
from colligate.grammar.text import Text

_LANGUAGES = ("en", "de", "es", "fr", "it")
_PLANTED_SEEDS = (5, 6, 7, 8)
_NOVEL_TOKENS = 700_000
_TYPE = re.compile(r"rc-(?:wh|that|red|free)|Interrogative-\w+-\w+|[A-Z]\w+")
_FEWEST_LABELS = 10


def parted(corpus: colligate.Corpus) -> tuple[colligate.Corpus, colligate.Corpus]:
    """Every tenth document is held out."""
    held_out = rows_of(corpus.document_offsets) % 10 == 9
    return corpus.select(np.flatnonzero(~held_out)), corpus.select(np.flatnonzero(held_out))


@dataclass
class Benchmark:
    data: Path
    folder: Path
    jobs: int | None

    def learned(self, name: str, texts: object, **options: object) -> colligate.Model:
        if not (self.folder / name / "model.json").exists():
            colligate.learn(texts, output=self.folder / name, jobs=self.jobs, **options)
        return colligate.load(self.folder / name)

    def savings(self, model: colligate.Model, test: colligate.Corpus) -> dict[str, float]:
        return (100 * model.evaluate(test, jobs=self.jobs).set_index("code")["saving"]).to_dict()

    def addresses(self) -> None:
        row("Learned and tested on", "Constructions", "Saving", "On shuffled words", "Bigram", "Trigram")
        whole = colligate.read(colligate.addresses())
        for name, corpus in (("addresses", whole), ("shuffled", whole.shuffled(1))):
            self._saving(name, *parted(corpus))

    def _saving(self, name: str, train: colligate.Corpus, test: colligate.Corpus, *more: object) -> None:
        model = self.learned(name, train)
        rows, texts = (
            model.evaluate(test, jobs=self.jobs),
            [Text.of(part, model.lexicon) for part in (train, test)],
        )
        bits = [kneser_ney_bits(*texts, len(model.lexicon.words), order) for order in (2, 3)]
        savings = [*rows["saving"][1:], *(1 - np.array(bits) / rows["bits_per_token"][0])]
        row(name, len(model.constructicon.entries), *(f"{saving:.2%}" for saving in savings), *more)

    def languages(self, *chosen: str) -> None:
        row("Novels", "Constructions", "Saving", "On shuffled words", "Bigram", "Trigram", "tabu")
        for language in chosen or _LANGUAGES:
            train, test = parted(
                colligate.read(self.data / f"raw/eltec-{language}.tar.xz", language=language)
            )
            tabu = self.learned(f"{language}-tabu", train, grammar="tabu", parser="none")
            self._saving(language, train, test, f"{self.savings(tabu, test)['grammar']:.2f}%")

    def halves(self) -> None:
        """Documents go to the halves in turn, and the grammars are compared on those held out."""
        train, test = parted(colligate.read(colligate.addresses()))
        sides = rows_of(train.document_offsets) % 2
        first, second = (self.learned(f"half-{n}", train.select(np.flatnonzero(sides == n))) for n in (0, 1))
        row("Agreement of the halves", f"{first.agreement(second, test, jobs=self.jobs)['value'][0]:.3f}")

    def crossing(self) -> None:
        row("Treebank", "Crossing", "n-grams", "Ratio", "Ratio, outermost", "Words covered")
        totals = []
        for path in sorted((self.data / "treebanks").iterdir()):
            gold, name = Brackets(all_trees(path)), path.name.split(".")[0]
            best = self.learned(name, path).match(path, best=True, jobs=self.jobs)
            starts, ends = (
                gold.before[gold.firsts[best["sentence"]] + best[edge]] for edge in ("start", "end")
            )
            counted = ends - starts > 1
            starts, ends, outer = starts[counted], ends[counted], best["depth"].to_numpy()[counted] == 0
            own, usual = gold.crossing(starts, ends), gold.ngram_rates(ends - starts)
            covered = (ends - starts)[outer].sum() / len(gold.words)
            totals.append(
                [
                    own.mean(),
                    usual.mean(),
                    own.mean() / usual.mean(),
                    own[outer].mean() / usual[outer].mean(),
                    covered,
                ]
            )
            row(name, *(f"{figure:.2f}" for figure in totals[-1]))
        row("Mean", *(f"{figure:.2f}" for figure in np.mean(totals, axis=0)))

    def planted(self) -> None:
        row("Seed", "Constructions", "Recall", "Precision", "Recall of constructs", "Their precision")
        for seed in _PLANTED_SEEDS:
            grammar = Planted(seed)
            model = self.learned(f"planted-{seed}", grammar.text(6000, seed)[0])
            row(seed, len(model.constructions()), *(100 * figure for figure in grammar.recovery(model)))

    @cached_property
    def _english(self) -> list[list[str]]:
        novels = colligate.read(self.data / "raw/eltec-en.tar.xz").sample(
            _NOVEL_TOKENS, np.random.default_rng(1)
        )
        others = (self.data / "ud/en_ewt-ud-train.conllu.xz", self.data / "treebanks/en-masc.mrg.xz")
        return [words for corpus in (*map(colligate.read, others), novels) for words in corpus.sentences()]

    def expressions(self) -> None:
        row("Part", "List", "Size", "Precision", "Recall", "F1", "gensim, by default", "gensim, at its best")
        lowered = [[word.lower() for word in words] for words in self._english]
        peers = [
            expressions.gensims(lowered, scoring, joins)
            for scoring in ("default", "npmi")
            for joins in (False, True)
        ]
        idioms = expressions.idioms(self.learned("english", self._english))
        core = expressions.core_phrases(colligate.read(self._english))
        for part in ("dev", "test"):
            gold = expressions.Expressions([self.data / f"mwe/streusle.ud_{part}.conllulex.xz"])
            for name, listed in (("Idioms", idioms), ("Core phrases", core), ("Both", {*idioms, *core})):
                theirs = [gold.scores(peer[: len(listed)])[2] for peer in peers]
                row(part, name, len(listed), *gold.scores(listed), theirs[0], max(theirs))

    def labelled(self) -> None:
        """A family finds a sentence if it has a construct there. The best is chosen on the training file."""
        row("Type", "Sentences", "Precision", "Recall", "The family's first")
        model = self.learned("english", self._english)
        listed = model.constructions().set_index("id")

        def read(*parts: str) -> tuple[dict[str, set[int]], dict[str, set[int]]]:
            blocks = [
                b for part in parts for b in expressions.blocks(self.data / f"ud/en_ewt-ud-{part}.conllu.xz")
            ]
            types = defaultdict(set)
            for number, block in enumerate(blocks):
                for labels in re.findall(r"Cxn=([^|]*)", "|".join(cells[9] for cells in block)):
                    for kind in filter(None, map(_TYPE.match, labels.split(","))):
                        types[kind[0]].add(number)
            found = model.match([[cells[1] for cells in block] for block in blocks], jobs=self.jobs)
            return types, found.groupby(found["id"].map(listed["family"]))["sentence"].agg(set).to_dict()

        (known, families), (types, found) = read("train"), read("dev", "test")
        for kind, wanted in sorted(types.items()):
            if len(wanted) >= _FEWEST_LABELS:
                f1s = {f: len(s & known[kind]) / (len(s) + len(known[kind])) for f, s in families.items()}
                best = max(f1s, key=f1s.get)
                right = 100 * len(wanted & (given := found.get(best, set())))
                shares = (right / max(len(given), 1), right / len(wanted))
                row(kind, len(wanted), *shares, f"`{listed['construction'][best]}`")

    def twenty(self) -> None:
        rows = self.learned("addresses", parted(colligate.read(colligate.addresses()))[0]).constructions()
        for found in rows[rows["variant_of"] == ""][:1000:50].itertuples():
            row(f"`{found.construction}`", f"{found.uses:,}", found.example)


def main() -> None:
    names = ("addresses", "languages", "halves", "crossing", "planted", "expressions", "labelled", "twenty")
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("data", type=Path)
    options.add_argument("-o", "--output", type=Path, required=True)
    options.add_argument("--jobs", type=int)
    options.add_argument(
        "--only", nargs="+", default=names, help=f"of {', '.join(names)}; or languages:de,fr"
    )
    chosen = options.parse_args()
    benchmark = Benchmark(chosen.data, chosen.output, chosen.jobs)
    for name, _, parts in (item.partition(":") for item in chosen.only):
        getattr(benchmark, name)(*filter(None, parts.split(",")))


if __name__ == "__main__":
    main()
