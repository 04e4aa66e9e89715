"""Turn typed columns into a matrix for a network."""

import numpy as np
import pandas as pd

from .limits import check_table_size
from .precision import fits_float32


def encode_features(frame: pd.DataFrame) -> tuple[np.ndarray, tuple[str, ...]]:
    """Return a matrix and its column names, with each category in a column of its own.

    A missing number stays NaN, to be filled from training rows only. A missing category is a row
    of zeros.
    """
    names: list[str] = []
    placed = []
    for name, column in frame.items():
        if pd.api.types.is_numeric_dtype(column):
            placed.append((len(names), column))
            names.append(str(name))
        else:
            categorical = column.astype("category")
            placed.append((len(names), categorical))
            names.extend(f"{name}={value}" for value in categorical.cat.categories)

    check_table_size(len(frame), len(names), "With a column for each category, the table")
    numbers = (column for _, column in placed if pd.api.types.is_numeric_dtype(column))
    fits = all(fits_float32(column.to_numpy(float, na_value=np.nan)) for column in numbers)
    matrix = np.zeros((len(frame), len(names)), np.float32 if fits else np.float64)
    for start, column in placed:
        if isinstance(column.dtype, pd.CategoricalDtype):
            codes = column.cat.codes.to_numpy(np.intp)
            present = np.flatnonzero(codes >= 0)
            matrix[present, start + codes[present]] = 1
        else:
            matrix[:, start] = column.to_numpy(float, na_value=np.nan)
    return matrix, tuple(names)
