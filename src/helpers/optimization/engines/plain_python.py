"""The driver's steps for a loop that runs in Python, such as mlrose-hiive's or backpropagation."""

import numpy as np

from helpers.optimization.driver import SearchRun
from helpers.optimization.engines.compiled.compiling import compiled
from helpers.optimization.engines.compiled.kernel import Kernel
from helpers.optimization.search import Search, converge, count_evaluation, next_iteration


class Stepper:
    """Keeps a Python loop's budget, count and history, in the same way as a compiled one's."""

    def __init__(self, run: SearchRun) -> None:
        self._run, self._state, self._fitness = run, run.space.empty(), np.zeros(1)
        self._count = Kernel(_count, run.search, self._state, self._fitness)
        self._next = Kernel(_next, run.search, self._fitness, False)
        self._last = Kernel(_next, run.search, self._fitness, True)

    def count(self, state: np.ndarray, fitness: float) -> bool:
        """Count an evaluation, and say whether another may follow."""
        self._state[:], self._fitness[0] = state, fitness
        return bool(self._count())

    def next_iteration(self, state: np.ndarray, fitness: float, converged: bool = False) -> bool:
        """End an iteration on this state, and say whether another has begun."""
        self._run.state[:], self._fitness[0] = state, fitness
        return bool(self._last() if converged else self._next())


@compiled
def _count(search: Search, state: np.ndarray, fitness: np.ndarray) -> bool:
    count_evaluation(search, fitness[0], np.int64(state.ctypes.data), 0)
    return not search.stop


@compiled
def _next(search: Search, fitness: np.ndarray, converged: int) -> bool:
    search.current = search.sign * fitness[0]
    if converged:
        converge(search)
    return next_iteration(search)
