from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from helpers.datasets import load_dataset
from helpers.optimization import Backpropagation, HillClimbing, Training, abagail, sweep
from helpers.optimization.sweeps.verify_training import verify


@pytest.fixture(scope="module")
def training():
    return Training(load_dataset("spambase"))


def test_the_original_protocol_has_the_reports_sizes(network_run):
    parts = network_run.table("labels").query("protocol == 'original'").groupby("part")["rows"]
    assert parts.sum().to_dict() == {"train": 3681, "test": 920}
    facts = network_run.info["network"]
    assert (facts["layers"], facts["weights"]) == ([57, 8, 8, 1], 545)
    assert facts["genetic_counts"] == [368, 147, 147]


def test_no_row_or_copy_of_one_is_in_two_parts_of_the_fair_split(training, network_run):
    parts = training.rows().values()
    contents = [{row.tobytes() for row in training.dataset.features[rows]} for rows in parts]
    assert sum(map(len, contents)) == len(set.union(*contents))
    assert sum(map(len, parts)) == 4601
    assert network_run.info["network"]["copied_test_rows"] > 0


def test_tuning_never_scores_the_test_rows(training, execute, monkeypatch, tmp_path):
    untested = replace(training, tested=False)
    record = ("curves", "roc", "test_rows")
    found = sweep(untested, [HillClimbing(), Backpropagation()], 1, 30, record=record, workers=1)
    assert list(found.tables) == ["runs", "curves"]
    assert "validation_loss" in found.runs
    assert not [column for column in (*found.curves, *found.runs) if "test" in column]

    seen, train = [], Training.train
    monkeypatch.setenv("EVOBOOK_CACHE", str(tmp_path))
    monkeypatch.setattr(Training, "train", lambda t, *job: seen.append(t.tested) or train(t, *job))
    execute("nn_weights", protocol="fair", sweep_seeds=0, seeds=1)
    assert seen == [False] * 5 + [True] * 6


def test_a_fair_run_yields_its_lowest_validation_loss(network_run):
    runs = network_run.table("runs").query("protocol == 'fair'").set_index(["method", "seed"])
    curves = network_run.table("curves").query("protocol == 'fair'")
    lowest = curves.groupby(["method", "seed"])["validation_loss"].min()
    assert runs["validation_loss"].to_dict() == lowest.to_dict()
    assert runs["evaluations"].max() == network_run.parameters["budget"]


def test_scores_match_numpy_and_scikit_learn(network_run, training):
    x, y = training.parts()["test"]
    network = training.network()
    rows = network_run.table("solutions").merge(network_run.table("runs"))
    for row in rows.query("protocol == 'fair'").itertuples():
        *hidden, (last, bias) = network.layers(row.state)
        values = x.astype(float)
        for kernel, offset in hidden:
            values = np.tanh(values @ kernel + offset)
        logits = (values @ last + bias).ravel()
        assert ((logits > 0) == y).mean() == pytest.approx(row.test_accuracy, abs=0.002)
        assert roc_auc_score(y, logits) == pytest.approx(row.roc_area, abs=0.002)


def test_the_stages_of_a_long_run_join_into_one(training):
    plain = replace(training, validation=False)
    genetic = abagail.genetic(plain.network(), 40, 15, 15)
    found = sweep(plain, genetic, 1, iterations=5, checkpoints=[1, 3, 5], save_every=2, workers=1)
    curves, run = found.curves, found.runs.iloc[0]
    assert list(curves["checkpoint"]) == list(curves["iteration"])
    assert curves["checkpoint"].is_unique
    assert {1, 3, 5} <= set(curves["checkpoint"])
    assert (run["iterations"], run["evaluations"]) == (5, curves["evaluations"].iloc[-1])
    assert (np.diff(curves["evaluations"]) > 0).all()
    assert run["test_accuracy"] == curves["test_accuracy"].iloc[-1]


def test_verify_accepts_a_run(network_run):
    checks = verify(network_run)
    assert len(checks) == 22
    assert checks["agrees"].all()


def test_on_other_hardware_backpropagation_is_still_replayed_closely(execute, monkeypatch):
    changes = {"original_algorithms": ["backpropagation"], "original_epochs": 3}
    run = execute("nn_report_minmax", **changes)
    monkeypatch.setattr(
        "helpers.optimization.sweeps.verify_training.was_made_here", lambda _: False
    )
    assert verify(run)["agrees"].all()
    monkeypatch.setitem(run.parameters, "original_backprop", [0.29, 0.2])
    assert list(verify(run)["agrees"]) == [True, False]


def test_each_seed_meets_one_split_of_its_own(training):
    resplit = replace(training, split_by_seed=True)
    first, second = (set(resplit.rows(seed)["test"]) for seed in (0, 1))
    assert len(first & second) < len(first) / 2
    assert set(replace(resplit, scaling="none").rows(1)["test"]) == second


def test_own_table_runs_on_mlrose(execute, tmp_path):
    x = np.random.default_rng(0).normal(size=(150, 2))
    table = pd.DataFrame({"a": x[:, 0], "b": x[:, 1], "left": np.where(x[:, 0] > 0, "yes", "no")})
    table.to_csv(tmp_path / "staff.csv", index=False)
    values = {"dataset": str(tmp_path / "staff.csv"), "target": "left", "hidden": [2]}
    run = execute("nn_weights", engine="mlrose", seeds=1, sweep_seeds=0, **values)
    fair = run.summary.query("protocol == 'fair'").set_index("method")
    assert fair.loc["RHC", "test_accuracy"] > 0.85
