"""The report's trainings under each scaling of the inputs, and ABAGAIL's times for them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from helpers.report.judging import factors_of
from helpers.report.shown import ShownRun, load_run
from helpers.text import listing

from .discrete_measures import abagail_runs
from .trainings import GRADIENTS

# The report's table of backpropagation.
REPORTED = {"train_accuracy": 0.940043, "test_accuracy": 0.902133, "roc_area": 0.915}
FIRST, EARLY, GRID, LAST = 500, 1000, 6000, 10_000  # the iterations that the report names
EPOCHS = 500
ANNEALING_CELL = {"temperature": 1e9, "cooling": 0.92}
GENETIC_CELL = {"population": 0.1, "mate": 0.04, "mutate": 0.04}
CELLS = {"SA": ANNEALING_CELL, "GA": GENETIC_CELL}
FINALISTS = "GA finalists"

_AS_REPORTED = {
    "dataset": "spambase",
    "hidden": [8, 8],
    "test_share": 0.2,
    "split_by_seed": True,
    "original_backprop": [0.3, 0.2],
    "original_annealing": [*ANNEALING_CELL.values()],
    "original_genetic": [*GENETIC_CELL.values()],
}
_RUN = ["scaling", "method", "seed"]
_TABLES = {
    "runs": [*_RUN, "iterations", *REPORTED],
    "curves": [*_RUN, "checkpoint", "train_accuracy", "test_accuracy"],
    "grids": [*_RUN, "checkpoint", *ANNEALING_CELL, *GENETIC_CELL, "test_accuracy"],
}


def scalings() -> dict[str, str]:
    """Each scaling, in words."""
    return factors_of("B1", "scaling")[0].values


def experiments() -> list[str]:
    return [f"nn_{part}_{scaling}" for part in ("report", "genetic") for scaling in scalings()]


def abagail_seconds() -> pd.DataFrame:
    """The Java library's `cpu_seconds` on this network, by `method`, `seed` and `iteration`."""
    return abagail_runs("nn_weights")


@dataclass(frozen=True)
class NetworkRuns:
    """Tables with a column `scaling`, in which `seed` numbers the split. False if they are empty.

    Attributes:
        runs, curves: A row for each run with the report's settings, and for each checkpoint.
        grids: A row for each checkpoint of a run in one of the report's grids. Fresh runs of
            the best cells of the GA's have the method `FINALISTS`.
        origin: Sentences that say which runs these are.
    """

    runs: pd.DataFrame = field(default_factory=lambda: _joined("runs", []))
    curves: pd.DataFrame = field(default_factory=lambda: _joined("curves", []))
    grids: pd.DataFrame = field(default_factory=lambda: _joined("grids", []))
    origin: str = ""

    @classmethod
    def load(cls) -> Self:
        """Gather the runs that the book shows, unless they are of other settings."""
        shown = [load_run(name) for name in experiments()]
        runs = [run for run in shown if _is_as_reported(run)]
        curves = _joined("curves", _labelled(runs, "curves"))
        finalists = (g.assign(method=FINALISTS) for g in _labelled(runs, "genetic_finalists"))
        ended = [*_labelled(runs, "annealing_grid"), *finalists]
        ended = [grid.assign(checkpoint=grid["iterations"]) for grid in ended]
        origins = [*dict.fromkeys(run.origin for run in runs)]
        if len(origins) > 1:
            own = listing(run.experiment for run in runs if not run.published)
            origins = [f"These results come from your own {own}, and otherwise the published runs."]
        if absent := [run.experiment for run in shown if run not in runs]:
            origins.append(f"There is no run of {listing(absent, 'or')} with these settings yet.")
        return cls(
            _joined("runs", _labelled(runs, "runs")),
            # A long run of the GA begins with the short one of the same seed.
            curves.drop_duplicates([*_RUN, "checkpoint"]),
            _joined("grids", [*ended, *_labelled(runs, "genetic_grid_curves")]),
            " ".join(origins),
        )

    def __bool__(self) -> bool:
        return not self.curves.empty

    def accuracies(self, scaling: str, method: str, part: str = "test") -> pd.DataFrame:
        """Accuracy in percent, with a row for each split and a column for each checkpoint."""
        rows = _of(self.curves, scaling, method)
        return 100 * rows.pivot(index="seed", columns="checkpoint", values=f"{part}_accuracy")

    def after(self, scaling: str, method: str, iterations: int) -> pd.Series:
        """The test accuracy in percent, on each split whose run got so far."""
        return self.accuracies(scaling, method).reindex(columns=[iterations])[iterations].dropna()

    def baseline(self, scaling: str) -> pd.DataFrame:
        """Backpropagation's row of the report's table, for each split."""
        rows = _of(self.runs, scaling, GRADIENTS)
        return rows[rows["iterations"] >= EPOCHS].set_index("seed")[[*REPORTED]].astype(float)

    @cached_property
    def distances(self) -> pd.Series:
        """By scaling, how far the mean row of backpropagation is from the report's."""
        rows = pd.DataFrame([self.baseline(scaling).mean() for scaling in scalings()])
        return pd.Series(np.linalg.norm(rows - pd.Series(REPORTED), axis=1), [*scalings()])

    @property
    def reference(self) -> str | None:
        """The nearest scaling, once all have run."""
        return None if self.distances.isna().any() else str(self.distances.idxmin())

    def grid(self, scaling: str, method: str, iterations: int, among: str = "") -> pd.DataFrame:
        """Test accuracy in percent by split and cell, with every run of the reported cell.

        It is empty if the grid, or the part of it that `among` names, was not run for so long.
        """
        rows, cell = _of(self.grids, scaling, among or method), CELLS[method]
        rows = rows[rows["checkpoint"] == iterations]
        if rows.empty:
            return pd.DataFrame()
        more = _of(self.curves, scaling, method).assign(**cell)
        rows = pd.concat([rows, more[more["checkpoint"] == iterations]])
        return 100 * rows.pivot_table("test_accuracy", "seed", [*cell])


def _is_as_reported(run: ShownRun) -> bool:
    scaling, given = run.experiment.rpartition("_")[2], run.parameters
    wanted = _AS_REPORTED | {"original_scaling": scaling}
    if "backpropagation" in given.get("original_algorithms", ()):
        wanted["original_backprop_scaling"] = scaling
    return all(given.get(name) == value for name, value in wanted.items())


def _labelled(runs: list[ShownRun], name: str) -> Iterable[pd.DataFrame]:
    for run in runs:
        if run.has(name, "original"):
            yield run.table(name, "original").assign(scaling=run.parameters["original_scaling"])


def _joined(name: str, tables: Iterable[pd.DataFrame]) -> pd.DataFrame:
    tables = [table.reindex(columns=_TABLES[name]) for table in tables]
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=_TABLES[name])


def _of(table: pd.DataFrame, scaling: str, method: str) -> pd.DataFrame:
    return table[(table["scaling"] == scaling) & (table["method"] == method)]
