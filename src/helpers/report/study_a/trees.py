"""An expression drawn as a tree."""

from collections.abc import Mapping
from itertools import count
from typing import Any

from matplotlib.axes import Axes

from helpers.activations.expressions.expression import Expression
from helpers.plots.theme import PALETTE, PANEL_INCHES, panel

# The multiplication sign would look like the leaf x.
SYMBOLS = {"add": "+", "sub": "\N{MINUS SIGN}", "mul": "\N{ASTERISK OPERATOR}", "div": "/"}
SHORT_NAMES = {"leaky_relu": "leaky", "softplus": "soft+", "sigmoid": "sigm", "pow": "^"}
MOST_LEAVES = 14
_LEAF_FILL = "#E4E4E4"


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
        fill = "white" if node.args else _LEAF_FILL
        box = {"boxstyle": "round,pad=0.2", "facecolor": fill, "edgecolor": ink}
        axes.text(x, depth, label, ha="center", va="center", size=7, color=ink, bbox=box)
        return x

    draw(activation, 0, PALETTE["black"])
    axes.set(xlim=(-0.6, next(places) - 0.4), ylim=(shown + 0.4, -0.5))
    axes.set_axis_off()
    return axes
