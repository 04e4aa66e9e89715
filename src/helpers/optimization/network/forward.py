"""The compiled loss of a network, in float32, for a block of rows at a time.

A unit sums its inputs in chunks. For the current state, the first layer's chunk sums and outputs
are kept, so a move redoes one chunk of one unit and then the later layers. Both ways add the same
numbers in the same order: a move's score equals a full evaluation to the last bit.
"""

import math
from typing import Any

import numpy as np

from helpers.optimization.engines.compiled.compiling import compiled
from helpers.optimization.engines.compiled.lanes import (
    LANES,
    MOST_LANES,
    Lanes,
    add_into,
    aligned,
    exp,
    load,
    maximum,
    multiply_add,
    multiply_into,
    prefetch,
    splat,
    store,
)
from helpers.optimization.network.layers import (
    ACTIVATIONS,
    CHUNK,
    IDENTITY,
    SIGMOID,
    activate,
    chunk_sum,
    dense,
)
from helpers.optimization.operators.moves import Move
from helpers.optimization.problem import Scoring

Array = np.ndarray
CROSS_ENTROPY, LOGISTIC_SQUARES, SQUARES = range(3)
TILE = 2  # blocks that pass a layer together, so that their long chains of operations overlap
MAX_KEPT = 250_000_000  # values, or 1 GB; past that, a move is scored by a full evaluation
MAX_CLASSES = 10_000
ROWS_PER_PRODUCT = 64 * MOST_LANES  # MAX_CLASSES to the 64th power still fits in a float64


def in_blocks(table: Array, chunk: int) -> Array:
    """Rearrange (row, column) as (chunk, block, column in the chunk, lane), padded with zeros."""
    width = min(chunk, table.shape[1])
    blocks = aligned(-(-table.shape[1] // width), -(-len(table) // LANES), width)
    for number, part in enumerate(blocks):
        for lane in range(LANES):
            rows = table[lane::LANES, number * width : (number + 1) * width]
            part[: len(rows), : rows.shape[1], lane] = rows
    return blocks


def arrange(x: Array, targets: Array) -> tuple[Array, ...]:
    """The inputs, the targets, and ones that mark the rows which are no padding."""
    real_rows = in_blocks(np.ones((len(x), 1)), 1)[0]
    return in_blocks(x, CHUNK), in_blocks(targets, targets.shape[1])[0], real_rows


def network_scoring(
    rows: tuple[Array, ...], widths: Array, activation: str, error: int, scale: float, l2: float
) -> Scoring:
    (chunks, blocks), units = rows[0].shape[:2], int(widths[1])
    starts = np.append(0, np.cumsum((widths[:-1] + 1) * widths[1:]))
    network = (np.zeros(starts[-1], np.float32), widths, starts, ACTIVATIONS.index(activation))
    objective = (error, scale, l2, np.zeros(MOST_LANES), np.ones(MOST_LANES))
    # Two layers' outputs in turn, and the first-layer outputs that a move has displaced.
    signals = aligned(3, TILE * int(widths[1:].max()))
    blocks *= units * blocks * (chunks + 1) * LANES <= MAX_KEPT
    # Chunk sums and outputs of the first layer, and both for the move that was scored last.
    kept = (aligned(units, blocks, chunks), aligned(blocks, units), aligned(blocks, 2))
    data = (rows, network, objective, signals, kept)
    if not blocks:
        return Scoring(_loss, data)
    return Scoring(_loss, data, _score_move, remember=_remember, keep_move=_keep_move)


@compiled
def _activation_of(layer: int, network: Any) -> int:
    _, widths, _, activation = network
    return activation if layer < len(widths) - 2 else IDENTITY


@compiled
def _add_errors(outputs: Array, first: int, block: int, rows: Any, objective: Any) -> None:
    """Add one block's errors to the sums.

    The cross-entropy is log(sum of exp(z - top)) + top - z of the right class. The sums inside the
    logarithm are multiplied up, so that one logarithm serves many rows.
    """
    error, _, _, sums, products = objective
    targets, real, count = rows[1], load(rows[2], block), rows[1].shape[1]
    total, slot = splat(0.0), block & (MOST_LANES // LANES - 1)
    if error != CROSS_ENTROPY:
        for k in range(count):
            output = activate(load(outputs, first + k), IDENTITY if error == SQUARES else SIGMOID)
            miss = output - load(targets, block * count + k)
            total = multiply_add(miss, miss, total)
    elif count == 1:  # the logit of class 1, against 0 for class 0
        z = load(outputs, first)
        top = maximum(z, 0.0)
        multiply_into(products, slot, multiply_add(exp(z - top - top), real, 1.0))
        total = top - z * load(targets, block)
    else:
        top, exponentials = load(outputs, first), splat(-1.0)
        for k in range(count):
            top = maximum(top, load(outputs, first + k))
        for k in range(count):
            behind = top - load(outputs, first + k)
            exponentials = exponentials + exp(0.0 - behind)
            total = multiply_add(behind, load(targets, block * count + k), total)
        multiply_into(products, slot, multiply_add(exponentials, real, 1.0))
    add_into(sums, slot, total * real)


@compiled
def _drain(objective: Any) -> float:
    _, _, _, sums, products = objective
    total = 0.0
    for lane in range(len(sums)):
        total += sums[lane] + (math.log(products[lane]) if products[lane] != 1 else 0.0)
        sums[lane], products[lane] = 0.0, 1.0
    return total


@compiled
def _finish_tile(
    inputs: Array, steps: Any, first_layer: int, start: int, soon: Array, data: Any
) -> float:
    """Run a tile through layers from `first_layer` on. Return any errors that are drained."""
    rows, network, objective, signals, _ = data
    weights, widths, starts, _ = network
    blocks = len(rows[2])
    tile = min(TILE, blocks - start)
    for layer in range(first_layer, len(widths) - 1):
        outputs, units = signals[layer & 1], widths[layer + 1]
        own = (weights[starts[layer] :], widths[layer], units)
        dense(inputs, steps, own, outputs, tile, _activation_of(layer, network), soon)
        inputs, steps = outputs, (units, CHUNK)
    for t in range(tile):
        _add_errors(inputs, t * widths[-1], start + t, rows, objective)
    full = (start + TILE) * LANES % ROWS_PER_PRODUCT == 0
    return _drain(objective) if full or start + TILE >= blocks else 0.0


@compiled
def _with_penalty(total: float, network: Any, objective: Any) -> float:
    """The loss. A network that overflows gets an infinite one."""
    weights, widths, starts, _ = network
    _, scale, l2, _, _ = objective
    penalty = 0.0
    for layer in range(len(widths) - 1 if l2 else 0):
        for weight in weights[starts[layer] : starts[layer + 1] - widths[layer + 1]]:
            penalty += np.float64(weight) * weight
    loss = scale * total + l2 * penalty
    return math.inf if math.isnan(loss) else loss


@compiled
def _set_weights(state: Array, network: Any) -> None:
    weights = network[0]
    for i in range(len(state)):
        weights[i] = state[i]


@compiled
def _loss(state: Array, *data: Any) -> float:
    (x, _, _), network, objective, _, _ = data
    _set_weights(state, network)
    total = 0.0
    steps = (x.shape[2], x.shape[1] * x.shape[2])
    for start in range(0, x.shape[1], TILE):
        total += _finish_tile(x[0, start], steps, 0, start, x[0, start + TILE :], data)
    return _with_penalty(total, network, objective)


@compiled
def _first_sum(x: Array, network: Any, block: int, unit: int, chunk: int) -> Lanes:
    weights, widths, _, _ = network
    first = (chunk * x.shape[1] + block) * x.shape[2]
    return chunk_sum(x, first, (weights, widths[0], widths[1]), unit, chunk)


@compiled
def _unit_output(sums: Array, changed: int, new_sum: Lanes, activation: int) -> Lanes:
    """A first-layer unit's output from its chunk sums, of which one is replaced."""
    z = new_sum if changed == 0 else load(sums, 0)
    for chunk in range(1, len(sums)):
        z = z + (new_sum if chunk == changed else load(sums, chunk))
    return activate(z, activation)


@compiled
def _remember(state: Array, *data: Any) -> None:
    rows, network, _, _, (sums, outputs, _) = data
    _set_weights(state, network)
    for block in range(len(outputs)):
        for unit in range(len(sums)):
            own = sums[unit, block]
            for chunk in range(len(own)):
                store(own, chunk, _first_sum(rows[0], network, block, unit, chunk))
            output = _unit_output(own, -1, splat(0.0), _activation_of(0, network))
            store(outputs[block], unit, output)


@compiled
def _locate(move: Move, network: Any, blocks: int) -> tuple[int, int, int]:
    """The moved weight's first-layer unit and chunk, and how many blocks that changes: all or 0."""
    _, widths, starts, _ = network
    row, unit = divmod(move.first, widths[1])
    return unit, row // CHUNK if row < widths[0] else 0, blocks if move.first < starts[1] else 0


@compiled
def _score_move(state: Array, move: Move, *data: Any) -> float:
    (x, _, _), network, objective, signals, (sums, outputs, trial) = data
    _set_weights(state, network)
    network[0][move.first] = move.new
    unit, chunk, changed = _locate(move, network, len(outputs))
    total, units, activation, held = 0.0, len(sums), _activation_of(0, network), signals[2]
    for start in range(0, len(outputs), TILE):
        end = min(start + TILE, changed)
        for block in range(start, end):
            new_sum, own = _first_sum(x, network, block, unit, chunk), sums[unit, block]
            output = _unit_output(own, chunk, new_sum, activation)
            store(trial, 2 * block, new_sum)
            store(trial, 2 * block + 1, output)
            store(held, block - start, load(outputs, block * units + unit))
            store(outputs, block * units + unit, output)
            for k in range(min(len(own), 4)):
                prefetch(own, TILE * len(own) + k)
        soon = x[chunk, start + TILE :] if changed else x[0, :0]
        total += _finish_tile(outputs[start], (units, CHUNK), 1, start, soon, data)
        for block in range(start, end):
            store(outputs, block * units + unit, load(held, block - start))
    return _with_penalty(total, network, objective)


@compiled
def _keep_move(state: Array, move: Move, *data: Any) -> None:
    _, network, _, _, (sums, outputs, trial) = data
    unit, chunk, changed = _locate(move, network, len(outputs))
    for block in range(changed):
        store(sums[unit, block], chunk, load(trial, 2 * block))
        store(outputs[block], unit, load(trial, 2 * block + 1))
