"""With matched operators, our results and mlrose-hiive's have the same distribution."""

import numpy as np
import pytest
from scipy.stats import ks_2samp, ttest_ind

from helpers import optimization as o

SEEDS = 60


def assert_alike(ours, theirs):
    ours, theirs = np.round(ours, 9), np.round(theirs, 9)  # so that equal tours tie
    assert np.std(ours) > 0, "the test has no power if every run ends alike"
    assert ks_2samp(ours, theirs, method="asymp").pvalue > 0.001
    assert ttest_ind(ours, theirs).pvalue > 0.001


@pytest.mark.parametrize("problem", [o.FlipFlop(24), o.FourPeaks(16, 2), o.TSP.random(7)], ids=repr)
@pytest.mark.parametrize(
    ("preset", "function", "settings", "iterations"),
    [
        ("hill_climbing", "random_hill_climb", {}, 25),
        ("annealing", "simulated_annealing", {}, 60),
        ("genetic", "genetic_alg", {"pop_size": 12}, 5),
        ("mimic", "mimic", {"pop_size": 20}, 1),
    ],
)
def test_presets_match_mlrose_called_directly(
    mlrose_hiive, problem, preset, function, settings, iterations
):
    algorithm = getattr(o.mlrose, preset)(problem, *settings.values())
    runs = [
        o.optimize(problem, algorithm, iterations=iterations, seed=s) for s in range(10 * SEEDS)
    ]
    kind = {o.FlipFlop: mlrose_hiive.FlipFlopOpt, o.TSP: mlrose_hiive.TSPOpt}.get(
        type(problem), mlrose_hiive.DiscreteOpt
    )
    peer = kind(problem.size, problem.mlrose_fitness(mlrose_hiive))
    limits = {"max_iters": iterations, "max_attempts": 10**6, **settings}
    with np.errstate(all="ignore"):
        peer.set_mimic_fast_mode(True)
        for_seed = (
            getattr(mlrose_hiive, function)(peer, random_state=s + 1, **limits)
            for s in range(SEEDS)
        )
        theirs = [fitness for _, fitness, _ in for_seed]
    assert_alike([run.fitness for run in runs], theirs)


TOUR, BITS = o.TSP.random(8), o.FlipFlop(16)


@pytest.mark.parametrize(
    ("problem", "algorithm", "iterations"),
    [
        (TOUR, o.HillClimbing(restart_after=5), 30),
        (TOUR, o.Annealing(), 45),
        (TOUR, o.abagail.annealing(TOUR, 0.1, 0.95), 40),
        (TOUR, o.abagail.genetic(TOUR, 8, 4, 2), 3),
        (TOUR, o.abagail.mimic(TOUR, 12, 4), 1),
        (TOUR, o.Genetic(10, selection="truncation", crossover="pmx"), 4),
        (TOUR, o.RandomSearch(), 10),
        (BITS, o.Genetic(10, mutate="gene", mutation_rate=0.05), 4),
        (BITS, o.Mimic(20, smoothing=3), 2),
    ],
    ids=lambda value: getattr(value, "label", None),
)
def test_substituted_operators_give_the_same_distribution(problem, algorithm, iterations):
    ours, theirs = (
        [
            o.optimize(problem, algorithm, iterations=iterations, seed=seed, engine=engine).fitness
            for seed in range(count)
        ]
        for engine, count in [("numba", 10 * SEEDS), ("mlrose", SEEDS)]
    )
    assert_alike(ours, theirs)


def test_mlrose_stops_on_the_exact_optimum():
    restarting = o.HillClimbing(restart_after=50)
    for seed in range(10):
        result = o.optimize(TOUR, restarting, 9999, target=TOUR.optimum, seed=seed, engine="mlrose")
        assert (result.stopped, result.best_fitness) == ("target", TOUR.optimum)


@pytest.mark.parametrize("scale", [1e307, -1e307, -1])
def test_mlroses_roulette_takes_huge_negative_and_infinite_values(scale):
    def fitness(bits):
        return -np.sign(scale) * np.inf if bits[0] else scale * int(bits.sum())

    problem = o.Custom(fitness, o.Bits(12), maximize=scale > 0)
    result = o.optimize(problem, o.Genetic(20, selection="roulette"), 1500, engine="mlrose", seed=0)
    assert result.best_fitness == 11 * scale
