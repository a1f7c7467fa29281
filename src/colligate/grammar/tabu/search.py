"""Tabu search with aspiration, over any space of states."""

import math
from collections.abc import Callable
from typing import Generic, NamedTuple, Protocol, TypeVar

import numpy as np

from colligate.base.arrays import Bools, Floats, Ints, offsets_of
from colligate.base.kernels import kernel

State = TypeVar("State")

_SAME = 1e-13  # two kernels may round one sum differently


class Bar(NamedTuple):
    """What the moves of a turn must clear."""

    ceilings: Floats
    """For each, the score that it must be under."""
    current: float
    best: float
    """A move that scores the same as either of these leads nowhere new."""


class Moves(NamedTuple, Generic[State]):
    offsets: Ints
    parts: Ints
    """Ragged rows: the parts of the state that each move changes."""
    always_tabu: Bools
    scores: Callable[[Bar], Floats]
    """May give infinity for a move that is not the lowest of those that clear the bar."""
    result: Callable[[int], State]


class Space(Protocol[State]):
    @property
    def n_parts(self) -> int: ...

    def score(self, state: State) -> float: ...

    def moves(self, state: State, rng: np.random.Generator) -> Moves[State]:
        """Those of one turn."""

    def random_moves(self, state: State, rng: np.random.Generator) -> Moves[State]:
        """Those that open a search, and that check its end."""


class Outcome(NamedTuple, Generic[State]):
    state: State
    score: float
    best_turn: int
    """0 if no turn improved on the opening."""
    turns: int
    scored: int


def tabu_search(
    space: Space[State], start: State, tenure: int, patience: int, rng: np.random.Generator
) -> Outcome[State]:
    """Take the lowest allowed move, even uphill. A tabu move is allowed if it beats the best so far."""
    state, score = start, space.score(start)
    best = Outcome(state, score, 0, 0, 0)
    changed = np.full(space.n_parts, -tenure)  # the move that last changed each part
    turns = made = scored = 0

    def lowest(moves: Moves[State], tabu: Bools) -> tuple[int, float]:
        nonlocal scored
        bar = Bar(np.where(tabu, best.score, np.inf), score, best.score)
        scored += len(tabu)
        return _lowest(moves.scores(bar), bar)

    while True:
        moves = space.random_moves(best.state, rng)
        number, found = lowest(moves, np.full(len(moves.always_tabu), turns > 0))
        if number >= 0:
            state, score = moves.result(number), found
            best = Outcome(state, score, turns, 0, 0) if score < best.score else best
        elif turns:
            return best._replace(turns=turns, scored=scored)
        last_gain = turns
        while turns - last_gain < patience:
            turns += 1
            moves = space.moves(state, rng)
            recent = offsets_of(changed[moves.parts] > made - tenure)[moves.offsets]
            number, found = lowest(moves, moves.always_tabu | (np.diff(recent) > 0))
            if number < 0:
                continue
            state, score, made = moves.result(number), found, made + 1
            changed[moves.parts[moves.offsets[number] : moves.offsets[number + 1]]] = made
            if score < best.score:
                best, last_gain = Outcome(state, score, turns, 0, 0), turns


@kernel
def clears(bar: Bar, move: int, score: float) -> bool:
    is_new = min(abs(score - bar.current), abs(score - bar.best)) > _SAME * score
    return score < bar.ceilings[move] and is_new


@kernel
def _lowest(scores: Floats, bar: Bar) -> tuple[int, float]:
    number, lowest = -1, math.inf
    for move in range(len(scores)):
        if scores[move] < lowest and clears(bar, move, scores[move]):
            number, lowest = move, scores[move]
    return number, lowest
