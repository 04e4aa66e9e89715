"""A working copy of the book: its experiments, and where their runs lie."""

import functools
import importlib
import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from helpers.runs.names import unknown_name
from helpers.runs.storage.folder import RunFolder

from .parameter_files import read_yaml

PROFILES = ("smoke", "quick", "published", "paper")
DEFAULT_PROFILE = "quick"
CATALOGUE = Path("notebooks/experiments.yml")
_REMOVED_MODULES = ("helpers.optimization.studies",)
_NAMED_RUNS = Path("results/runs")


def template_folder() -> Path:
    """Return the folder with the book, notebooks, docs and data that this installation ships."""
    package = Path(__file__).parents[2]
    return package / "template" if (package / "template").is_dir() else package.parents[1]


@dataclass(frozen=True)
class Notebook:
    """A notebook's entry in `experiments.yml`."""

    name: str
    model: str
    code: list[str]
    verify: str | None = None
    subject: list[str] = field(default_factory=list)  # parameters that name the problem or data

    def load(self, entry: str) -> Any:
        """Import the `model` or the `verify` function."""
        module, _, name = getattr(self, entry).partition(":")
        return getattr(importlib.import_module(module), name)


@dataclass(frozen=True)
class Experiment:
    """A notebook with its parameters at each profile."""

    name: str
    notebook: str
    title: str
    download: str | None = None
    on_request: bool = False
    starts_first: bool = False
    parameters: dict[str, Any] = field(default_factory=dict)
    profiles: dict[str, dict[str, Any]] = field(default_factory=dict)

    @property
    def bundled(self) -> bool:
        """Whether a build runs it without being asked to."""
        return not (self.download or self.on_request)

    def sizes(self, profile: str) -> dict[str, Any]:
        """Return the parameters that `profile` sets: none, if the experiment does not list it."""
        own = self.profiles or {}
        if profile not in (known := dict.fromkeys([*PROFILES, *own])):
            raise unknown_name(f"profile of {self.name}", profile, known)
        return own.get(profile) or {}

    def values(self, profile: str) -> dict[str, Any]:
        """Return the parameters that differ from the notebook's defaults at `profile`."""
        return {**(self.parameters or {}), **self.sizes(profile)}


@dataclass(frozen=True)
class Project:
    """The book, notebooks and data in `source`, with `results/` in `root`.

    The two are one folder in a checkout and after `evobook init`. Anywhere else the installed
    notebooks run, and their results go to the current folder.
    """

    root: Path
    source: Path

    @classmethod
    def find(cls) -> Project:
        """Return the working copy that `EVOBOOK_PROJECT` or the current folder lies in."""
        start = Path(os.environ.get("EVOBOOK_PROJECT", ".")).resolve()
        root = next((f for f in (start, *start.parents) if (f / CATALOGUE).is_file()), None)
        return cls(root or Path.cwd(), root or template_folder())

    @property
    def is_working_copy(self) -> bool:
        return self.root == self.source

    @functools.cached_property
    def notebooks(self) -> dict[str, Notebook]:
        return self._entries("notebooks", Notebook)

    @functools.cached_property
    def experiments(self) -> dict[str, Experiment]:
        experiments = self._entries("experiments", Experiment)
        for experiment in experiments.values():
            if experiment.notebook not in self.notebooks:
                raise unknown_name("notebook", experiment.notebook, self.notebooks)
        return experiments

    @functools.cached_property
    def _catalogue(self) -> dict[str, Any]:
        catalogue = read_yaml(self.source / CATALOGUE)
        if any(name in json.dumps(catalogue) for name in _REMOVED_MODULES):
            raise ValueError(
                f"{self.source} is a working copy from evobook 0.1, whose notebooks and chapters "
                "this release cannot run. In another folder, make a new one with `evobook init "
                "FOLDER`, then move results/ and your own edits there. Stored runs still open."
            )
        return catalogue

    def _entries(self, section: str, kind: type) -> dict[str, Any]:
        try:
            return {name: kind(name, **entry) for name, entry in self._catalogue[section].items()}
        except (TypeError, KeyError, AttributeError) as error:
            raise ValueError(f"{CATALOGUE} has a bad entry under '{section}': {error}") from error

    def experiment(self, name: str) -> Experiment:
        if name not in self.experiments:
            raise unknown_name("experiment", name, self.experiments)
        return self.experiments[name]

    def subject(self, notebook: str, values: Mapping[str, Any]) -> list[Any]:
        """Return what a run of `notebook` is about. Only runs of one subject can be compared."""
        names = self.notebooks[notebook].subject if notebook in self.notebooks else []
        defaults = self.notebooks[notebook].load("model").model_fields if names else {}
        return [notebook, *(str(values.get(name, defaults[name].default)) for name in names)]

    def experiment_on(self, notebook: str, values: Mapping[str, Any]) -> Experiment | None:
        """Return the experiment on the same problem or data as `values`, if there is one."""
        wanted, experiments = self.subject(notebook, values), self.experiments.values()
        alike = (e for e in experiments if self.subject(e.notebook, e.parameters or {}) == wanted)
        return next(alike, None)

    def sizes(self, notebook: str, values: Mapping[str, Any], profile: str) -> dict[str, Any]:
        """Return what `profile` sets in the experiment on these `values`, or else in the first."""
        others = (e for e in self.experiments.values() if e.notebook == notebook)
        experiment = self.experiment_on(notebook, values) or next(others, None)
        return experiment.sizes(profile) if experiment else {}

    def notebook_file(self, notebook: str) -> Path:
        return self.source / "notebooks" / f"{notebook}.ipynb"

    def default_folder(self, experiment: str, profile: str) -> Path:
        return self.root / "results" / profile / experiment

    def published_folder(self, experiment: str) -> Path:
        return self.source / "data" / "published" / experiment

    def named_folder(self, name: str) -> Path:
        return self.root / _NAMED_RUNS / name

    def named_runs(self) -> list[RunFolder]:
        """Return the reader's own runs, by name."""
        runs = map(RunFolder.if_present, sorted((self.root / _NAMED_RUNS).glob("[!.]*")))
        return [run for run in runs if run]

    def shown_run(self, experiment: str, profile: str | None) -> RunFolder | None:
        """Return the run that the book shows: the local one at `profile`, else the published."""
        local = RunFolder.if_present(self.default_folder(experiment, profile)) if profile else None
        return local or RunFolder.if_present(self.published_folder(experiment))

    def find_run(self, name: str, profile: str | None) -> RunFolder:
        """Return the run that a user means by an experiment's name, a run's name or a path."""
        if name in self.experiments:
            if run := self.shown_run(name, profile):
                return run.checked()
            raise ValueError(f"{name} has no {'such' if profile else 'published'} run yet.")
        named = {run.path.name: run for run in self.named_runs()}
        if name not in named and not Path(name).exists():
            raise unknown_name("run", name, [*self.experiments, *named])
        return (named.get(name) or RunFolder(name)).checked()
