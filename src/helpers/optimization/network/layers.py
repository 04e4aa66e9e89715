"""A dense layer in SIMD lanes, with one row of the data in each lane.

A layer is (weights, inputs, units). Its weights have a row for each input and then a row of biases,
with a column for each unit.
"""

from typing import Any

import numpy as np

from helpers.optimization.engines.compiled.compiling import compiled
from helpers.optimization.engines.compiled.lanes import (
    Lanes,
    exp,
    load,
    maximum,
    multiply_add,
    prefetch,
    splat,
    store,
    tanh,
)

Array = np.ndarray
ACTIVATIONS = ("tanh", "relu", "sigmoid", "identity")
TANH, RELU, SIGMOID, IDENTITY = range(4)
CHUNK = 16  # inputs that are summed on their own


@compiled
def activate(z: Lanes, activation: int) -> Lanes:
    if activation == TANH:
        return tanh(z)
    if activation == SIGMOID:
        return 1.0 / (exp(0.0 - z) + 1.0)
    return maximum(z, 0.0) if activation == RELU else z


@compiled
def _weight(weights: Array, index: int) -> Lanes:
    return splat(weights[np.uint64(index)])  # an unsigned index needs no test for being negative


@compiled
def _four(weights: Array, at: int) -> tuple[Lanes, ...]:
    a, b = _weight(weights, at), _weight(weights, at + 1)
    return a, b, _weight(weights, at + 2), _weight(weights, at + 3)


@compiled
def chunk_sum(inputs: Array, first: int, layer: Any, unit: int, chunk: int) -> Lanes:
    """One unit's sum over a chunk whose inputs start at `first`. Chunk 0 includes the bias."""
    weights, fan_in, units = layer
    total = splat(0.0) if chunk else _weight(weights, fan_in * units + unit)
    for i in range(min(CHUNK, fan_in - chunk * CHUNK)):
        weight = _weight(weights, (chunk * CHUNK + i) * units + unit)
        total = multiply_add(load(inputs, first + i), weight, total)
    return total


@compiled
def _four_sums(inputs: Array, first: int, layer: Any, unit: int, chunk: int) -> tuple[Lanes, ...]:
    """The same for four units, which share each load of an input."""
    weights, fan_in, units = layer
    a = b = c = d = splat(0.0)
    if not chunk:
        a, b, c, d = _four(weights, fan_in * units + unit)
    for i in range(min(CHUNK, fan_in - chunk * CHUNK)):
        x, w = load(inputs, first + i), _four(weights, (chunk * CHUNK + i) * units + unit)
        a, b = multiply_add(x, w[0], a), multiply_add(x, w[1], b)
        c, d = multiply_add(x, w[2], c), multiply_add(x, w[3], d)
    return a, b, c, d


@compiled
def dense(
    inputs: Array, steps: Any, layer: Any, outputs: Array, blocks: int, activation: int, soon: Array
) -> None:
    """Fill outputs[block, unit]. `steps` lead from an input to the next block's and chunk's.

    The activation keeps the multipliers busy and leaves memory idle, so it also fetches the lanes
    that will be needed `soon`.
    """
    (block_step, chunk_step), (_, fan_in, units) = steps, layer
    chunks, grouped = (fan_in + CHUNK - 1) // CHUNK, units // 4 * 4
    for block in range(blocks):
        first, at = block * block_step, block * units
        for unit in range(0, grouped, 4):
            a, b, c, d = _four_sums(inputs, first, layer, unit, 0)
            for chunk in range(1, chunks):
                more = _four_sums(inputs, first + chunk * chunk_step, layer, unit, chunk)
                a, b, c, d = a + more[0], b + more[1], c + more[2], d + more[3]
            store(outputs, at + unit, a)
            store(outputs, at + unit + 1, b)
            store(outputs, at + unit + 2, c)
            store(outputs, at + unit + 3, d)
        for unit in range(grouped, units):
            total = chunk_sum(inputs, first, layer, unit, 0)
            for chunk in range(1, chunks):
                total = total + chunk_sum(inputs, first + chunk * chunk_step, layer, unit, chunk)
            store(outputs, at + unit, total)
    for k in range(blocks * units if activation != IDENTITY else 0):
        prefetch(soon, 2 * k)
        prefetch(soon, 2 * k + 1)
        store(outputs, k, activate(load(outputs, k), activation))
