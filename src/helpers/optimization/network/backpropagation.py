"""Backpropagation for the same networks that the randomized algorithms train.

Keras defines the layers and the optimizer. An epoch runs as one compiled loop, so that even batches
of one row are affordable. Rumelhart, Hinton and Williams, "Learning representations by
back-propagating errors", Nature 323, 1986.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

import jax
import numpy as np
from numpy.typing import ArrayLike

from helpers.optimization.driver import SearchRun
from helpers.optimization.engines.plain_python import Stepper
from helpers.optimization.native.rng import Seed, seed_sequence
from helpers.optimization.network.descent import Backpropagation
from helpers.optimization.network.keras_optimizers import built, keras
from helpers.optimization.network.weights import MAX_OUTPUTS, NetworkWeights, Weights
from helpers.optimization.result import Progress, Result
from helpers.optimization.settings import Count, check_product, checked


def backpropagate(
    problem: Weights,
    epochs: int,
    learning_rate: float | None = None,
    momentum: float | None = None,
    batch_size: int | None = 32,
    optimizer: Any = "sgd",
    *,
    seed: Seed | None = None,
    start: ArrayLike | None = None,
    patience: int | None = None,
    target: float | None = None,
    seconds: float | None = None,
    callback: Callable[[Progress], Any] | None = None,
    shuffle: bool = True,
    checkpoints: Collection[int] = (),
) -> Result:
    """Train by gradient descent. An iteration is an epoch, followed by one evaluation of the loss.

    The settings are those of `Backpropagation`, but "sgd" defaults to a rate of 0.3 and a momentum
    of 0.2. The keywords are those of `optimize`, and a seed gives the same first weights as there.
    Gradients are those of the mean loss per row, also for "half_sse". `result.details["losses"]`
    has the loss after each epoch.
    """
    if optimizer == "sgd":
        learning_rate = 0.3 if learning_rate is None else learning_rate
        momentum = 0.2 if momentum is None else momentum
    limits = {"patience": patience, "target": target, "seconds": seconds, "callback": callback}
    descent = Backpropagation(learning_rate, momentum, batch_size, optimizer)
    return descend(
        problem, epochs, descent, shuffle, seed=seed, start=start, checkpoints=checkpoints, **limits
    )


def descend(
    problem: Any,
    epochs: int,
    descent: Backpropagation,
    shuffle: bool = True,
    start: ArrayLike | None = None,
    **options: Any,
) -> Result:
    """`backpropagate`, with its settings in one object."""
    if keras.backend.backend() != "jax":
        raise ValueError("backpropagation needs Keras on JAX: set KERAS_BACKEND=jax")
    if not isinstance(problem, Weights):
        raise ValueError(f"backpropagation trains a network's weights, which {problem!r} is not")
    rows = len(problem.targets)
    batch = min(descent.batch_size or rows, rows)
    run = SearchRun(problem, iterations=checked("epochs", epochs, Count), start=start, **options)
    weights, stepper = problem.space.empty(), Stepper(run)
    problem.space.randomizer(run.rng)(weights)
    weights[:] = run.starts[0] if len(run.starts) else weights
    rng = np.random.default_rng(seed_sequence(run.seed))
    losses: list[float] = []

    def train() -> None:
        state = first_state
        while True:
            losses.append(run.fitness(weights))
            stepper.count(weights, losses[-1])
            if not stepper.next_iteration(weights, losses[-1]):
                run.details["losses"] = losses[1:]
                return
            state, weights[:] = epoch(state, *data, rng.permutation(rows) if shuffle else order)

    # The steps are far too small for a GPU.
    with jax.default_device(jax.devices("cpu")[0]):
        objective, variables, data = _differentiable(problem, batch)
        # The rate is data, so that one compilation serves a whole grid of rates.
        rate = descent.learning_rate
        recipe = replace(descent, learning_rate=rate and 1.0, batch_size=batch)
        trainer, slots = _trainer(objective, _Recipe(repr(recipe), recipe, variables))
        slots = [np.float32(rate) if slot is None else slot for slot in slots]
        first_state = ([np.float32(part) for part in problem.arrays(weights)], slots)
        data, order = jax.device_put(data), np.arange(rows)
        epoch = trainer.lower(first_state, *data, order).compile()  # before the clock starts
        return run.execute(train)


def _differentiable(problem: Any, batch: int) -> tuple[Any, list[Any], tuple[Any, ...]]:
    """The loss as a function of weights and data; Keras's variables; inputs, targets and rest."""
    if not isinstance(problem, NetworkWeights):
        halves = problem.halves
        return halves.loss, halves.variables, (problem.features, problem.targets, ())
    check_product("the batch's size times the units", batch, sum(problem.widths[1:]), MAX_OUTPUTS)
    l2 = problem.l2 / len(problem.x) if problem.loss == "half_sse" else problem.l2
    objective, variables = _dense_objective(problem.widths, problem.activation, problem.loss)
    return objective, variables, (problem.x, problem.targets, (np.float32(l2),))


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
def _dense_objective(widths: tuple[int, ...], activation: str, loss: str) -> tuple[Any, list[Any]]:
    model = keras_model(widths, activation)

    def objective(layers: Any, x: Any, targets: Any, l2: Any) -> Any:
        logits, _ = model.stateless_call(layers, [], x)
        penalty = sum((kernel**2).sum() for kernel in layers[::2])
        return _mean_error(loss, targets, logits) + l2 * penalty

    return objective, model.trainable_variables


@dataclass(frozen=True)
class _Recipe:
    """A key for a cache: a schedule's settings have no hash."""

    text: str
    descent: Backpropagation = field(compare=False)
    variables: list[Any] = field(compare=False)


@lru_cache(maxsize=32)
def _trainer(objective: Any, recipe: _Recipe) -> tuple[Any, list[Any]]:
    """An epoch as a pure function, and the optimizer's first variables with None for the rate."""
    optimizer, batch = built(recipe.descent, recipe.variables), recipe.descent.batch_size or 1

    @jax.jit
    def epoch(state: Any, x: Any, targets: Any, rest: Any, order: Any) -> Any:
        def step(state: Any, rows: Any) -> Any:
            layers, slots = state
            chosen = jax.tree.map(lambda column: column[rows], (x, targets))
            gradients = jax.grad(objective)(layers, *chosen, *rest)
            return optimizer.stateless_apply(slots, gradients, layers), None

        full = len(order) // batch * batch
        state, _ = jax.lax.scan(step, state, order[:full].reshape(-1, batch))
        if full < len(order):
            state, _ = step(state, order[full:])
        return state, jax.numpy.concatenate([part.ravel() for part in state[0]])

    rate = recipe.descent.learning_rate and optimizer.learning_rate
    return epoch, [None if v is rate else v.numpy() for v in optimizer.variables]
