import itertools
import json
import shutil

import numpy as np
import pandas as pd
import pytest

from helpers.optimization import TSP, problem_names
from helpers.optimization.parameters import DiscreteOptimization
from helpers.optimization.studies import trials
from helpers.optimization.studies.discrete import DiscreteStudy
from helpers.optimization.studies.export import export_run
from helpers.optimization.studies.verify import verify
from helpers.runs import RunFolder, Workers

BRIEF = {"engine_seeds": 0, "sweep_seeds": 0, "protocol": "fair", "budget": 400}


def without_times(table):
    return table.drop(columns=[name for name in table if name.endswith("_seconds")])


@pytest.mark.parametrize("problem", problem_names())
def test_every_named_problem_runs_within_its_budget_and_optimum(execute, problem):
    run = execute("flipflop", problem=problem, size=10, engine_seeds=0, budget=300)
    facts, runs = run.info["problem"], run.table("runs")
    fair = runs[runs["protocol"] == "fair"]
    assert set(fair["method"]) == {"RHC", "SA", "GA", "MIMIC", "Random search"}
    assert (fair["evaluations"] <= 300).all()
    assert (fair.loc[fair["stopped"] == "budget", "evaluations"] == 300).all()
    if facts["optimum"] is not None:
        shortfall = (facts["optimum"] - runs["best_fitness"]) * (1 if facts["maximize"] else -1)
        assert (shortfall >= -1e-9).all()
        assert list(shortfall[fair.index] < 1e-9) == list(fair["stopped"] == "target")


def test_tuning_is_equal_and_shares_no_seed_with_reported_runs(tsp_run):
    cells = tsp_run.table("tuning")
    assert cells.groupby("method").size().to_dict() == dict.fromkeys(
        ["GA", "MIMIC", "RHC", "SA"], 4
    )
    best = cells.groupby("method")["score"].min()
    assert cells[cells["chosen"]].set_index("method")["score"].to_dict() == best.to_dict()
    study = DiscreteStudy(DiscreteOptimization(), Workers(1))
    tuning = study.bench.seeded("tuning", study.tuning(), 50)
    reported = study.bench.seeded("fair runs", study.tuned({}), 50)
    assert len({arm.trial.seed for arm in reported}) == len(reported)
    assert not {arm.trial.seed for arm in tuning} & {arm.trial.seed for arm in reported}


def test_a_second_run_comes_from_the_cache_and_a_fresh_one_repeats_it(
    execute, tsp_run, monkeypatch, tmp_path
):
    with monkeypatch.context() as patch:
        patch.setattr(trials.Trial, "optimize", _only_probes(trials.Trial.optimize))
        cached = execute("tsp", size=12, tuning_levels=2)
    monkeypatch.setenv("EVOBOOK_CACHE", str(tmp_path))
    fresh = execute("tsp", size=12, tuning_levels=2)
    for name in tsp_run.tables:
        pd.testing.assert_frame_equal(cached.table(name), tsp_run.table(name))
        pd.testing.assert_frame_equal(*(without_times(run.table(name)) for run in (fresh, tsp_run)))


def _only_probes(optimize):
    def guarded(trial, problem):
        assert trial.budget == 2
        return optimize(trial, problem)

    return guarded


def test_a_file_of_cities_gets_the_optimum_of_brute_force(execute, tmp_path):
    xy = np.random.default_rng(0).random((7, 2))
    pd.DataFrame(xy, columns=["x", "y"]).to_csv(tmp_path / "my cities.csv", index=False)
    run = execute("tsp", problem=str(tmp_path / "my cities.csv"), engine_seeds=0)
    tours = [[0, *rest] for rest in itertools.permutations(range(1, 7))]
    shortest = min(np.linalg.norm(xy[t] - np.roll(xy[t], 1, 0), axis=1).sum() for t in tours)
    assert run.info["problem"]["optimum"] == pytest.approx(shortest)
    assert run.table("cities").to_numpy() == pytest.approx(xy)


@pytest.mark.parametrize("space", ["bits", "integers", "permutations", "reals"])
def test_own_function_is_minimized_on_every_space(execute, tmp_path, space):
    (tmp_path / "mine.py").write_text("def cost(x):\n    return float(x[0] + x[1]) - 5\n")
    problem = f"{tmp_path / 'mine.py'}:cost"
    run = execute("flipflop", problem=problem, size=4, space=space, maximize=False, budget=300)
    best = run.summary["best_fitness"].min()
    assert best == pytest.approx(-4 if space == "permutations" else -5, abs=0.1)


def test_a_change_to_the_data_that_a_function_reads_misses_the_cache(execute, tmp_path):
    source = f"import pathlib\nW = float(pathlib.Path({str(tmp_path / 'w')!r}).read_text())\n"
    (tmp_path / "mine.py").write_text(source + "def f(x):\n    return W * x.sum()\n")
    for weight in (1, 3):
        (tmp_path / "w").write_text(str(weight))
        run = execute("flipflop", problem=f"{tmp_path / 'mine.py'}:f", size=5, **BRIEF)
        assert run.summary["best_fitness"].max() == 5 * weight


def test_modules_beside_a_function_count_as_its_input(tmp_path):
    (tmp_path / "mine.py").write_text("import numpy\nfrom rules import score\n")
    (tmp_path / "rules.py").write_text("import mine\n")
    (tmp_path / "unused.py").touch()
    p = DiscreteOptimization(problem=f"{tmp_path / 'mine.py'}:score", size=5)
    assert [file.name for file in p.input_files()] == ["mine.py", "rules.py"]


def test_fixed_settings_hold_in_every_cell(execute):
    fixed = "annealing.schedule=arithmetic, genetic.elites=30, hill_climbing.neighbour=flip"
    run = execute("flipflop", size=20, fixed=fixed, tuning_levels=3, patience=50, **BRIEF)
    cells = run.table("tuning")
    settings = {m: list(map(json.loads, x)) for m, x in cells.groupby("method")["settings"]}
    assert {cell["schedule"] for cell in settings["SA"]} == {"arithmetic"}
    assert {cell["population"] for cell in settings["GA"]} == {60, 200}
    assert {cell["neighbour"] for cell in settings["RHC"]} == {"flip"}
    assert "patience" in set(run.table("runs")["stopped"])


@pytest.mark.parametrize("problem", ["flipflop", "tsp"])
def test_the_notebook_runs_on_mlrose(execute, problem):
    sizes = {"size": 8, "budget": 250, "iterations": 2, "seeds": 1, "tuning_levels": 2}
    run = execute(problem, engine="mlrose", engine_seeds=0, **sizes)
    assert len(run.summary) == 9
    assert verify(run)["agrees"].all()


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"problem": "fourpeaks"}, "four_peaks"),
        ({"algorithms": "anealing"}, "annealing"),
        ({"fixed": "elites=5"}, "ALGORITHM.FIELD=VALUE"),
        ({"threshold": 5}, "applies only to four_peaks"),
        ({"problem": "four_peaks", "size": 20, "threshold": 20}, "below the size"),
        ({"problem": "f.py:f"}, "needs 'size'"),
        ({"problem": "cities.tsp", "size": 9}, "sets its own size"),
        ({"maximize": "false"}, "applies only to a problem given as"),
        ({"fixed": "genetic.elits=5"}, "elites"),
        ({"fixed": "genetic.crossover=order"}, "one_point"),
        ({"protocol": "original", "original_mimic": "10,20"}, "keep"),
    ],
)
def test_bad_parameters_are_refused_before_any_trial(values, message):
    with pytest.raises(ValueError, match=message):
        DiscreteStudy(DiscreteOptimization.checked(values), Workers(1))


def test_verify_accepts_a_run_and_exposes_an_altered_one(tsp_run, tmp_path):
    assert verify(tsp_run)["agrees"].all()
    copy = shutil.copytree(tsp_run.path, tmp_path / "altered")
    for name in ("solutions", "curves"):
        table = tsp_run.table(name)
        table.loc[(table["method"] == "SA") & (table["protocol"] == "fair"), "best_fitness"] -= 0.01
        table.to_parquet(copy / f"{name}.parquet")
    checks = verify(RunFolder(copy))
    assert [text[:7] for text in checks.loc[~checks["agrees"], "check"]] == ["fair SA"] * 2


def test_stored_tours_have_their_stored_lengths(tsp_run):
    problem = TSP.random(12, seed=0)
    for step in tsp_run.table("snapshots").itertuples():
        assert problem.fitness(step.state) == pytest.approx(step.best_fitness)


def test_export_keeps_each_runs_length_and_best(tsp_run, tmp_path):
    folder = export_run(tsp_run, tmp_path / "ioh")
    described = [json.loads(file.read_text()) for file in folder.glob("*/*.json")]
    exported = {d["algorithm"]["name"]: d["scenarios"][0]["runs"] for d in described}
    for run in tsp_run.table("runs").itertuples():
        written = exported[f"{run.method} ({run.protocol})"][run.seed]
        assert (written["evals"], written["best"]["y"]) == (run.evaluations, run.best_fitness)
