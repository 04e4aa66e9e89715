"""A discrete problem as a task for workers, and what is recorded of a run on it."""

import functools
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from helpers import optimization

from .trials import CURVE_COLUMNS, Outcome, Trial, run_columns


@dataclass(frozen=True)
class Instance:
    """Names a problem. Workers get the run's own ready-made, and build its other sizes."""

    name: str
    size: int
    threshold: int | None
    seed: int
    detailed: bool = field(default=False, compare=False)

    def build(self, shared: tuple["Instance", Any]) -> Any:
        main, problem = shared
        return problem if self == main else _named_problem(replace(self, detailed=False))

    def perform(self, shared: tuple["Instance", Any], trial: Trial) -> Outcome:
        problem = self.build(shared)
        result = trial.optimize(problem)
        outcome: Outcome = {"runs": run_columns(result)}
        if not self.detailed:
            return outcome
        outcome["solutions"] = {"best_fitness": [result.best_fitness], "state": [result.best_state]}
        outcome["improvements"] = _columns(_improvements(result.history))
        if trial.checkpoints:
            marks = result.checkpoints
            kept = ["checkpoint", *CURVE_COLUMNS, "best_fitness", "fitness"]
            outcome["curves"] = _columns(marks[kept])
            if trial.seed[-1] == 0:
                shown = marks.drop_duplicates("best_fitness")
                outcome["snapshots"] = {
                    **_columns(shown[["evaluations", "best_fitness"]]),
                    "state": list(shown["best_state"]),
                }
        if "parents" in result.details:
            parents, information = result.details["parents"], result.details["information"]
            gene = np.arange(len(parents))
            outcome["tree"] = {"gene": gene, "parent": parents, "information": information}
        return outcome


def solve(shared: tuple[Instance, Any], instance: Instance) -> dict[str, Any]:
    """Find an instance's optimum, if it is known or, for a tour, can be proved."""
    problem = instance.build(shared)
    if not isinstance(problem, optimization.TSP):
        return {"optimum": problem.optimum}
    if problem.optimal_tour is not None:
        return {"optimum": problem.optimum, "tour": problem.optimal_tour.tolist()}
    return {"optimum": None}


@functools.lru_cache(maxsize=8)
def _named_problem(instance: Instance) -> Any:
    return optimization.make_problem(
        instance.name, instance.size, seed=instance.seed, threshold=instance.threshold
    )


def _improvements(history: pd.DataFrame) -> pd.DataFrame:
    """Each new best, from which fixed-target results are exact."""
    columns = ["iteration", "evaluations", "elapsed_seconds", "best_fitness"]
    return history[columns].drop_duplicates("best_fitness")


def _columns(frame: pd.DataFrame) -> dict[str, np.ndarray]:
    return {str(name): column.to_numpy() for name, column in frame.items()}
