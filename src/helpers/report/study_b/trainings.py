"""The results of `nn_weights`, which trains the network on one split, and of its ablations."""

import numpy as np
import pandas as pd

from helpers.optimization.network.descent import EVALUATIONS_PER_EPOCH
from helpers.optimization.sweeps.ranking import AccuracyRanking, by_method, named
from helpers.report.shown import ShownRun
from helpers.statistics import (
    difference_interval,
    holm,
    mean_interval,
    nadeau_bengio,
    probability_of_improvement,
    rank_test,
)
from helpers.text import counted, listing, number

GRADIENTS = "Backpropagation"
SEARCHES = ("RHC", "SA", "GA")
MODERN = "CMA-ES"
_FORMATS = {"Train": ".1%", "Test": ".1%", "ROC area": ".3f"}


class Trainings(AccuracyRanking):
    def __init__(self, run: ShownRun, protocol: str) -> None:
        self.run, self.protocol = run, protocol
        super().__init__(run.table("runs", protocol), run.table("test_rows", protocol))

    @property
    def searches(self) -> list[str]:
        return [method for method in (*SEARCHES, MODERN) if method in self.methods]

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
        is_less = EVALUATIONS_PER_EPOCH * (epochs + 1) <= p["budget"]
        return (
            f"Each search then gets {seeds} of {p['budget']:,} evaluations, and "
            f"backpropagation {seeds} of {counted(epochs, 'epoch')}. An epoch counts as three "
            f"evaluations{', so it has the smaller budget' * is_less}."
        )

    def _prices(self) -> tuple[float, float, str, float]:
        """The lowest validation loss that all methods reach, backpropagation's evaluations until
        then, and the quickest search with its own."""
        losses = {
            m: self.curves(m, "validation_loss").median() for m in (GRADIENTS, *self.searches)
        }
        level = max(loss.min() for loss in losses.values())
        needs = {
            method: self.curves(method, "evaluations").median()[loss <= level].iloc[0]
            for method, loss in losses.items()
        }
        rival = min(self.searches, key=needs.__getitem__)
        return level, needs[GRADIENTS], rival, needs[rival]

    def price(self) -> str:
        """A sentence on what it costs to reach the lowest validation loss that all methods do."""
        level, gradients, rival, search = self._prices()
        return (
            f"To bring the median validation loss down to {level:.3f}, as all but random "
            "search do, "
            f"backpropagation needs the equivalent of {gradients:,.0f} evaluations, and the "
            f"quickest search, {rival}, about {_roughly(search)}."
        )

    def in_plain_words(self) -> str:
        """The fair comparison's finding, for a newcomer."""
        _, gradients, _, search = self._prices()
        best = max(map(self.typical, self.searches))
        return (
            f"Tuned alike, a network trained by the best blind search sorts {best:.1%} of new "
            f"emails correctly, and one trained by backpropagation {self.typical(GRADIENTS):.1%}. "
            "For the same progress, the quickest search needs about "
            f"{_roughly(search / gradients)} times as many evaluations."
        )

    def modern_reference(self) -> str:
        """A sentence on whether CMA-ES does better than the best of the report's searches."""
        rival = max(SEARCHES, key=self.typical)
        lead = self.lead(MODERN, rival) * 100
        verdict = (
            "better" if lead.low > 0 else "worse" if lead.high < 0 else "not clearly different"
        )
        return (
            f"Its test accuracy differs from that of the report's best search, {rival}, by "
            f"{lead:+z.1f} points, so it is {verdict} at this budget."
        )

    def are_level(self) -> bool:
        """Say whether each search's test accuracy is surely within a point of backpropagation's."""
        leads = [self.lead(GRADIENTS, method) for method in self.searches]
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


def _roughly(value: float) -> str:
    return number(float(f"{value:.2g}"), 2)


def restarts_finding(run: ShownRun) -> str:
    """A sentence on what restarts do to the original RHC."""
    (_, plain), *variants = by_method(run.table("restarts"), "test_accuracy").items()
    changes = [
        f"by {difference_interval(scores, plain) * 100:+z.1f} points if it comes "
        f"{name.removeprefix('RHC, restart ')} failures"
        for name, scores in variants
    ]
    return f"Adding a restart changes its test accuracy {listing(changes)}."


def duplicates_finding(run: ShownRun) -> str:
    """Sentences on what keeping equal rows on one side of the split does to test accuracy."""
    p, runs = run.parameters, run.table("preparations")
    scores = runs[runs["scaling"] == p["scaling"]].pivot(
        index="seed", columns=["method", "duplicates_together"], values="test_accuracy"
    )
    changes = []
    for method in ("RHC", GRADIENTS):
        differences = 100 * (scores[method, True] - scores[method, False])
        change, _ = nadeau_bengio(differences, p["test_share"] / (1 - p["test_share"]))
        chance = " (which may be chance)" * (change.low <= 0 <= change.high)
        changes.append(f"of {named(method)} by {change:+z.1f} points{chance}")
    return (
        f"Over {counted(len(scores), 'split')} of scaled inputs, keeping equal rows on one side "
        f"changes the test accuracy {listing(changes)}."
    )
