"""Choose the columns to learn from, and read each as numbers or as categories."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from .columns import (
    Columns,
    as_categories,
    check_numbers,
    has_leading_zeros,
    is_numeric,
    merged_note,
    quoted,
    reason_to_leave_out,
    with_decimal_commas,
)
from .limits import MAX_CATEGORIES
from .matrices import as_matrix


class Features(NamedTuple):
    values: np.ndarray
    names: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    decimal_commas: tuple[str, ...] = ()


def read_features(
    columns: Columns,
    spelled: Columns,
    as_labels: Collection[str] = (),
    as_numbers: Collection[str] = (),
    index: str | None = None,
) -> Features:
    """`spelled` has the columns before text was read as numbers; `index` may count the rows."""
    features: Columns = {}
    left_out = defaultdict(list)
    notes = []
    for name, column in columns.items():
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
        features[name], merged = as_categories(column, is_listed=name in as_labels)
        if merged and len(features[name].cat.categories) == 1:  # as with the alleles Y and y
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
    notes += [advice] * bool(left_out)
    return Features(*as_matrix(features), tuple(notes), with_decimal_commas(features))
