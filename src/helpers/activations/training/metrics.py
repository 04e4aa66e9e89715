"""Score many networks' predictions at once. Definitions follow scikit-learn; higher is better."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import special

from helpers.activations.training.metric_names import metrics_of


def _ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    return top / np.where(bottom == 0, 1, bottom)


class _Classification:
    """With two classes, recall, precision and F1 are the positive class's; else macro averages."""

    def __init__(self, by_row: np.ndarray, target: np.ndarray, binary: bool) -> None:
        predictions = by_row[..., 0]
        self.neg_log_loss, self.neg_brier_score = -by_row[..., 1:3].mean(1).T
        self.logits, self.target, self.binary = predictions, target, binary
        predicted = predictions > 0 if binary else predictions.astype(int)
        networks, classes = len(predicted), max(2, int(max(predicted.max(), target.max())) + 1)
        cells = (np.arange(networks)[:, None] * classes + predicted).ravel()
        right = (predicted == target).ravel()
        self.hits = np.bincount(cells, right, networks * classes).reshape(networks, classes)
        self.claimed = np.bincount(cells, None, networks * classes).reshape(networks, classes) * 1.0
        self.actual = np.bincount(target, None, classes) * 1.0

    def _over_classes(self, values: np.ndarray) -> np.ndarray:
        seen = (self.claimed + self.actual) > 0
        return values[:, 1] if self.binary else (values * seen).sum(1) / seen.sum(1)

    @cached_property
    def accuracy(self) -> np.ndarray:
        return self.hits.sum(1) / len(self.target)

    @property
    def recall(self) -> np.ndarray:
        return self._over_classes(_ratio(self.hits, self.actual))

    @property
    def precision(self) -> np.ndarray:
        return self._over_classes(_ratio(self.hits, self.claimed))

    @cached_property
    def f1(self) -> np.ndarray:
        return self._over_classes(_ratio(2 * self.hits, self.claimed + self.actual))

    @property
    def balanced_f1(self) -> np.ndarray:
        """F1 as if both classes had equally many rows, so that a constant earns at most 2/3."""
        specificity, recall = _ratio(self.hits, self.actual).T
        return 2 * recall / (recall + 2 - specificity)

    @property
    def accuracy_plus_f1(self) -> np.ndarray:
        return self.accuracy + self.f1

    @property
    def mcc(self) -> np.ndarray:
        rows = float(len(self.target))
        spread = (rows**2 - (self.claimed**2).sum(1)) * (rows**2 - (self.actual**2).sum())
        return _ratio(self.hits.sum(1) * rows - self.claimed @ self.actual, np.sqrt(spread))

    @property
    def roc_auc(self) -> np.ndarray:
        positive = self.target == 1
        pairs = 2 * positive.sum() * (~positive).sum()
        negatives = np.sort(self.logits[:, ~positive])
        positives = np.sort(self.logits[:, positive])
        wins = [
            low.searchsorted(high, "left").sum() + low.searchsorted(high, "right").sum()
            for low, high in zip(negatives, positives, strict=True)
        ]
        return np.array(wins) / pairs if pairs else np.full(len(wins), 0.5)


class _Regression:
    def __init__(self, values: np.ndarray, target: np.ndarray) -> None:
        self.squared_error = ((values - target.astype(np.float64)) ** 2).mean(1)
        self.variance = target.var(dtype=np.float64)

    @property
    def r2(self) -> np.ndarray:
        if self.variance == 0:
            return (self.squared_error == 0) * 1.0
        return 1 - self.squared_error / self.variance

    @property
    def negative_rmse(self) -> np.ndarray:
        return -np.sqrt(self.squared_error)


def _by_row(outputs: np.ndarray, target: np.ndarray, task: str) -> np.ndarray:
    """For each network and row: a value, or a logit or class with its log loss and Brier score."""
    if task == "regression":
        return outputs
    if task == "binary":
        wrong = np.where(target == 1, -outputs[..., 0], outputs[..., 0])
        return np.stack([outputs[..., 0], np.logaddexp(0, wrong), special.expit(wrong) ** 2], -1)
    logs = special.log_softmax(outputs, -1)
    right = logs[:, np.arange(len(target)), target]
    brier = np.exp(2 * logs).sum(-1) - 2 * np.exp(right) + 1
    return np.stack([outputs.argmax(-1), -right, brier], -1)


class Answers(NamedTuple):
    """What many networks say about the same rows.

    The outputs themselves, which take room for every class, are kept only for a `scorer`.
    """

    by_row: np.ndarray
    diverged: np.ndarray
    target: np.ndarray
    task: str
    scorer: str | None
    outputs: np.ndarray

    @classmethod
    def of(
        cls, parts: Iterable[np.ndarray], target: np.ndarray, task: str, scorer: str | None = None
    ) -> Answers:
        """Each part has the next rows' logits or values, by network, row and output."""
        reduced, kept, finite, done = [], [], [], 0
        for part in parts:
            finite.append(np.isfinite(part).all((1, 2)))
            outputs = np.where(finite[-1][:, None, None], part, 0)
            reduced.append(_by_row(outputs, target[done : done + part.shape[1]], task))
            kept.append(outputs if scorer else np.empty((*part.shape[:2], 0)))
            done += part.shape[1]
        return cls(np.hstack(reduced), ~np.all(finite, 0), target, task, scorer, np.hstack(kept))

    def scores(self, metrics: Sequence[str] = ()) -> np.ndarray:
        """A row for each network, which is NaN if it diverged, and a column for each metric."""
        results = (
            _Regression(self.by_row[..., 0], self.target)
            if self.task == "regression"
            else _Classification(self.by_row, self.target, self.task == "binary")
        )
        columns = [
            self._of_scorer(name) if name == self.scorer else getattr(results, name)
            for name in metrics or metrics_of(self.task, self.scorer)
        ]
        return np.where(self.diverged, np.nan, columns).T

    def with_jackknife(self, blocks: list[np.ndarray]) -> np.ndarray:
        """Each network's scores, followed in its row by those without each block of rows."""
        others = [
            self._replace(
                by_row=self.by_row[:, ~block],
                target=self.target[~block],
                outputs=self.outputs[:, ~block],
            )
            for block in blocks
        ]
        return np.hstack([answers.scores() for answers in (self, *others)])

    def _of_scorer(self, name: str) -> list[float]:
        from helpers.activations.training.scorers import apply_scorer  # slow to import

        return [apply_scorer(name, outputs, self.target, self.task) for outputs in self.outputs]
