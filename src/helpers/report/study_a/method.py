"""The method chapter's illustrations, which need no run."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from helpers import plots
from helpers.activations.expressions import lookup
from helpers.activations.expressions.activation import Activation
from helpers.plots.theme import PALETTE, panel

from .trees import tree

_TRUNKS = ("relu(x) + {}", "max(x, tanh({}))")
_BRANCHES = ("cos(x)", "x*abs(x)")
TABLE_EXAMPLE = "2x + cos(x)"
TABLE_CELLS = lookup.CELLS


def crossover() -> list[Axes]:
    """Two parents and the two children that a subtree crossover makes of them."""
    inks = PALETTE["blue"], PALETTE["vermilion"]
    marked = dict(zip(map(Activation.parse, _BRANCHES), inks, strict=True))
    family = pd.DataFrame(
        {"method": f"{role} {number}", "number": number, "formula": trunk.format(branch)}
        for role, branches in (("Parent", _BRANCHES), ("Child", _BRANCHES[::-1]))
        for number, (trunk, branch) in enumerate(zip(_TRUNKS, branches, strict=True), 1)
    )
    trees = [
        tree(Activation.parse(row.formula), f"{row.method}: {row.formula}", marked, narrow=False)
        for row in family.itertuples()
    ]
    return trees + [plots.activation_shapes(pair, panel()) for _, pair in family.groupby("number")]


def table_accuracy() -> list[Axes]:
    """The width of a table's cells, and how far one table lies from its function."""
    edges = lookup.KNOTS[lookup.KNOTS > 0]
    cells = panel("Input x", "Cell width", "Resolution", xscale="log", yscale="log")
    cells.plot(edges[:-1], np.diff(edges), color=PALETTE["blue"])

    function = Activation.parse(TABLE_EXAMPLE)
    x = np.geomspace(edges[0], edges[-1] / 2, 150 * 200, dtype=np.float32)
    intercept, slope = lookup.table_of(function)[lookup.cell_of(x)].T
    error = np.abs((intercept + slope * x) / function(x) - 1).reshape(150, -1).max(axis=1)
    errors = panel("Input x", "Largest relative error", TABLE_EXAMPLE, xscale="log", yscale="log")
    errors.plot(x[100::200], error, color=PALETTE["vermilion"])
    return [cells, errors]
