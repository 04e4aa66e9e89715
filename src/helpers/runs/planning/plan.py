"""From what the user asked for to a checked plan: which notebook, with what, and to where."""

import functools
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from helpers.runs.digests import code_digest, folder_digest, value_digest
from helpers.runs.names import unknown_name
from helpers.runs.storage.folder import RunFolder
from helpers.runs.storage.provenance import library_versions

from .parameters import Parameters
from .project import DEFAULT_PROFILE, PROFILES, Project, template_folder

_LONGEST_NAME = 60


@dataclass(frozen=True)
class Plan:
    """One run, ready to start. `is_default` marks the run that an experiment's chapter shows."""

    project: Project
    notebook: str
    experiment: str | None
    profile: str | None
    parameters: Parameters
    identity: str
    destination: Path
    is_default: bool

    @functools.cached_property
    def code(self) -> str:
        """Hash the notebook's code but for its parameters, its packages and the bundled data."""
        cells = json.loads(self.project.notebook_file(self.notebook).read_bytes())["cells"]
        data = (template_folder() / "data").glob("*/")
        results = ("published", "abagail")  # no run reads them
        code = [c for c in cells if c["cell_type"] == "code" and not is_parameters_cell(c)]
        return value_digest(
            [source for cell in code if (source := "".join(cell["source"]).strip())],
            code_digest(*self.project.notebooks[self.notebook].code),
            {folder.name: folder_digest(folder) for folder in data if folder.name not in results},
        )

    def is_met_by(self, run: RunFolder | None) -> bool:
        """Say whether running this plan would only repeat `run`."""
        # A user's code may read anything, so no hash can show that its run is current.
        runs_code = any(file.suffix.lower() == ".py" for file in self.parameters.input_files())
        return (
            run is not None
            and not runs_code
            and run.info["identity"] == self.identity
            and run.info.get("code") == self.code
            and library_versions().items() <= run.info["versions"].items()
            and run.is_intact()
        )


def is_parameters_cell(cell: Mapping[str, Any]) -> bool:
    """That cell is the reader's to edit in JupyterLab. A plan brings values of its own."""
    return "parameters" in cell["metadata"].get("tags", [])


def make_plan(
    project: Project,
    target: str,
    profile: str | None = None,
    overrides: Mapping[str, Any] | None = None,
    name: str | None = None,
) -> Plan:
    """Plan a run of an experiment or a notebook, or say what is wrong with the request."""
    overrides = overrides or {}
    experiment = project.experiments.get(target)
    if experiment:
        notebook, profile = experiment.notebook, profile or DEFAULT_PROFILE
        defaults = experiment.values(profile)
    elif target in project.notebooks:
        notebook = target
        defaults = project.sizes(notebook, overrides, profile) if profile else {}
    else:
        choices = {**project.experiments, **project.notebooks}
        raise unknown_name("experiment or notebook", target, choices)

    model = project.notebooks[notebook].load("model")
    parameters = model.checked({**defaults, **overrides})
    request = parameters.identity()
    default_folder = None
    if experiment and profile and parameters.settings() == model.checked(defaults).settings():
        default_folder = project.default_folder(target, profile).resolve()

    if name is not None and parameters.out:
        raise ValueError("Give a run either a name or an output folder, not both.")
    if parameters.out:
        destination = Path(parameters.out).expanduser().resolve()
        if destination != default_folder:
            _check_not_the_books(project, destination)
    elif name is not None:
        destination = project.named_folder(_checked_name(project, name)).resolve()
    else:
        destination = default_folder or project.named_folder(f"{target}-{request[:8]}").resolve()
    return Plan(
        project,
        notebook,
        target if experiment else None,
        profile,
        parameters,
        request,
        destination,
        is_default=destination == default_folder,
    )


def _checked_name(project: Project, name: str) -> str:
    if name in project.experiments:
        raise ValueError(f"{name!r} means the book's own run. Give yours another name.")
    is_plain = name.isprintable() and name == name.strip() and not set(name) & set("/\\")
    if not is_plain or name.startswith(".") or not 0 < len(name) <= _LONGEST_NAME:
        raise ValueError(
            f"A run's name has 1 to {_LONGEST_NAME} characters, with no slash, no dot at its "
            f"start and no space at either end, unlike {name!r:.80}. For a path, use --out."
        )
    return name


def _check_not_the_books(project: Project, destination: Path) -> None:
    folders = [project.default_folder("", profile) for profile in PROFILES]
    for folder in (*folders, project.published_folder("")):
        if destination.is_relative_to(folder.resolve()):
            raise ValueError(f"{folder} is for the book's own runs. Use --name, or another folder.")
