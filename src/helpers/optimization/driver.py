"""The Python half of the driver: it sets a run up for compiled code and collects the result."""

import math
from collections.abc import Callable, Collection
from functools import lru_cache
from itertools import chain
from time import perf_counter
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from helpers.optimization.engines.compiled.kernel import Kernel
from helpers.optimization.native.rng import Seed, seed_or_fresh, seed_sequence
from helpers.optimization.operators.moves import Neighbourhood, toggle
from helpers.optimization.problem import Problem
from helpers.optimization.result import Checkpoints, Progress, Result
from helpers.optimization.search import (
    FAILED,
    HISTORY_COLUMNS,
    SEARCH,
    STOPS,
    record_evaluation,
    record_iteration,
)
from helpers.optimization.settings import (
    MAX_COUNT,
    Count,
    Positive,
    PositiveCount,
    Real,
    Whole,
    check_product,
    checked,
    one_of,
)

IMPROVEMENT_ROWS = 1_000_000  # 48 MB of history; later improvements are found by replaying
ROUTINE_ROWS = 2_500  # more than the longest run needs at their spacing
MAX_CHECKPOINTS = 100_000
CHECKPOINT_KINDS = {
    "iterations": ("iteration_checkpoint", Count),
    "evaluations": ("evaluation_checkpoint", PositiveCount),
}


class SearchRun:
    """One search of one problem: its limits, its random numbers and its memory."""

    def __init__(
        self,
        problem: Problem,
        *,
        budget: int | None = None,
        iterations: int | None = None,
        target: float | None = None,
        patience: int | None = None,
        seconds: float | None = None,
        callback: Callable[[Progress], Any] | None = None,
        seed: Seed | None = None,
        start: ArrayLike | None = None,
        checkpoints: Collection[int] = (),
        checkpoint_by: str = "iterations",
    ) -> None:
        if not (callback is None or callable(callback)):
            raise ValueError(f"callback must be a function of one argument, not {callback!r:.80}")
        self.problem, self.space = problem, problem.space
        self.details: dict[str, Any] = {}  # arrays that the algorithm fills, for the result
        self.search = search = np.zeros((), SEARCH)
        self.rng, self.move = search["rng"], search["move"]
        self.seed = seed_or_fresh(seed)
        self.rng["counter"] = seed_sequence(self.seed).generate_state(1, np.uint64)[0]
        self._bound: dict[str, Kernel] = {}

        limits = {"budget": budget, "iterations": iterations, "patience": patience}
        for name, limit in limits.items():
            unit = Count if name == "iterations" else PositiveCount
            search[name] = MAX_COUNT if limit is None else checked(name, limit, unit)
        search["seconds"] = math.inf if seconds is None else checked("seconds", seconds, Positive)
        search["max_attempts"] = MAX_COUNT
        self.is_limited = any(x is not None for x in (budget, iterations, patience, seconds))
        self._callback, self._report = callback, self._report_progress
        search["callback"] = id(self._report) if callback else 0
        search["sign"] = sign = 1 if problem.maximize else -1
        search["target"] = math.nan if target is None else sign * checked("target", target, Real)
        search["best"] = search["current"] = search["record"] = -math.inf
        search["temperature"] = math.nan
        search["poll_step"] = 1
        search["improvement_rows"] = IMPROVEMENT_ROWS

        self.state, self.best_state = self.space.empty(), self.space.empty()
        start = problem.start if start is None else start
        given: Any = [] if start is None else start if np.ndim(start) == 2 else [start]
        self.starts = np.array([self.space.checked(state) for state in given])
        search["size"], search["state_bytes"] = self.space.size, self.state.nbytes
        search["state"], search["best_state"] = self.state.ctypes.data, self.best_state.ctypes.data
        search["start"], search["starts_left"] = self.starts.ctypes.data, len(self.starts)

        one_of("checkpoint_by", checkpoint_by, CHECKPOINT_KINDS)
        due = _sorted_checkpoints(checkpoints, checkpoint_by, self.space.size)
        saved_states = np.empty((2, len(due) - 1, self.state.nbytes), np.uint8)
        self._saved = (due, np.empty((len(due) - 1, len(HISTORY_COLUMNS))), saved_states)
        search["iteration_checkpoint"] = search["evaluation_checkpoint"] = MAX_COUNT
        search[CHECKPOINT_KINDS[checkpoint_by][0]] = due[0]

        rows = min(int(search["budget"]), IMPROVEMENT_ROWS) + ROUTINE_ROWS + len(due)
        self._history = np.empty((rows, len(HISTORY_COLUMNS)))
        self._started = 0.0
        recording = (search, self._history, self._seconds, self._saved)
        self._scoring = scoring = problem.scoring()
        self.fitness = Kernel(scoring.fitness, self.state, *scoring.data)
        self._repair = scoring.repair and Kernel(scoring.repair, self.state, *scoring.data)
        self._populations: list[np.ndarray] = []
        self.bind(
            fitness=self.fitness,
            randomize=self.space.randomizer(self.rng),
            record_evaluation=Kernel(record_evaluation, *recording),
            record_iteration=Kernel(record_iteration, *recording),
        )

    def bind(self, **kernels: Kernel) -> None:
        """Give kernels to the compiled half, under the names by which it calls them."""
        self._bound.update(kernels)
        for name, kernel in kernels.items():
            self.search[name] = kernel.address

    def limit(self, name: str, most: int | None) -> None:
        """Add an algorithm's own limit on "iterations" or "max_attempts"."""
        if most is not None:
            self.search[name], self.is_limited = min(self.search[name], most), True

    def use_moves(
        self, name: str | None = None, setting: str = "neighbour", scored: bool = True
    ) -> Neighbourhood:
        """Choose the neighbourhood of `try_neighbour` or, with `scored=False`, of `mutate`."""
        moves: Neighbourhood = operator_named(setting, name, self.problem.neighbourhoods())
        self.search["choices"], self.move["kind"] = moves.choices, moves.kind
        self.bind(
            propose=Kernel(moves.propose, self.state, self.move, self.rng, *moves.data),
            toggle=Kernel(toggle, self.state, self.move),
        )
        scoring = self._scoring
        if scored and scoring.score_move and moves.kind in scoring.scored_moves:
            self.bind(score_move=Kernel(scoring.score_move, self.state, self.move, *scoring.data))
            if scoring.remember:
                self.bind(remember=Kernel(scoring.remember, self.state, *scoring.data))
            if scoring.keep_move:
                self.bind(keep_move=Kernel(scoring.keep_move, self.state, self.move, *scoring.data))
        return moves

    def use_reciprocal(self, reciprocal: bool) -> None:
        """Let `scaled_score` give one over the cost."""
        if reciprocal and self.problem.maximize:
            raise ValueError(f"reciprocal is for costs, but {self.problem.name} is maximized")
        self.search["reciprocal"] = reciprocal

    def states(self, count: int, setting: str = "population") -> np.ndarray:
        """Room for `count` states, as rows of bytes, so that one compilation serves all spaces."""
        check_product(f"{setting} times the problem's size", count, self.space.size)
        self._populations.append(np.zeros((count, self.state.nbytes), np.uint8))
        return self._populations[-1]

    def execute(self, loop: Any) -> Result:
        """Call the search loop, and collect what it found."""
        self._started = perf_counter()
        try:
            if not (self.is_limited or self._callback):
                raise ValueError(
                    "give a budget, iterations, patience or seconds, or the run might never end"
                )
            loop()
            return self._result(self._seconds())
        finally:
            self._bound.clear()  # they refer back to this run, which would keep its memory
            del self._report

    def _seconds(self) -> float:
        return perf_counter() - self._started

    def _public(self, state: np.ndarray) -> np.ndarray:
        if self._repair:
            self._repair(state := state.copy())
        return state.astype(self.space.public_dtype)

    def _report_progress(self) -> float:
        assert self._callback
        search, sign = self.search, float(self.search["sign"])
        spent = int(search["iteration"]), int(search["evaluations"]), self._seconds()
        best = sign * float(search["best"]), self._public(self.best_state)
        current = sign * float(search["current"]), self._public(self.state)
        return float(bool(self._callback(Progress(*spent, *best, *current))))

    def _checkpoints(self) -> Checkpoints:
        """Those that the run did not reach hold its end."""
        (due, rows, stored), search = self._saved, self.search
        states, reached = stored.view(self.space.dtype), int(search["checkpoints_saved"])
        if reached < len(rows):
            rows[reached:], states[:, reached:] = self._history[search["rows"] - 1], self.best_state
            if search["current"] > -math.inf:
                states[1, reached:] = self.state
        for state in chain(*states) if self._repair else ():
            self._repair(state)
        return Checkpoints(
            due[:-1].copy(), rows, *states.astype(self.space.public_dtype, copy=False)
        )

    def _result(self, seconds: float) -> Result:
        search, best_state = self.search, self._public(self.best_state)
        if search["stop"] == FAILED:
            raise ValueError(f"the fitness {self.problem.name} is NaN for the state {best_state}")
        if not search["stop"]:
            raise ValueError("the algorithm returned early: loop until next_iteration is False")
        if search["reciprocal"] and search["best"] > 0:
            raise ValueError(f"reciprocal needs costs of 0 or more, not {-search['best']:g}")
        for member in chain(*self._populations) if self._repair else ():
            self._repair(member)
        return Result(
            best_state=best_state,
            state=self._public(self.state),
            stopped=STOPS.split()[search["stop"]],
            seconds=seconds,
            seed=self.seed,
            maximize=self.problem.maximize,
            rows=self._history[: search["rows"]].copy(),
            saved=self._checkpoints(),
            details={name: _plain(value) for name, value in self.details.items()},
            thinned_from=int(search["thinned_from"]) or None,
        )


def _plain(detail: Any) -> Any:
    """A Python number, or an array of 64-bit numbers."""
    array = np.asarray(detail)
    return array.astype(np.result_type(array, np.int64), copy=False) if array.ndim else array.item()


def operator_named(setting: str, name: str | None, operators: dict[str, Any]) -> Any:
    """The operator of that name, or else the first."""
    return operators[next(iter(operators)) if name is None else one_of(setting, name, operators)]


def _sorted_checkpoints(checkpoints: Collection[int], by: str, size: int) -> np.ndarray:
    """The distinct checkpoints in order, and after them one that is never reached."""
    if not isinstance(checkpoints, Collection):
        raise ValueError(f"checkpoints must be a list of whole numbers, not {checkpoints!r}")
    if len(checkpoints) > MAX_CHECKPOINTS:
        checked("the number of checkpoints", len(checkpoints), Whole, 0, MAX_CHECKPOINTS)
    # A sweep gives the same plain numbers to each of its runs.
    read = _in_order if all(type(point) is int for point in checkpoints) else _in_order.__wrapped__
    due = read(tuple(checkpoints), by)
    check_product("the number of checkpoints times the problem's size", len(due) - 1, size)
    return due


@lru_cache(maxsize=8)
def _in_order(checkpoints: tuple[Any, ...], by: str) -> np.ndarray:
    due = {checked("a checkpoint", point, CHECKPOINT_KINDS[by][1]) for point in checkpoints}
    return np.array(sorted(due | {MAX_COUNT}))
