"""The weights of a dense network, as a problem for any of the algorithms."""

from abc import abstractmethod
from collections.abc import Sequence
from copy import copy
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from helpers.optimization.network import forward
from helpers.optimization.network.layers import ACTIVATIONS
from helpers.optimization.operators.moves import SET, Neighbourhood, shift_or_idle
from helpers.optimization.problem import Problem, Scoring
from helpers.optimization.settings import (
    NonNegative,
    Positive,
    Size,
    Whole,
    check_product,
    checked,
    one_of,
)
from helpers.optimization.spaces import Reals

Array = np.ndarray
LOSSES = {
    "log_loss": forward.CROSS_ENTROPY,
    "half_sse": forward.LOGISTIC_SQUARES,
    "mse": forward.SQUARES,
}
MAX_OUTPUTS = 250_000_000  # rows times classes or units, held at once; 1 GB in float32
PREDICTED_AT_ONCE = 10_000_000  # rows times units


class Weights(Problem):
    """Minimize a loss on some rows, over the weights of a network."""

    space: Reals
    maximize = False
    targets: Array

    @abstractmethod
    def arrays(self, state: ArrayLike) -> list[Array]:
        """A state as Keras holds it."""

    @abstractmethod
    def on(self, x: ArrayLike, y: ArrayLike) -> Self:
        """The same network and loss, on other rows."""

    @abstractmethod
    def predict(self, state: ArrayLike, x: ArrayLike | None = None) -> Array:
        """For each row of `x`, or its own: the probability of class 1 or of each, or the values."""

    def loss_on(self, state: ArrayLike, x: ArrayLike, y: ArrayLike) -> float:
        """The fitness that the weights would have on other rows."""
        return self.on(x, y).fitness(state)

    def accuracy(self, state: ArrayLike, x: ArrayLike, y: ArrayLike) -> float:
        labels = np.asarray(y)
        labels = labels.argmax(axis=1) if labels.size > len(labels) else labels.ravel()
        return float(np.mean(likeliest(self.on(x, y).predict(state)) == labels))

    def with_step(self, step: float) -> Self:
        """The same problem with moves of another size."""
        other, space = object.__new__(type(self)), self.space
        vars(other).update(vars(self))
        other.space = Reals(
            space.size, space.low, space.high, checked("step", step, Positive), False
        )
        return other


def likeliest(chances: Array) -> Array:
    return chances > 0.5 if chances.ndim == 1 else chances.argmax(axis=1)


class NetworkWeights(Weights):
    """Minimize a network's loss on the rows `x`, which are used as they are: scale them first.

    A state lists each layer's weights, input by input, and then its biases: Keras's order.

    Args:
        y: Class numbers from 0; for "mse", one or more columns of values.
        hidden: The widths of the hidden layers.
        activation: "tanh", "relu", "sigmoid" or "identity".
        loss: "log_loss", the mean cross-entropy; "half_sse", half the sum of the squared errors of
            logistic outputs; or "mse", the mean squared error of linear outputs.
        l2: This times the sum of the squared weights, without biases, is added to the loss.
        spread: Weights start evenly between -spread and spread. They may then grow freely.
        step: The size of a move.
        classes: How many there are, if `y` may lack the last.
    """

    def __init__(
        self,
        x: ArrayLike,
        y: ArrayLike,
        hidden: Sequence[int] = (8, 8),
        activation: str = "tanh",
        loss: str = "log_loss",
        l2: float = 0.0,
        spread: float = 0.5,
        step: float = 0.5,
        classes: int = 0,
    ) -> None:
        self.activation = one_of("activation", activation, ACTIVATIONS)
        self.loss, self.l2 = one_of("loss", loss, LOSSES), checked("l2", l2, NonNegative)
        self.x = _table("x", x)
        self.targets = self._targets(y, len(self.x), classes if classes > 2 else None)
        layers = [checked("a hidden layer's width", n, Size) for n in np.ravel(hidden).tolist()]
        self.widths = (self.x.shape[1], *layers, self.targets.shape[1])
        size = sum((inputs + 1) * units for inputs, units in pairwise(self.widths))
        checked("the number of weights", size, Size)
        spread = checked("spread", spread, Positive)
        self.space = Reals(size, -spread, spread, checked("step", step, Positive), bounded=False)

    def _targets(self, y: ArrayLike, rows: int, outputs: int | None = None) -> Array:
        """A column for each output. Two classes share one."""
        given = np.asarray(y)
        values = _table("y", given[:, None] if given.ndim == 1 else given)
        if len(values) != rows:
            raise ValueError(f"x has {rows} rows, but y has {len(values)}")
        if self.loss != "mse":
            if values.shape[1] > 1 or np.any(values % 1) or values.min() < 0:
                raise ValueError(f"{self.loss} needs y to be class numbers from 0; values need mse")
            classes = max(int(values.max()) + 1, outputs or 0)
            checked("the number of classes", classes, Whole, high=forward.MAX_CLASSES)
            if classes > 2:
                check_product("the number of rows times classes", rows, classes, MAX_OUTPUTS)
                values = (values == np.arange(classes)).astype(np.float32)
        if outputs not in (None, values.shape[1]):
            raise ValueError(f"y needs {values.shape[1]} outputs, but the network has {outputs}")
        return values

    @cached_property
    def _blocks(self) -> tuple[Array, ...]:
        return forward.arrange(self.x, self.targets)

    def __getstate__(self) -> dict[str, Any]:
        """Blocks are laid out for this machine."""
        return {name: value for name, value in vars(self).items() if name != "_blocks"}

    def scoring(self) -> Scoring:
        rows = len(self.x)
        scale = {"log_loss": 1 / rows, "half_sse": 0.5, "mse": 1 / self.targets.size}[self.loss]
        return forward.network_scoring(
            self._blocks, np.array(self.widths), self.activation, LOSSES[self.loss], scale, self.l2
        )

    def neighbourhoods(self) -> dict[str, Neighbourhood]:
        """ABAGAIL also links each unit to the next layer's bias, and a move there does nothing."""
        idle = sum(self.widths[:-2])
        data = (self.space.box, idle / (idle + self.size))
        move = Neighbourhood(shift_or_idle, SET, 1, data, finite=False)
        return super().neighbourhoods() | {"uniform_or_idle": move}

    def layers(self, state: ArrayLike) -> list[tuple[Array, Array]]:
        """Each layer's kernel and biases."""
        rest, layers = self.space.checked(state), []
        for inputs, units in pairwise(self.widths):
            own, rest = np.split(rest, [(inputs + 1) * units])
            layers.append((own[:-units].reshape(inputs, units), own[-units:]))
        return layers

    def arrays(self, state: ArrayLike) -> list[Array]:
        return [part for layer in self.layers(state) for part in layer]

    def predict(self, state: ArrayLike, x: ArrayLike | None = None) -> Array:
        rows, layers = self.x if x is None else self._inputs(x), self.layers(state)
        check_product("the number of rows times outputs", len(rows), self.widths[-1], MAX_OUTPUTS)
        step = max(PREDICTED_AT_ONCE // max(self.widths), 1)
        parts = (rows[first : first + step] for first in range(0, len(rows), step))
        return np.concatenate([self._outputs(layers, part) for part in parts])

    def _outputs(self, layers: list[tuple[Array, Array]], rows: Array) -> Array:
        from scipy.special import expit, softmax

        functions: Any = {"tanh": np.tanh, "relu": lambda z: np.maximum(z, 0), "sigmoid": expit}
        signal = rows.astype(float)
        for depth, (kernel, biases) in enumerate(layers):
            signal = functions.get(self.activation, np.asarray)(signal) if depth else signal
            signal = signal @ kernel + biases
        if self.loss == "log_loss" and signal.shape[1] > 1:
            return softmax(signal, axis=1)
        signal = signal if self.loss == "mse" else expit(signal)
        return signal[:, 0] if signal.shape[1] == 1 else signal

    def accuracy(self, state: ArrayLike, x: ArrayLike, y: ArrayLike) -> float:
        if self.loss == "mse":
            raise ValueError("accuracy is for classes, but this network predicts values")
        return super().accuracy(state, x, y)

    def on(self, x: ArrayLike, y: ArrayLike) -> Self:
        other = copy(self)
        other.x = self._inputs(x)
        other.targets = self._targets(y, len(other.x), self.widths[-1])
        return other

    def _inputs(self, x: ArrayLike) -> Array:
        rows = _table("x", x)
        if rows.shape[1] != self.widths[0]:
            raise ValueError(f"x has {rows.shape[1]} columns, but the network has {self.widths[0]}")
        return rows

    def __repr__(self) -> str:
        return f"{self.name}({'-'.join(map(str, self.widths))}, {self.loss})"


def _table(name: str, values: ArrayLike) -> Array:
    try:
        with np.errstate(over="ignore"):
            table = np.array(values, np.float32)
    except TypeError, ValueError:
        raise ValueError(f"{name} must hold numbers only") from None
    if table.ndim != 2 or not table.size:
        raise ValueError(f"{name} must have rows and columns, but has the shape {table.shape}")
    if not np.isfinite(table).all():
        raise ValueError(f"{name} holds NaN, or a value too large for float32")
    return table
