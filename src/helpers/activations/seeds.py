"""Seeds that come from what a piece of work is, never from where or when it runs."""

import hashlib
import random
from collections.abc import Iterator
from contextlib import contextmanager


def seed_of(*identity: int | str) -> int:
    return int.from_bytes(hashlib.sha256(repr(identity).encode()).digest()[:6])


@contextmanager
def seeded_random(seed: int) -> Iterator[None]:
    """Seed Python's global generator, which DEAP draws from, and put it back afterwards."""
    state = random.getstate()
    random.seed(seed)
    try:
        yield
    finally:
        random.setstate(state)
