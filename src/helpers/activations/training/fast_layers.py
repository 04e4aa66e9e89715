"""Keras layers that compute what the stock ones do, in a form that is fast inside a loop."""

from typing import Any

import jax
import keras
import numpy as np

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


class ConvolutionBlock(keras.layers.Layer):
    """A 5x5 convolution, an activation and 2x2 pooling, as one matrix product.

    Each row of the product is a `tile` x `tile` patch of outputs. That repeats some
    multiplications, but with few channels it is several times faster than XLA's convolution.
    """

    SIDE = 5

    def __init__(self, filters: int, tile: int, activation: Any, pooling: str) -> None:
        super().__init__()
        self.filters, self.tile, self.activation, self.pooling = filters, tile, activation, pooling

    def build(self, input_shape: tuple[int, ...]) -> None:
        shape = (self.SIDE, self.SIDE, input_shape[-1], self.filters)
        self.kernel = self.add_weight(shape=shape, initializer="zeros", name="kernel")
        self.bias = self.add_weight(shape=(self.filters,), initializer="zeros", name="bias")
        self.activation.build(None)

    def compute_output_shape(self, input_shape: tuple[int, ...]) -> tuple[int, ...]:
        batch, *sides, _ = input_shape
        return (batch, *((side - self.SIDE + 1) // 2 for side in sides), self.filters)

    def call(self, images: Any) -> Any:
        tile, half = self.tile, self.tile // 2
        window = tile + self.SIDE - 1
        batch, height, width, channels = images.shape
        images = jnp.pad(images, ((0, 0), (0, -height % tile), (0, -width % tile), (0, 0)))
        blocks = images.reshape(batch, -(-height // tile), tile, -(-width // tile), tile, channels)
        blocks = jax.lax.optimization_barrier(blocks.transpose(2, 4, 5, 1, 3, 0))
        reach = window // tile
        rows, columns = (count - reach + 1 for count in blocks.shape[3:5])
        patches = jnp.stack(
            [blocks[..., i : i + rows, j : j + columns, :] for i, j in np.ndindex(reach, reach)]
        )
        # place[block, offset, pooled, corner, tap] is 1 where that output reads that input.
        reads = np.arange(tile)[:, None] + np.arange(self.SIDE)
        place = np.eye(window, dtype=np.float32)[:, reads].reshape(reach, tile, half, 2, self.SIDE)
        spread = jnp.einsum("iapuk,jbqvl,klcf->uvpqfijabc", place, place, self.kernel.value)
        spread = spread.reshape(tile * tile * self.filters, -1)
        outputs = spread @ patches.reshape(spread.shape[1], -1)
        outputs = outputs + jnp.tile(self.bias.value, tile * tile)[:, None]
        corners = self.activation(outputs).reshape(4, -1)
        pooled = _largest(corners) if self.pooling == "max" else corners.mean(0)
        pooled = pooled.reshape(half, half, self.filters, rows, columns, batch)
        pooled = pooled.transpose(5, 3, 0, 4, 1, 2).reshape(batch, rows * half, columns * half, -1)
        return pooled[:, : (height - self.SIDE + 1) // 2, : (width - self.SIDE + 1) // 2]


@jax.custom_vjp
def _largest(corners: Any) -> Any:
    return _largest_and_where(corners)[0]


def _largest_and_where(corners: Any) -> tuple[Any, Any]:
    a, b, c, d = corners
    top = jnp.maximum(jnp.maximum(a, b), jnp.maximum(c, d))
    return top, jnp.where(a == top, 0, jnp.where(b == top, 1, jnp.where(c == top, 2, 3)))


def _to_the_largest(where: Any, gradient: Any) -> tuple[Any]:
    where, gradient = jax.lax.optimization_barrier((where, gradient))
    return (jnp.stack([jnp.where(where == corner, gradient, 0) for corner in range(4)]),)


_largest.defvjp(_largest_and_where, _to_the_largest)
