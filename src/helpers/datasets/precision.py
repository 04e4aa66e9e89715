"""Numbers stay float64 until they are scaled, unless float32 holds them as well."""

import numpy as np

TOLERANCE = 1e-5  # of the spread of a column's values


def fits_float32(column: np.ndarray) -> bool:
    """Whether rounding is negligible beside the values' differences; for timestamps it is not."""
    values = column[~np.isnan(column)].astype(np.float64)
    errors = np.abs(values.astype(np.float32) - values)
    if not errors.any():
        return True
    # Quartiles of the distinct values, since an outlier would hide what happens to the rest.
    low, middle, high = np.quantile(np.unique(values), [0.25, 0.5, 0.75], method="nearest")
    scales = np.maximum(high - low, np.abs(values - middle))
    return bool(low == high or (errors <= TOLERANCE * scales).all())


def narrowed(values: np.ndarray) -> np.ndarray:
    """Return a vector or matrix as float32 if every column fits, and else as float64."""
    fits = all(map(fits_float32, values.reshape(len(values), -1).T))
    return values.astype(np.float32 if fits else np.float64, copy=False)
