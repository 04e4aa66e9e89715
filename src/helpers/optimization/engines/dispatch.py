"""`optimize`: one call for every problem, algorithm and engine."""

from collections.abc import Callable, Collection
from functools import partial
from typing import Any

from numpy.typing import ArrayLike

from helpers.optimization.algorithm import Algorithm
from helpers.optimization.custom import Custom, as_problem
from helpers.optimization.driver import SearchRun
from helpers.optimization.native.rng import Seed, seed_or_fresh
from helpers.optimization.problem import Problem
from helpers.optimization.result import Progress, Result
from helpers.optimization.settings import one_of


def optimize(
    problem: Problem,
    algorithm: Algorithm,
    budget: int | None = None,
    *,
    iterations: int | None = None,
    target: float | None = None,
    patience: int | None = None,
    seconds: float | None = None,
    callback: Callable[[Progress], Any] | None = None,
    seed: Seed | None = None,
    start: ArrayLike | None = None,
    checkpoints: Collection[int] = (),
    checkpoint_by: str = "iterations",
    engine: str = "numba",
) -> Result:
    """Search a problem with an algorithm until the first of the limits is reached.

    Args:
        budget: The most fitness evaluations. It is never exceeded.
        iterations: The most steps or generations. The first state or population is iteration 0.
        target: Stop at this fitness or a better one.
        patience: Stop after this many iterations without a new best.
        seconds: Stop after this long, without compilation. Such a run does not repeat exactly.
        callback: Gets the `Progress` after each iteration. If it returns True, the run stops.
        seed: A whole number, or a tuple of them. The same seed gives the same search. Without
            one, a fresh one is drawn; `result.seed` has it.
        start: The first state. Several, as rows, fill the first population or begin the restarts.
        checkpoints: When to store the best and the current state, in `result.checkpoints`.
        checkpoint_by: What the checkpoints count: "iterations" or "evaluations".
        engine: "numba", or "mlrose" to run mlrose-hiive's implementation of the algorithm.

    Example:
        >>> from helpers.optimization import Annealing, OneMax, optimize
        >>> optimize(OneMax(50), Annealing(), budget=10_000, target=50, seed=0).stopped
        'target'
    """
    if not isinstance(problem := as_problem(problem), Problem):
        raise ValueError(f"{problem!r} is no problem; wrap a function as Custom(function, space)")
    if not isinstance(algorithm, Algorithm):
        raise ValueError(
            f"{algorithm!r} is no algorithm; give one such as Annealing(). Gradients go through "
            "backpropagate or sweep"
        )
    limits: dict[str, Any] = {
        "budget": budget,
        "iterations": iterations,
        "target": target,
        "patience": patience,
        "seed": seed_or_fresh(seed),
        "start": start,
    }
    saving: dict[str, Any] = {"checkpoints": checkpoints, "checkpoint_by": checkpoint_by}
    run = SearchRun(problem, seconds=seconds, callback=callback, **saving, **limits)
    if isinstance(problem, Custom):
        run.details["compiled"] = bool(problem.compile)
    if one_of("engine", engine, ["numba", "mlrose"]) == "mlrose":
        from helpers.optimization.engines.mlrose.loops import run_on_mlrose

        result = run_on_mlrose(run, algorithm)
    else:
        result = run.execute(algorithm.kernel(run))
    if result.thinned_from and seconds is None:
        if callback and not run.is_limited:
            limits["budget"] = result.evaluations
        result.replay = partial(optimize, problem, algorithm, engine=engine, **limits)
    return result
