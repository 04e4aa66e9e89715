"""Recompute a sample of a run of `nn_weights`: score its weights, and replay some trainings."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from helpers.optimization import Backpropagation, abagail
from helpers.optimization.parameters import NnWeights
from helpers.runs import RunFolder

from .jobs import Job, perform, stage
from .running import FreshSeeds
from .training import Training
from .tuning import training_from
from .verify import (
    NO_LIMITS,
    REPLAYED_EVALUATIONS,
    Check,
    Setups,
    as_first_released,
    by_protocol_and_method,
    replayable,
    table_of,
    tuned_settings,
    was_made_here,
)

# JAX rounds a gradient differently on another processor, and descent is chaotic: a hundred epochs
# can turn one rounding into a tenth of the loss. So there only the first epoch is replayed, and may
# differ by a multiple of what these changes to the last digit of the learning rate do to it.
_NUDGES = 1 + 2e-7 * np.arange(1, 7)
_NUDGE_MULTIPLE = 10


def verify(folder: RunFolder) -> pd.DataFrame:
    """Return a row for each check: the stored and recomputed values, and whether they agree."""
    p = NnWeights.checked(folder.parameters)
    split: dict[str, Any] = {"test_share": p.test_share, "split_seed": p.seed}
    sound = Training(p.read_input(), (*p.hidden,), model=p.own_model(), **split)
    plain = replace(sound, loss="half_sse", duplicates_together=False, validation=False)
    searched = replace(plain, scaling=p.original_scaling, split_by_seed=p.split_by_seed)
    setups = _original_setups(folder, p, searched) | _fair_setups(folder, p, sound)
    return table_of(
        [*_scores(folder, setups), *_replays(folder, setups), *_grid_replays(folder, p, searched)]
    )


def _original_setups(folder: RunFolder, p: NnWeights, searched: Training) -> Setups:
    network = searched.network()
    searches = [
        abagail.hill_climbing(network),
        abagail.annealing(network, *p.original_annealing),
        abagail.genetic(network, *folder.info["network"]["genetic_counts"]),
    ]
    descent = Backpropagation(*p.original_backprop, batch_size=1)
    setups: Setups = {("original", search.label): (searched, search, {}) for search in searches}
    descended = replace(searched, scaling=p.original_backprop_scaling)
    return setups | {("original", descent.label): (descended, descent, {})}


def _fair_setups(folder: RunFolder, p: NnWeights, sound: Training) -> Setups:
    tuned, own = tuned_settings(folder), p.own_algorithms()
    setups: Setups = {}
    for name in p.names:
        settings = tuned.get(name, {}) | p.fixed_settings(name)
        training, algorithm = training_from(
            replace(sound, scaling=p.scaling), own.get(name, name), settings
        )
        limits = {"patience": p.patience}
        if name == "backpropagation":
            limits = {"iterations": p.most_epochs(len(sound.rows()["train"]))}
        common = {"budget": p.budget, "engine": p.engine_of(name)}
        setups["fair", algorithm.label] = training, algorithm, limits | common
    return setups


def _scores(folder: RunFolder, setups: Setups) -> Iterator[Check]:
    runs = by_protocol_and_method(folder, "runs")
    for (protocol, method), solutions in by_protocol_and_method(folder, "solutions").items():
        training = setups[protocol, method][0]
        by_row = [training.row_scores(x.state, "test", x.seed) for x in solutions.itertuples()]
        stored = runs[protocol, method][f"test_{training.score}"].mean()
        check = f"{protocol} {method}: mean test {training.score} of the weights"
        yield check, stored, np.mean([*map(np.mean, by_row)]), 1 / len(by_row[0])


def _replays(folder: RunFolder, setups: Setups) -> Iterator[Check]:
    """Run each method's first seed again: a fair run in full, and the start of an original one."""
    for (protocol, method), rows in replayable(folder).items():
        training, algorithm, limits = setups[protocol, method]
        costs = rows.groupby("checkpoint")["evaluations"].max()
        last = int(costs.index[-1])
        if isinstance(algorithm, Backpropagation) and not was_made_here(folder):
            last, limits = 1, {"iterations": 1}
        elif protocol == "original":
            last = int(max(costs.index[costs <= REPLAYED_EVALUATIONS], default=costs.index[0]))
            limits = {"iterations": last}
        job = _job(folder, f"{protocol} runs", algorithm, limits, last)
        if (protocol, method) == ("original", "GA"):
            job = stage(job, 0, last)
        name = f"{protocol} {method}: train_loss of the first seed at checkpoint {last}"
        yield _replayed(folder, name, training, job, rows[rows["checkpoint"] == last])


def _grid_replays(folder: RunFolder, p: NnWeights, searched: Training) -> Iterator[Check]:
    """Run the first cell of each of the report's grids again, the GA's to its first checkpoint."""
    network = searched.network()
    if folder.has("annealing_grid"):
        rows, last = folder.table("annealing_grid"), p.annealing_grid_iterations
        annealing = abagail.annealing(network, p.temperatures[0], p.coolings[0])
        job = _job(folder, "SA grid", annealing, {"iterations": last}, last)
        yield _replayed(folder, "SA grid: train_loss of the first run", searched, job, rows)
    if folder.has("genetic_grid_curves"):
        rows = folder.table("genetic_grid_curves")
        last, first = int(rows["checkpoint"].iloc[0]), rows.iloc[0]
        counts = searched.shares_as_rows(first[["population", "mate", "mutate"]])
        job = _job(folder, "GA grid", abagail.genetic(network, *counts), {"iterations": last}, last)
        name = f"GA grid: train_loss of the first run at checkpoint {last}"
        yield _replayed(folder, name, searched, job, rows[rows["checkpoint"] == last])


def _job(folder: RunFolder, purpose: str, algorithm: Any, limits: dict, last: int) -> Job:
    if purpose != "fair runs" and folder.is_of_first_release:
        algorithm = as_first_released(algorithm)
    seed = FreshSeeds(purpose, 1, folder.parameters["seed"]).of(algorithm.label, 0)
    options = {"seed": seed, "checkpoints": [last], "engine": folder.parameters["engine"]}
    return Job("", algorithm, NO_LIMITS | options | limits, 0, ("curves",))


def _replayed(
    folder: RunFolder, name: str, training: Training, job: Job, rows: pd.DataFrame
) -> Check:
    def loss(algorithm: Any) -> float:
        return perform({"": training}, replace(job, algorithm=algorithm))["curves"]["train_loss"][
            -1
        ]

    stored, replayed = rows["train_loss"].iloc[0], loss(job.algorithm)
    if was_made_here(folder):
        leeway = 0.0
    elif isinstance(job.algorithm, Backpropagation):
        rates = ((job.algorithm.learning_rate or 0.001) * _NUDGES).tolist()
        nudged = [loss(replace(job.algorithm, learning_rate=rate)) for rate in rates]
        leeway = _NUDGE_MULTIPLE * np.ptp([replayed, *nudged])
    else:  # one rounding can send a search down another path
        leeway = np.ptp(rows["train_loss"])
    return f"{name}, replayed", stored, replayed, 1e-6 * abs(stored) + leeway
