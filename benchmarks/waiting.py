"""What a reader waits for on the first day: each command, with nothing cached or compiled."""

import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import pandas as pd
import psutil

from benchmarks.timing import Row

ROOT = Path(__file__).parents[1]
GOAL = "our goal"


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        clone = Path(name, "evobook")
        subprocess.run(["git", "clone", "--quiet", ROOT, clone], check=True)
        yield _waited(clone, "`make book` on a fresh clone, installing included", "make book", 200)
        yield _waited(clone, "`make read` after that", "make read")
        table = pd.read_csv(ROOT / "data/tables/electricity.csv.xz")
        search = ".venv/bin/evobook run activation_search -p dataset own.csv -p target "
        search += table.columns[-1]
        for count, goal in [(4000, 180), (40_000, 1800)]:
            table.sample(count, random_state=0).to_csv(clone / "own.csv", index=False)
            work = f"The default search for an activation, on {count:,} rows of `electricity`"
            yield _waited(clone, work, f"{search} --name rows{count}", goal)


def _waited(folder: Path, work: str, command: str, goal: float | None = None) -> Row:
    with tempfile.TemporaryDirectory() as cache:
        empty = {"EVOBOOK_CACHE": cache, "NUMBA_CACHE_DIR": cache}
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(
            command.split(), cwd=folder, env=os.environ | empty, stdout=subprocess.DEVNULL
        )
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.5)
        seconds = time.perf_counter() - start
    if process.returncode:
        raise RuntimeError(f"{command} failed.")
    against = (GOAL, [goal], 1) if goal else ()
    return Row(f"{work} ({peak / 1e9:.1f} GB)", "call", [seconds], *against)
