"""The compiled loss of a network, in float32, for a block of rows at a time.

A unit sums its inputs in chunks. For the current state, the first layer's chunk sums and outputs
are kept, so a move redoes one chunk of one unit and then the later layers. Both ways add the same
numbers in the same order: a move's score equals a full evaluation to the last bit.
"""

import math
from typing import Any

import numpy as np

from helpers.optimization.native.compiling import compiled
from helpers.optimization.native.lanes import (
    LANES,
    MOST_LANES,
    Lanes,
    accumulate,
    exp,
    load,
    log,
    maximum,
    multiply_add,
    splat,
    store,
)
from helpers.optimization.operators.moves import Move
from helpers.optimization.problem import Scoring

Array = np.ndarray
ACTIVATIONS = ("tanh", "relu", "sigmoid", "identity")
TANH, RELU, SIGMOID, IDENTITY = range(4)
CROSS_ENTROPY, LOGISTIC_SQUARES, SQUARES = range(3)
CHUNK = 16
CACHE_LINE = 64
MAX_KEPT = 250_000_000  # values, or 1 GB; past that, a move is scored by a full evaluation


def aligned(*shape: int) -> Array:
    """Zeroed lanes that start on a cache line. A load across two lines costs double."""
    count = math.prod(shape) * LANES
    memory = np.zeros(count + CACHE_LINE, np.float32)
    start = -memory.ctypes.data % CACHE_LINE // memory.itemsize
    return memory[start : start + count].reshape(*shape, LANES)


def in_blocks(table: Array) -> Array:
    """Rearrange (row, column) as (block, column, lane), padded with zeros."""
    blocks = aligned(-(-len(table) // LANES), table.shape[1])
    for lane in range(LANES):
        rows = table[lane::LANES]
        blocks[: len(rows), :, lane] = rows
    return blocks


def network_scoring(
    blocks: tuple[Array, ...], widths: Array, activation: str, error: int, scale: float, l2: float
) -> Scoring:
    """`blocks` holds the inputs, the targets, and a column of ones that marks real rows."""
    count, units, chunks = len(blocks[0]), int(widths[1]), -(-int(widths[0]) // CHUNK)
    starts = np.append(0, np.cumsum((widths[:-1] + 1) * widths[1:]))
    weights = np.zeros(starts[-1] + 4, np.float32)  # units are computed four at a time
    network = (weights, widths, starts, ACTIVATIONS.index(activation))
    objective = (error, scale, l2, np.zeros(MOST_LANES))
    layers = aligned(len(widths), int(widths[1:].max()) + 4)
    count *= units * count * (chunks + 1) * LANES <= MAX_KEPT
    kept = (aligned(units, count, chunks), aligned(count, units), aligned(count, 2))
    data = (blocks, network, objective, layers, kept)
    if not count:
        return Scoring(_loss, data)
    return Scoring(_loss, data, _score_move, remember=_remember, keep_move=_keep_move)


@compiled
def _activate(z: Lanes, activation: int) -> Lanes:
    if activation == TANH:
        return 1.0 - 2.0 / (exp(z, 2.0) + 1.0)
    if activation == SIGMOID:
        return 1.0 / (exp(z, -1.0) + 1.0)
    return maximum(z, 0.0) if activation == RELU else z


@compiled
def _chunk_sum(inputs: Array, weights: Array, unit: int, units: int, chunk: int) -> Lanes:
    total = splat(0.0)
    for i in range(chunk * CHUNK, min(chunk * CHUNK + CHUNK, len(inputs))):
        total = multiply_add(load(inputs, i), weights[np.uint64(i * units + unit)], total)
    return total


@compiled
def _dense(inputs: Array, weights: Array, outputs: Array, activation: int) -> None:
    """`weights` has a row for each input and then one of biases, with a column for each output."""
    fan_in, units = len(inputs), len(outputs)
    for unit in range(0, units, 4):
        bias = weights[fan_in * units + unit :]
        z0, z1, z2, z3 = splat(bias[0]), splat(bias[1]), splat(bias[2]), splat(bias[3])
        for chunk in range((fan_in + CHUNK - 1) // CHUNK):
            if unit == units - 1:
                z0 = z0 + _chunk_sum(inputs, weights, unit, units, chunk)
                continue
            a = b = c = d = splat(0.0)
            for i in range(chunk * CHUNK, min(chunk * CHUNK + CHUNK, fan_in)):
                x, at = load(inputs, i), np.uint64(i * units + unit)
                a = multiply_add(x, weights[at], a)
                b = multiply_add(x, weights[at + np.uint64(1)], b)
                c = multiply_add(x, weights[at + np.uint64(2)], c)
                d = multiply_add(x, weights[at + np.uint64(3)], d)
            z0, z1, z2, z3 = z0 + a, z1 + b, z2 + c, z3 + d
        store(outputs, unit, z0)
        store(outputs, unit + 1, z1)
        store(outputs, unit + 2, z2)
        store(outputs, unit + 3, z3)
    for unit in range(units):
        store(outputs, unit, _activate(load(outputs, unit), activation))


@compiled
def _error(outputs: Array, targets: Array, error: int) -> Lanes:
    total = splat(0.0)
    if error != CROSS_ENTROPY:
        for k in range(len(outputs)):
            output = _activate(load(outputs, k), SIGMOID if error == LOGISTIC_SQUARES else IDENTITY)
            miss = output - load(targets, k)
            total = multiply_add(miss, miss, total)
        return total
    # A single output is the logit of class 1, against 0 for class 0.
    top = splat(0.0) if len(outputs) == 1 else load(outputs, 0)
    for k in range(len(outputs)):
        top = maximum(top, load(outputs, k))
    right = splat(0.0)
    for k in range(len(outputs)):
        z = load(outputs, k)
        total = total + exp(z - (2.0 * top if len(outputs) == 1 else top), 1.0)
        right = multiply_add(z, load(targets, k), right)
    return log(total + (1.0 if len(outputs) == 1 else 0.0)) + (top - right)


@compiled
def _activation_of(layer: int, network: Any) -> int:
    _, widths, _, activation = network
    return activation if layer < len(widths) - 2 else IDENTITY


@compiled
def _finish_block(
    inputs: Array, first: int, block: int, blocks: Any, network: Any, objective: Any, layers: Array
) -> None:
    """Run the layers from `first` on, and add the rows' errors to the totals."""
    weights, widths, starts, _ = network
    error, _, _, totals = objective
    for layer in range(first, len(widths) - 1):
        outputs = layers[layer][: widths[layer + 1]]
        _dense(inputs, weights[starts[layer] :], outputs, _activation_of(layer, network))
        inputs = outputs
    errors = _error(inputs, blocks[1][block], error) * load(blocks[2], block)
    accumulate(totals, block % (MOST_LANES // LANES), errors)


@compiled
def _set_weights(state: Array, network: Any) -> None:
    weights = network[0]
    for i in range(len(state)):
        weights[i] = state[i]


@compiled
def _collect(network: Any, objective: Any) -> float:
    """The loss, from totals that are then cleared. A network that overflows has infinite loss."""
    weights, widths, starts, _ = network
    _, scale, l2, totals = objective
    total = penalty = 0.0
    for lane in range(len(totals)):
        total += totals[lane]
        totals[lane] = 0.0
    for layer in range(len(widths) - 1 if l2 else 0):
        for weight in weights[starts[layer] : starts[layer + 1] - widths[layer + 1]]:
            penalty += np.float64(weight) * weight
    loss = scale * total + l2 * penalty
    return math.inf if math.isnan(loss) else loss


@compiled
def _loss(
    state: Array, blocks: Any, network: Any, objective: Any, layers: Array, kept: Any
) -> float:
    _set_weights(state, network)
    for block in range(len(blocks[0])):
        _finish_block(blocks[0][block], 0, block, blocks, network, objective, layers)
    return _collect(network, objective)


@compiled
def _unit_output(sums: Array, unit: int, changed: int, new_sum: Lanes, network: Any) -> Lanes:
    """A first-layer unit's output from its chunk sums, of which one is replaced."""
    weights, widths, _, _ = network
    z = splat(weights[widths[0] * widths[1] + unit])
    for chunk in range(len(sums)):
        z = z + (new_sum if chunk == changed else load(sums, chunk))
    return _activate(z, _activation_of(0, network))


@compiled
def _remember(state: Array, *data: Any) -> None:
    blocks, network, _, _, (sums, outputs, _) = data
    _set_weights(state, network)
    for block in range(len(outputs)):
        for unit in range(len(sums)):
            own = sums[unit, block]
            for chunk in range(len(own)):
                store(own, chunk, _chunk_sum(blocks[0][block], network[0], unit, len(sums), chunk))
            store(outputs[block], unit, _unit_output(own, unit, -1, splat(0.0), network))


@compiled
def _locate(move: Move, network: Any) -> tuple[int, int]:
    """The first-layer unit and chunk of the moved weight; -1 for a later layer, and for a bias."""
    _, widths, starts, _ = network
    row, unit = divmod(move.first, widths[1])
    return unit if move.first < starts[1] else -1, row // CHUNK if row < widths[0] else -1


@compiled
def _score_move(state: Array, move: Move, *data: Any) -> float:
    blocks, network, objective, layers, (sums, outputs, trial) = data
    weights = network[0]
    _set_weights(state, network)
    weights[move.first] = move.new
    unit, chunk = _locate(move, network)
    for block in range(len(outputs) if unit >= 0 else 0):
        new_sum = splat(0.0)
        if chunk >= 0:
            new_sum = _chunk_sum(blocks[0][block], weights, unit, len(sums), chunk)
        store(trial, 2 * block, new_sum)
        store(trial, 2 * block + 1, _unit_output(sums[unit, block], unit, chunk, new_sum, network))
    for block in range(len(outputs)):
        first_layer = outputs[block]
        old = load(first_layer, max(unit, 0))
        if unit >= 0:
            store(first_layer, unit, load(trial, 2 * block + 1))
        _finish_block(first_layer, 1, block, blocks, network, objective, layers)
        store(first_layer, max(unit, 0), old)
    return _collect(network, objective)


@compiled
def _keep_move(state: Array, move: Move, *data: Any) -> None:
    _, network, _, _, (sums, outputs, trial) = data
    unit, chunk = _locate(move, network)
    for block in range(len(outputs) if unit >= 0 else 0):
        store(outputs[block], unit, load(trial, 2 * block + 1))
        if chunk >= 0:
            store(sums[unit, block], chunk, load(trial, 2 * block))
