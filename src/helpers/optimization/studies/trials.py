"""Many seeded runs of many algorithms, spread over workers, cached, and gathered into tables."""

import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

import numpy as np
import pandas as pd

from helpers import optimization
from helpers.runs import Cache, Workers

# What a trial returns: the columns of its share of each table.
Outcome = dict[str, dict[str, Any]]
CURVE_COLUMNS = ["iteration", "evaluations", "elapsed_seconds", "temperature"]


class Task(Protocol):
    """A small description of a problem, from which a worker builds and measures it."""

    def perform(self, shared: Any, trial: "Trial") -> Outcome: ...


@dataclass(frozen=True)
class Trial:
    """One run, described in full, so that it can be sent to a worker and be a cache key."""

    task: Task
    algorithm: Any
    budget: int | None = None
    iterations: int | None = None
    target: float | None = None
    patience: int | None = None
    engine: str = "numba"
    checkpoints: tuple[int, ...] = ()
    seed: tuple[int, ...] = ()
    start: np.ndarray | None = None

    def optimize(self, problem: Any) -> "optimization.Result":
        """Run on `problem`. Checkpoints count evaluations if there is a budget."""
        return optimization.optimize(
            problem,
            self.algorithm,
            budget=self.budget,
            iterations=self.iterations,
            target=self.target,
            patience=self.patience,
            seed=self.seed,
            start=self.start,
            checkpoints=self.checkpoints,
            checkpoint_by="evaluations" if self.budget else "iterations",
            engine=self.engine,
        )


@dataclass(frozen=True)
class Arm:
    """A trial with the labels that its rows carry in the tables."""

    trial: Trial
    labels: dict[str, Any] = field(default_factory=dict)

    @property
    def method(self) -> str:
        return self.labels.get("method", self.trial.algorithm.label)

    def varied(self, labels: dict[str, Any], **changes: Any) -> "Arm":
        """Return this arm with more labels, and with `changes` to its trial."""
        return Arm(replace(self.trial, **changes), self.labels | labels)


class Results:
    """The outcomes of some arms. `results["runs"]` is a table with the arms' labels."""

    def __init__(self, arms: Sequence[Arm], outcomes: Sequence[Outcome]) -> None:
        self.arms, self.outcomes = arms, outcomes

    def __getitem__(self, table: str) -> pd.DataFrame:
        having = [
            ({"method": arm.method} | arm.labels, outcome[table])
            for arm, outcome in zip(self.arms, self.outcomes, strict=True)
            if table in outcome
        ]
        if not having:
            return pd.DataFrame()
        labels, parts = zip(*having, strict=True)
        lengths = [len(next(iter(part.values()))) for part in parts]
        frame = pd.DataFrame(labels).iloc[np.repeat(range(len(parts)), lengths)]
        columns = {name: [x for part in parts for x in part[name]] for name in parts[0]}
        return frame.reset_index(drop=True).assign(**columns)


def perform(shared: Any, trial: Trial) -> Outcome:
    return trial.task.perform(shared, trial)


@dataclass(frozen=True)
class Bench:
    """Runs arms on workers. Each trial is cached as it ends, so a killed sweep resumes."""

    workers: Workers
    shared: Any
    cache: Cache | None
    seed: int

    def seeded(self, purpose: str, arms: Iterable[Arm], seeds: int) -> list[Arm]:
        """Repeat each arm on `seeds` seeds, which no other purpose or method shares."""
        return [
            arm.varied({"seed": index}, seed=(self.seed, _number(purpose, arm.method), index))
            for arm in arms
            for index in range(seeds)
        ]

    def run(self, purpose: str, arms: Iterable[Arm], seeds: int) -> Results:
        """Run each arm on `seeds` seeds."""
        return self.run_each(purpose, self.seeded(purpose, arms, seeds))

    def run_each(self, description: str, arms: Sequence[Arm]) -> Results:
        """Run arms that have their seeds."""
        # The slow algorithms are listed last, and should start first.
        trials = [arm.trial for arm in reversed(arms)]
        shown = description if trials else None
        return Results(
            arms, self.workers.map(perform, trials, self.shared, shown, self.cache)[::-1]
        )


class Tables(dict[str, pd.DataFrame]):
    """A run's tables, to which each protocol adds its rows."""

    def add(self, protocol: str, **tables: pd.DataFrame) -> None:
        for name, table in tables.items():
            if not table.empty:
                rows = table.assign(protocol=protocol)[["protocol", *table.columns]]
                self[name] = pd.concat([self.get(name), rows], ignore_index=True)

    def add_results(self, protocol: str, results: Results, *names: str) -> None:
        self.add(protocol, **{name: results[name] for name in names})


def log_grid(last: int, also: Iterable[int] = (), per_decade: int = 8) -> tuple[int, ...]:
    """Checkpoints from 1 to `last`, even on a logarithmic axis, with a tenth of `last` as one."""
    decades = np.arange(np.log10(last) * per_decade + 1) / per_decade
    points = {*np.rint(last / 10**decades).astype(int).tolist(), last // 10, 1, *also}
    return tuple(sorted(point for point in points if 1 <= point <= last))


def run_columns(result: "optimization.Result") -> dict[str, list]:
    """The row that every trial adds to the table `runs`."""
    row = {
        "best_fitness": result.best_fitness,
        "fitness": result.fitness,
        "evaluations": result.evaluations,
        "iterations": result.iterations,
        "stopped": result.stopped,
        "run_seconds": result.seconds,
    }
    return {name: [value] for name, value in row.items()}


def _number(*words: str) -> int:
    return zlib.crc32(" ".join(words).encode())
