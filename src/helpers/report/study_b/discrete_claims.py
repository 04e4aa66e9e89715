"""Claims B6 to B9, on FlipFlop, the travelling salesman problem and FourPeaks."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import pandas as pd

from helpers.optimization.sweeps.ranking import by_method
from helpers.report.judging import Cell, Claim, Part, Range, Verdict, above, factors_of, loosely
from helpers.report.judging.claim import NOT_RUN, Setting
from helpers.report.shown import load_run
from helpers.statistics import Estimate, difference_interval, interquartile_mean

from . import discrete_measures as measures
from .contest import REPORTED_ITERATIONS
from .discrete_measures import EXAMPLE_LENGTHS, METHODS, Samples
from .moves import PLAIN
from .targets import cost_against, costs_of_runs

LEAST_RUNS = 10
LEAST_MAPS, ENOUGH_MAPS = 5, 15
SPACINGS = {"even": [500, *range(2500, 25_001, 2500)], "growing": REPORTED_ITERATIONS}
# What a run must have been given, to be of the report's problem with ABAGAIL's settings.
_STOCK = dict.fromkeys(["original_annealing", "original_genetic", "original_mimic"])
_REPORTED: dict[str, dict[str, Any]] = {
    "flipflop": {"problem": "flipflop", "size": 200} | _STOCK,
    "four_peaks": {"problem": "four_peaks", "size": 200, "threshold": 40} | _STOCK,
    "tsp_cities": {},
}
_COLUMNS = ["method", "seed", "checkpoint", "fitness", "cooling", "cities", "problem", "iterations"]
_LEAD = "Lead in fitness over the nearest rival"
_LAG = "Lag in fitness behind the nearest rival"
_LEAD_RULE = "An algorithm's lead is in the interquartile mean of its final fitness, over runs."


def claims(*ids: str) -> list[Claim]:
    """Judge claims B6 to B9, or those named, on the runs that the book shows."""
    judges: dict[str, Callable[[], Claim]] = {
        "B6": lambda: flipflop(
            measures.abagail_times(), *_tables("flipflop", "curves", "examples", "cooling")
        ),
        "B7": lambda: tsp(*_tables("tsp_cities", "curves")),
        "B8": lambda: four_peaks(
            measures.abagail_runs("four_peaks"), *_tables("four_peaks", "curves", "examples")
        ),
        "B9": lambda: evaluations(*_tables("four_peaks", "curves", "runs", "improvements")),
    }
    return [judge() for name, judge in judges.items() if name in ids or not ids]


def _tables(experiment: str, *names: str) -> list[pd.DataFrame]:
    """A run's original rows, or none if it is of something else than the report studied."""
    run = load_run(experiment)
    facts = run.parameters | run.info.get("problem", {})
    is_reported = all(facts.get(name) == x for name, x in _REPORTED[experiment].items())
    return [
        run.table(name, "original")
        if is_reported and run.has(name, "original")
        else pd.DataFrame(columns=_COLUMNS)
        for name in names
    ]


def _ends(curves: pd.DataFrame, examples: pd.DataFrame) -> dict[Any, Samples]:
    """Each run's fitness at each length that all four algorithms have."""
    whole = examples[examples["iterations"] == examples["method"].map(EXAMPLE_LENGTHS)]
    lengths = {**dict(iter(curves.groupby("checkpoint"))), "examples": whole}
    found = {length: by_method(rows, "fitness") for length, rows in lengths.items()}
    return {length: ends for length, ends in found.items() if set(METHODS) <= set(ends)}


def _cell(estimate: Estimate, *samples: Any, caveat: str = "") -> Cell:
    is_small = min(map(len, samples)) < LEAST_RUNS
    return Cell(estimate, f"fewer than {LEAST_RUNS} runs" * is_small, caveat)


def _leads(ends: dict[Any, Samples], lengths: Any, method: str, sign: int) -> dict[Setting, Cell]:
    return {
        (length,): _cell(measures.lead(ends[length], method, sign), *ends[length].values())
        for length in lengths
        if length in ends
    }


def flipflop(
    times: pd.DataFrame, curves: pd.DataFrame, examples: pd.DataFrame, cooling: pd.DataFrame
) -> Claim:
    """B6. `times` has the `seconds` of ABAGAIL's own runs, by `java` and `method`."""
    ends, (length,) = _ends(curves, examples), factors_of("B6", "length")
    reference = (_length_of_like_times(times, list(length.values)),)

    def place(says: str, measure: str, method: str, sign: int) -> Part:
        leads = _leads(ends, length.values, method, sign)
        return Part(says, measure, above(0), (length,), leads, reference=reference, digits="+z.1f")

    best = place("annealing does best", _LEAD, "SA", 1)
    worst = place("the genetic algorithm does worst", _LAG, "GA", -1)
    slow = Part(
        "MIMIC takes some 40 times as long as the others, or more",
        "MIMIC's time over the next slowest's, in ABAGAIL",
        above(loosely(40).low),
        factors_of("B6", "java"),
        {
            (java,): Cell(measures.slowdown(by_method(rows, "seconds"), "MIMIC"))
            for java, rows in times.groupby("java")
        },
        reported=40,
        digits=".0f",
        logarithmic=True,
    )
    return Claim(
        "B6",
        "On a puzzle of alternating bits, annealing does best and the genetic algorithm worst, "
        "slower cooling helps, and MIMIC is about 40 times slower.",
        "Section 2.1 and Figure 6, for FlipFlop on 200 bits. MIMIC takes close to 20 s, and each "
        "of the others about 0.5 s. Slower cooling does better, but needs longer to settle.",
        f"{_LEAD_RULE} The reference length is the one at which ABAGAIL's RHC, SA and GA take "
        "most nearly the same time, as the report says they did. Cooling factors are compared by "
        f"their mean once settled, after {EXAMPLE_LENGTHS['SA']:,} iterations. The times are those "
        "of the Java library, at the lengths of its example.",
        (best, worst, _slower_cooling(cooling), slow),
    )


def _length_of_like_times(times: pd.DataFrame, lengths: list[Any]) -> Any:
    """Only MIMIC's rivals count, so the choice looks at no part of the claim."""
    at_examples = times.groupby("method")["seconds"].median().drop("MIMIC")
    at_equal_lengths = at_examples / pd.Series(EXAMPLE_LENGTHS)

    def spread(length: Any) -> float:
        seconds = at_examples if length == "examples" else at_equal_lengths
        return seconds.max() / seconds.min()

    return min(lengths, key=spread)


def _slower_cooling(curves: pd.DataFrame) -> Part:
    (coolings,), length = factors_of("B6", "coolings"), curves["checkpoint"].max()
    ends = dict(iter(curves[curves["checkpoint"] == length].groupby("cooling")["fitness"]))
    measured: dict[Setting, Cell] = {}
    for pair in coolings.values:
        fast, slow = map(float, pair.split())
        if fast in ends and slow in ends:
            gain, samples = difference_interval(ends[slow], ends[fast]), (ends[slow], ends[fast])
            unsettled = "too short to settle" * int(length < EXAMPLE_LENGTHS["SA"])
            measured[pair,] = _cell(gain, *samples, caveat=unsettled)
    says, measure = "slower cooling ends higher", "Gain in fitness by cooling slowly"
    return Part(says, measure, above(0), (coolings,), measured, digits="+z.2f")


def tsp(curves: pd.DataFrame) -> Claim:
    """B7. A row of `curves` has the length of a tour on one `problem`, of a kind of `cities`."""
    scores = {}
    for cities, rows in curves.groupby("cities"):
        for spacing, steps in SPACINGS.items():
            points = rows[rows["checkpoint"].isin(steps)].eval("score = 1 / fitness")
            if points["checkpoint"].nunique() == len(steps):
                scores[cities, spacing] = points.pivot_table("score", "problem", "method")

    def part(says: str, measure: str, method: str, sign: int) -> Part:
        measured: dict[Setting, Cell] = {
            setting: Cell(
                measures.lead_by_map(by_map, method, sign),
                f"fewer than {LEAST_MAPS} maps" * (len(by_map) < LEAST_MAPS),
                f"fewer than {ENOUGH_MAPS} maps" * (len(by_map) < ENOUGH_MAPS),
            )
            for setting, by_map in scores.items()
        }
        measure += " the nearest rival, over maps"
        return Part(says, measure, above(0), factors_of("B7"), measured, digits="+z.1%")

    return Claim(
        "B7",
        "On the travelling salesman's route, the genetic algorithm does best and MIMIC worst.",
        "Section 2.2 and Figure 7, for one map and 500 to 25,000 iterations. The GA wins clearly, "
        "though RHC is ahead at some lengths. MIMIC does worst.",
        "An algorithm's score on a map is the report's fitness, one over the tour's length, "
        "averaged over the report's range of iterations. So a rival may lead at some lengths, as "
        "the report grants. Leads are shares of the rival's score, paired by map. The GA has "
        "ABAGAIL's crossover, which looks up the distances between cities.",
        (
            part(
                "the genetic algorithm, which alone reads the map, does best", "Lead over", "GA", 1
            ),
            part("MIMIC does worst", "Lag behind", "MIMIC", -1),
        ),
    )


def _caught_up_sooner(timed: pd.DataFrame) -> Part:
    mimic = timed[(timed["method"] == "MIMIC") & (timed["iteration"] == EXAMPLE_LENGTHS["MIMIC"])]
    means = timed.groupby(["method", "iteration"])["fitness"].transform("mean")
    past = timed[timed["method"].isin(["RHC", "SA"]) & (means >= mimic["fitness"].mean())]
    first = past[past["iteration"] == past.groupby("method")["iteration"].transform("min")]
    seconds = by_method(pd.concat([mimic, first]), "cpu_seconds")
    cell = Cell(measures.slowdown(seconds, "MIMIC")) if len(seconds) == 3 else NOT_RUN
    says = "hill climbing and annealing catch up in less time"
    measure = f"MIMIC's time for {EXAMPLE_LENGTHS['MIMIC']:,} iterations over theirs, in ABAGAIL"
    return Part(says, measure, above(1), (), {(): cell}, digits=",.0f", logarithmic=True)


def four_peaks(timed: pd.DataFrame, curves: pd.DataFrame, examples: pd.DataFrame) -> Claim:
    """B8. `timed` has ABAGAIL's own runs."""
    ends, (length,) = _ends(curves, examples), factors_of("B8")
    mimic = curves[curves["method"] == "MIMIC"]
    progress = mimic.pivot(index="seed", columns="checkpoint", values="fitness")
    shares: dict[Setting, Cell] = {}
    for end in ends.keys() & length.values.keys():
        others = [ends[end][rival] for rival in measures.rivals("MIMIC")]
        needed = measures.iterations_to_match(progress, others)
        shares[end,] = _cell(needed * (1 / end), progress, *others)
    says, leads = "MIMIC does best in as many steps", _leads(ends, length.values, "MIMIC", 1)
    best = Part(says, _LEAD, above(0), (length,), leads, digits="+z.1f")
    tenth = Part(
        "MIMIC matches the others' best in about a tenth of their steps",
        "Share of the iterations that MIMIC needs",
        Range(high=loosely(0.1).high),
        (length,),
        shares,
        reported=0.1,
        digits=".2f",
        logarithmic=True,
    )
    unequal = Part(
        "MIMIC does best at the unequal lengths of the library's example too",
        _LEAD,
        above(0),
        (),
        {(): _leads(ends, ["examples"], "MIMIC", 1).get(("examples",), NOT_RUN)},
        decides=False,
        digits="+z.1f",
    )
    return Claim(
        "B8",
        "On a puzzle with four peaks, MIMIC does best, and matches the others "
        "in a tenth of their steps.",
        "Section 2.3 and Figure 8, for FourPeaks with N = 200 and T = 40. MIMIC wins easily, and "
        "needs a tenth of the iterations. Given more, the others match it, and in less time.",
        f"{_LEAD_RULE} MIMIC matches the others when its own first reaches the best of theirs. A "
        "tenth allows up to a fifth, and needing less is no fault. The lengths of ABAGAIL's "
        "example give two rivals 200 times as many iterations, and decide nothing, since the "
        "report grants that they then catch up.",
        (best, tenth, _caught_up_sooner(timed), unequal),
    )


def evaluations(curves: pd.DataFrame, runs: pd.DataFrame, improvements: pd.DataFrame) -> Claim:
    """B9. `improvements` has the evaluations at which each of the `runs` reached a new best."""
    ends, (length,) = _ends(curves, curves[:0].assign(iterations=0)), factors_of("B9")
    rivals, spent = measures.rivals("MIMIC"), {}
    for end in ends.keys() & length.values.keys():
        level = max(float(interquartile_mean(ends[end][rival])) for rival in rivals)
        spent[end] = costs_of_runs(runs, improvements, level, 1)

    def part(rival: str) -> Part:
        measured: dict[Setting, Cell] = {
            (end,): _cell(cost_against(costs, "MIMIC", rival), *ends[end].values())
            for end, costs in spent.items()
        }
        says = f"MIMIC needs fewer scorings than {PLAIN[rival]}"
        measure = "MIMIC's expected evaluations over the rival's"
        return Part(says, measure, Range(high=1), (length,), measured, logarithmic=True)

    claim = Claim(
        "B9",
        "On that puzzle, MIMIC also needs to score fewer guesses than the others.",
        "Section 2.3, with no figure: having few iterations, MIMIC would evaluate the fitness less "
        "often than the others, and so is the best choice where an evaluation is costly.",
        "For each length, the target is the best result that the other three have there, as in B8. "
        "An algorithm's cost is all that its runs spend before they reach that target or end, over "
        "the number that reach it. A ratio of 0 means that the rival never does.",
        tuple(map(part, rivals)),
    )
    return replace(claim, finding=_costs_finding(claim))


def _costs_finding(claim: Claim) -> str:
    """Where only the lowest target keeps the claim open, the usual sentence would hide that."""
    *single, genetic = claim.parts
    lowest, *others = genetic.cells
    ratios = [part.cells[cell].estimate.value for part in single for cell in others]
    is_so = genetic.verdict == Verdict.HOLDS and all(
        part.where(Verdict.FAILS) == others and part.outcome(lowest) == Verdict.UNDECIDED
        for part in single
    )
    return is_so * (
        f"MIMIC scores fewer than the genetic algorithm, but {min(ratios):.0f} to "
        f"{max(ratios):.0f} times as many as hill climbing or annealing, except on the way to the "
        "easiest goal, where we cannot tell."
    )
