"""The results of training the network under one protocol."""

import numpy as np
import pandas as pd

from helpers.optimization.sweeps.ranking import AccuracyRanking, by_method
from helpers.report.shown import ShownRun
from helpers.statistics import (
    Estimate,
    difference_interval,
    holm,
    mean_interval,
    nadeau_bengio,
    probability_of_improvement,
    rank_test,
)
from helpers.text import counted, listing

GRADIENTS = "Backpropagation"
SEARCHES = ("RHC", "SA", "GA")
# The report's table of backpropagation.
REPORTED = {"train_accuracy": 0.940043, "test_accuracy": 0.902133, "roc_area": 0.915}
REPORTED_SECONDS = 19.82
_HEADINGS = {"train_accuracy": "Train", "test_accuracy": "Test", "roc_area": "ROC area"}
_FORMATS = {"Train": ".1%", "Test": ".1%", "ROC area": ".3f"}


class Trainings(AccuracyRanking):
    def __init__(self, run: ShownRun, protocol: str) -> None:
        self.run, self.protocol, self.fair = run, protocol, protocol == "fair"
        self.cost = "evaluations" if self.fair else "iterations"
        super().__init__(run.table("runs", protocol), run.table("test_rows", protocol))

    def curves(self, method: str, column: str = "test_accuracy") -> pd.DataFrame:
        """A column at each checkpoint, with a row per seed."""
        curves = self.run.table("curves", self.protocol)
        rows = curves[curves["method"] == method]
        return rows.pivot(index="seed", columns="checkpoint", values=column)

    @property
    def majority(self) -> float:
        """The test accuracy of always answering the training rows' commoner class."""
        counts = self.run.table("labels", self.protocol).set_index(["part", "label"])["rows"]
        return counts["test", counts["train"].idxmax()] / counts["test"].sum()

    def rows(self, part: str) -> int:
        labels = self.run.table("labels", self.protocol)
        return int(labels.loc[labels["part"] == part, "rows"].sum())

    @property
    def scale(self) -> str:
        """A sentence on the number and length of the runs."""
        p = self.run.parameters
        seeds, epochs = counted(p["seeds"], "seed"), int(self.final(GRADIENTS, "iterations").max())
        if self.fair:
            return (
                f"Each search then gets {seeds} of {p['budget']:,} evaluations, and "
                f"backpropagation {seeds} of {counted(epochs, 'epoch')}."
            )
        return (
            f"RHC and SA get {seeds} of {p['iterations']:,} iterations, backpropagation {seeds} of "
            f"{counted(epochs, 'epoch')}, and the GA {counted(p['genetic_seeds'], 'seed')} of "
            f"{p['genetic_iterations']:,} iterations. The report averages 3 runs of up to 10,000."
        )

    def price(self) -> str:
        """A sentence on what it costs to reach the lowest validation loss that all methods do."""
        losses = {m: self.curves(m, "validation_loss").median() for m in (GRADIENTS, *SEARCHES)}
        level = max(loss.min() for loss in losses.values())
        needs = {
            method: self.curves(method, "evaluations").median()[loss <= level].iloc[0]
            for method, loss in losses.items()
        }
        rival = min(SEARCHES, key=needs.__getitem__)
        return (
            f"To bring the median validation loss down to {level:.3f}, which all four do, "
            f"backpropagation needs the equivalent of {needs[GRADIENTS]:,.0f} evaluations, and the "
            f"quickest search, {rival}, about {float(f'{needs[rival]:.2g}'):,.0f}."
        )

    def are_level(self) -> bool:
        """Say whether each search's test accuracy is surely within a point of backpropagation's."""
        leads = [self.lead(GRADIENTS, method) for method in SEARCHES]
        return all(lead.low >= -0.01 and lead.high <= 0.01 for lead in leads)

    def table(self) -> pd.DataFrame:
        """Each method's final scores, as means over seeds, and its cost."""
        rows = [
            {
                "Method": method,
                "Train": self.final(method, "train_accuracy").mean(),
                "Test": mean_interval(self.final(method)),
                "ROC area": self.final(method, "roc_area").mean(),
                "Evaluations": round(self.final(method, "evaluations").mean()),
                "Seconds": np.median(self.final(method, "run_seconds")),
            }
            for method in self.ranking
        ]
        constant = {"Method": "Commoner class", "Test": self.majority, "ROC area": 0.5}
        table = pd.DataFrame([*rows, constant], dtype=object)
        table.attrs["formats"] = _FORMATS
        return table

    def beside_the_report(self) -> pd.DataFrame:
        """The report's table of backpropagation, and ours."""
        ours = [mean_interval(self.final(GRADIENTS, column)) for column in REPORTED]
        seconds = np.median(self.final(GRADIENTS, "run_seconds"))
        rows = [("Report", *REPORTED.values(), REPORTED_SECONDS), ("Ours", *ours, seconds)]
        table = pd.DataFrame(rows, columns=["Source", *_HEADINGS.values(), "Seconds"])
        table.attrs["formats"] = _FORMATS
        return table

    def leads(self) -> pd.DataFrame:
        """Backpropagation against each search."""
        others = [method for method in self.ranking if method != GRADIENTS]
        pairs = [(self.final(GRADIENTS), self.final(method)) for method in others]
        table = pd.DataFrame(
            {
                "Against": others,
                "Lead (points)": [self.lead(GRADIENTS, method) * 100 for method in others],
                "P(it wins)": [probability_of_improvement(*pair) for pair in pairs],
                "Corrected p": holm([rank_test(*pair) for pair in pairs]),
            }
        )
        table.attrs["formats"] = {
            "Lead (points)": "z.1f",
            "P(it wins)": ".2f",
            "Corrected p": ".2g",
        }
        return table

    def cells(self, name: str, settings: list[str]) -> dict[tuple, np.ndarray]:
        """The test accuracies in each cell of one of the report's grids."""
        groups = self.run.table(name).groupby(settings)["test_accuracy"]
        return {cell: values.to_numpy() for cell, values in groups}


def restarts_finding(run: ShownRun) -> str:
    """A sentence on what restarts do to the original RHC."""
    (_, plain), *variants = by_method(run.table("restarts"), "test_accuracy").items()
    changes = [
        f"by {difference_interval(scores, plain) * 100:+z.1f} points if it comes "
        f"{name.removeprefix('RHC, restart ')} failures"
        for name, scores in variants
    ]
    return f"Adding a restart changes its test accuracy {listing(changes)}."


class Preparations:
    """Scaling and duplicates, over repeated splits."""

    def __init__(self, run: ShownRun) -> None:
        cases = ["method", "scaling", "duplicates_together"]
        self.scores = run.table("preparations").pivot(
            index="seed", columns=cases, values="test_accuracy"
        )
        share = run.parameters["test_share"]
        self.test_to_train, self.scaling = share / (1 - share), run.parameters["scaling"]

    def _corrected(self, values: pd.Series) -> Estimate:
        return nadeau_bengio(values, self.test_to_train)[0]

    def table(self) -> pd.DataFrame:
        rows: dict[tuple, dict] = {}
        for (method, scaling, together), values in self.scores.items():
            labels = {"Scaling": scaling, "Duplicates": "on one side" if together else "anywhere"}
            rows.setdefault((scaling, together), labels)[method] = self._corrected(values)
        return pd.DataFrame(rows.values())

    def effect(self, method: str, before: tuple[str, bool], after: tuple[str, bool]) -> str:
        """What a change does to a method's test accuracy, as the end of a sentence."""
        change = self._corrected(self.scores[(method, *after)] - self.scores[(method, *before)])
        if change.low > 0:
            return f"gains {change * 100:z.1f} points"
        if change.high < 0:
            return f"loses {-change * 100:z.1f} points"
        return f"changes by {change * 100:+z.1f} points, which may be chance"
