"""Two runs side by side."""

from collections.abc import Mapping

import pandas as pd

from .folder import RunFolder

_ROW_LABELS = ("protocol", "method")


def changed_parameters(runs: Mapping[str, RunFolder]) -> pd.DataFrame:
    """Return a row for each parameter that differs, and a column for each run."""
    table = pd.DataFrame({label: _requested(run) for label, run in runs.items()})
    return table[table.nunique(axis=1) > 1].reset_index(names="parameter")


def _requested(run: RunFolder) -> dict[str, str]:
    return {name: str(value) for name, value in run.parameters.items()}


def summaries_together(runs: Mapping[str, RunFolder]) -> pd.DataFrame:
    """Return the columns that the summaries share, with each method's rows together."""
    table = pd.concat([run.summary.assign(run=label) for label, run in runs.items()], join="inner")
    labels = [name for name in _ROW_LABELS if name in table]
    order = table.groupby(labels, sort=False, dropna=False).ngroup().argsort(kind="stable")
    first = ["method", "run"]
    return table.iloc[order][[*first, *table.columns.drop(first)]].reset_index(drop=True)
