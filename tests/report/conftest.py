"""Strict builds of a few pages, and notebook runs in this process, which spares a kernel."""

import io
import json
import shutil
from pathlib import Path

import matplotlib.pyplot as plt
import pytest
from jupyter_book.config import get_final_config
from sphinx.application import Sphinx
from sphinx.util.docutils import docutils_namespace, patch_docutils

from helpers.runs import Project, Run, RunFolder

ROOT = Path(__file__).parents[2]
BOOK = ROOT / "book"


@pytest.fixture(scope="session")
def render_pages(tmp_path_factory):
    def render_pages(pages):
        """Build named pages strictly, with the book's settings, and return the folder of HTML."""
        source = tmp_path_factory.mktemp("book")
        shutil.copy(BOOK / "references.bib", source)
        index = "# Book\n```{toctree}\n:numbered:\n" + "\n".join(pages) + "\n```\n"
        for name, text in {"index": index + "```{bibliography}\n```\n", **pages}.items():
            (source / name).parent.mkdir(exist_ok=True)
            (source / f"{name}.md").write_text(text)
        config, _ = get_final_config(
            user_yaml=BOOK / "_config.yml",
            cli_config={"latex_individualpages": False},
            use_external_toc=False,
        )
        html, warnings = source / "_build" / "html", io.StringIO()
        with patch_docutils(None), docutils_namespace():
            doctrees = source / "_build" / "doctrees"
            Sphinx(source, None, html, doctrees, "html", config, None, warnings).build()
        faults = [line for line in warnings.getvalue().splitlines() if str(source) in line]
        assert not faults, warnings.getvalue()
        return html

    return render_pages


@pytest.fixture(scope="session")
def execute(tmp_path_factory):
    def execute(experiment, out=None, figures=False, edit=("", ""), **changes):
        """Run an experiment at the smoke profile, with `changes` to its parameters."""
        entry = Project(ROOT, ROOT).experiment(experiment)
        out = out or tmp_path_factory.mktemp("run")
        values = entry.values("smoke") | {"workers": 1, "out": str(out)} | changes
        notebook = json.loads((ROOT / "notebooks" / f"{entry.notebook}.ipynb").read_text())
        variables = {}
        with pytest.MonkeyPatch.context() as patch:
            if not figures:  # they are drawn all the same, but saving them takes most of the time
                patch.setattr(Run, "figure", lambda *_: plt.close("all"))
            for cell in notebook["cells"]:
                if cell["cell_type"] == "code":
                    exec("".join(cell["source"]).replace(*edit), variables)
                    if "parameters" in cell["metadata"].get("tags", []):
                        variables |= values
        return RunFolder(out)

    return execute


@pytest.fixture(scope="session")
def tsp_run(execute):
    return execute("tsp", figures=True, size=12, tuning_levels=2)


@pytest.fixture(scope="session")
def network_run(execute):
    return execute("nn_weights")
