"""Selection: who becomes a parent. Higher scores are better; any score but NaN may occur."""

import math
from typing import Literal

import numpy as np

from helpers.optimization.engines.compiled.compiling import compiled
from helpers.optimization.engines.compiled.kernel import Kernel
from helpers.optimization.native.rng import Rng, below, uniform

Array = np.ndarray
Selection = Literal["tournament", "roulette", "rank", "truncation"]


def selection(name: str, scores: Array, parents: Array, rng: Rng, entrants: int) -> Kernel:
    """A kernel that fills `parents` with indices into `scores`."""
    if name == "roulette":
        guide = np.empty(len(scores) + 1, np.int64)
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
    # guide[k] is the member at the start of the k-th equal slice of the wheel. It is built and
    # used with as few branches as possible, since they could not be predicted.
    slices = len(guide) - 1
    for k in range(len(guide)):
        guide[k] = 0
    for i in range(size):
        wheel[i] *= slices / total
        guide[min(math.ceil(wheel[i]), slices)] = i + 1
    for k in range(1, slices):
        guide[k] = max(guide[k], guide[k - 1])
    wheel[size - 1] = math.inf
    for slot in range(len(parents)):
        spin = uniform(rng) * slices
        member = np.uint64(min(guide[np.uint64(spin)], size - 1))
        member += np.uint64(wheel[member] <= spin)
        while wheel[member] <= spin:
            member += np.uint64(1)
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
    low, high = 0, len(scores)
    while low < count:
        pivot = scores[ranking[(low + high) // 2]]
        better = low + _move_forward(scores, ranking[low:high], pivot, False)
        if better >= count:
            high = better
        else:
            low = better + _move_forward(scores, ranking[better:high], pivot, True)


@compiled
def _move_forward(scores: Array, members: Array, pivot: float, equal: bool) -> int:
    """Move those above the pivot, or equal to it, to the front without branching; count them."""
    moved = np.uint64(0)
    for i in range(len(members)):
        member = members[i]
        members[i], members[moved] = members[moved], member
        score = scores[np.uint64(member)]
        moved += np.uint64(score == pivot if equal else score > pivot)
    return np.int64(moved)  # type: ignore[return-value]
