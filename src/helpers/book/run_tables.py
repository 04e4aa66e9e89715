"""Tables about the runs themselves, for the appendix."""

import pandas as pd

from helpers.report import ShownRun, load_run
from helpers.runs import Project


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
        }
        for run in runs
    )


def _hardware(run: ShownRun) -> str:
    machine = "{processor}, {cores} cores, {memory_gb} GB".format(**run.info["hardware"])
    device = str(run.info.get("device", "cpu"))
    return machine if device.lower().startswith("cpu") else f"{machine}, {device}"


def environments(runs: list[ShownRun]) -> pd.DataFrame:
    """Return the hardware, the commit and each version, with the experiments that had it."""
    users: dict[str, dict[str, list[str]]] = {}
    for run in runs:
        facts = {"hardware": _hardware(run), "commit": run.info["commit"] or "unknown"}
        for name, value in (facts | run.info["versions"]).items():
            users.setdefault(name, {}).setdefault(value, []).append(run.experiment)
    rows = [
        (name, value, "all" if len(names) == len(runs) else ", ".join(names))
        for name, values in users.items()
        for value, names in values.items()
    ]
    return pd.DataFrame(rows, columns=["Part", "Version", "Experiments"])
