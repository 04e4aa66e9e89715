"""Each claim under each setting, drawn."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from helpers.plots.intervals import draw_intervals
from helpers.plots.theme import GUIDE, PALETTE, PANEL_INCHES, literal, panel
from helpers.text import capitalized

from .claim import NOT_RUN, Claim, Part, Setting
from .verdict import Verdict

_INKS = {Verdict.HOLDS: "green", Verdict.FAILS: "vermilion", Verdict.UNDECIDED: "grey"}
_MARKS: dict[str, dict[str, Any]] = {
    "true": {"marker": "o", "color": PALETTE["green"]},
    "false": {"marker": "X", "color": PALETTE["vermilion"], "markeredgewidth": 0},
    "cannot tell": {"marker": "o", "color": PALETTE["grey"], "markerfacecolor": "none"},
    "not run": {"marker": ".", "color": PALETTE["grey"], "markeredgewidth": 0},
}


def _measured(part: Part) -> list[Setting]:
    return [s for s, cell in part.cells.items() if not np.isnan(cell.estimate.value)]


def is_drawn(claim: Claim) -> bool:
    return any(map(_measured, claim.deciding))


def by_setting(claim: Claim) -> list[Axes]:
    """A panel for each part that decides and was measured, with a row for each setting."""
    numbered = enumerate(claim.parts, 1)
    return [_forest(part, n) for n, part in numbered if part.decides and _measured(part)]


def _forest(part: Part, number: int) -> Axes:
    rows = [
        (literal(part.in_words(s)), part.cells[s].estimate, PALETTE[_INKS[part.outcome(s)]])
        for s in _measured(part)
    ]
    title = textwrap.wrap(literal(f"({number}) {capitalized(part.says)}"), 48)
    measure = textwrap.wrap(literal(part.measure), 34)
    height = 0.62 + 0.15 * (len(title) + len(measure)) + 0.19 * len(rows)
    scale = "log" if part.logarithmic else "linear"
    axes = panel("\n".join(measure), size=(PANEL_INCHES[0], height), xscale=scale)
    axes.figure.suptitle("\n".join(title), x=0.02, ha="left", size=8.5, weight="bold")
    bounds = [part.allowed.low, part.allowed.high]
    reported = [] if part.reported is None else [part.reported]
    draw_intervals(axes, rows, [*bounds, *reported], part.digits)
    axes.axvspan(*np.clip(bounds, *axes.get_xlim()), color=PALETTE["green"], alpha=0.1, lw=0)
    for value in reported:
        axes.axvline(value, **GUIDE)
    axes.tick_params(labelsize=7)
    axes.xaxis.label.set_fontsize(7.5)
    if part.digits.endswith("%"):
        axes.xaxis.set_major_formatter(lambda value, _: f"{100 * value:g}%")
    for tick, setting in zip(axes.get_yticklabels(), _measured(part), strict=True):
        tick.set_fontweight("bold" if setting == part.reference else "normal")
    return axes


def _mark(part: Part, setting: Setting) -> str:
    if part.cells[setting] is NOT_RUN:
        return "not run"
    return {Verdict.HOLDS: "true", Verdict.FAILS: "false"}.get(part.outcome(setting), "cannot tell")


def at_a_glance(claims: Sequence[Claim]) -> Axes:
    """A row for each deciding part of each claim, and a mark for each of its settings."""
    parts = [
        (f"{claim.id} ({number})", part)
        for claim in claims
        for number, part in enumerate(claim.parts, 1)
        if part.decides
    ]
    marks: dict[str, list[tuple[int, int]]] = {name: [] for name in _MARKS}
    references = []
    for row, (_, part) in enumerate(parts):
        for column, setting in enumerate(part.cells):
            marks[_mark(part, setting)].append((column, row))
            references += [(column, row)] * (setting == part.reference)
    axes = panel(size=(PANEL_INCHES[0], 0.8 + 0.19 * len(parts)))
    for name, places in marks.items():
        axes.plot(*np.reshape(places, (-1, 2)).T, ls="", markersize=6, label=name, **_MARKS[name])
    frame: dict[str, Any] = {
        "color": PALETTE["black"],
        "markerfacecolor": "none",
        "markeredgewidth": 0.7,
    }
    axes.plot(*np.reshape(references, (-1, 2)).T, "s", markersize=10, label="reference", **frame)
    axes.set_yticks(range(len(parts)), [name for name, _ in parts])
    widest = max([12, *(len(part.cells) for _, part in parts)])
    axes.set(xticks=[], xlim=(-0.8, widest - 0.2), ylim=(len(parts) - 0.4, -0.6))
    axes.grid(visible=False)
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    return axes
