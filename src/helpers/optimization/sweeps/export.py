"""A stored run of `discrete_optimization` in the format that IOHanalyzer reads."""

from pathlib import Path

import pandas as pd

from helpers.optimization.ioh_export import COLUMNS, export_ioh_table
from helpers.runs import RunFolder


def export_run(run: RunFolder, destination: str | Path) -> Path:
    """Write every run of each method, under each protocol, to the new folder `destination`."""
    if not run.has("improvements"):
        raise ValueError("Only a run of discrete_optimization can be exported to IOHanalyzer.")
    # A run's row in `runs` marks its last evaluation.
    rows = pd.concat([run.table("improvements"), run.table("runs")])
    rows["method"] += " (" + rows["protocol"] + ")"
    facts = run.info["problem"]
    instance = [facts["threshold"], sorted(run.info["inputs"].values())]
    instance += [run.parameters[name] for name in ("instance", "space", "values", "low", "high")]
    about = facts["name"], facts["size"], facts["maximize"]
    return export_ioh_table(destination, rows[COLUMNS], *about, instance=instance)
