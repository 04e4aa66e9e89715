"""The harness's arithmetic and its table, on a made-up clock."""

import importlib
from pathlib import Path

import pytest


@pytest.fixture
def benchmarks(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2])
    return lambda name: importlib.import_module(f"benchmarks.{name}")


def test_a_row_has_medians_spreads_and_a_verdict(benchmarks):
    ticks = iter([0, 1, 1, 31, 31, 33, 33, 53, 53, 57, 57, 67])
    row = benchmarks("timing").compare(
        "Work",
        "step",
        lambda: 1000,
        "peer",
        lambda: 10,
        target=2000,
        repeats=3,
        clock=ticks.__next__,
    )
    assert str(row) == (
        "| Work | step | 2.00 ms (1.00 to 4.00) | peer | 2.00 s (1.00 to 3.00) "
        "| 1,000x |  | 2000x, **missed** |"
    )


def test_a_target_must_be_met_with_avx2_too(benchmarks):
    row = benchmarks("timing").Row
    wide, narrow = (row("Work", "step", [ours], "peer", [6], target=4) for ours in (1, 2))
    assert not wide.missed
    wide.with_avx2 = narrow
    assert str(wide).endswith("| 6.00x | 3.00x | 4x, **missed** |")


def test_a_table_replaces_only_its_own_section(benchmarks):
    with_table = benchmarks("__main__").with_table
    page = with_table(with_table("# Title\n", "one", "old"), "two", "other")
    assert with_table(page, "one", "new") == page.replace("old", "new")


def test_the_peers_evaluations_are_counted(benchmarks):
    optimizers = benchmarks("optimizers")
    peer = optimizers.peer_problem(optimizers.ours.FlipFlop(30))
    peer.fitness_fn.calls = 0
    peer.random_pop(50)
    assert peer.fitness_fn.calls == 50
