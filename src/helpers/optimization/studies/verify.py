"""Recompute a sample of a stored run, with no cache: score its solutions, and replay some runs."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, SupportsFloat

import numpy as np
import pandas as pd

from helpers.optimization.parameters import DiscreteOptimization, NnWeights
from helpers.runs import RunFolder, Workers
from helpers.runs.storage.provenance import provenance

from .discrete import DiscreteStudy
from .instances import solve
from .legs import leg_arm
from .network import NetworkStudy
from .trials import Arm, Bench, perform
from .tuning import Settings, chosen_settings

Check = tuple[str, float, SupportsFloat, float]
REPLAYED_EVALUATIONS = 50_000
ROUNDING = 1e-9


def verify(folder: RunFolder) -> pd.DataFrame:
    """Return a row for each check: the stored and recomputed values, and whether they agree."""
    checks = _network(folder) if folder.info["notebook"] == "nn_weights" else _discrete(folder)
    table = pd.DataFrame(checks, columns=["check", "stored", "recomputed", "tolerance"])
    difference = (table["stored"] - table["recomputed"]).abs()
    return table.assign(agrees=difference <= table["tolerance"])


def _discrete(folder: RunFolder) -> Iterator[Check]:
    p = DiscreteOptimization.checked(folder.parameters)
    study = DiscreteStudy(p, Workers(1))
    if (optimum := folder.info["problem"]["optimum"]) is not None:
        solved = solve(study.bench.shared, study.instance)["optimum"]
        yield "optimum", optimum, solved, ROUNDING * abs(optimum)
    for name, solutions in _by_method(folder, "solutions"):
        stored = solutions["best_fitness"].mean()
        scored = np.mean([study.problem.fitness(state) for state in solutions["state"]])
        yield f"{name}: mean fitness of the solutions", stored, scored, ROUNDING * abs(stored)
    original = study.bench.seeded("original runs", study.original() if p.original else [], 1)
    fair = study.bench.seeded("fair runs", study.aimed(study.tuned(_settings(folder))), int(p.fair))
    yield from _replays(folder, study.bench, original, fair, "best_fitness")


def _network(folder: RunFolder) -> Iterator[Check]:
    p = NnWeights.checked(folder.parameters)
    study = NetworkStudy(p, Workers(1))
    runs = dict(_by_method(folder, "runs"))
    for name, solutions in _by_method(folder, "solutions"):
        task = study.tasks[solutions["protocol"].iloc[0]]
        if name == "original Backpropagation":
            task = replace(task, split=replace(task.split, scaling=p.original_backprop_scaling))
        network = task.build(study.dataset)
        scores = [task.scores(network, study.dataset, w) for w in solutions["state"]]
        scored = np.mean([score["test_accuracy"] for score in scores])
        one_row = 1 / (p.test_share * len(study.dataset))
        stored = runs[name]["test_accuracy"].mean()
        yield f"{name}: mean test accuracy of the weights", stored, scored, one_row
    original = []
    if p.original:
        *original, genetic = study.bench.seeded(
            "original runs", [*study.original(), study.original_genetic()], 1
        )
        original.append(leg_arm(genetic, 0, study.leg_iterations, None))
    fair = study.bench.seeded("fair runs", study.tuned(_settings(folder)), int(p.fair))
    yield from _replays(folder, study.bench, original, fair, "train_loss")


def _replays(
    folder: RunFolder, bench: Bench, original: list[Arm], fair: list[Arm], column: str
) -> Iterator[Check]:
    """Run each method's first seed again: a fair run in full, and the start of an original one.

    On another processor or with other libraries, one different rounding can send a search down
    another path. A replay must then only be as near as the run's own seeds are to each other.
    """
    here = provenance()
    same = all(folder.info[key] == here[key] for key in ("hardware", "versions"))
    curves = dict(_by_method(folder, "curves"))
    for protocol, arms in (("original", original), ("fair", fair)):
        for arm in arms:
            name, trial = f"{protocol} {arm.method}", arm.trial
            rows = curves[name]
            if protocol == "original":
                cheap = rows.groupby("checkpoint")["evaluations"].max() <= REPLAYED_EVALUATIONS
                marks = tuple(m for m in trial.checkpoints if m == 1 or cheap[m])
                trial = replace(trial, iterations=marks[-1], checkpoints=marks)
            values = rows.loc[rows["checkpoint"] == trial.checkpoints[-1], column]
            replayed = perform(bench.shared, trial)["curves"][column][-1]
            tolerance = 1e-6 * abs(values.iloc[0]) + (0 if same else np.ptp(values))
            yield (
                f"{name}: {column} of the first seed, replayed",
                values.iloc[0],
                replayed,
                tolerance,
            )


def _by_method(folder: RunFolder, table: str) -> Iterator[tuple[str, Any]]:
    for (protocol, method), rows in folder.table(table).groupby(["protocol", "method"], sort=False):
        yield f"{protocol} {method}", rows


def _settings(folder: RunFolder) -> dict[str, Settings]:
    return chosen_settings(folder.table("tuning")) if folder.has("tuning") else {}
