"""The `abagail` presets against measurements of the Java library, in data/abagail."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from helpers import optimization as o
from helpers.datasets import load_dataset
from helpers.statistics import rank_test

MEASURED = pd.read_csv(Path(__file__).parents[2] / "data/abagail/runs.csv", keep_default_na=False)
PAIRS = dict(iter(MEASURED.groupby(["problem", "method"], sort=False)))
# By method: the preset, our number of runs, and the longest run that is quick enough.
PRESETS = {
    "RHC": (o.abagail.hill_climbing, 100, 25_000),
    "SA": (o.abagail.annealing, 100, 25_000),
    "GA": (o.abagail.genetic, 40, 1000),
    "MIMIC": (o.abagail.mimic, 20, 1000),
}
# Bonferroni's bound: right presets fail some test in one of a hundred sets of seeds.
LEVEL = 0.01 / MEASURED.groupby(["problem", "method", "iteration"]).ngroups


@cache
def problem_named(name):
    if not name.startswith("nn_weights"):
        return o.make_problem(name, 50 if name == "tsp" else 200)
    split = o.Training(
        load_dataset("spambase"), scaling="none", duplicates_together=False, validation=False
    )
    step = 1 if name == "nn_weights" else 40
    return o.abagail.network(*(part[::step] for part in split.parts()["train"]))


def least_p_value(name, method, **changes):
    rows, problem, (preset, runs, longest) = (
        PAIRS[name, method],
        problem_named(name),
        PRESETS[method],
    )
    settings = map(float if method == "SA" else int, rows["settings"].iloc[0].split())
    algorithm = replace(preset(problem, *settings), **changes)
    theirs = dict(iter(rows[rows["iteration"] <= longest].groupby("iteration")["fitness"]))
    limits = {"iterations": max(theirs), "checkpoints": list(theirs)}
    results = (o.optimize(problem, algorithm, seed=seed, **limits) for seed in range(runs))
    ours = np.transpose([result.checkpoints["fitness"] for result in results])
    return min(map(rank_test, ours, theirs.values(), strict=True))


@pytest.mark.parametrize(("name", "method"), PAIRS)
def test_a_preset_gives_abagails_distribution(name, method):
    assert least_p_value(name, method) > LEVEL


@pytest.mark.parametrize(
    ("name", "method", "setting"),
    [
        ("four_peaks", "MIMIC", {"edge_ties": "first"}),
        ("tsp", "MIMIC", {"key_ties": "first"}),
    ],
    ids=str,
)
def test_it_does_not_without_abagails_accidents(name, method, setting):
    assert least_p_value(name, method, **setting) < LEVEL


def test_as_many_moves_are_idle_as_abagail_has_spare_links():
    """It reports 610 links for these 545 weights. The effect is too small for the tests above."""
    network, steps = problem_named("nn_weights_93_rows"), 5000
    walk = o.abagail.annealing(network, 1e9, 1)
    result = o.optimize(network, walk, iterations=steps, checkpoints=range(steps), seed=0)
    moved = np.diff(np.stack(result.checkpoints["state"]), axis=0).any(axis=1)
    assert moved.mean() == pytest.approx(545 / 610, abs=0.015)
