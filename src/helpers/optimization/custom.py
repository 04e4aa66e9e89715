"""A user's own fitness function as a problem."""

import math
import warnings
from collections.abc import Callable
from time import perf_counter
from types import FunctionType
from typing import Any, Self
from weakref import WeakSet

import numpy as np

from helpers.optimization.engines.compiled.compiling import compiled, is_jitted
from helpers.optimization.engines.compiled.kernel import Kernel, call, call_python
from helpers.optimization.problem import Problem, Scoring
from helpers.optimization.settings import Flag, Real, checked
from helpers.optimization.spaces import Bits, Integers, Permutations, Reals, Space

SLOW_SECONDS = 10.0  # of one run, spent in a plain function, after which compiling is suggested
PLAIN_NUMBERS = frozenset({int, float, np.float64})
NOT_NUMBERS = (str, bytes, np.ndarray, np.complexfloating)  # though float() takes some of them

_suggested: WeakSet[FunctionType] = WeakSet()


class Custom(Problem):
    """A fitness given as a function of a NumPy array, or as an mlrose fitness object.

    The function gets a fresh array of int64, or of float64 on reals, and returns a number.

    Args:
        optimum: The best fitness there is, if you know it.
        compile: Have numba compile the function and those that it calls, with bounds checks, and
            again whenever a value that they read has changed. A `numba.njit` function always is.
            By default a plain function runs in Python, and a slow run suggests compiling it; False
            suggests nothing.
    """

    mlrose_operators: tuple[Any, Any] | None = None  # the crossover and mutator, of `from_mlrose`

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
        self.compile = is_jitted(self.function) or checked("compile", compile, Flag | None)
        self._optimum = checked("optimum", optimum, Real | None)
        self._name = name or getattr(function, "__name__", type(function).__name__)
        if compile and not (is_jitted(self.function) or isinstance(self.function, FunctionType)):
            raise ValueError(f"compile=True needs a plain function, which {self.name} is not")

    @classmethod
    def from_mlrose(cls, problem: Any) -> Self:
        """Take the fitness, states, direction and operators from a DiscreteOpt or its like."""
        space: Space
        if problem.get_prob_type() == "continuous":
            space = Reals(problem.length, problem.min_val, problem.max_val, problem.step)
        elif problem.get_prob_type() == "tsp":
            space = Permutations(problem.length)
        else:
            values = problem.max_val
            space = Bits(problem.length) if values == 2 else Integers(problem.length, values)
        custom = cls(problem.fitness_fn, space, maximize=problem.get_maximize() > 0)
        if hasattr(problem, "_mutator"):
            custom.mlrose_operators = type(problem._crossover), type(problem._mutator)
        return custom

    @property
    def name(self) -> str:
        return self._name

    @property
    def optimum(self) -> float | None:
        return self._optimum

    def _number(self, value: Any) -> float:
        try:
            if not isinstance(value, NOT_NUMBERS):
                return float(value)
            if isinstance(value, np.ndarray):
                return self._number(value.item())
        except TypeError, ValueError:
            pass
        except OverflowError:
            raise ValueError(f"the fitness {self.name} returned a number beyond 1e308") from None
        raise ValueError(f"the fitness {self.name} must return one number, not {value!r:.200}")

    def scoring(self) -> Scoring:
        shared = np.empty(self.size, self.space.public_dtype)
        if not self.compile:
            return Scoring(_in_python, (shared, self._python_caller(shared)))
        try:
            kernel = Kernel(self.function, shared, guarded=True)
        except Exception as error:  # numba has many ways of saying that it cannot compile something
            raise ValueError(
                f"numba cannot compile the fitness {self.name}; without compile=True or njit it "
                f"runs in Python. The reason: {error}"
            ) from None
        return Scoring(_in_compiled_code, (shared, self._explainer(kernel, shared), kernel))

    def _python_caller(self, shared: np.ndarray) -> Callable[[], float]:
        function, fresh, number = self.function, shared.copy, self._number
        spent, started = 0.0, perf_counter()

        def ask() -> float:
            nonlocal spent
            before = perf_counter()
            value = function(fresh())
            spent += perf_counter() - before
            if spent > SLOW_SECONDS:
                self._suggest_compiling(spent / (perf_counter() - started))
                spent = -math.inf
            plain = type(value) in PLAIN_NUMBERS and -1e308 < value < 1e308
            return value if plain else number(value)

        return ask

    def _suggest_compiling(self, share: float) -> None:
        eligible = self.compile is None and isinstance(self.function, FunctionType)
        if eligible and share > 0.5 and self.function not in _suggested:
            _suggested.add(self.function)
            warnings.warn(
                f"{share:.0%} of this run's time goes to the fitness {self.name}, in Python. If it "
                "uses only numbers and NumPy arrays, compile=True may make it many times faster.",
                stacklevel=1,
            )

    def _explainer(self, kernel: Kernel, shared: np.ndarray) -> Callable[[], float]:
        """To a compiled caller an exception is just a NaN. Called from Python, it is raised."""

        def explain() -> float:
            try:
                self._number(kernel.function(shared.copy()))
            except Exception as error:
                error.add_note(
                    f"Raised by the compiled fitness {self.name} for the state {shared}. "
                    "Run it in Python to see the line."
                )
                raise
            return math.nan

        return explain


def as_problem(given: Any) -> Any:
    """Convert a problem of mlrose's, and leave anything else as it is."""
    is_of_mlrose = hasattr(given, "fitness_fn") and hasattr(given, "get_maximize")
    return Custom.from_mlrose(given) if is_of_mlrose else given


@compiled
def _share(state: np.ndarray, shared: np.ndarray) -> None:
    for i in range(len(state)):
        shared[i] = state[i]


@compiled
def _in_python(state: np.ndarray, shared: np.ndarray, ask_python: int) -> float:
    _share(state, shared)
    return call_python(ask_python)


@compiled
def _in_compiled_code(state: np.ndarray, shared: np.ndarray, explain: int, kernel: int) -> float:
    _share(state, shared)
    value = call(kernel)
    return _in_python(state, shared, explain) if math.isnan(value) else value
