"""The verdicts, on made-up runs whose right answers are known."""

import re
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from helpers import plots
from helpers.activations import summary
from helpers.activations.expressions.activation import Activation
from helpers.plots.theme import as_svg
from helpers.report import ShownRun, Verdict
from helpers.report.study_a import claims, controls, scores, source, trees
from helpers.runs import RunFolder

HOLDS, FAILS, INCONCLUSIVE = Verdict


def made_up(dataset, gain=0.0, searches=5, shape=None, share=0.4, noise=0.01, **changes):
    """A run in which the evolved functions and the paper's score `gain` above ReLU."""
    random = np.random.default_rng(0)
    entrants = [
        ("evolved", "evolved 1", gain),
        ("paper", "paper 1", gain),
        ("paper", "ReLU", 0),
        ("standard", "ELU (tuned)", 0.1),
    ]
    finals = pd.DataFrame(
        {"protocol": protocol, "search": search, "run": run, "group": group, "method": method}
        | {"chosen": group != "paper", "formula": "x", "initializer": "orthogonal"}
        | dict.fromkeys(["f1", "accuracy"], 0.6 + 0.05 * search + lead + random.normal(0, 0.002))
        for protocol in ("original", "fair")
        for search in range(1, searches + 1)
        for run in range(5)
        for group, method, lead in entrants
    ).assign(diverged=False, mcc=0.4)
    fitness = random.random(60)
    tables = {
        "finals": finals,
        "paper": pd.DataFrame({"method": ["paper 1", "ReLU"], "f1": 0.75, "accuracy": 0.75}),
        "functions": pd.DataFrame(
            [{"formula": "x", "monotonic": True, "non_negative": False, "hard_zero": False}]
        ).assign(**shape or {}),
        "shares": finals.drop_duplicates(["protocol", "search"])[["protocol", "search"]].assign(
            arm="evolution", generation=30, allele="leaf_biased", share=share
        ),
        "fidelity": pd.DataFrame({"kind": "random", "table": fitness}).assign(
            short=fitness + random.normal(0, noise, 60),
            other_seed=fitness + random.normal(0, 9, 60),
        ),
    }
    sizes = {"searches": searches, "population": 500, "generations": 30}
    settings = sizes | {f"fair_{name}": None for name in sizes}
    info = {
        "settings": settings | {"epochs": 50, "final_epochs": 50, "final_runs": 5} | changes,
        "metric": {"original": "f1", "fair": "accuracy"},
        "test_to_train": 0.5 if dataset == "german_credit" else 0,
    }
    folder = SimpleNamespace(info=info, parameters={}, has=tables.__contains__, table=tables.get)
    return ShownRun(f"activation_{dataset}", folder)


@pytest.fixture
def verdicts(monkeypatch):
    def verdicts(id, *runs):
        found = {run.experiment: run for run in runs}
        monkeypatch.setattr(source, "load_run", lambda name: found.get(name, ShownRun(name, None)))
        return [claim.verdict for claim in claims(*id.split())]

    return verdicts


def test_without_runs_every_claim_is_inconclusive(verdicts):
    assert verdicts("") == [INCONCLUSIVE] * 14


@pytest.mark.parametrize("id, dataset", [("A1", "german_credit"), ("A3", "cifar10")])
@pytest.mark.parametrize(
    "gain, expected",
    [
        (0.2, [HOLDS, HOLDS]),
        (0.05, [HOLDS, FAILS]),
        (0, [INCONCLUSIVE, FAILS]),
        (-0.05, [FAILS] * 2),
    ],
)
def test_a_gain_is_judged_against_relu_and_then_the_best_standard(
    verdicts, id, dataset, gain, expected
):
    assert verdicts(id, made_up(dataset, gain)) == expected


@pytest.mark.parametrize("small", [{"searches": 2}, {"final_epochs": 2}])
def test_a_small_run_is_inconclusive(verdicts, small):
    assert verdicts("A1", made_up("german_credit", 0.2, **small)) == [INCONCLUSIVE] * 2


def test_a_small_search_can_show_a_gain_but_cannot_refute_one(verdicts):
    assert verdicts("A1", made_up("german_credit", 0.05, generations=3)) == [HOLDS, INCONCLUSIVE]


def test_winners_that_often_diverge_do_not_hold(verdicts):
    run = made_up("german_credit", 0.2)
    finals = run.folder.table("finals")
    finals.loc[(finals.group == "evolved") & (finals.run == 0), ["f1", "diverged"]] = np.nan, True
    assert verdicts("A1", run)[0] == INCONCLUSIVE


def test_the_interval_over_splits_is_nadeau_and_bengios():
    run = made_up("german_credit", 0.05)
    means = run.table("finals", "original").pivot_table("f1", "search", "method")
    gains = means["evolved 1"] - means["ReLU"]
    margin = stats.t.ppf(0.975, 4) * gains.std() * np.sqrt(1 / 5 + 1 / 2)
    gain, _ = scores.gain(run, "original", scores.OURS, "ReLU", "f1")
    assert (gain.value, gain.high) == pytest.approx((gains.mean(), gains.mean() + margin))


def test_sentences_follow_the_data():
    def sentence(gain):
        return scores.compare(made_up("cifar10", gain), "original", scores.OURS, "ReLU", "accuracy")

    assert "beat ReLU: the gain in test accuracy (higher is better) is +0.1" in sentence(0.15)
    assert "lost to ReLU: the gain in test accuracy (higher is better) is -0.1" in sentence(-0.15)
    assert "could not be told apart" in sentence(0)


@pytest.mark.parametrize("dataset", ["german_credit", "nsl_kdd", "cifar10"])
def test_a_runs_answer_and_summary_say_what_its_chapter_says(dataset):
    stored = RunFolder(Path(__file__).parents[2] / "data/published" / f"activation_{dataset}")
    run, finals, metrics = ShownRun(dataset, stored), stored.table("finals"), stored.info["metric"]
    table = summary.summarize(finals, [*{*metrics.values()}], metrics, stored.info["test_to_train"])
    gains = ["gain", "gain_low", "gain_high", "p_value"]
    pd.testing.assert_frame_equal(table[gains], stored.summary[gains])
    for protocol, metric in metrics.items():
        chapter = scores.compare(run, protocol, scores.FIRST, scores.BEST)
        answer = summary.answer(table, finals, protocol, metric)
        named = re.search(r" \(.*?(LU|Swish)\)(?=:)", answer)[0]  # only the answer names the rival
        assert chapter[1:] in answer.replace(named, "")


def test_a_disagreement_about_relu_alone_is_pointed_out():
    run = made_up("cifar10", 0.0)
    assert not scores.baseline_caveat(made_up("cifar10", 0.1))
    run.folder.table("paper").loc[1, "accuracy"] = 0.65
    assert scores.baseline_caveat(run) == "our ReLU is 0.100 above the paper's"


def test_shapes_must_agree_on_both_data_sets(verdicts):
    credit = made_up("german_credit")
    v_shaped = made_up("cifar10", shape={"monotonic": False, "non_negative": True})
    assert verdicts("A4", credit, v_shaped)[0] == HOLDS
    assert verdicts("A4", credit, made_up("cifar10"))[0] == FAILS
    assert verdicts("A4", credit)[0] == INCONCLUSIVE


def test_initializers_are_compared_with_each_data_sets_own(verdicts):
    assert verdicts("A5", made_up("german_credit"), made_up("cifar10"))[0] == FAILS
    assert [verdict for verdict, _ in claims("A5")[0].parts] == [FAILS, INCONCLUSIVE, HOLDS]


@pytest.mark.parametrize("share, expected", [(0.0, HOLDS), (0.4, FAILS)])
def test_operators(verdicts, share, expected):
    assert verdicts("A6", made_up("german_credit"), made_up("nsl_kdd", share=share))[0] == expected


def test_ranks_are_judged_outright_and_then_against_the_noise_of_seeds(verdicts):
    assert verdicts("A7", made_up("nsl_kdd")) == [HOLDS, HOLDS]
    assert verdicts("A7", made_up("nsl_kdd", noise=0.5)) == [FAILS, HOLDS]
    assert verdicts("A7", made_up("nsl_kdd", epochs=5)) == [INCONCLUSIVE] * 2


def test_spearman_matches_scipy_with_ties_and_divergence():
    a, b = np.array([-np.inf, 1, 1, 3, 2, 5]), np.array([0, 2, -np.inf, 2, 4, 9])
    assert controls.spearman(a, b) == pytest.approx(stats.spearmanr(a, b).statistic)


@pytest.mark.parametrize("formula", ["x", "0", "sinh(sinh(sinh(6x)))", "+".join(["sin(x)"] * 60)])
def test_extreme_functions_can_be_drawn(formula):
    function = Activation.parse(formula)
    assert b"<svg" in as_svg(trees.tree(function, "tree"))
    for slope in (False, True):
        low, high = plots.activation_shapes(
            pd.DataFrame({"formula": [formula]}), slope=slope
        ).get_ylim()
        assert -100 < low < high < 100
