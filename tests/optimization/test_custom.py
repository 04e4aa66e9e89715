"""A user's function runs in Python, or is compiled on request and then never stale."""

import gc
import pickle
import random
import subprocess
import sys
import tracemalloc
import warnings
from decimal import Decimal
from fractions import Fraction
from types import ModuleType

import cloudpickle
import numba
import numpy as np
import pytest
from numba.core import event
from numba.extending import overload, register_jitable

from helpers import optimization as o
from helpers.optimization import custom

WEIGHTS = np.arange(12.0)
OFFSET = 0
TABLE = np.array([5, 7])
settings = ModuleType("settings")


def weighted(bits):
    total = OFFSET
    for i in range(len(bits)):
        total += bits[i] * WEIGHTS[i] * (bits[i] != bits[i - 1])
    return total


def search(function, compile, space=None, budget=3000, **options):
    problem = o.Custom(function, space or o.Bits(12), compile=compile)
    return o.optimize(problem, o.Annealing(), budget, seed=0, **options)


def assert_means_the_same(function, plain=None, space=None):
    fast, slow = search(function, True, space), search(plain or function, None, space)
    assert (fast.details["compiled"], slow.details["compiled"]) == (True, False)
    np.testing.assert_allclose(fast.history.fitness, slow.history.fitness, rtol=1e-12)


def test_a_plain_function_is_called_for_every_evaluation_of_a_long_run():
    calls = np.zeros(1)

    def power(bits):
        calls[0] += 1
        return 3 ** (4 * int(bits.sum()))  # too large for 64 bits

    assert search(power, None, budget=30_000).best_fitness == float(3**48)
    assert calls[0] == 30_000


def test_an_unassigned_variable_is_an_error():
    def forgetful(bits):
        if bits.sum() < 12:
            value = bits.sum()
        return value

    with pytest.raises(UnboundLocalError):
        search(forgetful, None, budget=30_000)


@pytest.mark.parametrize("wrap", [lambda f: f, numba.njit, numba.njit("float64(int64[:])")])
def test_a_changed_global_is_not_frozen(wrap, monkeypatch):
    monkeypatch.setitem(globals(), "WEIGHTS", np.arange(12.0))
    function = wrap(weighted)
    assert_means_the_same(function, weighted)
    monkeypatch.setitem(globals(), "OFFSET", 100)
    assert_means_the_same(function, weighted)
    WEIGHTS[3] = -50  # in place
    assert_means_the_same(function, weighted)
    problem = o.Custom(function, o.Bits(12), compile=True)
    assert problem.fitness(np.eye(12)[3]) == 50


@pytest.mark.parametrize("wrap", [lambda f: f, numba.njit, register_jitable])
def test_nor_is_what_a_helper_reads_from_a_module(wrap):
    helper = wrap(lambda i: settings.TABLE[i])
    problem = o.Custom(lambda bits: helper(bits.sum()), o.Bits(2), compile=True)
    for table in ([1, 2], [3, 4]):
        settings.TABLE = np.array(table)
        assert problem.fitness([0, 1]) == table[1]
    with pytest.raises(IndexError, match="out of bounds"):
        problem.fitness([1, 1])


def test_a_reloaded_large_array_is_neither_stale_nor_kept():
    problem = o.Custom(lambda bits: values[:50] @ (1.0 * bits), o.Bits(50), compile=True)
    values = old = np.ones(500_000)
    assert problem.fitness(np.ones(50)) == 50
    values = np.ones(500_000)
    old[:] = 0
    assert o.optimize(problem, o.HillClimbing(), 2000, seed=0).best_fitness == 50
    tracemalloc.start()
    for scale in (2, 3, 4):
        values = np.full(2_000_000, float(scale))
        assert problem.fitness(np.ones(50)) == 50 * scale
    gc.collect()
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held < 2.5 * values.nbytes  # it, and one copy


def test_a_discarded_function_leaves_no_data_behind():
    tracemalloc.start()
    values = np.ones(2_000_000)
    assert o.Custom(lambda bits: values[bits[0]], o.Bits(1), compile=True).fitness([1]) == 1
    gc.collect()
    arrays = tracemalloc.DomainFilter(True, np.lib.tracemalloc_domain)
    held = sum(trace.size for trace in tracemalloc.take_snapshot().filter_traces([arrays]).traces)
    tracemalloc.stop()
    assert held < 1.5 * values.nbytes


def test_an_unchanged_function_is_compiled_once():
    search(weighted, True)
    with event.install_recorder("numba:compile") as compilations:
        for _ in range(3):
            search(weighted, True)
    assert not compilations.buffer


def test_a_worker_gets_an_njit_functions_new_globals(monkeypatch):
    problem, parcels = o.Custom(numba.njit(lambda bits: OFFSET + bits[0]), o.Bits(1)), []
    for offset in (10, 20):
        monkeypatch.setitem(globals(), "OFFSET", offset)
        parcels.append(cloudpickle.dumps(problem))
    code = "import pickle, sys\nfor p in pickle.load(sys.stdin.buffer): "
    code += "print(pickle.loads(p).fitness([1]))"
    output = subprocess.check_output([sys.executable, "-c", code], input=pickle.dumps(parcels))
    assert output.split() == [b"11.0", b"21.0"]


def test_closures_and_array_expressions_compile():
    def near(centre):
        return lambda x: -np.sum((x - centre) ** 2)

    assert_means_the_same(near(0.3), space=o.Reals(5))
    assert_means_the_same(near(0.8), space=o.Reals(5))


def test_recursion_and_overloads_compile():
    def stub(n): ...

    overload(stub)(lambda n: lambda n: 2 * n)

    def triangle(n):
        return 0 if n == 0 else n + triangle(n - 1)

    problem = o.Custom(lambda bits: stub(triangle(bits.sum())), o.Bits(4), compile=True)
    assert pickle.loads(cloudpickle.dumps(numba.njit(triangle))).py_func(4) == 10
    assert problem.fitness([1, 1, 1, 1]) == 20


def test_the_mlrose_engine_calls_the_compiled_function():
    fast, slow = (search(weighted, wish, budget=99, engine="mlrose") for wish in (True, False))
    np.testing.assert_array_equal(fast.history.fitness, slow.history.fitness)


def test_what_cannot_be_compiled_is_refused_with_the_reason():
    with pytest.raises(ValueError, match=r"(?s)cannot compile the fitness <lambda>.*Fraction"):
        search(lambda bits: Fraction(int(bits.sum()), 3), True)
    with pytest.raises(ValueError, match="needs a plain function"):
        o.Custom(random.Random().choice, o.Bits(2), compile=True)


def test_compiling_is_suggested_once_where_python_takes_most_of_a_long_run(monkeypatch):
    now = np.zeros(1)
    monkeypatch.setattr(custom, "perf_counter", lambda: now[0])

    def slow(bits):
        now[0] += 0.1
        return bits.sum()

    def suggestions(compile, budget):
        with warnings.catch_warnings(record=True, action="always") as caught:
            search(slow, compile, budget=budget)
        return sum("compile=True" in str(warning.message) for warning in caught)

    runs = [(None, 50), (False, 500), (None, 500), (None, 500)]
    assert [suggestions(*run) for run in runs] == [0, 0, 1, 0]


@pytest.mark.parametrize("compile", [True, False])
def test_a_function_may_overwrite_its_argument(compile):
    def greedy(bits):
        ones = bits.sum()
        bits[:] = 0
        return ones

    result = search(greedy, compile)
    assert result.best_fitness == 12 == result.best_state.sum()
    assert result.details["compiled"] == compile


@pytest.mark.parametrize("compile", [True, False])
@pytest.mark.parametrize(
    ("function", "error", "message"),
    [
        (lambda bits: TABLE[bits.sum() // 5] + bits.sum(), IndexError, "out of bounds"),
        (lambda bits: 1 / (12 - int(bits.sum())), ZeroDivisionError, "division"),
        (
            lambda bits: np.nan if bits.sum() > 9 else bits.sum(),
            ValueError,
            r"NaN for the state \[",
        ),
        (lambda bits: None, ValueError, "must return one number, not [Nn]one"),
        (lambda bits: "7", ValueError, "must return one number"),
        (lambda bits: bits, ValueError, "must return one number"),
        (lambda bits: 1j, ValueError, "must return one number"),
        (lambda bits: None if bits.sum() > 9 else bits.sum(), ValueError, "number, not None"),
    ],
)
def test_failures_reach_the_caller(function, error, message, compile):
    with pytest.raises(error, match=message):
        search(function, compile)


def test_a_number_too_large_for_a_float_is_refused():
    with pytest.raises(ValueError, match="beyond 1e308"):
        search(lambda bits: 10**400, None)


@pytest.mark.parametrize("name", sorted(set(o.algorithm_names()) - {"cmaes"}))
@pytest.mark.parametrize("engine", ["numba", "mlrose"])
def test_nothing_is_evaluated_after_a_nan(name, engine, recorded):
    fitness = recorded(lambda bits: np.nan if len(fitness.states) == 5 else 1)
    with pytest.raises(ValueError, match="NaN for the state") as caught:
        o.optimize(o.Custom(fitness, o.Bits(9)), o.make_algorithm(name), 999, engine=engine, seed=0)
    assert len(fitness.states) == 5
    assert str(fitness.states[-1]) in str(caught.value)


@pytest.mark.parametrize("kind", [np.float32, np.int8, Fraction, Decimal, lambda n: np.array([n])])
def test_any_kind_of_number_may_be_returned(kind):
    assert search(lambda bits: kind(int(bits.sum())), False).best_fitness == 12


@pytest.mark.parametrize(
    "algorithm",
    [o.Genetic(40, selection=name) for name in ("roulette", "rank", "tournament", "truncation")]
    + [o.Mimic(40), o.Annealing()],
)
@pytest.mark.parametrize(
    ("scale", "shift"), [(1, -100), (1, -8), (1e307, 0), (-1e307, 0), (1e-300, 0)]
)
def test_negative_huge_and_tiny_values_are_optimized(algorithm, scale, shift):
    problem = o.Custom(lambda bits: scale * int(bits.sum()) + shift, o.Bits(16), maximize=scale > 0)
    assert o.optimize(problem, algorithm, 4000, seed=0).best_state.all()


def test_mlrose_objects_work(mlrose_hiive):
    fitness = mlrose_hiive.CustomFitness(lambda state, goal: -abs(state.sum() - goal), goal=17)
    assert search(fitness, None, o.Integers(6, 5)).best_state.sum() == 17
    queens = o.Custom.from_mlrose(mlrose_hiive.QueensOpt(length=6))
    assert (
        o.optimize(queens, o.HillClimbing(restart_after=50), 5000, target=0, seed=0).stopped
        == "target"
    )
    square = [(0, 0), (1, 1), (0, 1), (1, 0)]
    tour = o.Custom.from_mlrose(mlrose_hiive.TSPOpt(coords=square))
    assert o.optimize(tour, o.Annealing(), 100, seed=0).best_fitness == 4


def test_a_function_in_a_file_is_read_afresh_and_travels_by_value(tmp_path):
    path = tmp_path / "my problém.py"
    for goal in (3, 5):
        path.write_text(f"GOAL = {goal}\ndef miss(state):\n    return abs(state.sum() - GOAL)\n")
        problem = o.make_problem(f"{path}:miss", 4, space="integers", values=3, maximize=False)
        parcel = cloudpickle.dumps(problem)
        path.unlink()
        assert o.optimize(pickle.loads(parcel), o.Annealing(), 500, seed=0).best_state.sum() == goal


@pytest.mark.parametrize("name", ["ones", "whole"])
@pytest.mark.parametrize("compile", [True, False])
def test_a_function_in_a_file_is_compiled_on_request(tmp_path, name, compile):
    path = tmp_path / "mine.py"
    path.write_text(
        "from helpers.optimization import Bits, Custom\n"
        "ones = lambda bits: bits.sum()\nwhole = Custom(ones, Bits(5))\n"
    )
    problem = o.make_problem(f"{path}:{name}", 5, compile=compile)
    result = o.optimize(problem, o.HillClimbing(), 100, seed=0)
    assert (result.best_fitness, result.details["compiled"]) == (5, compile)


def test_a_function_may_be_annotated_with_names_that_only_a_type_checker_imports(tmp_path):
    path = tmp_path / "mine.py"
    path.write_text("def ones(bits: NDArray) -> Count:\n    return bits.sum()\n")
    problem = o.make_problem(f"{path}:ones", 5)
    assert o.optimize(problem, o.HillClimbing(), 100, seed=0).best_fitness == 5


def test_a_file_may_hold_a_whole_problem(tmp_path):
    path = tmp_path / "mine.py"
    path.write_text(
        "import mlrose_hiive\nfrom helpers.optimization import Queens\n"
        "ours = Queens(5)\ntheirs = mlrose_hiive.QueensOpt(length=7)\n"
    )
    ours, theirs = (o.make_problem(f"{path}:{name}", 99) for name in ("ours", "theirs"))
    assert (ours.size, theirs.size, theirs.maximize) == (5, 7, False)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "does not exist"),
        ("def other(x): ...", "defines no score; it has other"),
        ("def score(:", "could not be run: SyntaxError"),
        ("score = 3", "a fitness is a function"),
    ],
)
def test_a_bad_file_is_refused_by_cause(tmp_path, text, message):
    if text:
        (tmp_path / "mine.py").write_text(text)
    with pytest.raises(ValueError, match=message):
        o.make_problem(f"{tmp_path / 'mine.py'}:score", 5)
