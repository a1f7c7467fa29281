"""The two searches, against scores from scratch."""

import itertools
import math

import numpy as np
import pytest

from colligate.base.arrays import offsets_of
from colligate.grammar.tabu.objective import Coverage
from colligate.grammar.tabu.pool import Pool
from colligate.grammar.tabu.sampler import AND, OFF, OR, Samplers
from colligate.grammar.tabu.search import Bar, Moves, tabu_search
from colligate.grammar.tabu.settings import TabuSettings

SETTINGS = TabuSettings()


def random_coverage(rng, size, units, most=20):
    offsets = offsets_of(rng.integers(1, most, size))
    lengths = rng.choice([2, 2, 2, 3, 5, 25], offsets[-1]).astype(np.uint8)
    starts = rng.integers(units - lengths.astype(int) + 1).astype(np.int32)
    return Coverage(rng.integers(5 << 32, 60 << 32, size), offsets, starts, lengths, units)


def from_scratch(coverage, chosen):
    rows = np.flatnonzero(chosen)
    if len(rows) < 3:
        return math.inf
    matches = [m for row in rows for m in range(coverage.offsets[row], coverage.offsets[row + 1])]
    covered = {coverage.starts[m] + k for m in matches for k in range(coverage.lengths[m])}
    left = coverage.n_units - len(covered)
    regret = left * math.log(2 * left) if left else 0
    return coverage.costs[rows].sum() / 2**32 + len(matches) * math.log(2 * len(rows)) + regret


def no_bar(moves):
    return Bar(np.full(len(moves.always_tabu), np.inf), -1.0, -1.0)


@pytest.mark.parametrize(("size", "units"), [(4, 40), (30, 700), (150, 3000)])
def test_the_incremental_score_of_a_move_is_the_score_from_scratch(size, units):
    rng = np.random.default_rng(size)
    coverage, state = random_coverage(rng, size, units), rng.random(size) < 0.6
    pool = Pool(coverage, SETTINGS)
    moves = pool.random_moves(state, rng)
    scores = moves.scores(no_bar(moves))
    for move in range(0, 2000, 13):
        result = moves.result(move)
        assert 1 <= (result != state).sum() == moves.offsets[move + 1] - moves.offsets[move] <= 100
        assert scores[move] == pytest.approx(from_scratch(coverage, result), rel=1e-12)
        assert scores[move] == pytest.approx(pool.score(result), rel=1e-14)


@pytest.mark.parametrize("seed", range(8))
def test_the_direct_search_finds_the_optimum_of_a_small_pool(seed):
    rng = np.random.default_rng(seed)
    coverage = random_coverage(rng, 12, 200, most=10)
    pool = Pool(coverage, SETTINGS)
    least = min(pool.score(np.array(state)) for state in itertools.product([False, True], repeat=12))
    found = tabu_search(pool, np.ones(12, bool), 14, 14, rng)
    assert found.score == pytest.approx(least) == from_scratch(coverage, found.state)
    assert found.turns >= found.best_turn + 14


def selected(values, grid, sampler):
    passes = values > grid[np.arange(30), sampler.steps]
    ands, ors = passes[:, sampler.modes == AND], passes[:, sampler.modes == OR]
    return (ands.all(axis=1) & bool(ands.size or not ors.size)) | ors.any(axis=1)


@pytest.mark.parametrize("size", [5, 70, 2200])
def test_giving_up_on_dear_samplers_never_loses_the_best_move(size):
    rng = np.random.default_rng(size)
    coverage, values = random_coverage(rng, size, 20 * size, most=6), rng.normal(size=(size, 30))
    values[:, -1] = rng.integers(3, size=size)
    samplers = Samplers(values, coverage, SETTINGS)
    opening = samplers.random_moves(samplers.all_off(), rng)
    state = opening.result(np.argmin(opening.scores(no_bar(opening))))
    moves = samplers.moves(state, rng)
    results = [moves.result(move) for move in range(900)]
    assert all((samplers.selected(s) == selected(values, samplers.grid, s)).all() for s in results)
    exact = np.array([samplers.score(result) for result in results])

    bar = Bar(np.where(rng.random(900) < 0.5, exact.min(), np.inf), samplers.score(state), exact.min())
    scores = moves.scores(bar)
    allowed = (exact < bar.ceilings) & (exact != bar.current) & (exact != bar.best)
    assert scores[allowed].min(initial=np.inf) == pytest.approx(exact[allowed].min(initial=np.inf))
    np.testing.assert_allclose(scores[np.isfinite(scores)], exact[np.isfinite(scores)])


def test_the_moves_of_the_indirect_search_are_the_published_ones():
    rng = np.random.default_rng(0)
    samplers = Samplers(rng.random((9, 30)), random_coverage(rng, 9, 50), SETTINGS)
    state = samplers.all_off()
    state.modes[3], state.steps[3] = OR, 20
    moves = samplers.moves(state, rng)
    off, *others = (moves.result(90 + k) for k in range(30))
    assert (off.modes == OFF).all()
    assert [np.sign(move.steps[3] - 20) for move in others[:4]] == [-1, -1, 1, 1]
    assert all(move.modes[3] == AND and 2 <= (move.modes == AND).sum() <= 6 for move in others[4:])
    assert moves.always_tabu[90:120].tolist() == [False] + [True] * 4 + [False] * 25


class Switches:
    """Each move flips one of three switches. The opening finds nothing."""

    n_parts = 3

    def __init__(self, scores):
        self.scores, self.visited = scores, []

    def score(self, state):
        return float(self.scores.get(state, 50 + state))

    def moves(self, state, rng):
        self.visited.append(state)
        scores = np.array([self.score(state ^ 1 << part) for part in range(3)])
        return Moves(
            np.arange(4), np.arange(3), np.zeros(3, bool), lambda _: scores, lambda k: state ^ 1 << k
        )

    def random_moves(self, state, rng):
        return Moves(np.arange(1), np.arange(0), np.zeros(0, bool), lambda _: np.zeros(0), None)


@pytest.mark.parametrize(("last", "path"), [(5, [0, 1, 3, 7, 6]), (10.5, [0, 1, 3, 7, 7])])
def test_the_search_goes_uphill_and_undoes_a_recent_move_only_for_a_new_best(last, path):
    space = Switches({0: 10, 1: 11, 3: 12, 7: 13, 6: last})
    found = tabu_search(space, 0, tenure=3, patience=5, rng=None)
    assert space.visited[:5] == path
    assert (found.state, found.best_turn) == ((6, 4) if last == 5 else (0, 0))
