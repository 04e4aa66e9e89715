"""The places in a compiled network where each lane's own activation goes."""

from collections.abc import Callable
from itertools import groupby
from typing import Any

from helpers.activations.backend import jax, keras
from helpers.activations.expression import Activation
from helpers.activations.tables import CELLS, cell_of

jnp = jax.numpy
_PRELU_START = 0.25  # He et al. (2015)


class Socket:
    """Holds, while the trainer traces a model, what all of the model's slots apply."""

    function: Callable[[Any], Any]
    leaks: Any


class Slot(keras.layers.Layer):
    """An activation layer. With `leaky`, it has PReLU's learned slope for lanes that use one."""

    def __init__(self, socket: Socket, leaky: bool) -> None:
        super().__init__()
        self.socket = socket
        start = keras.initializers.Constant(_PRELU_START)
        self.leak = self.add_weight(shape=(1,), initializer=start, name="leak") if leaky else None

    def build(self, input_shape: Any) -> None:
        self.built = True

    def compute_output_shape(self, input_shape: Any) -> Any:
        return input_shape

    def call(self, x: Any) -> Any:
        y = self.socket.function(x)
        if self.leak is None:
            return y
        return y + self.socket.leaks * self.leak.value * jnp.where(x > 0, 0, x)


def looked_up(tables: Any, lane: Any) -> Callable[[Any], Any]:
    """The function in one lane's part of `tables`: all lanes' tables, end to end."""
    return lambda x: _lookup(tables, lane, x)


@jax.custom_vjp
def _lookup(tables: Any, lane: Any, x: Any) -> Any:
    return _value_and_slope(tables, lane, x)[0]


def _value_and_slope(tables: Any, lane: Any, x: Any) -> tuple[Any, Any]:
    # A cell's intercept and slope travel as one complex number, which makes them one gather.
    cells = tables.at[jax.lax.optimization_barrier(cell_of(x, jnp) + lane * CELLS)]
    line = cells.get(mode="promise_in_bounds", wrap_negative_indices=False)
    return line.real + line.imag * x, line.imag


_lookup.defvjp(_value_and_slope, lambda slope, gradient: (None, None, slope * gradient))


def exact(activations: tuple[Activation, ...]) -> Callable[[Any], Any]:
    """A function that, under `vmap`, applies each lane's own expression and no other."""

    def of(activation: Activation, x: Any) -> tuple[Any, Any]:
        return jax.lax.optimization_barrier(jax.jvp(activation, (x,), (jnp.ones_like(x),)))

    value_and_slope = jax.custom_batching.custom_vmap(lambda x: of(activations[0], x))

    @value_and_slope.def_vmap
    def by_lane(lanes: int, batched: list[bool], x: Any) -> tuple[Any, Any]:
        parts, start = [], 0
        for activation, run in groupby(activations):
            stop = start + len(list(run))
            parts.append(of(activation, x[start:stop]))
            start = stop
        return tuple(jnp.concatenate(part) for part in zip(*parts, strict=True)), (True, True)

    function = jax.custom_vjp(lambda x: value_and_slope(x)[0])
    function.defvjp(lambda x: value_and_slope(x), lambda slope, gradient: (slope * gradient,))
    return function
