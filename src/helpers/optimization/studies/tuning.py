"""Tuning with equal effort: every algorithm tries a square grid of the same size."""

import itertools
import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from .trials import Arm

Settings = dict[str, Any]
# Which of a knob's four levels a smaller grid keeps.
_KEPT_LEVELS = {1: [1], 2: [1, 2], 3: [0, 1, 2], 4: [0, 1, 2, 3]}


@dataclass(frozen=True)
class Knob:
    """One axis of a grid: four levels, each with a label and the settings that it stands for."""

    name: str
    levels: Mapping[str, Settings]

    @classmethod
    def of(cls, name: str, field: str, values: list[Any]) -> "Knob":
        """A knob that sets one field. None stands for never."""
        return cls(name, {"never" if x is None else f"{x:g}": {field: x} for x in values})

    def kept(self, count: int, fixed: Settings) -> Iterator[tuple[str, Settings]]:
        """Yield `count` levels. Those that the user's `fixed` settings make equal count as one."""
        levels, seen = list(self.levels.items()), []
        for label, settings in (levels[i] for i in _KEPT_LEVELS[count] if i < len(levels)):
            free = {name: value for name, value in settings.items() if name not in fixed}
            if free not in seen:
                seen.append(free)
                relabelled = ", ".join(map(str, free.values())) or "fixed"
                yield label if free == settings else relabelled, free


Grid = tuple[Knob, Knob]


def grid_arms(
    name: str, grid: Grid, levels: int, fixed: Settings, make: Callable[[str, Settings], Arm]
) -> Iterator[Arm]:
    """Yield an arm for each cell of the grid of the algorithm `name`."""
    rows, columns = grid
    for (row, first), (column, second) in itertools.product(
        rows.kept(levels, fixed), columns.kept(levels, fixed)
    ):
        settings = first | second | fixed
        labels = {"algorithm": name, "row_name": rows.name, "row": row}
        labels |= {"column_name": columns.name, "column": column, "settings": json.dumps(settings)}
        try:
            yield make(name, settings).varied(labels)
        except ValueError:
            # A cell may contradict the user's settings, as a population below their elites does.
            if not fixed:
                raise


def choose(runs: pd.DataFrame, score: str, maximize: bool) -> pd.DataFrame:
    """Average each cell over its seeds, and mark each algorithm's best.

    Of cells that tie, as all do that always reach the optimum, the quickest is chosen.
    """
    if runs.empty:
        return runs
    cell = ["method", "algorithm", "row_name", "row", "column_name", "column", "settings"]
    cells = runs.groupby(cell, sort=False, as_index=False).agg(
        score=(score, "mean"), evaluations=("evaluations", "mean")
    )
    ranked = cells.sort_values(["score", "evaluations"], ascending=[not maximize, True])
    return cells.assign(chosen=~ranked.duplicated("algorithm"))


def chosen_settings(cells: pd.DataFrame) -> dict[str, Settings]:
    """Return the settings that `choose` marked, by algorithm."""
    return {row.algorithm: json.loads(row.settings) for row in cells.itertuples() if row.chosen}
