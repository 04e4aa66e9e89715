"""The fair protocol's findings, on made-up results whose right answer is known."""

import math

import numpy as np
import pandas as pd
import pytest

from helpers.report import ShownRun
from helpers.report.study_b import targets
from helpers.report.study_b.contest import Contest
from helpers.report.study_b.moves import Moves


class MadeUp(ShownRun):
    def __init__(self, tables, maximize=True, optimum=None, **parameters):
        super().__init__("made up", None)
        labels = {
            "protocol": "fair",
            "measure": "Fitness",
            "maximize": maximize,
            "optimum": optimum,
        }
        self.tables = {name: table.assign(**labels) for name, table in tables.items()}
        facts = {"size": 50, "threshold": None, "units": "Fitness"}
        self.info = {"problem": facts | {"maximize": maximize, "optimum": optimum}}
        self.parameters = {"problem": "tsp", "budget": 10**5, "seeds": 12} | parameters

    def has(self, name, protocol=None):
        return name in self.tables and protocol != "original"

    def table(self, name, protocol=None):
        return self.tables[name]


def runs_around(means, seeds=12, **columns):
    noise = np.random.default_rng(0)
    rows = [(m, s, noise.normal(mean, 0.1)) for m, mean in means.items() for s in range(seeds)]
    runs = pd.DataFrame(rows, columns=["method", "seed", "best_fitness"])
    return runs.assign(**{"stopped": "budget", "evaluations": 1000, "run_seconds": 1.0} | columns)


@pytest.mark.parametrize(
    ("with_swaps", "finding"),
    [
        (
            {"RHC": 9, "SA": 7},
            "annealing does best with flips, and hill climbing does best with swaps",
        ),
        ({"RHC": 6, "SA": 7}, "annealing does best with flips and swaps"),
        ({"RHC": 1, "SA": 1}, "annealing does best with flips, and MIMIC does best with swaps"),
        (
            {"RHC": 5, "SA": 5},
            "annealing does best with flips, and no search stands out with swaps",
        ),
    ],
)
def test_the_finding_names_the_winner_with_each_move(with_swaps, finding):
    means = {"flip": {"RHC": 6, "SA": 7}, "swap": with_swaps, "": {"MIMIC": 5, "Random search": 0}}
    runs = pd.concat(runs_around(x, move=move, variant=move) for move, x in means.items())
    assert Moves(MadeUp({"moves": runs})).finding() == finding


def test_instances_are_compared_in_pairs_by_their_gaps():
    # SA is a little better on each map, but the maps differ far more.
    optima, hardness = np.arange(1.0, 13), np.linspace(1.1, 2, 12)
    lengths = np.concatenate([optima * hardness * 1.01, optima * hardness])
    runs = runs_around({"RHC": 0, "SA": 0}, best_fitness=lengths, move="swap", variant="swap")
    runs["problem"] = runs["seed"].map("map {}".format)
    moves = Moves(MadeUp({"instances": runs.iloc[::-1]}, False, optimum=np.tile(optima[::-1], 2)))
    assert (moves.leaders(), moves.scale) == ({"swaps": ["SA"]}, "12 instances")
    assert moves.table().loc["SA", "With swaps"].value == pytest.approx(55)
    assert not Moves(MadeUp({}))


def test_of_runs_at_the_optimum_the_quicker_wins():
    spent = [*range(500, 512), *range(100, 112)]
    runs = runs_around({"RHC": 0, "SA": 0}, best_fitness=9.0, stopped="target", evaluations=spent)
    contest = Contest(MadeUp({"runs": runs}, optimum=9), "fair")
    assert contest.ranking == ["SA", "RHC"]
    assert contest.order("RHC", "SA") == -1


@pytest.mark.parametrize(
    ("evaluations", "cost"), [(300, (5 - 1.1) / (1100 - 300)), (2000, math.inf)]
)
def test_expected_running_time_and_break_even_on_a_worked_example(evaluations, cost):
    # SA reaches 10 after 100 evaluations in one run, and fails after 1,000 in the other.
    steps = pd.DataFrame(
        [("SA", 0, 100, 0.1, 10), ("SA", 1, 50, 0.05, 4)]
        + [("MIMIC", seed, evaluations, 5, 10) for seed in (0, 1)],
        columns=["method", "seed", "evaluations", "elapsed_seconds", "best_fitness"],
    )
    runs = runs_around({"SA": 0, "MIMIC": 0}, seeds=2, best_fitness=[10, 4, 10, 10])
    contest = Contest(MadeUp({"runs": runs, "improvements": steps}), "fair")
    table = targets.table(contest, [10, 11]).set_index("Method")
    assert table.loc["SA", "Expected evaluations"].value == 1100
    assert table["Success"].to_dict() == {"SA": 0.5, "MIMIC": 1, "none": 0}
    even = targets.BreakEven(contest)
    assert even.target == 10
    assert even.cost == pytest.approx(cost)
