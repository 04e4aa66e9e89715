"""The fair search: its trees, its race, and what it recommends."""

import random
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from deap import gp
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers.activations import Activation, evolve, vocabulary
from helpers.activations.fair import advice, contest, race
from helpers.activations.fair.breeders import LADDERS
from helpers.activations.fair.trees import Grower, expression_of, shrunk, tree_of
from helpers.activations.parameters import ActivationSearch
from helpers.activations.search.genome import primitive_of
from helpers.activations.seeds import seeded_random
from helpers.activations.study import Study
from helpers.activations.training.evaluator import Evaluator
from helpers.datasets import Dataset
from helpers.runs import Workers
from helpers.statistics import crossed_interval

X = np.linspace(-3, 3, 25)
SMALL = {"population": 16, "generations": 3, "steps": 200, "rerank_runs": 2, "final_runs": 3}
SMALL |= {"layers": [24], "learned_scales": False}
ROWS = np.random.default_rng(0).uniform(-1, 1, (450, 2))
NOISE = np.random.default_rng(1).normal(size=450)


@settings(max_examples=50)
@given(st.integers(0, 10**6))
def test_every_variation_gives_a_formula_that_reads_back_as_itself(seed):
    grower = Grower([primitive_of(name, 0.2) for name in vocabulary.FAIR_PRIMITIVES], [1, 3])
    steps = [grower.nudge, grower.replace_node, grower.insert, grower.add_term, grower.shrink]
    with seeded_random(seed):
        tree = grower.cross(*random.sample([grower.random_tree(), grower.bent_line()], 2))
        for step in random.choices(steps, k=4):
            tree = step(tree)
    function = expression_of(tree)
    assert Activation.parse(function.formula) == function
    np.testing.assert_allclose(expression_of(tree_of(function))(X), function(X), 1e-9, 1e-9)


def test_constants_are_weights_and_cost_no_node():
    tree = tree_of(Activation.parse("0.21cos(7x) - x^3"))
    assert [node.weight for node in tree] == [1, 0.21, 7, -1, 1]
    assert {expression_of(smaller).formula for smaller in shrunk(tree)} == {
        *("0.21*cos(7*x)", "-1*x^3", "1.5*x + -1*x^3", "0.21*cos(7*x) + -1*x")
    }


@given(st.sampled_from(list(LADDERS.values())), st.integers(1, 12))
def test_a_ladder_leads_back_down_the_way_it_went_up(ladder, rungs):
    assert ladder.climb(ladder.climb(ladder.floor, rungs), -rungs) == ladder.floor


def made_up_race(monkeypatch, quality, **options):
    """Arms whose candidates score `quality(candidate)` and a little noise."""

    def fitness(self, trials, *_):
        noise = [np.random.default_rng(t.seed).normal(0, 0.001) for t in trials]
        return np.array([quality(trial.candidate) for trial in trials]) + noise

    monkeypatch.setattr(Evaluator, "fitness", fitness)
    parameters = ActivationSearch(protocol="fair", **SMALL | {"generations": 6} | options)
    study = Study(parameters, Workers(1), Dataset.from_arrays(ROWS, NOISE), stored=False)
    arms = contest.arms_of(study, 1, vocabulary.STANDARD)
    race.run(arms)
    race.finish(arms)
    return arms


def test_every_arm_reaches_settings_far_beyond_those_it_started_with(monkeypatch):
    def quality(candidate):
        rate, l2, _ = candidate.tuning
        return -abs(np.log10(rate / 5.6)) - abs(np.log10((l2 + 1e-9) / 32))

    arms = made_up_race(monkeypatch, quality)
    assert {arm.leader.tuning[:2] for arm in arms} == {(5.6, 32)}
    searched = [arm.generations[-1]["steps"] for arm in arms[:2]]
    assert searched[0] <= searched[1] < 1.2 * searched[0]


def test_a_setting_that_was_given_stays(monkeypatch):
    arms = made_up_race(monkeypatch, lambda c: c.tuning.learning_rate, learning_rate=0.02, l2=0)
    assert {c.tuning[:2] for arm in arms for c in arm.finalists} == {(0.02, 0)}


def test_constants_evolve_from_a_seed_and_idle_parts_go(monkeypatch):
    def quality(candidate):
        return -np.abs(candidate.activation(X) - 0.3 * np.sin(X)).mean()

    options = {"seed_formulas": ["sin(x) + 1e-9tanh(x)"], "primitives": ["sin"], "generations": 12}
    evolved = made_up_race(monkeypatch, quality, **options)[0]
    assert quality(evolved.leader) > -0.02 and len(tree_of(evolved.leader.activation)) <= 3


def test_a_shape_to_which_no_slope_leads_is_found(monkeypatch):
    def quality(candidate):
        return -min(np.abs(candidate.activation(X) - X + np.sin(X + 0.5)).mean(), 0.3)

    options = {"primitives": ["sin", "tanh", "add"], "population": 48, "generations": 12}
    assert quality(made_up_race(monkeypatch, quality, **options)[0].leader) > -0.15


@pytest.mark.parametrize(
    "limit", [{"primitives": ["sin", "mul"]}, {"primitives": ["sin", "add"], "max_depth": 2}]
)
def test_new_functions_keep_to_the_users_limits(monkeypatch, limit):
    breeder = made_up_race(monkeypatch, lambda _: 0, generations=1, **limit)[0].breeder
    with seeded_random(0):
        trees = [tree_of(breeder.random_candidate().activation) for _ in range(100)]
    assert max(gp.PrimitiveTree(tree).height for tree in trees) == 2
    assert {n.op for tree in trees for n in tree if n.arity == 2} <= {*limit["primitives"]}


@pytest.fixture(scope="module")
def waves():
    return Dataset.from_arrays(ROWS, np.sin(9 * ROWS[:, 0]) + 0.1 * NOISE)


@pytest.fixture(scope="module")
def found(waves):
    official = replace(waves, test_rows=np.arange(300, 450))
    return official, evolve(official, **SMALL, seed_formulas=["sin(4x)"])


def test_a_function_that_suits_the_data_is_recommended_with_its_gain(found):
    summary = found[1].summary.set_index("method")
    best = summary.loc["evolved"]
    assert best.recommended and best.gain_low > 0 and best.r2 > 0.9
    assert found[1].answer.startswith(f"Use {best.formula} (")
    assert f"{best.gain:+.3f} [{best.gain_low:+.3f}, {best.gain_high:+.3f}]" in found[1].answer
    assert f"activation gave {-summary.gain['default ReLU']:+.3f} [" in found[1].answer
    assert found[1].tables["test_rows"].row.tolist() == list(range(300, 450))


def test_the_log_has_every_training_and_fresh_seeds_for_survivors(found):
    log = found[1].candidates
    assert set(log.stage) == {"short", "full", "reranking", "deciding", "test"}
    assert log.groupby("generation").seed.agg(set).map(len).tolist() == [1, 1, 1]
    assert log.groupby("stage").seed.nunique()["full"] == 3
    short, full = (log.query("generation == 2 and stage == @s") for s in ("short", "full"))
    assert short.epochs.max() < full.epochs.min() and len(full) < len(short)
    assert set(log.query("scored_on == 'test'").stage) == {"test"}


def test_test_rows_change_neither_the_search_nor_the_recommendation(found):
    data, first = found
    target = np.r_[data.target[:300], -data.target[300:]]
    second = evolve(replace(data, target=target), **SMALL, seed_formulas=["sin(4x)"])
    before, after = (each.candidates.query("stage != 'test'") for each in (first, second))
    pd.testing.assert_frame_equal(before, after)
    assert first.summary.recommended.equals(second.summary.recommended)
    assert "it beat" in first.answer and "it beat" not in second.answer


def test_a_straight_line_needs_no_network():
    found = evolve((ROWS, ROWS @ [2, -1] + 0.5 * NOISE), **SMALL)
    assert found.answer.startswith("A linear model")
    assert "'layers': []" in found.files["winner.py"]


def test_a_target_among_the_features_needs_no_network():
    found = evolve((np.c_[ROWS, NOISE], NOISE), **SMALL, seed_formulas=["x"])
    assert found.answer.startswith("A linear model")


@pytest.mark.parametrize(
    ("developing", "testing", "warning"),
    [
        (0.95, 0.95, ""),
        (0.5, 0.95, "in 2 of 10 development splits the"),
        (0.95, -0.2, "in 1 of 5 test runs the"),
    ],
)
def test_trainings_that_fail_now_and_then_are_named(developing, testing, warning):
    scores = {"evolved": [0.97] * 8 + [developing] * 2, "constant": [0] * 10}
    deciding = pd.DataFrame(scores).melt(var_name="method", value_name="fitness")
    finals = pd.DataFrame({"method": "evolved", "r2": [0.96] * 4 + [testing]})
    study = SimpleNamespace(error=lambda r2: 1 - r2, metric="r2")
    said = advice._steadiness(study, deciding, finals, SimpleNamespace(method="evolved"))
    assert warning in said
    assert ("median test run scored 0.96" in said) == bool(warning) == bool(said)


def test_pure_noise_gives_no_win():
    assert evolve((ROWS, NOISE), **SMALL).answer.startswith("Use no network")


@pytest.mark.slow
def test_at_the_default_size_at_most_one_run_in_twenty_finds_a_win_in_noise():
    answers = []
    for seed in range(20):
        rng, rows = np.random.default_rng(seed), [150, 400, 1000, 2500][seed % 4]
        classes = seed % 3
        target = rng.integers(classes + 1, size=rows) if classes else rng.normal(size=rows)
        answers.append(evolve((rng.normal(size=(rows, 2 + seed)), target), seed=seed).answer)
        print(seed, answers[-1])
    assert sum(not answer.startswith("Use no network") for answer in answers) <= 1


def test_the_interval_covers_the_truth_whichever_source_of_error_dominates():
    rng, blocks = np.random.default_rng(0), np.arange(200) % 20
    for of_rows, of_seeds in ((1, 0.01), (0.01, 1)):
        covered = []
        for _ in range(300):
            losses = rng.normal(0, of_rows, (2, 1, 200)) + rng.normal(0, of_seeds, (2, 5, 1))
            scores = np.stack([losses[..., blocks != b].mean(-1) for b in range(-1, 20)], -1)
            estimate = crossed_interval(*scores)
            covered.append(estimate.low < 0 < estimate.high)
        assert 0.92 < np.mean(covered) < 0.99


def test_a_typed_formula_that_gets_no_test_is_named():
    sizes = {name: x for name, x in SMALL.items() if name != "learned_scales"}
    typed = ["relu", "log(x)", "x", "2x - x"]
    found = evolve((ROWS, NOISE), **sizes, candidates=typed)
    assert "log(x) (it diverged)" in found.answer
    assert "x (equal to another)" in found.answer
    assert "relu(x)" in set(found.summary.method)
