"""The knapsack problem: variable i says how many of item i are packed."""

from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from helpers.optimization.engines.compiled.compiling import compiled
from helpers.optimization.native.rng import seed_sequence
from helpers.optimization.operators.moves import Move
from helpers.optimization.problem import Problem, Scoring
from helpers.optimization.settings import (
    MAX_SIZE,
    Positive,
    Size,
    Whole,
    checked,
)
from helpers.optimization.spaces import Bits, Integers

Array = np.ndarray
SOLVED_UP_TO = 1000  # items
SOLVER_SECONDS = 10


class Knapsack(Problem):
    """Maximize the value packed, with up to `copies` of each item. Too heavy a load scores 0."""

    def __init__(
        self, weights: ArrayLike, values: ArrayLike, capacity: float, copies: int = 1
    ) -> None:
        self.weights, self.values = np.array(weights, float), np.array(values, float)
        if self.weights.ndim != 1 or self.weights.shape != self.values.shape:
            raise ValueError("weights and values must be lists of the same length")
        for name, numbers in [("weights", self.weights), ("values", self.values)]:
            if not np.all(np.isfinite(numbers) & (numbers > 0)):
                raise ValueError(f"{name} must all be finite and above 0")
        self.capacity = checked("capacity", capacity, Positive)
        self.copies = checked("copies", copies, Whole, 1, MAX_SIZE - 1)
        size = len(self.weights)
        self.space = Bits(size) if self.copies == 1 else Integers(size, self.copies + 1)

    @classmethod
    def random(cls, size: int, seed: int = 0) -> Self:
        """Weights and values from 1 to 100, and room for half of the total weight."""
        rng = np.random.default_rng(seed_sequence(seed))
        weights, values = rng.integers(1, 101, (2, checked("size", size, Size)))
        return cls(weights, values, np.ceil(weights.sum() / 2))

    @classmethod
    def generate(cls, size: int, seed: int, threshold: int | None) -> Self:
        return cls.random(size, seed)

    @cached_property
    def optimum(self) -> float | None:  # type: ignore[override]
        from helpers.optimization.exact import best_packing  # scipy's solver is slow to import

        if self.size > SOLVED_UP_TO:
            return None
        packing = best_packing(
            self.weights, self.values, self.capacity, self.copies, SOLVER_SECONDS
        )
        return None if packing is None else self.fitness(packing)

    def scoring(self) -> Scoring:
        # The weight and value of any state, and of the current one.
        loads, numbers = (np.zeros(2), np.zeros(2)), np.stack([self.weights, self.values])
        if np.any(numbers % 1) or numbers.sum() * self.copies >= 2**53:
            # Running totals would gather rounding errors.
            return Scoring(_fitness, (*numbers, self.capacity, *loads))
        data = (*numbers.astype(np.int64), self.capacity, *loads)  # integers add up in SIMD lanes
        return Scoring(_fitness, data, _score_move, remember=_remember, keep_move=_keep_move)

    def mlrose_fitness(self, mlrose: Any) -> Any:
        fitness = mlrose.Knapsack(self.weights, self.values)
        fitness._w = self.capacity  # its constructor takes only a share of the total, rounded up
        return fitness


@compiled
def _fitness(
    counts: Array, weights: Array, values: Array, capacity: float, load: Array, current: Array
) -> float:
    weight = value = 0
    for item in range(len(counts)):
        weight += counts[item] * weights[item]
        value += counts[item] * values[item]
    load[0], load[1] = weight, value
    return value if weight <= capacity else 0.0


@compiled
def _remember(
    counts: Array, weights: Array, values: Array, capacity: float, load: Array, current: Array
) -> None:
    _fitness(counts, weights, values, capacity, current, current)


@compiled
def _score_move(counts: Array, move: Move, *data: Any) -> float:
    weights, values, capacity, load, current = data
    load[0] = current[0] + (move.new - move.old) * weights[move.first]
    load[1] = current[1] + (move.new - move.old) * values[move.first]
    return load[1] if load[0] <= capacity else 0.0


@compiled
def _keep_move(counts: Array, move: Move, *data: Any) -> None:
    _, _, _, load, current = data
    current[0], current[1] = load[0], load[1]
