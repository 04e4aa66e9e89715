"""The figures of the chapter on a network's weights."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from helpers.plots.theme import PALETTE, colour, key, panel
from helpers.report.bands import band, heat_map, marked, strips
from helpers.report.shown import ShownRun

from .contest import FLOOR, by_method
from .trainings import GRADIENTS, SEARCHES, Trainings

_RULE: dict[str, Any] = {"color": PALETTE["grey"], "linestyle": ":", "linewidth": 1}


def _accuracy_panel(xlabel: str, title: str, ylabel: str = "Test accuracy", **more: Any) -> Axes:
    axes = panel(xlabel, ylabel, title, **more)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    return axes


def labels(results: Trainings) -> Axes:
    """The classes in each part of the split."""
    counts = results.run.table("labels", results.protocol)
    axes = panel("Rows", size=(3.7, 1.7))
    ends = 0
    for (label, rows), ink in zip(
        counts.groupby("label", sort=False), ("sky", "orange"), strict=True
    ):
        sizes = rows["rows"].to_numpy()
        bars = axes.barh(
            rows["part"].str.title(), sizes, left=ends, color=PALETTE[ink], label=label
        )
        shares = sizes / counts.groupby("part", sort=False)["rows"].sum()
        axes.bar_label(bars, [f"{share:.0%}" for share in shares], label_type="center", size=7.5)
        ends = ends + sizes
    axes.invert_yaxis()
    axes.grid(visible=False)
    axes.legend(loc="lower right")
    return axes


def train_and_test(results: Trainings) -> list[Axes]:
    """Each search's accuracy by iterations, on one scale, and then their times."""
    panels = []
    times = panel("Iterations", "Seconds", "Time", xscale="log", yscale="log")
    for method in SEARCHES:
        axes = _accuracy_panel("Iterations", method, "Accuracy")
        for part, style in (("train", "--"), ("test", "-")):
            runs = results.curves(method, f"{part}_accuracy")
            band(axes, runs.columns, runs, part.title(), color=colour(method), linestyle=style)
        axes.axhline(results.majority, label="Commoner class", **_RULE)
        axes.set_ylim(0.45, 1)
        axes.legend(loc="lower right", ncols=3, columnspacing=1)
        panels.append(axes)
        seconds = results.curves(method, "elapsed_seconds")
        band(times, seconds.columns, seconds, method, markevery=0.15, **marked(method))
    times.legend()
    return [*panels, times]


def comparison(results: Trainings, by: str) -> Axes:
    """Test accuracy against `iteration`, `evaluations` or `elapsed_seconds`."""
    name = {"iteration": "Iterations or epochs", "evaluations": "Evaluations"}.get(by, "Seconds")
    axes = _accuracy_panel(name, f"By {name.lower()}", xscale="log")
    for method in results.methods:
        spent = results.curves(method, by).median()
        band(axes, spent, results.curves(method), method)
    axes.axhline(results.majority, label="Commoner class", **_RULE)
    axes.set_ylim(0.5, 1)
    return axes


def overview(results: Trainings) -> list[Axes | Figure]:
    """Test accuracy by each measure of cost, and of every finished run."""
    measures = ["evaluations", "elapsed_seconds"] if results.fair else ["iteration", "evaluations"]
    panels = [comparison(results, by) for by in measures]
    finals = {method: 100 * results.final(method) for method in results.ranking if method != FLOOR}
    ends = strips(finals, "Test accuracy (%)", "Each run's result")
    return [key(panels[0]), *panels, ends, roc(results)]


def roc(results: Trainings) -> Axes:
    axes = panel("False positive rate", "True positive rate", "Mean ROC curve")
    for method, rows in results.run.table("roc", results.protocol).groupby("method", sort=False):
        axes.plot(
            rows["false_positive_rate"], rows["true_positive_rate"], color=colour(str(method))
        )
    axes.plot([0, 1], [0, 1], **_RULE)
    return axes


def annealing_grid(run: ShownRun) -> Axes:
    scores = run.table("annealing_grid").pivot_table("test_accuracy", "temperature", "cooling")
    grid = 100 * scores.rename_axis(index="First temperature", columns="Cooling factor")
    return heat_map(grid, "SA: test accuracy (%)")


def genetic_grid(run: ShownRun) -> Axes:
    runs = run.table("genetic_grid")
    grid = 100 * runs.pivot_table("test_accuracy", "population", ["mate", "mutate"])
    grid.columns = [f"{mate:g}\n{mutate:g}" for mate, mutate in grid.columns]
    grid = grid.rename_axis(index="Population ratio", columns="Mate ratio over mutate ratio")
    return heat_map(grid, "GA: test accuracy (%)")


def losses(results: Trainings) -> list[Axes]:
    """Training and validation loss, from which each fair run picks its checkpoint."""
    panels = []
    for method in (GRADIENTS, *SEARCHES):
        axes = panel("Evaluations", "Cross-entropy", method, xscale="log", ylim=(0, 0.8))
        spent = results.curves(method, "evaluations").median()
        for part, style in (("train", "--"), ("validation", "-")):
            runs = results.curves(method, f"{part}_loss")
            band(axes, spent, runs, part.title(), color=colour(method), linestyle=style)
        axes.legend()
        panels.append(axes)
    return panels


def learning_curves(results: Trainings) -> list[Axes | Figure]:
    """Accuracy against the number of training rows."""
    fewer = results.run.table("learning")
    panels = []
    for part in ("train", "test"):
        column = f"{part}_accuracy"
        axes = _accuracy_panel("Training rows", f"{part.title()} rows", "Accuracy", xscale="log")
        for method, rows in fewer.groupby("method", sort=False):
            runs = rows.pivot(index="seed", columns="train_rows", values=column)
            full = results.final(str(method), column)
            runs = runs.reindex(range(max(len(runs), len(full))))
            runs[results.rows("train")] = np.append(full, np.full(len(runs) - len(full), np.nan))
            band(axes, runs.columns, runs, str(method), **marked(str(method)))
        panels.append(axes)
    panels[1].sharey(panels[0])
    panels[1].autoscale()
    return [key(panels[0]), *panels]


def restarts(run: ShownRun) -> Axes:
    scores = by_method(run.table("restarts"), "test_accuracy")
    return strips({name: 100 * x for name, x in scores.items()}, "Test accuracy (%)", "Restarts")
