"""What a run must pass before it says anything about the paper, and the cell that is nearest."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from helpers.activations import paper
from helpers.statistics import TAIL

LEAST_AGREEMENT, MOST_CONSTANT = 0.3, 0.1
CHECKED_SEEDS = ["table", "other_seed", "third_seed", "fourth_seed"]  # columns of `fidelity`


def baseline_margins(dataset: str) -> pd.Series:
    """How far a repetition may lie from the paper's ReLU row, which is itself one draw.

    It has the spread of one run, and that of the test rows if the authors drew their own.
    """
    variances = np.square(paper.RELU_DEVIATIONS[dataset])
    if rows := paper.OWN_TEST_ROWS.get(dataset):
        accuracy, recall, precision = shares = np.array(paper.TABLES[dataset][-1].means[:3])
        positives = rows * (1 - accuracy) / (1 - 2 * recall + recall / precision)
        variances += shares * (1 - shares) / [rows, positives, positives * recall / precision]
    margins = stats.norm.ppf(1 - TAIL) * np.sqrt(variances)
    return pd.Series(margins, paper.REPORTED_METRICS[: len(margins)])


def baseline_distance(relu_runs: pd.DataFrame, dataset: str) -> float:
    """The widest gap to the paper's ReLU row, in margins. Up to 1, the row is repeated."""
    margins = baseline_margins(dataset)
    reported = np.array(paper.TABLES[dataset][-1].means[: len(margins)])
    return float(((relu_runs[margins.index].mean() - reported).abs() / margins).max())


class SearchChecks(NamedTuple):
    """`agreement` is the mean rank correlation between seeds, over random and evolved trees."""

    agreement: float
    constant_share: float

    @classmethod
    def of(cls, fidelity: pd.DataFrame, winner_runs: pd.DataFrame) -> SearchChecks:
        seeds = fidelity.columns.intersection(CHECKED_SEEDS)
        pairs = np.triu_indices(len(seeds), 1)
        correlations = [
            trees[seeds].rank().corr().fillna(0).to_numpy()[pairs]
            for _, trees in fidelity.groupby(fidelity.get("search", np.ones(len(fidelity))))
        ]
        return cls(float(np.mean(correlations)), float((winner_runs.mcc.fillna(0) == 0).mean()))

    @property
    def faults(self) -> list[str]:
        failed = {
            "its fitness does not repeat": self.agreement < LEAST_AGREEMENT,
            "its winners often learn nothing": self.constant_share > MOST_CONSTANT,
        }
        return [fault for fault, found in failed.items() if found]


def reference_cell(distances: Sequence[float], faults: Sequence[int]) -> int:
    """Of the cells that repeat the baseline, the nearest of those with the fewest failed checks.

    If none repeats it, the nearest of all.

    Example:
        >>> reference_cell(distances=[0.5, 0.9, 0.8, 1.7], faults=[2, 1, 1, 0])
        2
    """
    keys = [
        (distance > 1, failed * (distance <= 1), distance)
        for distance, failed in zip(np.nan_to_num(distances, nan=np.inf), faults, strict=True)
    ]
    return keys.index(min(keys))
