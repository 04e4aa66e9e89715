"""Pictures of activation functions: trees, curves and slopes."""

from collections.abc import Mapping
from itertools import count
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from helpers.activations.expressions.expression import Expression
from helpers.plots.theme import PALETTE, PANEL_INCHES, colour, panel

SYMBOLS = {"add": "+", "sub": "\N{MINUS SIGN}", "mul": "\N{MULTIPLICATION SIGN}", "div": "/"}
SHORT_NAMES = {"leaky_relu": "leaky", "softplus": "soft+", "sigmoid": "sigm", "pow": "^"}
MOST_LEAVES = 14
X = np.linspace(-4, 4, 401)
LINE_COLOURS = [PALETTE[name] for name in ("green", "blue", "vermilion", "purple", "orange", "sky")]


def _leaves(node: Expression, depth: int) -> int:
    return sum(_leaves(arg, depth - 1) for arg in node.args) if depth and node.args else 1


def tree(
    activation: Expression,
    title: str,
    marked: Mapping[Any, str] | None = None,
    narrow: bool = True,
) -> Axes:
    """Draw a tree as deep as fits, with dots for the rest and the `marked` subtrees in colour."""
    shown = max(d for d in range(activation.depth + 1) if _leaves(activation, d) <= MOST_LEAVES)
    needed = max(1.8, 0.55 * _leaves(activation, shown) + 0.6)
    width = min(needed, PANEL_INCHES[0]) if narrow else PANEL_INCHES[0]
    axes = panel(title=title, size=(width, 0.75 + 0.3 * shown))
    places = count()

    def draw(node: Expression, depth: int, ink: str) -> float:
        ink = (marked or {}).get(node, ink)
        label = node.formula if not node.args else (SYMBOLS | SHORT_NAMES).get(node.op, node.op)
        if node.op == "number":
            label = f"{node.constant:.3g}"
        if node.args and depth < shown:
            below = [draw(arg, depth + 1, ink) for arg in node.args]
            x = sum(below) / len(below)
            for child in below:
                axes.plot([x, child], [depth, depth + 1], color=PALETTE["grey"], linewidth=0.9)
        else:
            x, label = next(places), "…" if node.args else label
        box = {"boxstyle": "round,pad=0.2", "facecolor": "white", "edgecolor": ink}
        axes.text(x, depth, label, ha="center", va="center", size=7, color=ink, bbox=box)
        return x

    draw(activation, 0, PALETTE["black"])
    axes.set(xlim=(-0.6, next(places) - 0.4), ylim=(shown + 0.4, -0.5))
    axes.set_axis_off()
    return axes


def curves(functions: Mapping[str, Expression], title: str = "", slope: bool = False) -> Axes:
    """Draw functions, or their slopes, on an axis that a fast-growing one does not take over."""
    axes = panel("Input x", "Slope f\N{PRIME}(x)" if slope else "Output f(x)", title)
    colours, near_zero = iter(LINE_COLOURS * len(functions)), [0.0, 1.0]
    for name, function in functions.items():
        with np.errstate(all="ignore"):
            y = (function(X + 1e-5) - function(X - 1e-5)) / 2e-5 if slope else function(X)
        y = np.where(np.abs(y) < 1e9, y, np.nan)
        style, ink = (":", colour(name)) if name == "ReLU" else ("-", next(colours))
        axes.plot(X, y, style, label=name, color=ink)
        near_zero += y[(np.abs(X) <= 1.5) & np.isfinite(y)].tolist()
    low, high = np.clip([min(near_zero), max(near_zero)], -30, 30)
    low = max(min(axes.dataLim.y0, low), low - (high - low) / 2)
    high = min(max(axes.dataLim.y1, high), high + (high - low) / 2)
    axes.set_ylim(low - (high - low) / 20, high + (high - low) / 20)
    axes.legend()
    return axes
