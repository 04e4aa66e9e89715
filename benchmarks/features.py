"""What evobook adds to the work itself: sweeps, plots, loading, and other libraries' loops."""

import io
import itertools
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from threadpoolctl import threadpool_limits

from benchmarks.timing import Row, compare
from helpers import optimization as ours
from helpers import plots
from helpers.datasets import load_dataset

WITHIN_A_FIFTH = 0.83


def rows() -> Iterator[Row]:
    yield from _sweeps(ours.OneMax(20), 10_000, 200)
    yield from _sweeps(ours.FourPeaks(300), 10, 10_000_000)
    yield from _tables()
    yield _large_plot()
    with threadpool_limits(1):
        yield _cma_es(10, 5000)
        yield _cma_es(500, 5000)
    yield _keras_model()


def _sweeps(problem: ours.Problem, runs: int, budget: int) -> Iterator[Row]:
    algorithm = ours.Annealing()

    def bare() -> int:
        return len([ours.optimize(problem, algorithm, budget, seed=n).seed for n in range(runs)])

    def swept(workers: int) -> int:
        return len(ours.sweep(problem, algorithm, runs, budget, workers=workers).runs)

    for workers, who in [(1, "one worker"), (2, "two waiting workers")]:
        work = f"`sweep`, {runs:,} runs of {budget:,} evaluations, {who}"
        sides = partial(swept, workers), "`optimize` in a loop", bare
        yield compare(work, "run", *sides, target=WITHIN_A_FIFTH, repeats=3)


def _tables() -> Iterator[Row]:
    rng, count = np.random.default_rng(0), 100_000
    numbers = pd.DataFrame(rng.normal(size=(count, 20)).round(4)).add_prefix("x")
    words = {f"w{n}": rng.choice([f"kind {k}" for k in range(n)], count) for n in (3, 12)}
    tables = {
        "20 columns of numbers": numbers.assign(y=rng.integers(2, size=count)),
        "10 of numbers and 2 of words": numbers.iloc[:, :10].assign(
            **words, y=rng.choice(["yes", "no"], count)
        ),
    }
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for about, table in tables.items():
            table.to_csv(path, index=False)
            yield compare(
                f"Loading a clean CSV of 100,000 rows, {about}",
                "file",
                lambda: bool(load_dataset(path, target="y")),
                "`pandas.read_csv`",
                lambda: pd.read_csv(path).ndim - 1,
                target=1,
                repeats=9,
            )


def _large_plot() -> Row:
    cells = itertools.product(["RHC", "SA", "GA", "MIMIC"], range(5000), range(1, 51))
    curves = pd.DataFrame(cells, columns=["method", "seed", "checkpoint"])
    noise = np.random.default_rng(0).random(len(curves))
    curves = curves.assign(evaluations=curves["checkpoint"], best_fitness=noise)

    def saved(axes: plt.Axes) -> int:
        axes.figure.savefig(io.BytesIO())
        plt.close("all")
        return 1

    look = {"x": "evaluations", "y": "best_fitness", "hue": "method", "errorbar": ("pi", 50)}
    return compare(
        "`plots.convergence` of a million rows",
        "figure",
        lambda: saved(plots.convergence(curves)),
        "`seaborn.lineplot`",
        lambda: saved(sns.lineplot(curves, **look)),
        repeats=3,
    )


def _cma_es(size: int, budget: int) -> Row:
    import cma

    def alone() -> int:
        options = {"bounds": [-5, 10], "maxfevals": budget, "tolfun": 0, "verbose": -9}
        options |= {"seed": 1, "CMA_diagonal": size > 100}
        # A random start, as ours is: samples that cross a bound take longer.
        start = np.random.default_rng(1).uniform(-5, 10, size)
        strategy = cma.CMAEvolutionStrategy(start, 3.75, options)
        return strategy.optimize(cma.ff.rosen).countevals

    return compare(
        f"CMA-ES on Rosenbrock, {size} variables",
        "evaluation",
        lambda: ours.optimize(ours.Rosenbrock(size), ours.CMAES(), budget, seed=1).evaluations,
        "`cma` alone",
        alone,
        target=WITHIN_A_FIFTH,
        repeats=3,
    )


def _keras_model() -> Row:
    from helpers.optimization.network.keras_optimizers import keras

    rng, layers = np.random.default_rng(0), keras.layers
    x, y = rng.random((2000, 16, 16, 3), np.float32), rng.integers(5, size=2000)
    front = [layers.Conv2D(16, 3, activation="relu", trainable=False), layers.MaxPool2D(4)]
    head = layers.Dense(5, "softmax")
    model = keras.Sequential([keras.Input(x.shape[1:]), *front, layers.Flatten(), head])
    model.compile(loss="sparse_categorical_crossentropy")

    def by_hand(evaluations: int = 10) -> int:
        for _ in range(evaluations):
            head.set_weights(head.get_weights())
            model.test_on_batch(x, y)
        return evaluations

    by_hand(1)
    return compare(
        "RHC on a Keras model's last layer, 2,000 images, set-up and compilation included",
        "evaluation",
        lambda: (
            ours.optimize(ours.ModelWeights(model, x, y), ours.HillClimbing(), 5000).evaluations
        ),
        "`set_weights` and `test_on_batch`",
        by_hand,
        target=2,
        repeats=3,
    )
