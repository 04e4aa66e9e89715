"""scikit-learn's scorers, applied to outputs that a network has already given."""

import warnings

import numpy as np
from scipy import special
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.metrics import get_scorer


class _Values(RegressorMixin, BaseEstimator):
    def predict(self, outputs: np.ndarray) -> np.ndarray:
        return outputs[:, 0]


class _Logits(ClassifierMixin, BaseEstimator):
    def __init__(self, classes: int) -> None:
        self.classes_ = np.arange(classes)
        self.classes = classes

    def predict_proba(self, logits: np.ndarray) -> np.ndarray:
        return special.softmax(np.pad(logits, ((0, 0), (self.classes - logits.shape[1], 0))), 1)

    def predict(self, logits: np.ndarray) -> np.ndarray:
        return self.predict_proba(logits).argmax(1)


def apply_scorer(name: str, outputs: np.ndarray, target: np.ndarray, task: str) -> float:
    model = _Values() if task == "regression" else _Logits(max(2, outputs.shape[1]))
    try:
        with warnings.catch_warnings(action="ignore"):  # a poor network misses whole classes
            return get_scorer(name)(model, outputs, target)
    except (ValueError, AttributeError) as error:
        cause = "it needs classes." if isinstance(error, AttributeError) else error
        raise ValueError(f"The metric {name!r} does not suit this {task} data: {cause}") from None
