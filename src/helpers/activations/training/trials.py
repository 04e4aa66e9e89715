"""What one training consists of. Its scores depend on these values and on the data alone."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from helpers.activations.expressions.expression import Expression
from helpers.activations.expressions.lookup import signature, table_of
from helpers.datasets import Dataset, split_rows, subsample_rows
from helpers.datasets.scaling import Scaling


@dataclass(frozen=True)
class Network:
    """A network and how it learns. Images first pass LeNet-5's two convolution blocks.

    `builder(input_shape, outputs, activation)`, if given, returns a Keras model to use instead.
    It calls `activation()` for each activation layer, and ends in `outputs` units.
    """

    layers: tuple[int, ...]
    l2: float
    dropout: float
    class_weights: str
    learning_rate: float
    batch_size: int
    pooling: str
    builder: Callable[..., Any] | None = None


class Rows(NamedTuple):
    train: np.ndarray
    development: np.ndarray
    test: np.ndarray


@dataclass(frozen=True)
class Split:
    """Which rows train a network, and which score it.

    `seed` decides the test rows, unless the data has official ones. `draw` decides which of the
    others are development rows; None trains on them all. The score comes from the development
    rows, or from the test rows if `tested`. With a `checkpoint_metric`, it is the test score
    of the epoch that did best on the development rows, and training ends early once `patience`
    epochs in a row have done no better.
    """

    seed: int
    draw: int | None
    test_fraction: float
    development_fraction: float
    scaling: Scaling
    subsample: int | None = None
    tested: bool = False
    checkpoint_metric: str | None = None
    patience: int | None = None

    def rows(self, dataset: Dataset) -> Rows:
        if dataset.test_rows is None:
            train, test = split_rows(dataset, None, self.test_fraction, self.seed)
        else:
            test = dataset.test_rows
            train = np.setdiff1d(np.arange(len(dataset)), test)
        if self.subsample is not None and self.subsample < len(train):
            train = subsample_rows(dataset, train, self.subsample, self.seed)
        if self.draw is None:
            return Rows(train, train[:0], test)
        train, held = split_rows(dataset, train, self.development_fraction, [self.seed, self.draw])
        return Rows(train, held, test)


class Candidate(NamedTuple):
    """An activation and an initializer. With `learned_leak`, ReLU becomes PReLU."""

    activation: Expression
    initializer: str = "glorot_uniform"
    learned_leak: bool = False

    @property
    def formula(self) -> str:
        return "prelu(x)" if self.learned_leak else self.activation.formula


class Lane(NamedTuple):
    """One network of a batch: its function is a lookup table or an exact expression.

    `seed` orders the rows. With the function's `signature` it also draws the starting weights:
    were they the same for all functions, evolution would adapt to that one draw.
    """

    function: np.ndarray | Expression
    initializer: str
    seed: int
    learned_leak: bool = False
    signature: int = 0


class Trial(NamedTuple):
    """One training. Its function is read from a lookup table, unless it is `exact`.

    Trials that differ only in `copy` see the rows in one order, from other starting weights.
    """

    candidate: Candidate
    split: Split
    epochs: int
    seed: int
    exact: bool = False
    copy: int = 0

    def lane(self) -> Lane:
        activation, initializer, learned_leak = self.candidate
        table = table_of(activation)
        function = activation if self.exact else table
        return Lane(function, initializer, self.seed, learned_leak, signature(table) + self.copy)


class Batch(NamedTuple):
    """Networks that train side by side. Those with tables share one seed."""

    lanes: list[Lane]
    network: Network
    split: Split
    epochs: int
