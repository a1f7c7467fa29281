"""The default construction learner: idioms, then phrase rules, then full constructions."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from colligate.base.arrays import Bools, Floats, Ints
from colligate.base.progress import task
from colligate.base.threads import Jobs
from colligate.grammar.analysis import CHEAPEST
from colligate.grammar.candidates import Candidates, Floors, grow
from colligate.grammar.categories import categorise, contexts
from colligate.grammar.construction import Construction, Level
from colligate.grammar.grammar import Grammar
from colligate.grammar.selection import FINAL_SHARPNESS, Past, select
from colligate.grammar.text import Text
from colligate.grammar.wholeness import Parsed, wholeness
from colligate.lexicon.lexicon import RARE, Lexicon

# Steps of sharpness and of the share of unprofitable constructions dropped. Summing over analyses lets a
# newcomer find its uses; sharpening then fits the grammar to the cheapest analysis, which is what counts.
_ROUND = [(1, 0), (1, 0), (1.3, 0.3), (1.6, 0.3), (2, 0.4), (2, 0.5), (2, 0.6)]
_FINISH = [(FINAL_SHARPNESS, 0.5), (FINAL_SHARPNESS, 0.7), (FINAL_SHARPNESS, 1), (CHEAPEST, 0)]
_SHARPNESS = 2
_LEAST_GAIN = 15
_SLOT_BITS = 8  # roughly what a slot costs to spell
_TOKENS_A_CANDIDATE = 20
_SAME_AS_ITS_WORD = 0.95


@dataclass(frozen=True, slots=True, kw_only=True)
class GrammarSettings:
    min_count: int = 4
    min_ratio: float = 1.2
    """How many times likelier than elsewhere a slot must be after the slots before it."""
    min_cohesion: float = 0.5
    """The normalised pointwise mutual information that an idiom needs across each of its gaps."""
    min_wholeness: float = 0.5
    """The share of a phrase rule's constructs that must be constituents."""
    categories: int = 12
    candidates: int = 15_000
    """The most that are tried in a round."""
    rounds: int = 3
    """How often full constructions are proposed, each time in the light of those already kept."""


@dataclass(frozen=True, slots=True)
class Learner:
    lexicon: Lexicon
    text: Text
    settings: GrammarSettings
    jobs: Jobs
    past: Past | None = None

    def idioms(self) -> Grammar:
        """The first pass: runs of words that hold together at every gap, and pay for themselves."""
        grammar = Grammar.empty(self.lexicon, self.text.n_sentences)
        allowed = self._allowed(grammar)
        allowed[grammar.labels.first_class :] = False
        allowed[: len(grammar.labels)] &= ~grammar.labels.barriers
        with task("Learning idioms", 1 + len(_ROUND)) as advance:
            found = grow(grammar, self.text, allowed, Floors(self.settings.min_count, 0, 0), 1, self.jobs)
            counts = np.bincount(self.text.words, minlength=len(self.lexicon.words))
            cohesive = _cohesion(found, counts) >= self.settings.min_cohesion
            return self._try(grammar, *self._best(grammar, found, "idiom", cohesive), advance)

    def phrase_rules(self, grammar: Grammar, parsed: Parsed | None, rng: np.random.Generator) -> Grammar:
        """The second pass: runs of classes or tags that the trees take for constituents, in categories."""
        allowed = self._allowed(grammar)
        allowed[: grammar.labels.first_class] &= self._shares()[:, 1] >= 0.5
        allowed[: len(grammar.labels)] &= ~grammar.labels.barriers
        allowed[grammar.labels.first_domain : grammar.labels.first_tag] = False
        with task("Learning phrase rules", 1 + len(_ROUND)) as advance:
            found = self._grow(grammar, allowed)
            rules, uses = self._best(grammar, found, "phrase", spare=3)
            whole = self._whole(grammar.extended(rules, uses), parsed)[len(grammar.constructions) :]
            kept = np.flatnonzero(whole)[: self._room]
            grammar = self._try(grammar, [rules[number] for number in kept], uses[kept], advance)
        is_rule = np.array([c.level == "phrase" for c in grammar.constructions], bool)
        phrases = np.flatnonzero(is_rule | self._whole(grammar, parsed))
        if not len(phrases):
            return grammar
        groups = categorise(contexts(grammar, self.text, phrases, self.jobs), self.settings.categories, rng)
        category = dict(zip(phrases.tolist(), groups.tolist(), strict=True))
        constructions = [replace(c, category=category.get(n)) for n, c in enumerate(grammar.constructions)]
        uses = np.repeat(grammar.counts.constructions[:, :1], 2, axis=1)
        return Grammar(grammar.labels, constructions, grammar.counts._replace(constructions=uses))

    def constructions(self, grammar: Grammar) -> Grammar:
        """The third pass: slots of every kind. What the earlier passes found must go on paying its way."""
        with task(
            "Learning constructions", self.settings.rounds * (1 + len(_ROUND)) + len(_FINISH)
        ) as advance:
            for _ in range(self.settings.rounds):
                found = self._grow(grammar, self._allowed(grammar))
                grammar = self._try(grammar, *self._best(grammar, found, "full"), advance)
            return select(grammar, self.text, _FINISH, self.jobs, advance, self.past)

    @property
    def _room(self) -> int:
        """For candidates in a round. Too many on a small text would split its uses until none could stay."""
        return min(self.settings.candidates, len(self.text.words) // _TOKENS_A_CANDIDATE + 1)

    def _shares(self) -> Floats:
        """(words, 2): how much of its coarse and of its fine class each word makes up."""
        return self.lexicon.counts[:, None] / np.maximum(self.lexicon.class_counts, 1)[self.lexicon.classes]

    def _allowed(self, grammar: Grammar) -> Bools:
        """All slots but the rare-word symbol, and classes that are in effect a word or a finer class."""
        allowed = np.ones(len(grammar.alphabet), bool)
        lone = self._shares() >= _SAME_AS_ITS_WORD
        lone[RARE] = False
        classes = grammar.labels.of_words[:, 1:3]
        allowed[RARE] = allowed[grammar.labels.none] = allowed[classes[lone]] = False
        # Each pair of a coarse and a fine class that share a word.
        pairs = np.unique(classes, axis=0)
        twins = (np.bincount(pairs.ravel())[pairs] == 1).all(axis=1)
        allowed[pairs[twins, 0]] = False
        return allowed

    def _grow(self, grammar: Grammar, allowed: Bools) -> Candidates:
        floors = Floors(self.settings.min_count, self.settings.min_ratio, _LEAST_GAIN)
        return grow(grammar, self.text, allowed, floors, _SHARPNESS, self.jobs)

    def _best(
        self, grammar: Grammar, found: Candidates, level: Level, wanted: Bools | bool = True, spare: int = 1
    ) -> tuple[list[Construction], Floats]:
        """The new candidates that promise most, with their expected use."""
        paths = set(map(grammar.labels.path, grammar.constructions))
        promise = found.gains - _SLOT_BITS * (found.slots >= 0).sum(axis=1)
        order = np.flatnonzero(wanted & (promise > 0))
        best: dict[int, Construction] = {}
        for number in order[np.argsort(-promise[order], kind="stable")]:
            candidate = grammar.construction(found.slots[number], level)
            if (path := grammar.labels.path(candidate)) not in paths:
                paths.add(path)
                best[number] = candidate
                if len(best) == spare * self._room:
                    break
        return list(best.values()), found.uses[list(best)]

    def _try(
        self, grammar: Grammar, candidates: Sequence[Construction], uses: Floats, advance: Callable[[], None]
    ) -> Grammar:
        advance()
        return select(
            grammar.extended(candidates, uses / 4), self.text, _ROUND, self.jobs, advance, self.past
        )

    def _whole(self, grammar: Grammar, parsed: Parsed | None) -> Bools:
        """Without trees, anything may be a phrase."""
        if parsed is None:
            return np.ones(len(grammar.constructions), bool)
        return wholeness(grammar, parsed, self.jobs) >= self.settings.min_wholeness


def _cohesion(found: Candidates, word_counts: Ints) -> Floats:
    """For runs of words, the least normalised pointwise mutual information between a front and its rest."""
    runs = [tuple(word for word in row if word >= 0) for row in found.slots.tolist()]
    counts: dict[tuple[int, ...], int] = {(word,): count for word, count in enumerate(word_counts.tolist())}
    counts.update(zip(runs, found.counts.tolist(), strict=True))
    total = int(word_counts.sum())

    def cohesion(run: tuple[int, ...]) -> float:
        chance = max(counts[run[:cut]] * counts[run[cut:]] for cut in range(1, len(run))) / total
        return math.log(counts[run] / chance) / math.log((total + 1) / counts[run])

    return np.array([cohesion(run) for run in runs])
