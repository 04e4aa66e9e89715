"""Estimates with their intervals, a row each."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patheffects import withStroke

from helpers.statistics import Estimate

_OUTLYING = 4  # times the median row's reach


def draw_intervals(
    axes: Axes,
    rows: Sequence[tuple[str, Estimate, str]],
    landmarks: Sequence[float] = (0,),
    spec: str = "+z.3g",
) -> None:
    """Draw each row's estimate beside its label, in its colour, with the `landmarks` in view.

    A row that reaches far beyond the others would flatten them. It ends in an arrow instead, and
    a value beyond the axis is written out.
    """
    to_axis, from_axis = (np.log, np.exp) if axes.get_xscale() == "log" else (np.array, np.array)
    with np.errstate(all="ignore"):
        ends = to_axis([(e.low, e.value, e.high) for _, e, _ in rows]).reshape(-1, 3)
        marks = to_axis(landmarks)
    left, right = from_axis(_limits(ends, marks[np.isfinite(marks)]))
    axes.set_xlim(left, right)
    for place, (_, estimate, ink) in enumerate(rows):
        if np.isnan(estimate.value):
            continue
        if np.isfinite([estimate.low, estimate.high]).any():
            axes.plot(np.clip([estimate.low, estimate.high], left, right), [place] * 2, color=ink)
            for cut, end, arrow in (
                (estimate.low < left, left, "<"),
                (estimate.high > right, right, ">"),
            ):
                if cut:
                    axes.plot(end, place, arrow, color=ink, markersize=4, clip_on=False)
        if left <= estimate.value <= right:
            axes.plot(estimate.value, place, "o", color=ink, markersize=5)
        else:
            edge, side = (right, "right") if estimate.value > right else (left, "left")
            written = f"  {estimate.value:{spec}}, off the scale  "  # clear of the arrow
            label = axes.text(edge, place, written, ha=side, va="bottom", size=7, color=ink)
            label.set_path_effects([withStroke(linewidth=3, foreground=axes.get_facecolor())])
    axes.set_yticks(range(len(rows)), [label for label, _, _ in rows])
    axes.set_ylim(max(len(rows), 1) - 0.5, -0.5)
    axes.grid(axis="y", visible=False)
    if axes.get_xscale() == "linear":
        axes.locator_params(axis="x", nbins=4)


def _limits(ends: np.ndarray, landmarks: np.ndarray) -> tuple[float, float]:
    finite = [own for row in ends if len(own := row[np.isfinite(row)])]
    centre = np.mean(landmarks) if len(landmarks) else np.median(np.concatenate(finite or [[0]]))
    reaches = [np.abs(row - centre).max() for row in finite]
    most = _OUTLYING * np.median(reaches or [0]) or np.inf
    kept = [row for row, reach in zip(finite, reaches, strict=True) if reach <= most]
    shown = np.concatenate([landmarks, [centre], *kept])
    margin = 0.08 * np.ptp(shown) or 0.1
    return shown.min() - margin, shown.max() + margin
