"""Measure the properties by which the study describes its winners."""

import numpy as np

from helpers.activations.expression import Activation

_GRID = np.linspace(-10, 10, 4001)
_FAR = np.geomspace(10, 1e12, 1101)
_ROUNDING = 1e-12


def measure_shape(activation: Activation) -> dict[str, bool]:
    """Five properties, on [-10, 10]; `bounded` compares |x| up to 10^6 with |x| up to 10^12."""
    values = activation(_GRID)
    values = values[np.isfinite(values)]
    noise = _ROUNDING * np.maximum(np.abs(values), 1)
    steps = np.diff(values)
    zero_for_half_a_unit = np.convolve(np.abs(values) < _ROUNDING, np.ones(100), "valid") == 100
    bends = np.abs(np.diff(steps)) > noise[1:-1]
    sizes = np.nan_to_num(np.abs([activation(_FAR), activation(-_FAR)]), posinf=np.inf)
    near = max(sizes[:, _FAR <= 1e6].max(), np.abs(values).max())
    return {
        "monotonic": bool((steps >= -noise[1:]).all() or (steps <= noise[1:]).all()),
        "hard_zero": bool(zero_for_half_a_unit.any()),
        "bounded": bool(np.isfinite(near) and sizes.max() <= 1.5 * near),
        "non_negative": bool((values >= -noise).all()),
        "piecewise_linear": bool(bends.mean() < 0.01),
    }
