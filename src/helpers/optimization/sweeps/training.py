"""A network on a split of a data set, as a problem for a sweep."""

import functools
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from helpers.datasets import Dataset, fit_scaler, split_rows, subsample_rows
from helpers.optimization import NetworkWeights
from helpers.optimization.network.weights import Weights, likeliest

from .methods import run_method
from .recording import Outcome

FALSE_POSITIVE_RATES = np.linspace(0, 1, 41) ** 2


@dataclass(frozen=True, repr=False)
class Training:
    """A network that learns from some rows of a table, and is scored on the rest.

    The `score` is the accuracy or, for a numeric target, R². Such a target is standardized, and
    its loss is the mean squared error.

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
        model: A compiled Keras model, in place of `hidden` and `loss`: see `ModelWeights`. With
            a `scaling` of "none" it gets the target as it is, too.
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
    model: Any = None
    optimum: ClassVar = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "hidden", tuple(self.hidden))
        if self.model is not None and self.hidden != Training.hidden:
            raise ValueError("A model has layers of its own, so leave out hidden.")

    def __repr__(self) -> str:
        shape = "-".join(map(str, self.layers)) if self.model is None else f"{self.size:,} weights"
        return f"{self.dataset.name} ({shape})"

    @property
    def score(self) -> str:
        return "accuracy" if self.dataset.classes else "r2"

    @property
    def layers(self) -> list[int]:
        classes = len(self.dataset.classes)
        return [self.dataset.features[0].size, *self.hidden, classes if classes > 2 else 1]

    @property
    def size(self) -> int:
        """The number of weights that are trained."""
        if self.model is not None:
            return sum(int(np.prod(weight.shape)) for weight in self.model.trainable_weights)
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
        """The number of rows of each class, or of all, in each part of the split."""
        classes = self.dataset.classes
        counts = [
            (part, label, int((self.dataset.target[rows] == index).sum()) if classes else len(rows))
            for part, rows in self.rows().items()
            for index, label in enumerate(classes or ["all"])
        ]
        return pd.DataFrame(counts, columns=["part", "label", "rows"])

    def parts(self, number: int = 0) -> dict[str, tuple[np.ndarray, np.ndarray]]:
        """The scaled features and the targets of each part that may be seen."""
        return self._prepare(number)[0]

    def networks(self, number: int = 0) -> dict[str, Weights]:
        """The network on each of those parts."""
        return self._prepare(number)[1]

    def _prepare(self, number: int) -> tuple[dict[str, Any], dict[str, Weights]]:
        weights = self.model.weights if self.model is not None else ()
        held = tuple((_Same(weight.value), weight.trainable) for weight in weights)
        return _prepared(replace(self, step=1), number * self.split_by_seed, held)

    def network(self, number: int = 0) -> Any:
        """The problem that `optimize` takes: the loss on the training rows."""
        return self.networks(number)["train"].with_step(self.step)

    def row_scores(self, weights: np.ndarray, part: str, number: int = 0) -> np.ndarray:
        """A number for each row of a part, whose mean is the `score`."""
        parts, networks = self._prepare(number)
        return self._by_row(networks[part].predict(weights), parts[part][1])

    def _by_row(self, predicted: np.ndarray, y: np.ndarray) -> np.ndarray:
        if self.dataset.classes:
            return likeliest(predicted) == y
        return 1 - (predicted - y) ** 2 / (y.var() or 1)

    def train(
        self, algorithm: Any, options: dict[str, Any], number: int, record: Collection[str]
    ) -> Outcome:
        """Make one run of a sweep, and score its checkpoints on every part of the split."""
        network, (parts, networks) = self.network(number), self._prepare(number)
        result, outcome = run_method(network, algorithm, options, record)
        keeps_best = self.validation or "restarts" in result.details
        saved = [*(result.saved.best_states if keeps_best else result.saved.states)]
        states = saved or [result.best_state if keeps_best else result.state]
        scores = {}
        for part, own in networks.items():
            scores[f"{part}_loss"] = np.array([own.fitness(weights) for weights in states])
            each = [self._by_row(own.predict(weights), parts[part][1]).mean() for weights in states]
            scores[f"{part}_{self.score}"] = np.array(each, float)
        kept = -1
        if self.validation:
            kept = int(np.nan_to_num(scores["validation_loss"], nan=np.inf).argmin())
        run = outcome["runs"]
        run |= {name: [values[kept]] for name, values in scores.items()}
        run["train_rows"] = [len(network.targets)]
        if saved and "curves" in outcome:
            outcome["curves"] |= scores
        if "solutions" in outcome:
            outcome["solutions"] = {"state": [states[kept]]}
        if self.tested and {"roc", "test_rows"} & set(record):
            predicted, labels = networks["test"].predict(states[kept]), parts["test"][1]
            by_row = self._by_row(predicted, labels)
            column = "correct" if self.dataset.classes else "r2"
            tables: Outcome = {"test_rows": {"row": np.arange(len(by_row)), column: by_row}}
            if self.dataset.classes:
                run["roc_area"], tables["roc"] = _roc(predicted, labels)
            outcome |= {name: columns for name, columns in tables.items() if name in record}
        return outcome


class _Same:
    """Equal only for one array. JAX's never change, so new weights are a new array."""

    def __init__(self, array: Any) -> None:
        self.array = array

    def __hash__(self) -> int:
        return id(self.array)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and other.array is self.array


@functools.lru_cache(maxsize=2)
def _prepared(
    training: Training, number: int, model_weights: Any
) -> tuple[dict[str, Any], dict[str, Weights]]:
    data, rows = training.dataset, training.rows(number)
    scale, target = fit_scaler(data, rows["train"], training.scaling), data.target
    if not data.classes and (training.model is None or training.scaling != "none"):
        known = target[rows["train"]].astype(float)
        target = (target - known.mean()) / (known.std() or 1)
    seen = [part for part in rows if training.tested or part != "test"]
    parts = {part: (scale(data.features[rows[part]]), target[rows[part]]) for part in seen}
    network: Weights
    if training.model is None:
        parts = {part: (x.reshape(len(x), -1), y) for part, (x, y) in parts.items()}
        loss, classes = training.loss if data.classes else "mse", len(data.classes)
        network = NetworkWeights(*parts["train"], training.hidden, loss=loss, classes=classes)
    else:
        from helpers.optimization import ModelWeights  # JAX is slow to import

        network = ModelWeights(training.model, *parts["train"])
        outputs, classes = network.predict(network.start)[0].size, len(data.classes)
        if outputs != (classes if classes > 2 else 1):
            kind = f"{classes} classes" if classes else "a numeric target"
            raise ValueError(f"The model has {outputs} outputs, but {data.name} has {kind}.")
    return parts, {part: network if part == "train" else network.on(*parts[part]) for part in parts}


def _roc(chances: np.ndarray, labels: np.ndarray) -> tuple[list[float], dict[str, np.ndarray]]:
    """The area and the curve. Of several classes, the mean of each against the rest."""
    from sklearn.metrics import auc, roc_curve

    columns = {1: chances} if chances.ndim == 1 else {k: chances[:, k] for k in np.unique(labels)}
    curves = [roc_curve(labels == k, np.nan_to_num(own, nan=0.5))[:2] for k, own in columns.items()]
    rates = np.mean([np.interp(FALSE_POSITIVE_RATES, *curve) for curve in curves], axis=0)
    area = float(np.mean([auc(*curve) for curve in curves]))
    return [area], {"false_positive_rate": FALSE_POSITIVE_RATES, "true_positive_rate": rates}
