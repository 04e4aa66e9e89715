"""Fixed-target results: how often a fitness is reached, and at what cost."""

import math
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from helpers import plots
from helpers.optimization.sweeps.ranking import named
from helpers.plots.optimizers import target_ladder
from helpers.plots.theme import colour, key, panel
from helpers.report.shown import PROTOCOLS
from helpers.statistics import Estimate, bootstrap_interval
from helpers.text import listing, number

from .contest import Contest

# Sums of the same distances in another order differ by about this much.
ROUNDING = 1e-9


def goal(contest: Contest) -> float:
    """The optimum, or if it is unknown the best fitness that any run found."""
    if contest.optimum is not None:
        return contest.optimum
    return contest.sign * (contest.sign * contest.runs["best_fitness"]).max()


def costs(contest: Contest, target: float) -> pd.DataFrame:
    steps = contest.run.table("improvements", contest.protocol)
    return costs_of_runs(contest.runs, steps, target, contest.sign)


def costs_of_runs(
    runs: pd.DataFrame, steps: pd.DataFrame, target: float, sign: int
) -> pd.DataFrame:
    """For each run, whether it `reached` the target, and what it spent up to then or in all."""
    enough = sign * (steps["best_fitness"] - target) >= -ROUNDING * abs(target)
    first = steps[enough].drop_duplicates(["method", "seed"]).set_index(["method", "seed"])
    runs = runs.set_index(["method", "seed"])
    hits = first.reindex(runs.index)
    columns = {
        "reached": hits["evaluations"].notna(),
        "evaluations": hits["evaluations"].fillna(runs["evaluations"]),
        "seconds": hits["elapsed_seconds"].fillna(runs["run_seconds"]),
    }
    return pd.DataFrame(columns).reset_index()


def _per_success(spent: np.ndarray, reached: np.ndarray, axis: int = -1) -> np.ndarray:
    return spent.sum(axis) / reached.sum(axis)


def cost_against(spent: pd.DataFrame, method: str, rival: str) -> Estimate:
    """A method's expected evaluations over a rival's, from `costs`. 0 if only it gets there."""
    own = [spent[spent["method"] == name] for name in (method, rival)]
    tables = [runs[["evaluations", "reached"]].to_numpy(float).T for runs in own]

    def ratio(*rows: np.ndarray, axis: int) -> np.ndarray:
        drawn = [table[:, some.astype(int)] for table, some in zip(tables, rows, strict=True)]
        ours, theirs = (_per_success(cost, reached, axis) for cost, reached in drawn)
        return ours / theirs

    return bootstrap_interval(*(np.arange(len(runs)) for runs in own), statistic=ratio)


def within(contest: Contest, *gaps: float) -> list[float]:
    """The targets that fall short of the goal by these shares of it."""
    best = goal(contest)
    return [best - contest.sign * gap * abs(best) for gap in gaps]


def table(contest: Contest, targets: list[float]) -> pd.DataFrame:
    """The success rate and expected running time of each method that reached each target."""
    rows: list[tuple] = []
    for target in targets:
        groups = costs(contest, target).groupby("method", sort=False)
        found: list[tuple] = [
            (
                target,
                method,
                runs["reached"].mean(),
                bootstrap_interval(
                    runs["evaluations"], runs["reached"], statistic=_per_success, paired=True
                ),
            )
            for method, runs in groups
            if runs["reached"].any()
        ]
        rows += sorted(found, key=lambda row: row[3].value) or [(target, "none", 0.0, math.inf)]
    frame = pd.DataFrame(rows, columns=["Target", "Method", "Success", "Expected evaluations"])
    frame.attrs["formats"] = {"Target": ".4g", "Success": ".0%", "Expected evaluations": ",.0f"}
    return frame


def successes(contest: Contest, target: float, name: str) -> str:
    """A sentence on who reaches `target`, which is called `name`."""
    reached = costs(contest, target).groupby("method", sort=False)["reached"].agg(["sum", "size"])
    counts = [f"{named(m)} in {k} of {n} runs" for m, k, n in reached.itertuples() if k]
    return f"{name} is reached by {listing(counts)}." if counts else f"{name} is never reached."


def panels(contest: Contest) -> list[Axes | Figure]:
    """The share of targets reached within each budget, and each target's expected cost."""
    steps = contest.rows("improvements")
    spent = pd.concat(
        [costs(contest, target).assign(target=target) for target in target_ladder(steps)]
    )
    totals = spent.groupby(["method", "target"], sort=False, as_index=False).sum()
    totals = totals.query("reached > 0").eval("expected_evaluations = evaluations / reached")
    look: dict[str, Any] = {
        "xlabel": f"Target {contest.units.lower()}",
        "title": "Running time",
        "yscale": "log",
    }
    expected = plots.lines(totals, "target", "expected_evaluations", ax=panel(), **look)
    expected.xaxis.set_inverted(contest.sign < 0)
    ecdf = plots.ecdf(steps, panel(), title="Distribution")
    return [key(ecdf, expected), ecdf, expected]


class BreakEven:
    """What an evaluation must cost for MIMIC to be quickest to a target that it and a rival reach.

    A method that expects to need E evaluations and S seconds of its own takes S + cE seconds when
    an evaluation costs c more.
    """

    def __init__(self, contest: Contest) -> None:
        self.contest = contest
        best = contest.runs.groupby("method")["best_fitness"]
        merit = best.agg(lambda x: np.quantile(contest.sign * x, 0.5, method="higher"))
        self.target = contest.sign * min(merit["MIMIC"], merit.drop("MIMIC").max())
        totals = costs(contest, self.target).groupby("method", sort=False).sum()
        totals = totals[totals["reached"] > 0]
        self.expected = totals[["evaluations", "seconds"]].div(totals["reached"], axis=0)

    @property
    def cost(self) -> float:
        """The cost in seconds above which MIMIC is quickest; infinite if it never is."""
        extra = self.expected.drop("MIMIC") - self.expected.loc["MIMIC"]
        if (extra["evaluations"] <= 0).any():
            return math.inf
        return max(0.0, (-extra["seconds"] / extra["evaluations"]).max())

    def sentence(self) -> str:
        needs = self.expected["evaluations"]
        rival = needs.drop("MIMIC").idxmin()
        text = (
            f"{'When tuned' if self.contest.fair else 'As it was run'}, MIMIC expects to need "
            f"{needs['MIMIC']:,.0f} evaluations to reach {number(self.target)}, and its most "
            f"frugal rival, {rival}, {needs[rival]:,.0f}. "
        )
        if math.isinf(self.cost):
            return text + "At this target, no cost of an evaluation makes MIMIC the quickest."
        microseconds = number(self.cost * 1e6, 2)
        return text + f"MIMIC is the quickest once an evaluation costs {microseconds} µs or more."

    def panel(self) -> Axes:
        title = PROTOCOLS[self.contest.protocol]
        labels = "Added cost of an evaluation (µs)", "Time to the target / MIMIC's", title
        axes = panel(*labels, xscale="log", yscale="log")
        cost = np.geomspace(1e-8, 1e-2, 60)
        seconds = {m: s + cost * e for m, e, s in self.expected.itertuples()}
        for method, values in seconds.items():
            axes.plot(cost * 1e6, values / seconds["MIMIC"], color=colour(method), label=method)
        axes.legend()
        return axes


def break_evens(*contests: Contest | None) -> list[BreakEven]:
    """The break-even of each contest that was run, and has MIMIC and a rival."""
    return [BreakEven(c) for c in contests if c and "MIMIC" in c.methods and len(c.methods) > 1]
