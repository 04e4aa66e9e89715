"""A user's function means what it means in Python, compiled or not."""

import pickle
import random
from decimal import Decimal
from fractions import Fraction

import cloudpickle
import numba
import numpy as np
import pytest

from helpers import optimization as o

WEIGHTS = np.arange(12.0)
OFFSET = 0
TABLE = np.array([5, 7])


def weighted(bits):
    total = OFFSET
    for i in range(len(bits)):
        total += bits[i] * WEIGHTS[i] * (bits[i] != bits[i - 1])
    return total


def search(function, compile, space=None, budget=3000):
    problem = o.Custom(function, space or o.Bits(12), compile=compile)
    return o.optimize(problem, o.Annealing(), budget, seed=0)


def assert_means_the_same(function, compiles, space=None):
    fast, plain = search(function, True, space), search(function, False, space)
    assert (fast.details["compiled"], plain.details["compiled"]) == (compiles, False)
    np.testing.assert_allclose(fast.history.fitness, plain.history.fitness, rtol=1e-12)


def test_a_changed_global_is_not_frozen(monkeypatch):
    assert_means_the_same(weighted, compiles=True)
    monkeypatch.setitem(globals(), "OFFSET", 100)
    assert_means_the_same(weighted, compiles=True)
    WEIGHTS[3] = -50  # in place
    assert_means_the_same(weighted, compiles=True)


def test_closures_and_array_expressions_compile():
    def near(centre):
        return lambda x: -np.sum((x - centre) ** 2)

    assert_means_the_same(near(0.3), True, o.Reals(5))
    assert_means_the_same(near(0.8), True, o.Reals(5))


def power(bits):
    return 3 ** (4 * int(bits.sum()))


def doubling(bits):
    """Overflows only on rare states, and then to a poor value that no check would look at."""
    total = 1
    for _ in range(63 if bits.sum() >= 11 else bits.sum()):
        total += total
    return total


def negative_power(bits):
    return 2 ** -int(bits.sum())


def boolean_sum(bits):
    return float(np.equal(bits[0], 1) + np.equal(bits[1], 1))  # NumPy says True + True is True


def with_a_library(bits):
    return Fraction(int(bits.sum()), 3)


@pytest.mark.parametrize("function", [power, doubling, negative_power, boolean_sum, with_a_library])
def test_what_numba_would_get_wrong_runs_in_python(function):
    assert_means_the_same(function, compiles=False)


def test_random_numbers_and_prints_stay_pythons(capsys):
    def noisy(bits):
        print("called")
        return bits.sum() + random.random()

    assert not search(noisy, True, budget=50).details["compiled"]
    assert capsys.readouterr().out.count("called") == 50


def test_only_long_runs_compile_by_default():
    assert not search(weighted, None, budget=1000).details["compiled"]
    assert search(weighted, None, budget=50_000).details["compiled"]
    assert search(numba.njit(weighted), None, budget=10).details["compiled"]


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
        (lambda bits: None, ValueError, "must return one number, not None"),
        (lambda bits: "7", ValueError, "must return one number, not '7'"),
        (lambda bits: bits, ValueError, "must return one number"),
        (lambda bits: 1j, ValueError, "must return one number"),
        (lambda bits: 10**400, ValueError, "beyond 1e308"),
    ],
)
def test_failures_reach_the_caller(function, error, message, compile):
    with pytest.raises(error, match=message):
        search(function, compile)


@pytest.mark.parametrize("name", o.algorithm_names())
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
