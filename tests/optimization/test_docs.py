"""The manual's examples run, and a new problem or algorithm is one new file."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import helpers
from helpers.optimization.engines import dispatch

ROOT = Path(__file__).parents[2]


def examples(page, folder):
    """Save the blocks that begin with a file's name, and return the others as one program."""
    text = (ROOT / "docs" / f"{page}.md").read_text("utf-8")
    program = ""
    for name, code in re.findall(r"```python\n(?:# (\w+\.py)\n)?(.*?)```", text, re.DOTALL):
        if name:
            (folder / name).write_text(code)
        else:
            program += code
    assert program
    return program


@pytest.mark.parametrize("page", ["optimization", "sweeps", "mlrose", "extending"])
def test_the_examples_run(page, tmp_path, monkeypatch):
    program = examples(page, tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    exec(program, {})


def test_the_docstrings_example_runs():
    assert doctest.testmod(dispatch) == (0, 2)


def test_one_new_file_gives_a_problem_or_an_algorithm_a_name(tmp_path):
    package = shutil.copytree(Path(helpers.__file__).parent, tmp_path / "helpers") / "optimization"
    examples("extending", tmp_path)
    shutil.move(tmp_path / "partition.py", package / "problems")
    shutil.move(tmp_path / "threshold_accepting.py", package / "algorithms")
    code = (
        "from helpers.optimization import make_algorithm, make_problem, optimize;"
        "algorithm = make_algorithm('threshold_accepting', decay=0.99);"
        "print(optimize(make_problem('partition', 20), algorithm, 500).evaluations)"
    )
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    assert subprocess.check_output([sys.executable, "-c", code], env=environment).strip() == b"500"
