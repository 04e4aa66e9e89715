"""The rules of the claims, on made-up results whose right answer is known."""

import math

import numpy as np
import pandas as pd
import pytest

from helpers.report import ShownRun, Verdict
from helpers.report.study_b import discrete_claims, targets
from helpers.report.study_b.contest import Contest

B6, B7, B8 = discrete_claims.CLAIMS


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
        self.parameters.setdefault("algorithms", discrete_claims.ALGORITHMS)

    def has(self, name, protocol=None):
        return name in self.tables and protocol != "original"

    def table(self, name, protocol=None):
        return self.tables[name]


@pytest.fixture
def judge_b7(monkeypatch):
    def judge(run, protocol):
        monkeypatch.setattr("helpers.report.claims.load_run", lambda experiment: run)
        return B7.judge(protocol)

    return judge


def runs_around(means, seeds=12, **columns):
    noise = np.random.default_rng(0)
    rows = [(m, s, noise.normal(mean, 0.1)) for m, mean in means.items() for s in range(seeds)]
    runs = pd.DataFrame(rows, columns=["method", "seed", "best_fitness"])
    return runs.assign(**{"stopped": "budget", "evaluations": 1000, "run_seconds": 1.0} | columns)


@pytest.mark.parametrize(
    ("lengths", "verdict", "words"),
    [
        ({"GA": 6, "SA": 7, "RHC": 8, "MIMIC": 9}, Verdict.HOLDS, "place GA above each"),
        ({"GA": 7, "SA": 6, "RHC": 8, "MIMIC": 9}, Verdict.FAILS, "place SA above each"),
        ({"GA": 6, "SA": 7, "RHC": 9, "MIMIC": 8}, Verdict.FAILS, "place GA above each"),
        ({"GA": 6, "SA": 6, "RHC": 8, "MIMIC": 9}, Verdict.INCONCLUSIVE, "cannot place"),
    ],
)
def test_the_verdict_and_the_prose_follow_the_winner(judge_b7, lengths, verdict, words):
    run = MadeUp({"runs": runs_around(lengths | {"Random search": 20})}, maximize=False)
    assert judge_b7(run, "fair").verdict == verdict
    assert words in Contest(run, "fair").outcome()


@pytest.mark.parametrize(
    ("parameters", "protocol", "reason"),
    [
        ({"seeds": 4}, "fair", "seeds = 4"),
        ({"budget": 1000}, "fair", "budget = 1,000"),
        ({"problem": "mine.tsp"}, "fair", "another problem"),
        ({"algorithms": ["genetic"]}, "fair", "leaves out"),
        ({}, "original", "Not run"),
    ],
)
def test_an_unfit_run_is_inconclusive_and_says_why(judge_b7, parameters, protocol, reason):
    runs = runs_around({"GA": 6, "SA": 7, "RHC": 8, "MIMIC": 9})
    claim = judge_b7(MadeUp({"runs": runs}, maximize=False, **parameters), protocol)
    assert claim.verdict == Verdict.INCONCLUSIVE
    assert reason in claim.ours


def test_of_runs_at_the_optimum_the_quicker_wins():
    spent = [*range(500, 512), *range(100, 112)]
    runs = runs_around({"RHC": 0, "SA": 0}, best_fitness=9.0, stopped="target", evaluations=spent)
    contest = Contest(MadeUp({"runs": runs}, optimum=9), "fair")
    assert contest.ranking == ["SA", "RHC"]
    assert contest.beats("RHC", "SA") == Verdict.FAILS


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
