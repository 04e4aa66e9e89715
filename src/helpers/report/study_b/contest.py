"""The algorithms' results on a discrete problem under one protocol, and who beats whom."""

import itertools
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import stats

from helpers.report.claims import Verdict, all_of
from helpers.report.shown import ShownRun
from helpers.statistics import (
    Estimate,
    bootstrap_interval,
    holm,
    interquartile_mean,
    probability_of_improvement,
)
from helpers.text import counted, listing, number, short_number

SIGNIFICANCE = 0.05
REPORTED_ITERATIONS = [500, 1000, 2500, 5000, 10_000, 25_000]
FLOOR = "Random search"


def robust_mean(values: np.ndarray) -> Estimate:
    """The interquartile mean with its bootstrap interval."""
    return bootstrap_interval(values, statistic=interquartile_mean)


def by_method(table: pd.DataFrame, column: str) -> dict[str, np.ndarray]:
    """A column's values for each method, in the table's order."""
    return {str(name): x.to_numpy() for name, x in table.groupby("method", sort=False)[column]}


def named(method: str) -> str:
    """A method's name within a sentence."""
    return method if method.isupper() else method.lower()


def rank_test(first: np.ndarray, second: np.ndarray) -> float:
    """The two-sided p-value of Mann and Whitney's test."""
    return float(np.nan_to_num(stats.mannwhitneyu(first, second).pvalue, nan=1))


class Contest:
    """An original run scores where it ended, as in ABAGAIL, and a fair run scores its best."""

    def __init__(self, run: ShownRun, protocol: str) -> None:
        self.run, self.protocol, self.facts = run, protocol, run.info["problem"]
        self.fair = protocol == "fair"
        self.runs = run.table("runs", protocol)
        self.column = "best_fitness" if self.fair else "fitness"
        self.sign = 1 if self.facts["maximize"] else -1
        self.units, self.optimum = self.facts["units"], self.facts["optimum"]
        self.limit = run.parameters["budget" if self.fair else "iterations"]
        self.cost = "evaluations" if self.fair else "iterations"
        self.finals = by_method(self.runs, self.column)
        self.methods = list(self.finals)

    @cached_property
    def merits(self) -> dict[str, np.ndarray]:
        """Scores that order the runs: by fitness, and among those at the target, by speed."""
        runs = self.runs
        solved = runs["stopped"] == "target"
        level = stats.rankdata((self.sign * runs[self.column]).mask(solved, np.inf), "dense")
        haste = solved / (1 + runs["evaluations"])
        return by_method(runs.assign(merit=level + haste), "merit")

    def typical(self, method: str) -> float:
        return float(interquartile_mean(self.finals[method]))

    @cached_property
    def ranking(self) -> list[str]:
        """The methods from best to worst."""
        return sorted(
            self.methods,
            key=lambda m: (round(self.sign * self.typical(m), 9), np.median(self.merits[m])),
            reverse=True,
        )

    @cached_property
    def p_values(self) -> dict[tuple[str, str], float]:
        """The p-value of each pair's difference, corrected for the number of pairs."""
        pairs = list(itertools.combinations(self.ranking, 2))
        adjusted = holm([rank_test(self.merits[a], self.merits[b]) for a, b in pairs])
        return dict(zip(pairs, adjusted, strict=True))

    def beats(self, first: str, second: str) -> Verdict:
        """Holds or fails if the corrected test separates the two."""
        if self.p_values.get((first, second), self.p_values.get((second, first))) >= SIGNIFICANCE:  # type: ignore[operator]
            return Verdict.INCONCLUSIVE
        wins = np.sign(self.merits[first][:, None] - self.merits[second]).mean()
        return Verdict.HOLDS if wins > 0 else Verdict.FAILS

    def rivals(self, method: str) -> list[str]:
        """The other algorithms, best first, without random search."""
        return [other for other in self.ranking if other not in (method, FLOOR)]

    def is_best(self, method: str) -> Verdict:
        return all_of(self.beats(method, other) for other in self.rivals(method))

    def is_worst(self, method: str) -> Verdict:
        return all_of(self.beats(other, method) for other in self.rivals(method))

    def curves(self, method: str, column: str) -> pd.DataFrame:
        """A column at each checkpoint, with a row per seed."""
        curves = self.run.table("curves", self.protocol)
        rows = curves[curves["method"] == method]
        return rows.pivot(index="seed", columns="checkpoint", values=column)

    def cooled(self, hottest: float = np.inf) -> dict[float, np.ndarray]:
        """SA's final fitness at each cooling factor that leaves it no hotter than `hottest`."""
        curves = self.run.table("cooling", self.protocol)
        ends = curves[curves["checkpoint"] == self.limit].groupby("cooling")
        return {
            factor: runs[self.column].to_numpy()
            for factor, runs in ends
            if runs["temperature"].min() <= hottest
        }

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

    def outcome(self) -> str:
        """Sentences that give the order, and say whether its first place is sure."""
        text = f"From best to worst, the order is {self._order(self.finals, self.ranking)}."
        first, *others = self.ranking
        close = [named(other) for other in others if self.beats(first, other) != Verdict.HOLDS]
        tests = "The tests"
        if (self.runs["stopped"] == "target").any():
            tests += ", in which the quicker of two optimal runs wins,"
        if close:
            return f"{text} {tests} cannot place {first} above {listing(close, 'or')}."
        return f"{text} {tests} place {first} above each of the others." if others else text

    def _order(self, finals: dict[str, np.ndarray], ranking: list[str] | None = None) -> str:
        typical = {method: float(interquartile_mean(x)) for method, x in finals.items()}
        ranking = ranking or sorted(typical, key=lambda method: -self.sign * typical[method])
        return listing(f"{named(method)} ({number(typical[method])})" for method in ranking)

    def at_equal_cost(self) -> str:
        """A sentence on how the runs stood when each had made as many evaluations as the least."""
        spent = self.runs["evaluations"].min()
        steps = self.run.table("improvements", self.protocol)
        best = steps[steps["evaluations"] <= spent].drop_duplicates(["method", "seed"], keep="last")
        most = self.runs.groupby("method")["evaluations"].median()
        return (
            f"Equal iterations are not equal work: {most.idxmax()} makes "
            f"{most.max() / most.min():,.0f} times as many evaluations as {most.idxmin()}. Stop "
            f"every run after {spent:,} evaluations, and the order by the best state so far is "
            f"{self._order(by_method(best, 'best_fitness'))}."
        )

    @property
    def example_leader(self) -> str:
        finals = by_method(self.run.table("examples"), self.column)
        return max(finals, key=lambda method: self.sign * float(interquartile_mean(finals[method])))

    def at_example_lengths(self) -> str:
        """A sentence on the order under the unequal lengths of ABAGAIL's examples."""
        single, many = self.run.parameters["example_iterations"]
        order = self._order(by_method(self.run.table("examples"), self.column))
        return (
            f"With {single:,} iterations for RHC and SA and {many:,} for the GA and MIMIC, the "
            f"order is {order}."
        )

    def table(self) -> pd.DataFrame:
        """Each method's result, distance from the optimum and cost."""
        rows = []
        for method in self.ranking:
            runs = self.runs[self.runs["method"] == method]
            row = {"Method": method, self.units: robust_mean(self.finals[method])}
            if self.optimum:
                row["Gap"] = abs(self.typical(method) / self.optimum - 1)
            row["Iterations"] = round(runs["iterations"].median())
            row["Evaluations"] = round(runs["evaluations"].median())
            rows.append(row | {"Seconds": runs["run_seconds"].median()})
        table = pd.DataFrame(rows)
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
