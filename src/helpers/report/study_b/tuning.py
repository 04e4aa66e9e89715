"""What the fair protocol's tuning tried and chose."""

import json

import pandas as pd
from matplotlib.axes import Axes

from helpers.report.bands import heat_map
from helpers.report.shown import ShownRun
from helpers.text import counted


def _ordered(labels: pd.Series) -> list[str]:
    """Numbers and fractions in order of size, followed by words."""
    distinct = labels.drop_duplicates()
    size = pd.to_numeric(distinct.str.removeprefix("1/"), errors="coerce")
    size = size.mask(distinct.str.startswith("1/"), 1 / size)
    return list(distinct.loc[size.sort_values(kind="stable").index])


def heat_maps(run: ShownRun, maximize: bool) -> list[Axes]:
    """Each algorithm's grid, with the chosen cell framed."""
    panels = []
    for method, cells in run.table("tuning").groupby("method", sort=False):
        grid = cells.pivot(index="row", columns="column", values="score")
        grid = grid.loc[_ordered(cells["row"]), _ordered(cells["column"])]
        chosen = cells[cells["chosen"]].iloc[0]
        grid = grid.rename_axis(index=chosen["row_name"], columns=chosen["column_name"])
        panels.append(
            heat_map(grid, str(method), maximize, framed=(chosen["row"], chosen["column"]))
        )
    return panels


def effort(run: ShownRun) -> str:
    """How much tuning each algorithm had."""
    levels, seeds = run.parameters["tuning_levels"], run.parameters["tuning_seeds"]
    return (
        f"a {levels} \N{MULTIPLICATION SIGN} {levels} grid of settings on {counted(seeds, 'seed')}"
    )


def best_by_move(run: ShownRun, method: str) -> dict[str, float]:
    """The highest mean fitness among a method's cells with each move."""
    cells = run.table("tuning").query("method == @method")
    moves = [json.loads(settings).get("neighbour") for settings in cells["settings"]]
    return cells["score"].groupby(pd.Series(moves, cells.index)).max().to_dict()
