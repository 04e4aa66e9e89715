"""One look for every figure, and the few kinds of plot that chapters share.

A figure is a list of small panels. They stand side by side on a wide screen and stack on a phone,
so their text keeps its size.
"""

import io
import math
from collections.abc import Callable, Mapping
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib import rcsetup, ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from .statistics import Estimate, mean_interval
from .text import number, short_number

# Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
PALETTE = {
    "blue": "#0072B2",
    "vermilion": "#D55E00",
    "green": "#009E73",
    "purple": "#CC79A7",
    "orange": "#E69F00",
    "sky": "#56B4E9",
    "black": "#222222",
    "grey": "#8C8C8C",
}
_METHOD_COLOURS = {
    "RHC": "blue",
    "SA": "vermilion",
    "GA": "green",
    "MIMIC": "purple",
    "Backpropagation": "black",
    "Random search": "grey",
    "Evolution": "green",
    "ReLU": "black",
}
_METHOD_MARKERS = {"RHC": "s", "SA": "x", "GA": "^", "MIMIC": "+"}
PANEL_INCHES = (3.7, 2.9)
KEY = "key"

mpl.rcParams.update(
    {
        "axes.axisbelow": True,
        "axes.edgecolor": "#666666",
        "axes.grid": True,
        "axes.prop_cycle": rcsetup.cycler(color=list(PALETTE.values())),
        "axes.spines.right": False,
        "axes.spines.top": False,
        "axes.titlelocation": "left",
        "axes.titlesize": 9.5,
        "axes.titleweight": "bold",
        "font.size": 8.5,
        "grid.color": "#EBEBEB",
        "image.cmap": "viridis",
        "legend.edgecolor": "none",
        "legend.fontsize": 8,
        "legend.handlelength": 1.5,
        "legend.labelspacing": 0.3,
        "lines.linewidth": 1.6,
        "lines.markersize": 3.5,
        "svg.hashsalt": "evobook",
        # A dollar sign in a user's label is a dollar sign.
        "text.parse_math": False,
    }
)


def colour(method: str) -> str:
    """The colour of a method, or of a variant such as `GA, order crossover`, in every figure."""
    return PALETTE[_METHOD_COLOURS.get(method.split(",")[0], "orange")]


def marked(method: str) -> dict[str, Any]:
    """A method's colour and open marker, which leaves equal values of other methods visible."""
    marker = _METHOD_MARKERS.get(method, "o")
    return {"color": colour(method), "marker": marker, "markersize": 6, "fillstyle": "none"}


def panel(
    xlabel: str = "",
    ylabel: str = "",
    title: str = "",
    size: tuple[float, float] = PANEL_INCHES,
    **properties: Any,
) -> Axes:
    """Start a panel. `properties` are those of matplotlib's axes, such as `xscale="log"`."""
    figure = Figure(size, layout="tight")
    axes = figure.add_subplot(xlabel=xlabel, ylabel=ylabel, **properties)
    axes.set_title(title, y=1)  # a fixed height spares matplotlib a slow search for one
    return axes


def key(axes: Axes) -> Figure:
    """The legend of `axes` as a strip of its own, for several panels to share."""
    handles, labels = axes.get_legend_handles_labels()
    figure = Figure((PANEL_INCHES[0], 0.06 + 0.17 * math.ceil(len(labels) / 3)), label=KEY)
    figure.legend(handles, labels, loc="center", ncols=3, borderpad=0, columnspacing=1.2)
    return figure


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


def as_svg(drawing: Axes | Figure) -> bytes:
    """Render a panel, with plain numbers on its logarithmic and long axes."""
    figure = drawing if isinstance(drawing, Figure) else drawing.get_figure(root=True)
    assert figure is not None
    for axes in figure.axes:
        for axis in (axes.xaxis, axes.yaxis):
            _label_plainly(axis)
    file = io.BytesIO()
    figure.savefig(file, format="svg", metadata={"Date": None, "Creator": None})
    return file.getvalue()


def _label_plainly(axis: mpl.axis.Axis) -> None:
    low, high = sorted(axis.get_view_interval())
    if axis.get_scale() != "linear":
        axis.set_minor_locator(ticker.NullLocator())
    if not axis.isDefault_majfmt and axis.get_scale() == "linear":
        return
    if isinstance(axis.get_major_formatter(), ticker.LogFormatter):
        if axis.get_scale() == "log" and high < 30 * low:
            steps = ticker.LogLocator(subs=(1, 2, 5)) if high > 5 * low else ticker.AutoLocator()
            axis.set_major_locator(steps)
    elif axis.get_scale() != "linear" or high - low < 5000:
        return
    axis.set_major_formatter(ticker.FuncFormatter(lambda value, _: short_number(value)))
