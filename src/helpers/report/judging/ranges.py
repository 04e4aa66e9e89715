"""The values that a claim allows, and what an interval says about them."""

import math
from dataclasses import dataclass

from scipy import stats

from helpers.statistics import TAIL, Estimate

from .verdict import Verdict

LOOSE_FACTOR = 2


@dataclass(frozen=True)
class Range:
    """The values above `low`, up to `high`."""

    low: float = -math.inf
    high: float = math.inf

    def judge(self, estimate: Estimate) -> Verdict:
        """Holds if the whole interval lies in the range, and fails if none of it does."""
        if estimate.high <= self.low or estimate.low > self.high:
            return Verdict.FAILS
        bounded = math.isfinite(estimate.low) or math.isfinite(estimate.high)
        inside = self.low < estimate.low or self.low == -math.inf
        if bounded and inside and estimate.high <= self.high:
            return Verdict.HOLDS
        return Verdict.UNDECIDED


def above(value: float) -> Range:
    return Range(low=value)


def around(value: float, margin: float) -> Range:
    return Range(value - margin, value + margin)


def loosely(ratio: float) -> Range:
    """What "a tenth" or "100 times" allows."""
    return Range(ratio / LOOSE_FACTOR, ratio * LOOSE_FACTOR)


def sampling_margin(share: float, rows: int) -> float:
    """How far one measured share of so many rows may lie from the true one.

    Example:
        >>> round(sampling_margin(0.9, 920), 3)
        0.019
    """
    return float(stats.norm.ppf(1 - TAIL) * math.sqrt(share * (1 - share) / rows))
