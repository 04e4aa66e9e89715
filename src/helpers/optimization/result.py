"""What a search found, and how it got there."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from helpers.optimization.native.rng import Seed
from helpers.optimization.search import HISTORY_COLUMNS
from helpers.optimization.settings import one_of

if TYPE_CHECKING:
    import pandas as pd


class Checkpoints(NamedTuple):
    """Each has an entry for each checkpoint."""

    points: np.ndarray
    rows: np.ndarray  # of the history
    best_states: np.ndarray
    states: np.ndarray


class Progress(NamedTuple):
    """Where a search stands at the end of an iteration: what a `callback` gets."""

    iteration: int
    evaluations: int
    seconds: float
    best_fitness: float
    best_state: np.ndarray
    fitness: float
    state: np.ndarray


@dataclass(eq=False, repr=False)
class Result:
    """The outcome of `optimize`. Every fitness is in the problem's own units."""

    best_state: np.ndarray
    state: np.ndarray  # where the search stood at the end
    stopped: str  # budget, iterations, target, patience, seconds, callback or converged
    seconds: float  # without compilation
    seed: Seed  # with which the run repeats
    maximize: bool
    rows: np.ndarray  # the history, as an array
    saved: Checkpoints
    details: dict[str, Any] = field(default_factory=dict)
    thinned_from: int | None = None  # the first evaluation whose new best has no row of its own
    replay: Callable[..., Result] | None = None  # runs a thinned search again, up to a target

    def _column(self, name: str) -> np.ndarray:
        return self.rows[:, HISTORY_COLUMNS.index(name)]

    @property
    def best_fitness(self) -> float:
        return float(self._column("best_fitness")[-1])

    @property
    def fitness(self) -> float:
        """The fitness of `state`."""
        return float(self._column("fitness")[-1])

    @property
    def evaluations(self) -> int:
        return int(self._column("evaluations")[-1])

    @property
    def iterations(self) -> int:
        return int(self._column("iteration")[-1])

    @cached_property
    def history(self) -> pd.DataFrame:
        """A row for each new best, each checkpoint, each 2% more evaluations, and the end."""
        return _table(self.rows)

    @cached_property
    def checkpoints(self) -> pd.DataFrame:
        """The history's row and both states at each checkpoint; past the end, the final ones."""
        table = _table(self.saved.rows)
        table.insert(0, "checkpoint", self.saved.points)
        table["best_state"], table["state"] = list(self.saved.best_states), list(self.saved.states)
        return table

    def best_at(self, points: ArrayLike, by: str = "evaluations") -> np.ndarray:
        """The best fitness after so many evaluations, iterations or seconds. NaN before any."""
        axis = self._column(one_of("by", by, HISTORY_COLUMNS[:3]))
        rows = np.searchsorted(axis, points, side="right") - 1
        return np.where(rows >= 0, self._column("best_fitness")[rows], np.nan)

    def evaluations_to(self, targets: ArrayLike) -> np.ndarray:
        """How many evaluations it took to reach each fitness, exactly. Infinite if it never did."""
        sign, wanted = 1 if self.maximize else -1, np.asarray(targets, float)
        rows = np.searchsorted(sign * self._column("best_fitness"), sign * wanted)
        counts = np.array(np.append(self._column("evaluations"), np.inf)[rows])
        if self.replay and self.thinned_from:
            late = np.isfinite(counts) & (counts >= self.thinned_from)
            counts[late] = [self.replay(target=target).evaluations for target in wanted[late]]
        return counts

    def __repr__(self) -> str:
        return (
            f"Result(best_fitness={self.best_fitness:g}, evaluations={self.evaluations}, "
            f"iterations={self.iterations}, stopped={self.stopped!r})"
        )


def _table(rows: np.ndarray) -> pd.DataFrame:
    import pandas as pd  # slow to import, and many runs never ask for a table

    columns = dict(zip(HISTORY_COLUMNS, rows.T, strict=True))
    counts = {name: columns[name].astype(np.int64) for name in HISTORY_COLUMNS[:2]}
    return pd.DataFrame(columns | counts, copy=False)
