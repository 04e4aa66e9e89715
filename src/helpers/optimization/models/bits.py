"""A tree over bits. Each variable's kept values are packed, so a pair's table is one popcount."""

from typing import Any

import numpy as np

from helpers.optimization.models.tree import Model, TreeFitter
from helpers.optimization.native.compiling import compiled
from helpers.optimization.native.kernel import Kernel
from helpers.optimization.native.rng import reserve, reserved
from helpers.optimization.native.words import count_ones
from helpers.optimization.spaces import Bits

Array = np.ndarray


def bit_model(fitter: TreeFitter, space: Bits) -> Model:
    count, size = fitter.samples.shape
    # The root's parent, -1, is an extra variable that is always 0.
    packed, ones = np.zeros((-(-count // 64), size + 1), np.int64), np.zeros(size + 1, np.int64)
    tables = (packed, ones, np.zeros(size), fitter.n_log_n)
    return Model(
        Kernel(_read, fitter.reading, tables),
        Kernel(_measure, fitter.measuring, tables),
        Kernel(_sample, fitter.sampling, packed, ones, np.zeros((size + 1, count), np.int8)),
    )


@compiled
def _read(reading: Any, tables: Any) -> None:
    samples, kept, kept_count = reading
    packed, ones, own, n_log_n = tables
    count, size = kept_count[0], samples.shape[1]
    for k in range(count):
        sample, word = samples[kept[k]], packed[k // 64]
        for i in range(size):
            word[i] = (word[i] if k % 64 else 0) | (np.int64(sample[i]) << (k % 64))
    for i in range(size):
        ones[i] = _both(packed, i, i, count)
        own[i] = n_log_n[ones[i]] + n_log_n[count - ones[i]]


@compiled
def _both(packed: Array, i: int, j: int, count: int) -> int:
    """In how many kept samples both variables are 1."""
    both, word = count_ones(packed[0, i] & packed[0, j]), 1
    while word * 64 < count:
        both += count_ones(packed[word, i] & packed[word, j])
        word += 1
    return both


@compiled
def _measure(measuring: Any, tables: Any) -> None:
    order, last, shared, kept_count = measuring
    packed, ones, own, n_log_n = tables
    i, count = np.uint64(order[last[0]]), kept_count[0]
    others, out = order[last[0] + 1 :], shared[last[0] + 1 :]
    ones_i, base, scale = ones[i], n_log_n[count] - own[i], 1 / count
    if ones_i == 0 or ones_i == count:  # most variables, once the search has settled
        for k in range(len(others)):
            out[k] = 0.0
        return
    for k in range(len(others)):
        j = np.uint64(others[k])  # unsigned indices need no test for being negative
        both = _both(packed, i, j, count)
        only_i, only_j = ones_i - both, ones[j] - both
        joint = n_log_n[np.uint64(both)] + n_log_n[np.uint64(count - ones_i - only_j)]
        joint += n_log_n[np.uint64(only_i)] + n_log_n[np.uint64(only_j)]
        out[k] = (joint - own[j] + base) * scale if 0 < ones[j] < count else 0.0


@compiled
def _threshold(ones: int, total: int, smoothing: float) -> Any:
    """The probability of a 1, as a bound on 53 random bits."""
    chance = (ones + smoothing / 2) / (total + smoothing) if total else 0.5
    return np.int64(chance * 2.0**53)


@compiled
def _sample(sampling: Any, packed: Array, ones: Array, drawn: Array) -> None:
    samples, order, parents, kept_count, smoothing, rng = sampling
    count = kept_count[0]
    for node in order:
        parent = parents[node]
        both = _both(packed, node, parent, count)
        after_one = _threshold(both, ones[parent], smoothing)
        after_zero = _threshold(ones[node] - both, count - ones[parent], smoothing)
        given, column, start = drawn[parent], drawn[node], reserve(rng, len(samples))
        for s in range(len(samples)):
            draw = np.int64(reserved(start, s) >> np.uint64(11))
            column[s] = draw < (after_one if given[s] else after_zero)
    for s in range(len(samples)):
        for node in range(len(order)):
            samples[s, node] = drawn[node, s]
