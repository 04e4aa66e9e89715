"""The same algorithms, with mlrose-hiive's operators, on both engines."""

from typing import Any

from helpers import optimization

from .trials import Arm, Task, Trial

ENGINES = ("numba", "mlrose")


def engine_arms(task: Task, problem: Any, names: list[str], evaluations: int) -> list[Arm]:
    """Pair the engines at equal iterations: mlrose-hiive scores some states twice."""
    shared = ["hill_climbing", "annealing", "genetic"]
    if not isinstance(problem.space, optimization.Reals):
        shared.append("mimic")
    arms = []
    for algorithm in (getattr(optimization.mlrose, n)(problem) for n in shared if n in names):
        each = getattr(algorithm, "population", None) or getattr(algorithm, "samples", 1)
        trial = Trial(task, algorithm, iterations=max(1, evaluations // each))
        arms += [Arm(trial).varied({"engine": engine}, engine=engine) for engine in ENGINES]
    return arms
