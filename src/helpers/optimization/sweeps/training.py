"""A network on a split of a data set, as a problem for a sweep."""

import functools
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from helpers.datasets import Dataset, fit_scaler, split_rows, subsample_rows
from helpers.optimization import NetworkWeights, Result, optimize

from .recording import Outcome, log_grid, outcome_of

# An epoch is a forward pass and a backward pass, which costs about two forward passes.
EVALUATIONS_PER_EPOCH = 3
FALSE_POSITIVE_RATES = np.linspace(0, 1, 41) ** 2


@dataclass(frozen=True)
class Backpropagation:
    """Gradient descent with momentum, for a sweep of a `Training`. An iteration is an epoch."""

    learning_rate: float = 0.03
    momentum: float = 0.9
    batch_size: int = 32
    label: ClassVar[str] = "Backpropagation"

    def descend(self, network: NetworkWeights, options: dict[str, Any]) -> Result:
        from helpers.optimization import backpropagate  # JAX is slow to import

        epochs, checkpoints = options["iterations"], options["checkpoints"]
        if options["budget"]:
            affordable = max(1, int(options["budget"] // EVALUATIONS_PER_EPOCH))
            epochs = min(epochs or affordable, affordable)
            checkpoints = log_grid(epochs)
        return backpropagate(
            network, epochs, **vars(self), seed=options["seed"], checkpoints=checkpoints
        )


@dataclass(frozen=True, repr=False)
class Training:
    """A network that learns from some rows of a table with two classes, and is scored on the rest.

    Attributes:
        hidden, loss, step: As in `NetworkWeights`.
        test_share: The share of the rows held out for testing, and of the rest for validation.
        scaling: "none", "minmax" or "standard", fitted on the training rows.
        duplicates_together: Whether equal rows stay on one side of the split.
        validation: With validation rows, a run yields the checkpoint with the lowest loss on
            them. Without, it yields the weights at which it ended, as ABAGAIL does.
        row_share: The share of the training rows that is used.
        split_seed, split_by_seed: The seed of the split, and whether each run's seed has its own.
        tested: False while tuning, which must not see the test rows.
    """

    dataset: Dataset
    hidden: tuple[int, ...] = (8, 8)
    loss: str = "log_loss"
    step: float = 0.5
    test_share: float = 0.2
    scaling: Any = "standard"
    duplicates_together: bool = True
    validation: bool = True
    row_share: float = 1
    split_seed: int = 0
    split_by_seed: bool = False
    tested: bool = True
    optimum: ClassVar = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "hidden", tuple(self.hidden))
        if self.dataset.task != "binary":
            raise ValueError(
                f"This needs a target with two classes, and {self.dataset.name} is a "
                f"{self.dataset.task} task. NetworkClassifier and NetworkRegressor take any."
            )

    def __repr__(self) -> str:
        return f"{self.dataset.name} ({'-'.join(map(str, self.layers))})"

    @property
    def layers(self) -> list[int]:
        return [self.dataset.features.shape[1], *self.hidden, 1]

    @property
    def size(self) -> int:
        """The number of weights."""
        return sum((inputs + 1) * units for inputs, units in pairwise(self.layers))

    def rows(self, number: int = 0) -> dict[str, np.ndarray]:
        """The row numbers of `train`, `test` and any `validation`, for the seed `number`."""
        seed = (self.split_seed, *[1 + number] * self.split_by_seed)
        rows: dict[str, np.ndarray] = {}
        train = None
        for part in ["test", *["validation"] * self.validation]:
            train, rows[part] = split_rows(
                self.dataset,
                train,
                fraction=self.test_share,
                seed=seed,
                keep_duplicates_together=self.duplicates_together,
            )
        assert train is not None
        size = max(2, round(self.row_share * len(train)))
        return {"train": subsample_rows(self.dataset, train, size, seed), **rows}

    def shares_as_rows(self, shares: Iterable[float]) -> list[int]:
        """Shares of the training rows as counts, of at least two."""
        rows = len(self.rows()["train"])
        return [max(2, int(share * rows)) for share in shares]

    def labels(self) -> pd.DataFrame:
        """The number of rows of each class in each part of the split."""
        counts = [
            (part, label, int((self.dataset.target[rows] == index).sum()))
            for part, rows in self.rows().items()
            for index, label in enumerate(self.dataset.classes)
        ]
        return pd.DataFrame(counts, columns=["part", "label", "rows"])

    def parts(self, number: int = 0) -> dict[str, tuple[np.ndarray, np.ndarray]]:
        """The scaled features and the labels of each part that may be seen."""
        return _scaled_parts(self, number * self.split_by_seed)

    def network(self, number: int = 0) -> NetworkWeights:
        """The problem that `optimize` takes: the loss on the training rows."""
        x, y = self.parts(number)["train"]
        return NetworkWeights(x, y, hidden=self.hidden, loss=self.loss, step=self.step)

    def train(
        self, algorithm: Any, options: dict[str, Any], number: int, record: Collection[str]
    ) -> Outcome:
        """Make one run of a sweep, and score its checkpoints on every part of the split."""
        network, parts = self.network(number), self.parts(number)
        is_gradient = isinstance(algorithm, Backpropagation)
        if is_gradient:
            result = algorithm.descend(network, options)
        else:
            result = optimize(network, algorithm, **options)
        keeps_best = self.validation or getattr(algorithm, "restart_after", None)
        ends: list[Any] = result.saved or [result]
        states = [end.best_state if keeps_best else end.state for end in ends]
        scores = {
            f"{part}_{name}": np.array([measure(weights, x, y) for weights in states])
            for part, (x, y) in parts.items()
            for name, measure in (("loss", network.loss_on), ("accuracy", network.accuracy))
        }
        kept = -1
        if self.validation:
            kept = int(np.nan_to_num(scores["validation_loss"], nan=np.inf).argmin())
        outcome = outcome_of(result, record)
        run = outcome["runs"]
        run |= {name: [values[kept]] for name, values in scores.items()}
        run["train_rows"] = [len(network.x)]
        if result.saved and "curves" in outcome:
            outcome["curves"] |= scores
        if "solutions" in outcome:
            outcome["solutions"] = {"state": [states[kept]]}
        for columns in outcome.values() if is_gradient else ():
            if "evaluations" in columns:
                epochs = columns.get("iterations", columns.get("iteration", 0))
                columns["evaluations"] = EVALUATIONS_PER_EPOCH * np.asarray(epochs)
        if self.tested and {"roc", "test_rows"} & set(record):
            x, y = parts["test"]
            run["roc_area"], tables = _on_test_rows(network.predict(states[kept], x), y)
            outcome |= {name: columns for name, columns in tables.items() if name in record}
        return outcome


@functools.lru_cache(maxsize=2)
def _scaled_parts(training: Training, number: int) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    data, rows = training.dataset, training.rows(number)
    scale = fit_scaler(data, rows["train"], training.scaling)
    seen = [part for part in rows if training.tested or part != "test"]
    return {part: (scale(data.features[rows[part]]), data.target[rows[part]]) for part in seen}


def _on_test_rows(chances: np.ndarray, labels: np.ndarray) -> tuple[list[float], Outcome]:
    from sklearn.metrics import auc, roc_curve

    false_rates, true_rates, _ = roc_curve(labels, np.nan_to_num(chances, nan=0.5))
    return [auc(false_rates, true_rates)], {
        "roc": {
            "false_positive_rate": FALSE_POSITIVE_RATES,
            "true_positive_rate": np.interp(FALSE_POSITIVE_RATES, false_rates, true_rates),
        },
        "test_rows": {"row": np.arange(len(labels)), "correct": (chances > 0.5) == labels},
    }
