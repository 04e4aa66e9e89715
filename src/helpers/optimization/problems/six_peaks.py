"""SixPeaks: FourPeaks together with its mirror image.

De Bonet, Isbell and Viola, "MIMIC: Finding optima by estimating probability densities", NIPS 1996.
"""

import numpy as np

from helpers.optimization.engines.compiled.compiling import compiled
from helpers.optimization.engines.compiled.words import run_after, run_before
from helpers.optimization.problem import Scoring
from helpers.optimization.problems._peaks import Peaks, peak


class SixPeaks(Peaks):
    """Maximize the longer of the leading and trailing runs, of either bit.

    The bonus of `size` needs runs of different bits that both exceed `threshold`. mlrose-hiive
    counts only leading ones and trailing zeros, so it scores the mirror image lower.
    """

    def scoring(self) -> Scoring:
        return Scoring(_fitness, (self.threshold,))


@compiled
def _fitness(bits: np.ndarray, threshold: int) -> int:
    size, first, last = len(bits), np.int64(bits[0]), np.int64(bits[-1])
    head, tail = run_after(bits, 0, first), size - run_before(bits, size, last)
    return peak(head, tail, size, threshold) if first != last else max(head, tail)
