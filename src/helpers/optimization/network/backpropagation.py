"""Backpropagation for the same networks that the randomized algorithms train.

Keras defines the layers and the optimizer. An epoch runs as one compiled loop, so that even batches
of one row are affordable. Rumelhart, Hinton and Williams, "Learning representations by
back-propagating errors", Nature 323, 1986.
"""

import os
from collections.abc import Collection
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from helpers.optimization.driver import SearchRun
from helpers.optimization.engines.plain_python import Stepper
from helpers.optimization.native.rng import Seed, seed_sequence
from helpers.optimization.network.weights import MAX_OUTPUTS, NetworkWeights
from helpers.optimization.result import Result
from helpers.optimization.settings import (
    Count,
    Positive,
    PositiveCount,
    Share,
    check_product,
    checked,
    one_of,
)

os.environ.setdefault("KERAS_BACKEND", "jax")

import jax
import keras


def backpropagate(
    problem: NetworkWeights,
    epochs: int,
    learning_rate: float = 0.3,
    momentum: float = 0.2,
    batch_size: int | None = 32,
    optimizer: str = "sgd",
    *,
    seed: Seed | None = None,
    start: ArrayLike | None = None,
    patience: int | None = None,
    shuffle: bool = True,
    checkpoints: Collection[int] = (),
) -> Result:
    """Train by gradient descent. An iteration is an epoch, followed by one evaluation of the loss.

    The seed gives the same first weights as it does under `optimize`. `momentum` applies to "sgd"
    and not to "adam", and a `batch_size` of None takes all rows. Gradients are those of the mean
    loss per row, also for "half_sse".
    """
    if keras.backend.backend() != "jax":
        raise ValueError("backpropagation needs Keras on JAX: set KERAS_BACKEND=jax")
    rows = len(problem.x)
    batch = (
        rows if batch_size is None else min(checked("batch_size", batch_size, PositiveCount), rows)
    )
    check_product("the batch's size times the units", batch, sum(problem.widths[1:]), MAX_OUTPUTS)
    rate, epochs = (
        checked("learning_rate", learning_rate, Positive),
        checked("epochs", epochs, Count),
    )
    descent = (
        one_of("optimizer", optimizer, ["sgd", "adam"]),
        checked("momentum", momentum, Share),
    )
    run = SearchRun(
        problem,
        iterations=epochs,
        patience=patience,
        seed=seed,
        start=start,
        checkpoints=checkpoints,
    )
    weights, stepper = problem.space.empty(), Stepper(run)
    problem.space.randomizer(run.rng)(weights)
    weights[:] = run.starts[0] if len(run.starts) else weights
    rng = np.random.default_rng(seed_sequence(run.seed))
    l2 = problem.l2 / rows if problem.loss == "half_sse" else problem.l2

    def train() -> None:
        state = first_state
        while True:
            loss = run.fitness(weights)
            stepper.count(weights, loss)
            if not stepper.next_iteration(weights, loss):
                return
            state, weights[:] = epoch(state, *data, rng.permutation(rows) if shuffle else order)

    # The steps are far too small for a GPU.
    with jax.default_device(jax.devices("cpu")[0]):
        shape = (problem.widths, problem.activation, problem.loss)
        trainer, slots = _trainer(*shape, *descent, batch)
        layers = [np.float32(part) for layer in problem.layers(weights) for part in layer]
        first_state = (layers, [np.float32(rate) if slot is None else slot for slot in slots])
        data, order = jax.device_put((problem.x, problem.targets, np.float32(l2))), np.arange(rows)
        epoch = trainer.lower(first_state, *data, order).compile()  # before the clock starts
        return run.execute(train)


def keras_model(widths: tuple[int, ...], activation: str) -> keras.Model:
    """The network up to its logits. Its weights are those of a state, in the same order."""
    activations = [None if activation == "identity" else activation] * (len(widths) - 2) + [None]
    layers = [
        keras.layers.Dense(units, function, kernel_initializer="zeros")
        for units, function in zip(widths[1:], activations, strict=True)
    ]
    return keras.Sequential([keras.Input((widths[0],)), *layers])


def _mean_error(loss: str, targets: Any, logits: Any) -> Any:
    if loss == "half_sse":
        errors = keras.ops.sum((keras.ops.sigmoid(logits) - targets) ** 2, axis=1) / 2
    elif loss == "mse":
        errors = keras.losses.mean_squared_error(targets, logits)
    elif logits.shape[1] == 1:
        errors = keras.losses.binary_crossentropy(targets, logits, from_logits=True)
    else:
        errors = keras.losses.categorical_crossentropy(targets, logits, from_logits=True)
    return errors.mean()


@lru_cache(maxsize=32)
def _trainer(
    widths: tuple[int, ...], activation: str, loss: str, name: str, momentum: float, batch: int
) -> tuple[Any, list[Any]]:
    """An epoch as a pure function, and the optimizer's first variables with None for the rate."""
    model = keras_model(widths, activation)
    optimizer = keras.optimizers.Adam() if name == "adam" else keras.optimizers.SGD(0.1, momentum)
    optimizer.build(model.trainable_variables)

    @jax.jit
    def epoch(state: Any, x: Any, targets: Any, l2: Any, order: Any) -> Any:
        def objective(layers: Any, rows: Any) -> Any:
            logits, _ = model.stateless_call(layers, [], x[rows])
            penalty = sum((kernel**2).sum() for kernel in layers[::2])
            return _mean_error(loss, targets[rows], logits) + l2 * penalty

        def step(state: Any, rows: Any) -> Any:
            layers, slots = state
            gradients = jax.grad(objective)(layers, rows)
            return optimizer.stateless_apply(slots, gradients, layers), None

        full = len(order) // batch * batch
        state, _ = jax.lax.scan(step, state, order[:full].reshape(-1, batch))
        if full < len(order):
            state, _ = step(state, order[full:])
        return state, jax.numpy.concatenate([part.ravel() for part in state[0]])

    return epoch, [None if v is optimizer.learning_rate else v.numpy() for v in optimizer.variables]
