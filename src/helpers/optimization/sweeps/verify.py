"""Recompute a sample of a stored run, with no cache: score its solutions, and replay some runs.

A reader may have edited the notebook's cells, so the settings come from the run's own records.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, SupportsFloat

import numpy as np
import pandas as pd

from helpers.optimization import Mimic, abagail
from helpers.optimization.parameters import DiscreteOptimization, NnWeights
from helpers.runs import RunFolder
from helpers.runs.storage.provenance import provenance

from .jobs import Job, perform, stage
from .running import FreshSeeds
from .training import Backpropagation, Training
from .tuning import Settings, algorithm_from, chosen_settings, training_from

Check = tuple[str, float, SupportsFloat, float]
# By protocol and method: the problem, the algorithm, and the limits that its runs had.
Setups = dict[tuple[str, str], tuple[Any, Any, dict[str, Any]]]

REPLAYED_EVALUATIONS = 50_000
ROUNDING = 1e-9
_NO_LIMITS = dict.fromkeys(("budget", "iterations", "patience", "target"))


def verify(folder: RunFolder) -> pd.DataFrame:
    """Return a row for each check: the stored and recomputed values, and whether they agree."""
    checks = _network(folder) if folder.info["notebook"] == "nn_weights" else _discrete(folder)
    table = pd.DataFrame(checks, columns=["check", "stored", "recomputed", "tolerance"])
    difference = (table["stored"] - table["recomputed"]).abs()
    return table.assign(agrees=difference <= table["tolerance"])


def _discrete(folder: RunFolder) -> Iterator[Check]:
    p, facts = DiscreteOptimization.checked(folder.parameters), folder.info["problem"]
    problem = p.make_problem()
    if (optimum := facts["optimum"]) is not None:
        yield "optimum", optimum, problem.optimum, ROUNDING * abs(optimum)
    for (protocol, method), solutions in _by_method(folder, "solutions").items():
        stored = solutions["best_fitness"].mean()
        scored = np.mean([problem.fitness(state) for state in solutions["state"]])
        check = f"{protocol} {method}: mean fitness of the solutions"
        yield check, stored, scored, ROUNDING * abs(stored)
    if p.problem == "knapsack" and folder.is_of_first_release:
        return  # the first release did not repair loads, so its searches cannot be replayed

    setups: Setups = {}
    stock, tuned = {"hill_climbing": (), **facts["original_settings"]}, _settings(folder)
    target = optimum if p.target is None else p.target
    for name in p.algorithms:
        if p.original and name in stock:
            algorithm = getattr(abagail, name)(problem, *stock[name])
            setups["original", algorithm.label] = problem, algorithm, {}
        algorithm = algorithm_from(name, tuned.get(name, {}) | p.fixed_settings(name))
        limits = {"budget": p.budget, "patience": p.patience, "target": target}
        setups["fair", algorithm.label] = problem, algorithm, limits
    yield from _replays(folder, setups, "best_fitness")


def _network(folder: RunFolder) -> Iterator[Check]:
    p, facts = NnWeights.checked(folder.parameters), folder.info["network"]
    fair = Training(p.read_input(), (*p.hidden,), test_share=p.test_share, split_seed=p.seed)
    plain = replace(fair, loss="half_sse", duplicates_together=False, validation=False)
    searched, network = replace(plain, scaling=p.original_scaling), plain.network()
    originals: list[tuple[Training, Any]] = [
        (searched, abagail.hill_climbing(network)),
        (searched, abagail.annealing(network, *p.original_annealing)),
        (searched, abagail.genetic(network, *facts["genetic_counts"])),
        (
            replace(plain, scaling=p.original_backprop_scaling),
            Backpropagation(*p.original_backprop, 1),
        ),
    ]
    setups: Setups = {("original", a.label): (training, a, {}) for training, a in originals}
    tuned = _settings(folder)
    for name in dict.fromkeys([*tuned, "random_search"]):
        settings = tuned.get(name, {}) | p.fixed_settings(name)
        training, algorithm = training_from(replace(fair, scaling=p.scaling), name, settings)
        limits = {"iterations": p.epochs} if name == "backpropagation" else {"patience": p.patience}
        setups["fair", algorithm.label] = training, algorithm, limits | {"budget": p.budget}

    runs = _by_method(folder, "runs")
    for (protocol, method), solutions in _by_method(folder, "solutions").items():
        training = setups[protocol, method][0]
        test = training.parts()["test"]
        scored = np.mean([network.accuracy(weights, *test) for weights in solutions["state"]])
        stored = runs[protocol, method]["test_accuracy"].mean()
        check = f"{protocol} {method}: mean test accuracy of the weights"
        yield check, stored, scored, 1 / len(test[1])
    yield from _replays(folder, setups, "train_loss")


def _replays(folder: RunFolder, setups: Setups, column: str) -> Iterator[Check]:
    """Run each method's first seed again: a fair run in full, and the start of an original one.

    On another processor or with other libraries, one different rounding can send a search down
    another path. A replay must then only be as near as the run's own seeds are to each other.
    """
    here, given = provenance(), folder.parameters
    same = all(folder.info[key] == here[key] for key in ("hardware", "versions"))
    for (protocol, method), rows in _by_method(folder, "curves").items():
        problem, algorithm, limits = setups[protocol, method]
        if protocol == "original" and folder.is_of_first_release:
            algorithm = _as_first_released(algorithm)
        costs = rows.groupby("checkpoint")["evaluations"].max()
        last = int(costs.index[-1])
        if protocol == "original":
            last = int(max(costs.index[costs <= REPLAYED_EVALUATIONS], default=costs.index[0]))
            limits = {"iterations": last}
        seed = FreshSeeds(f"{protocol} runs", 1, given["seed"]).of(method, 0)
        options = _NO_LIMITS | limits | {"seed": seed, "checkpoints": [last]}
        job = Job("", algorithm, options | {"engine": given["engine"]}, 0, ("curves",))
        if isinstance(problem, Training) and (protocol, method) == ("original", "GA"):
            job = stage(job, 0, last)
        values = rows.loc[rows["checkpoint"] == last, column]
        replayed = perform({"": problem}, job)["curves"][column][-1]
        tolerance = 1e-6 * abs(values.iloc[0]) + (0 if same else np.ptp(values))
        check = f"{protocol} {method}: {column} of the first seed, replayed"
        yield check, values.iloc[0], replayed, tolerance


def _as_first_released(preset: Any) -> Any:
    """Release 0.1.0 lacked ABAGAIL's ties and idle moves."""
    if isinstance(preset, Mimic):
        return replace(preset, edge_ties="first", key_ties="first")
    moves = {name: "uniform" for name, move in vars(preset).items() if move == "uniform_or_idle"}
    return replace(preset, **moves)


def _by_method(folder: RunFolder, table: str) -> dict[Any, pd.DataFrame]:
    return dict(iter(folder.table(table).groupby(["protocol", "method"], sort=False)))


def _settings(folder: RunFolder) -> dict[str, Settings]:
    return chosen_settings(folder.table("tuning")) if folder.has("tuning") else {}
