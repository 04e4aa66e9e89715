"""ContinuousPeaks: FourPeaks with runs that may lie anywhere.

Baluja and Davies, "Using optimal dependency-trees for combinatorial optimization", ICML 1997.
"""

from typing import Any

import numpy as np

from helpers.optimization.engines.compiled.compiling import compiled
from helpers.optimization.problem import Scoring
from helpers.optimization.problems._peaks import Peaks, peak


class ContinuousPeaks(Peaks):
    """Maximize the longest run, plus `size` if runs of ones and of zeros exceed `threshold`."""

    def scoring(self) -> Scoring:
        return Scoring(_fitness, (self.threshold,))

    def mlrose_fitness(self, mlrose: Any) -> Any:
        return mlrose.ContinuousPeaks(self.threshold_share)


@compiled
def _fitness(bits: np.ndarray, threshold: int) -> int:
    ones = zeros = most_ones = most_zeros = 0
    for i in range(len(bits)):
        mask = -int(bits[i] == 1)
        ones, zeros = (ones + 1) & mask, (zeros + 1) & ~mask
        most_ones, most_zeros = max(most_ones, ones), max(most_zeros, zeros)
    return peak(most_ones, most_zeros, len(bits), threshold)
