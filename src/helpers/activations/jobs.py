"""Entry points for workers. They import JAX and Keras late, so that the coordinator need not."""

import numpy as np

from helpers.activations.trials import Batch, Network
from helpers.datasets import Dataset


def train_batches(dataset: Dataset, batches: list[Batch]) -> list[np.ndarray]:
    from helpers.activations import training

    return [training.train(dataset, batch) for batch in batches]


def time_batch(dataset: Dataset, batch: Batch) -> float:
    from helpers.activations import training

    return training.seconds_to_train(dataset, batch)


def describe_device(dataset: Dataset, network: Network) -> tuple[str, int]:
    from helpers.activations import training

    return training.device_and_width(dataset, network)
