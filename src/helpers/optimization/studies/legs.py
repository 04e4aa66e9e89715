"""A long run of the original GA in legs, so that an interruption loses one leg at most.

The population is all that this GA carries from one generation to the next. A leg evaluates it
once more, and those evaluations are counted.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from .trials import Arm, Bench, Outcome, Results

_TOTALS = {
    "iteration": "iterations",
    "evaluations": "evaluations",
    "elapsed_seconds": "run_seconds",
}


def leg_arm(arm: Arm, done: int, length: int, start: np.ndarray | None) -> Arm:
    """The part of a seeded `arm` that follows `done` iterations."""
    trial: Any = arm.trial
    length = min(length, trial.iterations - done)
    return arm.varied(
        {},
        task=replace(trial.task, continued=done + length < trial.iterations),
        iterations=length,
        checkpoints=tuple(c - done for c in trial.checkpoints if done < c <= done + length)
        or (length,),
        seed=(*trial.seed, done),
        start=start,
    )


def run_in_legs(bench: Bench, description: str, arms: list[Arm], length: int) -> Results:
    """Run seeded `arms`, of equal iterations, `length` iterations at a time."""
    firsts = range(0, arms[0].trial.iterations or 0, length)
    outcomes: list[Outcome] = [{} for _ in arms]
    for number, done in enumerate(firsts, 1):
        starts = [outcome.pop("population", {}).get("state") for outcome in outcomes]
        legs = [leg_arm(arm, done, length, s) for arm, s in zip(arms, starts, strict=True)]
        counter = f", leg {number} of {len(firsts)}" if len(firsts) > 1 else ""
        latest = bench.run_each(description + counter, legs).outcomes
        outcomes = [_joined(*pair) for pair in zip(outcomes, latest, strict=True)]
    return Results(arms, outcomes)


def _joined(earlier: Outcome, leg: Outcome) -> Outcome:
    if not earlier:
        return leg
    curves, run = leg["curves"], leg["runs"]
    curves["checkpoint"] = curves["checkpoint"] + earlier["runs"]["iterations"][0]
    for running, total in _TOTALS.items():
        curves[running] = curves[running] + earlier["runs"][total][0]
        run[total] = [run[total][0] + earlier["runs"][total][0]]
    run["best_fitness"] = min(run["best_fitness"], earlier["runs"]["best_fitness"])
    return leg | {"curves": {k: np.append(earlier["curves"][k], v) for k, v in curves.items()}}
