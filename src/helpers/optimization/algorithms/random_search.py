"""Random search: the floor that every other algorithm should clear.

Brooks, "A discussion of random methods for seeking maxima", Operations Research 6(2), 1958.
"""

from dataclasses import dataclass

from helpers.optimization.algorithm import Algorithm
from helpers.optimization.driver import SearchRun
from helpers.optimization.engines.compiled.compiling import compiled
from helpers.optimization.engines.compiled.kernel import Kernel
from helpers.optimization.search import Search, next_iteration, restart


@dataclass(frozen=True)
class RandomSearch(Algorithm):
    """Draw a new state at random in each iteration."""

    label = "Random search"

    def kernel(self, run: SearchRun) -> Kernel:
        return Kernel(_sample, run.search)


@compiled
def _sample(search: Search) -> None:
    restart(search)
    while next_iteration(search):
        restart(search)
