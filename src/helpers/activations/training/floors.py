"""The two models that any network should beat: a constant answer, and a linear one."""

import warnings

import numpy as np

from helpers.activations.training.loss_inputs import row_weights
from helpers.activations.training.metrics import all_scores
from helpers.activations.training.trials import Split
from helpers.datasets import Dataset, fit_scaler

FLOORS = ("constant", "linear")


def floor_scores(dataset: Dataset, job: tuple[Split, str]) -> np.ndarray:
    """Test scores of `FLOORS`. The linear model weights classes as the networks do."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression, Ridge

    split, class_weights = job
    train, _, test = split.rows(dataset)
    scale = fit_scaler(dataset, train, split.scaling)
    known, unseen = (scale(dataset.features[rows]).reshape(len(rows), -1) for rows in (train, test))
    target = dataset.target[train]
    if dataset.task == "regression":
        linear = Ridge().fit(known, target).predict(unseen)[:, None]
        constant = np.full_like(linear, target.mean())
    else:
        weights = row_weights(dataset, train, class_weights)[train]
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            model = LogisticRegression(max_iter=200).fit(known, target, weights)
        linear, constant = np.zeros((2, len(test), len(dataset.classes)))
        linear[:, model.classes_] = model.predict_proba(unseen)
        constant[:, np.bincount(target).argmax()] = 1
        if dataset.task == "binary":
            linear, constant = model.decision_function(unseen)[:, None], np.diff(constant)
    return all_scores(np.stack([constant, linear]), dataset.target[test], dataset.task)
