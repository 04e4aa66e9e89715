"""Ctrl-C, SIGTERM and SIGKILL at random moments lose no work and leave no process."""

import itertools
import random
import signal
import subprocess
import time
from pathlib import Path

import pytest

from helpers.runs import RunFolder

SIGNALS = (signal.SIGKILL, signal.SIGINT, signal.SIGTERM)


def cached_bytes(terminal):
    cache = Path(terminal.environment["EVOBOOK_CACHE"])
    return sum(file.stat().st_size for file in cache.glob("*.sqlite"))


def heed_ctrl_c():
    """A shell's background jobs, which these tests may be, inherit an ignored SIGINT."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def interrupt(terminal, command, moments):
    """Start `command` for each moment, and return how often a signal found it still at work.

    A moment is a size that the cache has reached, and then a number of seconds.
    """
    hits = 0
    for number, (size, seconds) in zip(itertools.cycle(SIGNALS), moments):
        with terminal.start("evobook", *command, preexec_fn=heed_ctrl_c) as process:
            first_line = process.stdout.readline()
            while cached_bytes(terminal) < size and process.poll() is None:
                time.sleep(0.02)
            try:
                process.wait(seconds)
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
    chance = random.Random(0)
    moments = [(size, chance.random()) for size in (0, 0, 0, 1, 1, 1)]
    assert interrupt(toy, command, moments) >= 4
    toy.evobook(*command)
    assert [path.name for path in (toy.folder / "results/runs").iterdir()] == ["killed"]
    squares = RunFolder(toy.folder / "results/runs/killed").table("squares")
    assert squares["square"].tolist() == [n * n for n in range(100)]


def test_an_interrupt_that_lands_in_a_finalizer_still_stops_the_command(toy):
    script = """
import signal, time, weakref
from helpers.cli import main

@main.command()
def wait():
    weakref.finalize(set(), signal.raise_signal, signal.SIGTERM)
    time.sleep(60)

main(["wait"])
"""
    output = toy.run("python", "-c", script, succeeds=False)
    assert output.strip().startswith("Interrupted.")


def test_killing_plain_papermill_leaves_no_process_and_no_run(toy):
    values = ["-p", "workers", "2", "-p", "jobs", "1000", "-p", "pause", "0.1"]
    with toy.start("papermill", "notebooks/toy.ipynb", "out.ipynb", *values) as papermill:
        while not cached_bytes(toy):
            assert papermill.poll() is None
            time.sleep(0.1)
        papermill.kill()
    assert toy.survivors() == []
    assert not (toy.folder / "results").exists()


@pytest.mark.parametrize(
    ("experiment", "kills"),
    [
        pytest.param(
            ["four_peaks", "-p", "size", "60", "-p", "protocol", "fair", "-p", "engine_seeds", "0"],
            1,
            marks=pytest.mark.slow,
        ),
        *(
            pytest.param([name], 9, marks=pytest.mark.slow)
            for name in ("activation_german_credit", "nn_weights", "four_peaks")
        ),
    ],
)
def test_a_real_run_resumes_to_the_same_results(
    experiment, kills, terminal_in, tmp_path, assert_same_results
):
    whole = terminal_in(tmp_path, EVOBOOK_CACHE=tmp_path / "cache of the whole run")
    killed = terminal_in(tmp_path, EVOBOOK_CACHE=tmp_path / "cache of the killed run")
    command = ["run", *experiment, "-p", "workers", "2", "--name"]
    whole.evobook(*command, "whole")
    chance = random.Random(experiment[0])
    shares = [(part + chance.uniform(0.2, 0.8)) / kills for part in range(kills)]
    moments = [(share * cached_bytes(whole), chance.uniform(0, 0.2)) for share in shares]
    hits = interrupt(killed, [*command, "killed"], moments)
    print(f"{hits} kills")
    assert hits >= 0.75 * kills
    killed.evobook(*command, "killed")

    expected, found = (RunFolder(tmp_path / "results/runs" / name) for name in ("whole", "killed"))
    assert_same_results(expected, found)
