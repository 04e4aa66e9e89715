"""Make a data set of a user's table or arrays."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import TypedDict

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .columns import (
    as_categories,
    check_numbers,
    find_column,
    has_leading_zeros,
    is_numeric,
    quoted,
    reason_to_leave_out,
)
from .limits import MAX_CATEGORIES, MAX_MAGNITUDE, MIN_ROWS
from .one_hot import encode_features
from .options import Decimal, TaskChoice
from .precision import narrowed
from .table_files import UNNAMED, header_names, with_numbers_parsed
from .target_column import MAX_NUMBERED_CLASSES, check_target, merged_note, read_target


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
    decimal: Decimal = "auto",
) -> Contents:
    """Encode a table from `read_as_spelled`. The options are those of `load_dataset`."""
    if target is None or target == "":
        raise ValueError(f"Set target to the column to predict: {quoted(frame.columns)}.")
    notes = list(frame.attrs.get("notes", ()))
    target = find_column(frame, target, "target")
    ignored, as_labels, as_numbers = (
        {find_column(frame, c, role) for c in ([names] if isinstance(names, str) else names)}
        for role, names in (("ignore", ignore), ("categorical", categorical), ("numeric", numeric))
    )
    if task == "regression":
        as_labels.discard(target)
    elif target in as_labels and task == "auto":
        task = "classification"
    # A data frame saves its index as a first column, the only one without a name.
    unnamed = [UNNAMED.format(n) in frame.columns for n in (1, 2)] == [True, False]
    spelled = frame.drop(columns=list(ignored - {target}))
    typed = with_numbers_parsed(spelled, decimal, as_labels)
    spelled.attrs = typed.attrs = {}  # pandas would copy them into every column
    present, values, classes, target_notes = _encode_target(
        typed.pop(target), spelled[target], task, positive, verbatim=target in as_labels
    )
    if not present.all():
        typed, spelled = typed[present], spelled[present]
    features, feature_notes = _choose_features(
        typed, spelled, as_labels, as_numbers, UNNAMED.format(1) if unnamed else None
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
    labels = pd.DataFrame({"y": np.ravel(y)})
    column = with_numbers_parsed(labels)["y"]
    if labels["y"].dtype.kind in "OU" and task != "regression":
        distinct = labels["y"][column.notna()].nunique()
        if column.nunique() < distinct <= MAX_NUMBERED_CLASSES:  # codes such as 1.1 and 1.10
            column, task = labels["y"], "classification"
    present, values, classes, notes = _encode_target(column, column, task, positive, verbatim=True)

    if isinstance(x, pd.DataFrame):
        spelled = x.set_axis(header_names(x.columns), axis=1)[present]
        chosen, feature_notes = _choose_features(with_numbers_parsed(spelled), spelled)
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
    if features.ndim == 2:
        features = narrowed(features)
    elif features.dtype != np.uint8:
        features = features.astype(np.float32, copy=False)
    names = tuple(f"x{i}" for i in range(features.shape[1])) if features.ndim == 2 else ()
    return Contents(
        features=features, target=values, classes=classes, feature_names=names, notes=tuple(notes)
    )


def _encode_target(
    column: pd.Series, spelled: pd.Series, task: TaskChoice, positive: object, verbatim: bool
) -> tuple[np.ndarray, np.ndarray, tuple[str, ...], list[str]]:
    """Return which rows have a target, their values, the classes and notes."""
    target, notes = read_target(column, spelled, task, positive, verbatim)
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
        return present, narrowed(target.to_numpy(float)), (), notes
    return present, target.cat.codes.to_numpy(np.int32), tuple(target.cat.categories), notes


def _choose_features(
    frame: pd.DataFrame,
    spelled: pd.DataFrame,
    as_labels: Collection[str] = (),
    as_numbers: Collection[str] = (),
    index: str | None = None,
) -> tuple[pd.DataFrame, list[str]]:
    """Return the columns to learn from, as numbers or categories, and notes."""
    features: dict[str, pd.Series] = {}
    left_out = defaultdict(list)
    notes = []
    for name, column in frame.items():
        if name not in as_labels:
            if name not in as_numbers and (reason := reason_to_leave_out(column, name == index)):
                left_out[reason].append(name)
                continue
            check_numbers(column, " Or name the column in categorical or in ignore.")
            if not is_numeric(column):
                if name in as_numbers:
                    raise ValueError(f"numeric names {name!r}, which holds {quoted(column[:3])}.")
            elif name in as_numbers or not has_leading_zeros(column, spelled[name]):
                features[name] = column
                continue
            else:
                column = spelled[name].where(column.notna())
                notes.append(
                    f"Read {name!r} as codes, since it has leading zeros. If it is a quantity, "
                    "name it in numeric."
                )
        features[name], merged = as_categories(column, verbatim=name in as_labels)
        if merged and len(features[name].cat.categories) == 1:  # as with the genotypes AA, Aa, aa
            features[name], merged = as_categories(column, verbatim=True)
        count = len(features[name].cat.categories)
        if count > MAX_CATEGORIES:
            raise ValueError(
                f"Column {name!r} has {count:,} categories, and the limit is {MAX_CATEGORIES:,}. "
                "Group the rare ones, or name the column in ignore."
            )
        if merged:
            notes.append(merged_note(name, merged))

    reasons = "; ".join(f"{quoted(names, 10)} ({reason})" for reason, names in left_out.items())
    advice = f"Left out {reasons}. To use such a column, name it in numeric or in categorical."
    if not features:
        raise ValueError(f"No column is left to learn from. {advice if left_out else ''}".strip())
    return pd.DataFrame(features, copy=False), [*notes, advice] if left_out else notes
