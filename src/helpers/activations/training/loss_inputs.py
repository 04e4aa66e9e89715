"""A target as the loss sees it. Everything here is fitted on the training rows."""

import numpy as np

from helpers.datasets import Dataset


def scaled_target(dataset: Dataset, train: np.ndarray) -> tuple[np.ndarray, float, float]:
    """Classes as they are, or numbers standardized; and the offset and spread that undo it."""
    if dataset.task != "regression":
        return dataset.target, 0.0, 1.0
    values = dataset.target.astype(np.float64)
    offset, spread = float(values[train].mean()), float(values[train].std()) or 1.0
    return ((values - offset) / spread).astype(np.float32), offset, spread


def row_weights(dataset: Dataset, train: np.ndarray, class_weights: str) -> np.ndarray:
    """Each row's weight; "balanced" gives every class the same total, as scikit-learn does."""
    if class_weights == "none" or dataset.task == "regression":
        return np.ones(len(dataset), np.float32)
    counts = np.bincount(dataset.target[train], minlength=len(dataset.classes))
    weights = len(train) / (np.count_nonzero(counts) * np.maximum(counts, 1))
    return weights[dataset.target].astype(np.float32)
