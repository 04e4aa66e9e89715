"""The rules of claims B1 to B5, on made-up runs whose right answer is known."""

import re
import shutil
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

from helpers.book import directives
from helpers.optimization.sweeps.verify_training import verify
from helpers.report.judging import Verdict
from helpers.report.study_b import network_claims
from helpers.report.study_b.network_measures import Measured, falls, lead_of_best_rival
from helpers.report.study_b.network_runs import FINALISTS, REPORTED, NetworkRuns, abagail_seconds
from helpers.report.study_b.network_scalings import lucky_falls

ROOT = Path(__file__).parents[3]
HOLDS, DEPENDS, UNDECIDED, FAILS = Verdict
SCALINGS = ["none", "minmax", "standard"]
STEPS = [100, *range(500, 10_001, 500)]
# Test accuracy in percent. Under these, every claim is true.
AS_REPORTED = {
    "baseline": (94, 90.2, 91.5),
    "RHC": {500: 60, 1000: 70, 10_000: 91},
    "SA": {500: 60, 1000: 70, 10_000: 91},
    "GA": {500: 70, 1000: 77, 5000: 94, 10_000: 90},
    "gap": 5,  # by which the training accuracy ends higher
    "cooler": -3,  # what other settings gain over the reported ones
    "hotter": -3,
    "larger": -3,
    "fewer_mutations": -5,
    "noise": 0.2,
    "splits": 8,
    "epochs": 500,
}


def made_up(only=SCALINGS, **changes):
    """Runs as reported, but for `changes` under the scalings in `only`."""
    rng, tables = np.random.default_rng(0), {"runs": [], "curves": [], "grids": []}
    for scaling in SCALINGS:
        truth = AS_REPORTED | (changes if scaling in only else {})
        for seed in range(truth["splits"]):
            for table, row, scores in rows_of_a_split(truth):
                drawn = {name: rng.normal(x, truth["noise"]) / 100 for name, x in scores.items()}
                tables[table].append({"scaling": scaling, "seed": seed} | row | drawn)
    return NetworkRuns(**{name: pd.DataFrame(rows) for name, rows in tables.items()})


def rows_of_a_split(truth):
    def row(table, method, at, gain=0, **cell):
        accuracy = np.interp(at, [*truth[method]], [*truth[method].values()]) + gain
        scores = {
            "train_accuracy": accuracy + truth["gap"] * at / 10_000,
            "test_accuracy": accuracy,
        }
        return table, {"method": method, "checkpoint": at} | cell, scores

    descent = {"method": "Backpropagation", "iterations": truth["epochs"]}
    yield "runs", descent, dict(zip(REPORTED, truth["baseline"], strict=True))
    for method, at in product(["RHC", "SA", "GA"], STEPS):
        if at <= max(truth[method]):
            yield row("curves", method, at)
    for temperature, gain in [(10, truth["cooler"]), (1e9, 0), (1e13, truth["hotter"])]:
        yield row("grids", "SA", 6000, gain, temperature=temperature, cooling=0.92)
    for at, population, mutate in product([100, 1000], [0.1, 0.3], [0.02, 0.04]):
        gain = truth["larger"] * (population > 0.1) + truth["fewer_mutations"] * (mutate < 0.04)
        yield row("grids", "GA", at, gain, population=population, mate=0.04, mutate=mutate)


def seconds(genetic=100, power=1, noise=0.01, annealing=1):
    rng = np.random.default_rng(0)
    rows = [
        (method, seed, at, pace * at**power * np.exp(rng.normal(0, noise)))
        for method, pace in {"RHC": 1, "SA": annealing, "GA": genetic}.items()
        for seed, at in product(range(5), [1, 3] if method == "GA" else [100, 1000])
    ]
    return pd.DataFrame(rows, columns=["method", "seed", "iteration", "cpu_seconds"])


def judged(runs, *ids, times=None):
    claims = network_claims.judged(runs, seconds(150) if times is None else times, *ids)
    return {claim.id: claim for claim in claims}


def test_runs_as_reported_confirm_every_claim():
    assert [claim.verdict for claim in judged(made_up()).values()] == [HOLDS] * 5


FALSEHOODS = [
    ("B1", 0, {"baseline": (88, 90.2, 91.5)}),
    ("B1", 0, {"baseline": (94, 90.2, 85)}),
    ("B1", 1, {"SA": {500: 60, 10_000: 96}}),
    ("B1", 2, {"GA": {500: 60, 10_000: 96}}),
    ("B1", 3, {"GA": {500: 93, 10_000: 90}}),
    ("B2", 0, {"RHC": {500: 80, 10_000: 91}}),
    ("B2", 1, {"RHC": {500: 60, 10_000: 85}}),
    ("B3", 0, {"hotter": 5}),
    ("B3", 1, {"SA": {500: 60, 10_000: 85}}),
    ("B4", 0, {"larger": 5}),
    ("B4", 1, {"fewer_mutations": 0}),
    ("B4", 2, {"GA": {500: 70, 1000: 70, 10_000: 90}}),
    ("B5", 0, {"GA": {500: 70, 5000: 90, 10_000: 90}}),
    ("B5", 1, {"gap": 0}),
]


@pytest.mark.parametrize(("claim", "part", "changes"), FALSEHOODS, ids=str)
def test_a_part_fails_only_if_it_is_false_under_every_scaling(claim, part, changes):
    false = judged(made_up(**changes), claim)[claim]
    assert false.parts[part].verdict == false.verdict == FAILS
    mixed = judged(made_up(only=["none"], **changes), claim)[claim]
    assert mixed.parts[part].verdict == DEPENDS
    assert [factor.name for factor in mixed.turns_on] == ["scaling"]


@pytest.mark.parametrize("changes", [{"noise": 30, "splits": 4}, {"splits": 2}], ids=str)
def test_noisy_or_few_runs_decide_nothing(changes):
    parts = [part for claim in judged(made_up(**changes)).values() for part in claim.parts]
    assert {part.verdict for part in parts if part.reference} == {UNDECIDED}


def test_without_runs_only_abagails_times_are_judged():
    parts = [part for claim in judged(NetworkRuns()).values() for part in claim.parts]
    assert [part.verdict for part in parts if part.measured] == [HOLDS] * 3


def test_short_runs_count_as_not_run():
    claims = judged(made_up(epochs=100, GA={500: 70, 1000: 77}))
    assert not any(part.measured for part in (*claims["B1"].parts, *claims["B5"].parts))
    assert claims["B4"].verdict == HOLDS


def test_one_tolerance_serves_backpropagation_and_hill_climbing():
    claims = judged(made_up(baseline=(94, 88.8, 91.5), RHC={500: 60, 10_000: 88.6}, hotter=1.3))
    parts = claims["B1"].parts[0], claims["B2"].parts[1], claims["B3"].parts[0]
    assert {part.verdict for part in parts} == {HOLDS}


def test_a_miss_that_three_trials_could_bridge_rejects_nothing():
    part = judged(made_up(RHC={500: 60, 10_000: 86}, noise=3, splits=40), "B2")["B2"].parts[1]
    assert all(part.allowed.judge(cell.estimate) == FAILS for cell in part.cells.values())
    assert part.verdict == UNDECIDED


def test_the_reference_follows_backpropagation_alone():
    far = {"baseline": (98, 95, 97), "RHC": {500: 60, 10_000: 88}, "noise": 1}
    runs = made_up(only=["none", "minmax"], **far)
    assert runs.reference == "standard"
    assert judged(runs, "B2")["B2"].parts[1].verdict == HOLDS
    assert made_up(only=["none"], splits=0).reference is None


def test_a_better_setting_below_the_reported_one_turns_on_the_grids_range():
    assert [f.name for f in judged(made_up(cooler=5), "B3")["B3"].turns_on] == ["annealing_grid"]


def test_a_backpropagation_that_learns_nothing_loses_to_no_search():
    claim = judged(made_up(only=["none"], baseline=(58, 58, 50)), "B1")["B1"]
    assert [part.verdict for part in claim.parts] == [DEPENDS, HOLDS, HOLDS, HOLDS]
    assert claim.finding.startswith("We confirm all of it if the inputs are scaled")


def test_fresh_runs_fall_by_chance_only_if_they_are_noisy():
    level = {"GA": {500: 90, 10_000: 90}}
    noisy = made_up(only=["none"], noise=3, **level)
    single, averaged = (int(re.search(r"(\d+)% of", lucky_falls(noisy, n))[1]) for n in (1, 30))
    assert single > 50 > averaged
    assert re.findall(r"(\d+)% of", lucky_falls(made_up(**level), 1)) == ["0"] * 3


def test_a_lead_that_comes_from_one_rival_is_told_as_such():
    finding = network_claims.claims("B4")[0].finding
    sa, rhc = map(float, re.findall(r"-?\d+\.\d", finding))
    assert sa > 2 * network_claims.TOLERANCE > 2 * abs(rhc)


def test_a_lead_over_one_rival_alone_is_not_enough():
    claim = judged(made_up(RHC={1000: 79, 10_000: 91}, SA={1000: 61, 10_000: 91}), "B4")["B4"]
    assert (claim.parts[2].verdict, claim.verdict) == (HOLDS, FAILS)


def test_a_small_but_certain_fall_is_not_rejected():
    assert judged(made_up(GA={500: 70, 5000: 91, 10_000: 90}), "B5")["B5"].verdict == UNDECIDED


@pytest.mark.parametrize(
    ("claim", "times", "verdict"),
    [
        ("B2", seconds(power=2), FAILS),
        ("B2", seconds(power=1.25, noise=0.3), UNDECIDED),
        ("B3", seconds(annealing=3), FAILS),
        ("B3", seconds(annealing=2, noise=0.2), UNDECIDED),
        ("B4", seconds(20), FAILS),
        ("B4", seconds(70), DEPENDS),
        ("B4", seconds(300), HOLDS),
        ("B4", seconds(50, noise=0.2), UNDECIDED),
    ],
    ids=range(8),
)
def test_times_get_a_factor_of_two(claim, times, verdict):
    assert (
        judged(NetworkRuns(), claim, times=times)[claim]
        .parts[{"B2": 2, "B3": 2, "B4": 3}[claim]]
        .verdict
        == verdict
    )


def test_abagails_time_for_a_generation_is_that_of_its_evaluations():
    population, matings, mutations = 368, 147, 147
    changed = population - (population - matings) * (1 - 1 / population) ** mutations
    ratio = network_claims.cost_ratio(abagail_seconds(), logged=False)
    assert ratio.value == pytest.approx(changed, rel=0.05)


def test_every_run_of_the_reported_cell_counts():
    runs = made_up()
    few = NetworkRuns(runs.runs, runs.curves, runs.grids.query("seed < 3"))
    counts = few.grid("none", "GA", 1000).count()
    assert counts.pop((0.1, 0.04, 0.04)) == 8
    assert set(counts) == {3}


def test_fresh_runs_of_the_best_cells_replace_the_grid_that_chose_them():
    lucky, fresh = (
        made_up(larger=5),
        made_up().grids.query("population == 0.3 and checkpoint > 100"),
    )
    grids = pd.concat([lucky.grids, fresh.assign(method=FINALISTS)])
    best = judged(NetworkRuns(lucky.runs, lucky.curves, grids), "B4")["B4"].parts[0]
    assert (best.outcome(("none", 100)), best.outcome(("none", 1000))) == (FAILS, HOLDS)


def test_settings_that_have_learned_nothing_are_not_ranked():
    runs = made_up(GA={100: 61, 1000: 77}, larger=0, fewer_mutations=0)
    for part, later in zip(judged(runs, "B4")["B4"].parts, (HOLDS, FAILS), strict=False):
        assert (part.outcome(("none", 100)), part.outcome(("none", 1000))) == (UNDECIDED, later)


def test_the_luckiest_of_many_equal_cells_is_seldom_called_better():
    rng, found = np.random.default_rng(0), []
    for _ in range(200):
        grid = pd.DataFrame(rng.normal(0, 5, (20, 30)))
        grid.iloc[4:, 1:] = np.nan
        found.append(lead_of_best_rival(grid, 0, pd.Series(np.zeros(20))).estimate)
    assert np.mean([lead.value for lead in found]) > 4
    assert np.mean([lead.low > 0 for lead in found]) < 0.05


def test_noise_is_not_taken_for_overfitting():
    noise = pd.DataFrame(np.random.default_rng(0).normal(0, 2, (30, 40)))
    assert (noise.max(axis=1) - noise[39]).mean() > 3
    assert Measured.mean(falls(noise)).estimate.low < 0
    hump = 10 * np.sin(np.linspace(0, np.pi, 40))
    assert falls(noise + hump).mean() == pytest.approx(10, abs=1.5)


@pytest.fixture
def project(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "notebooks", tmp_path / "notebooks")
    monkeypatch.setenv("EVOBOOK_PROJECT", str(tmp_path))
    monkeypatch.setenv("EVOBOOK_PROFILE", "smoke")
    return tmp_path / "results/smoke"


@pytest.fixture
def chapter(project, render_pages, monkeypatch):
    monkeypatch.setattr(directives, "as_svg", lambda _: b"<svg/>")

    def chapter():
        labels = ["deviations", "engines", "protocols", "verdicts"]
        others = {"others": "# Others\n" + "".join(f"({x})=\n## {x}\n" for x in labels)}
        html = render_pages({"page": (ROOT / "book/study_b/nn_weights.md").read_text(), **others})
        page = BeautifulSoup((html / "page.html").read_text(), "html.parser").article
        assert not re.search(r"\bnan\b|\bNone\b", page.text)
        return page

    return chapter


def test_the_experiments_join_and_verify_and_fill_the_chapter(project, execute, chapter):
    short = execute("nn_report_minmax", project / "nn_report_minmax", genetic_iterations=1)
    long = execute("nn_genetic_minmax", project / "nn_genetic_minmax", genetic_seeds=1)
    execute("nn_genetic_none", project / "nn_genetic_none", hidden=[2])
    runs = NetworkRuns.load()
    assert set(runs.curves["scaling"]) == {"minmax"}
    assert runs.accuracies("minmax", "GA").count().to_dict() == {1: 2, 2: 1}
    assert list(runs.grid("minmax", "GA", 1)) == [(0.1, 0.04, 0.02), (0.1, 0.04, 0.04)]
    assert list(runs.grid("minmax", "GA", 1, FINALISTS)) == [(0.1, 0.04, 0.02), (0.1, 0.04, 0.04)]
    assert list(runs.grid("minmax", "SA", 100)) == [(1e9, 0.92), (1e9, 0.99)]
    assert all(verify(run)["agrees"].all() for run in (short, long))
    assert re.search("no run of [^.]*nn_genetic_none", chapter().text)


def test_the_chapter_shows_a_whole_set_of_runs(chapter, monkeypatch):
    runs = made_up(only=["none", "minmax"], baseline=(60, 60, 50))
    monkeypatch.setattr(NetworkRuns, "load", lambda: runs)
    page = chapter()
    text = " ".join(page.text.split())
    assert "With inputs standardized, our row is nearest" in text
    assert "Neighbouring columns" in text
    assert [box["id"] for box in page.select(".claim")] == [f"claim-b{n}" for n in range(1, 6)]
