"""What FourPeaks, SixPeaks and ContinuousPeaks share."""

from typing import Self

from helpers.optimization.engines.compiled.compiling import compiled
from helpers.optimization.problem import Problem
from helpers.optimization.settings import Whole, checked
from helpers.optimization.spaces import Bits


class Peaks(Problem):
    """The longer of two runs of bits, plus `size` if both are longer than `threshold`."""

    def __init__(self, size: int, threshold: int | None = None) -> None:
        self.space = Bits(size)
        given = self.size // 5 if threshold is None else threshold
        self.threshold = checked("threshold", given, Whole, 0, self.size)

    @classmethod
    def generate(cls, size: int, seed: int, threshold: int | None) -> Self:
        return cls(size, threshold)

    @property
    def optimum(self) -> float:
        both_fit = 2 * (self.threshold + 1) <= self.size
        return float(2 * self.size - self.threshold - 1 if both_fit else self.size)

    @property
    def threshold_share(self) -> float:
        """What mlrose rounds up to `threshold`. Given 7 / 100 itself, it would arrive at 8."""
        return max(self.threshold - 0.5, 0) / self.size

    def __repr__(self) -> str:
        return f"{self.name}({self.size}, threshold={self.threshold})"


@compiled
def peak(one_run: int, other_run: int, size: int, threshold: int) -> int:
    return max(one_run, other_run) + (size if min(one_run, other_run) > threshold else 0)
