"""Learning the default parser: several teachers, side by side on the cores."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from typing import cast

import numpy as np
from threadpoolctl import threadpool_limits

from colligate.base.arrays import Floats, Ints
from colligate.base.cluster import Cluster
from colligate.base.errors import InputError
from colligate.base.progress import task, track
from colligate.base.threads import Jobs, map_shards, spread
from colligate.corpus.corpus import Corpus
from colligate.corpus.hints import Hints
from colligate.parsing.parser import Evidence
from colligate.parsing.pcfg import PcfgParser, Teacher
from colligate.parsing.teacher import BATCH_WORDS, Hint, Lessons, Temperament, Training
from colligate.parsing.view import View
from colligate.parsing.words import EDGE, PAUSE, Keys, Words, cut_up

# Teachers take these in turn.
_TEMPERAMENTS = (
    Temperament(own_symbols=300, classes=128, sharpness=0.75, last_word=0.5, final_share=0.50),
    Temperament(own_symbols=300, classes=48, sharpness=0.75, last_word=0.5, final_share=0.46),
    Temperament(own_symbols=300, classes=96, sharpness=0.75, last_word=0.5, final_share=0.52, phrases=1),
    Temperament(own_symbols=150, classes=64, sharpness=0.85, last_word=1.2, final_share=0.50),
    Temperament(own_symbols=300, classes=80, sharpness=0.75, last_word=0.8, final_share=0.48),
    Temperament(own_symbols=150, classes=112, sharpness=0.85, last_word=1.0, final_share=0.52, phrases=1),
)
_SHORTEST, _LONGEST = 3, 25  # longer sentences cost more and teach worse
_WIDEST_EVIDENCE = 5
_MOST_EPOCHS, _FEWEST_STEPS = 25, 100
_STEPS_A_TURN = 100


@dataclass(frozen=True, slots=True, kw_only=True)
class Faculty:
    teachers: int
    steps: int
    """For each teacher; fewer on a small corpus."""
    nonterminals: int
    hasty: bool = False
    """As for `PcfgParser`."""


def train_pcfg(
    corpus: Corpus, evidence: Sequence[Evidence], hints: Hints | None, faculty: Faculty, seed: int, jobs: Jobs
) -> PcfgParser:
    keys = Keys.learn(corpus)
    lean = keys.words(corpus).lean()
    backwards = lean < 0
    taught = _hints(hints, keys, backwards) if hints else []
    lessons = _lessons(View.of(corpus, keys, backwards), len(keys.names), evidence, taught)
    n_words = sum(length * len(starts) for length, starts in lessons.starts.items())
    steps = range(min(faculty.steps, max(_MOST_EPOCHS * n_words // BATCH_WORDS, _FEWEST_STEPS)))

    def enrol(number: int) -> Training:
        temperament = _TEMPERAMENTS[number % len(_TEMPERAMENTS)].suited(n_words, lean)
        return Training(lessons, temperament, faculty.nonterminals, len(steps), (seed, number))

    numbers = range(faculty.teachers)
    if isinstance(jobs, Cluster):  # a teacher stays on one worker
        teachers = spread(partial(_teach, enrol, steps), numbers, jobs, running=_one_core)
        return PcfgParser(
            keys, backwards, list(track(teachers, "Learning to parse", len(numbers))), faculty.hasty
        )

    turns = [steps[first : first + _STEPS_A_TURN] for first in steps[::_STEPS_A_TURN]]
    with _one_core():
        trainings = list(track(map_shards(enrol, numbers, jobs), "Preparing the parser", len(numbers)))
        with task("Learning to parse", len(turns) * len(numbers)) as advance:
            for turn in turns:
                for _ in map_shards(partial(Training.run, steps=turn), trainings, jobs):
                    advance()
        return PcfgParser(keys, backwards, [training.teacher() for training in trainings], faculty.hasty)


def _teach(enrol: Callable[[int], Training], steps: range, number: int) -> Teacher:
    (training := enrol(number)).run(steps)
    return training.teacher()


def _one_core() -> AbstractContextManager[object]:
    """Teachers learn side by side, so inside this block each keeps its products to its own thread."""
    return cast(AbstractContextManager[object], threadpool_limits(limits=1, user_api="blas"))


def _lessons(view: View, n_keys: int, evidence: Sequence[Evidence], hints: Sequence[Hint]) -> Lessons:
    weights: Floats = np.zeros((len(view.words.keys), _WIDEST_EVIDENCE + 1), np.float32)
    for spans, weight in evidence:
        starts, ends = view.in_words(spans).T
        fits = (ends - starts >= 2) & (ends - starts <= _WIDEST_EVIDENCE)
        weights[starts[fits], (ends - starts)[fits]] += weight
    units = _units(view.words)
    lengths = units[:, 1] - units[:, 0]
    by_length = {int(length): units[lengths == length, 0] for length in np.unique(lengths)}
    return Lessons(view, n_keys, by_length, weights, hints)


def _hints(hints: Hints, keys: Keys, backwards: bool) -> list[Hint]:
    """Those whose brackets rule some tree out."""
    view = View.of(hints.corpus, keys, backwards)
    spans, found = view.in_words(hints.brackets), []
    for start, end in cut_up(view.words, view.words.runs(EDGE), PcfgParser.longest_piece)[0].tolist():
        low, high = spans[(spans[:, 0] >= start) & (spans[:, 1] <= end)].T[:, :, None, None] - start
        i, j = np.ogrid[: end - start, : end - start + 1]
        crosses = (((i < low) & (low < j) & (j < high)) | ((low < i) & (i < high) & (high < j))).any(axis=0)
        if crosses.any():
            found.append(Hint(view.words.keys[start:end], (~crosses[None]).astype(np.float32)))
    if not found:
        raise InputError(
            "no hint brackets two or more words that are less than their whole sentence; "
            "write them like: [the old dog] [ran home]."
        )
    return found


def _units(words: Words) -> Ints:
    """The sentences and clauses short enough to learn from. Text with too few of them is cut into pieces."""

    def usable(runs: Ints) -> Ints:
        lengths = runs[:, 1] - runs[:, 0]
        return np.unique(runs[(lengths >= _SHORTEST) & (lengths <= _LONGEST)], axis=0)

    clauses = words.runs(PAUSE)
    units = usable(np.concatenate([words.runs(EDGE), clauses]))
    if np.sum(units[:, 1] - units[:, 0]) < len(words.keys) / 10:
        units = usable(np.concatenate([units, cut_up(words, clauses, _LONGEST)[0]]))
    if not len(units):
        raise InputError(
            f"the corpus has no clause of {_SHORTEST} or more words, so there are no trees to learn; "
            "check the reading with `colligate tokens`, or use --parser none."
        )
    return units
