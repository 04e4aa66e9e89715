"""Randomized hill climbing (RHC), with optional restarts.

Russell and Norvig, Artificial Intelligence: A Modern Approach, call it first-choice hill climbing.
"""

from dataclasses import dataclass

from helpers.optimization.algorithm import Algorithm
from helpers.optimization.driver import SearchRun
from helpers.optimization.engines.compiled.compiling import compiled
from helpers.optimization.engines.compiled.kernel import Kernel
from helpers.optimization.search import (
    Search,
    accept,
    converge,
    next_iteration,
    restart,
    try_neighbour,
)
from helpers.optimization.settings import MAX_COUNT, Count, Flag, PositiveCount, check_fields

TRIES_PER_NEIGHBOUR = 3  # after so many, a given neighbour has been seen with probability 95%


@dataclass(frozen=True)
class HillClimbing(Algorithm):
    """Try one random neighbour in each iteration, and move there if it is better.

    With neither `restarts` nor `restart_after`, one climb goes on until the run's limit.

    Args:
        restarts: How often to start again. The run ends when the last climb is stuck. Without it,
            `restart_after` restarts for as long as the run lasts.
        restart_after: A climb is stuck after this many tries in a row that found nothing better.
            The default is three times the number of moves.
        sideways: Also move to a neighbour that is equally good.
        neighbour: The name of the move. The default is the problem's.
    """

    restarts: Count | None = None
    restart_after: PositiveCount | None = None
    sideways: Flag = False
    neighbour: str | None = None

    label = "RHC"

    def __post_init__(self) -> None:
        check_fields(self, HillClimbing)

    def stuck_after(self, moves: int) -> int:
        """How many failures in a row end a climb, where a state has so many moves."""
        return self.restart_after or (TRIES_PER_NEIGHBOUR * moves if self.restarts else MAX_COUNT)

    def kernel(self, run: SearchRun) -> Kernel:
        moves = run.space.size * run.use_moves(self.neighbour).choices
        restarts = MAX_COUNT if self.restarts is None else self.restarts
        run.details["restarts"] = run.search["restarts"]
        return Kernel(_climb, run.search, restarts, self.stuck_after(moves), self.sideways)


@compiled
def _climb(search: Search, restarts: int, stuck_after: int, sideways: int) -> None:
    restart(search)
    failures = 0
    while next_iteration(search):
        if failures >= stuck_after:
            search.restarts += 1
            failures = 0
            restart(search)
            continue
        score = try_neighbour(search)
        failures = 0 if score > search.current else failures + 1
        if score > search.current or (sideways and score == search.current):
            accept(search, score)
        if failures >= stuck_after and search.restarts >= restarts:
            converge(search)
