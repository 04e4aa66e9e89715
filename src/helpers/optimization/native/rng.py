"""Random numbers: SplitMix64 (Steele, Lea and Flood, 2014).

The n-th number is a hash of n, so a loop can reserve many at once and draw them in SIMD lanes.
"""

import math
import secrets
from typing import Any

import numpy as np

from helpers.optimization.engines.compiled.compiling import compiled
from helpers.optimization.engines.compiled.words import scale_down
from helpers.optimization.settings import Whole, checked

RNG = np.dtype([("counter", np.uint64)], align=True)
Rng = Any  # a record of that type
Seed = int | tuple[int, ...]
GOLDEN = np.uint64(0x9E3779B97F4A7C15)


def seed_or_fresh(seed: Seed | None) -> Seed:
    return secrets.randbits(32) if seed is None else seed


def seed_sequence(seed: Seed) -> np.random.SeedSequence:
    parts = seed if isinstance(seed, tuple | list) else (seed,)
    entropy = [checked("seed", part, Whole, 0, 2**128) for part in parts]
    return np.random.SeedSequence([len(entropy), *entropy])


@compiled
def reserve(rng: Rng, count: int) -> Any:
    """Set aside `count` numbers, to be read with `reserved`."""
    start = rng.counter
    rng.counter = start + GOLDEN * np.uint64(count)
    return start


@compiled
def reserved(start: Any, index: int) -> Any:
    """64 random bits."""
    z = start + GOLDEN * np.uint64(index)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


@compiled
def random_word(rng: Rng) -> Any:
    return reserved(reserve(rng, 1), 0)


@compiled
def uniform(rng: Rng) -> float:
    """A number in [0, 1)."""
    return np.int64(random_word(rng) >> np.uint64(11)) * 2.0**-53  # type: ignore[return-value]


@compiled
def below(rng: Rng, count: int) -> int:
    """A whole number in [0, count)."""
    return scale_down(random_word(rng), count)


@compiled
def normal(rng: Rng) -> float:
    """A standard normal number, by Box and Muller's method."""
    return math.sqrt(-2 * math.log(1 - uniform(rng))) * math.cos(2 * math.pi * uniform(rng))


@compiled
def shuffled(order: np.ndarray, rng: Rng) -> None:
    """Fill `order` with a random permutation."""
    for i in range(len(order)):
        j = below(rng, i + 1)
        order[i] = order[j]
        order[j] = i
