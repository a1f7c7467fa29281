"""Learning the default parser: several teachers, side by side on the cores."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

import numpy as np

from colligate.base.arrays import Floats, Ints
from colligate.base.cluster import Cluster
from colligate.base.errors import InputError
from colligate.base.progress import task, track
from colligate.base.threads import Jobs, map_shards, spread
from colligate.corpus.corpus import Corpus
from colligate.parsing.chart import serial_blas
from colligate.parsing.parser import Evidence
from colligate.parsing.pcfg import PcfgParser, Teacher
from colligate.parsing.teacher import BATCH_WORDS, Lessons, Temperament, Training
from colligate.parsing.torch_threads import torch_threads
from colligate.parsing.words import EDGE, PAUSE, Keys, Words, cut_up

_TEMPERAMENTS = (
    Temperament(128, 0.8, 0.3, 0.50),
    Temperament(48, 1.2, 0.4, 0.46),
    Temperament(96, 0.5, 0.2, 0.54),
    Temperament(64, 1.5, 0.5, 0.50),
    Temperament(80, 0.6, 0.25, 0.48),
    Temperament(56, 1.2, 0.3, 0.52),
)
_SHORTEST, _LONGEST = 3, 25  # longer sentences cost more and teach worse
_WIDEST_EVIDENCE = 5
_MOST_EPOCHS = 25
_STEPS_A_TURN = 100


def train_pcfg(
    corpus: Corpus, evidence: Sequence[Evidence], teachers: int, steps: int, seed: int, jobs: Jobs
) -> PcfgParser:
    keys = Keys.learn(corpus)
    words = keys.words(corpus)
    backwards = words.are_head_final()
    lessons = _lessons(words, len(keys.names), evidence, backwards)
    n_words = sum(length * len(starts) for length, starts in lessons.starts.items())
    steps = min(steps, max(_MOST_EPOCHS * n_words // BATCH_WORDS, _STEPS_A_TURN))

    enrol = partial(_enrol, lessons, steps, seed)
    if isinstance(jobs, Cluster):  # a teacher stays on one worker
        taught = spread(partial(_teach, enrol, steps), range(teachers), jobs, running=_one_core)
        return PcfgParser(keys, backwards, list(track(taught, "Learning to parse", teachers)))

    turns = [range(steps)[first : first + _STEPS_A_TURN] for first in range(0, steps, _STEPS_A_TURN)]
    with _one_core():
        trainings = list(track(map_shards(enrol, range(teachers), jobs), "Preparing the parser", teachers))
        with task("Learning to parse", len(turns) * teachers) as advance:
            for turn in turns:
                for _ in map_shards(partial(Training.run, steps=turn), trainings, jobs):
                    advance()
        return PcfgParser(keys, backwards, [training.teacher() for training in trainings])


def _enrol(lessons: Lessons, steps: int, seed: int, number: int) -> Training:
    return Training(lessons, _TEMPERAMENTS[number % len(_TEMPERAMENTS)], steps, (seed, number))


def _teach(enrol: Callable[[int], Training], steps: int, number: int) -> Teacher:
    (training := enrol(number)).run(range(steps))
    return training.teacher()


@contextmanager
def _one_core() -> Iterator[None]:
    with torch_threads(1), serial_blas():
        yield


def _lessons(words: Words, n_keys: int, evidence: Sequence[Evidence], backwards: bool) -> Lessons:
    n = len(words.keys)
    weights: Floats = np.zeros((n, _WIDEST_EVIDENCE + 1), np.float32)
    for spans, weight in evidence:
        starts, ends = (np.searchsorted(words.positions, edge) for edge in spans)
        fits = (ends - starts >= 2) & (ends - starts <= _WIDEST_EVIDENCE)
        weights[(n - ends if backwards else starts)[fits], (ends - starts)[fits]] += weight
    if backwards:
        words = words.reversed()
    units = _units(words)
    lengths = units[:, 1] - units[:, 0]
    return Lessons(
        words, n_keys, {int(length): units[lengths == length, 0] for length in np.unique(lengths)}, weights
    )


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
