"""Problems and algorithms by name. The names are file names, so listing them imports nothing."""

import inspect
from dataclasses import fields, is_dataclass
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from helpers.optimization.settings import Flag, checked, one_of
from helpers.runs.user_code import split_reference, take_from_file

if TYPE_CHECKING:
    from helpers.optimization.algorithm import Algorithm
    from helpers.optimization.problem import Problem

SPACES = ("bits", "integers", "permutations", "reals")
TSP_SUFFIXES = (".tsp", ".atsp", ".csv", ".tsv", ".txt", ".xlsx", ".parquet")


def problem_names() -> list[str]:
    return _names("problems")


def algorithm_names() -> list[str]:
    return _names("algorithms")


def problem_file(name: str) -> Path | None:
    """The user's file behind "file.py:function" or a file of cities; None for a built-in name."""
    if reference := split_reference(name):
        return reference[0]
    if name.lower().removesuffix(".gz").endswith(TSP_SUFFIXES):
        return Path(name).expanduser()
    if name not in problem_names():
        raise ValueError(
            f"problem must be one of {', '.join(problem_names())}, a file of cities "
            f"({', '.join(TSP_SUFFIXES)}) or FILE.py:FUNCTION; not {name!r}"
        )
    return None


def make_problem(
    name: str,
    size: int = 0,
    seed: int = 0,
    threshold: int | None = None,
    space: str = "bits",
    values: Any = 2,
    low: Any = 0.0,
    high: Any = 1.0,
    maximize: bool = True,
    compile: bool = False,
    **settings: Any,
) -> Problem:
    """A built-in problem, the cities in a file, or the fitness at "file.py:function".

    `seed` draws the instance, and `threshold` is for the peaks problems. The next six arguments
    are for a user's fitness function: see `Custom`. `settings` are the problem's own, such as
    `colors`, or the `step` of reals.
    """
    from helpers.optimization.problem import Problem
    from helpers.optimization.problems.tsp import TSP
    from helpers.optimization.user_file import problem_from_file

    name = str(name)
    path = problem_file(name)
    if path is None:
        generate = _defined_in("problems", name, Problem).generate
        for setting in settings.keys() - inspect.signature(generate).parameters:
            raise ValueError(f"{name} has no setting {setting!r}")
        return generate(size, seed, threshold, **settings)
    step = settings.pop("step", None) if path.suffix.lower() == ".py" else None
    for setting in settings:
        raise ValueError(f"a problem from a file has no setting {setting!r}")
    if path.suffix.lower() != ".py":
        return TSP.from_file(path)
    make_space = partial(_space, one_of("space", space, SPACES), values, low, high, step)
    return problem_from_file(
        path, name.rpartition(":")[2], size, make_space, maximize, checked("compile", compile, Flag)
    )


def _space(kind: str, values: Any, low: Any, high: Any, step: Any, size: int) -> Any:
    from helpers.optimization.spaces import Bits, Integers, Permutations, Reals

    given = {"values": values != 2, "low": low != 0, "high": high != 1, "step": step is not None}
    given["high"] |= kind == "integers" and given["low"] and not given["values"]  # it may be 1
    acting = {"integers": ["low", "high" if given["high"] else "values"], "reals": [*given][1:]}
    for name in [name for name in given if given[name] and name not in acting.get(kind, [])]:
        beside = "beside 'high'" if name == "values" and kind == "integers" else f"on {kind}"
        raise ValueError(f"{name!r} has no effect {beside}. Is 'space' right?")
    if kind == "integers":
        return (
            Integers(size, low=low, high=high) if given["high"] else Integers(size, values, low=low)
        )
    if kind == "reals":
        return Reals(size, low, high, step)
    return Bits(size) if kind == "bits" else Permutations(size)


def algorithm_class(name: str) -> Any:
    """A built-in algorithm's class, or the one at "file.py:Class"."""
    from helpers.optimization.algorithm import Algorithm

    if not (reference := split_reference(name)):
        return _defined_in("algorithms", one_of("algorithm", name, algorithm_names()), Algorithm)
    kind = take_from_file(*reference)
    if not (isinstance(kind, type) and issubclass(kind, Algorithm) and is_dataclass(kind)):
        raise ValueError(f"{name} must be a subclass of AskTell or Algorithm, marked @dataclass")
    return kind


def make_algorithm(name: Any, **settings: Any) -> Algorithm:
    """`name` is what `algorithm_class` takes, or returns."""
    kind = name if isinstance(name, type) else algorithm_class(name)
    known = [field.name for field in sorted(fields(kind), key=lambda f: f.kw_only is True)]
    for setting in settings:
        if not known:
            raise ValueError(f"{kind.__name__} has no settings, so none named {setting!r}")
        one_of(f"a setting of {getattr(name, '__name__', name)}", setting, known)
    return kind(**settings)


def _names(folder: str) -> list[str]:
    return sorted(path.stem for path in Path(__file__).with_name(folder).glob("[!_.]*.py"))


def _defined_in(folder: str, name: str, base: type) -> Any:
    module = import_module(f"{__package__}.{folder}.{name}")
    for value in vars(module).values():
        if isinstance(value, type) and issubclass(value, base):  # noqa: SIM102
            if value.__module__ == module.__name__:
                return value
    raise ValueError(f"{folder}/{name}.py defines no {base.__name__}")
