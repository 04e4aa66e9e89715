"""What one training consists of. Its scores depend on these values and on the data alone."""

import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from helpers.activations.expressions.expression import Expression
from helpers.activations.expressions.lookup import signature, table_of
from helpers.datasets import Dataset, split_rows, subsample_rows
from helpers.datasets.scaling import Scaling
from helpers.datasets.splits import MIN_DISTINCT_SHARE


@dataclass(frozen=True)
class Builder:
    """A user's `build(input_shape, outputs, activation)`, which returns a Keras model.

    Each job brings a worker a new copy of the function. The token lets all share one compilation.
    """

    build: Callable[..., Any] = field(compare=False)
    token: str = field(default_factory=lambda: uuid.uuid4().hex)


@dataclass(frozen=True)
class Network:
    """A network and how it learns. With no `layers` and no `builder`, it is a linear model.

    Images first pass LeNet-5's two convolution blocks. A `learning_rate` of None is the
    optimizer's own.
    """

    layers: tuple[int, ...]
    l2: float
    dropout: float
    class_weights: str
    learning_rate: float | None
    batch_size: int
    pooling: str
    builder: Builder | None = None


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
    epochs in a row have done no better. With `blocks`, the scores are followed by those that
    leave out each of so many blocks of the rows, for a jackknife.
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
    blocks: int = 0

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

    def blocks_of(self, dataset: Dataset, rows: np.ndarray) -> list[np.ndarray]:
        """A mask of `rows` for each block. Equal rows share a block, where few are equal."""
        if not self.blocks:
            return []
        distinct, groups = np.unique(dataset.duplicate_groups[rows], return_inverse=True)
        if len(distinct) < MIN_DISTINCT_SHARE * len(rows):
            groups = np.arange(len(rows))
        places = np.random.default_rng(self.seed).permutation(len(rows))[: groups.max() + 1]
        block = places.argsort()[groups] % self.blocks
        return [block == number for number in np.unique(block)]


class Tuning(NamedTuple):
    """Settings of one network's own. Its rate falls to zero along a cosine.

    Attributes:
        l2: A penalty on every kernel, beside any that the network has.
        learned_scales: Each activation layer learns a and b in `a * f(b * x)`, starting from 1.
    """

    learning_rate: float
    l2: float
    learned_scales: bool = False


class Candidate(NamedTuple):
    """An activation and an initializer. With `learned_leak`, ReLU becomes PReLU.

    Without a `tuning`, it trains at the network's constant rate.
    """

    activation: Expression
    initializer: str = "glorot_uniform"
    learned_leak: bool = False
    tuning: Tuning | None = None

    @property
    def formula(self) -> str:
        return "prelu(x)" if self.learned_leak else self.activation.formula

    @property
    def learns_scales(self) -> bool:
        return bool(self.tuning and self.tuning.learned_scales)

    @property
    def columns(self) -> dict[str, Any]:
        """The candidate in a table."""
        tuned = self.tuning._asdict() if self.tuning else {}
        return {"formula": self.formula, "initializer": self.initializer, **tuned}


class Lane(NamedTuple):
    """One network of a batch: its function is a lookup table or an exact expression.

    `seed` orders the rows, and with `signature` draws the starting weights. `split` is a place
    among its batch's `splits`.
    """

    function: np.ndarray | Expression
    initializer: str
    seed: int
    learned_leak: bool = False
    signature: int = 0
    tuning: Tuning | None = None
    split: int = 0


def learned_parts(network: Candidate | Lane) -> tuple[bool, bool]:
    """Whether its activation layers need a leak, and scales. Each pair is a program to compile."""
    if network.tuning is None:
        return network.learned_leak, False
    return (network.learned_leak or network.tuning.learned_scales,) * 2


class Trial(NamedTuple):
    """One training. Its function is read from a lookup table, unless it is `exact`.

    Attributes:
        copy: Trials that differ only in this see the rows in one order, from other weights.
        common: Whether all functions start from the same draw of weights, which sharpens their
            comparison. A search that kept such a draw for long would adapt to it.
        origin: The search, arm, stage and generation that asked for it. It changes no score.
    """

    candidate: Candidate
    split: Split
    epochs: int
    seed: int
    exact: bool = False
    copy: int = 0
    common: bool = False
    origin: tuple[Any, ...] = ()

    def lane(self) -> Lane:
        activation, initializer, learned_leak, tuning = self.candidate
        table = table_of(activation)
        function = activation if self.exact else table
        draw = self.copy + (0 if self.common else signature(table))
        return Lane(function, initializer, self.seed, learned_leak, draw, tuning)


class Setup(NamedTuple):
    """What a worker knows of a network once it has built it.

    Attributes:
        width: How many such networks suit the device at once.
        optimizer: The settings of a builder's own optimizer, if it has one.
    """

    device: str
    width: int
    learning_rate: float
    gives_probabilities: bool
    optimizer: dict[str, Any] | None


class Batch(NamedTuple):
    """Networks that train side by side, on `splits` that differ only in which rows they draw.

    Either all have a tuning, or none. `scorer` names one more metric, of scikit-learn's.
    With a `menu`, all have one of its expressions, and the program for it serves the others too.
    """

    lanes: list[Lane]
    network: Network
    splits: Sequence[Split]
    epochs: int
    scorer: str | None = None
    menu: tuple[Expression, ...] = ()
