"""Stratified splits and subsamples, as sorted row numbers."""

from collections.abc import Sequence

import numpy as np

from .dataset import Dataset

Seed = int | Sequence[int]

REGRESSION_STRATA = 10
# A table of a few yes/no columns repeats its rows by nature, and those repeats are no leak.
MIN_DISTINCT_SHARE = 0.1


def split_rows(
    dataset: Dataset,
    rows: np.ndarray | None,
    fraction: float,
    seed: Seed,
    keep_duplicates_together: bool = True,
) -> tuple[np.ndarray, np.ndarray]:
    """Split `rows` (None for all) into those kept and a `fraction` held out.

    Both parts have the classes in the same proportions. Rows with equal features stay on one side,
    since a held-out copy of a training row rewards memory; sizes are then as near as that allows.
    """
    if not 0 < fraction < 1:
        raise ValueError(f"The held-out fraction must lie between 0 and 1, not {fraction}.")
    rows = _rows_or_all(dataset, rows)
    if len(rows) < 2:
        raise ValueError(f"Too few rows to split: {len(rows)}.")
    groups = np.arange(len(rows))
    if keep_duplicates_together:
        distinct, copies = np.unique(dataset.duplicate_groups[rows], return_inverse=True)
        if len(distinct) >= max(2, MIN_DISTINCT_SHARE * len(rows)):
            groups = copies
    size = round(fraction * len(rows))
    if dataset.task == "binary":
        size = max(2, min(size, len(rows) - 2))
    held = _draw(_strata(dataset, rows), groups, size, seed)
    if dataset.task == "binary":
        _check_both_classes(dataset, rows[~held], rows[held])
    return rows[~held], rows[held]


def subsample_rows(dataset: Dataset, rows: np.ndarray | None, size: int, seed: Seed) -> np.ndarray:
    """Return `size` of `rows` with the classes in proportion, or all if there are no more."""
    if size < 1:
        raise ValueError(f"A subsample needs at least one row, not {size}.")
    rows = _rows_or_all(dataset, rows)
    if size >= len(rows):
        return rows
    return rows[_draw(_strata(dataset, rows), np.arange(len(rows)), size, seed)]


def _check_both_classes(dataset: Dataset, *parts: np.ndarray) -> None:
    """On one class alone, every model gets the same score."""
    counts = np.array([np.bincount(dataset.target[part], minlength=2) for part in parts])
    if not counts.all():
        rare = counts.min(axis=0).argmin()
        raise ValueError(
            f"Too few rows of the class {dataset.classes[rare]!r} to measure: a split of "
            f"{counts.sum():,} rows has {counts[:, rare].sum()} of it, and needs different ones on "
            "each side. Use more rows of it."
        )


def _rows_or_all(dataset: Dataset, rows: np.ndarray | None) -> np.ndarray:
    return np.arange(len(dataset)) if rows is None else np.sort(rows)


def _strata(dataset: Dataset, rows: np.ndarray) -> np.ndarray:
    target = dataset.target[rows]
    if dataset.task != "regression":
        return target
    count = min(REGRESSION_STRATA, max(1, len(rows) // 10))
    return np.searchsorted(np.quantile(target, np.arange(1, count) / count), target)


def _draw(strata: np.ndarray, groups: np.ndarray, size: int, seed: Seed) -> np.ndarray:
    """Mark about `size` rows, taking whole groups and each stratum in proportion.

    Each stratum's groups are shuffled and spread evenly over the interval from 0 to 1. Any prefix
    of the merged queue is then stratified.
    """
    _, first_rows, sizes = np.unique(groups, return_index=True, return_counts=True)
    shuffled = np.random.default_rng(seed).permutation(len(sizes))
    sizes, group_strata = sizes[shuffled], strata[first_rows[shuffled]]
    places = np.empty(len(sizes))
    for stratum in np.unique(group_strata):
        members = np.flatnonzero(group_strata == stratum)
        places[members] = (np.cumsum(sizes[members]) - sizes[members] / 2) / sizes[members].sum()
        # Even a rare class appears on both sides.
        places[members[0]], places[members[-1]] = 0, 1
    queue = np.argsort(places, kind="stable")
    count = 1 + np.abs(np.cumsum(sizes[queue])[:-1] - size).argmin()
    return np.isin(groups, shuffled[queue[:count]])
