"""Crossovers: each fills `child` from two parents."""

from typing import Any, NamedTuple

import numpy as np

from helpers.optimization.engines.compiled.compiling import compiled
from helpers.optimization.engines.compiled.kernel import copy_bytes
from helpers.optimization.engines.compiled.words import choose_64
from helpers.optimization.native.rng import Rng, below, random_word, uniform

Array = np.ndarray


class Crossover(NamedTuple):
    mate: Any  # compiled: (child, mother, father, rng, *data)
    data: tuple[Any, ...] = ()


@compiled
def _segment(rng: Rng, size: int, cuts: int) -> tuple[int, int]:
    """The start and end of a prefix (one cut), or of any stretch (two cuts)."""
    if cuts == 1:
        return 0, 1 + below(rng, size - 1)
    a, b = below(rng, size), below(rng, size)
    return min(a, b), max(a, b) + 1


@compiled
def splice(child: Array, mother: Array, father: Array, rng: Rng, cuts: int) -> None:
    """One-point and two-point crossover: a segment of the mother, and the rest of the father."""
    start, end = _segment(rng, len(child), cuts)
    copy_bytes(child, father, len(child) * child.itemsize)
    copy_bytes(child[start:], mother[start:], (end - start) * child.itemsize)


@compiled
def scatter(child: Array, mother: Array, father: Array, rng: Rng) -> None:
    """Uniform crossover: each gene from either parent."""
    if len(child) >= 64:
        for start in range(0, len(child), 64):  # the last stretch overlaps the one before
            choose_64(child, mother, father, min(start, len(child) - 64), random_word(rng))
        return
    coins = np.int64(random_word(rng))
    for i in range(len(child)):
        hers, his = mother[i], father[i]
        child[i] = hers if (coins >> i) & 1 else his


@compiled
def blend(child: Array, mother: Array, father: Array, rng: Rng, box: Array, bounded: int) -> None:
    """BLX-0.5 (Eshelman and Schaffer, 1993): each gene from between the parents', or near."""
    for i in range(len(child)):
        gene = mother[i] + (2 * uniform(rng) - 0.5) * (father[i] - mother[i])
        child[i] = min(max(gene, box[i, 0]), box[i, 1]) if bounded else gene


@compiled
def order(child: Array, mother: Array, father: Array, rng: Rng, cuts: int, work: Array) -> None:
    """A segment of the mother, and after it the other items in the father's order.

    With two cuts this is the order crossover (Davis, 1985), which reads the father from the second
    cut on. With one cut it is mlrose's, which reads him from the start.
    """
    size = len(child)
    start, end = _segment(rng, size, cuts)
    free, rest = work[0], work[1]
    for item in range(size):
        free[item] = 1
    for item in mother[start:end]:
        free[np.uint32(item)] = 0  # unsigned indices need no test for being negative
    count, offset = np.uint64(0), end if cuts == 2 else 0
    for part in (father[offset:], father[:offset]):
        for item in part:
            rest[count] = item  # always written, since a branch here would be mispredicted
            count += np.uint64(free[np.uint32(item)])
    copy_bytes(child[start:], mother[start:], (end - start) * child.itemsize)
    copy_bytes(child[end:], rest, (size - end) * child.itemsize)
    copy_bytes(child, rest[size - end :], start * child.itemsize)


@compiled
def partially_mapped(child: Array, mother: Array, father: Array, rng: Rng, work: Array) -> None:
    """PMX (Goldberg and Lingle, 1985): swap the father's items until a segment is the mother's."""
    position = work[0]
    for i in range(len(child)):
        child[i] = father[i]
        position[father[i]] = i
    start, end = _segment(rng, len(child), 2)
    for i in range(start, end):
        j, displaced = position[mother[i]], child[i]
        child[j], child[i] = displaced, mother[i]
        position[displaced] = j
