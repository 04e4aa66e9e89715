"""A tree over bits. Each variable's kept values are packed, so a pair's table is one popcount."""

from typing import Any

import numpy as np

from helpers.optimization.algorithms.mimic_models.tree import Model, TreeFitter
from helpers.optimization.engines.compiled.compiling import compiled
from helpers.optimization.engines.compiled.kernel import Kernel
from helpers.optimization.engines.compiled.words import count_ones
from helpers.optimization.native.rng import reserve, reserved
from helpers.optimization.spaces import Bits

Array = np.ndarray


def bit_model(fitter: TreeFitter, space: Bits) -> Model:
    count, size = fitter.samples.shape
    # The root's parent, -1, is an extra variable that is always 0.
    packed, ones = np.zeros((-(-count // 64), size + 1), np.int64), np.zeros(size + 1, np.int64)
    tables = (packed, ones, np.zeros(size, np.int64), fitter.n_log_n)
    return Model(
        Kernel(_read, fitter.reading, tables),
        Kernel(_measure, fitter.measuring, tables, *np.zeros((2, count + 1), np.int64)),
        Kernel(_sample, fitter.sampling, packed, ones, np.zeros_like(packed)),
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
def _measure(measuring: Any, tables: Any, where_one: Array, where_zero: Array) -> None:
    order, last, shared, kept_count = measuring
    packed, ones, own, n_log_n = tables
    i, count = np.uint64(order[last[0]]), kept_count[0]
    others, out, ones_i = order[last[0] + 1 :], shared[last[0] + 1 :], ones[i]
    if ones_i == 0 or ones_i == count:  # most variables, once the search has settled
        for k in range(len(others)):
            out[k] = 0
        return
    # The terms of the samples where i is 1, and where it is 0, by the other variable's ones there.
    for n in range(ones_i + 1):
        where_one[n] = n_log_n[n] + n_log_n[np.uint64(ones_i - n)] + n_log_n[count] - own[i]
    for n in range(count - ones_i + 1):
        where_zero[n] = n_log_n[n] + n_log_n[np.uint64(count - ones_i - n)]
    first_word = packed[0, i]
    for k in range(len(others)):
        j = np.uint64(others[k])  # unsigned indices need no test for being negative
        both = count_ones(first_word & packed[0, j]) if count <= 64 else _both(packed, i, j, count)
        out[k] = where_one[np.uint64(both)] + where_zero[np.uint64(ones[j] - both)] - own[j]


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
        for word in range(len(drawn)):  # 64 samples at a time
            given, start, bits = drawn[word, parent], reserve(rng, 64), 0
            for s in range(64):
                draw = np.int64(reserved(start, s) >> np.uint64(11))
                bits |= int(draw < (after_one if (given >> s) & 1 else after_zero)) << s
            drawn[word, node] = bits
    for s in range(len(samples)):
        sample, words = samples[s], drawn[s // 64]
        for node in range(len(order)):
            sample[node] = (words[node] >> (s % 64)) & 1
