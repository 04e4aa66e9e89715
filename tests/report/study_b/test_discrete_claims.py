"""The rules of claims B6 to B9, on made-up runs whose right verdict is known."""

import math
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from helpers.report import ShownRun
from helpers.report.judging import Verdict, factors_of
from helpers.report.study_b import discrete_claims as rules
from helpers.report.study_b import discrete_measures as measures
from helpers.runs import RunFolder

HOLDS, DEPENDS, UNDECIDED, FAILS = Verdict
LENGTHS = [10, 50, 100, 250, 500, 1000, *range(2500, 25_001, 2500)]
AS_CLAIMED = {"SA": 190, "MIMIC": 180, "RHC": 170, "GA": 160}


def runs(means, seeds=12, spread=1.0, **columns):
    """Every method has the same noise, so equal means tie exactly."""
    noise = np.linspace(-spread, spread, seeds)
    rows = [(m, seed, mean + x) for m, mean in means.items() for seed, x in enumerate(noise)]
    return pd.DataFrame(rows, columns=["method", "seed", "fitness"]).assign(**columns)


def curves(means_at, lengths=LENGTHS, **options):
    return pd.concat(runs(means_at(n), checkpoint=n, **options) for n in lengths)


def examples(means):
    return runs(means).assign(iterations=lambda t: t["method"].map(measures.EXAMPLE_LENGTHS))


def cooling(end=lambda factor: 190 + 100 * factor, length=200_000):
    factors = [0.1, 0.5, 0.95, 0.99, 0.999]
    return pd.concat(runs({"SA": end(c)}, cooling=c, checkpoint=length) for c in factors)


def times(cold=20, warm=20, others=(0.5, 0.4, 0.3)):
    rivals = dict(zip(["RHC", "SA", "GA"], others, strict=True))
    both = [
        runs(rivals | {"MIMIC": x}, spread=0, java=j) for j, x in [("cold", cold), ("warm", warm)]
    ]
    return pd.concat(both).rename(columns={"fitness": "seconds"})


def flipflop(means_at=lambda _: AS_CLAIMED, cooled=None, timed=None, **options):
    return rules.flipflop(
        times() if timed is None else timed,
        curves(means_at, **options),
        examples(means_at(200_000)),
        cooling() if cooled is None else cooled,
    )


def verdicts(claim):
    return [part.verdict for part in claim.parts]


@pytest.mark.parametrize(
    ("means_at", "best", "worst"),
    [
        (lambda n: AS_CLAIMED, HOLDS, HOLDS),
        (lambda n: AS_CLAIMED | {"MIMIC": 199}, FAILS, HOLDS),
        (lambda n: AS_CLAIMED | {"RHC": 150}, HOLDS, FAILS),
        (lambda n: AS_CLAIMED | {"MIMIC": 190, "RHC": 160}, UNDECIDED, UNDECIDED),
        (lambda n: AS_CLAIMED | {"GA": 199} if n > 5000 else AS_CLAIMED, DEPENDS, DEPENDS),
        (lambda n: AS_CLAIMED | {"RHC": 190} if n == 500 else AS_CLAIMED, HOLDS, HOLDS),
    ],
)
def test_b6_best_and_worst(means_at, best, worst):
    assert verdicts(flipflop(means_at)) == [best, worst, HOLDS, HOLDS]


def test_b6_takes_its_reference_from_the_times_of_mimics_rivals():
    assert flipflop().parts[0].reference == ("examples",)
    assert flipflop(timed=times(others=(100, 100, 0.5))).parts[0].reference != ("examples",)


def test_b6_draws_nothing_from_a_handful_of_runs():
    assert flipflop(seeds=4).parts[0].where(HOLDS) == [("examples",)]


@pytest.mark.parametrize(
    ("cooled", "verdict"),
    [
        (cooling(lambda c: 190 - 100 * c), FAILS),
        (cooling(lambda c: 190 - 100 * c, length=25_000), UNDECIDED),
        (cooling(lambda c: 190), UNDECIDED),
        (cooling(lambda c: 0 if c == 0.999 else 100 * c), DEPENDS),
    ],
)
def test_b6_slower_cooling(cooled, verdict):
    assert flipflop(cooled=cooled).verdict == verdict


@pytest.mark.parametrize(
    ("cold", "warm", "verdict"), [(11, 500, HOLDS), (9, 5, FAILS), (20, 9, DEPENDS)]
)
def test_b6_forty_times_allows_a_factor_of_two(cold, warm, verdict):
    assert flipflop(timed=times(cold, warm)).verdict == verdict


def test_abagails_times_are_those_of_its_examples_lengths():
    seconds = measures.abagail_times().groupby(["method", "java"])["seconds"].median().unstack()
    assert seconds.shape == (4, 2)
    assert (seconds["cold"] / seconds["warm"]).between(0.5, 5).all()


def tsp(lengths_at, maps=15):
    """Maps differ far more than the methods do, so only paired differences can tell."""
    tables = []
    for kind in factors_of("B7", "cities")[0].values:
        rows = curves(lambda n, kind=kind: lengths_at(kind, n), seeds=maps, spread=0.001)
        rows["fitness"] *= 1 + rows["seed"]
        tables.append(rows.assign(cities=kind, problem=rows["seed"].astype(str), seed=0))
    return rules.tsp(pd.concat(tables))


TOURS = {"GA": 6, "RHC": 7, "SA": 7, "MIMIC": 8}


@pytest.mark.parametrize(
    ("lengths_at", "maps", "expected"),
    [
        (lambda kind, n: TOURS, 15, [HOLDS, HOLDS]),
        (lambda kind, n: TOURS | {"RHC": 5} if n == 5000 else TOURS, 15, [HOLDS, HOLDS]),
        (lambda kind, n: TOURS | {"MIMIC": 5}, 15, [FAILS, FAILS]),
        (lambda kind, n: TOURS | {"MIMIC": 5}, 6, [UNDECIDED, UNDECIDED]),
        (lambda kind, n: TOURS, 2, [UNDECIDED, UNDECIDED]),
        (lambda kind, n: TOURS | {"SA": 9} if "25" in kind else TOURS, 15, [HOLDS, DEPENDS]),
    ],
)
def test_b7(lengths_at, maps, expected):
    assert verdicts(tsp(lengths_at, maps)) == expected


def test_b7_names_the_setting_that_it_turns_on():
    claim = tsp(lambda kind, n: TOURS | {"SA": 14} if n < 2500 else TOURS)
    assert [factor.name for factor in claim.turns_on] == ["spacing"]


def timed(mimic_seconds=9, rivals_end=60):
    rng = np.random.default_rng(0)
    ends = [("MIMIC", 1000, 50, mimic_seconds), ("GA", 1000, 0, 99)]
    for rival in ("RHC", "SA"):
        ends += [(rival, 10, 5, 0.1), (rival, 100, rivals_end, 1), (rival, 999, rivals_end, 99)]
    rows = [(*end, seed, x * rng.lognormal(0, 0.1)) for *end, x in ends for seed in range(12)]
    return pd.DataFrame(rows, columns=["method", "iteration", "fitness", "seed", "cpu_seconds"])


@pytest.mark.parametrize(
    ("runs", "verdict"),
    [(timed(), HOLDS), (timed(0.5), FAILS), (timed(1), UNDECIDED), (timed(9, 40), UNDECIDED)],
    ids=range(4),
)
def test_b8_times_the_rivals_until_they_have_caught_up(runs, verdict):
    assert four_peaks(lambda n: 8, runs).parts[2].verdict == verdict


def four_peaks(speed, runs=None):
    """MIMIC stands at each iteration where its rivals stand after `speed` times as many."""

    def means_at(n):
        rival = 20 * math.log(n)
        return {"RHC": rival, "SA": rival - 9, "GA": 0, "MIMIC": rival + 20 * math.log(speed(n))}

    return rules.four_peaks(
        timed() if runs is None else runs, curves(means_at), examples(AS_CLAIMED)
    )


@pytest.mark.parametrize(
    ("speed", "best", "tenth"),
    [
        (lambda n: 8, HOLDS, HOLDS),
        (lambda n: 50, HOLDS, HOLDS),
        (lambda n: 5, HOLDS, UNDECIDED),
        (lambda n: 3, HOLDS, FAILS),
        (lambda n: 0.5, FAILS, FAILS),
        (lambda n: 2 if n < 1000 else 20, HOLDS, DEPENDS),
    ],
)
def test_b8_and_the_unequal_lengths_decide_nothing(speed, best, tenth):
    claim = four_peaks(speed)
    assert verdicts(claim) == [best, tenth, HOLDS, FAILS]
    assert claim.verdict == tenth


def test_b8_measures_the_share_between_checkpoints():
    cells = four_peaks(lambda n: 8).parts[1].cells.values()
    assert [cell.estimate.value for cell in cells] == pytest.approx([1 / 8] * 6)


@pytest.mark.parametrize(
    ("changes", "is_judged"),
    [({}, True), ({"problem": "six_peaks"}, False), ({"original_mimic": [200, 50]}, False)],
    ids=str,
)
def test_only_a_run_of_the_reports_problem_is_judged(monkeypatch, changes, is_judged):
    folder = RunFolder(Path(__file__).parents[3] / "data/published/four_peaks")
    folder.parameters.update(changes)
    monkeypatch.setattr(rules, "load_run", lambda name: ShownRun(name, folder))
    (claim,) = rules.claims("B8")
    assert bool(claim.parts[0].measured) == is_judged


@pytest.mark.parametrize(
    ("mimic", "expected"),
    [
        (lambda level: 500, HOLDS),
        (lambda level: 2000, FAILS),
        (lambda level: 1000, UNDECIDED),
        (lambda level: 500 if level < 5000 else 2000, DEPENDS),
    ],
)
def test_mimic_must_reach_the_rivals_best_in_fewer_evaluations(mimic, expected):
    lengths = list(factors_of("B9")[0].values)
    progress = curves(lambda n: dict.fromkeys(AS_CLAIMED, n), lengths, spread=0)
    steps = pd.concat(
        runs(dict.fromkeys(AS_CLAIMED, 1000) | {"MIMIC": mimic(n)}, spread=100, best_fitness=n)
        for n in lengths
    ).rename(columns={"fitness": "evaluations"})
    ended = runs(AS_CLAIMED, evaluations=10**6, run_seconds=1)
    claim = rules.evaluations(progress, ended, steps.assign(elapsed_seconds=0))
    assert claim.verdict == expected
    assert claim.parts[0].cells[500,].estimate.value == pytest.approx(mimic(500) / 1000)
