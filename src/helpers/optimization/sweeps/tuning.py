"""Tuning with equal effort: every algorithm tries a square grid of the same size.

A grid has two named axes. An axis maps the label of each of its levels to the settings that the
level stands for, so that one level can change several settings together.
"""

import itertools
import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from helpers.optimization import make_algorithm

from .training import Backpropagation, Training

Settings = dict[str, Any]
Axis = Mapping[str, Settings]


def axis(setting: str, values: list[Any]) -> Axis:
    """An axis along one setting. None stands for never."""
    return {
        "never" if x is None else f"{x:g}" if not isinstance(x, str) else x: {setting: x}
        for x in values
    }


def algorithm_from(name: str, settings: Settings) -> Any:
    """The algorithm of a cell. MIMIC's `keep_one_in` gives `keep` as a share of the samples."""
    settings = dict(settings)
    if one_in := settings.pop("keep_one_in", None):
        settings.setdefault("keep", max(2, settings["samples"] // one_in))
    if name == "backpropagation":
        return Backpropagation(**settings)
    return make_algorithm(name, **settings)


def training_from(training: Training, name: str, settings: Settings) -> tuple[Training, Any]:
    """The training and the algorithm of a cell, in which `step` is a setting of the former."""
    settings = dict(settings)
    stepped = replace(training, step=settings.pop("step", training.step))
    return stepped, algorithm_from(name, settings)


def grid_cells(
    name: str,
    axes: Mapping[str, Axis],
    levels: int,
    fixed: Settings,
    build: Callable[[str, Settings], Any] = algorithm_from,
) -> tuple[pd.DataFrame, list[Any]]:
    """A row for each cell among the first `levels` of both axes, and what `build` makes of it."""
    (row_name, rows), (column_name, columns) = axes.items()
    cells, built = [], []
    for (row, first), (column, second) in itertools.product(
        _free_levels(rows, levels, fixed), _free_levels(columns, levels, fixed)
    ):
        settings = first | second | fixed
        try:
            built.append(build(name, settings))
        except ValueError:
            # A cell may contradict the user's settings, as a population below their elites does.
            if not fixed:
                raise
        else:
            cells.append((name, row_name, row, column_name, column, json.dumps(settings)))
    header = ["algorithm", "row_name", "row", "column_name", "column", "settings"]
    return pd.DataFrame(cells, columns=header), built


def _free_levels(levels: Axis, count: int, fixed: Settings) -> Iterator[tuple[str, Settings]]:
    """Levels that the user's `fixed` settings make equal count as one."""
    seen = []
    for label, settings in list(levels.items())[:count]:
        free = {name: value for name, value in settings.items() if name not in fixed}
        if free not in seen:
            seen.append(free)
            relabelled = ", ".join(map(str, free.values())) or "fixed"
            yield label if free == settings else relabelled, free


def choose(cells: pd.DataFrame, runs: pd.DataFrame, score: str = "best_fitness") -> pd.DataFrame:
    """Give each cell the mean `score` of its runs, which are in its order, and mark the best.

    Of cells that tie, as all do that always reach the optimum, the quickest is chosen.
    """
    by_cell = runs.groupby(runs.index // (len(runs) // len(cells)))
    scored = by_cell[["method", "measure", "maximize"]].first().join(cells)
    scored = scored.assign(score=by_cell[score].mean(), evaluations=by_cell["evaluations"].mean())
    if score != "best_fitness":
        scored["measure"] = score.replace("_", " ").capitalize()
    ranked = scored.sort_values(["score", "evaluations"], ascending=[not runs["maximize"][0], True])
    return scored.assign(chosen=scored.index == ranked.index[0])


def chosen_settings(cells: pd.DataFrame) -> dict[str, Settings]:
    """Return the settings that `choose` marked, by algorithm."""
    return {row.algorithm: json.loads(row.settings) for row in cells.itertuples() if row.chosen}
