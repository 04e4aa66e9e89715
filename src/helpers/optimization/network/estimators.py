"""scikit-learn estimators for a network that is trained by gradients or by randomized search."""

from collections.abc import Sequence
from copy import copy
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.preprocessing import StandardScaler
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from helpers.optimization.algorithm import Algorithm
from helpers.optimization.catalog import algorithm_names, make_algorithm
from helpers.optimization.engines.dispatch import optimize
from helpers.optimization.network.weights import NetworkWeights
from helpers.optimization.settings import Flag, checked, one_of


class _Network(BaseEstimator):
    """Settings that the classifier and the regressor share.

    Args:
        hidden, activation, l2, step: See `NetworkWeights`.
        method: "backprop", an algorithm's name such as "hill_climbing", "annealing" or "genetic",
            or an algorithm with its settings, such as `Genetic(population=50)`.
        budget: Evaluations of the loss, for all methods but "backprop".
        epochs, learning_rate, batch_size, optimizer, momentum: For "backprop".
        scale: Standardize the inputs, on the rows given to `fit`.
        random_state: As in scikit-learn; or the `result_.seed` of a fit, a tuple, to repeat it.

    After `fit`: `weights_`, their `loss_`, and the search's `result_` with its history.
    """

    def __init__(
        self,
        hidden: Sequence[int] = (8, 8),
        method: str | Algorithm = "backprop",
        *,
        activation: str = "tanh",
        l2: float = 1e-4,
        scale: bool = True,
        budget: int = 20_000,
        step: float = 0.5,
        epochs: int = 100,
        learning_rate: float = 0.01,
        batch_size: int | None = 32,
        optimizer: str = "adam",
        momentum: float = 0.9,
        random_state: Any = None,
    ) -> None:
        self.hidden, self.method, self.activation = hidden, method, activation
        self.l2, self.scale, self.budget, self.step = l2, scale, budget, step
        self.epochs, self.learning_rate, self.batch_size = epochs, learning_rate, batch_size
        self.optimizer, self.momentum, self.random_state = optimizer, momentum, random_state

    def _train(self, x: np.ndarray, y: np.ndarray, loss: str) -> Self:
        scale = checked("scale", self.scale, Flag)
        self.scaler_ = StandardScaler(with_mean=scale, with_std=scale)
        x = self.scaler_.set_output(transform="default").fit_transform(x)
        problem = NetworkWeights(x, y, self.hidden, self.activation, loss, self.l2, step=self.step)
        seed = self.random_state
        if not isinstance(seed, tuple):
            seed = (int(check_random_state(seed).randint(2**31 - 1)),)
        if isinstance(self.method, Algorithm):
            self.result_ = optimize(problem, self.method, self.budget, seed=seed)
        elif one_of("method", self.method, ["backprop", *algorithm_names()]) != "backprop":
            self.result_ = optimize(problem, make_algorithm(self.method), self.budget, seed=seed)
        else:
            from helpers.optimization.network.backpropagation import backpropagate

            descent = (self.learning_rate, self.momentum, self.batch_size, self.optimizer)
            self.result_ = backpropagate(problem, self.epochs, *descent, seed=seed)
        self.weights_, self.loss_ = self.result_.best_state, self.result_.best_fitness
        # A saved model must not carry the training rows.
        self.result_.replay, self._network = None, copy(problem)
        self._network.x, self._network.targets = problem.x[:0].copy(), problem.targets[:0].copy()
        return self

    def _outputs(self, x: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        rows = self.scaler_.transform(validate_data(self, x, reset=False, dtype=float))
        return self._network.predict(self.weights_, rows)


class NetworkClassifier(ClassifierMixin, _Network):
    """A network that minimizes the cross-entropy."""

    __doc__ = f"{__doc__}\n\n{_Network.__doc__}"

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        rows, labels = validate_data(self, X, y, dtype=float)
        check_classification_targets(labels)
        self.classes_, numbers = np.unique(labels, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("y holds only one class, so there is nothing to tell apart")
        return self._train(rows, numbers, "log_loss")

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        chances = self._outputs(X)
        return np.column_stack([1 - chances, chances]) if chances.ndim == 1 else chances

    def predict(self, X: ArrayLike) -> np.ndarray:
        numbers = self.predict_proba(X).argmax(axis=1)
        return self.classes_[numbers]


class NetworkRegressor(RegressorMixin, _Network):
    """A network that minimizes the mean squared error of the standardized targets."""

    __doc__ = f"{__doc__}\n\n{_Network.__doc__}"

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        rows, values = validate_data(self, X, y, dtype=float, y_numeric=True, multi_output=True)
        self._target_shape = values.shape[1:]
        self.target_scaler_ = StandardScaler().set_output(transform="default")
        scaled = self.target_scaler_.fit_transform(values.reshape(len(values), -1))
        return self._train(rows, scaled, "mse")

    def predict(self, X: ArrayLike) -> np.ndarray:
        scaled = self._outputs(X)
        values = self.target_scaler_.inverse_transform(scaled.reshape(len(scaled), -1))
        return values.reshape(len(values), *self._target_shape)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags
