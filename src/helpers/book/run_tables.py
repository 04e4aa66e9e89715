"""Tables about the runs themselves, for the appendix and for "Your runs"."""

import pandas as pd

from helpers.report import ShownRun, load_run
from helpers.runs import Project, RunFolder


def shown_runs() -> list[ShownRun]:
    """Return the run behind each experiment's chapter, where there is one."""
    return [run for run in map(load_run, Project.find().experiments) if run]


def run_times(runs: list[ShownRun]) -> pd.DataFrame:
    """Return when each run was made, at what profile, and how long it took."""
    return pd.DataFrame(
        {
            "Experiment": run.experiment,
            "Run": "published" if run.published else f"yours, {run.info['profile']}",
            "Date": run.info["started"][:10],
            "Minutes": run.info["duration_seconds"] / 60,
            "Workers": run.info["workers"],
            "Hardware": _hardware(run),
            "Commit": run.info["commit"],
        }
        for run in runs
    )


def _hardware(run: ShownRun) -> str:
    machine = "{processor}, {cores} cores, {memory_gb} GB".format(**run.info["hardware"])
    device = str(run.info.get("device", "cpu"))
    return machine if device.lower().startswith("cpu") else f"{machine}, {device}"


def versions(runs: list[ShownRun]) -> pd.DataFrame:
    """Return each package's version, with the experiments that used it if they differ."""
    users: dict[tuple[str, str], list[str]] = {}
    for run in runs:
        for package in run.info["versions"].items():
            users.setdefault(package, []).append(run.experiment)
    rows = [
        (*package, "all" if len(names) == len(runs) else ", ".join(names))
        for package, names in sorted(users.items())
    ]
    return pd.DataFrame(rows, columns=["Package", "Version", "Experiments"])


def default_for(run: RunFolder) -> ShownRun:
    """Return the book's run of the experiment that `run` varies, or of the most similar one."""
    project = Project.find()
    experiment = project.experiments.get(run.info["experiment"]) or project.nearest_experiment(
        run.info["notebook"], run.parameters
    )
    return load_run(experiment.name) if experiment else ShownRun(run.info["notebook"], None)
