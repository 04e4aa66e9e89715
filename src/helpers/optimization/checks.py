"""The limits of the optimizers, and checks that refuse a bad setting by its name."""

import math
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

MAX_SIZE = 1_000_000  # variables in a state
MAX_MIMIC_SIZE = 20_000  # each iteration compares every pair of variables
MAX_REAL = 1e50  # the range of real variables; MIMIC takes their fourth powers
MAX_POPULATION = 1_000_000
MAX_GENES = 100_000_000  # population times size, and checkpoints times size
MAX_COUNT = 2**61  # evaluations and iterations; sums of two still fit in 64 bits


def whole(name: str, value: Any, low: int, high: int = MAX_COUNT) -> int:
    """Return `value` as an int, if it is a whole number from `low` to `high`. 1e6 is one."""
    is_whole = isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())
    if not is_whole or isinstance(value, bool) or not low <= value <= high:
        fits = high == MAX_COUNT and not (is_whole and value > high)
        span = f"of at least {low:,}" if fits else f"from {low:,} to {high:,}"
        raise ValueError(f"{name} must be a whole number {span}, not {value!r}")
    return int(value)


def real(name: str, value: Any, low: float = -math.inf, high: float = math.inf) -> float:
    """Return `value` as a float, if it is a finite number from `low` to `high`."""
    if not isinstance(value, Real) or not math.isfinite(value) or not low <= float(value) <= high:
        span = f" from {low:g} to {high:g}" if high < math.inf else f" of at least {low:g}"
        raise ValueError(
            f"{name} must be a finite number{span if low > -math.inf else ''}, not {value!r}"
        )
    return float(value)


def positive(name: str, value: Any) -> float:
    if real(name, value) <= 0:
        raise ValueError(f"{name} must be above 0, not {value!r}")
    return float(value)


def flag(name: str, value: Any) -> bool:
    """Refuse texts such as "false", which Python would take for true."""
    if value not in (True, False):
        raise ValueError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def one_of(name: str, value: Any, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(choices)}; not {value!r}")
    return value


def genes(name: str, count: int, size: int) -> None:
    """Refuse to hold `count` states of `size` variables, if that takes too much memory."""
    if count * size > MAX_GENES:
        raise ValueError(
            f"{name} times the problem's size is {count:,} x {size:,}; the limit is {MAX_GENES:,}"
        )
