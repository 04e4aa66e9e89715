"""The layer of a compiled network that applies each lane's own activation."""

from collections.abc import Callable
from functools import partial
from itertools import groupby
from typing import Any

import jax
import keras

from helpers.activations.expressions.expression import Expression
from helpers.activations.expressions.keras_function import apply_with_keras
from helpers.activations.expressions.lookup import CELLS, cell_of
from helpers.activations.training.compiler import cpu_barrier

jnp = jax.numpy
_PRELU_START = 0.25  # He et al. (2015)


class LaneFunction:
    """Holds, while the trainer traces a model, what all of its activation layers apply."""

    def __init__(self) -> None:
        self.function: Callable[[Any], Any] = jnp.tanh  # any will do, before there are lanes
        self.leaks: Any = 0
        self.learns_scales: Any = False


class ActivationLayer(keras.layers.Layer):
    """It has PReLU's learned slope if `leaky`, and two scales if `scaled`, for lanes that ask."""

    def __init__(self, current: LaneFunction, leaky: bool, scaled: bool) -> None:
        super().__init__()
        self.current = current
        start = keras.initializers.Constant(_PRELU_START)
        self.leak = self.add_weight(shape=(1,), initializer=start, name="leak") if leaky else None
        self.scales = self.add_weight((2,), "ones", name="scales") if scaled else None

    def build(self, input_shape: Any) -> None:
        self.built = True

    def compute_output_shape(self, input_shape: Any) -> Any:
        return input_shape

    def call(self, x: Any) -> Any:
        if self.scales is None:
            return self._unscaled(x)
        outer, inner = jnp.where(self.current.learns_scales, self.scales.value, 1)
        return outer * self._unscaled(inner * x)

    def _unscaled(self, x: Any) -> Any:
        y = self.current.function(x)
        if self.leak is None:
            return y
        return y + self.current.leaks * self.leak.value * jnp.where(x > 0, 0, x)


def looked_up(tables: Any, lane: Any) -> Callable[[Any], Any]:
    """The function in one lane's part of `tables`: all lanes' tables, end to end."""
    return lambda x: _lookup(tables, lane, x)


@jax.custom_vjp
def _lookup(tables: Any, lane: Any, x: Any) -> Any:
    return _value_and_slope(tables, lane, x)[0]


def _value_and_slope(tables: Any, lane: Any, x: Any) -> tuple[Any, Any]:
    # A cell's intercept and slope travel as one complex number, which makes them one gather.
    cells = tables.at[cpu_barrier(cell_of(x, jnp) + lane * CELLS)]
    line = cells.get(mode="promise_in_bounds", wrap_negative_indices=False)
    return line.real + line.imag * x, line.imag


_lookup.defvjp(_value_and_slope, lambda slope, gradient: (None, None, slope * gradient))


def _exact_value_and_slope(activation: Expression, x: Any) -> tuple[Any, Any]:
    # Behind barriers, an expression rounds alike whatever else its program holds.
    function, x = partial(apply_with_keras, activation), jax.lax.optimization_barrier(x)
    return jax.lax.optimization_barrier(jax.jvp(function, (x,), (jnp.ones_like(x),)))


def chosen(menu: tuple[Expression, ...], choice: Any) -> Callable[[Any], Any]:
    """The expression at `choice`, in all lanes. So one compilation serves the whole menu."""
    return partial(_chosen, menu, choice)


@partial(jax.custom_vjp, nondiff_argnums=(0,))
def _chosen(menu: tuple[Expression, ...], choice: Any, x: Any) -> Any:
    return _chosen_and_slope(menu, choice, x)[0]


@partial(jax.jit, static_argnums=0)  # so that layers of one width share a trace
def _chosen_and_slope(menu: tuple[Expression, ...], choice: Any, x: Any) -> tuple[Any, Any]:
    return jax.lax.switch(choice, [partial(_exact_value_and_slope, f) for f in menu], x)


_chosen.defvjp(_chosen_and_slope, lambda _, slope, gradient: (None, slope * gradient))


def exact(activations: tuple[Expression, ...]) -> Callable[[Any], Any]:
    """A function that, under `vmap`, applies each lane's own expression and no other."""
    value_and_slope = jax.custom_batching.custom_vmap(
        lambda x: _exact_value_and_slope(activations[0], x)
    )

    @value_and_slope.def_vmap
    def by_lane(lanes: int, batched: list[bool], x: Any) -> tuple[Any, Any]:
        parts, start = [], 0
        for activation, run in groupby(activations):
            stop = start + len(list(run))
            parts.append(_exact_value_and_slope(activation, x[start:stop]))
            start = stop
        return tuple(jnp.concatenate(part) for part in zip(*parts, strict=True)), (True, True)

    function = jax.custom_vjp(lambda x: value_and_slope(x)[0])
    function.defvjp(lambda x: value_and_slope(x), lambda slope, gradient: (slope * gradient,))
    return function
