"""LeNet-5's convolutions as matrix products, which XLA runs several times faster on a CPU."""

from typing import Any

import jax
import keras
import numpy as np

from helpers.activations.training.fast_layers import product

jnp = jax.numpy
SIDE = 5


class ConvolutionBlock(keras.layers.Layer):
    """A 5x5 convolution, an activation and 2x2 pooling.

    It computes `tile` x `tile` outputs from each patch. That repeats some multiplications, but
    makes a product that is wide enough with few channels.

    Attributes:
        patches: For each tile, the places in a flattened image that it reads.
        rows: For each place of the pooled image, its row in what `pool` returns.
    """

    def __init__(self, filters: int, tile: int, activation: Any, pooling: str) -> None:
        super().__init__()
        self.filters, self.tile, self.activation, self.pooling = filters, tile, activation, pooling

    def build(self, input_shape: tuple[int, ...]) -> None:
        _, height, width, channels = input_shape
        shape = (SIDE, SIDE, channels, self.filters)
        self.kernel = self.add_weight(shape=shape, initializer="zeros", name="kernel")
        self.bias = self.add_weight(shape=(self.filters,), initializer="zeros", name="bias")
        self.activation.build(None)

        tile, half = self.tile, self.tile // 2
        down, across = (
            np.arange(0, side - SIDE + 1, tile)[:, None] + np.arange(tile + SIDE - 1)
            for side in (height, width)
        )
        places = np.arange(height * width * channels).reshape(input_shape[1:])
        # What a tile reads past the edge reaches only outputs that are dropped.
        places = np.pad(places, ((0, tile), (0, tile), (0, 0)), "edge")
        tiles = len(down) * len(across)
        self.patches = places[down[:, None, :, None], across[:, None]].reshape(tiles, -1)
        rows = np.arange(half * half * self.filters * tiles).reshape(
            half, half, self.filters, len(down), -1
        )
        pooled = rows.transpose(3, 0, 4, 1, 2).reshape(len(down) * half, -1, self.filters)
        self.rows = pooled[: (height - SIDE + 1) // 2, : (width - SIDE + 1) // 2]

    def spread_kernel(self) -> Any:
        """The weight of each input of a patch, in a row for each output of its tile."""
        # reads[input, pooled, corner, tap] is 1 where that tap of that output reads that input.
        taps = np.arange(self.tile).reshape(-1, 2, 1) + np.arange(SIDE)
        reads = np.eye(self.tile + SIDE - 1, dtype=np.float32)[:, taps]
        spread = jnp.einsum("apuk,bqvl,klcf->uvpqfabc", reads, reads, self.kernel.value)
        return spread.reshape(-1, self.patches.shape[1])

    def pool(self, outputs: Any) -> Any:
        """From a column of `outputs` for each tile of each image, a column for each image."""
        outputs = outputs + jnp.tile(self.bias.value, self.tile**2)[:, None]
        corners = self.activation(outputs).reshape(4, -1)
        pooled = _largest(corners) if self.pooling == "max" else corners.mean(0)
        return pooled.reshape(-1, outputs.shape[1] // len(self.patches))


class Convolutions(keras.layers.Layer):
    """Two blocks, and the flattening after them.

    Between the blocks an image is a column, so that patches are copied a whole row at a time.
    XLA moves single numbers, as a transpose does, ten times more slowly.
    """

    def __init__(self, first: ConvolutionBlock, second: ConvolutionBlock) -> None:
        super().__init__()
        self.first, self.second = first, second

    def build(self, input_shape: tuple[int, ...]) -> None:
        self.first.build(input_shape)
        self.second.build((input_shape[0], *self.first.rows.shape))

    def compute_output_shape(self, input_shape: tuple[int, ...]) -> tuple[int, ...]:
        return input_shape[0], self.second.rows.size

    def call(self, images: Any) -> Any:
        first, second = self.first, self.second
        batch, _, width, channels = images.shape
        run = channels * np.gcd(first.tile, width)  # numbers that every patch takes together
        starts = first.patches[:, None, ::run] + images[0].size * np.arange(batch)[:, None]
        runs = jax.lax.optimization_barrier(images).reshape(-1, run)
        patches = _rows(runs, starts // run).reshape(-1, first.patches.shape[1])
        pooled = first.pool(jnp.inner(first.spread_kernel(), patches))

        patches = _rows(pooled, first.rows.ravel()[second.patches.T])
        patches = patches.reshape(second.patches.shape[1], -1)
        return _rows(second.pool(product(second.spread_kernel(), patches)), second.rows).T


def _rows(table: Any, index: np.ndarray) -> Any:
    rows = table.at[index.ravel()].get(mode="promise_in_bounds", wrap_negative_indices=False)
    return jax.lax.optimization_barrier(rows)  # fused with a reshape, it would not vectorize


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
