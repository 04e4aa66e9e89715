"""Claims B1 to B5, on training a network's weights. Accuracies are in percent."""

from collections.abc import Callable
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from helpers.report.judging import (
    Cell,
    Claim,
    Part,
    Range,
    Verdict,
    above,
    around,
    factors_of,
    loosely,
    sampling_margin,
)
from helpers.statistics import Estimate, difference_interval, mean_interval

from .network_measures import TRIALS, Measured, falls, lead_of_best_rival
from .network_runs import (
    ANNEALING_CELL,
    EARLY,
    EPOCHS,
    FINALISTS,
    FIRST,
    GENETIC_CELL,
    GRID,
    LAST,
    REPORTED,
    NetworkRuns,
    abagail_seconds,
)

TOLERANCE = 100 * sampling_margin(REPORTED["test_accuracy"], 920)
LEAST_SPLITS = 3
COMMONER_CLASS = 100 * 2788 / 4601  # the emails that are not spam

# Backpropagation's row cannot choose among these, so the reference has the more searching value.
_STRICTEST = {"annealing_grid": "around", "grid_iterations": EARLY}
_POINTS = f"{TOLERANCE:.1f} points"
_GRID_RULE = (
    f"A setting is best if no other is more than {_POINTS} above it. Every run of the reported "
    "setting counts, and the interval allows for the number of rivals."
)


def claims(*ids: str) -> list[Claim]:
    """Judge claims B1 to B5, or those named, on the runs that the book shows."""
    return judged(NetworkRuns.load(), abagail_seconds(), *ids)


def judged(runs: NetworkRuns, seconds: pd.DataFrame, *ids: str) -> list[Claim]:
    rules = {
        "B1": lambda: _backpropagation(runs),
        "B2": lambda: _hill_climbing(runs, seconds),
        "B3": lambda: _annealing(runs, seconds),
        "B4": lambda: _genetic(runs, seconds),
        "B5": lambda: _overfitting(runs),
    }
    return [judge() for name, judge in rules.items() if not ids or name in ids]


def _luck(found: Measured, allowed: Range) -> str:
    return f"{TRIALS} trials could give it by luck" * (
        allowed.judge(found.by_luck) != Verdict.FAILS
    )


def _part(
    runs: NetworkRuns,
    factors: tuple[str, ...],
    says: str,
    measure: str,
    allowed: Range,
    measuring: Callable[..., Measured],
    excuse: Callable[[Measured, Range], str] = _luck,
    **options: Any,
) -> Part:
    """A part with a cell for each scaling and each value of the other factors.

    Args:
        factors: The claim's id, and the names of those other factors.
        excuse: Says why a cell that misses the allowed range rejects nothing, if it does not.
    """
    claim, *others = factors
    listed = factors_of(claim, "scaling", *others)
    cells = {}
    for setting in product(*(factor.values for factor in listed)):
        found = measuring(*setting)
        if found.splits:
            cells[setting] = Cell(
                found.estimate,
                obstacle=found.obstacle or "too few splits" * (found.splits < LEAST_SPLITS),
                caveat=excuse(found, allowed) * (allowed.judge(found.estimate) == Verdict.FAILS),
            )
    reference = (runs.reference, *map(_STRICTEST.get, others)) if runs.reference else None
    return Part(
        says, measure, allowed, listed, cells, reference=reference, digits="z.1f", **options
    )


def _if_learning(found: Measured, accuracy: float, obstacle: str) -> Measured:
    """No verdict where `accuracy` is that of always answering the commoner class."""
    return replace(found, obstacle=obstacle * bool(accuracy < COMMONER_CLASS + TOLERANCE))


def _backpropagation(runs: NetworkRuns) -> Claim:
    def margin(scaling: str) -> Measured:
        rows = runs.baseline(scaling)
        return Measured.least(Measured.mean(100 * (rows[name] - x)) for name, x in REPORTED.items())

    def against(says: str, allowed: Range, iterations: int, *methods: str) -> Part:
        def lead(scaling: str) -> Measured:
            ours = 100 * runs.baseline(scaling)["test_accuracy"]
            theirs = (runs.after(scaling, method, iterations) for method in methods)
            found = Measured.least(Measured.mean(ours - scores) for scores in theirs)
            return _if_learning(found, ours.mean(), "backpropagation learns nothing")

        rival = "the best of them" if len(methods) > 1 else "it"
        measure = f"Lead in test accuracy over {rival} at {iterations:,} (points, over splits)"
        return _part(runs, ("B1",), f"backpropagation {says}", measure, allowed, lead)

    level = above(-TOLERANCE)
    reaches = _part(
        runs,
        ("B1",),
        "backpropagation reaches the reported scores",
        "Least margin over the three reported scores (points, over splits)",
        level,
        margin,
        reported=0,
    )
    claim = Claim(
        "B1",
        "Backpropagation sorts 90% of emails correctly, and matches or beats every search.",
        "Section 1.1: 94.0% on the training rows, 90.2% on the test rows and a ROC area of 0.915. "
        "Section 1.5: its results are better than the searches', or comparable, and it converges "
        "faster.",
        f"Backpropagation runs for {EPOCHS} epochs, and each search for {LAST:,} iterations. A "
        f"score or a lead may fall short by {_POINTS}. A point of ROC area is 0.01. Where "
        "backpropagation learns nothing it is not the report's, and is compared with no search.",
        (
            reaches,
            against("matches or beats hill climbing and annealing", level, LAST, "RHC", "SA"),
            against("matches or beats the genetic algorithm", level, LAST, "GA"),
            against("learns in fewer iterations", above(0), EPOCHS, "RHC", "SA", "GA"),
        ),
    )
    needs_scaling = reaches.where(Verdict.FAILS) == [("none",)] and all(
        len(part.where(Verdict.HOLDS)) == len(part.cells) - 1 for part in claim.parts
    )
    finding = (
        "We confirm all of it if the inputs are scaled, as the report's probably were; "
        "without that, backpropagation does not reach its scores."
    )
    return replace(claim, finding=finding * needs_scaling)


def _hill_climbing(runs: NetworkRuns, seconds: pd.DataFrame) -> Claim:
    def reaches(says: str, iterations: int, allowed: Range, reported: float) -> Part:
        def accuracy(scaling: str) -> Measured:
            return Measured.mean(runs.after(scaling, "RHC", iterations))

        measure = f"Test accuracy after {iterations:,} iterations (%, over splits)"
        return _part(runs, ("B2",), says, measure, allowed, accuracy, reported=reported)

    paces = _paces(seconds, "RHC")
    linear = _same_time(
        "hill climbing's time grows in step with its iterations",
        "ABAGAIL's time for a late iteration over that for an early one (over runs)",
        mean_interval(np.log(paces.iloc[:, -1] / paces.iloc[:, 0])),
    )
    return Claim(
        "B2",
        "Hill climbing rises from about 60% to over 90% correct, in time linear in its iterations.",
        f"Section 1.2: means of {TRIALS} trials, from {FIRST} to {LAST:,} iterations.",
        f'"Around 60%" allows 50% to 70%, and every bound gives way by {_POINTS}. The times are '
        "those of ABAGAIL itself, over its first 1,000 iterations on unscaled inputs.",
        (
            reaches("hill climbing starts near 60%", FIRST, around(60, 10 + TOLERANCE), 60),
            reaches("hill climbing ends above 90%", LAST, above(90 - TOLERANCE), 90),
            linear,
        ),
    )


def _same_time(says: str, measure: str, log_ratio: Estimate) -> Part:
    cells: dict[tuple, Cell] = {(): Cell(_ratio(log_ratio))}
    return Part(says, measure, loosely(1), (), cells, reported=1, logarithmic=True)


def _rivals_lead(runs: NetworkRuns, scaling: str, grid: pd.DataFrame, cell: dict) -> Measured:
    return lead_of_best_rival(grid, (*cell.values(),), runs.after(scaling, "RHC", LAST))


def _annealing(runs: NetworkRuns, seconds: pd.DataFrame) -> Claim:
    def rival(scaling: str, extent: str) -> Measured:
        grid = runs.grid(scaling, "SA", GRID)
        if extent == "upward":
            grid = grid[[c for c in grid if min(np.subtract(c, [*ANNEALING_CELL.values()])) >= 0]]
        return _rivals_lead(runs, scaling, grid, ANNEALING_CELL)

    def gap(scaling: str) -> Measured:
        return Measured.mean(runs.after(scaling, "SA", LAST) - runs.after(scaling, "RHC", LAST))

    best = _part(
        runs,
        ("B3", "annealing_grid"),
        "the reported setting of annealing is as good as any",
        f"Lead of the best other setting after {GRID:,} iterations (points, over splits)",
        Range(high=TOLERANCE),
        rival,
    )
    alike = _part(
        runs,
        ("B3",),
        "annealing ends about as well as hill climbing",
        f"Annealing's lead in test accuracy after {LAST:,} iterations (points, over splits)",
        around(0, TOLERANCE),
        gap,
        reported=0,
    )
    as_quick = _same_time(
        "it takes about as long",
        "ABAGAIL's time for a late iteration, over that of hill climbing (over runs)",
        difference_interval(*(np.log(_paces(seconds, m).iloc[:, -1]) for m in ("SA", "RHC"))),
    )
    return Claim(
        "B3",
        "No setting suits annealing better than the reported one, and it ends like hill climbing.",
        f"Section 1.3: temperature 1e9 and cooling 0.92 are the best found at {GRID:,} iterations, "
        "and the two algorithms perform similarly, in very similar times.",
        f"{_GRID_RULE} Two methods are alike within {_POINTS}.",
        (best, alike, as_quick),
    )


def _once_learning(found: Measured, grid: pd.DataFrame) -> Measured:
    """Settings cannot be ranked before they have had any effect."""
    return _if_learning(found, grid.mean().median(), "most settings have learned nothing yet")


def _genetic(runs: NetworkRuns, seconds: pd.DataFrame) -> Claim:
    def rival(scaling: str, iterations: int) -> Measured:
        whole, best = (runs.grid(scaling, "GA", iterations, among) for among in ("", FINALISTS))
        lead = _rivals_lead(runs, scaling, best if len(best) else whole, GENETIC_CELL)
        return _once_learning(lead, whole)

    def mutation(scaling: str, iterations: int) -> Measured:
        grid = runs.grid(scaling, "GA", iterations).dropna()
        if grid.empty or not {0.02, 0.04} <= set(grid.columns.unique("mutate")):
            return Measured.mean(pd.Series())
        more, less = (grid.xs(ratio, axis=1, level="mutate") for ratio in (0.04, 0.02))
        return _once_learning(Measured.mean((more - less).mean(axis=1)), grid)

    def early_leads(scaling: str) -> list[pd.Series]:
        genetic, *others = (runs.after(scaling, method, EARLY) for method in ("GA", "RHC", "SA"))
        return [genetic - other for other in others]

    best = _part(
        runs,
        ("B4", "grid_iterations"),
        "the reported setting of the genetic algorithm is as good as any",
        "Lead of the best other setting (points, over splits)",
        Range(high=TOLERANCE),
        rival,
    )
    mutating = _part(
        runs,
        ("B4", "grid_iterations"),
        "the rate of mutation makes a clear difference",
        "Mean gain from doubling the mutation ratio in the grid (points, over splits)",
        above(TOLERANCE),
        mutation,
    )
    leads = _part(
        runs,
        ("B4",),
        "the genetic algorithm leads the other two's mean early by about 7 points",
        f"Lead over the mean of the other two after {EARLY:,} iterations (points, over splits)",
        Range(loosely(7).low - TOLERANCE, loosely(7).high + TOLERANCE),
        lambda scaling: Measured.mean(
            pd.concat(early_leads(scaling), axis=1).mean(axis=1, skipna=False)
        ),
        reported=7,
    )
    leads_each = _part(
        runs,
        ("B4",),
        "the genetic algorithm leads each of the other two early",
        f"Lead over the better of the two after {EARLY:,} iterations (points, over splits)",
        above(0),
        lambda scaling: Measured.least(map(Measured.mean, early_leads(scaling))),
    )
    costs = Part(
        "the genetic algorithm takes some 100 times as long, or more",
        f"ABAGAIL's time for {EARLY:,} iterations, over that of the other two (over runs)",
        above(loosely(100).low),
        factors_of("B4", "timed_loop"),
        {(loop,): Cell(cost_ratio(seconds, loop == "logged")) for loop in ("search", "logged")},
        reported=100,
        logarithmic=True,
    )
    claim = Claim(
        "B4",
        "The reported settings suit the genetic algorithm best; it leads early, at far more cost.",
        "Section 1.4: the ratios (0.1, 0.04, 0.04) are the best of 30, and the mutation ratio "
        f"seems to make a huge difference. At {EARLY:,} iterations it is about 7 points ahead of "
        "the other two, in 100 times their time.",
        f"{_GRID_RULE} After {EARLY:,} iterations, the rivals are the two cells that fitted the "
        "training rows best, run afresh. "
        f'A "huge" difference need only exceed {_POINTS}. The lead and the '
        "ratio of times get a factor of two, and the lead the tolerance too. The times are those "
        "of ABAGAIL itself on unscaled inputs. Each generation costs the same, so the genetic "
        "algorithm's are extended from its first three. The lead must have its size over the two "
        "rivals' mean, and exist over each.",
        (best, mutating, leads, costs, leads_each),
    )
    verdicts = [part.verdict for part in (leads, costs, leads_each, best, mutating)]
    if verdicts != [Verdict.HOLDS] * 2 + [Verdict.UNDECIDED] * 3 or not runs.reference:
        return claim
    # The usual sentence would confirm the lead over the mean, and hide where it comes from.
    rhc, sa = (f"{lead.mean():z.1f}" for lead in early_leads(runs.reference))
    finding = (
        f"It does cost far more, and early on it is {sa} points ahead of annealing and {rhc} ahead "
        "of hill climbing, but our runs cannot tell whether it leads both, or whether its "
        "settings are the best."
    )
    return replace(claim, finding=finding)


def _paces(seconds: pd.DataFrame, method: str) -> pd.DataFrame:
    """Each run's seconds for an iteration, in the stretch that ends at each checkpoint."""
    rows = seconds[seconds["method"] == method]
    spent = rows.pivot(index="seed", columns="iteration", values="cpu_seconds")
    return pd.DataFrame(np.diff(spent, prepend=0), spent.index, spent.columns) / np.diff(
        spent.columns, prepend=0
    )


def cost_ratio(seconds: pd.DataFrame, logged: bool) -> Estimate:
    """The GA's time over RHC's and SA's. Logging the error costs as much as an iteration of RHC."""
    logging = logged * _paces(seconds, "RHC").iloc[:, -1].mean()

    def log_time(method: str) -> pd.Series:
        paces = _paces(seconds, method)
        stretches = np.diff([0, *paces.columns[:-1], EARLY])
        return np.log(paces @ stretches + EARLY * logging)

    return _ratio(difference_interval(log_time("GA"), pd.concat(map(log_time, ["RHC", "SA"]))))


def _ratio(logs: Estimate) -> Estimate:
    return Estimate(*np.exp([logs.value, logs.low, logs.high]).tolist())


def _overfitting(runs: NetworkRuns) -> Claim:
    def part(says: str, measure: str, curves: Callable[[str], pd.DataFrame]) -> Part:
        def fall(scaling: str) -> Measured:
            steps = curves(scaling).reindex(columns=range(FIRST, LAST + 1, FIRST))
            return Measured.mean(falls(steps.dropna()))

        return _part(
            runs,
            ("B5",),
            says,
            f"{measure} between the two likeliest checkpoints (points, over splits)",
            above(TOLERANCE),
            fall,
            # The claim is an inference, which a lucky fall in the report's own runs would not save.
            excuse=lambda found, _: "it does, though by less" * (found.estimate.low > 0),
        )

    worse = part(
        "the genetic algorithm gets worse on new emails as it trains on",
        "Fall in test accuracy",
        lambda scaling: runs.accuracies(scaling, "GA"),
    )
    overfits = part(
        "its score on new emails drops behind that on its training emails",
        "Growth of the gap from test to training accuracy",
        lambda scaling: runs.accuracies(scaling, "GA") - runs.accuracies(scaling, "GA", "train"),
    )
    claim = Claim(
        "B5",
        "The genetic algorithm overfits, so that training it for longer makes it worse.",
        "Section 1.4: it seems to reach a maximum and then become worse. The report takes that for "
        "overfitting, in which the best network is too close to its training rows.",
        "The report gives this as what its curve shows about the algorithm, so we judge it, and "
        "not the curve itself. A fall by luck is no overfitting, "
        f"so the mean over splits decides, and {TRIALS} trials get no allowance. The text names no "
        f"iterations, so any two multiples of {FIRST} up to {LAST:,} may show "
        f"the change, which must exceed {_POINTS}. For each split they are the two between which "
        "the other splits change most. A smaller change that is certain rejects nothing. A fall "
        "that the training rows share is no overfitting.",
        (worse, overfits),
    )
    finding = (
        "Under none of three scalings of the inputs does it get worse on new emails as it trains "
        "on; we do not doubt that the report's curve fell, as one from a few runs can by chance."
    )
    return replace(claim, finding=finding * (worse.verdict == Verdict.FAILS))
