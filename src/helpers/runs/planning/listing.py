"""What `evobook list` prints."""

import json
import textwrap
from collections.abc import Iterator

from helpers.runs.storage.folder import RunFolder

from .plan import make_plan
from .project import Project


def status_lines(project: Project, profile: str) -> Iterator[str]:
    """Yield a line for each experiment, with the state of its run, and for each named run."""
    width = max(map(len, project.experiments))
    yield f"Experiments, at the {profile} profile:"
    for name, experiment in project.experiments.items():
        yield f"  {name:{width}}  {_state(project, name, profile):14}  {experiment.title}"
    yield f"\nNotebooks: {', '.join(project.notebooks)}"
    if runs := project.named_runs():
        yield "\nYour runs:"
    for run in runs:
        origin = run.info["experiment"] or run.info["notebook"]
        yield f"  {run.path.name:{width}}  {run.info['started'][:10]:14}  from {origin}"


def _state(project: Project, experiment: str, profile: str) -> str:
    run = RunFolder.if_present(project.default_folder(experiment, profile))
    if run is None:
        is_published = RunFolder.if_present(project.published_folder(experiment))
        return "published only" if is_published else "not run"
    return "current" if make_plan(project, experiment, profile).is_met_by(run) else "out of date"


def parameter_lines(project: Project, target: str, profile: str) -> Iterator[str]:
    """Yield each parameter of an experiment or a notebook, with its value and its meaning."""
    plan = make_plan(project, target, profile if target in project.experiments else None)
    values = plan.parameters.model_dump(mode="json")
    for name, field in type(plan.parameters).model_fields.items():
        yield f"{name} = {json.dumps(values[name])}"
        yield textwrap.indent(textwrap.fill(field.description or "", 76), "    ")
