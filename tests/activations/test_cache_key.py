"""Cached trainings last until an edit that can change them."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import helpers

# Edits each file of a copy of the package in turn, and lists those that moved the cache.
SCRIPT = """
import json, sys
from pathlib import Path
from types import SimpleNamespace
import helpers
from helpers.activations.training.evaluator import TRAINING_CODE, results_cache

def place():
    return results_cache(TRAINING_CODE, SimpleNamespace(digest="data")).path

root, before, moved = Path(helpers.__file__).parent, place(), []
assert root == Path.cwd() / "helpers"
for file in root.rglob("*.py"):
    file.write_text("# A comment.\\n" + file.read_text())
assert place() == before
for file in root.rglob("*.py"):
    text = file.read_text()
    file.write_text(text + "\\nEDITED = True\\n")
    moved += [file.relative_to(root).as_posix().removesuffix(".py")] * (place() != before)
    file.write_text(text)
print(json.dumps(moved))
"""
EXPRESSIONS = "expression keras_function lookup primitives"
TRAINING = (
    "activation_layer batches builders compiler convolutions fast_layers initializers "
    "loss_inputs metric_names metrics networks scorers trainer trials"
)


def test_only_a_real_edit_to_the_training_code_orphans_the_cache(tmp_path):
    ignored = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(helpers.__file__).parent, tmp_path / "helpers", ignore=ignored)
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    output = subprocess.check_output([sys.executable, "-c", SCRIPT], cwd=tmp_path, env=environment)
    assert set(json.loads(output)) == {
        *(f"activations/expressions/{name}" for name in EXPRESSIONS.split()),
        *(f"activations/training/{name}" for name in TRAINING.split()),
        "activations/seeds",
        *("datasets/dataset", "datasets/scaling", "datasets/splits"),
    }
