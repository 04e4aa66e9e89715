"""How the algorithms progress on a discrete problem, and what changes that."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from helpers import plots
from helpers.optimization.sweeps.ranking import by_method
from helpers.plots.theme import key, panel
from helpers.report.shown import PROTOCOLS, ShownRun
from helpers.statistics import SIGNIFICANCE, interquartile_mean, mean_interval, rank_test
from helpers.text import counted, listing, number

from .contest import FLOOR, REPORTED_ITERATIONS, Contest, labelled


def overview(contest: Contest) -> list[Axes | Figure]:
    """Progress by each measure of cost, and every run's final fitness."""
    curves, y = contest.rows("curves"), contest.column
    panels = [
        plots.convergence(curves, by, panel(), y=y, title=f"By {by}")
        for by in ("iterations", "evaluations", "seconds")
    ]
    ends = contest.runs[contest.runs["method"] != FLOOR]
    title = "Each run's best" if contest.fair else "Where each run ended"
    panels.append(plots.final_results(ends, y, panel(), title=title))
    return [key(*panels), *panels]


def cooling(contest: Contest) -> Axes:
    """SA's progress at each cooling factor, darker for slower."""
    curves = contest.rows("cooling").sort_values("cooling", kind="stable")
    title = "From the tuned temperature" if contest.fair else "From ABAGAIL's temperature"
    curves["variant"] = curves["cooling"].map("{:g}".format)
    return plots.convergence(curves, contest.cost, panel(), y=contest.column, title=title)


def cooling_table(contests: list[Contest]) -> pd.DataFrame:
    """SA's mean final fitness at each cooling factor, with a column for each protocol."""
    columns = {}
    for contest in contests:
        ends = contest.rows("cooling").query("checkpoint == checkpoint.max()").groupby("cooling")
        means = {f"{factor:g}": mean_interval(runs[contest.column]) for factor, runs in ends}
        columns[PROTOCOLS[contest.protocol]] = means
    table = pd.DataFrame(columns).rename_axis("Cooling factor")
    table.attrs["formats"] = dict.fromkeys(columns, ".1f")
    return table


def temperature(run: ShownRun) -> Axes:
    """The temperature that SA really had, under each protocol."""
    curves = labelled(run, "curves").query("method == 'SA'")
    heat = curves["current_temperature"]
    curves = curves.assign(temperature=heat.clip(lower=1e-30)).drop(
        columns="problem", errors="ignore"
    )
    look = {"ylabel": "Temperature", "yscale": "log", "ylim": (1e-9, 30 * max(1, heat.max()))}
    return plots.convergence(
        curves, "iterations", panel(), y="temperature", title="SA's temperature", **look
    )


def steps_until(temperature: float, cooling: float, cooled: float) -> float:
    """The iterations that geometric cooling takes to fall from `temperature` to `cooled`."""
    return max(0, round(np.log(cooled / temperature) / np.log(cooling))) if cooling < 1 else np.inf


def by_cities(run: ShownRun) -> list[Axes | Figure]:
    """Progress over the report's range of iterations, on each kind of map."""
    curves = run.table("curves").drop(columns="problem")
    in_range = curves["checkpoint"] >= min(REPORTED_ITERATIONS[0], curves["checkpoint"].max() / 10)
    panels = [
        plots.convergence(rows, "iterations", panel(), y="fitness", title=f"{kind!s} cities")
        for kind, rows in curves[in_range].groupby("cities", sort=False)
    ]
    return [key(*panels), *panels]


def maps_won(run: ShownRun, first: str, second: str) -> str:
    """On how many maps one method ends with a shorter tour than another."""
    ends = run.table("runs").pivot(index="problem", columns="method", values="fitness")
    return f"{(ends[first] < ends[second]).sum()} of {counted(len(ends), 'map')}"


def by_size(run: ShownRun, xlabel: str) -> list[Axes | Figure]:
    """The result and the time per evaluation against the size of the problem."""
    runs = labelled(run, "sizes").eval("nanoseconds = 1e9 * run_seconds / evaluations")
    look = {"title": "Time per evaluation", "ylabel": "Nanoseconds", "yscale": "log"}
    panels = [
        plots.by_size(runs, "size", panel(), xlabel=xlabel, title="Result at the same budget"),
        plots.by_size(runs, "size", panel(), xlabel=xlabel, y="nanoseconds", **look),
    ]
    return [key(*panels), *panels]


def by_threshold(run: ShownRun) -> list[Axes | Figure]:
    """The result and the share of runs that earn the bonus against a peaks problem's threshold."""
    runs, x = labelled(run, "thresholds").eval("bonus = best_fitness > size"), "Threshold T"
    rates = runs.groupby(["method", "threshold"], sort=False, as_index=False)["bonus"].mean()
    look = {"title": "Runs that earn the bonus", "ylabel": "Share of runs", "ylim": (-0.03, 1.03)}
    panels = [
        plots.by_size(runs, "threshold", panel(), xlabel=x, title="Result at the same budget"),
        plots.by_size(rates, "threshold", panel(), xlabel=x, y="bonus", **look),
    ]
    return [key(*panels), *panels]


def sweep_leaders(run: ShownRun, name: str, symbol: str) -> str:
    """A sentence on who has the best interquartile mean at each point of a sweep."""
    by_point = run.table(name).groupby([name.removesuffix("s"), "method"])["best_fitness"]
    typical = by_point.agg(interquartile_mean)
    merit = (typical if run.info["problem"]["maximize"] else -typical).round(9).unstack()
    points: dict[str, list] = {}
    for point, row in merit.iterrows():
        points.setdefault(listing(row.index[row == row.max()]), []).append(point)
    parts = [f"{who} at {symbol} = {listing(where)}" for who, where in points.items()]
    seeds = counted(run.parameters["sweep_seeds"], "fresh seed")
    return (
        f"Over {seeds} at each point, the best interquartile mean is that of {'; of '.join(parts)}."
    )


class Ablation:
    """The variants of one original algorithm, at the fair budget."""

    def __init__(self, contest: Contest, name: str) -> None:
        self.contest, self.runs = contest, contest.rows("ablations").query("ablation == @name")
        self.finals = by_method(self.runs, "best_fitness")

    def panel(self, title: str) -> Axes:
        size = (3.7, 0.9 + 0.4 * len(self.finals))
        return plots.final_results(self.runs, ax=panel(size=size), best_first=False, title=title)

    def typical(self, variant: str) -> float:
        return float(interquartile_mean(self.finals[variant]))

    def change(self, before: str, after: str) -> str:
        """What going from one variant to another does, as the end of a sentence."""
        first, second = number(self.typical(before)), number(self.typical(after))
        if rank_test(self.finals[before], self.finals[after]) >= SIGNIFICANCE or first == second:
            return f"makes no clear difference ({first} and {second})"
        better = self.contest.sign * (self.typical(after) - self.typical(before)) > 0
        return f"{'improves' if better else 'worsens'} the result from {first} to {second}"
