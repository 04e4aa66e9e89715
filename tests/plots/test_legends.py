"""No legend covers data. tests/book/test_whole_book.py checks the book's own figures."""

import io

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from helpers import plots
from helpers.plots.theme import panel

X = np.linspace(0, 1, 30)
# Each reaches the middle of a panel that runs from 0 to 1.
MARKS = {
    "a line with no point there": lambda axes: axes.plot([0, 1], [0, 1]),
    "a line with gaps": lambda axes: axes.plot([0, np.nan, 0.2, 1], [0, np.nan, 0.2, 1]),
    "steps": lambda axes: axes.step([0, 0.5], [0, 1], where="post"),
    "markers": lambda axes: axes.plot([0.5], [0.5], "o"),
    "dots": lambda axes: axes.scatter(X, X),
    "a band": lambda axes: axes.fill_between(X, 0.1, 0.9),
    "error bars": lambda axes: axes.errorbar([0.5], [0.1], yerr=0.8),
    "a bar": lambda axes: axes.bar([0.5], [0.9]),
    "a guide": lambda axes: axes.axhline(0.5),
    "an image": lambda axes: axes.imshow([[0, 1]], extent=(0, 1, 0, 1), aspect="auto"),
    "a note": lambda axes: axes.text(0.5, 0.5, "note"),
}


def ink_under_legends(figure):
    """Count the pixels of data in the legends' places, in any figure as it is saved."""
    figure.savefig(io.BytesIO())
    figure.set_layout_engine("none")
    figure.canvas.draw()
    legends = [axes.get_legend() for axes in figure.axes if axes.get_legend()]
    boxes = [legend.get_window_extent().frozen() for legend in legends]
    for legend, box in zip(legends, boxes, strict=True):
        assert figure.bbox.count_contains(box.corners()) == 4, "The legend is cut off."
        legend.set_visible(False)
        legend.axes.grid(visible=False)
    figure.canvas.draw()
    inked = (np.asarray(figure.canvas.buffer_rgba())[::-1] < 255).any(axis=2)
    extents = (box.extents.round().astype(int) for box in boxes)
    return sum(inked[y0:y1, x0:x1].sum() for x0, y0, x1, y1 in extents)


@pytest.fixture(autouse=True)
def closed_figures():
    yield
    plt.close("all")


def with_legend_in_the_middle(axes):
    axes.plot([], [], label="A name")
    axes.legend(loc="center")
    axes.set(xlim=(0, 1), ylim=(0, 1), xlabel="x")
    return axes


@pytest.mark.parametrize("draw", MARKS.values(), ids=MARKS)
def test_a_legend_leaves_any_mark_even_one_drawn_after_it(draw):
    plain, ours = map(with_legend_in_the_middle, (plt.subplots()[1], panel()))
    draw(plain), draw(ours)
    assert ink_under_legends(plain.figure) > 0
    assert ink_under_legends(ours.figure) == 0


def test_a_legend_with_room_stays_and_one_without_costs_the_panel_no_height():
    free, full = map(with_legend_in_the_middle, (panel(), panel()))
    free.plot([0, 1], [0.1, 0.1])
    free.plot([0.5, 0.5], [0.1, 0.9], "o")
    full.axhline(0.5)
    for axes in (free, full, full):
        axes.figure.savefig(io.BytesIO())
    assert free.bbox.count_contains(free.get_legend().get_window_extent().corners()) == 4
    assert full.bbox.height == pytest.approx(free.bbox.height, abs=2)


def test_crowded_panels_of_one_figure_keep_every_name():
    formulas = [f"sin({n}x)" for n in range(2, 9)]
    panels = plots.panels(3)
    for axes in panels:
        plots.activation_shapes(pd.DataFrame({"formula": formulas}), axes)
    assert ink_under_legends(panels[0].figure) == 0
    for axes in panels:
        assert [text.get_text() for text in axes.get_legend().get_texts()] == [*formulas, "ReLU"]
