"""What claims B6 to B8 measure, from plain tables. Each measure comes with its interval."""

import math
from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from helpers.runs.planning.project import template_folder
from helpers.statistics import Estimate, bootstrap_interval, interquartile_mean, mean_interval

EXAMPLE_LENGTHS = {"RHC": 200_000, "SA": 200_000, "GA": 1000, "MIMIC": 1000}
METHODS = list(EXAMPLE_LENGTHS)

Samples = Mapping[str, np.ndarray]  # a value for each run, by method


def rivals(method: str) -> list[str]:
    return [other for other in METHODS if other != method]


def narrowest(leads: Iterable[Estimate]) -> Estimate:
    """The least of several leads, which is above 0 only if each of them is."""
    values, lows, highs = zip(*((x.value, x.low, x.high) for x in leads), strict=True)
    return Estimate(min(values), min(lows), min(highs))


def lead(ends: Samples, method: str, sign: int = 1) -> Estimate:
    """How far a method's interquartile mean is above each rival's, or with `sign=-1` below."""

    def difference(ours: np.ndarray, theirs: np.ndarray, axis: int) -> np.ndarray:
        return sign * (interquartile_mean(ours, axis) - interquartile_mean(theirs, axis))

    pairs = ((ends[method], ends[rival]) for rival in rivals(method))
    return narrowest(bootstrap_interval(*pair, statistic=difference) for pair in pairs)


def lead_by_map(scores: pd.DataFrame, method: str, sign: int = 1) -> Estimate:
    """The same as a share, paired by map. `scores` has a row a map, and a column a method."""
    shares = (sign * (scores[method] / scores[rival] - 1) for rival in rivals(method))
    return narrowest(map(mean_interval, shares))


def iterations_to_match(curves: pd.DataFrame, others: Iterable[np.ndarray]) -> Estimate:
    """When the interquartile mean of `curves` first reaches the best of the `others`' means.

    `curves` has a row a run, and a column an iteration, between which we interpolate.
    """
    values, steps = curves.to_numpy(), np.log(curves.columns.to_numpy(float))

    def crossing(curve: np.ndarray, level: float) -> float:
        if curve.max() < level:
            return math.inf
        after = int((curve >= level).argmax())
        around = slice(max(0, after - 1), after + 1)
        return math.exp(np.interp(level, curve[around], steps[around]))

    def needed(rows: np.ndarray, *ends: np.ndarray, axis: int) -> np.ndarray:
        typical = interquartile_mean(values[rows.astype(int)], axis=-2)
        level = np.max([interquartile_mean(end, axis) for end in ends], axis=0)
        return np.vectorize(crossing, signature="(n),()->()")(typical, level)

    return bootstrap_interval(np.arange(len(values)), *others, statistic=needed)


def slowdown(seconds: Samples, method: str) -> Estimate:
    """A method's median time over that of the slowest of the others."""

    def ratio(ours: np.ndarray, *theirs: np.ndarray, axis: int) -> np.ndarray:
        return np.median(ours, axis) / np.max([np.median(x, axis) for x in theirs], axis=0)

    others = (seconds[rival] for rival in rivals(method) if rival in seconds)
    return bootstrap_interval(seconds[method], *others, statistic=ratio)


def abagail_runs(problem: str) -> pd.DataFrame:
    """The library's own `fitness` and `cpu_seconds`, by `method`, `seed` and `iteration`."""
    runs = pd.read_csv(template_folder() / "data/abagail/runs.csv")
    return runs[runs["problem"] == problem]


def abagail_times() -> pd.DataFrame:
    """The `seconds` of the library's own runs on FlipFlop, at the lengths of its example.

    The warm runs of RHC and SA were shorter, and their time is scaled up in proportion.
    """
    warm = abagail_runs("flipflop")
    wanted = warm["method"].map(EXAMPLE_LENGTHS)
    longest = warm["iteration"].groupby(warm["method"]).transform("max").clip(upper=wanted)
    warm = warm.assign(seconds=warm["cpu_seconds"] * wanted / longest)[warm["iteration"] == longest]
    cold = pd.read_csv(template_folder() / "data/abagail/flipflop_cold.csv")
    cold = cold.rename(columns={"wall_seconds": "seconds"})
    both = pd.concat([cold.assign(java="cold"), warm.assign(java="warm")], ignore_index=True)
    return both[["java", "method", "seconds"]]
