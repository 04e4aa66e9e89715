"""The optimizers on sizes far from the studies', beside mlrose-hiive where it can run them."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks import optimizers
from benchmarks.timing import Row
from helpers import optimization as ours

cell = partial(optimizers.cell, repeats=3)


def random_network(rows, columns, hidden):
    """Random rows, since the time does not depend on their values."""
    rng = np.random.default_rng(0)
    x = rng.standard_normal((rows, columns), np.float32)
    return ours.NetworkWeights(x, np.arange(rows) % 2, hidden)


def solve():
    ours.solve_tsp(ours.TSP.random(100))
    return 1


def rows() -> Iterator[Row]:
    with threadpool_limits(1):
        for title, problem, steps, generations, mimic_budget, mimic_iterations in [
            ("FourPeaks, 20 bits", ours.FourPeaks(20), 3000, 10, 4000, 10),
            ("FlipFlop, 5,000 bits", ours.FlipFlop(5000), 100, 1, 600, 0),
            ("FourPeaks, 5,000 bits", ours.FourPeaks(5000), 3000, 5, 600, 0),
            ("TSP, 1,000 cities", ours.TSP.random(1000), 0, 0, 600, 0),
            ("TSP, 300 cities", ours.TSP.random(300), 500, 1, 1000, 0),
        ]:
            yield cell(title, problem, "SA", 200_000, steps)
            yield cell(title, problem, "GA", 20_000, generations)
            yield cell(title, problem, "MIMIC", mimic_budget, mimic_iterations)
        for title, problem in [
            ("OneMax, 200 bits", ours.OneMax(200)),
            ("ContinuousPeaks, 200 bits", ours.ContinuousPeaks(200)),
            ("Knapsack, 200 items", ours.Knapsack.random(200)),
            ("Queens, 50", ours.Queens(50)),
            ("MaxKColor, 200 nodes", ours.MaxKColor.random(200)),
        ]:
            yield cell(title, problem, "SA", 100_000, 300)
            yield cell(title, problem, "GA", 20_000, 2)
        for count, columns, hidden, budget, steps in [
            (10, 57, (8, 8), 20_000, 100),
            (100_000, 57, (8, 8), 200, 3),
            (1000, 2000, (8, 8), 1000, 10),
            (3681, 57, (37, 13, 5), 1000, 20),
        ]:
            problem = random_network(count, columns, hidden)
            title = f"a {'-'.join(map(str, problem.widths))} network on {count:,} rows"
            yield cell(title, problem, "SA", budget, steps)
            yield cell(title, problem, "GA", budget, int(count == 10))
        yield optimizers.timed("The exact optimum of 100 cities", "instance", solve, repeats=3)
