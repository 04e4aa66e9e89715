"""Runs of the two notebooks, executed in this process to spare a kernel and its imports."""

import json
from pathlib import Path

import pytest

from helpers.runs import Project, RunFolder

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def execute(tmp_path_factory):
    def execute(experiment, out=None, **changes):
        """Run an experiment at the smoke profile, with `changes` to its parameters."""
        entry = Project(ROOT, ROOT).experiment(experiment)
        out = out or tmp_path_factory.mktemp("run")
        values = entry.values("smoke") | {"workers": 1, "out": str(out)} | changes
        notebook = json.loads((ROOT / "notebooks" / f"{entry.notebook}.ipynb").read_text())
        variables = {}
        for cell in notebook["cells"]:
            if cell["cell_type"] == "code":
                exec("".join(cell["source"]), variables)
                if "parameters" in cell["metadata"].get("tags", []):
                    variables |= values
        return RunFolder(out)

    return execute


@pytest.fixture(scope="session")
def tsp_run(execute):
    return execute("tsp", size=12, tuning_levels=2)


@pytest.fixture(scope="session")
def network_run(execute):
    return execute("nn_weights")
