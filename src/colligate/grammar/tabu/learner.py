"""The published learner: one search, run over words, over tags, and over words, tags and domains."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from colligate.base.arrays import Ints
from colligate.base.progress import log, task
from colligate.base.threads import Jobs, map_shards
from colligate.grammar.analysis import CHEAPEST, Weights
from colligate.grammar.construction import Construction
from colligate.grammar.grammar import Grammar
from colligate.grammar.tabu import fillers
from colligate.grammar.tabu.contenders import agreements, pooled, pruned, stability
from colligate.grammar.tabu.folds import Fold
from colligate.grammar.tabu.objective import cover
from colligate.grammar.tabu.record import Record, Row, with_controls
from colligate.grammar.tabu.settings import FULL, LEX, SYN, Pass, TabuSettings
from colligate.grammar.text import Text
from colligate.lexicon.lexicon import Lexicon

_FITTING = (1, 1, 1.5, 2, 3, CHEAPEST)  # the sharpness of each step
_FIRST_USES = 1e-4  # of each construction, for each token


class _Result(NamedTuple):
    constructions: list[Construction]
    fitted: Grammar
    """They and the earlier passes' fillers, with the true code that suits them."""
    record: Record


@dataclass(frozen=True, eq=False, repr=False)
class TabuLearner:
    """Validation and test sentences are set aside once. Each fold draws its sets anew from the rest."""

    text: Text
    validation: Text
    test: Text
    settings: TabuSettings
    seed: int
    jobs: Jobs

    @classmethod
    def of(cls, text: Text, settings: TabuSettings, seed: int, jobs: Jobs) -> "TabuLearner":
        order = np.random.default_rng(seed).permutation(text.n_sentences)
        shares = 1 + settings.restarts * LEX.search_share + 2 * settings.held_out_share
        n = int(len(order) * settings.held_out_share / shares)
        test, validation, rest = (text.select(np.sort(part)) for part in np.split(order, [n, 2 * n]))
        return cls(rest, validation, test, settings, seed, jobs)

    def learn(self, lexicon: Lexicon) -> tuple[Grammar, Record]:
        rng = np.random.default_rng([self.seed, 1])
        grammar = Grammar.empty(lexicon, self.text.n_sentences, headed=True)
        baseline = replace(grammar, counts=grammar.expect(self.text, self.jobs).counts)
        lex = self._run(LEX, grammar, baseline, rng)
        grammar = grammar.extended(fillers.idioms(grammar, lex.constructions, self.text, self.jobs))
        syn = self._run(SYN, grammar, baseline, rng)
        grammar = grammar.extended(fillers.phrase_rules(grammar.labels, syn.constructions, self.text))
        full = self._run(FULL, grammar, baseline, rng)
        records = [lex.record, syn.record, full.record]
        return full.fitted, replace(
            full.record,
            passes=[row for record in records for row in record.passes],
            restarts=[row for record in records for row in record.restarts],
        )

    def _run(self, step: Pass, grammar: Grammar, baseline: Grammar, rng: np.random.Generator) -> _Result:
        settings, found, restarts = self.settings, list[Ints](), list[Row]()
        with task(f"Searching, {step.name}", settings.folds * (1 + settings.restarts) + 1) as advance:
            for number in range(settings.folds):
                counted, *searched = self._draw(step, rng)
                fold = Fold.of(grammar, step, counted, settings, self.jobs)
                advance()
                runs = [(fold, *run) for run in zip(searched, rng.spawn(len(searched)), strict=True)]
                for sequences, restart in map_shards(lambda run: Fold.restart(*run), runs, self.jobs):
                    found.append(sequences)
                    restarts.append({"pass": step.name, "fold": number + 1, **restart._asdict()})
                    advance()
            chosen, choice = self._choose(fold, found)
            control = rng.permutation(fold.sequences)[: len(chosen)]
            tested = with_controls(grammar, chosen, control, fold.nats, self.test, self.seed, self.jobs)
            constructions = [grammar.construction(sequence, "full") for sequence in chosen]
            fitted = self._fitted(grammar.extended(constructions))

        names = ("compression", "shuffled", "random")
        row = {"pass": step.name, "constructions": len(chosen)}
        row |= {name: coverage.compression() for name, coverage in zip(names, tested, strict=True)}
        before, after = (code.bits(self.test, self.jobs) for code in (baseline, fitted))
        row["true_saving"] = 1 - after / before if before else 0.0
        log.info(
            "%(pass)s: %(constructions)d constructions. Published compression %(compression).3f; on shuffled "
            "words %(shuffled).3f; of a random grammar %(random).3f. True saving %(true_saving).3f.",
            row,
        )
        randoms = [grammar.construction(sequence, "full") for sequence in control]
        return _Result(constructions, fitted, Record([row | choice], restarts, fold.nats, randoms))

    def _draw(self, step: Pass, rng: np.random.Generator) -> list[Text]:
        """Disjoint sets: one to count candidates in, and one for each restart."""
        order, restarts = rng.permutation(self.text.n_sentences), self.settings.restarts
        counted = max(int(len(order) / (1 + restarts * LEX.search_share)), 1)
        cuts = counted + np.arange(restarts + 1) * int(counted * step.search_share)
        return [self.text.select(np.sort(part)) for part in np.split(order, cuts)[:-1]]

    def _choose(self, fold: Fold, found: list[Ints]) -> tuple[Ints, dict[str, object]]:
        """The best on the validation set of each restart's grammar, their union, and the pruned union."""
        union, grammars = pooled(found)
        coverage = cover(fold.grammar, union, fold.nats, self.validation, self.jobs)
        contenders = {f"restart {number}": grammar for number, grammar in enumerate(grammars, 1)}
        contenders |= {"union": np.ones(len(union), bool), "pruned union": pruned(union)}
        lengths = {name: coverage.mdl(grammar) for name, grammar in contenders.items()}
        winner, own, n = (
            min(lengths, key=lengths.__getitem__),
            [*lengths.values()][:-2],
            self.settings.restarts,
        )
        in_folds = [stability(grammars[k : k + n], own[k : k + n]) for k in range(0, len(grammars), n)]
        return union[contenders[winner]], {
            "stability": float(np.mean(in_folds)),
            "restarts": n,
            "agreement": (sum(agreements(grammars, own)) - 1) / max(len(grammars) - 1, 1),
            "chosen": winner,
        }

    def _fitted(self, grammar: Grammar) -> Grammar:
        """Estimate the true code. No construction is dropped."""
        uses = np.full(grammar.counts.constructions.shape, _FIRST_USES * len(self.text.words))
        grammar = replace(grammar, counts=grammar.counts._replace(constructions=uses))
        for sharpness in _FITTING:
            grammar = replace(
                grammar,
                counts=grammar.expect(self.text, self.jobs, Weights.of(grammar.code, sharpness)).counts,
            )
        return grammar
