"""Write runs in the format of IOHexperimenter, which IOHanalyzer and IOHinspector read."""

import hashlib
import json
import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np
import pandas as pd

from helpers.optimization.engines.compiled.snapshots import names_mentioned
from helpers.optimization.problem import Problem
from helpers.optimization.result import Result

FORMAT_VERSION = "0.3.18"  # of IOHexperimenter; readers tell its layouts apart by this
FUNCTION_IDS = range(10**5, 10**9)  # past those of IOHexperimenter's own suites, in 32 bits
COLUMNS = ["method", "seed", "evaluations", "best_fitness"]


def export_ioh(
    folder: str | Path,
    problem: Problem,
    results: Mapping[str, Iterable[Result]],
    *,
    instance: Any = None,
) -> Path:
    """Write each method's results on one problem to a new folder. Zip it to upload it.

    IOHanalyzer pools the runs that share a function id and a size. The id comes from the problem's
    name and direction, and from `instance`: by default, all that the problem holds.
    """
    histories = [
        result.history.assign(method=method, seed=number)
        for method, runs in results.items()
        for number, result in enumerate(runs)
    ]
    table = pd.concat(histories) if histories else pd.DataFrame(columns=COLUMNS)
    instance = _defining_parts(problem) if instance is None else instance
    facts = (problem.name, problem.size, problem.maximize)
    return export_ioh_table(folder, table, *facts, instance=instance)


def export_ioh_table(
    folder: str | Path,
    table: pd.DataFrame,
    name: str,
    size: int,
    maximize: bool,
    *,
    instance: Any = None,
) -> Path:
    """The same, from rows of method, seed, evaluations and best_fitness.

    A run needs a row for each new best, and one for its last evaluation. `instance` is any
    value that tells this problem from others of its name, such as a threshold or a file's hash.
    """
    folder = Path(folder)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise ValueError(f"{folder} exists and is not an empty folder; choose another name")
    if table.empty or not set(COLUMNS) <= set(table):
        raise ValueError(f"there is nothing to export: it takes rows of {', '.join(COLUMNS)}")
    digest = hashlib.sha256(repr([name, bool(maximize), *_contents(instance)]).encode())
    function_id = FUNCTION_IDS[int(digest.hexdigest(), 16) % len(FUNCTION_IDS)]
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        unfinished = Path(scratch, "export")
        for number, (method, runs) in enumerate(table.groupby("method", sort=False), start=1):
            own = unfinished / f"{number}-{_file_name(str(method))}"
            _write_method(own, str(method), runs, function_id, name, int(size), bool(maximize))
        unfinished.replace(folder)
    return folder


def _defining_parts(problem: Problem) -> dict[str, Any]:
    """All but its size, which is IOHanalyzer's dimension, and what follows from the rest."""
    parts = {
        name: part
        for name, part in vars(problem).items()
        if name not in ("space", "compile", "optimum", "_optimum")
        and not isinstance(getattr(type(problem), name, None), cached_property)
    }
    if "function" in parts:  # one function may be searched over many spaces
        ranges = (np.unique(getattr(problem.space, name, 0)) for name in ("values", "low", "high"))
        parts["space"] = (type(problem.space).__name__, *ranges)
    return parts


def _contents(value: Any, depth: int = 8) -> Iterator[Any]:
    """What a value holds, or a function reads, in terms that are the same in every process."""
    value = getattr(value, "py_func", value)
    parts: Iterable[Any] = ()
    if isinstance(value, np.generic):
        yield value.item()
    elif isinstance(value, int | float | str | bytes | None):
        yield value
    elif isinstance(value, np.ndarray | pd.DataFrame | pd.Series):
        array = np.asarray(value)
        parts = array.flat if array.dtype.hasobject else ()
        yield array.shape, array.dtype.hasobject or hashlib.sha256(array.tobytes()).digest()
    elif isinstance(value, FunctionType):
        read = [value.__globals__.get(name) for name in names_mentioned(value.__code__)]
        cells = [cell.cell_contents for cell in value.__closure__ or ()]
        parts = (value.__code__, value.__defaults__, *read, *cells)
    elif isinstance(value, CodeType):
        parts = (value.co_code, *value.co_names, *value.co_consts)
    elif isinstance(value, MethodType):
        parts = (value.__self__, value.__func__)
    elif isinstance(value, partial):
        parts = (value.func, value.args, value.keywords)
    elif isinstance(value, Mapping | list | tuple):
        parts = chain(*value.items()) if isinstance(value, Mapping) else value
    elif not isinstance(value, type | ModuleType):
        yield type(value).__name__
        parts = (getattr(value, "__dict__", None),)
    for part in parts if depth else ():
        yield from _contents(part, depth - 1)


def _write_method(
    folder: Path,
    method: str,
    runs: pd.DataFrame,
    function_id: int,
    name: str,
    size: int,
    maximize: bool,
) -> None:
    title = f"f{function_id}_{_file_name(name)}"
    data = f"data_{title}/IOHprofiler_f{function_id}_DIM{size}.dat"
    lines: list[str] = []
    summaries: list[dict[str, Any]] = []
    for _, run in runs.sort_values("evaluations", kind="stable").groupby("seed"):
        counts, values = run["evaluations"].to_numpy(int), run["best_fitness"].to_numpy(float)
        rows = np.flatnonzero(np.append(True, values[1:] != values[:-1]))
        best = {"evals": int(counts[rows[-1]]), "y": values[-1], "x": []}
        summaries.append({"instance": 1, "evals": int(counts[-1]), "best": best})
        rows = np.append(rows, -1) if counts[-1] > counts[rows[-1]] else rows
        lines += ["evaluations raw_y", *(f"{counts[row]} {values[row]}" for row in rows)]
    (folder / data).parent.mkdir(parents=True)
    (folder / data).write_text("\n".join(lines) + "\n")
    description = {
        "version": FORMAT_VERSION,
        "suite": "evobook",
        "function_id": function_id,
        "function_name": name,
        "maximization": maximize,
        "algorithm": {"name": method, "info": "evobook"},
        "attributes": ["evaluations", "raw_y"],
        "scenarios": [{"dimension": size, "path": data, "runs": summaries}],
    }
    (folder / f"IOHprofiler_{title}.json").write_text(json.dumps(description))


def _file_name(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9]+", "-", text)[:60]
