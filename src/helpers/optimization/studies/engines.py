"""The same algorithms, with mlrose-hiive's operators, on both engines."""

from typing import Any

from helpers.optimization import mlrose

from .trials import Arm, Task, Trial

ENGINES = ("numba", "mlrose")


def engine_arms(task: Task, problem: Any, evaluations: int) -> list[Arm]:
    """Pair the engines at equal iterations: mlrose-hiive scores some states twice."""
    genetic, mimic = mlrose.genetic(problem), mlrose.mimic(problem)
    lengths = [
        (mlrose.hill_climbing(problem), evaluations),
        (mlrose.annealing(problem), evaluations),
        (genetic, evaluations // genetic.population),
        (mimic, evaluations // mimic.samples),
    ]
    return [
        Arm(Trial(task, algorithm, iterations=max(1, count), engine=engine), {"engine": engine})
        for engine in ENGINES
        for algorithm, count in lengths
    ]
