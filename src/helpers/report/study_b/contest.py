"""The algorithms' results on a discrete problem under one protocol, and who beats whom."""

import pandas as pd

from helpers.optimization.sweeps.ranking import Ranking
from helpers.report.shown import ShownRun
from helpers.statistics import interquartile_mean, probability_of_improvement, robust_mean
from helpers.text import counted, listing, short_number

REPORTED_ITERATIONS = [500, 1000, 2500, 5000, 10_000, 25_000]
PROBLEMS = {"flipflop": "FlipFlop", "tsp": "TSP", "four_peaks": "FourPeaks"}
FLOOR = "Random search"


def labelled(run: ShownRun, name: str, protocol: str | None = None) -> pd.DataFrame:
    """A stored table with the columns by which plots label it, which the oldest runs lack."""
    table = run.table(name, protocol)
    if "checkpoint" in table and "current_temperature" not in table:
        table = table.rename(columns={"temperature": "current_temperature"})
    return table.assign(**table.attrs)


class Contest(Ranking):
    """An original run scores where it ended, as in ABAGAIL, and a fair run scores its best."""

    def __init__(self, run: ShownRun, protocol: str) -> None:
        self.run, self.protocol, self.facts = run, protocol, run.info["problem"]
        self.fair = protocol == "fair"
        self.limit = run.parameters["budget" if self.fair else "iterations"]
        self.cost = "evaluations" if self.fair else "iterations"
        super().__init__(self.rows("runs"), "best_fitness" if self.fair else "fitness")

    def rows(self, table: str) -> pd.DataFrame:
        return labelled(self.run, table, self.protocol)

    def curves(self, method: str, column: str) -> pd.DataFrame:
        """A column at each checkpoint, with a row per seed."""
        curves = self.run.table("curves", self.protocol)
        rows = curves[curves["method"] == method]
        return rows.pivot(index="seed", columns="checkpoint", values=column)

    @property
    def settings(self) -> str:
        """The original protocol's settings, in words."""
        given = self.facts["original_settings"]
        (heat, cooling), (size, mate, mutate), (samples, keep) = given.values()
        return (
            f"these settings: SA starts at {short_number(heat)} and cools by {cooling:g}, the GA "
            f"has {size} members, {mate} matings and {mutate} mutations, and MIMIC keeps {keep} of "
            f"{samples} samples"
        )

    @property
    def scale(self) -> str:
        return f"{counted(self.run.parameters['seeds'], 'seed')} of {self.limit:,} {self.cost}"

    def at_equal_cost(self) -> str:
        """A sentence on how the runs stood when each had made as many evaluations as the least."""
        spent = self.runs["evaluations"].min()
        steps = self.rows("improvements")
        best = steps[steps["evaluations"] <= spent].drop_duplicates(["method", "seed"], keep="last")
        most = self.runs.groupby("method")["evaluations"].median()
        return (
            f"Equal iterations are not equal work: {most.idxmax()} makes "
            f"{most.max() / most.min():,.0f} times as many evaluations as {most.idxmin()}. Stop "
            f"every run after {spent:,} evaluations, and the order by the best state so far is "
            f"{Ranking(best.assign(stopped='')).in_order()}."
        )

    def at_example_lengths(self) -> str:
        """A sentence on the order under the unequal lengths of ABAGAIL's examples."""
        single, many = self.run.parameters["example_iterations"]
        order = Ranking(self.rows("examples"), self.column).in_order()
        return (
            f"With {single:,} iterations for RHC and SA and {many:,} for the GA and MIMIC, the "
            f"order is {order}."
        )

    def table(self) -> pd.DataFrame:
        """Each method's result, distance from the optimum and cost."""
        summary = self.summary()
        table = pd.DataFrame({"Method": self.ranking})
        table["Interquartile mean"] = [robust_mean(self.finals[method]) for method in self.ranking]
        if self.optimum:
            table["Gap"] = (summary["interquartile_mean"] / self.optimum - 1).abs()
        table[["Iterations", "Evaluations"]] = (
            summary[["iterations", "evaluations"]].round().astype(int)
        )
        table["Seconds"] = summary["run_seconds"]
        table.attrs["formats"] = {"Gap": ".1%"}
        return table

    def pairs(self) -> pd.DataFrame:
        """For each pair, the chance that a run of the first beats a run of the second."""
        rows = [
            (a, b, probability_of_improvement(self.merits[a], self.merits[b]), p)
            for (a, b), p in self.p_values.items()
        ]
        table = pd.DataFrame(rows, columns=["First", "Second", "P(first wins)", "Corrected p"])
        table.attrs["formats"] = {"P(first wins)": ".2f", "Corrected p": ".2g"}
        return table

    def by_iterations(self) -> pd.DataFrame:
        """Each method's result at points in the report's range, and the leader."""
        columns = {}
        for method in self.methods:
            curves = self.curves(method, self.column)
            shown = curves[sorted({self.limit, *curves.columns.intersection(REPORTED_ITERATIONS)})]
            columns[method] = pd.Series(interquartile_mean(shown, axis=0), shown.columns)
        table = pd.DataFrame(columns).rename_axis(self.cost.capitalize())
        merit = self.sign * table
        leaders = [listing(row.index[row == row.max()]) for _, row in merit.iterrows()]
        return table.assign(Ahead=leaders)
