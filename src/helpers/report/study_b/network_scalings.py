"""The figures, tables and sentences that set the scalings of the network's inputs side by side."""

from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from helpers import plots
from helpers.plots.theme import PALETTE, key, panel
from helpers.statistics import mean_interval
from helpers.text import counted, listing

from .network_claims import TOLERANCE
from .network_runs import (
    EARLY,
    FIRST,
    GRID,
    LAST,
    REPORTED,
    NetworkRuns,
    abagail_seconds,
    scalings,
)
from .trainings import GRADIENTS, SEARCHES

_GRID_AXES: dict[str, Any] = {
    "SA": (GRID, "cooling", "temperature"),
    "GA": (EARLY, ["mate", "mutate"], "population"),
}


def _titles() -> dict[str, str]:
    return {scaling: words.capitalize() for scaling, words in scalings().items()}


def baselines(runs: NetworkRuns) -> pd.DataFrame:
    """The report's row of backpropagation, and ours under each scaling that was run."""
    rows: list[tuple] = [("The report", *REPORTED.values())]
    for scaling, title in _titles().items():
        if len(ours := runs.baseline(scaling)):
            rows.append((title, *(mean_interval(ours[name]) for name in REPORTED)))
    table = pd.DataFrame(rows, columns=["Inputs", "Train", "Test", "ROC area"])
    table.attrs["formats"] = {"Train": ".1%", "Test": ".1%", "ROC area": ".3f"}
    return table


def reference_sentence(runs: NetworkRuns) -> str:
    if runs.reference is None:
        return "Until every scaling has been run, none of them is the reference."
    nearest, second = (100 * runs.distances.sort_values()).iloc[:2].items()
    text = (
        f"With inputs {scalings()[nearest[0]]}, our row is nearest to the report's, so that is the "
        f"reference cell. Its Euclidean distance is {nearest[1]:.2f} points, against "
        f"{second[1]:.2f} with inputs {scalings()[second[0]]}."
    )
    tie = (
        " That is all but a tie, and the report's backpropagation may not have had its searches' "
        "inputs anyway. The other reference would confirm other parts, so read every cell."
    )
    return text + tie * bool(second[1] - nearest[1] < TOLERANCE)


def lucky_falls(runs: NetworkRuns, trials: int) -> str:
    """How often a curve with so many fresh runs for each point ends well below its peak."""
    rng, shares = np.random.default_rng(0), []
    for scaling, words in scalings().items():
        steps = runs.accuracies(scaling, "GA").reindex(columns=range(EARLY, LAST + 1, EARLY))
        if len(steps := steps.dropna()) > 1:
            curves = np.array([rng.choice(steps[at], (4000, trials)).mean(1) for at in steps])
            share = np.mean(curves.max(axis=0) - curves[-1] > TOLERANCE)
            shares.append(f"{share:.0%} of the time with inputs {words}")
    return (
        f"If each 1,000 iterations get {counted(trials, 'random run')} of ours, the curve ends "
        f"more than {TOLERANCE:.1f} points below its peak {listing(shares)}."
    ) * bool(shares)


def searches(runs: NetworkRuns) -> pd.DataFrame:
    """Each search's mean test accuracy at the lengths that the claims name."""
    rows = []
    for (scaling, title), method in product(_titles().items(), SEARCHES):
        scores = {f"After {n:,}": runs.after(scaling, method, n) for n in (FIRST, EARLY, LAST)}
        if means := {name: mean_interval(x) for name, x in scores.items() if len(x)}:
            rows.append({"Inputs": title, "Method": method} | means)
    return pd.DataFrame(rows, dtype=object)


def scale(runs: NetworkRuns) -> str:
    """A sentence on the number of splits behind each method."""
    splits = runs.curves.groupby(["method", "scaling", "checkpoint"], sort=False).size()
    clauses = []
    for method, counts in splits.groupby("method", sort=False):
        least, most = counts.min(), counts.max()
        clauses.append(f"{method}, {most}" + f" (its longest runs, {least})" * int(least < most))
    return f"The numbers of splits are: {'; '.join(clauses)}."


def train_and_test(runs: NetworkRuns) -> list[Axes | Figure]:
    """Each search's accuracy by iterations under each scaling, and then ABAGAIL's times."""
    inks = [PALETTE[ink] for ink in ("black", "sky", "vermilion")]
    look: dict[str, Any] = {"y": "accuracy", "xscale": "linear", "ylim": (0.45, 1)}
    look["palette"] = dict(zip(_titles().values(), inks, strict=True))
    panels = []
    for method in SEARCHES:
        if len(rows := runs.curves[runs.curves["method"] == method]):
            rows = rows.assign(method=rows["scaling"].map(_titles()), iteration=rows["checkpoint"])
            first, *others = rows["method"].unique()
            title = method if others else f"{method}, {first.lower()}"  # one line gets no key
            panels.append(plots.loss_curves(rows, "iterations", panel(), title=title, **look))
    look = {"xlabel": "Iterations", "ylabel": "Seconds", "xscale": "log", "yscale": "log"}
    times = plots.lines(
        abagail_seconds(), "iteration", "cpu_seconds", ax=panel(), title="ABAGAIL's time", **look
    )
    return [*([key(*panels)] if panels else []), *panels, times]


def together(runs: NetworkRuns) -> list[Axes | Figure]:
    """All methods' test accuracy by iterations, in a panel for each scaling."""
    look: dict[str, Any] = {"y": "test_accuracy", "ylim": (0.45, 1)}
    panels = [
        plots.convergence(
            rows.assign(iteration=rows["checkpoint"]), "iterations", panel(), title=title, **look
        )
        for scaling, title in _titles().items()
        if len(rows := runs.curves[runs.curves["scaling"] == scaling])
    ]
    return [key(*panels), *panels]


def has_grid(runs: NetworkRuns, method: str) -> bool:
    return any(len(runs.grid(scaling, method, _GRID_AXES[method][0])) for scaling in scalings())


def grids(runs: NetworkRuns, method: str) -> list[Axes]:
    """Mean test accuracy in one of the report's grids, on the splits that all its cells have."""
    iterations, x, y = _GRID_AXES[method]
    panels = []
    for scaling, title in _titles().items():
        if len(grid := runs.grid(scaling, method, iterations).dropna()):
            means = grid.mean().rename("test_accuracy").reset_index()
            title += f", {counted(len(grid), 'split')}"
            panels.append(plots.heat_map(means, x, y, "test_accuracy", panel(), title=title))
    return panels


def mixed_reading(runs: NetworkRuns) -> str:
    """A sentence on backpropagation with scaled inputs against the searches without."""
    ends = {m: runs.after("none", m, LAST).mean() for m in SEARCHES}
    ends = {method: end for method, end in ends.items() if pd.notna(end)}
    if not ends or not len(gradients := runs.baseline("minmax")):
        return ""
    rival = max(ends, key=ends.__getitem__)
    return (
        f"On that reading, {GRADIENTS.lower()} ends at {gradients['test_accuracy'].mean():.1%}, "
        f"and the best of our searches of {LAST:,} iterations, {rival}, at {ends[rival]:.1f}%."
    )
