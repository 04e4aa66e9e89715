"""The problem that "file.py:name" stands for."""

import inspect
from annotationlib import Format
from collections.abc import Callable
from pathlib import Path
from typing import Any

from helpers.optimization.custom import Custom, as_problem
from helpers.optimization.engines.mlrose.library import allow_import
from helpers.optimization.problem import Problem
from helpers.optimization.spaces import Space
from helpers.runs.user_code import take_from_file


def problem_from_file(
    path: Path,
    name: str,
    size: int,
    make_space: Callable[[int], Space],
    maximize: bool,
    compile: bool,
) -> Problem:
    """Run a user's file, and take from it a fitness, an mlrose problem, or a problem of ours.

    A function or class of `size` alone makes one of those. A fitness may take `size` too.
    """
    if not path.is_file():
        raise ValueError(f"the problem's file {path} does not exist")
    allow_import()
    found = take_from_file(path, name)

    def wanted_size() -> int:
        if not size:
            raise ValueError("Your own function needs 'size', the length of the state it takes.")
        return size

    arguments = _argument_names(found)
    if arguments[:1] == ["size"]:
        found = found(wanted_size())
    elif arguments[1:2] == ["size"]:
        found = _with_size(found, wanted_size())
    found = as_problem(found)
    if not isinstance(found, Problem):
        found = Custom(found, make_space(wanted_size()), maximize, name=name)
    if compile and isinstance(found, Custom):
        return Custom(found.function, found.space, found.maximize, found.optimum, True, found.name)
    return found


def _argument_names(found: Any) -> list[str]:
    try:
        return list(inspect.signature(found, annotation_format=Format.STRING).parameters)
    except TypeError, ValueError:
        return []


def _with_size(function: Any, size: int) -> Any:
    def fitness(state: Any) -> Any:
        return function(state, size)

    return fitness
