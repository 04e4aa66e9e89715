"""Drawing helpers for tables that are not tidy."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from helpers.plots.theme import PALETTE, PANEL_INCHES, colour, panel
from helpers.statistics import Estimate, mean_interval
from helpers.text import number, short_number

_METHOD_MARKERS = {"RHC": "s", "SA": "x", "GA": "^", "MIMIC": "+"}


def marked(method: str) -> dict[str, Any]:
    """A method's colour and open marker, which leaves equal values of other methods visible."""
    marker = _METHOD_MARKERS.get(method, "o")
    return {"color": colour(method), "marker": marker, "markersize": 6, "fillstyle": "none"}


def band(axes: Axes, x: ArrayLike, runs: ArrayLike, label: str | None, **line: Any) -> None:
    """Draw the median of `runs`, which has a row per run, in a band of the middle half."""
    low, middle, high = np.nanquantile(np.asarray(runs, float), [0.25, 0.5, 0.75], axis=0)
    line.setdefault("color", colour(label or ""))
    (drawn,) = axes.plot(x, middle, label=label, **line)
    axes.fill_between(x, low, high, color=drawn.get_color(), alpha=0.18, linewidth=0)


def strips(
    samples: Mapping[str, ArrayLike],
    xlabel: str,
    title: str = "",
    estimate: Callable[[np.ndarray], Estimate] = mean_interval,
    colours: Callable[[str], str] = colour,
) -> Axes:
    """Draw a row of dots for each sample, under its estimate and interval."""
    axes = panel(xlabel, title=title, size=(PANEL_INCHES[0], 0.9 + 0.36 * len(samples)))
    jitter = np.random.default_rng(0)
    for row, (name, sample) in enumerate(samples.items()):
        values = np.asarray(sample, float)
        heights = row + jitter.uniform(-0.22, 0.22, len(values))
        axes.plot(values, heights, "o", color=colours(name), alpha=0.45, markeredgewidth=0)
        centre = estimate(values)
        axes.plot([centre.low, centre.high], [row, row], color="black", scalex=False)
        axes.plot(centre.value, row, "|", color="black", markersize=11, markeredgewidth=1.6)
    axes.set_yticks(range(len(samples)), [name.replace(", ", ",\n", 1) for name in samples])
    axes.set_ylim(len(samples) - 0.5, -0.5)
    axes.grid(axis="y", visible=False)
    return axes


def heat_map(
    grid: pd.DataFrame, title: str, maximize: bool = True, framed: tuple | None = None
) -> Axes:
    """Draw a table of scores, brighter for better, and frame the best cell or the `framed` one."""
    axes = panel(str(grid.columns.name or ""), str(grid.index.name or ""), title)
    values = grid.to_numpy(float)
    merit = values if maximize else -values
    shade = (merit - np.nanmin(merit)) / (np.nanmax(merit) - np.nanmin(merit) or 1)
    axes.pcolormesh(shade, vmin=0, vmax=1, edgecolors="white", linewidth=0.5)
    for row, column in np.argwhere(~np.isnan(values)):
        ink = "black" if shade[row, column] > 0.55 else "white"
        label = number(values[row, column])
        axes.text(column + 0.5, row + 0.5, label, ha="center", va="center", color=ink, size=7.5)
    row, column = np.unravel_index(np.nanargmax(merit), merit.shape)
    if framed:
        row, column = grid.index.get_loc(framed[0]), grid.columns.get_loc(framed[1])
    frame: dict[str, Any] = {"color": PALETTE["vermilion"], "linewidth": 2, "clip_on": False}
    axes.plot(column + np.array([0, 1, 1, 0, 0]), row + np.array([0, 0, 1, 1, 0]), **frame)
    for axis, labels in ((axes.xaxis, grid.columns), (axes.yaxis, grid.index)):
        texts = [x if isinstance(x, str) else short_number(x) for x in labels]
        axis.set_ticks(np.arange(len(labels)) + 0.5, texts)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    axes.grid(visible=False)
    return axes
