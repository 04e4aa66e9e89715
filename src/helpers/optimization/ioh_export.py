"""Write runs in the format of IOHexperimenter, which IOHanalyzer and IOHinspector read."""

import json
import re
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

if TYPE_CHECKING:
    from helpers.optimization.problem import Problem
    from helpers.optimization.result import Result

FORMAT_VERSION = "0.3.18"  # of IOHexperimenter; readers tell its layouts apart by this
COLUMNS = ["method", "seed", "evaluations", "best_fitness"]


def export_ioh(
    folder: str | Path, problem: "Problem", results: Mapping[str, Iterable["Result"]]
) -> Path:
    """Write each method's results on one problem to a new folder. Zip it to upload it."""
    histories = [
        result.history.assign(method=method, seed=number)
        for method, runs in results.items()
        for number, result in enumerate(runs)
    ]
    table = pd.concat(histories) if histories else pd.DataFrame(columns=COLUMNS)
    return export_ioh_table(folder, table, problem.name, problem.size, problem.maximize)


def export_ioh_table(
    folder: str | Path, table: pd.DataFrame, name: str, size: int, maximize: bool
) -> Path:
    """The same, from rows of method, seed, evaluations and best_fitness.

    A run needs a row for each new best, and one for its last evaluation.
    """
    folder = Path(folder)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise ValueError(f"{folder} exists and is not an empty folder; choose another name")
    if table.empty or not set(COLUMNS) <= set(table):
        raise ValueError(f"there is nothing to export: it takes rows of {', '.join(COLUMNS)}")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        unfinished = Path(scratch, "export")
        for number, (method, runs) in enumerate(table.groupby("method", sort=False), start=1):
            own = unfinished / f"{number}-{_file_name(str(method))}"
            _write_method(own, str(method), runs, name, int(size), bool(maximize))
        unfinished.replace(folder)
    return folder


def _write_method(
    folder: Path, method: str, runs: pd.DataFrame, name: str, size: int, maximize: bool
) -> None:
    data = f"data_f1_{_file_name(name)}/IOHprofiler_f1_DIM{size}.dat"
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
        "function_id": 1,
        "function_name": name,
        "maximization": maximize,
        "algorithm": {"name": method, "info": "evobook"},
        "attributes": ["evaluations", "raw_y"],
        "scenarios": [{"dimension": size, "path": data, "runs": summaries}],
    }
    (folder / f"IOHprofiler_f1_{_file_name(name)}.json").write_text(json.dumps(description))


def _file_name(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9]+", "-", text)[:60]
