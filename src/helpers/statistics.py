"""Estimates with 95% intervals, and corrected tests. Resampling is seeded, so pages repeat."""

import math
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats

from .text import number

CONFIDENCE = 0.95
TAIL = (1 - CONFIDENCE) / 2
SIGNIFICANCE = 0.05
RESAMPLES = 2000
_VALUES_AT_ONCE = 10**7  # bounds the bootstrap's memory


@dataclass(frozen=True)
class Estimate:
    """A value with its interval, which is unbounded when there are too few samples for one.

    Example:
        >>> f"{Estimate(0.912, 0.9, 0.925):.1%}"
        '91.2% [90.0%, 92.5%]'
    """

    value: float
    low: float = -math.inf
    high: float = math.inf

    def __format__(self, spec: str) -> str:
        signed = spec.replace("z", "")  # an end's sign decides, even where it rounds to zero
        value, low, high = (
            format(x + 0.0, form) if form and math.isfinite(x) else number(float(x))
            for x, form in ((self.value, spec), (self.low, signed), (self.high, signed))
        )
        bounded = math.isfinite(self.low) or math.isfinite(self.high)
        return f"{value} [{low}, {high}]" if bounded else value

    def __str__(self) -> str:
        return format(self)

    def __neg__(self) -> Estimate:
        return Estimate(-self.value, -self.high, -self.low)

    def __mul__(self, factor: float) -> Estimate:
        return Estimate(self.value * factor, *sorted((self.low * factor, self.high * factor)))

    __rmul__ = __mul__


def interquartile_mean(values: ArrayLike, axis: int = -1) -> np.ndarray:
    """The mean of the middle half: as robust as the median, and less noisy."""
    ordered = np.moveaxis(np.sort(values, axis=axis), axis, -1)
    cut = ordered.shape[-1] // 4
    return ordered[..., cut : ordered.shape[-1] - cut].mean(axis=-1)


def bootstrap_interval(
    *samples: ArrayLike, statistic: Callable[..., np.ndarray] = np.mean, paired: bool = False
) -> Estimate:
    """Estimate `statistic(*samples, axis)`, with a percentile bootstrap interval."""
    arrays = [np.asarray(sample, float) for sample in samples]
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        value = float(statistic(*arrays, axis=-1))
        if min(map(len, arrays)) < 2:
            return Estimate(value)
        resampled = stats.bootstrap(
            arrays,
            statistic,
            n_resamples=RESAMPLES,
            batch=max(1, _VALUES_AT_ONCE // max(map(len, arrays))),
            vectorized=True,
            paired=paired,
            method="percentile",
            rng=0,
        ).bootstrap_distribution
    # Choosing among the resampled values, with no interpolation, lets a bound be infinite.
    low, high = np.quantile(resampled, [TAIL, 1 - TAIL], method="inverted_cdf")
    return Estimate(value, float(low), float(high))


def robust_mean(values: ArrayLike) -> Estimate:
    """The interquartile mean with its bootstrap interval."""
    return bootstrap_interval(values, statistic=interquartile_mean)


def middle_half(groups: Any) -> pd.DataFrame:
    """The `low` and `high` quartiles and the interquartile `mean` of each group of a column."""
    rank, count = groups.rank(method="first"), groups.transform("count")
    middle = groups.obj.where((rank > count // 4) & (rank <= count - count // 4))
    table = pd.DataFrame({"low": groups.quantile(0.25), "high": groups.quantile(0.75)})
    return table.assign(mean=middle.groupby(groups.ngroup()).mean().to_numpy())


def mean_interval(values: ArrayLike) -> Estimate:
    """The mean with Student's interval, which is honest about a handful of samples."""
    values = np.asarray(values, float)
    return _student(values.mean(), _variance(values) / len(values), len(values) - 1)


def difference_interval(first: ArrayLike, second: ArrayLike) -> Estimate:
    """The difference between two independent samples' means, with Welch's interval."""
    first, second = np.asarray(first, float), np.asarray(second, float)
    a, b = _variance(first) / len(first), _variance(second) / len(second)
    freedom = (
        (a + b) ** 2 / (a**2 / (len(first) - 1) + b**2 / (len(second) - 1)) if a + b > 0 else 1
    )
    return _student(first.mean() - second.mean(), a + b, freedom)


def jackknife_interval(rows: pd.DataFrame, statistic: Callable[[pd.DataFrame], float]) -> Estimate:
    """A statistic of few rows, with the interval that leaving out each in turn gives it."""
    count = len(rows)
    others = np.array([statistic(rows.iloc[np.arange(count) != i]) for i in range(count)])
    return _student(statistic(rows), (count - 1) * float(others.var()), count - 1)


def crossed_interval(first: np.ndarray, second: np.ndarray) -> Estimate:
    """The difference of two methods' mean scores, allowing for both their seeds and the test rows.

    Each has a row for each seed: its score on all the rows, then without each block in turn.
    The variances from the seeds and from that jackknife add up, by Welch and Satterthwaite's rule.
    """
    whole, *others = first.mean(0) - second.mean(0)
    parts = [((len(others) - 1) * float(np.var(others)), len(others) - 1)]
    parts += [(_variance(x[:, 0]) / len(x), len(x) - 1) for x in (first, second) if len(x) > 1]
    variance = sum(part for part, _ in parts)
    freedom = variance**2 / sum(part**2 / n for part, n in parts) if variance > 0 else 1
    return _student(float(whole), variance, freedom)


def spearman(first: np.ndarray, second: np.ndarray, axis: int = -1) -> np.ndarray:
    """Spearman's correlation along an axis, for the bootstrap; NaN if either is constant."""
    a, b = (stats.rankdata(x, axis=axis) - (x.shape[axis] + 1) / 2 for x in (first, second))
    with np.errstate(invalid="ignore"):
        return (a * b).sum(axis) / np.sqrt((a**2).sum(axis) * (b**2).sum(axis))


def proportion_interval(successes: int, trials: int) -> Estimate:
    """A success rate with Clopper and Pearson's interval, which holds for few trials too."""
    interval = stats.binomtest(int(successes), int(trials)).proportion_ci(CONFIDENCE, "exact")
    return Estimate(successes / trials, float(interval.low), float(interval.high))


def probability_of_improvement(first: ArrayLike, second: ArrayLike) -> Estimate:
    """The chance that a draw from `first` exceeds one from `second`, a tie counting as half."""

    def share(x: np.ndarray, y: np.ndarray, axis: int) -> np.ndarray:
        ranks = stats.rankdata(np.concatenate([x, y], axis), axis=axis)
        n, m = x.shape[axis], y.shape[axis]
        return (ranks[..., :n].sum(axis) - n * (n + 1) / 2) / (n * m)

    return bootstrap_interval(first, second, statistic=share)


def rank_test(first: ArrayLike, second: ArrayLike) -> float:
    """The two-sided p-value of Mann and Whitney's test."""
    return float(np.nan_to_num(stats.mannwhitneyu(first, second).pvalue, nan=1))


def sign_test(first: ArrayLike, second: ArrayLike) -> float:
    """The two-sided p-value of the number of pairs in which `first` is higher, ties aside.

    Example:
        >>> sign_test([2, 2, 2, 5], [1, 1, 1, 5])
        0.25
    """
    signs = np.sign(np.subtract(first, second))
    untied = int(np.count_nonzero(signs))
    return float(stats.binomtest(int((signs > 0).sum()), untied).pvalue) if untied else 1.0


def holm(p_values: ArrayLike) -> np.ndarray:
    """Adjust p-values so that the chance of any false rejection among them is controlled."""
    p = np.nan_to_num(np.asarray(p_values, float), nan=1)
    order = np.argsort(p)
    adjusted = np.empty_like(p)
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1)


def nadeau_bengio(differences: ArrayLike, test_to_train: float) -> tuple[Estimate, float]:
    """The mean of one score or difference per split, and the p-value of its being zero.

    Random splits of one data set share rows, so the variance of their mean is inflated from
    `s**2 / n` to `s**2 * (1 / n + test_to_train)`, the last being the ratio of the sets' sizes.

    Reference: Nadeau and Bengio, Inference for the generalization error, Machine Learning, 2003.
    """
    values = np.asarray(differences, float)
    mean, freedom = float(values.mean()), len(values) - 1
    variance = _variance(values) * (1 / len(values) + test_to_train)
    if variance > 0:
        p_value = 2 * stats.t.sf(abs(mean) / math.sqrt(variance), freedom)
    else:
        p_value = 0 if variance == 0 and mean != 0 else 1
    return _student(mean, variance, freedom), float(p_value)


def _variance(values: np.ndarray) -> float:
    return float(values.var(ddof=1)) if len(values) > 1 else math.nan


def _student(mean: float, variance: float, freedom: float) -> Estimate:
    if math.isnan(variance):
        return Estimate(float(mean))
    margin = stats.t.ppf(1 - TAIL, freedom) * math.sqrt(variance)
    return Estimate(float(mean), float(mean - margin), float(mean + margin))
