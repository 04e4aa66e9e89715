"""OneMax: the simplest problem, with no local optimum."""

from typing import Any

import numpy as np

from helpers.optimization.engines.compiled.compiling import compiled
from helpers.optimization.engines.compiled.words import count_ones, word_at
from helpers.optimization.operators.moves import Move
from helpers.optimization.problem import Problem, Scoring
from helpers.optimization.spaces import Bits


class OneMax(Problem):
    """Maximize the number of ones."""

    def __init__(self, size: int) -> None:
        self.space = Bits(size)

    @property
    def optimum(self) -> float:
        return float(self.size)

    def scoring(self) -> Scoring:
        return Scoring(_fitness, score_move=_score_move)

    def mlrose_fitness(self, mlrose: Any) -> Any:
        return mlrose.OneMax()


@compiled
def _fitness(bits: np.ndarray) -> int:
    ones = 0
    for start in range(0, len(bits), 64):
        ones += count_ones(word_at(bits, start))
    return ones


@compiled
def _score_move(bits: np.ndarray, move: Move) -> float:
    return move.fitness + move.new - move.old
