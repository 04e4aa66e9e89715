"""Train a population of networks side by side: Keras's model and Adam, run statelessly by JAX."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, NamedTuple

import jax
import keras
import numpy as np

from helpers.activations.expressions.expression import Expression
from helpers.activations.training.activation_layer import (
    ActivationLayer,
    LaneFunction,
    chosen,
    exact,
    looked_up,
)
from helpers.activations.training.builders import (
    as_logits,
    build_own_model,
    gives_probabilities,
    own_optimizer,
)
from helpers.activations.training.compiler import compiler_options, cpu_barrier
from helpers.activations.training.initializers import draw_for_siren, draw_kernel
from helpers.activations.training.networks import build_model, row_losses
from helpers.activations.training.trials import Lane, Network

jnp = jax.numpy
PADDING = -1  # fills the last batch of an epoch
PREDICTED_AT_ONCE = 512


class Arrays(NamedTuple):
    """A data set, on the device. Images stay bytes until a batch is drawn."""

    features: Any
    target: Any
    row_weights: Any


class Lanes(NamedTuple):
    """What tells the networks apart. `streams` picks each one's row order; None shares one.

    `tunings` has a `Tuning` in each row, if they have any, whose rates reach zero after `steps`.
    With a `choice`, all apply that one of the program's expressions, and else each its own.
    """

    tables: Any
    choice: Any
    leaks: Any
    streams: Any
    tunings: Any
    steps: Any


def _flat(variable: Any) -> Any:
    flat = keras.Variable(np.zeros(np.prod(variable.shape, dtype=int), np.float32))
    if variable.constraint is not None:
        flat.constraint = lambda w: variable.constraint(jnp.reshape(w, variable.shape)).ravel()
    return flat


class Trainer:
    """One architecture, compiled once for all tables and once for each set of expressions."""

    def __init__(
        self,
        network: Network,
        input_shape: tuple[int, ...],
        outputs: int,
        task: str,
        learned: tuple[bool, bool] = (False, False),
    ) -> None:
        if keras.backend.backend() != "jax":
            raise ValueError("Training needs KERAS_BACKEND=jax, set before Keras is imported.")
        self.task, self.current = task, LaneFunction()
        ends = input_shape, outputs, lambda: ActivationLayer(self.current, *learned)
        if network.builder is None:
            self.model, self.probabilities = build_model(network, *ends), False
        else:
            self.model = build_own_model(network.builder.build, *ends)
            self.probabilities = gives_probabilities(self.model, input_shape, task)
        # Our own layers treat each row alone. A user's, such as BatchNormalization, may not.
        self.may_pad = network.builder is None
        variables = self.model.trainable_variables
        self.shapes = [tuple(variable.shape) for variable in variables]
        self.is_kernel = [variable.name == "kernel" for variable in variables]
        self.optimizer = own_optimizer(self.model, task)
        if self.optimizer is None:
            # Adam works on flat arrays, which vectorize whatever a layer's width.
            self.optimizer, variables = keras.optimizers.Adam(), list(map(_flat, variables))
        if network.learning_rate:
            self.optimizer.learning_rate = network.learning_rate
        self.optimizer.build(variables)
        self.held_shapes = [tuple(variable.shape) for variable in variables]
        # The step count and the learning rate are the same in every lane.
        self.moment_axes = [None, None] + [0] * (len(self.optimizer.variables) - 2)
        self.on_cpu = jax.default_backend() == "cpu"
        jit = partial(jax.jit, compiler_options=compiler_options(network.builder is not None))
        self.epoch = jit(self._epoch, static_argnums=0, donate_argnums=1)
        self.forward = jit(self._forward, static_argnums=0)

    def starting_point(self, lane: Lane) -> tuple[list, list]:
        rng = np.random.default_rng([lane.seed, 0, lane.signature])

        def start(variable: Any) -> np.ndarray:
            if variable.name == "seed_generator_state":
                return np.array([rng.integers(2**32), 0], variable.dtype)
            if variable.name == "kernel" and variable.trainable:
                return draw_kernel(lane.initializer, variable.shape, rng)
            return np.asarray(variable.value)

        state = [start(variable) for variable in self.model.non_trainable_variables]
        name, _, frequency = lane.initializer.partition(" ")
        if name == "siren":
            weights = draw_for_siren(float(frequency), self.shapes, rng)
        else:
            weights = list(map(start, self.model.trainable_variables))
        return [
            w.astype("f4").reshape(shape)
            for w, shape in zip(weights, self.held_shapes, strict=True)
        ], state

    def _apply(
        self, expressions: Any, lanes: Lanes, lane: Any, variables: Any, x: Any, training: bool
    ) -> tuple[Any, Any, list]:
        if lanes.tables is not None:
            self.current.function = looked_up(lanes.tables, lane)
        elif lanes.choice is not None:
            self.current.function = chosen(expressions, lanes.choice)
        else:
            self.current.function = exact(expressions)
        self.current.leaks = lanes.leaks[lane]
        self.current.learns_scales = lanes.tunings is not None and lanes.tunings[lane, 2] > 0
        x = x.astype(jnp.float32) / 255 if x.dtype == jnp.uint8 else x
        weights = list(map(jnp.reshape, variables[0], self.shapes, strict=True))
        outputs, state, penalties = self.model.stateless_call(
            weights, variables[1], x, training=training, return_losses=True
        )
        return as_logits(outputs) if self.probabilities else outputs, state, penalties

    def _epoch(
        self, expressions: Any, carried: Any, lanes: Lanes, data: Arrays, order: Any, steps: Any
    ) -> Any:
        def one_lane(step: Any, lane: Any, variables: Any, moments: Any) -> Any:
            rows = order[0 if lanes.streams is None else lanes.streams[lane], step]
            real = rows != PADDING
            rows = jnp.where(real, rows, rows[0])

            def loss(weights: Any) -> tuple[Any, Any]:
                x = data.features[rows]
                outputs, state, penalties = self._apply(
                    expressions, lanes, lane, (weights, variables[1]), x, training=True
                )
                losses = row_losses(self.task, data.target[rows], outputs)
                share = data.row_weights[rows] * real / real.sum()
                return (losses * share).sum() + sum(penalties), state

            gradients, state = jax.grad(loss, has_aux=True)(variables[0])
            gradients = cpu_barrier(gradients)
            count, usual_rate, *own = moments
            rate = usual_rate
            if lanes.tunings is not None:
                first_rate, l2, _ = lanes.tunings[lane]
                rate = first_rate * (1 + jnp.cos(jnp.pi * count / lanes.steps)) / 2
                each = zip(gradients, variables[0], self.is_kernel, strict=True)
                gradients = [g + 2 * l2 * w if is_kernel else g for g, w, is_kernel in each]
            weights, (count, _, *own) = self.optimizer.stateless_apply(
                [count, rate, *own], gradients, variables[0]
            )
            return (weights, state), [count, usual_rate, *own]

        all_lanes = jax.vmap(one_lane, (None, 0, 0, self.moment_axes), (0, self.moment_axes))
        every_lane = jnp.arange(len(lanes.leaks))
        # A step count that is data lets all splits share a program, but stalls a GPU at each step.
        steps = steps if self.on_cpu else order.shape[1]
        return jax.lax.fori_loop(0, steps, lambda i, c: all_lanes(i, every_lane, *c), carried)

    def _forward(
        self, expressions: Any, variables: Any, lanes: Lanes, features: Any, rows: Any
    ) -> Any:
        def one_lane(lane: Any, own: Any) -> Any:
            return self._apply(expressions, lanes, lane, own, features[rows], training=False)[0]

        return jax.vmap(one_lane)(jnp.arange(len(lanes.leaks)), variables)


@jax.jit
@jax.vmap
def _either(is_first: Any, these: Any, those: Any) -> Any:
    return jax.tree.map(partial(jnp.where, is_first), these, those)


class Population:
    """Networks in training. One that diverges leaves the others as they would have been."""

    def __init__(
        self,
        trainer: Trainer,
        lanes: list[Lane],
        data: Arrays,
        batch_size: int,
        steps: int = 0,
        menu: tuple[Expression, ...] = (),
    ) -> None:
        self.trainer, self.data, self.batch_size = trainer, data, batch_size
        places: dict[tuple[int, int], int] = {}
        streams = [places.setdefault((lane.seed, lane.split), len(places)) for lane in lanes]
        self.shufflers = [(np.random.default_rng([seed, 1]), split) for seed, split in places]
        functions: list[Any] = [lane.function for lane in lanes]
        tabulated = not isinstance(functions[0], Expression)
        self.expressions = None if tabulated else menu or tuple(functions)
        self.lanes = jax.device_put(
            Lanes(
                tables=np.concatenate(functions).view(np.complex64)[:, 0] if tabulated else None,
                choice=np.int32(menu.index(functions[0])) if menu else None,
                leaks=np.array([lane.learned_leak for lane in lanes], np.float32),
                streams=np.array(streams) if any(streams) else None,
                tunings=np.array([lane.tuning for lane in lanes], "f4")
                if lanes[0].tuning
                else None,
                steps=np.float32(steps),
            )
        )
        with ThreadPoolExecutor(8) as threads:  # a GPU would wait for one thread's draws
            starts = (map if trainer.on_cpu else threads.map)(trainer.starting_point, lanes)
        self.variables = jax.tree.map(lambda *each: np.stack(each), *starts)
        stack = np.repeat if trainer.on_cpu else jnp.repeat
        self.moments = [
            first if axis is None else stack(first[None], len(lanes), 0)
            for moment, axis in zip(trainer.optimizer.variables, trainer.moment_axes, strict=True)
            for first in [np.array(moment.value)]
        ]

    def train_epoch(self, *rows: np.ndarray) -> None:
        """`rows` has equally many for each split."""
        orders = np.array([rng.permutation(rows[split]) for rng, split in self.shufflers])
        count = orders.shape[1]
        whole = count if self.trainer.may_pad else count - count % self.batch_size
        if whole:
            self._train(orders[:, :whole], self.batch_size)
        if whole < count:  # a last batch of its true size, at the cost of one more program
            self._train(orders[:, whole:], count - whole)

    def _train(self, orders: np.ndarray, batch_size: int) -> None:
        steps = -(-orders.shape[1] // batch_size)
        room = -(-len(self.data.target) // batch_size) if self.trainer.on_cpu else steps
        padded = np.full((len(orders), room * batch_size), PADDING, np.int32)
        padded[:, : orders.shape[1]] = orders
        self.variables, self.moments = self.trainer.epoch(
            self.expressions,
            (self.variables, self.moments),
            self.lanes,
            self.data,
            padded.reshape(-1, room, batch_size),
            steps,
        )

    def snapshot(self, better: np.ndarray, otherwise: Any) -> Any:
        """The `better` lanes' variables as they are now, and the rest from an earlier snapshot."""
        return _either(better, self.variables, self.variables if otherwise is None else otherwise)

    def all_diverged(self) -> bool:
        """NaN in the last layer's weights stays there, so more training would change no score."""
        last = np.isnan(self.variables[0][-1])
        return bool(last.reshape(len(last), -1).any(axis=1).all())

    def outputs(self, rows: np.ndarray) -> Iterator[np.ndarray]:
        """Logits or values by network, row and output, for a few of the rows at a time."""
        forward = partial(self.trainer.forward, self.expressions, self.variables, self.lanes)
        for start in range(0, len(rows), PREDICTED_AT_ONCE):
            some = rows[start : start + PREDICTED_AT_ONCE].astype(np.int32)
            outputs = forward(self.data.features, np.resize(some, PREDICTED_AT_ONCE))
            yield np.asarray(outputs)[:, : len(some)]
