"""Fitness functions against mlrose-hiive and brute force, and moves against full evaluations."""

import itertools
import os
import pickle
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import optimization as o

# Runs of bits, so that long heads and tails and the edges of 64-bit words all occur.
bit_strings = st.lists(
    st.tuples(st.integers(0, 1), st.sampled_from([1, 1, 2, 3, 7, 31, 63, 64, 65, 128])),
    min_size=1,
    max_size=8,
).map(lambda runs: np.repeat(*zip(*runs, strict=True)))


def all_states(problem):
    if isinstance(problem.space, o.Permutations):
        return itertools.permutations(range(problem.size))
    return itertools.product(range(problem.space.values), repeat=problem.size)


@given(bits=bit_strings, share=st.floats(0, 0.6))
def test_bit_problems_agree_with_mlrose(mlrose_hiive, bits, share):
    size, threshold = len(bits), int(share * len(bits))
    peaks = [kind(size, threshold) for kind in (o.FourPeaks, o.ContinuousPeaks)]
    for problem in [o.FlipFlop(size), o.OneMax(size), *peaks]:
        assert problem.fitness(bits) == problem.mlrose_fitness(mlrose_hiive).evaluate(bits), problem


@given(bits=bit_strings, share=st.floats(0, 0.6))
def test_six_peaks_is_four_peaks_or_its_mirror_image(bits, share):
    size, threshold = len(bits), int(share * len(bits))
    four = o.FourPeaks(size, threshold)
    expected = max(four.fitness(bits), four.fitness(1 - bits))
    assert o.SixPeaks(size, threshold).fitness(bits) == expected


@given(size=st.integers(2, 40), seed=st.integers(0, 1000))
def test_other_problems_agree_with_mlrose(mlrose_hiive, size, seed):
    rng = np.random.default_rng(seed)
    generated = [kind.random(size, seed) for kind in (o.MaxKColor, o.TSP)]
    for problem in [o.Queens(size), *generated]:
        values = getattr(problem.space, "values", None)
        state = rng.integers(values, size=size) if values else rng.permutation(size)
        expected = problem.mlrose_fitness(mlrose_hiive).evaluate(state)
        assert problem.fitness(state) == pytest.approx(expected, rel=1e-12), problem


def test_the_studys_optima():
    assert o.FlipFlop(200).optimum == 199
    assert o.FourPeaks(200, 40).optimum == 359 == o.FourPeaks(200, 40).fitness([1] * 41 + [0] * 159)


@pytest.mark.parametrize(
    "problem",
    [
        *(kind(size) for kind in (o.FlipFlop, o.OneMax) for size in (1, 2, 8)),
        *(
            kind(size, threshold)
            for kind in (o.FourPeaks, o.SixPeaks, o.ContinuousPeaks)
            for size, threshold in [(1, 0), (2, 0), (8, 1), (8, 3), (7, 3), (8, 8)]
        ),
        *(o.Queens(size) for size in (2, 3, 4, 5)),
        *(o.TSP.random(size, seed=size) for size in (2, 3, 4, 7)),
        o.Knapsack.random(10, seed=1),
        o.Knapsack([2.5, 3.5, 4], [1, 2.25, 2], 11, copies=3),
        o.MaxKColor.random(7, seed=2),
    ],
    ids=repr,
)
def test_the_optimum_is_that_of_brute_force(problem):
    best = max if problem.maximize else min
    assert problem.optimum == best(map(problem.fitness, all_states(problem)))


@pytest.mark.parametrize(("name", "length"), [("berlin52", 7542), ("gr24", 1272), ("att48", 10628)])
def test_the_solver_finds_published_optima(name, length):
    path = Path(os.environ.get("EVOBOOK_DATA", ""), "tsplib", f"{name}.tsp")
    if not path.exists():
        pytest.skip("needs tsplib/ under EVOBOOK_DATA")
    problem = o.make_problem(str(path))
    tour, found = o.solve_tsp(problem)
    assert found == length == problem.fitness(tour) == problem.optimum


def moves_of(*problems):
    return [
        pytest.param(problem, name, id=f"{problem!r}-{name}")
        for problem in problems
        for name in problem.neighbourhoods()
    ]


class WithoutShortcuts(o.Problem):
    """The same problem, with every move scored by a full evaluation."""

    def __init__(self, problem):
        self.problem, self.space, self.maximize = problem, problem.space, problem.maximize

    def scoring(self):
        return o.Scoring(*self.problem.scoring()[:2])


@pytest.mark.parametrize(
    ("problem", "move"),
    moves_of(
        *(o.FlipFlop(size) for size in (1, 2, 70)),
        o.OneMax(30),
        *(o.FourPeaks(size) for size in (1, 6, 130)),
        o.Queens(9),
        o.MaxKColor.random(20),
        *(o.TSP.random(size) for size in (2, 3, 4, 5, 30)),
    ),
)
def test_scored_moves_equal_full_evaluations_for_a_million_moves(problem, move):
    """One wrong score would send the two searches different ways."""
    warm = o.Annealing(2.0, final_ratio=0.02, neighbour=move)
    fast, slow = (
        o.optimize(p, warm, 1_000_000, seed=0) for p in (problem, WithoutShortcuts(problem))
    )
    np.testing.assert_array_equal(fast.history.fitness, slow.history.fitness)
    np.testing.assert_array_equal(fast.state, slow.state)
    assert fast.fitness == problem.fitness(fast.state)  # which also checks that a tour is one
    assert fast.best_fitness == problem.fitness(fast.best_state)


def test_a_tour_has_one_length_wherever_it_starts():
    problem, tour = o.TSP.random(50), np.random.default_rng(0).permutation(50)
    lengths = {problem.fitness(np.roll(t, k)) for k in range(50) for t in (tour, tour[::-1])}
    assert len(lengths) == 1


def test_a_huge_distance_does_not_blur_the_others():
    distances = o.TSP.random(12).distances.copy()
    distances[0, 5] = distances[5, 0] = 1e18
    problem = o.TSP(distances)
    np.testing.assert_array_equal(problem.distances, distances)
    result = o.optimize(problem, o.Annealing(1e19, 0.995), 50_000, seed=0)
    tour = result.best_state
    assert result.best_fitness == pytest.approx(distances[tour, np.roll(tour, 1)].sum(), rel=1e-12)


@pytest.mark.parametrize("name", o.problem_names())
def test_every_named_problem_is_seeded_and_survives_pickling(name):
    first, again = (o.make_problem(name, 12, seed=3) for _ in range(2))
    copies = (first, pickle.loads(pickle.dumps(again)))
    a, b = (
        o.optimize(problem, o.RandomSearch(), 200, seed=0).history.fitness for problem in copies
    )
    np.testing.assert_array_equal(a, b)
    assert first.optimum is not None


@pytest.mark.parametrize("kind", [o.TSP, o.Knapsack, o.MaxKColor])
def test_another_seed_gives_another_instance(kind):
    a, b = (
        o.optimize(kind.random(20, seed), o.RandomSearch(), 50, seed=0).history for seed in (0, 1)
    )
    assert not a.fitness.equals(b.fitness)
