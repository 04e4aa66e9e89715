"""A user's function is scored afresh, unless a run of it resumes with nothing changed."""

import os

import numpy as np
import pytest

from helpers.optimization import HillClimbing, sweep
from helpers.optimization.parameters import DiscreteOptimization
from helpers.runs import Run, RunFolder, file_digest

# No sample of states would find the few that the values count for.
RARELY = "return {values} @ x if x.sum() <= 1 else -x.sum()"
SOURCES = {
    "at import": f"V = np.loadtxt('values.txt')\ndef value(x): {RARELY.format(values='V')}",
    "in each call": f"def value(x): {RARELY.format(values='read()')}",
    "once, when first needed": f"import functools\nread = functools.cache(read)\n"
    f"def value(x): {RARELY.format(values='read()')}",
    "in a module beside it": f"import data\ndef value(x): {RARELY.format(values='data.V')}",
    "in a compiled function": "import numba\nV = read()\n"
    "@numba.njit\ndef value(x): return (V * x).sum() if x.sum() <= 1 else -x.sum()",
    "by a library that Python does not hear": "import pyarrow\n"
    "def read(): return np.loadtxt(pyarrow.OSFile('values.txt').read().decode().split())\n"
    f"def value(x): {RARELY.format(values='read()')}",
    "while it writes a log": f"V = read()\ndef value(x):\n"
    f"    with open('log.txt', 'a') as log: print(1, file=log)\n    {RARELY.format(values='V')}",
    "in a class": "class Value:\n    V = read()\n"
    f"    def __call__(self, x): {RARELY.format(values='self.V')}\nvalue = Value()",
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("EVOBOOK_CACHE", str(tmp_path / "cache"))
    np.savetxt("values.txt", np.ones(30))
    (tmp_path / "data.py").write_text("import numpy as np\nV = np.loadtxt('values.txt')\n")
    return tmp_path


def write(folder, source):
    start = "import numpy as np\ndef read(): return np.loadtxt('values.txt')\n"
    (folder / "mine.py").write_text(f"{start}{source}\n")


def interrupted():
    """The first sweep of a run that then never finishes."""
    p = DiscreteOptimization(problem="mine.py:value", size=30, workers=1)
    problem, cache = Run(p).load_own_code(p.make_problem)
    problem.fitness(np.zeros(30, int))  # as the notebook's opening example does
    return sweep(problem, HillClimbing(), 2, 400, cache=cache, workers=1).runs


@pytest.mark.parametrize("source", SOURCES.values(), ids=SOURCES)
def test_a_run_resumes_only_while_what_it_loaded_is_unchanged(folder, source):
    write(folder, source)
    first = interrupted()
    assert list(first["best_fitness"]) == [1, 1]
    assert interrupted().equals(first)  # down to the seconds, so it came from the cache
    np.savetxt("values.txt", np.full(30, 100))
    assert list(interrupted()["best_fitness"]) == [100, 100]


def test_what_another_program_gave_is_never_reused(folder):
    write(folder, "import os\ndef value(x): return x[0] + os.system(':')")
    assert not interrupted()["run_seconds"].equals(interrupted()["run_seconds"])


def test_an_environment_variable_counts_too(folder, monkeypatch):
    write(folder, "import os\ndef value(x): return float(os.environ['SCALE']) * x[0]")
    for scale in (1, 7):
        monkeypatch.setitem(os.environ, "SCALE", str(scale))
        assert list(interrupted()["best_fitness"]) == [scale, scale]


def test_force_reuses_nothing(folder, monkeypatch):
    write(folder, SOURCES["at import"])
    first = interrupted()
    monkeypatch.setenv("EVOBOOK_FORCE", "1")
    assert not interrupted()["run_seconds"].equals(first["run_seconds"])


def test_the_command_scores_a_changed_file_afresh_and_keeps_no_result(folder, terminal_in):
    write(folder, SOURCES["in a module beside it"])
    values = {"problem": "mine.py:value", "size": 30, "algorithms": "hill_climbing", "seeds": 2}
    values |= {"budget": 500, "tuning_levels": 1, "workers": 2}
    pairs = [word for pair in values.items() for word in ("-p", *pair)]
    for scale in (1, 100):
        np.savetxt("values.txt", np.full(30, scale))
        terminal_in(folder).evobook("run", "discrete_optimization", *pairs, "--name", "mine")
        assert set(RunFolder("results/runs/mine").table("runs")["best_fitness"]) == {scale}
        assert not list(folder.glob("cache/*.sqlite"))
        inputs = RunFolder("results/runs/mine").info["inputs"]
        assert inputs == {name: file_digest(name) for name in ("mine.py", "data.py", "values.txt")}
