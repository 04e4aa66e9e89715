"""Searches of tight knapsacks, against dynamic programming."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import optimization as o

DEFAULTS = [o.HillClimbing(), o.Annealing(), o.Genetic(), o.Mimic()]
NAMED_OPERATORS = [
    o.HillClimbing(sideways=True, neighbour="flip"),
    o.HillClimbing(restart_after=200, neighbour="swap"),
    o.Annealing(neighbour="flip"),
    o.Genetic(crossover="one_point", mutation="swap"),
    o.SteepestAscent(restarts=None),
]


def tight(parts, copies=1):
    weights, values = np.random.default_rng(0).integers(1, 50, (2, 100))
    return o.Knapsack(weights, values, weights.sum() // parts, copies)


def best_value(problem):
    best = np.zeros(int(problem.capacity) + 1)
    for weight, value in zip(problem.weights.astype(int), problem.values, strict=True):
        for _ in range(problem.copies * (weight < len(best))):
            best[weight:] = np.maximum(best[weight:], best[:-weight] + value)
    return best[-1]


def assert_feasible(problem, result):
    for row in [result, *result.checkpoints.itertuples()]:
        for state, fitness in [(row.state, row.fitness), (row.best_state, row.best_fitness)]:
            assert problem.weights @ state <= problem.capacity
            assert problem.values @ state == fitness == problem.fitness(state) > 0
    assert np.all(
        result.details.get("population", result.state) @ problem.weights <= problem.capacity
    )


@pytest.mark.parametrize("algorithm", DEFAULTS + NAMED_OPERATORS, ids=lambda a: a.label)
@pytest.mark.parametrize(("parts", "copies"), [(10, 1), (100, 1), (10, 4), (100, 4)])
def test_a_search_stays_feasible_and_nears_the_optimum(algorithm, parts, copies):
    problem = tight(parts, copies)
    result = o.optimize(problem, algorithm, 100_000, seed=0, checkpoints=[0, 10])
    assert_feasible(problem, result)
    assert 0.98 * problem.optimum <= result.best_fitness <= problem.optimum == best_value(problem)


@pytest.mark.parametrize("engine", ["numba", "mlrose"])
@pytest.mark.parametrize("name", ["hill_climbing", "annealing", "genetic"])
def test_so_do_mlroses_algorithms_and_engine(name, engine):
    problem = tight(10)
    for algorithm in (getattr(o.mlrose, name)(problem), o.make_algorithm(name)):
        result = o.optimize(problem, algorithm, 4000, seed=0, checkpoints=[0], engine=engine)
        assert_feasible(problem, result)
        assert result.best_fitness > 0.85 * best_value(problem)


@given(size=st.integers(1, 20), copies=st.integers(1, 3), seed=st.integers(0, 1000))
def test_a_given_state_has_mlroses_fitness(mlrose_hiive, size, copies, seed):
    rng = np.random.default_rng(seed)
    weights, values = rng.random((2, size)) + 0.1
    problem = o.Knapsack(weights, values, np.ceil(weights.sum() * copies / 2), copies)
    theirs = mlrose_hiive.Knapsack(weights, values, 0.5, copies, multiply_by_max_item_count=True)
    state = rng.integers(copies + 1, size=size)
    assert problem.fitness(state) == pytest.approx(theirs.evaluate(state), rel=1e-12)


def test_a_start_that_fits_is_where_the_search_begins():
    result = o.optimize(tight(10), o.HillClimbing(), iterations=0, start=np.eye(100)[7])
    np.testing.assert_array_equal(result.state, np.eye(100)[7])


def test_a_load_that_fits_only_for_the_solver_gives_no_optimum_of_0():
    assert o.Knapsack([0.3, 0.2, 0.1], [1, 1, 1], 0.6).optimum == 3
    assert o.Knapsack([0.3, 0.2, 0.1 + 1e-10], [1, 1, 1], 0.6).optimum is None
    assert o.Knapsack([2, 3], [1, 1], 1).optimum == 0


def test_an_exact_fit_in_decimals_fits():
    problem = o.Knapsack([1.1, 2.2, 3], [2, 2, 3], 3.3)
    assert problem.fitness([1, 1, 0]) == problem.optimum == 4
    assert o.optimize(problem, o.Genetic(), 2000, seed=0).best_fitness == 4
    assert o.Knapsack([0.1], [1], 0.3, copies=5).fitness([3]) == 3
    random = np.random.default_rng(0)
    for size in (2, 10, 1000) * 10:
        cents, ones = random.integers(1, 10**7, size), np.ones(size, int)
        assert o.Knapsack(cents / 100, ones, cents.sum() / 100).fitness(ones) == size
        assert o.Knapsack(cents / 100, ones, (cents.sum() - 1) / 100).fitness(ones) == 0
    assert o.Knapsack([2**52, 1], [1, 1], 2**52).fitness([1, 1]) == 0
