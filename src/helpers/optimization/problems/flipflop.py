"""FlipFlop: a string of bits should alternate."""

from typing import Any

import numpy as np

from helpers.optimization.engines.compiled.compiling import compiled
from helpers.optimization.engines.compiled.words import count_ones, word_at
from helpers.optimization.operators.moves import Move
from helpers.optimization.problem import Problem, Scoring
from helpers.optimization.spaces import Bits


class FlipFlop(Problem):
    """Maximize the number of neighbouring bits that differ."""

    def __init__(self, size: int) -> None:
        self.space = Bits(size)

    @property
    def optimum(self) -> float:
        return self.size - 1.0

    def scoring(self) -> Scoring:
        return Scoring(_fitness, score_move=_score_move)

    def mlrose_fitness(self, mlrose: Any) -> Any:
        return mlrose.FlipFlop()


@compiled
def _fitness(bits: np.ndarray) -> int:
    changes = 0
    for start in range(0, len(bits) - 1, 64):
        changes += count_ones(word_at(bits, start) ^ word_at(bits, start + 1))
    if (len(bits) - 1) % 64:  # the last bit was compared with the padding
        changes -= bits[-1]
    return changes


@compiled
def _score_move(bits: np.ndarray, move: Move) -> float:
    i, gain = move.first, 0
    if i > 0:
        gain += 1 - 2 * (bits[i - 1] ^ bits[i])
    if i + 1 < len(bits):
        gain += 1 - 2 * (bits[i + 1] ^ bits[i])
    return move.fitness + gain * abs(move.new - move.old)
