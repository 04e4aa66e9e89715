"""Keras layers that compute what the stock ones do, in a form that is fast inside a loop."""

from typing import Any

import jax
import keras
import numpy as np

from helpers.activations.training.compiler import cpu_barrier

jnp = jax.numpy


class HashedDropout(keras.layers.Dropout):
    """Dropout whose mask is an integer hash (MurmurHash3's finalizer) of position and step.

    JAX's own generator would cost more than the rest of a small network's step.
    """

    def call(self, inputs: Any, training: bool = False) -> Any:
        if not training or self.rate == 0:
            return inputs
        seed, step = self.seed_generator.next()
        position = jax.lax.iota(jnp.uint32, inputs.size).reshape(inputs.shape)
        kept = _mix(position + _mix(seed + step)) >= np.uint32(self.rate * 2**32)
        return jnp.where(kept, inputs / (1 - self.rate), 0)


def _mix(bits: Any) -> Any:
    bits = (bits ^ (bits >> 16)) * np.uint32(0x85EBCA6B)
    return (bits ^ (bits >> 13)) * np.uint32(0xC2B2AE35)


class FastDense(keras.layers.Dense):
    """A layer with a bias and no activation, whose gradients need no transposed product."""

    def call(self, inputs: Any) -> Any:
        return product(inputs, self.kernel.value) + self.bias.value


@jax.custom_vjp
def product(left: Any, right: Any) -> Any:
    """A matrix product. Its gradient transposes `left`, which should be the smaller one."""
    return left @ right


def _product_gradients(factors: tuple[Any, Any], gradient: Any) -> tuple[Any, Any]:
    left, right = factors
    # Only a flat array behind a barrier makes XLA write the transpose out, for its fast product.
    transposed = cpu_barrier(cpu_barrier(left).T.ravel())
    return jnp.inner(gradient, right), transposed.reshape(left.shape[::-1]) @ gradient


product.defvjp(lambda left, right: (left @ right, (left, right)), _product_gradients)
