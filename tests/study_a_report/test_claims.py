"""Claims A1 to A7, on made-up runs whose right answers are known."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from helpers.activations import checks, paper
from helpers.report import ShownRun
from helpers.report.judging import Verdict, factors_of, wording
from helpers.report.judging.factors import settings_of
from helpers.report.study_a import claims, reported
from helpers.report.study_a.evidence import Evidence
from helpers.report.study_a.search_claims import excess_distance
from helpers.report.study_a.source import SETUPS

HOLDS, DEPENDS, UNDECIDED, FAILS = Verdict
SHAPES = {
    "rising": (True, False, False),
    "relu-like": (True, True, True),
    "valley": (False, True, False),
}
ALLELES = {
    "tree_crossover": ["leaf_biased", "subtree"],
    "tree_mutation": ["shrink", "insert"],
    "chromosome_crossover": ["uniform", "one_point"],
}

NO_RUN = ShownRun("", None)


def absent(dataset):
    return Evidence(dataset, ShownRun(f"activation_{dataset}", None), NO_RUN, NO_RUN)


def made_up(
    dataset,
    gain=lambda method, cell: 0.0,
    relu_off=0.0,
    shapes=("rising",),
    initializer="he_normal",
    share=0.4,
    seed_noise=0.1,
    short_noise=0.01,
    constant=False,
    searches=8,
    **sizes,
):
    """A sweep at the paper's scale in every cell, whose reference is the first."""
    random, names = np.random.default_rng(0), absent(dataset).search_factors
    cells = pd.DataFrame(settings_of(factors_of(SETUPS[dataset].claim, *names)), columns=names)
    networks = cells[absent(dataset).network_factors].drop_duplicates()
    repeats = pd.DataFrame({"protocol": "original", "search": range(1, searches + 1), "run": 1})
    baseline = dict(zip(paper.REPORTED_METRICS, paper.TABLES[dataset][-1].means, strict=False))

    def runs(where, methods, **columns):
        table = where.merge(pd.DataFrame({"method": methods}), "cross").merge(repeats, "cross")
        leads = [0 if row.method == "ReLU" else gain(row.method, row) for row in table.itertuples()]
        shift = relu_off + np.array(leads) + random.normal(0, 0.001, len(table))
        scores = {metric: value + shift for metric, value in baseline.items()}
        return table.assign(**scores, mcc=0.4, diverged=False).assign(**columns)

    def trees(where, count, noises, **columns):
        table = where.merge(pd.DataFrame({"true": random.random(count)}), "cross")
        noisy = {name: table.true + random.normal(0, s, len(table)) for name, s in noises.items()}
        return table.assign(**noisy, **columns)

    rows = paper.TABLES[dataset]
    found = runs(cells, ["evolved 1"], group="evolved", chosen=True, initializer=initializer)
    found["formula"] = [shapes[search % len(shapes)] for search in found.search]
    found["mcc"] *= not constant
    shares = [
        cells.merge(repeats, "cross").assign(
            gene=gene, allele=allele, arm="evolution", generation=9
        )
        for gene, pair in ALLELES.items()
        for allele in pair
    ]
    own = share + random.normal(0, 0.02, len(shares[0]))
    tables = {
        "cells": cells.assign(reference=cells.index == 0),
        "sweep": runs(networks, [r.method for r in rows if not r.doubtful], group="paper"),
        "finals": runs(networks[:1], [r.method for r in rows], group="paper"),
        "winners": found,
        "functions": pd.DataFrame(
            [(name, *shape) for name, shape in SHAPES.items()],
            columns=["formula", "monotonic", "non_negative", "hard_zero"],
        ),
        "shares": pd.concat(t.assign(share=[own, 1 - own][n % 2]) for n, t in enumerate(shares)),
        "fidelity": trees(cells, 200, dict.fromkeys(checks.CHECKED_SEEDS, seed_noise), search=1),
        "ranks": trees(
            networks, 40, {"short": short_noise} | dict.fromkeys(["full", "again"], 0.01)
        ),
    }
    settings = {"population": 500, "generations": 200, "epochs": 50, "final_epochs": 100}
    settings |= {"search_rows": None, "final_rows": None} | sizes
    info = {"settings": settings, "test_to_train": 0.5 if dataset == "german_credit" else 0}
    folder = SimpleNamespace(
        info=info, parameters=settings, has=tables.__contains__, table=tables.get
    )
    return Evidence(dataset, absent(dataset).main, ShownRun(f"settings_{dataset}", folder), NO_RUN)


def judged(name, *given):
    runs = {dataset: absent(dataset) for dataset in SETUPS} | {own.dataset: own for own in given}
    return claims(name, runs=runs)[0]


def always(gain):
    return lambda method, cell: gain


@pytest.mark.parametrize("name", [f"A{n}" for n in range(1, 8)])
def test_without_runs_there_is_too_little_evidence(name):
    assert judged(name).verdict == UNDECIDED
    assert wording.sentence(judged(name)) == "No run in this copy of the book tests it."


@pytest.mark.parametrize("dataset", SETUPS)
@pytest.mark.parametrize("gain, expected", [(0.02, HOLDS), (-0.02, FAILS)])
def test_a_gain_or_loss_in_every_cell(dataset, gain, expected):
    assert judged(SETUPS[dataset].claim, made_up(dataset, always(gain))).verdict == expected


def test_no_difference_is_too_little_evidence():
    assert judged("A1", made_up("german_credit")).verdict == UNDECIDED


def test_a_gain_that_needs_one_penalty_depends_on_it():
    found = judged("A2", made_up("nsl_kdd", lambda _, cell: 0.02 if cell.l2 == 0.0001 else -0.02))
    assert found.verdict == DEPENDS
    assert "depends on the strength of the weight penalty (yes," in wording.sentence(found)


def test_one_poor_function_does_not_hide_a_good_one():
    found = judged(
        "A3", made_up("cifar10", lambda method, _: 0.02 if method == "paper 3" else -0.1)
    )
    assert [part.verdict for part in found.parts] == [FAILS, FAILS, HOLDS, FAILS]
    assert wording.sentence(found) == "We confirm that the paper's third function beats ReLU."


def test_a_doubtful_reading_decides_nothing():
    found = judged("A2", made_up("nsl_kdd", lambda method, _: 0.05 if "(" in method else -0.02))
    assert found.verdict == FAILS
    assert [part.verdict for part in found.parts if not part.decides] == [HOLDS] * 4


@pytest.mark.parametrize("gain, expected", [(0.02, HOLDS), (-0.02, UNDECIDED)])
@pytest.mark.parametrize("flaw", [{"relu_off": 0.05}, {"population": 100}])
def test_another_baseline_or_a_small_search_confirms_but_cannot_reject(flaw, gain, expected):
    assert judged("A2", made_up("nsl_kdd", always(gain), **flaw)).verdict == expected


@pytest.mark.parametrize("small", [{"final_epochs": 2}, {"final_rows": 300}])
def test_a_token_training_gives_no_verdict_on_the_papers_functions(small):
    found = judged("A3", made_up("cifar10", always(0.02), **small))
    assert [part.verdict for part in found.parts[:3]] == [UNDECIDED] * 3


@pytest.mark.parametrize("broken", [{"seed_noise": 5}, {"constant": True}, {"searches": 2}])
@pytest.mark.parametrize("gain", [0.02, -0.02])
def test_a_search_that_fails_its_checks_gives_no_verdict(broken, gain):
    data = made_up("cifar10", always(gain), shapes=["valley"], **broken)
    assert judged("A3", data).parts[-1].verdict == UNDECIDED
    assert judged("A4", data).parts[-1].verdict == UNDECIDED


@pytest.mark.parametrize("gain, expected", [(0.02, HOLDS), (-0.02, UNDECIDED)])
def test_a_shorter_training_confirms_but_cannot_reject(gain, expected):
    assert judged("A3", made_up("cifar10", always(gain), final_epochs=20)).verdict == expected


@pytest.mark.parametrize("epochs, gain", [(20, 0.02), (60, -0.02)])
def test_longer_runs_after_a_search_replace_the_sweeps_but_never_the_references(epochs, gain):
    data = made_up("cifar10", always(0.02), sweep_epochs=20, final_epochs=30)
    other = made_up("cifar10", always(-0.02), final_epochs=epochs).swept
    folder, runs = other.folder, other.table("sweep")
    folder.has, folder.table = {"finals"}.__contains__, {"finals": runs}.get
    cells = judged("A3", Evidence("cifar10", other, data.swept, NO_RUN)).parts[0].cells.values()
    assert [cell.estimate.value for cell in cells] == pytest.approx([0.02, gain], abs=0.002)


def test_a_loss_that_does_not_count_is_still_told():
    data = made_up("nsl_kdd", lambda _, cell: 0.02 if cell.l2 == 0.0001 else -0.02, relu_off=0.05)
    assert wording.sentence(judged("A2", data)).endswith("a loss under 4 of the 5 other settings.")


def test_one_broken_search_among_sound_ones_rejects_nothing():
    data = made_up("cifar10", always(-0.02), searches=12)
    winners = data.swept.folder.table("winners")
    winners.loc[winners.search == 2, "mcc"] = 0
    assert [(s.obstacle, s.unsound) for s in data.searches.values()] == [("", [2])] * 4
    assert judged("A3", data).parts[-1].verdict == UNDECIDED


def test_a_function_that_often_diverges_is_not_judged_by_its_survivors():
    data = made_up("cifar10", always(0.02))
    finals = data.swept.folder.table("finals")
    lost = (finals.method == "paper 2") & (finals.search <= 2)
    finals.loc[lost, ["accuracy", "diverged"]] = np.nan, True
    assert [part.verdict for part in judged("A3", data).parts] == [HOLDS, UNDECIDED, HOLDS, HOLDS]


def test_the_interval_over_splits_is_nadeau_and_bengios():
    data = made_up("german_credit", always(0.05))
    means = data.swept.table("finals").pivot_table("f1", "search", "method")
    gains = means["paper 1"] - means["ReLU"]
    margin = stats.t.ppf(0.975, 7) * gains.std() * np.sqrt(1 / 8 + 1 / 2)
    part = judged("A1", data).parts[0]
    found = part.cells[part.reference].estimate
    assert (found.value, found.high) == pytest.approx((gains.mean(), gains.mean() + margin))


@pytest.mark.parametrize(
    "photographs, expected",
    [(["valley"], HOLDS), (["rising"], FAILS), (["valley", "rising"], UNDECIDED)],
)
def test_shapes(photographs, expected):
    traffic = made_up("nsl_kdd", shapes=["valley", "relu-like", "rising"])
    runs = made_up("german_credit"), traffic, made_up("cifar10", shapes=photographs)
    assert judged("A4", *runs).verdict == expected


def test_a_shape_that_never_occurred_may_still_be_rare():
    parts = judged("A4", made_up("nsl_kdd")).parts
    assert [part.verdict for part in parts[1:3]] == [UNDECIDED] * 2


def test_initializers_must_beat_chance():
    theirs = [made_up(name, initializer=known.initializers[0]) for name, known in SETUPS.items()]
    assert judged("A5", *theirs).verdict == HOLDS
    assert judged("A5", *theirs[:2], made_up("cifar10")).verdict == UNDECIDED
    assert judged("A5", *theirs[:2], made_up("cifar10", searches=50)).verdict == FAILS


@pytest.mark.parametrize(
    "share, parts", [(0.1, [HOLDS, HOLDS]), (0.7, [FAILS, HOLDS]), (0.4, [UNDECIDED, UNDECIDED])]
)
def test_operators_need_only_differ(share, parts):
    runs = made_up("german_credit"), made_up("nsl_kdd", share=share), made_up("cifar10")
    found = judged("A6", *runs)
    if share == 0.4:
        assert HOLDS not in [part.verdict for part in found.parts]
    else:
        assert ([part.verdict for part in found.parts], found.verdict) == (parts, HOLDS)


def test_the_excess_distance_is_that_between_data_sets_less_that_within():
    first = np.array([0.1, 0.2, 0.6, 0.9])
    shares = pd.DataFrame(np.tile([first, 1 - first], (3, 1)).T, index=["a", "a", "b", "b"])
    assert excess_distance(shares) == pytest.approx(0.6 - 0.2)


@pytest.mark.parametrize(
    "changes, expected",
    [
        ({}, HOLDS),
        ({"short_noise": 1}, FAILS),
        ({"short_noise": 1, "search_rows": 5000}, UNDECIDED),
        ({"epochs": 5}, UNDECIDED),
    ],
)
def test_ranks_are_judged_on_the_two_large_data_sets_alone(changes, expected):
    runs = [made_up(name, **changes) for name in ("nsl_kdd", "cifar10")]
    assert judged("A7", made_up("german_credit", short_noise=9), *runs).verdict == expected


def test_an_agreement_that_is_high_but_unsure_is_said_to_be_so():
    claim = judged("A7", *(made_up(name, short_noise=0.16) for name in ("nsl_kdd", "cifar10")))
    assert claim.verdict == UNDECIDED
    assert wording.sentence(claim).count("where two full trainings have 1.00") == 2


def test_short_training_is_not_blamed_for_the_noise_of_seeds():
    data = made_up("cifar10", short_noise=1)
    ranks = data.swept.folder.table("ranks")
    ranks["again"] = np.random.default_rng(1).random(len(ranks))
    assert judged("A7", data).parts[1].verdict == UNDECIDED


def test_the_margin_of_a_small_test_set_is_its_sampling_error():
    recall = checks.baseline_margins("german_credit").recall
    binomial = stats.binom(236, 0.768).std() / 236
    assert recall == pytest.approx(1.96 * np.hypot(binomial, 0.01422), rel=0.02)


def test_the_reference_never_is_a_cell_that_misses_the_baseline_while_another_repeats_it():
    assert checks.reference_cell([1.1, 0.9], faults=[0, 2]) == 1
    assert checks.reference_cell([1.5, np.nan, 1.2], faults=[0, 0, 2]) == 2


def test_the_table_of_checks_says_which_searches_pass():
    assert reported.search_checks(made_up("cifar10")).Passes.all()
    assert not reported.search_checks(made_up("cifar10", constant=True)).Passes.any()
