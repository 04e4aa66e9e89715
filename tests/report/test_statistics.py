import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from helpers import statistics, text
from helpers.report import Estimate
from helpers.report.judging import Verdict, above

samples = st.lists(st.integers(-5, 5), min_size=2, max_size=12)


@given(samples)
def test_interquartile_mean_is_scipys_trimmed_mean(values):
    assert statistics.interquartile_mean(values) == pytest.approx(stats.trim_mean(values, 0.25))


def test_probability_of_improvement_counts_every_pair():
    x, y = np.random.default_rng(0).integers(0, 4, (2, 15))
    wins = np.mean([1 if a > b else 0.5 if a == b else 0 for a in x for b in y])
    estimate = statistics.probability_of_improvement(x, y)
    assert estimate.low < estimate.value == pytest.approx(wins)


def test_students_and_welchs_intervals_are_scipys():
    x, y = np.random.default_rng(0).normal(size=(2, 9)) * [[1], [4]]
    for ours, theirs in (
        (statistics.mean_interval(x), stats.ttest_1samp(x, 0)),
        (statistics.difference_interval(x, y[:5]), stats.ttest_ind(x, y[:5], equal_var=False)),
        (statistics.nadeau_bengio(x, 0)[0], stats.ttest_1samp(x, 0)),
    ):
        assert (ours.low, ours.high) == pytest.approx(theirs.confidence_interval())


def test_nadeau_bengio_on_a_worked_example():
    # The mean is 2 and the variance 1, so t = 2 / sqrt(1/3 + 1/4) on 2 degrees of freedom.
    t = 2 / math.sqrt(7 / 12)
    assert statistics.nadeau_bengio([1, 2, 3], 0.25)[1] == pytest.approx(
        1 - t / math.sqrt(2 + t * t)
    )


def test_holm_on_a_worked_example():
    assert statistics.holm([0.04, 0.01, math.nan, 0.03]) == pytest.approx([0.09, 0.04, 1, 0.09])


def test_bootstrap_intervals_cover_the_truth_as_often_as_they_should():
    draws = np.random.default_rng(0).normal(size=(200, 40))
    covered = [e.low < 0 < e.high for e in map(statistics.bootstrap_interval, draws)]
    assert 0.9 <= np.mean(covered) < 0.99


def test_one_sample_decides_nothing():
    estimates = [
        statistics.mean_interval([3]),
        statistics.bootstrap_interval([3]),
        statistics.difference_interval([3], [0, 1]),
        statistics.nadeau_bengio([3], 0.25)[0],
    ]
    assert {above(0).judge(estimate) for estimate in estimates} == {Verdict.UNDECIDED}


def test_numbers_in_words():
    values = [1234567, 1234.56, 0.012345, -2.0, 1e9, 2.5e-7, math.inf]
    written = ["1,234,567", "1,235", "0.0123", "-2.00", "1e9", "2.5e-7", "∞"]
    assert [text.number(value) for value in values] == written
    assert f"{-Estimate(0.5, 0.25, 1):.0%}" == "-50% [-100%, -25%]"


def test_spearman_matches_scipy_with_ties_and_divergence():
    a, b = np.array([-np.inf, 1, 1, 3, 2, 5]), np.array([0, 2, -np.inf, 2, 4, 9])
    assert statistics.spearman(a, b) == pytest.approx(stats.spearmanr(a, b).statistic)


def test_the_jackknife_of_a_mean_is_students_interval():
    rows = pd.DataFrame({"x": np.random.default_rng(0).normal(size=7)})
    found = statistics.jackknife_interval(rows, lambda some: some.x.mean())
    expected = stats.ttest_1samp(rows.x, 0).confidence_interval()
    assert (found.low, found.high) == pytest.approx(tuple(expected))


def test_an_end_that_rounds_to_zero_keeps_the_sign_that_decides():
    assert f"{Estimate(0.033, -0.0002, 0.066):+z.3f}" == "+0.033 [-0.000, +0.066]"
    assert f"{-Estimate(0.0001, 0, 0.5):+z.1f}" == "+0.0 [-0.5, +0.0]"
