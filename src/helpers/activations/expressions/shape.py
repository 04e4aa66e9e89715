"""Measure the properties by which the study describes its winners."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from helpers.activations.expressions.algebra import latex, simplify
from helpers.activations.expressions.expression import Expression

_GRID = np.linspace(-10, 10, 4001)
_FAR = np.geomspace(10, 1e12, 1101)
_ROUNDING = 1e-12


def describe(activations: Iterable[Expression]) -> pd.DataFrame:
    """A row for each distinct activation: its simplified formula, its size and its shape."""
    rows = []
    for activation in dict.fromkeys(activations):
        short = simplify(activation)
        rows.append(
            {"formula": activation.formula, "simplified": short.formula, "latex": latex(short)}
            | {"size": activation.size, "simplified_size": short.size, "depth": activation.depth}
            | measure_shape(activation)
        )
    return pd.DataFrame(rows)


def measure_shape(activation: Expression) -> dict[str, bool]:
    """Five properties, on [-10, 10]; `bounded` compares |x| up to 10^6 with |x| up to 10^12."""
    values = activation(_GRID)
    values = values[np.isfinite(values)]
    noise = _ROUNDING * np.maximum(np.abs(values), 1)
    steps = np.diff(values)
    bends = np.abs(np.diff(steps)) > noise[1:-1]
    sizes = np.nan_to_num(np.abs([activation(_FAR), activation(-_FAR)]), posinf=np.inf)
    near = max(sizes[:, _FAR <= 1e6].max(), np.abs(values).max())
    return {
        "monotonic": bool((steps >= -noise[1:]).all() or (steps <= noise[1:]).all()),
        "hard_zero": _has_hard_zero(np.abs(values)),
        "bounded": bool(np.isfinite(near) and sizes.max() <= 1.5 * near),
        "non_negative": bool((values >= -noise).all()),
        "piecewise_linear": bool(bends.mean() < 0.01),
    }


def _has_hard_zero(sizes: np.ndarray) -> bool:
    """Zero for half a unit, and clear of it a tenth of a unit on; a fading tail is not."""
    flat = np.convolve(sizes < _ROUNDING, np.ones(100), "valid") == 100
    clear = np.convolve(np.pad(sizes > 1e-6, 20), np.ones(140), "valid") > 0
    return bool(flat.all() or (flat & clear).any())
