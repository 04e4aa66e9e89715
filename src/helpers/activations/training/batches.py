"""What a worker does with a batch: lay out its split, train it, and score it."""

import time
from functools import lru_cache
from typing import Any, NamedTuple

import jax
import numpy as np

from helpers.activations.training.loss_inputs import row_weights, scaled_target
from helpers.activations.training.metrics import Answers
from helpers.activations.training.trainer import PREDICTED_AT_ONCE, Arrays, Population, Trainer
from helpers.activations.training.trials import Batch, Network, Rows, Setup, Split, learned_parts
from helpers.datasets import Dataset, fit_scaler

_SPLIT_BYTES_KEPT = 400e6
_FITS_IN_CACHE = 8000  # weights; eight such networks stay in a core's L2 cache
_STEPS_WORTH_A_CHECK = 100


class _Prepared(NamedTuple):
    rows: Rows
    arrays: Arrays
    offset: float
    spread: float


_prepared: dict[tuple[Dataset, Split, str], _Prepared] = {}


@lru_cache(maxsize=1)
def _images_on_device(dataset: Dataset) -> jax.Array:
    return jax.device_put(dataset.features)


def _prepare(dataset: Dataset, split: Split, class_weights: str) -> _Prepared:
    key = (dataset, split, class_weights)
    if key not in _prepared:
        rows = split.rows(dataset)
        if dataset.has_images:
            features: Any = _images_on_device(dataset)
        else:
            features = fit_scaler(dataset, rows.train, split.scaling)(dataset.features)
        target, offset, spread = scaled_target(dataset, rows.train)
        arrays = Arrays(features, target, row_weights(dataset, rows.train, class_weights))
        while _prepared and sum(kept[0].features.nbytes for kept in _prepared) > _SPLIT_BYTES_KEPT:
            del _prepared[next(iter(_prepared))]
        _prepared[key] = _Prepared(rows, jax.device_put(arrays), offset, spread)
    return _prepared[key]


_cached_trainer = lru_cache(maxsize=8)(Trainer)


def _trainer(dataset: Dataset, network: Network, learned: tuple[bool, ...]) -> Trainer:
    outputs = len(dataset.classes) if dataset.task == "multiclass" else 1
    return _cached_trainer(network, dataset.features.shape[1:], outputs, dataset.task, learned)


def train(dataset: Dataset, batch: Batch) -> np.ndarray:
    """Each lane's scores, in the order of the task's metrics; NaN where it diverged."""
    parts = [_prepare(dataset, split, batch.network.class_weights) for split in batch.splits]
    # Each split scales the data in its own way, so it gets a copy, after the others'.
    arrays, starts = parts[0].arrays, len(dataset) * np.arange(len(parts))
    if parts[1:]:
        arrays = jax.tree.map(lambda *each: jax.numpy.concatenate(each), *(p.arrays for p in parts))
    training = [part.rows.train + start for part, start in zip(parts, starts, strict=True)]
    learned = tuple(map(any, zip(*map(learned_parts, batch.lanes), strict=True)))
    trainer, batch_size = _trainer(dataset, batch.network, learned), batch.network.batch_size
    steps = -(-len(training[0]) // batch_size)
    population = Population(
        trainer, batch.lanes, arrays, batch_size, batch.epochs * steps, batch.menu
    )
    places = np.array([lane.split for lane in batch.lanes])

    def scores(final: bool) -> np.ndarray:
        found = []
        for place, (split, part) in enumerate(zip(batch.splits, parts, strict=True)):
            rows = part.rows.test if final and split.tested else part.rows.development
            outputs = (
                some[places == place].astype(float) * part.spread + part.offset
                for some in population.outputs(rows + starts[place])
            )
            answers = Answers.of(outputs, dataset.target[rows], dataset.task, batch.scorer)
            found.append(
                answers.with_jackknife(split.blocks_of(dataset, rows))
                if final
                else answers.scores([str(metric)])[:, 0]
            )
        return np.concatenate(found)[places.argsort(stable=True).argsort()]

    metric = batch.splits[0].checkpoint_metric
    best = np.full(len(batch.lanes), -np.inf)
    checkpoint, waited = None, np.zeros(len(batch.lanes))
    patience = batch.splits[0].patience or batch.epochs
    for _ in range(batch.epochs):
        population.train_epoch(*training)
        if metric:
            fitness = scores(final=False)
            # A lane whose patience has run out keeps its checkpoint, whatever its neighbours do.
            better = (fitness > best) & (waited < patience)
            checkpoint = population.snapshot(better, otherwise=checkpoint)
            best, waited = np.where(better, fitness, best), np.where(better, 0, waited + 1)
        if (waited >= patience).all() or (
            steps > _STEPS_WORTH_A_CHECK and population.all_diverged()
        ):
            break
    if checkpoint is not None:
        population.variables = checkpoint
    return scores(final=True)


def seconds_to_train(dataset: Dataset, batch: Batch) -> float:
    train(dataset, batch._replace(epochs=1))  # compiles
    start = time.perf_counter()
    train(dataset, batch)
    return time.perf_counter() - start


def describe(dataset: Dataset, network: Network) -> Setup:
    device, trainer = jax.devices()[0], _trainer(dataset, network, (False, False))
    weights = trainer.model.count_params()
    config = {name: x for name, x in trainer.optimizer.get_config().items() if x is not None}
    rate, config["name"] = config.pop("learning_rate"), type(trainer.optimizer).__name__
    model = float(f"{rate:g}"), trainer.probabilities, config if trainer.model.compiled else None
    if device.platform == "cpu":
        return Setup("cpu", 8 if weights <= _FITS_IN_CACHE else 1, *model)
    widest = max(dataset.features[0].size, *network.layers, len(dataset.classes))
    lane_bytes = 4 * (10 * weights + 8 * widest * max(PREDICTED_AT_ONCE, network.batch_size))
    fitting = device.memory_stats()["bytes_limit"] // (2 * lane_bytes)
    return Setup(device.device_kind, min(512, 1 << max(fitting.bit_length() - 1, 0)), *model)
