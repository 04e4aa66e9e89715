"""Training a network as a task for workers, and what is recorded of a run."""

import functools
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from helpers import optimization
from helpers.datasets import Dataset, fit_scaler, split_rows, subsample_rows
from helpers.optimization.parameters import Scaling

from .trials import CURVE_COLUMNS, Outcome, Trial, run_columns

# An epoch is a forward pass and a backward pass, which costs about two forward passes.
EVALUATIONS_PER_EPOCH = 3
FALSE_POSITIVE_RATES = np.linspace(0, 1, 41) ** 2


@dataclass(frozen=True)
class Backpropagation:
    """Gradient descent with momentum, described as the searches are."""

    learning_rate: float = 0.03
    momentum: float = 0.9
    batch_size: int = 32
    label: ClassVar[str] = "Backpropagation"


@dataclass(frozen=True)
class Split:
    """How rows are divided and scaled."""

    seed: tuple[int, ...]
    test_share: float
    scaling: Scaling
    duplicates_together: bool
    validation: bool
    row_share: float = 1

    def rows(self, dataset: Dataset) -> dict[str, np.ndarray]:
        """The row numbers of `train`, `test` and any `validation`."""
        held = functools.partial(
            split_rows,
            dataset,
            fraction=self.test_share,
            seed=self.seed,
            keep_duplicates_together=self.duplicates_together,
        )
        rows = {}
        train, rows["test"] = held(None)
        if self.validation:
            train, rows["validation"] = held(train)
        size = max(2, round(self.row_share * len(train)))
        return {"train": subsample_rows(dataset, train, size, self.seed), **rows}

    def copied(self, dataset: Dataset) -> np.ndarray:
        """Mark the test rows that have an exact copy among the training rows."""
        rows, groups = self.rows(dataset), dataset.duplicate_groups
        return np.isin(groups[rows["test"]], groups[rows["train"]])


@functools.lru_cache(maxsize=2)
def prepared(dataset: Dataset, split: Split) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """The scaled features and the labels of each part of `split`."""
    parts = split.rows(dataset)
    scale = fit_scaler(dataset, parts["train"], split.scaling)
    return {part: (scale(dataset.features[r]), dataset.target[r]) for part, r in parts.items()}


@dataclass(frozen=True)
class Training:
    """A network on a split.

    With validation rows, a run yields the checkpoint with the lowest validation loss. Without,
    it yields the weights at which it ended, as ABAGAIL does.

    Attributes:
        tested: False while tuning, which must not see the test rows.
        detailed: Whether to record curves, weights and each test row's outcome.
        continued: Whether to return the population, for another leg to start from.
    """

    split: Split
    hidden: tuple[int, ...]
    loss: str
    step: float = 0.5
    tested: bool = True
    detailed: bool = False
    continued: bool = False

    def build(self, dataset: Dataset) -> "optimization.NetworkWeights":
        x, y = prepared(dataset, self.split)["train"]
        return optimization.NetworkWeights(x, y, hidden=self.hidden, loss=self.loss, step=self.step)

    def scores(self, network: Any, dataset: Dataset, weights: np.ndarray) -> dict[str, float]:
        """The loss and accuracy of `weights` on each part of the split."""
        return {
            f"{part}_{name}": float(measure(weights, x, y))
            for part, (x, y) in prepared(dataset, self.split).items()
            for name, measure in (("loss", network.loss_on), ("accuracy", network.accuracy))
            if self.tested or part != "test"
        }

    def perform(self, dataset: Dataset, trial: Trial) -> Outcome:
        network = self.build(dataset)
        is_gradient = isinstance(trial.algorithm, Backpropagation)
        result = _descend(network, trial) if is_gradient else trial.optimize(network)
        marks = result.checkpoints
        keeps_best = self.split.validation or getattr(trial.algorithm, "restart_after", None)
        states = list(marks["best_state" if keeps_best else "state"])
        scores = [self.scores(network, dataset, weights) for weights in states]
        kept = -1
        if self.split.validation:
            losses = np.nan_to_num([row["validation_loss"] for row in scores], nan=np.inf)
            kept = int(losses.argmin())

        run = run_columns(result) | {name: [value] for name, value in scores[kept].items()}
        if is_gradient:
            run["evaluations"] = [EVALUATIONS_PER_EPOCH * result.iterations]
        run |= {"train_rows": [len(prepared(dataset, self.split)["train"][1])]}
        outcome: Outcome = {"runs": run}
        if self.continued:
            outcome["population"] = {"state": result.details["population"]}
        if self.detailed:
            curves = {name: marks[name].to_numpy() for name in ["checkpoint", *CURVE_COLUMNS]}
            if is_gradient:
                curves["evaluations"] = EVALUATIONS_PER_EPOCH * curves["iteration"]
            outcome["curves"] = curves | {name: [row[name] for row in scores] for name in scores[0]}
            outcome["solutions"] = {"state": [states[kept]]}
            x, y = prepared(dataset, self.split)["test"]
            run["roc_area"], details = _on_test_rows(network.predict(states[kept], x), y)
            outcome |= details
        return outcome


def _descend(network: Any, trial: Trial) -> "optimization.Result":
    return optimization.backpropagate(
        network,
        trial.iterations or 0,
        **vars(trial.algorithm),
        seed=trial.seed,
        checkpoints=trial.checkpoints,
    )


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
