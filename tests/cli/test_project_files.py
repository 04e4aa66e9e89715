"""The files around the code stay in step with it."""

import json
import re
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from helpers import cli
from helpers.runs import Project
from helpers.runs.planning.plan import make_plan
from helpers.runs.planning.project import PROFILES
from scripts.parameters_page import parameters_page

ROOT = Path(__file__).parents[2]
PROJECT = Project(ROOT, ROOT)
PACKAGE = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


def test_the_conda_environment_has_the_packages_dependencies():
    *conda, pip = yaml.safe_load((ROOT / "environment.yml").read_text())["dependencies"]
    listed = {*conda, *pip["pip"]} - {"pip", "--editable .[dev]"}
    python = f"python={(ROOT / '.python-version').read_text().strip()}"
    assert listed == {python, *PACKAGE["dependencies"]}


def test_the_lock_file_pins_every_dependency():
    lines = (ROOT / "requirements.lock").read_text().splitlines()
    pins = [Requirement(line) for line in lines if not line.startswith("#")]
    for text in PACKAGE["dependencies"] + PACKAGE["optional-dependencies"]["dev"]:
        wanted = Requirement(text)
        pinned = [next(iter(p.specifier)) for p in pins if p.name == canonicalize_name(wanted.name)]
        assert pinned, f"run `make lock` for {text}"
        assert all(pin.version in wanted.specifier for pin in pinned), text


def test_the_version_is_the_same_everywhere():
    assert yaml.safe_load((ROOT / "CITATION.cff").read_text())["version"] == PACKAGE["version"]
    assert f"## {PACKAGE['version']}\n" in (ROOT / "CHANGELOG.md").read_text()


def test_the_page_of_parameters_is_current():
    assert (ROOT / "docs/parameters.md").read_text() == parameters_page(PROJECT), "run `make docs`"


def test_the_book_includes_the_whole_manual():
    listed = re.findall(r"file: docs/(\S+)", (ROOT / "book/_toc.yml").read_text())
    assert sorted(listed) == sorted(page.stem for page in ROOT.glob("docs/*.md"))


@pytest.mark.parametrize("name", PROJECT.notebooks)
def test_a_notebook_has_its_models_defaults_and_no_outputs(name):
    cells = json.loads(PROJECT.notebook_file(name).read_text())["cells"]
    (cell,) = [cell for cell in cells if "parameters" in cell["metadata"].get("tags", [])]
    values = {}
    exec("".join(cell["source"]), {}, values)
    model = PROJECT.notebooks[name].load("model")
    assert values.keys() == model.model_fields.keys()
    assert model.checked(values).model_dump(mode="json") == model().model_dump(mode="json")
    assert not any(cell.get("outputs") for cell in cells)


@pytest.mark.parametrize("experiment", PROJECT.experiments)
def test_an_experiment_is_valid_and_distinct_at_the_small_profiles(experiment):
    plans = {profile: make_plan(PROJECT, experiment, profile) for profile in PROFILES}
    assert len({plans[profile].identity for profile in ("smoke", "quick", "paper")}) == 3


def test_checking_parameters_loads_no_numerical_library():
    models = [notebook.model.partition(":")[0] for notebook in PROJECT.notebooks.values()]
    script = f"import sys, {', '.join(models)}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numpy", "pandas"} & set(loaded)


def documented_commands():
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("book/[!_]*/*.md")]
    for page in sorted([*pages, *ROOT.glob("book/*.md")]):
        text = page.read_text().replace("\\\n", " ")
        blocks = re.findall(r"^ *```(?:sh|bash|console)\n(.*?)```", text, re.DOTALL | re.MULTILINE)
        lines = [line for block in blocks for line in block.splitlines()]
        for line in lines + re.findall(r"`((?:make |evobook run [a-z])[^`]*)`", text):
            words = shlex.split(line, comments=True)
            if words[:1] in (["evobook"], ["make"], ["papermill"]) and "&&" not in words:
                yield pytest.param(words, id=f"{page.name}: {shlex.join(words)[:70]}")


@pytest.mark.parametrize("words", list(documented_commands()))
def test_a_documented_command_is_accepted(words, tmp_path, monkeypatch):
    """Each passes the checks that come before any work; `test_whole_book` runs a page of them."""
    program, command, *arguments = words
    if program == "make":
        subprocess.run(["make", "--dry-run", *words[1:]], cwd=ROOT, check=True)
    elif program == "papermill":
        values = dict(zip(arguments[2::3], arguments[3::3], strict=True))
        PROJECT.notebooks[Path(command).stem].load("model").checked(values)
    else:
        options = cli.main.commands[command].make_context(command, arguments).params
        if command == "run":
            monkeypatch.setattr(
                "helpers.runs.Parameters.identity", lambda _: "without the user's files"
            )
            monkeypatch.chdir(tmp_path)
            for _, value in options["pairs"]:
                if re.fullmatch(r"[\w-]+\.[a-z]+(:\w+)?", value):
                    Path(value.partition(":")[0]).touch()
            pairs = dict(options["pairs"])
            make_plan(PROJECT, options["target"], options["profile"], pairs, options["name"])
