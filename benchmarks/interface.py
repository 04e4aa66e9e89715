"""What a user waits for around the computing: commands, the book, the cache and workers."""

import itertools
import operator
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

import joblib

from benchmarks.timing import Row, Work, compare
from helpers.runs import Cache, RunFolder, Workers

EVOBOOK = Path(sys.executable).with_name("evobook")


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name, mock.patch.dict(os.environ, EVOBOOK_CACHE=name):
        yield from _cache(Path(name))
        yield _job_overhead()
        yield from _commands(Path(name))
        yield _two_workers(Path(name), "activation_german_credit")
        yield _two_workers(Path(name), "four_peaks")


def _command(folder: Path, *arguments: str, status: int = 0) -> Work:
    def work() -> int:
        done = subprocess.run([EVOBOOK, *arguments], cwd=folder, capture_output=True, text=True)
        if done.returncode != status:
            raise RuntimeError(done.stderr)
        return 1

    return work


def _commands(folder: Path) -> Iterator[Row]:
    _command(folder, "init", "copy")()
    copy = folder / "copy"
    yield compare("`evobook --help`", "call", _command(copy, "--help"))
    yield compare("A refusal", "call", _command(copy, "run", "tsp", "-p", "sead", "1", status=1))
    build = _command(copy, "build", "--profile", "smoke")
    yield compare("`evobook build`, nothing changed", "call", build)

    def after_an_edit() -> float:
        with (copy / "book/appendix/run-times.md").open("a") as page:
            page.write("\nAn edit.\n")
        return build()

    def from_nothing() -> float:
        _command(copy, "clean")()
        return _command(copy, "read")()

    yield compare("`evobook build`, prose edited", "call", after_an_edit, repeats=3, warm_up=False)
    yield compare("`evobook read`, from nothing", "call", from_nothing, repeats=1, warm_up=False)


def _cache(folder: Path) -> Iterator[Row]:
    cache, memory = Cache("benchmark"), joblib.Memory(folder / "joblib", verbose=0)
    remembered = memory.cache(_score)
    batch = 500
    our_starts, their_starts = itertools.count(0, batch), itertools.count(0, batch)

    def ours(start: int) -> int:
        return len(Workers(1).map(_score, range(start, start + batch), cache=cache))

    def theirs(start: int) -> int:
        return len([remembered(None, job) for job in range(start, start + batch)])

    peer = "joblib.Memory"
    storing = (lambda: ours(next(our_starts)), peer, lambda: theirs(next(their_starts)))
    yield compare("Cache, storing", "result", *storing, warm_up=False)
    yield compare("Cache, replaying", "result", lambda: ours(0), peer, lambda: theirs(0))


def _score(shared: None, job: int) -> dict[str, float]:
    return {"fitness": job / 7, "loss": job / 3}


def _job_overhead() -> Row:
    with Workers(2) as workers:
        return compare("An empty job", "job", lambda: len(workers.map(operator.mul, range(999), 2)))


def _two_workers(folder: Path, experiment: str) -> Row:
    """Whole runs at the quick profile. The compiled code is cached, and no evaluation is."""
    row = Row(f"`{experiment}`, two workers", "run", [], "one worker", [], target=1.8)
    for workers, times in [("2", []), ("2", row.ours), ("1", row.theirs)]:  # the first compiles
        for evaluations in folder.glob("*.sqlite"):
            evaluations.unlink()
        _command(folder, "run", experiment, "-p", "workers", workers, "--force")()
        times.append(RunFolder(folder / "results/quick" / experiment).info["duration_seconds"])
    return row
