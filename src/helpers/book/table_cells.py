"""A DataFrame as the cells of a page's table, and as the CSV file behind it."""

from collections.abc import Callable
from numbers import Real

import numpy as np
import pandas as pd

from helpers.runs.storage.folder import spreadsheet_text
from helpers.statistics import Estimate
from helpers.text import number


def flatten(table: pd.DataFrame) -> pd.DataFrame:
    """Turn a named index into columns."""
    return table.reset_index(drop=all(name is None for name in table.index.names))


def holds_numbers(column: pd.Series) -> bool:
    """Say whether a column holds only numbers and estimates."""
    values = column.dropna()
    return all(isinstance(x, Real | Estimate) and not isinstance(x, bool) for x in values)


def cell_text(value: object, spec: str = "") -> str:
    """Write a value for a reader. `spec` is a format such as `.1%`, and applies to numbers."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if value is None or value is pd.NA:
        return number(np.nan)
    if isinstance(value, float | int | np.number):
        return format(value, spec) if spec and np.isfinite(value) else number(value)  # type: ignore[arg-type]
    return format(value, spec) if isinstance(value, Estimate) else str(value)


def as_csv(table: pd.DataFrame, plain: Callable[[str], str]) -> bytes:
    """Write `table` at full precision, with three columns for each column of estimates.

    Text passes through `plain`, and gets an apostrophe if a spreadsheet would run it as a formula.
    """

    def safe(value: object) -> object:
        if isinstance(value, str):
            return spreadsheet_text(plain(value))
        return spreadsheet_text(value) if isinstance(value, Estimate) else value

    columns: list[pd.Series] = []
    for name, column in table.items():
        if holds_numbers(column) and any(isinstance(x, Estimate) for x in column):
            estimates = [
                x if isinstance(x, Estimate) else Estimate(x, np.nan, np.nan) for x in column
            ]
            for part, suffix in (("value", ""), ("low", " low"), ("high", " high")):
                values = [getattr(estimate, part) for estimate in estimates]
                columns.append(pd.Series(values, name=f"{safe(name)}{suffix}"))
        else:
            columns.append(pd.Series([safe(x) for x in column], name=safe(name)))
    # The byte-order mark makes Excel read the file as UTF-8.
    return pd.concat(columns, axis=1).to_csv(index=False).encode("utf-8-sig")
