"""Ctrl-C, SIGTERM and SIGKILL at random moments lose no work and leave no process."""

import itertools
import random
import signal
import subprocess
import time

import pytest

from helpers.runs import RunFolder

SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGKILL)


def interrupt(terminal, command, kills, latest):
    """Start `command` again and again, and return how often a signal found it still at work."""
    chance, hits = random.Random(0), 0
    for number in itertools.islice(itertools.cycle(SIGNALS), kills):
        with terminal.start("evobook", *command) as process:
            first_line = process.stdout.readline()
            try:
                process.wait(chance.uniform(0, latest))
            except subprocess.TimeoutExpired:
                process.send_signal(number)
                hits += 1
            output = first_line + process.communicate()[0]
        assert "Traceback" not in output
        assert "Error" not in output
        assert terminal.survivors() == []
        assert all(map(RunFolder.if_present, terminal.folder.glob("results/*/[!.]*")))
    return hits


def test_a_toy_run_resumes(toy):
    command = ["run", "squares", "--name", "killed", "-p", "workers", "2"]
    command += ["-p", "jobs", "100", "-p", "pause", "0.1"]
    assert interrupt(toy, command, kills=6, latest=4) >= 3
    toy.evobook(*command)
    assert [path.name for path in (toy.folder / "results/runs").iterdir()] == ["killed"]
    squares = RunFolder(toy.folder / "results/runs/killed").table("squares")
    assert squares["square"].tolist() == [n * n for n in range(100)]


@pytest.mark.slow
@pytest.mark.parametrize("experiment", ["activation_german_credit", "nn_weights", "four_peaks"])
def test_a_real_run_resumes_to_the_same_results(
    experiment, terminal_in, tmp_path, assert_same_results
):
    whole = terminal_in(tmp_path, EVOBOOK_CACHE=tmp_path / "cache of the whole run")
    killed = terminal_in(tmp_path, EVOBOOK_CACHE=tmp_path / "cache of the killed run")
    command = ["run", experiment, "-p", "workers", "2", "--name"]
    start = time.monotonic()
    whole.evobook(*command, "whole")
    duration = time.monotonic() - start
    assert interrupt(killed, [*command, "killed", "--force"], kills=9, latest=duration / 2) >= 7
    killed.evobook(*command, "killed")

    expected, found = (RunFolder(tmp_path / "results/runs" / name) for name in ("whole", "killed"))
    assert_same_results(expected, found)
