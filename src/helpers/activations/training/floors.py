"""The two models that any network should beat: a constant answer, and a linear one."""

import warnings

import numpy as np

from helpers.activations.training.loss_inputs import row_weights, scaled_target
from helpers.activations.training.metrics import all_scores
from helpers.activations.training.trials import Split
from helpers.datasets import Dataset, fit_scaler, subsample_rows

FLOORS = ("constant", "linear")
MOST_LINEAR_CELLS = 50_000_000  # rows times classes, of which scikit-learn holds several arrays


def floor_scores(dataset: Dataset, job: tuple[Split, str]) -> np.ndarray:
    """Test scores of `FLOORS`. The linear model weights classes as the networks do."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression, Ridge
    from sklearn.utils import gen_batches

    split, class_weights = job
    train, _, test = split.rows(dataset)
    if len(train) * len(dataset.classes) > MOST_LINEAR_CELLS:
        train = subsample_rows(
            dataset, train, MOST_LINEAR_CELLS // len(dataset.classes), split.seed
        )
    scale = fit_scaler(dataset, train, split.scaling)
    known, unseen = (scale(dataset.features[rows]).reshape(len(rows), -1) for rows in (train, test))
    target, offset, spread = scaled_target(dataset, train)
    if dataset.task == "regression":
        linear = Ridge().fit(known, target[train]).predict(unseen).astype(float) * spread + offset
        constant = offset
    else:
        weights = row_weights(dataset, train, class_weights)[train]
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            model = LogisticRegression(max_iter=200).fit(known, target[train], weights)
        predict = model.decision_function if dataset.task == "binary" else model.predict
        parts = gen_batches(len(test), MOST_LINEAR_CELLS // len(dataset.classes))
        linear = np.concatenate([predict(unseen[part]) for part in parts])
        constant = int(np.bincount(target[train]).argmax())  # 0 and 1 serve as logits too
    predictions = np.stack([np.full(len(test), constant), linear])
    return all_scores(predictions, dataset.target[test], dataset.task)
