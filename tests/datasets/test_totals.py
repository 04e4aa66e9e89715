"""Rows of totals are refused by their arithmetic, and rows of data never are."""

import itertools

import numpy as np
import pandas as pd
import pytest

from helpers.datasets import Dataset, load_dataset

RANDOM = np.random.default_rng(0)
SALES = pd.DataFrame(
    {
        "region": np.repeat(["North", "South", "East"], 20),
        "units": RANDOM.integers(1, 900, 60),
        "cost": RANDOM.normal(size=60).round(3),
        "y": RANDOM.uniform(10, 90, 60).round(2),
    }
)


@pytest.fixture
def load(tmp_path):
    def load(*parts, **options):
        pd.concat(parts).to_csv(tmp_path / "table.csv", index=False)
        return load_dataset(tmp_path / "table.csv", "y", **options)

    return load


def total(frame, statistic="sum", **cells):
    return frame.select_dtypes("number").agg([statistic]).round(3).assign(**cells)


@pytest.mark.parametrize("statistic", ["sum", "mean"])
@pytest.mark.parametrize("label", ["", "Average", "Summe", "合計"])
@pytest.mark.parametrize("columns", [list(SALES), ["region", "y"]])
def test_a_last_row_of_totals_is_refused_whatever_its_label(load, columns, label, statistic):
    with pytest.raises(ValueError, match=r"sums or means of other rows in row 62\."):
        load(SALES[columns], total(SALES[columns], statistic, region=label))


@pytest.mark.parametrize("statistic", ["sum", "mean"])
def test_totals_need_no_label(load, statistic):
    numbers = SALES.drop(columns="region")
    row = total(numbers, statistic)
    for parts, place in [((numbers, row), 62), ((row, numbers), 2)]:
        with pytest.raises(ValueError, match=rf"in row {place}\."):
            load(*parts)
    frame = pd.concat([numbers, row])
    with pytest.raises(ValueError, match=r"in row 60\."):
        Dataset.from_arrays(frame.drop(columns="y"), frame.y)


def test_totals_may_be_rounded_or_hold_a_ratio_or_have_more_below_them(load):
    exact = SALES.assign(y=SALES.y * np.pi, cost=SALES.cost / 3)
    for parts in [
        (exact.round(1), total(exact).round(1)),
        (SALES, total(SALES, y=51.7)),
        (SALES, total(SALES), total(SALES, "max"), total(SALES, "count")),
    ]:
        with pytest.raises(ValueError, match=r"in row 62\."):
            load(*parts)


@pytest.mark.parametrize("statistic", ["sum", "mean"])
@pytest.mark.parametrize("label", ["{} Total", "Subtotal", "{}", ""])
def test_subtotals_are_refused(load, label, statistic):
    parts = []
    for name, group in SALES.groupby("region"):
        parts += [group, total(group, statistic, region=label.format(name))]
    for ignore in ([], ["region"]):
        with pytest.raises(ValueError, match=r"in row 22, row 43, row 64\."):
            load(*parts, ignore=ignore)
    with pytest.raises(ValueError, match=r"in row 42, row 63\."):
        load(parts[0], *parts[2:])


def test_rows_that_add_up_by_design_are_data(load):
    corners = [*itertools.product([100, 200], [10.5, 20.5], [1000, 3000])] * 2
    design = pd.DataFrame([*corners, (150, 15.5, 2000)], columns=[*"abc"]).assign(y=SALES.y)
    line = pd.DataFrame({"x": np.arange(30) * 0.125, "y": np.arange(30) * 1.375})
    constant_in_groups = SALES.iloc[np.repeat(range(0, 60, 10), 10)]
    sparse = SALES.assign(units=0, cost=0.0, y=0.0)
    sparse.iloc[[3, 19, 25, 39, 45, 59], 1:] = [7, 1.234, 56.78]
    for frame in (design, line, constant_in_groups, sparse):
        assert len(load(frame, task="regression")) == len(frame)


def test_random_rows_are_data():
    random = np.random.default_rng(0)
    for scale in [1, 3, 30, 1000] * 50:
        a, b, y = (scale * random.normal(1, size=(3, 60))).round()
        frame = SALES[["region"]].assign(a=a / 10, b=b / 10)
        assert len(Dataset.from_arrays(frame, y, task="regression")) == 60
