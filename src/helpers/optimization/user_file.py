"""The problem that "file.py:name" stands for."""

import builtins
import importlib
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType

from helpers.optimization.custom import Custom
from helpers.optimization.engines.mlrose.library import allow_import
from helpers.optimization.problem import Problem
from helpers.optimization.spaces import Space


def problem_from_file(
    path: Path, name: str, make_space: Callable[[], Space], maximize: bool, compile: bool
) -> Problem:
    """Run a user's file, and take from it a fitness, an mlrose problem, or a problem of ours."""
    if not path.is_file():
        raise ValueError(f"the problem's file {path} does not exist")
    allow_import()
    module = ModuleType(f"evobook_problem_{path.stem.replace('.', '_')}")
    module.__file__ = str(path)
    folder, known = path.absolute().parent, set(sys.modules)
    sys.modules[module.__name__] = module
    sys.path.append(str(folder))  # last, so that a user's random.py breaks no library
    importlib.invalidate_caches()
    try:
        exec(builtins.compile(path.read_bytes(), path, "exec"), vars(module))
    except Exception as error:
        raise ValueError(
            f"{path.name} could not be run: {type(error).__name__}: {error}"
        ) from error
    finally:
        sys.path.remove(str(folder))
        # Out of sys.modules again, their code travels to workers by value, and no edit is missed.
        for new in sys.modules.keys() - known:
            if sys.modules[new] is module or _lies_in(folder, sys.modules[new]):
                del sys.modules[new]
    if not hasattr(module, name):
        own = [
            k for k, v in vars(module).items() if getattr(v, "__module__", "") == module.__name__
        ]
        raise ValueError(f"{path.name} defines no {name}; it has {', '.join(own) or 'no function'}")
    found = getattr(module, name)
    if hasattr(found, "fitness_fn") and hasattr(found, "get_maximize"):
        found = Custom.from_mlrose(found)
    if not isinstance(found, Problem):
        found = Custom(found, make_space(), maximize, name=name)
    if compile and isinstance(found, Custom):
        return Custom(found.function, found.space, found.maximize, found.optimum, True, found.name)
    return found


def _lies_in(folder: Path, module: ModuleType) -> bool:
    """Whether a module was imported from `folder`, and not from an environment inside it."""
    top = folder / module.__name__.partition(".")[0]
    places = [vars(module).get("__file__") or "", *vars(module).get("__path__", ())]
    return any(Path(p).is_relative_to(top) or Path(p) == top.with_suffix(".py") for p in places)
