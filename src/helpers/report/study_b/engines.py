"""Whether our engine and mlrose-hiive give results from one distribution, and what each costs."""

import pandas as pd
from matplotlib.axes import Axes

from helpers.plots.theme import PALETTE, colour, panel
from helpers.report.shown import load_run
from helpers.statistics import SIGNIFICANCE, holm, probability_of_improvement, rank_test
from helpers.text import counted, listing

PROBLEMS = {"flipflop": "FlipFlop", "four_peaks": "FourPeaks", "tsp": "TSP"}


class Engines:
    """The engine comparisons of all the runs that have one. It is false if there are none."""

    def __init__(self) -> None:
        runs = {name: load_run(experiment) for experiment, name in PROBLEMS.items()}
        self.runs = {name: run for name, run in runs.items() if run.has("engines")}
        self.cells = {
            (name, str(method)): (rows.query("engine == 'numba'"), rows.query("engine == 'mlrose'"))
            for name, run in self.runs.items()
            for method, rows in run.table("engines").groupby("method", sort=False)
        }
        tests = [rank_test(a["best_fitness"], b["best_fitness"]) for a, b in self.cells.values()]
        self.p_values = dict(zip(self.cells, holm(tests), strict=True))

    def __bool__(self) -> bool:
        return bool(self.cells)

    @property
    def seeds(self) -> int:
        return min(len(ours) for ours, _ in self.cells.values())

    @property
    def origin(self) -> str:
        return " ".join(dict.fromkeys(run.origin for run in self.runs.values()))

    def agreement(self) -> pd.DataFrame:
        rows = []
        for cell, pair in self.cells.items():
            ours, theirs = (runs["best_fitness"] for runs in pair)
            chance = probability_of_improvement(ours, theirs)
            rows.append((*cell, ours.mean(), theirs.mean(), chance, self.p_values[cell]))
        names = ["Problem", "Method", "Ours", "mlrose", "P(ours is higher)", "Corrected p"]
        table = pd.DataFrame(rows, columns=names)
        table.attrs["formats"] = dict.fromkeys(names[-2:], ".2f")
        return table

    def finding(self) -> str:
        differing = [f"{m} on {name}" for (name, m), p in self.p_values.items() if p < SIGNIFICANCE]
        runs = f"With {counted(self.seeds, 'run')} on each engine"
        if differing:
            return f"{runs}, the tests find a difference for {listing(differing)}."
        text = f"{runs}, the tests find a difference in none of the {len(self.cells)} pairs."
        return text + " So few runs could hide a large one." * (self.seeds < 30)

    def costs(self) -> pd.DataFrame:
        """Microseconds per evaluation, which does not hold repeated ones against mlrose-hiive."""
        rows = []
        for cell, pair in self.cells.items():
            ours, theirs = (1e6 * (x["run_seconds"] / x["evaluations"]).median() for x in pair)
            counts = (round(runs["evaluations"].mean()) for runs in pair)
            rows.append((*cell, *counts, ours, theirs, round(theirs / ours)))
        names = ["Our evaluations", "mlrose's", "Ours (µs)", "mlrose (µs)", "Ratio"]
        return pd.DataFrame(rows, columns=["Problem", "Method", *names])

    def distributions(self) -> list[Axes]:
        panels = {
            name: panel(run.info["problem"]["units"], "Share of runs at or below", name)
            for name, run in self.runs.items()
        }
        for (name, method), (ours, theirs) in self.cells.items():
            panels[name].ecdf(ours["best_fitness"], color=colour(method), label=method)
            panels[name].ecdf(theirs["best_fitness"], color=colour(method), linestyle=":")
        for axes in panels.values():
            axes.plot([], [], ":", color=PALETTE["black"], label="mlrose")
            axes.legend(loc="upper left", bbox_to_anchor=(1, 1), borderaxespad=0.2)
        return list(panels.values())
