"""FourPeaks: two broad local optima hide two narrow global ones.

Baluja and Caruana, "Removing the genetics from the standard genetic algorithm", ICML 1995.
"""

from typing import Any

import numpy as np

from helpers.optimization.engines.compiled.compiling import compiled
from helpers.optimization.engines.compiled.words import run_after, run_before
from helpers.optimization.operators.moves import Move
from helpers.optimization.problem import Scoring
from helpers.optimization.problems._peaks import Peaks, peak

Array = np.ndarray


class FourPeaks(Peaks):
    """Maximize max(leading ones, trailing zeros), plus `size` if both exceed `threshold`."""

    def scoring(self) -> Scoring:
        # Where the ones end and the zeros start: now, and after the move that was scored last.
        edges = np.zeros(4, np.int64)
        data = (self.threshold, edges)
        return Scoring(_fitness, data, _score_move, remember=_remember, keep_move=_keep_move)

    def mlrose_fitness(self, mlrose: Any) -> Any:
        return mlrose.FourPeaks(self.threshold_share)


@compiled
def _fitness(bits: Array, threshold: int, edges: Array) -> int:
    size = len(bits)
    return peak(run_after(bits, 0, 1), size - run_before(bits, size, 0), size, threshold)


@compiled
def _remember(bits: Array, threshold: int, edges: Array) -> None:
    edges[0], edges[1] = run_after(bits, 0, 1), run_before(bits, len(bits), 0)


@compiled
def _score_move(bits: Array, move: Move, threshold: int, edges: Array) -> int:
    i, one = move.first, int(move.new)
    # A 0 cuts the ones short, and a 1 the zeros. Written as arithmetic, since a branch would guess.
    head, tail = min(edges[0], i + one * len(bits)), max(edges[1], one * (i + 1))
    if i == edges[0] and one:
        head = run_after(bits, i + 1, 1)
    if i == edges[1] - 1 and not one:
        tail = run_before(bits, i, 0)
    edges[2], edges[3] = head, tail
    return peak(head, len(bits) - tail, len(bits), threshold)


@compiled
def _keep_move(bits: Array, move: Move, threshold: int, edges: Array) -> None:
    edges[0], edges[1] = edges[2], edges[3]
