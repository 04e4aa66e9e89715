"""What the page of one of the reader's own runs shows."""

import math
import os
from typing import Any

import numpy as np
import pandas as pd

from helpers.activations.vocabulary import heading
from helpers.report import Estimate, load_run
from helpers.runs import Project, RunFolder
from helpers.runs.planning.project import DEFAULT_PROFILE

_LABELS = ("method", "protocol", "run")
_COLUMNS_THAT_FIT = 6  # beside the labels, on a laptop's screen


class RunPage:
    """The run whose name is `key` in hexadecimal, and the book's run on the same subject."""

    def __init__(self, key: str) -> None:
        self.project = project = Project.find()
        self.run = run = RunFolder(project.named_folder(os.fsdecode(bytes.fromhex(key))))
        self.folder = run.path.relative_to(project.root).as_posix()
        self.books: RunFolder | None = None
        if experiment := project.experiment_on(run.info["notebook"], run.parameters):
            alike = project.default_folder(experiment.name, run.profile or DEFAULT_PROFILE)
            self.books = RunFolder.if_present(alike) or load_run(experiment.name).folder

    @property
    def origin(self) -> str:
        """What the run started from, before the reader's changes."""
        info = self.run.info
        start = (
            f"the experiment {info['experiment']}"
            if info["experiment"]
            else f"the notebook {info['notebook']}"
        )
        return f"{start} at the {self.run.profile} profile" if self.run.profile else start

    def changes(self) -> pd.DataFrame:
        """The parameters that the reader set, beside the values that they replaced."""
        info, yours = self.run.info, self.run.parameters
        if info["notebook"] not in self.project.notebooks:
            return pd.DataFrame({"Parameter": [*yours], "Yours": map(_in_words, yours.values())})
        notebook, start = self.project.notebooks[info["notebook"]], {}
        if info["experiment"] in self.project.experiments:
            start = self.project.experiment(info["experiment"]).values(info["profile"])
        elif info["profile"]:
            start = self.project.sizes(notebook.name, yours, info["profile"])
        model = notebook.load("model")
        defaults = model.checked(start).settings()
        changed = [name for name in yours if yours[name] != defaults.get(name, yours[name])]
        # A default of None stands for a value that may depend on the problem or the data.
        about = {name: yours[name] for name in notebook.subject}
        try:
            meant = model.checked(start | about).in_effect() | {n: defaults[n] for n in about}
        except ValueError:
            meant = defaults
        rows = [(name, _in_words(yours[name]), _in_words(meant[name])) for name in changed]
        table = pd.DataFrame(rows, columns=["Parameter", "Yours", "Default"])
        return table[table["Yours"] != table["Default"]]


def _in_words(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_in_words, value)) or "none"
    return "not set" if value is None else str(value)


def results(summary: pd.DataFrame) -> list[pd.DataFrame]:
    """A summary with each interval beside its value, in tables that are narrow enough to read."""
    table = summary.copy()
    for low in [name for name in table if name.endswith("low")]:
        high, value = f"{low[:-3]}high", table.columns[table.columns.get_loc(low) - 1]
        if high in table:
            estimates = zip(table[value], table.pop(low), table.pop(high), strict=True)
            table[value] = [e[0] if pd.isna(e[0]) else Estimate(*e) for e in estimates]
    labels = [name for name in _LABELS if name in table]
    values = [name for name in table if name not in labels]
    values.sort(key=lambda name: name not in ("gain", "p_value"))  # what decides comes first
    count = max(1, math.ceil(len(values) / _COLUMNS_THAT_FIT))
    return [
        table[[*labels, *part]].rename(columns=heading) for part in np.array_split(values, count)
    ]
