"""The Chow-Liu tree: the spanning tree over the variables with the most mutual information.

Chow and Liu, "Approximating discrete probability distributions with dependence trees", IEEE
Transactions on Information Theory 14(3), 1968.
"""

from typing import Any, NamedTuple

import numpy as np

from helpers.optimization.engines.compiled.compiling import compiled
from helpers.optimization.engines.compiled.kernel import Kernel, call
from helpers.optimization.native.rng import Rng, shuffled

Array = np.ndarray
# Information times the number of kept samples is counted in whole units, so that ties are exact.
UNITS_PER_NAT = 2**22
INDEX_BITS = 15  # enough for the largest problem that MIMIC takes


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
        self.shared = np.zeros(size, np.int64)
        self.parents, self.information = np.full(size, -1), np.zeros(size)
        counts = np.arange(count + 1.0)
        self.n_log_n = np.rint(counts * np.log(np.maximum(counts, 1)) * UNITS_PER_NAT).astype(
            np.int64
        )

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
        tree = self.order, self.parents, self.information
        work = np.empty((2, len(self.order)), np.int64)
        return Kernel(_grow, tree, model.measure, self.measuring, work[0], work[1], self.rng)


@compiled
def _grow(tree: Any, measure: int, measuring: Any, link: Array, strength: Array, rng: Rng) -> None:
    """Prim's algorithm. It asks for each pair once, so it needs no matrix of all pairs."""
    order, parents, information = tree
    _, last, shared, kept_count = measuring
    # Ties are common. Broken by position, they would tell MIMIC which variables are neighbours.
    shuffled(order, rng)
    for k in range(len(order)):
        strength[k], link[k] = 0, order[0]
    parents[order[0]], information[order[0]] = -1, 0.0
    for joined in range(1, len(order)):
        last[0] = joined - 1
        call(measure)
        newest, most = order[joined - 1], 0
        offers, strengths, links = shared[joined:], strength[joined:], link[joined:]
        for k in range(len(offers)):
            offer, held, linked = offers[k], strengths[k], links[k]
            links[k], strengths[k] = newest if offer > held else linked, max(offer, held)
            most = max(most, max(offer, held) << INDEX_BITS | k)  # finds the index in SIMD lanes
        best = most % 2**INDEX_BITS
        node = order[joined + best]
        parents[node] = links[best]
        information[node] = strengths[best] / (UNITS_PER_NAT * kept_count[0])
        order[joined + best], links[best], strengths[best] = order[joined], links[0], strengths[0]
        order[joined] = node
