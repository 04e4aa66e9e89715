"""Whether our engine gives the same distribution of results as mlrose-hiive and ABAGAIL."""

from collections.abc import Collection
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from helpers import plots
from helpers.plots.theme import PALETTE, colour, key, panel
from helpers.report.shown import ShownRun, load_run
from helpers.runs.planning.project import template_folder
from helpers.statistics import SIGNIFICANCE, holm, probability_of_improvement, rank_test
from helpers.text import counted, listing

from .contest import PROBLEMS

# What a run's parameters and facts must be, for its problem to be the one that ABAGAIL solved.
MEASURED: dict[str, dict[str, object]] = {
    "flipflop": {"problem": "flipflop", "size": 200},
    "four_peaks": {"problem": "four_peaks", "size": 200, "threshold": 40},
    "tsp": {"problem": "tsp", "size": 50, "instance": 0},
    "nn_weights": {"dataset": "spambase", "layers": [57, 8, 8, 1], "original_scaling": "none"}
    | {"test_share": 0.2, "seed": 0},
}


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
        return _origin(self.runs.values())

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
        return _finding(self.seeds, "on each engine", differing, len(self.cells))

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


class Abagail:
    """Runs of the original protocol beside the Java library's. It is false if there are none."""

    def __init__(self) -> None:
        measured = pd.read_csv(template_folder() / "data/abagail/runs.csv", keep_default_na=False)
        self.runs: dict[str, ShownRun] = {}
        self.cells: dict[tuple[str, str, int], tuple[pd.Series, pd.Series]] = {}
        for experiment in MEASURED:
            name, run = PROBLEMS.get(experiment, "Spambase"), load_run(experiment)
            ours, own = _comparable(run), measured[measured["problem"] == experiment]
            for cell, theirs in own.groupby(["method", "settings", "iteration"], sort=False):
                if cell in ours:
                    self.runs[name] = run
                    self.cells[name, cell[0], cell[2]] = ours[cell], theirs["fitness"]
        tests = [rank_test(*pair) for pair in self.cells.values()]
        self.p_values = dict(zip(self.cells, holm(tests), strict=True))

    def __bool__(self) -> bool:
        return bool(self.cells)

    @property
    def origin(self) -> str:
        old = [
            name for name, run in self.runs.items() if run.folder and run.folder.is_of_first_release
        ]
        note = f" Those for {listing(old)} come from release 0.1.0, without these accidents."
        return _origin(self.runs.values()) + note * bool(old)

    def finding(self) -> str:
        differing = [f"{m} on {n}" for (n, m, _), p in self.p_values.items() if p < SIGNIFICANCE]
        seeds = min(len(ours) for ours, _ in self.cells.values())
        return _finding(seeds, "of ours or more", differing, len(self.cells))

    def agreement(self) -> pd.DataFrame:
        """Each method at the greatest of the lengths with the most runs of ABAGAIL."""
        rows = []
        for pair in dict.fromkeys(cell[:2] for cell in self.cells):
            cells = [cell for cell in self.cells if cell[:2] == pair]
            shown = max(cells, key=lambda cell: (len(self.cells[cell][1]), cell))
            ours, theirs = self.cells[shown]
            chance = probability_of_improvement(ours, theirs)
            least = min(self.p_values[cell] for cell in cells)
            rows.append((*shown, len(theirs), ours.mean(), theirs.mean(), chance, least))
        names = ["Problem", "Method", "Iterations", "Runs", "Ours", "ABAGAIL"]
        table = pd.DataFrame(rows, columns=[*names, "P(ours is higher)", "p"])
        table.attrs["formats"] = dict.fromkeys(table.columns[-2:], ".2f")
        return table

    def progress(self) -> list[Axes | Figure]:
        panels = []
        for name, run in self.runs.items():
            rows = pd.concat(
                pd.DataFrame({"method": method, "iteration": at, "engine": engine, "y": values})
                for (problem, method, at), pair in self.cells.items()
                for engine, values in zip(("Ours", "ABAGAIL"), pair, strict=True)
                if problem == name
            )
            units = run.info["problem"]["units"] if "problem" in run.info else "Training error"
            look: dict[str, Any] = {
                "style": "engine",
                "markers": True,
                "xscale": "log",
                "xlabel": "Iterations",
            }
            panels.append(
                plots.lines(rows, "iteration", "y", ax=panel(), title=name, ylabel=units, **look)
            )
        return [*panels, key(*panels)]


def _comparable(run: ShownRun) -> dict[Any, pd.Series]:
    """A run's results by method, settings and iteration, if its problem is the measured one."""
    facts = run.parameters | run.info.get("problem", {}) | run.info.get("network", {})
    wanted = MEASURED[run.experiment] | {"engine": "numba"}
    if not run.has("curves", "original") or any(facts[k] != v for k, v in wanted.items()):
        return {}
    if "network" in run.info:
        column, given = (
            "train_loss",
            {"SA": facts["original_annealing"], "GA": facts["genetic_counts"]},
        )
    else:
        column, stock = "fitness", facts["original_settings"]
        given = {"SA": stock["annealing"], "GA": stock["genetic"], "MIMIC": stock["mimic"]}
    groups = run.table("curves", "original").groupby(["method", "checkpoint"])[column]
    return {
        (method, " ".join(f"{x:g}" for x in given.get(str(method), ())), at): values
        for (method, at), values in groups
    }


def _origin(runs: Collection[ShownRun]) -> str:
    return " ".join(dict.fromkeys(run.origin for run in runs))


def _finding(seeds: int, whose: str, differing: list[str], pairs: int) -> str:
    runs = f"With {counted(seeds, 'run')} {whose}"
    if differing:
        return f"{runs}, the tests find a difference for {listing(dict.fromkeys(differing))}."
    text = f"{runs}, the tests find a difference in none of the {pairs} pairs of samples."
    return text + " So few runs could hide a large one." * (seeds < 30)
