"""Settings and fixtures that every test shares."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

TOY = Path(__file__).parent / "runs" / "toy"


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Keep the tests out of the user's cache. Parallel test processes share compiled programs."""
    cache = tmp_path_factory.mktemp("cache")
    os.environ["EVOBOOK_CACHE"] = str(cache)
    if "PYTEST_XDIST_WORKER" in os.environ:
        (shared := tmp_path_factory.getbasetemp().parent / "jax").mkdir(exist_ok=True)
        (cache / "jax").symlink_to(shared)


class Terminal:
    """A user's terminal, in `folder`, with this Python's environment active."""

    def __init__(self, folder, **variables):
        self.folder = folder
        self.environment = {
            **os.environ,
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "TEST_TERMINAL": str(folder),
            **{name: str(value) for name, value in variables.items()},
        }
        self.environment.pop("EVOBOOK_PROJECT", None)

    def start(self, *command, **options):
        return subprocess.Popen(
            [str(word) for word in command],
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            **options,
        )

    def run(self, *command, succeeds=True, **options):
        """Return all that a command prints, once it has ended as expected."""
        process = self.start(*command, **options)
        output = process.communicate()[0]
        assert (process.returncode == 0) == succeeds, output
        return output

    def evobook(self, *arguments):
        return self.run("evobook", *arguments)

    def refusal(self, *arguments, **options):
        output = self.run("evobook", *arguments, succeeds=False, **options)
        assert "Traceback" not in output
        assert "Error: " in output
        return output

    def survivors(self):
        """Return the processes started from here that are still alive after a generous wait."""
        for _ in range(200):
            alive = [
                process
                for process in psutil.process_iter(["environ"])
                if (process.info["environ"] or {}).get("TEST_TERMINAL") == str(self.folder)
            ]
            if not alive:
                break
            time.sleep(0.1)
        return alive


@pytest.fixture(scope="session")
def terminal_in():
    return Terminal


@pytest.fixture(scope="session")
def toy_in():
    """Return a function that lays out the toy study in a folder, and opens a terminal there."""

    def lay_out(folder):
        shutil.copytree(TOY, folder, dirs_exist_ok=True)
        return Terminal(folder, PYTHONPATH=folder, EVOBOOK_CACHE=folder / ".cache")

    return lay_out


@pytest.fixture
def toy(toy_in, tmp_path):
    return toy_in(tmp_path / "my {toy} étude")


@pytest.fixture
def toy_study(monkeypatch):
    """The toy study's module, which workers can import too."""
    monkeypatch.syspath_prepend(TOY)
    import toy_study

    return toy_study


class Cluster:
    """A real Dask scheduler and workers on loopback, with a folder and a cache of their own."""

    def __init__(self, folder):
        import distributed

        self.terminal = Terminal(folder, PYTHONPATH=TOY, EVOBOOK_CACHE=folder / "cache")
        self.processes = []
        self._start("scheduler", "--port", "0", "--scheduler-file", "scheduler.json")
        self.client = distributed.Client(
            scheduler_file=folder / "scheduler.json", timeout=120, set_as_default=False
        )
        self.address = self.client.scheduler.address
        self.grow_to(1)

    def _start(self, *arguments):
        private = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = ["env", "DASK_LOGGING__DISTRIBUTED=critical", "dask", *arguments, *private]
        self.processes.append(self.terminal.start(*command))

    def grow_to(self, count):
        for _ in range(count - len(self.client.nthreads())):
            nanny = "--nanny" if len(self.processes) == 1 else "--no-nanny"
            self._start("worker", self.address, "--nthreads", "2", nanny)
        self.client.wait_for_workers(count, timeout=120)

    def deliveries(self):
        time.sleep(0.1)
        names = self.client.run_on_scheduler(
            lambda dask_scheduler: [*dask_scheduler.worker_plugins]
        )
        return [name for name in names if name.startswith("evobook")]

    def stop(self):
        self.client.close()
        for process in self.processes:
            process.kill()
            process.communicate()
        assert self.terminal.survivors() == []


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    cluster = Cluster(tmp_path_factory.mktemp("cluster"))
    yield cluster
    cluster.stop()


@pytest.fixture(scope="session")
def assert_same_results():
    """Return a check that two runs have the same tables, timings apart."""
    import pandas as pd

    def check(expected, found):
        assert expected.tables == found.tables
        pairs = [(expected.table(name), found.table(name)) for name in expected.tables]
        for pair in [*pairs, (expected.summary, found.summary)]:
            untimed = [table.filter(regex="(?<!_seconds)$") for table in pair]
            pd.testing.assert_frame_equal(*untimed, check_exact=True)

    return check
