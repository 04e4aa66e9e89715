"""The Chow-Liu tree: the spanning tree over the variables with the most mutual information.

Chow and Liu, "Approximating discrete probability distributions with dependence trees", IEEE
Transactions on Information Theory 14(3), 1968.
"""

import math
from typing import NamedTuple

import numpy as np

from helpers.optimization.native.compiling import compiled
from helpers.optimization.native.kernel import Kernel, call
from helpers.optimization.native.rng import Rng, shuffled

Array = np.ndarray


class Model(NamedTuple):
    read: Kernel  # takes in the kept samples
    measure: Kernel  # fills shared[k] with the information between order[last] and order[k > last]
    sample: Kernel  # replaces all samples, drawing the variables in the tree's order


class TreeFitter:
    """The arrays that the tree and a model share."""

    def __init__(self, samples: Array, smoothing: float, rng: Rng) -> None:
        count, size = samples.shape
        self.samples, self.smoothing, self.rng = samples, smoothing, rng
        self.kept, self.kept_count = np.zeros(count, np.int64), np.zeros(1, np.int64)
        self.order = np.zeros(size, np.int64)  # parents come before their children
        self.last = np.zeros(1, np.int64)  # order[: last + 1] is in the tree so far
        self.shared = np.zeros(size)
        self.parents, self.information = np.full(size, -1), np.zeros(size)
        counts = np.arange(count + 1.0)
        self.n_log_n = counts * np.log(np.maximum(counts, 1))

    @property
    def reading(self) -> tuple[Array, ...]:
        return self.samples, self.kept, self.kept_count

    @property
    def measuring(self) -> tuple[Array, ...]:
        return self.order, self.last, self.shared, self.kept_count

    @property
    def sampling(self) -> tuple[object, ...]:
        return self.samples, self.order, self.parents, self.kept_count, self.smoothing, self.rng

    def kernel(self, model: Model) -> Kernel:
        work = np.empty_like(self.parents), np.empty_like(self.information)
        tree = self.order, self.parents, self.information
        return Kernel(_grow, *tree, model.measure, self.last, self.shared, *work, self.rng)


@compiled
def _grow(
    order: Array,
    parents: Array,
    information: Array,
    measure: int,
    last: Array,
    shared: Array,
    link: Array,
    strength: Array,
    rng: Rng,
) -> None:
    """Prim's algorithm. It asks for each pair once, so it needs no matrix of all pairs."""
    # Ties are common. Broken by position, they would tell MIMIC which variables are neighbours.
    shuffled(order, rng)
    for k in range(len(order)):
        strength[k] = -math.inf
    parents[order[0]], information[order[0]] = -1, 0.0
    for joined in range(1, len(order)):
        last[0] = joined - 1
        call(measure)
        newest = order[joined - 1]
        offers, strengths, links = shared[joined:], strength[joined:], link[joined:]
        for k in range(len(offers)):
            better = offers[k] > strengths[k]
            links[k] = newest if better else links[k]
            strengths[k] = offers[k] if better else strengths[k]
        best, most = 0, strengths[0]
        for k in range(len(offers)):
            if strengths[k] > most:
                best, most = k, strengths[k]
        node = order[joined + best]
        parents[node], information[node] = links[best], max(most, 0.0)
        order[joined + best], links[best], strengths[best] = order[joined], links[0], strengths[0]
        order[joined] = node
