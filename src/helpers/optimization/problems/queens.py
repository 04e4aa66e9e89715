"""N queens: variable i is the row of the queen in column i."""

from typing import Any

import numpy as np

from helpers.optimization.engines.compiled.compiling import compiled
from helpers.optimization.operators.moves import Move
from helpers.optimization.problem import Problem, Scoring
from helpers.optimization.settings import MAX_SIZE, Whole, checked
from helpers.optimization.spaces import Integers

Array = np.ndarray


class Queens(Problem):
    """Minimize the conflicts, counted as in mlrose-hiive.

    Each pair of queens on a diagonal is one, and so is each queen in a row after the first.
    """

    maximize = False

    def __init__(self, size: int) -> None:
        self.space = Integers(checked("size", size, Whole, 2, MAX_SIZE), size)

    @property
    def optimum(self) -> float:
        return 1.0 if self.size < 4 else 0.0

    def scoring(self) -> Scoring:
        # The queens on each row and diagonal: of any state, and of the current one.
        data = tuple(np.zeros((2, 3, 2 * self.size), np.int32))
        return Scoring(_fitness, data, _score_move, remember=_remember, keep_move=_keep_move)

    def mlrose_fitness(self, mlrose: Any) -> Any:
        return mlrose.Queens()


@compiled
def _conflicts(lines: Array, column: int, row: int, own: int) -> int:
    """What a queen there adds. `own` is 1 if the lines count that queen already."""
    diagonals = lines[1, row + column] + lines[2, row - column + lines.shape[1] // 2] - 2 * own
    return (lines[0, row] > own) + diagonals


@compiled
def _place(lines: Array, column: int, row: int, change: int) -> None:
    lines[0, row] += change
    lines[1, row + column] += change
    lines[2, row - column + lines.shape[1] // 2] += change


@compiled
def _fitness(rows: Array, lines: Array, current: Array) -> int:
    for direction in range(3):
        for line in range(lines.shape[1]):
            lines[direction, line] = 0
    conflicts = 0
    for column in range(len(rows)):
        conflicts += _conflicts(lines, column, np.int64(rows[column]), 0)
        _place(lines, column, np.int64(rows[column]), 1)
    return conflicts


@compiled
def _remember(rows: Array, lines: Array, current: Array) -> None:
    _fitness(rows, current, current)


@compiled
def _score_move(rows: Array, move: Move, lines: Array, current: Array) -> float:
    if move.new == move.old:
        return move.fitness
    gained = _conflicts(current, move.first, int(move.new), 0)
    return move.fitness + gained - _conflicts(current, move.first, int(move.old), 1)


@compiled
def _keep_move(rows: Array, move: Move, lines: Array, current: Array) -> None:
    _place(current, move.first, int(move.old), -1)
    _place(current, move.first, int(move.new), 1)
