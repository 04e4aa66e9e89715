"""Selection: who becomes a parent. Higher scores are better; any score but NaN may occur."""

import math

import numpy as np

from helpers.optimization.native.compiling import compiled
from helpers.optimization.native.kernel import Kernel
from helpers.optimization.native.rng import Rng, below, uniform

Array = np.ndarray
SELECTIONS = ("tournament", "roulette", "rank", "truncation")


def selection(name: str, scores: Array, parents: Array, rng: Rng, entrants: int) -> Kernel:
    """A kernel that fills `parents` with indices into `scores`."""
    if name == "roulette":
        guide = np.empty(len(scores), np.int64)
        return Kernel(roulette, scores, parents, rng, np.empty_like(scores), guide)
    if name == "truncation":
        return Kernel(truncation, scores, parents, rng, np.empty(len(scores), np.int64))
    # The better of two members has rank r with probability (2r - 1) / n^2: linear ranking.
    return Kernel(tournament, scores, parents, rng, 2 if name == "rank" else entrants)


@compiled
def tournament(scores: Array, parents: Array, rng: Rng, entrants: int) -> None:
    for slot in range(len(parents)):
        winner = below(rng, len(scores))
        for _ in range(entrants - 1):
            rival = below(rng, len(scores))
            winner += (rival - winner) * (scores[rival] > scores[winner])
        parents[slot] = winner


@compiled
def roulette(scores: Array, parents: Array, rng: Rng, wheel: Array, guide: Array) -> None:
    """In proportion to the score or, where some are negative, to its lead over the lowest."""
    size = len(scores)
    low, high = 0.0, -math.inf
    for score in scores:
        high = max(high, score)
        if score > -math.inf:
            low = min(low, score)
    total = 0.0
    for i in range(size):
        if math.isinf(high) or high == low:
            total += scores[i] == high
        else:  # halved and scaled, so that neither a difference nor the sum overflows
            total += max(scores[i] / 2 - low / 2, 0.0) / (high / 2 - low / 2)
        wheel[i] = total
    # guide[k] is the first member whose share reaches into the k-th equal slice of the wheel.
    member = 0
    for k in range(size):
        while member < size - 1 and wheel[member] <= total * k / size:
            member += 1
        guide[k] = member
    for slot in range(len(parents)):
        spin = uniform(rng)
        member = guide[int(spin * size)]
        while member < size - 1 and wheel[member] <= spin * total:
            member += 1
        parents[slot] = member


@compiled
def truncation(scores: Array, parents: Array, rng: Rng, ranking: Array) -> None:
    """Evenly among the better half."""
    half = max(len(scores) // 2, 1)
    best_first(scores, ranking, half)
    for slot in range(len(parents)):
        parents[slot] = ranking[below(rng, half)]


@compiled
def best_first(scores: Array, ranking: Array, count: int) -> None:
    """Put the indices of the `count` best scores first, the worst of them last (quickselect)."""
    for i in range(len(scores)):
        ranking[i] = i
    low, high = 0, len(scores) - 1
    while low < high and count > 0:
        pivot = scores[ranking[(low + high) // 2]]
        i, j = low, high
        while i <= j:
            while scores[ranking[i]] > pivot:
                i += 1
            while scores[ranking[j]] < pivot:
                j -= 1
            if i <= j:
                ranking[i], ranking[j] = ranking[j], ranking[i]
                i, j = i + 1, j - 1
        if count - 1 <= j:
            high = j
        elif count - 1 >= i:
            low = i
        else:
            break
