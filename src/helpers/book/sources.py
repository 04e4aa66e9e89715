"""The book's sources: its own pages, the manual, the executed notebooks and the reader's runs."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path

import yaml

from helpers.runs import Project, RunFolder
from helpers.runs.digests import value_digest
from helpers.runs.planning.plan import is_parameters_cell
from helpers.runs.storage.folder import NOTEBOOK
from helpers.text import escape_markdown

TOC = "_toc.yml"
_RUN_PAGE = "runs/_run.md"
_LINK_OUT_OF_DOCS = re.compile(r"!?\[([^\]]*)\]\(\.\./(?!book/)[^)]*\)")


def gather(project: Project, profile: str | None) -> dict[str, bytes]:
    """Return every file that Sphinx reads, by its path in the book."""
    files = dict(_files(project.source / "book"))
    manual = {f"docs/{name}": content for name, content in _files(project.source / "docs")}
    manual |= {name: _manual_page(text) for name, text in manual.items() if name.endswith(".md")}
    notebooks = {
        f"notebooks/{name}.ipynb": _titled_notebook(run, experiment.title)
        for name, experiment in project.experiments.items()
        if (run := project.shown_run(name, profile)) and NOTEBOOK in run.info["files"]
    }
    template = files.pop(_RUN_PAGE).decode()
    runs = dict(_run_page(project, template, run) for run in project.named_runs())

    toc = yaml.safe_load(files[TOC])
    for entry in (entry for part in toc["parts"] for entry in part["chapters"]):
        if pages := {"notebooks/index": notebooks, "runs/index": runs}.get(entry.get("file")):
            entry["sections"] = [{"file": name} for name in pages]
            files[f"{entry['file']}.md"] += b"\n```{tableofcontents}\n```\n"
    return files | manual | notebooks | runs | {TOC: yaml.safe_dump(toc).encode()}


def _files(folder: Path, prefix: str = "") -> Iterator[tuple[str, bytes]]:
    for entry in sorted(folder.glob("[!.]*")):
        if entry.is_file():
            yield prefix + entry.name, entry.read_bytes()
        elif entry.name != "_build":
            yield from _files(entry, f"{prefix}{entry.name}/")


def _manual_page(page: bytes) -> bytes:
    """Point links at the book's pages; one to any other file of the repository becomes text."""
    return _LINK_OUT_OF_DOCS.sub(r"\1", page.decode()).replace("](../book/", "](../").encode()


def _titled_notebook(run: RunFolder, title: str) -> bytes:
    """Several experiments share a notebook, so each copy takes its experiment's title."""
    notebook = run.notebook()
    first = notebook["cells"][0]
    if first["cell_type"] == "markdown":
        heading = f"# {escape_markdown(title)}"
        first["source"] = re.sub(r"^# .*", lambda _: heading, "".join(first["source"]))
    for cell in notebook["cells"]:
        if is_parameters_cell(cell):  # the next cell has the real values
            cell["metadata"]["tags"].append("hide-input")
    return json.dumps(notebook).encode()


def _run_page(project: Project, template: str, run: RunFolder) -> tuple[str, bytes]:
    """The page's code gets the run's name in hexadecimal, so that no name is ever read as code."""
    name = run.path.name
    slug = name if re.fullmatch(r"[a-z0-9_-]+", name) else value_digest(name)[:12]
    title = name
    if name.endswith(f"-{run.info['identity'][:8]}"):  # nobody named it
        about = project.subject(run.info["notebook"], run.parameters)[1:]
        title = f"{', '.join(about) or name}, {run.info['started'][:16].replace('T', ' ')}"
    # The theme puts a title into HTML without escaping it.
    title = title.replace("<", "\N{FULLWIDTH LESS-THAN SIGN}")
    page = template.replace("RUN_KEY", os.fsencode(name).hex()).replace(
        "RUN_NAME", escape_markdown(title)
    )
    return f"runs/run-{slug}.md", page.encode()
