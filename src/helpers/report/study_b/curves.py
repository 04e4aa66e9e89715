"""How the algorithms progress on a discrete problem, and what changes that."""

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from helpers.plots.theme import PALETTE, colour, key, panel
from helpers.report.bands import band, marked, strips
from helpers.report.claims import PROTOCOLS
from helpers.report.shown import ShownRun
from helpers.statistics import interquartile_mean
from helpers.text import counted, listing, number

from .contest import FLOOR, SIGNIFICANCE, Contest, by_method, rank_test, robust_mean

_AXES = {"iteration": "Iterations", "evaluations": "Evaluations", "elapsed_seconds": "Seconds"}


def _mark_optimum(axes: Axes, contest: Contest, vertical: bool = False) -> None:
    if contest.optimum is not None:
        draw = axes.axvline if vertical else axes.axhline
        draw(contest.optimum, color=PALETTE["black"], linestyle=":", linewidth=1, label="Optimum")
        axes.autoscale()


def progress(contest: Contest, by: str) -> Axes:
    """Fitness against `iteration`, `evaluations` or `elapsed_seconds`."""
    name = _AXES[by]
    axes = panel(name, contest.units, f"By {name.lower()}", xscale="log")
    for method in contest.methods:
        fitness, spent = contest.curves(method, contest.column), contest.curves(method, by).median()
        shown = ~spent.duplicated()
        band(axes, spent[shown].where(spent > 0), fitness.loc[:, shown], method)
    _mark_optimum(axes, contest)
    return axes


def overview(contest: Contest) -> list[Axes | Figure]:
    """Progress by each measure of cost, and every run's final fitness."""
    finals = {method: contest.finals[method] for method in contest.ranking if method != FLOOR}
    ends = strips(finals, contest.units, "Where each run ended", robust_mean)
    _mark_optimum(ends, contest, vertical=True)
    panels = [progress(contest, by) for by in _AXES]
    return [key(panels[0]), *panels, ends]


def cooling(contest: Contest) -> Axes:
    """SA's progress at each cooling factor, darker for slower."""
    curves = contest.run.table("cooling", contest.protocol)
    title = "From the tuned temperature" if contest.fair else "From ABAGAIL's temperature"
    axes = panel(contest.cost.capitalize(), contest.units, title, xscale="log")
    groups = curves.groupby("cooling")
    shades = colormaps["YlOrRd"](np.linspace(0.3, 1, len(groups)))
    for (factor, rows), shade in zip(groups, shades, strict=True):
        runs = rows.pivot(index="seed", columns="checkpoint", values=contest.column)
        band(axes, runs.columns, runs, f"{factor:g}", color=shade)
    _mark_optimum(axes, contest)
    axes.legend(title="Cooling factor")
    return axes


def cooling_table(contests: list[Contest]) -> pd.DataFrame:
    """SA's final fitness at each cooling factor, with a column for each protocol."""
    columns = {
        PROTOCOLS[contest.protocol]: {f"{c:g}": robust_mean(x) for c, x in contest.cooled().items()}
        for contest in contests
    }
    return pd.DataFrame(columns).rename_axis("Cooling factor")


def temperature(run: ShownRun) -> Axes:
    """The temperature that SA really had, under each protocol."""
    axes = panel("Iterations", "Temperature", "SA's temperature", xscale="log", yscale="log")
    curves = run.table("curves").query("method == 'SA' and iteration > 0")
    for protocol, label, style in (("original", "Original", "-"), ("fair", "Tuned", "--")):
        rows = curves[curves["protocol"] == protocol]
        if len(rows):
            heat = rows.groupby("iteration")["temperature"].median().clip(lower=1e-30)
            axes.plot(heat.index, heat, style, color=colour("SA"), label=label)
    axes.set_ylim(1e-9, 30 * max(1, curves["temperature"].max()))
    axes.legend()
    return axes


def steps_until(temperature: float, cooling: float, cooled: float) -> float:
    """The iterations that geometric cooling takes to fall from `temperature` to `cooled`."""
    return max(0, round(np.log(cooled / temperature) / np.log(cooling))) if cooling < 1 else np.inf


def _relative(run: ShownRun, name: str) -> pd.DataFrame:
    """A sweep's runs, with fitness as a share of the optimum or else of the best found."""
    rows = run.table(name)
    best = "max" if run.info["problem"]["maximize"] else "min"
    found = rows.groupby(["size", "threshold"], dropna=False)["best_fitness"].transform(best)
    return rows.assign(share=rows["best_fitness"] / rows["optimum"].astype(float).fillna(found))


def _sweep(run: ShownRun, name: str, xlabel: str) -> Axes:
    """The result relative to the optimum, over the table `sizes` or `thresholds`."""
    along, facts = name.removesuffix("s"), run.info["problem"]
    axes = panel(xlabel, f"{facts['units']} / optimum", "Result at the same budget")
    for method, rows in _relative(run, name).groupby("method", sort=False):
        runs = rows.pivot(index="seed", columns=along, values="share")
        band(axes, runs.columns, runs, str(method), **marked(str(method)))
    if not facts["maximize"]:
        axes.set_yscale("log")
    return axes


def by_size(run: ShownRun, xlabel: str) -> list[Axes | Figure]:
    """The result and the time per evaluation against the size of the problem."""
    results = _sweep(run, "sizes", xlabel)
    return [key(results), results, _times(run, xlabel)]


def by_threshold(run: ShownRun) -> list[Axes | Figure]:
    """The result and the share of runs that earn the bonus against a peaks problem's threshold."""
    results = _sweep(run, "thresholds", "Threshold T")
    return [key(results), results, _bonus_rates(run)]


def _times(run: ShownRun, xlabel: str) -> Axes:
    """The time that an algorithm spends on each evaluation, by problem size."""
    axes = panel(xlabel, "Nanoseconds", "Time per evaluation", yscale="log")
    sizes = run.table("sizes").eval("nanoseconds = 1e9 * run_seconds / evaluations")
    for method, rows in sizes.groupby("method", sort=False):
        runs = rows.pivot(index="seed", columns="size", values="nanoseconds")
        band(axes, runs.columns, runs, str(method), **marked(str(method)))
    return axes


def _bonus_rates(run: ShownRun) -> Axes:
    """The share of runs on a peaks problem that earn the bonus, by threshold."""
    axes = panel("Threshold T", "Share of runs", "Runs that earn the bonus", ylim=(-0.03, 1.03))
    for method, rows in run.table("thresholds").groupby("method", sort=False):
        rates = (rows["best_fitness"] > rows["size"]).groupby(rows["threshold"]).mean()
        axes.plot(rates.index, rates, **marked(str(method)))
    return axes


def sweep_leaders(run: ShownRun, name: str, symbol: str) -> str:
    """A sentence on who has the highest median at each point of a sweep."""
    medians = _relative(run, name).groupby([name.removesuffix("s"), "method"])["share"].median()
    merit = (medians if run.info["problem"]["maximize"] else -medians).round(9).unstack()
    points: dict[str, list] = {}
    for point, row in merit.iterrows():
        points.setdefault(listing(row.index[row == row.max()]), []).append(point)
    parts = [f"{who} at {symbol} = {listing(where)}" for who, where in points.items()]
    seeds = counted(run.parameters["sweep_seeds"], "fresh seed")
    return f"Over {seeds} at each point, the best median is that of {'; of '.join(parts)}."


class Ablation:
    """The variants of one original algorithm, at the fair budget."""

    def __init__(self, contest: Contest, name: str) -> None:
        rows = contest.run.table("ablations")
        self.contest = contest
        self.finals = by_method(rows[rows["ablation"] == name], "best_fitness")

    def panel(self, title: str) -> Axes:
        axes = strips(self.finals, self.contest.units, title, robust_mean)
        _mark_optimum(axes, self.contest, vertical=True)
        return axes

    def typical(self, variant: str) -> float:
        return float(interquartile_mean(self.finals[variant]))

    def change(self, before: str, after: str) -> str:
        """What going from one variant to another does, as the end of a sentence."""
        first, second = number(self.typical(before)), number(self.typical(after))
        if rank_test(self.finals[before], self.finals[after]) >= SIGNIFICANCE or first == second:
            return f"makes no clear difference ({first} and {second})"
        better = self.contest.sign * (self.typical(after) - self.typical(before)) > 0
        return f"{'improves' if better else 'worsens'} the result from {first} to {second}"
