"""Score many networks' outputs at once. Definitions follow scikit-learn; higher is better."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from helpers.activations.training.metric_names import METRICS


def _ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    return top / np.where(bottom == 0, 1, bottom)


class _Classification:
    """With two classes, recall, precision and F1 are the positive class's; else macro averages."""

    def __init__(self, logits: np.ndarray, target: np.ndarray) -> None:
        self.logits, self.target = logits, target
        networks, _, outputs = logits.shape
        self.binary = outputs == 1
        classes = max(outputs, 2)
        predicted = logits[..., 0] > 0 if self.binary else logits.argmax(-1)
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
        negatives = np.sort(self.logits[:, ~positive, 0])
        positives = np.sort(self.logits[:, positive, 0])
        wins = [
            low.searchsorted(high, "left").sum() + low.searchsorted(high, "right").sum()
            for low, high in zip(negatives, positives, strict=True)
        ]
        return np.array(wins) / pairs if pairs else np.full(len(wins), 0.5)


class _Regression:
    def __init__(self, outputs: np.ndarray, target: np.ndarray) -> None:
        self.squared_error = ((outputs[..., 0] - target.astype(np.float64)) ** 2).mean(1)
        self.variance = target.var(dtype=np.float64)

    @property
    def r2(self) -> np.ndarray:
        if self.variance == 0:
            return (self.squared_error == 0) * 1.0
        return 1 - self.squared_error / self.variance

    @property
    def negative_rmse(self) -> np.ndarray:
        return -np.sqrt(self.squared_error)


def scorer(outputs: np.ndarray, target: np.ndarray, task: str) -> Callable[[str], np.ndarray]:
    """From a metric's name to each network's score. `outputs` is (networks, rows, outputs).

    A network with any output that is not finite has diverged, and scores NaN.
    """
    finite = np.isfinite(outputs).all((1, 2))
    kind = _Regression if task == "regression" else _Classification
    results = kind(np.where(finite[:, None, None], outputs, 0), target)
    return lambda metric: np.where(finite, getattr(results, metric), np.nan)


def all_scores(outputs: np.ndarray, target: np.ndarray, task: str) -> np.ndarray:
    """A row for each network, and a column for each of the task's metrics."""
    return np.transpose(list(map(scorer(outputs, target, task), METRICS[task])))
