"""A run as its notebook sees it: checked parameters in, a whole run folder out."""

import ast
import json
import os
import re
import time
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from .folder import FORMULA_START, SUMMARY, RunFolder
from .identity import identity, input_digests
from .parameters import Parameters
from .privacy import path_scrubber
from .processes import PARENT_VARIABLE, die_with_parent, hold_to_one_core
from .progress import progress_bar, say
from .project import named_runs_folder
from .provenance import provenance
from .storing import HANDOVER_VARIABLE, check_replaceable, reserved, store
from .workers import Workers

if TYPE_CHECKING:
    import pandas as pd
    from tqdm import tqdm

Model = TypeVar("Model", bound=Parameters)


def start_run(model: type[Model], variables: Mapping[str, Any]) -> "Run[Model]":
    """Check a notebook's parameters, which are among its `globals()`, and begin its run."""
    names = [*model.model_fields, *_assigned_as_parameters(model, variables)]
    parameters = model.checked({name: variables[name] for name in names if name in variables})
    hold_to_one_core()
    if parent := os.environ.pop(PARENT_VARIABLE, None):
        die_with_parent(int(parent))
    return Run(parameters)


def _assigned_as_parameters(model: type[Parameters], variables: Mapping[str, Any]) -> list[str]:
    """Find the names set by the parameters cell and by papermill, which only warns of a typo."""
    if "In" not in variables:  # not a notebook, so there is no history of cells
        plain = str | int | float | list | tuple
        return [n for n, value in variables.items() if n[0] != "_" and isinstance(value, plain)]
    names: list[str] = []
    for cell in variables["In"]:
        try:
            statements = ast.parse(cell).body
        except SyntaxError:
            continue
        targets = [t for s in statements if isinstance(s, ast.Assign) for t in s.targets]
        assigned = [target.id for target in targets if isinstance(target, ast.Name)]
        if 2 * len(model.model_fields.keys() & assigned) > len(model.model_fields):
            names = assigned  # the latest execution of that cell counts
        elif cell.startswith("# Parameters\n"):
            names += assigned
    return names


class Run(Generic[Model]):
    """Collects a notebook's tables and facts, and writes them all at once in `finish`."""

    def __init__(self, parameters: Model) -> None:
        self.parameters = parameters
        self._started = time.monotonic()
        self._files: dict[str, bytes] = {}
        self._notes: dict[str, Any] = {}
        notebook = re.sub(r"(?<!^)(?=[A-Z])", "_", type(parameters).__name__).lower()
        self._info = {
            "notebook": notebook,
            "experiment": None,
            "profile": None,
            "parameters": parameters.settings(),
            "inputs": input_digests(parameters),
            "identity": identity(parameters),
            "started": datetime.now(UTC).isoformat(timespec="seconds"),
            **provenance(),
        }
        unnamed = named_runs_folder() / f"{notebook}-{self._info['identity'][:8]}"
        chosen = os.environ.get(HANDOVER_VARIABLE) or parameters.out or unnamed
        self._destination = Path(chosen).expanduser().resolve()
        check_replaceable(self._destination, self._info["identity"])
        self.workers = Workers(parameters.workers, parameters.scheduler)

    def save(self, name: str, table: "pd.DataFrame") -> None:
        """Add `table` to the run as `name.parquet`. An index is kept only if it has a name."""
        if not re.fullmatch(r"\w[\w-]*", name):
            raise ValueError(f"A table's name takes letters, digits, _ and -, unlike {name!r}.")
        named = any(level is not None for level in table.index.names)
        self._files[f"{name}.parquet"] = table.to_parquet(index=named, compression="zstd")

    def note(self, **facts: Any) -> None:
        """Add JSON facts to `run.json`, such as the device or the data's digests."""
        self._notes |= json.loads(json.dumps(facts, default=lambda value: value.tolist()))

    def say(self, line: str) -> None:
        """Show `line` in the notebook, and in the terminal at once."""
        say(line)

    def progress(self, description: str, total: float) -> "tqdm":
        """Return a progress bar, for use in `with`, that estimates the time left."""
        return progress_bar(description, total)

    def finish(self, summary: "pd.DataFrame") -> RunFolder:
        """Write the run folder. `summary` has a row per method, named in its first column."""
        if list(summary.columns[:1]) != ["method"]:
            raise ValueError("The summary's first column must be 'method'.")
        summary = summary.infer_objects()
        text = list(summary.select_dtypes(exclude=["number", "bool"]).columns)
        for column in text:
            summary[column] = summary[column].map(_as_spreadsheet_text, na_action="ignore")
        info = self._notes | self._info
        info |= {
            "workers": self.workers.count,
            "duration_seconds": round(time.monotonic() - self._started, 2),
            "text_columns": text,
        }
        files = {**self._files, SUMMARY: summary.to_csv(index=False).encode()}
        with reserved(self._destination):
            check_replaceable(self._destination, self._info["identity"])
            scrub = path_scrubber(self.parameters.input_files())
            folder = store(self._destination, scrub(info), files)
        self.workers.close()
        if HANDOVER_VARIABLE not in os.environ:
            print(f"Saved in {os.path.relpath(self._destination)}")
        return folder


def _as_spreadsheet_text(value: Any) -> str:
    return f"'{value}" if re.match(FORMULA_START, str(value)) else str(value)
