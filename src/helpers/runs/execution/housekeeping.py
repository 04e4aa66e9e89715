"""Making a working copy, and publishing its runs."""

import shutil
from pathlib import Path

from helpers.runs.planning.plan import make_plan
from helpers.runs.planning.project import Project, template_folder
from helpers.runs.storage.folder import RunFolder
from helpers.runs.storage.provenance import current_commit
from helpers.runs.storage.writing import beside, reserved, store

_PARTS = ("book", "data", "docs", "notebooks")


def make_working_copy(folder: Path) -> None:
    """Copy the installed book, notebooks, docs and data into `folder`, overwriting nothing."""
    if taken := [part for part in _PARTS if (folder / part).exists()]:
        raise ValueError(f"{folder / taken[0]} already exists. Choose another folder.")
    skip = shutil.ignore_patterns(".*", "_build", "__pycache__")
    with reserved(folder / "book"):
        staged = beside(folder / "book", "work")
        for part in _PARTS:
            shutil.copytree(template_folder() / part, staged / part, ignore=skip)
        for part in _PARTS:
            (staged / part).rename(folder / part)


def publish(project: Project, experiment: str) -> RunFolder:
    """Copy an experiment's run at the `published` profile into `data/published/`."""
    plan = make_plan(project, project.experiment(experiment).name, "published")
    run = RunFolder.if_present(plan.destination)
    if run is None or run.info["identity"] != plan.identity:
        raise ValueError(
            f"{experiment} has no run with the published profile's parameters. "
            f"Make it with `evobook run {experiment} --profile published`."
        )
    info = dict(run.checked().info)
    if info["commit"] is None and info.get("code") == plan.code:  # it ran where there is no git
        info["commit"] = current_commit()
    files = {name: run.read(name) for name in info["files"]}
    with reserved(destination := project.published_folder(experiment)):
        return store(destination, info, files)
