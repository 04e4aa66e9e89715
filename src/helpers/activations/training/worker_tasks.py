"""Entry points for workers. They import JAX and Keras late, so that the coordinator need not."""

import warnings
from types import ModuleType

import numpy as np

from helpers.activations.training.trials import Batch, Network, Setup
from helpers.datasets import Dataset
from helpers.runs import cache_folder


def train_batches(dataset: Dataset, batches: list[Batch]) -> list[np.ndarray]:
    return [_batches().train(dataset, batch) for batch in batches]


def time_batch(dataset: Dataset, batch: Batch) -> float:
    return _batches().seconds_to_train(dataset, batch)


def describe_device(dataset: Dataset, network: Network) -> Setup:
    return _batches().describe(dataset, network)


def _batches() -> ModuleType:
    """The training code. Its compiled programs go to the cache, unless JAX has a place for them."""
    import jax

    from helpers.activations.training import batches

    if jax.config.values["jax_compilation_cache_dir"] is None:
        jax.config.update("jax_compilation_cache_dir", str(cache_folder() / "jax"))
        jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
        # An entry that cannot be read or written is compiled again, which is all that is needed.
        warnings.filterwarnings("ignore", "Error (read|writ)ing persistent compilation cache")
    return batches
