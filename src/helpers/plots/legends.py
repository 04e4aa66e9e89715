"""A layout in which no legend covers data."""

from collections.abc import Iterator
from typing import cast

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.figure import Figure
from matplotlib.layout_engine import TightLayoutEngine
from matplotlib.legend import Legend
from matplotlib.transforms import Bbox, ScaledTranslation

_MARKER_RADIUS = 0.05  # inches
_MOST_COLUMNS = 4


class ClearLayout(TightLayoutEngine):
    """The tight layout, with each legend that would cover data moved under its panel.

    It acts when the figure is drawn, so it also sees what was added after the legend. The figure
    grows to hold a moved legend, and the panels keep their size.
    """

    def execute(self, fig: Figure) -> None:
        super().execute(fig)
        while heights := [_move_below(axes) for axes in fig.axes if _covers_data(axes)]:
            grid = fig.axes[0].get_gridspec()
            fig.set_figheight(fig.get_figheight() + max(heights) * (grid.nrows if grid else 1))
            super().execute(fig)


def _covers_data(axes: Axes) -> bool:
    legend = axes.get_legend()
    if legend is None or not legend.get_visible():
        return False
    box = Bbox.intersection(legend.get_window_extent(), axes.bbox)
    return box is not None and any(_hits(axes, box))


def _hits(axes: Axes, box: Bbox) -> Iterator[bool]:
    """Say of each mark whether it reaches into `box`, which is in pixels."""
    near = box.padded(_MARKER_RADIUS * axes.figure.dpi)
    for line in axes.lines:
        path = line.get_transform().transform_path(line.get_path())
        if line.get_marker() != "None":
            yield near.count_contains(path.vertices) > 0
        if line.get_linestyle() != "None":
            yield path.intersects_bbox(box, filled=False)
    for marks in axes.collections:
        if isinstance(marks, PathCollection):
            places = np.ma.filled(marks.get_offsets(), np.nan)
            yield near.count_contains(marks.get_offset_transform().transform(places)) > 0
        else:
            paths = map(marks.get_transform().transform_path, marks.get_paths())
            filled = not isinstance(marks, LineCollection)
            yield from (path.intersects_bbox(box, filled) for path in paths)
    for shape in (*axes.patches, *axes.images, *axes.texts):
        yield box.overlaps(shape.get_window_extent())


def _move_below(axes: Axes) -> float:
    """Set the legend under the axis's label, in as many columns as fit. Returns its inches."""
    old, figure = axes.get_legend(), axes.figure
    assert isinstance(old, Legend)
    labels = axes.xaxis.get_tightbbox() or axes.bbox
    drop = ScaledTranslation(
        0, min(0, labels.y0 - axes.bbox.y0) / figure.dpi, figure.dpi_scale_trans
    )
    for columns in range(_MOST_COLUMNS, 0, -1):
        legend = axes.legend(
            cast(list[Artist], old.legend_handles),
            [text.get_text() for text in old.get_texts()],
            title=old.get_title().get_text(),
            title_fontproperties=old.get_title().get_fontproperties(),
            prop=old.prop,
            handlelength=old.handlelength,
            labelspacing=old.labelspacing,
            ncols=columns,
            columnspacing=1,
            borderpad=0,
            frameon=False,
            loc="upper center",
            bbox_to_anchor=(0.5, 0),
            bbox_transform=axes.transAxes + drop,
        )
        if legend.get_window_extent().width <= axes.bbox.width:
            break
    return (labels.y0 - legend.get_window_extent().y0) / figure.dpi
