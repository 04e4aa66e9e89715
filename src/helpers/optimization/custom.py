"""A user's own fitness function as a problem."""

import math
import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, Self

import numba.extending
import numpy as np

from helpers.optimization.engines.compiled.compiling import compiled, fingerprint, names_used
from helpers.optimization.engines.compiled.kernel import Kernel, call, call_python
from helpers.optimization.engines.mlrose.library import allow_import
from helpers.optimization.problem import Problem, Scoring
from helpers.optimization.settings import (
    Flag,
    Real,
    checked,
)
from helpers.optimization.spaces import Bits, Integers, Permutations, Reals, Space

WORTH_COMPILING = 20_000  # evaluations; a shorter run ends before the compiler would
CHECKED_FIRST, CHECKED_EVERY = 100, 1000
TOLERANCE = 1e-9  # NumPy and numba add an array's values in different orders
SIDE_EFFECTS = {"print", "random"}  # these compile, but then act on numba's own state
PLAIN_NUMBERS = frozenset({int, float, np.float64})
NOT_NUMBERS = (str, bytes, np.ndarray, np.complexfloating)  # though float() takes some of them

_compiled_functions: dict[str, Any] = {}  # by fingerprint; None if numba cannot compile it


class Custom(Problem):
    """A fitness given as a function of a NumPy array, or as an mlrose fitness object.

    The function gets a fresh array of int64, or of float64 on reals, and returns a number.

    For a long run it is compiled if numba can, anew whenever a global that it reads has changed.
    Python checks the compiled values: the first hundred, every thousandth, and every new best. If
    one differs, an integer overflows or an index is out of bounds, the run starts over in Python.
    `result.details["compiled"]` says which happened.

    Args:
        optimum: The best fitness there is, if you know it.
        compile: False never compiles, and True does so for short runs too. A function that you
            compiled with `numba.njit` is called directly, without checks.
    """

    def __init__(
        self,
        function: Any,
        space: Space,
        maximize: bool = True,
        optimum: float | None = None,
        compile: bool | None = None,
        name: str | None = None,
    ) -> None:
        self.function = getattr(function, "evaluate", function)
        if isinstance(function, type) or not callable(self.function):
            raise ValueError(f"a fitness is a function or an mlrose object, not {function!r}")
        if not isinstance(space, Space):
            raise ValueError(f"space must be Bits, Integers, Permutations or Reals, not {space!r}")
        self.space, self.maximize = space, checked("maximize", maximize, Flag)
        self.compile = None if compile is None else checked("compile", compile, Flag)
        self._optimum = None if optimum is None else checked("optimum", optimum, Real)
        self._name = name or getattr(function, "__name__", type(function).__name__)

    @classmethod
    def from_mlrose(cls, problem: Any) -> Self:
        """Take the fitness, the states and the direction from a DiscreteOpt or its like."""
        space: Space
        if problem.get_prob_type() == "continuous":
            space = Reals(problem.length, problem.min_val, problem.max_val, problem.step)
        elif problem.get_prob_type() == "tsp":
            space = Permutations(problem.length)
        else:
            values = problem.max_val
            space = Bits(problem.length) if values == 2 else Integers(problem.length, values)
        return cls(problem.fitness_fn, space, maximize=problem.get_maximize() > 0)

    @property
    def name(self) -> str:
        return self._name

    @property
    def optimum(self) -> float | None:
        return self._optimum

    def evaluate(self, state: np.ndarray) -> float:
        """Call the function in Python, on a state that is known to be valid."""
        return self._number(self.function(state.astype(self.space.public_dtype)))

    def _number(self, value: Any) -> float:
        try:
            if not isinstance(value, NOT_NUMBERS):
                return float(value)
            if isinstance(value, np.ndarray):
                return self._number(value.item())
        except (TypeError, ValueError):
            pass
        except OverflowError:
            raise ValueError(f"the fitness {self.name} returned a number beyond 1e308") from None
        raise ValueError(f"the fitness {self.name} must return one number, not {value!r:.200}")

    def fitness(self, state: Any) -> float:
        return self.evaluate(self.space.checked(state))

    def scoring(self) -> Scoring:
        shared = np.empty(self.size, self.space.public_dtype)
        function, fresh, number = self.function, shared.copy, self._number

        def ask_python() -> float:
            value = function(fresh())
            plain = type(value) in PLAIN_NUMBERS and -1e308 < value < 1e308
            return value if plain else number(value)

        return Scoring(_in_python, (shared, ask_python))

    def compiled_scoring(self, evaluations: int) -> Scoring | None:
        """The same fitness in compiled code, if that is possible and worth it."""
        trusted = numba.extending.is_jitted(self.function)
        wanted = trusted or evaluations >= WORTH_COMPILING if self.compile is None else self.compile
        shared, ask_python = self.scoring().data
        kernel = _compile(self.function, shared) if wanted else None
        if kernel is None:
            return None
        notes = np.array([0.0, -math.inf])  # the number of calls, and the best score
        sign = 1.0 if self.maximize else -1.0
        return Scoring(_checked, (shared, None if trusted else ask_python, kernel, notes, sign))

    def mlrose_fitness(self, mlrose: Any) -> Any:
        return self


def _compile(function: Any, argument: np.ndarray) -> Kernel | None:
    from helpers.optimization.engines.compiled.guarded import guarded

    key = ""
    if isinstance(function, FunctionType) and not SIDE_EFFECTS & set(names_used(function)):
        key = fingerprint(function, argument.dtype)
        if key not in _compiled_functions:
            _compiled_functions[key] = guarded(function)
        function = _compiled_functions[key]
    if not numba.extending.is_jitted(function):
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            return Kernel(function, argument, on_disk=False)
    except Exception:  # numba has many ways of saying that it cannot compile something
        _compiled_functions[key] = None
        return None


@compiled
def _share(state: np.ndarray, shared: np.ndarray) -> None:
    for i in range(len(state)):
        shared[i] = state[i]


@compiled
def _in_python(state: np.ndarray, shared: np.ndarray, ask_python: int) -> float:
    _share(state, shared)
    return call_python(ask_python)


@compiled
def _checked(
    state: np.ndarray, shared: np.ndarray, ask_python: int, kernel: int, notes: Any, sign: float
) -> float:
    """The compiled fitness, or NaN if Python was asked and disagrees."""
    _share(state, shared)
    value, calls = call(kernel), int(notes[0])
    notes[0] += 1
    due = sign * value > notes[1] or calls < CHECKED_FIRST or calls % CHECKED_EVERY == 0
    if ask_python and due:
        notes[1] = max(notes[1], sign * value)
        expected = _in_python(state, shared, ask_python)
        if not (value == expected or abs(value - expected) < TOLERANCE * abs(expected)):
            return math.nan
    return value


def problem_from_file(
    path: Path, name: str, make_space: Callable[[], Space], maximize: bool
) -> Problem:
    """Run a user's file, and take from it a fitness, an mlrose problem, or a problem of ours."""
    if not path.is_file():
        raise ValueError(f"the problem's file {path} does not exist")
    allow_import()
    module = ModuleType(f"evobook_problem_{path.stem.replace('.', '_')}")
    module.__file__ = str(path)
    # Out of sys.modules again, its functions travel to workers by value, and no edit is missed.
    sys.modules[module.__name__] = module
    try:
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
    except Exception as error:
        raise ValueError(
            f"{path.name} could not be run: {type(error).__name__}: {error}"
        ) from error
    finally:
        del sys.modules[module.__name__]
    if not hasattr(module, name):
        own = [
            k for k, v in vars(module).items() if getattr(v, "__module__", "") == module.__name__
        ]
        raise ValueError(f"{path.name} defines no {name}; it has {', '.join(own) or 'no function'}")
    found = getattr(module, name)
    if isinstance(found, Problem):
        return found
    if hasattr(found, "fitness_fn") and hasattr(found, "get_maximize"):
        return Custom.from_mlrose(found)
    return Custom(found, make_space(), maximize, name=name)
