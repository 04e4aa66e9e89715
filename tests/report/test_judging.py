"""The rules that turn cells into verdicts."""

import math
from dataclasses import replace
from itertools import product

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import plots
from helpers.plots.theme import as_svg
from helpers.report.judging import (
    Cell,
    Claim,
    Factor,
    Part,
    Verdict,
    above,
    around,
    factors_of,
    figures,
    loosely,
    wording,
)
from helpers.statistics import Estimate

HOLDS, DEPENDS, UNDECIDED, FAILS = Verdict
SIZE = Factor("size", "the size", "", {1: "small", 2: "large"})
TINT = Factor("tint", "the tint", "", {"r": "red", "b": "blue"})
CELLS = {
    "+": Cell(Estimate(2, 1, 3)),
    "-": Cell(Estimate(-2, -3, -1)),
    "?": Cell(Estimate(0, -1, 1)),
    "x": Cell(Estimate(2, 1, 3), obstacle="broken"),
    "c": Cell(Estimate(-2, -3, -1), caveat="small"),
    "C": Cell(Estimate(2, 1, 3), caveat="small"),
}


def part(marks, reference=(1, "r"), says="it rises", **changes):
    """Four cells, in the order small red, small blue, large red, large blue. A space is not run."""
    settings = zip(product(SIZE.values, TINT.values), marks, strict=True)
    cells = {setting: CELLS[mark] for setting, mark in settings if mark != " "}
    return Part(says, "Rise", above(0), (SIZE, TINT), cells, reference=reference, **changes)


def claim(*parts, needs="all"):
    return Claim("X1", "It rises.", "A figure.", "A rule.", parts, needs)


@pytest.mark.parametrize(
    "allowed, estimate, expected",
    [
        (above(0), Estimate(1, 0.1, 2), HOLDS),
        (above(0), Estimate(1, 0, 2), UNDECIDED),
        (above(0), Estimate(-1, -2, 0), FAILS),
        (above(0), Estimate(5), UNDECIDED),
        (above(0), Estimate(math.nan), UNDECIDED),
        (around(0.9, 0.02), Estimate(0.89, 0.885, 0.895), HOLDS),
        (around(0.9, 0.02), Estimate(0.88, 0.87, 0.89), UNDECIDED),
        (around(0.9, 0.02), Estimate(0.95, 0.93, 0.97), FAILS),
        (loosely(0.1), Estimate(1 / 8, 0.11, 0.14), HOLDS),
        (loosely(100), Estimate(30, 20, 45), FAILS),
    ],
)
def test_an_interval_is_judged_whole(allowed, estimate, expected):
    assert allowed.judge(estimate) == expected


@pytest.mark.parametrize(
    "marks, expected",
    [
        ("++++", HOLDS),
        ("+?x ", HOLDS),
        ("Cccc", HOLDS),
        ("?+++", UNDECIDED),
        ("x+++", UNDECIDED),
        ("+++-", DEPENDS),
        ("-  +", DEPENDS),
        ("----", FAILS),
        ("---?", UNDECIDED),
        ("--- ", UNDECIDED),
        ("---c", UNDECIDED),
        ("---x", UNDECIDED),
        ("    ", UNDECIDED),
    ],
)
def test_a_parts_verdict(marks, expected):
    assert part(marks).verdict == expected


def test_without_a_reference_every_cell_must_hold():
    assert [part(marks, None).verdict for marks in ("++++", "+++?")] == [HOLDS, UNDECIDED]


@given(st.text("+-?xcC ", min_size=4, max_size=4))
def test_only_a_failure_in_every_cell_rejects_a_part(marks):
    assert (part(marks).verdict == FAILS) == (marks == "----")


@pytest.mark.parametrize(
    "marks, named",
    [("++--", [SIZE]), ("+-+-", [TINT]), ("+?-?", [SIZE]), ("+??-", [SIZE, TINT]), ("++++", [])],
)
def test_the_setting_that_matters_is_named(marks, named):
    assert part(marks).turns_on == named


@pytest.mark.parametrize(
    "marks, of_all, of_any",
    [
        (["++++", "++++"], HOLDS, HOLDS),
        (["++++", "----"], FAILS, HOLDS),
        (["++--", "????"], DEPENDS, DEPENDS),
        (["????", "----"], FAILS, UNDECIDED),
        (["++++", "????"], UNDECIDED, HOLDS),
        (["----", "----"], FAILS, FAILS),
        ([], UNDECIDED, UNDECIDED),
    ],
)
def test_parts_make_a_claim(marks, of_all, of_any):
    parts = [part(each) for each in marks]
    assert [claim(*parts, needs=needs).verdict for needs in ("all", "any")] == [of_all, of_any]


def test_a_doubtful_part_decides_nothing():
    assert claim(part("++++"), part("----", decides=False)).verdict == HOLDS
    assert claim(part("----"), part("++++", decides=False), needs="any").verdict == FAILS


@pytest.mark.parametrize(
    "marks, sentence",
    [
        ("++++", "We confirm that it rises, and that it shines."),
        ("-++-", "Whether it rises depends on the size and the tint; we confirm that it shines."),
        (
            "++--",
            "Whether it rises depends on the size (yes, with the settings nearest to the study's); "
            "we confirm that it shines.",
        ),
        ("????", "Our runs cannot tell whether it rises; we confirm that it shines."),
        (
            "---?",
            "Our runs cannot tell whether it rises (no under 3 of 4 settings); "
            "we confirm that it shines.",
        ),
        (
            "----",
            "Under none of the settings that we try do we find that it rises; "
            "we confirm that it shines.",
        ),
    ],
)
def test_the_sentence_follows_the_verdict(marks, sentence):
    assert wording.sentence(claim(part(marks), part("++++", says="it shines"))) == sentence


def test_a_confirmation_in_the_reference_cell_alone_says_so():
    some = part("+???")
    text = wording.sentence(claim(replace(some, reference=next(iter(some.cells)))))
    assert text == "With the settings nearest to the study's, we confirm that it rises."


def test_the_sentence_leaves_out_no_part():
    parts = part("---?", says="it sinks"), part("-++-"), part("++++", says="it shines")
    assert wording.sentence(claim(*parts)) == (
        "Whether it rises depends on the size and the tint; we confirm that it shines; "
        "our runs cannot tell whether it sinks (no under 3 of 4 settings)."
    )


def test_the_tally_counts_each_verdict():
    claims = [claim(part(marks)) for marks in ("++++", "++++", "++--", "????")]
    assert wording.tally(claims) == (
        "Of 4 claims, 2 hold, 1 depends on an unknown setting and 1 has too little evidence. "
        "None has been shown to fail."
    )


def test_every_cell_is_shown_with_the_reason_that_it_does_not_count():
    judged = claim(part("+cx "))
    assert list(wording.every_cell(judged)["True there?"]) == [
        *("yes", "no, but not counted (small)", "no verdict (broken)", "not run")
    ]
    [forest] = figures.by_setting(judged)
    labels = [tick.get_text() for tick in forest.get_yticklabels()]
    assert labels == ["small, red", "small, blue", "large, red"]
    glance = figures.at_a_glance([judged])
    marks = {line.get_label(): list(line.get_xdata()) for line in glance.lines}
    assert marks == {
        "true": [0],
        "false": [],
        "cannot tell": [1, 2],
        "not run": [3],
        "reference": [0],
    }
    assert all(b"<svg" in as_svg(drawn) for drawn in (forest, glance))


def test_a_factor_must_be_registered_for_its_claim():
    with pytest.raises(ValueError, match=r"does not list \['pooling'\] for A1"):
        factors_of("A1", "pooling")


def test_a_clear_gain_stays_in_view_however_large():
    rows = [(f"m{n}", 0, -0.01, 0.01) for n in range(6)] + [("win", 0.4, 0.35, 0.45)]
    table = pd.DataFrame(rows, columns=["method", "gain", "gain_low", "gain_high"])
    assert plots.gains(table).get_xlim()[1] > 0.4


def test_one_wide_interval_does_not_flatten_the_others():
    rows = [(f"m{n}", 0.004 * n, 0.004 * n - 0.01, 0.004 * n + 0.01) for n in range(6)]
    table = pd.DataFrame(
        [*rows, ("wild", -0.2, -0.5, 0.1)], columns=["method", "gain", "gain_low", "gain_high"]
    )
    axes = plots.gains(table)
    assert axes.get_xlim() == pytest.approx((-0.01, 0.03), abs=0.005)
    assert [text.get_text().strip() for text in axes.texts] == ["-0.2, off the scale"]
