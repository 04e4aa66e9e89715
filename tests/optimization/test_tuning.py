import json
import math

import pandas as pd
import pytest

from helpers import plots
from helpers.datasets import load_dataset
from helpers.optimization import Training, sweep
from helpers.optimization.sweeps.tuning import (
    Ladder,
    axis,
    chosen_settings,
    ladder,
    training_from,
    tune,
)

AXES = {"X": ladder("x", 1, 10), "Y": ladder("y", 8, 2, low=2, high=64, whole=True)}


def tuned(loss, axes=AXES, cost=lambda **_: 100, **options):
    """Tune on a made-up landscape, with two runs in each cell."""
    asked = []

    def run(cells):
        asked.extend(cells)
        runs = [{"best_fitness": loss(**x), "evaluations": cost(**x)} for x in cells for _ in "ab"]
        return pd.DataFrame(runs).assign(method="M", measure="Loss", maximize=False)

    usual = {"levels": 3, "extensions": 20, "build": lambda _, settings: settings}
    cells = tune("m", axes, run, **usual | options)
    assert len(asked) == len(cells) == len(set(map(json.dumps, asked)))
    (best,) = cells[cells["chosen"]].itertuples()
    return cells, json.loads(best.settings), best.edge


def bowl(x, y):
    return (math.log10(x) - 3) ** 2 + (math.log2(y) - 2) ** 2


def test_a_grid_grows_until_its_best_is_inside():
    cells, best, edge = tuned(bowl)
    assert (best, edge) == ({"x": 1000, "y": 4}, "inside the grid")
    assert (cells["extension"] == 0).sum() == 9
    assert len(cells) == 6 * 4
    assert (cells["runs"] * cells["evaluations"]).sum() == 24 * 2 * 100


def test_a_grid_stops_at_a_natural_bound():
    _, best, edge = tuned(lambda x, y: abs(math.log10(x)) - y)
    assert (best, edge) == ({"x": 1, "y": 64}, "at a bound")


def test_a_grid_that_may_not_grow_enough_says_so_in_its_table_and_map():
    cells, best, edge = tuned(bowl, extensions=1)
    assert (best["x"], edge, len(cells)) == (100, "on an open edge", 12)
    assert "best on an open edge" in plots.tuning_map(cells).get_title("left")


def test_a_plateau_ends_the_search_inside():
    cells, best, edge = tuned(lambda x, y: 5 + 1e-13 / x)
    assert (best, edge, len(cells)) == ({"x": 1, "y": 8}, "inside the grid", 9)
    cells, best, edge = tuned(lambda x, y: -min(x, 100))
    assert (best["x"], edge, len(cells)) == (100, "inside the grid", 15)


def test_of_equal_results_the_quickest_is_sought():
    assert tuned(lambda x, y: 0, cost=bowl)[1] == {"x": 1000, "y": 4}


def test_a_cell_that_diverges_is_not_chosen():
    assert tuned(lambda x, y: math.nan if x > 10 else -x)[1]["x"] == 10


def test_a_fixed_setting_and_a_list_of_choices_are_not_extended():
    axes = {"X": AXES["X"], "Y": axis("y", [1, 2, 3, 4])}
    cells, best, edge = tuned(lambda x, y: -x * y, axes, fixed={"x": 7})
    assert (best, edge, len(cells)) == ({"x": 7, "y": 3}, "inside the grid", 3)


def test_a_rung_that_contradicts_a_fixed_setting_is_a_bound():
    def build(_, settings):
        if settings["y"] <= settings["elites"]:
            raise ValueError("too few")
        return settings

    found = tuned(lambda x, y, elites: y, fixed={"elites": 3}, build=build)
    assert (found[1]["y"], found[2]) == (4, "at a bound")


def test_an_axis_with_few_levels_leaves_more_to_the_other():
    axes = {"X": AXES["X"], "Y": axis("y", [4, 8])}
    assert len(tuned(bowl, axes, levels=4, extensions=0)[0]) == 16


def test_a_ladder_can_end_in_never():
    assert ladder("wait", 10, 10, 1, 500, whole=True, never=True).rungs == (1, 10, 100, None)
    with pytest.raises(ValueError, match="none of its rungs"):
        Ladder("momentum", [0, 0.9], 0.5)
    with pytest.raises(ValueError, match="factor above 1"):
        ladder("step", 1, factor=1)


def test_a_network_is_tuned_by_its_validation_loss():
    training = Training(load_dataset("german_credit"), hidden=[2], tested=False)

    def run(pairs):
        trainings, methods = zip(*pairs, strict=True)
        return sweep(trainings, methods, 1, 200, paired=True, record=(), workers=1).runs

    cells = tune(
        "hill_climbing",
        {"Step": ladder("step", 0.001, 10), "Move": axis("sideways", [False])},
        run,
        levels=2,
        extensions=8,
        build=lambda name, settings: training_from(training, name, settings),
        score="validation_loss",
    )
    assert cells.query("chosen")["edge"].item() == "inside the grid"
    assert cells.query("chosen")["score"].item() == cells["score"].min()
    assert chosen_settings(cells)["hill_climbing"]["step"] > 0.01
