"""Make a data set of a user's table or arrays."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TypedDict

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .columns import (
    as_categories,
    check_numbers,
    find_column,
    is_numeric,
    listing,
    reason_to_leave_out,
)
from .limits import MAX_CATEGORIES, MAX_MAGNITUDE, MIN_ROWS
from .one_hot import encode_features
from .options import TaskChoice
from .table_files import with_numbers_parsed
from .target_column import check_target, merged_note, read_target


class Contents(TypedDict):
    """The fields of a `Dataset` that come from the data."""

    features: np.ndarray
    target: np.ndarray
    classes: tuple[str, ...]
    feature_names: tuple[str, ...]
    notes: tuple[str, ...]


def from_table(
    frame: pd.DataFrame,
    target: str | None,
    *,
    ignore: Sequence[str] = (),
    categorical: Sequence[str] = (),
    numeric: Sequence[str] = (),
    task: TaskChoice = "auto",
    positive: object = None,
) -> Contents:
    """Encode a table from `read_table`. The options are those of `load_dataset`."""
    if target is None or target == "":
        raise ValueError(f"Set target to the column to predict: {listing(frame.columns)}.")
    notes = list(frame.attrs.get("notes", ()))
    target = find_column(frame, target, "target")
    ignored, as_labels, as_numbers = (
        {find_column(frame, c, role) for c in ([names] if isinstance(names, str) else names)}
        for role, names in (("ignore", ignore), ("categorical", categorical), ("numeric", numeric))
    )
    if target in as_labels and task == "auto":
        task = "classification"
    present, values, classes, target_notes = _encode_target(
        frame[target], task, positive, verbatim=target in as_labels
    )
    frame = frame.drop(columns=[target, *ignored])
    frame.attrs = {}  # pandas would copy them into every column
    features, feature_notes = _choose_features(
        frame if present.all() else frame[present], as_labels, as_numbers
    )
    matrix, names = encode_features(features)
    notes += target_notes + feature_notes
    return Contents(
        features=matrix, target=values, classes=classes, feature_names=names, notes=tuple(notes)
    )


def from_arrays(x: ArrayLike, y: ArrayLike, task: TaskChoice, positive: object) -> Contents:
    """See `Dataset.from_arrays`."""
    if np.ndim(y) != 1 and np.shape(y)[1:] != (1,):
        raise ValueError(f"y needs one label or number per row, but has shape {np.shape(y)}.")
    if np.ndim(x) not in (2, 4) or 0 in np.shape(x)[1:]:
        raise ValueError(
            "x needs the shape (rows, columns) or (rows, height, width, channels), "
            f"not {np.shape(x)}."
        )
    if np.shape(x)[0] != np.shape(y)[0]:
        raise ValueError(f"x has {np.shape(x)[0]:,} rows, but y has {np.shape(y)[0]:,}.")
    column = with_numbers_parsed(pd.DataFrame({"y": np.ravel(y)}))["y"]
    present, values, classes, notes = _encode_target(column, task, positive, verbatim=True)

    if isinstance(x, pd.DataFrame):
        frame = with_numbers_parsed(x.rename(columns=str)[present])
        chosen, feature_notes = _choose_features(frame, set(), set())
        features, names = encode_features(chosen)
        return Contents(
            features=features,
            target=values,
            classes=classes,
            feature_names=names,
            notes=(*notes, *feature_notes),
        )

    features = np.asarray(x)[present]
    if features.dtype.kind not in "biuf":
        raise ValueError("x must hold numbers. For categories, pass a data frame.")
    if features.dtype.kind == "f" and (np.abs(features) > MAX_MAGNITUDE).any():
        raise ValueError(f"x holds infinity, or a number beyond the limit of {MAX_MAGNITUDE:g}.")
    if features.ndim == 2 or features.dtype != np.uint8:
        features = features.astype(np.float32, copy=False)
    names = tuple(f"x{i}" for i in range(features.shape[1])) if features.ndim == 2 else ()
    return Contents(
        features=features, target=values, classes=classes, feature_names=names, notes=tuple(notes)
    )


def _encode_target(
    column: pd.Series, task: TaskChoice, positive: object, verbatim: bool
) -> tuple[np.ndarray, np.ndarray, tuple[str, ...], list[str]]:
    """Return which rows have a target, their values, the classes and notes."""
    target, notes = read_target(column, task, positive, verbatim)
    present = target.notna().to_numpy()
    if present.sum() < MIN_ROWS:
        raise ValueError(
            f"Too few rows: {present.sum()} have a value of the target {column.name!r}, "
            f"and at least {MIN_ROWS} are needed."
        )
    if not present.all():
        notes.append(
            f"Left out {(~present).sum():,} of {len(present):,} rows for lack of a target, "
            f"starting with row {target.index[~present][0]}."
        )
    target = target[present]
    check_target(target)
    if is_numeric(target):
        return present, target.to_numpy(np.float32), (), notes
    return present, target.cat.codes.to_numpy(np.int32), tuple(target.cat.categories), notes


def _choose_features(
    frame: pd.DataFrame, as_labels: set[str], as_numbers: set[str]
) -> tuple[pd.DataFrame, list[str]]:
    """Return the columns to learn from, as numbers or categories, and notes."""
    features: dict[str, pd.Series] = {}
    left_out = defaultdict(list)
    notes = []
    for name, column in frame.items():
        if name not in as_labels:
            if name not in as_numbers and (reason := reason_to_leave_out(column)):
                left_out[reason].append(name)
                continue
            check_numbers(column, " Or name the column in categorical or in ignore.")
            if is_numeric(column):
                features[name] = column
                continue
            if name in as_numbers:
                raise ValueError(f"numeric names {name!r}, which holds {listing(column[:3])}.")
        features[name], merged = as_categories(column, verbatim=name in as_labels)
        count = len(features[name].cat.categories)
        if count > MAX_CATEGORIES:
            raise ValueError(
                f"Column {name!r} has {count:,} categories, and the limit is {MAX_CATEGORIES:,}. "
                "Group the rare ones, or name the column in ignore."
            )
        if merged:
            notes.append(merged_note(name, merged))

    reasons = "; ".join(f"{listing(names, 10)} ({reason})" for reason, names in left_out.items())
    advice = f"Left out {reasons}. To use such a column, name it in numeric or in categorical."
    if not features:
        raise ValueError(f"No column is left to learn from. {advice if left_out else ''}".strip())
    return pd.DataFrame(features, copy=False), [*notes, advice] if left_out else notes
