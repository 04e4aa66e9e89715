"""Plots draw the numbers that they name, and leave the user's matplotlib as it was."""

import io
import json
import subprocess
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from helpers import plots
from helpers.optimization import (
    TSP,
    Annealing,
    Bits,
    Custom,
    Genetic,
    OneMax,
    Queens,
    Ranking,
    grid,
    optimize,
    sweep,
)
from helpers.runs import RunFolder

ALGORITHMS = [Annealing(), *grid(Genetic, population=[10, 30], mutation_rate=[0.1, 0.5])]
PROBLEMS = {
    "an optimum of 0": [Queens(6), Queens(9)],
    "no optimum": [Custom(lambda x: -x.sum() - 1, Bits(n), name="$co_st$") for n in (5, 9)],
    "an optimum": [OneMax(20), OneMax(40)],
}


@pytest.fixture(autouse=True)
def closed_figures():
    yield
    plt.close("all")


@pytest.fixture(scope="module", params=PROBLEMS)
def found(request):
    return sweep(PROBLEMS[request.param], ALGORITHMS, seeds=6, budget=150, workers=1)


def line(axes, label):
    return next(drawn for drawn in axes.lines if drawn.get_label() == label).get_xydata()


def test_every_plot_is_complete_and_finite(found):
    own = plt.subplots()[1]
    assert plots.convergence(found.curves, by="iterations", ax=own) is own
    for axes in [
        own,
        plots.convergence(found.curves, by="seconds"),
        plots.convergence(found.improvements),
        plots.by_size(found.runs),
        plots.tuning_curve(found.runs, "population"),
        plots.ecdf(found.improvements),
    ]:
        assert axes.get_xlabel()
        assert "is better" in axes.get_ylabel()
        assert len(axes.get_legend().get_texts()) >= 2
        assert all(np.isfinite(drawn.get_xydata()).all() for drawn in axes.lines)
    axes = plots.final_results(found.runs)
    assert len(axes.get_yticklabels()) == 10
    axes.figure.savefig(io.BytesIO())


def test_a_curve_is_the_trimmed_mean_of_one_variant_on_one_problem(found):
    rows = found.curves[found.curves["size"] == found.curves["size"].max()]
    own = rows.query("population == 30 and mutation_rate == 0.1").groupby("checkpoint")
    drawn = line(plots.convergence(rows), "GA, population=30, mutation_rate=0.1")
    assert drawn[:, 1] == pytest.approx(own["best_fitness"].agg(stats.trim_mean, 0.25))
    both = plots.convergence(found.curves)
    assert sum(len(drawn.get_xydata()) > 2 for drawn in both.lines) == 2 * 5


def test_a_heat_map_frames_the_best_cell():
    table = pd.DataFrame({"a": [100, 100, 5, 5], "b": ["x", "y"] * 2, "test_loss": [4, 1, 2, 3]})
    axes = plots.heat_map(table, "a", "b", "test_loss")
    assert [label.get_text() for label in axes.get_xticklabels()] == ["5", "100"]
    assert [float(text.get_text()) for text in axes.texts] == [2, 4, 3, 1]
    assert axes.lines[0].get_xydata().min(axis=0).tolist() == [1, 1]
    assert "lower is better" in axes.get_title("left")


def test_the_ecdf_counts_targets_as_a_loop_does():
    steps = sweep(OneMax(100), Annealing(), 4, 300, workers=1).improvements
    targets = np.linspace(steps.query("evaluations == 1")["best_fitness"].median(), 100, 26)[1:]
    for spent, share in line(plots.ecdf(steps), "SA"):
        bests = steps[steps["evaluations"] <= spent].groupby("seed")["best_fitness"].max()
        assert share == pytest.approx(np.mean([best >= t for best in bests for t in targets]))


def test_one_results_history_and_tour():
    problem = TSP.random(8)
    result = optimize(problem, Annealing(), 500, seed=0)
    assert plots.convergence(result.history).lines[0].get_ydata()[-1] == result.best_fitness
    trip = plots.tour(problem.coordinates, result.best_state).lines[0].get_xydata()
    assert np.hypot(*np.diff(trip, axis=0).T).sum() == pytest.approx(result.best_fitness)


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda found: plots.convergence(found.curves, by="epochs"), "iterations, evaluations"),
        (lambda found: plots.convergence(found.curves.iloc[:0]), "no rows"),
        (lambda found: plots.convergence(found), "DataFrame"),
        (lambda found: plots.tuning_curve(found.runs, "elites"), "column 'elites'"),
        (lambda found: plots.final_results(found.runs), "different things"),
    ],
)
def test_a_wrong_table_is_refused(draw, message):
    with pytest.raises(ValueError, match=message):
        draw(sweep([OneMax(5), TSP.random(5)], Annealing(), 1, 20, workers=1))


def test_no_global_setting_changes():
    script = """
import matplotlib as mpl, numpy as np, pandas as pd, sys
mpl.use("agg")
before, random = dict(mpl.rcParams), np.random.get_state()[1].copy()
from helpers import plots, report
table = pd.DataFrame({"method": "SA", "seed": [0, 1], "evaluations": 5, "best_fitness": [1, 2]})
plots.final_results(table)
axes = plots.convergence(table)
assert dict(mpl.rcParams) == before and (np.random.get_state()[1] == random).all()
assert axes.set_xlabel(r"$\\alpha$").get_parse_math()
assert not {"jax", "keras", "numba"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_run_of_the_first_release_is_drawn_in_its_own_direction(tmp_path):
    network = RunFolder(Path(__file__).parents[2] / "data/published/nn_weights")
    info = {key: value for key, value in network.info.items() if key != "checksums"}
    (tmp_path / "run.json").write_text(json.dumps(info))
    bare = network.table("tuning").drop(columns=["measure", "maximize"])
    bare.to_parquet(tmp_path / "tuning.parquet")
    cells = RunFolder(tmp_path).table("tuning").query("method == 'SA'")
    assert "lower is better" in plots.tuning_map(cells).get_title("left")
    run = RunFolder(Path(__file__).parents[1] / "runs/format-1")
    runs = run.table("runs").query("protocol == 'fair'")
    axes = plots.final_results(runs)
    assert axes.get_xlabel() == "Fitness (higher is better)"
    assert axes.get_yticklabels()[0].get_text() == Ranking(runs).ranking[0]


def test_the_ecdf_of_a_bare_table_of_costs_rises():
    steps = sweep(TSP.random(9), Annealing(), 3, 300, workers=1).improvements
    shares = line(plots.ecdf(steps[["method", "seed", "evaluations", "best_fitness"]]), "SA")[:, 1]
    assert shares[-1] > 0.5
    assert (np.diff(shares) >= 0).all()


def test_typed_labels_are_the_users_and_a_tables_text_is_literal():
    curves = sweep(OneMax(9), {"$5 or $6": Annealing()}, 1, 20, workers=1).curves
    own = plt.subplots(subplot_kw={"ylabel": r"$\beta$"})[1]
    plots.convergence(curves, ax=own, xlabel=r"$\alpha$")
    assert (own.get_xlabel(), own.get_ylabel()) == (r"$\alpha$", r"$\beta$")
    assert own.get_legend().get_texts()[0].get_text() == r"\$5 or \$6"
