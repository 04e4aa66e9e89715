"""A tree over reals: each variable is normal around a linear function of its parent."""

import math
from typing import Any

import numpy as np

from helpers.optimization.algorithms.mimic_models.tree import UNITS_PER_NAT, Model, TreeFitter
from helpers.optimization.engines.compiled.compiling import compiled
from helpers.optimization.engines.compiled.kernel import Kernel
from helpers.optimization.native.rng import normal
from helpers.optimization.spaces import Reals

Array = np.ndarray
LEAST_UNEXPLAINED = 1e-12  # keeps the information between two copies of a variable finite


def gaussian_model(fitter: TreeFitter, space: Reals) -> Model:
    count, size = fitter.samples.shape
    # The root's parent, -1, is an extra variable that is always 0.
    moments = (np.zeros((size + 1, count)), np.zeros(size + 1), np.zeros(size + 1))
    return Model(
        Kernel(_read, fitter.reading, moments),
        Kernel(_measure, fitter.measuring, moments),
        Kernel(_sample, fitter.sampling, moments, space.box, space.bounded),
    )


@compiled
def _product(centred: Array, i: int, j: int, count: int) -> float:
    total = 0.0
    for k in range(count):
        total += centred[i, k] * centred[j, k]
    return total


@compiled
def _read(reading: Any, moments: Any) -> None:
    samples, kept, kept_count = reading
    centred, means, squares = moments
    count = kept_count[0]
    for i in range(samples.shape[1]):
        means[i] = 0.0
        for k in range(count):
            means[i] += samples[kept[k], i] / count
        for k in range(count):
            centred[i, k] = samples[kept[k], i] - means[i]
        squares[i] = _product(centred, i, i, count)


@compiled
def _measure(measuring: Any, moments: Any) -> None:
    order, last, shared, kept_count = measuring
    centred, _, squares = moments
    i = order[last[0]]
    for k in range(last[0] + 1, len(order)):
        spread = squares[i] * squares[order[k]]
        explained = _product(centred, i, order[k], kept_count[0]) ** 2 / spread if spread else 0.0
        nats = -0.5 * math.log(max(1 - explained, LEAST_UNEXPLAINED))
        shared[k] = nats * kept_count[0] * UNITS_PER_NAT


@compiled
def _sample(sampling: Any, moments: Any, box: Array, bounded: int) -> None:
    samples, order, parents, kept_count, smoothing, rng = sampling
    centred, means, squares = moments
    count = kept_count[0]
    for node in order:
        parent = parents[node]
        product = _product(centred, node, parent, count)
        slope = product / squares[parent] if squares[parent] else 0.0
        residual = max(squares[node] - slope * product, 0.0)
        deviation = math.sqrt((residual + smoothing * box[node, 2] ** 2) / (count + smoothing))
        for s in range(len(samples)):
            value = means[node] + slope * (samples[s, parent] - means[parent])
            value += deviation * normal(rng)
            samples[s, node] = min(max(value, box[node, 0]), box[node, 1]) if bounded else value
