"""Building the book, strictly, and no more of it than has changed."""

import importlib.metadata
import os
import shutil
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from helpers.runs import Project, code_digest, file_digest
from helpers.runs.digests import value_digest
from helpers.runs.planning.project import CATALOGUE, DEFAULT_PROFILE
from helpers.runs.storage.writing import reserved

from .sources import gather

# All that evobook writes in book/_build.
_HTML, _PDF, _WORK = "html", "evobook.pdf", "sphinx"
_PAGE_SUFFIXES = (".md", ".ipynb")


def render(project: Project, profile: str | None) -> Path:
    """Render the local runs at `profile`, and the published ones where there are none.

    Returns the first page. A failed build leaves the last good one.
    """
    build = _build_folder(project)
    work, html = build / _WORK, build / _HTML
    with reserved(html):
        files = gather(project, profile)
        context = _context(project, profile, files)
        everything = value_digest(context, {name: text.hex() for name, text in files.items()})
        os.environ.update(EVOBOOK_PROJECT=str(project.root), EVOBOOK_PROFILE=profile or "")

        if _stamp(work / "html.stamp") != everything or not (html / "index.html").exists():
            from .sphinx_run import run_sphinx

            # Sphinx rereads only edited pages. It cannot see that a run has changed, and it
            # forgets a page's warnings once it has read the page.
            if _stamp(work / "pages.stamp") != context:
                shutil.rmtree(work, ignore_errors=True)
            (work / "pages.stamp").unlink(missing_ok=True)
            _mirror(files, work / "source")
            print("Rendering the book", file=sys.stderr)
            rendered = run_sphinx(work, "html")
            shutil.rmtree(html, ignore_errors=True)
            rendered.rename(html)
            (build / _PDF).unlink(missing_ok=True)
            (work / "pages.stamp").write_text(context)
            (work / "html.stamp").write_text(everything)
        (work / "profile.stamp").write_text(profile or "")
    return html / "index.html"


def render_pdf(project: Project) -> Path:
    """Print the book at the profile that was last rendered, and return the PDF."""
    from .pdf import find_chromium, print_book

    browser = find_chromium()
    build = _build_folder(project)
    render(project, _stamp(build / _WORK / "profile.stamp") or None)
    with reserved(build / _HTML):
        if not (build / _PDF).exists():
            print("Printing the book", file=sys.stderr)
            print_book(build / _WORK, browser).rename(build / _PDF)
    return build / _PDF


def clean(project: Project) -> None:
    """Remove what `render` has written, and nothing else."""
    build = _build_folder(project)
    with reserved(build / _HTML):
        for folder in (_HTML, _WORK):
            shutil.rmtree(build / folder, ignore_errors=True)
        (build / _PDF).unlink(missing_ok=True)
    with suppress(OSError):
        build.rmdir()


def _build_folder(project: Project) -> Path:
    return project.root / "book" / "_build"


def _context(project: Project, profile: str | None, files: Mapping[str, bytes]) -> str:
    """Hash all that a page's rendering depends on, besides the pages' own text."""
    named = project.named_runs()
    profiles = {profile, *(run.profile or DEFAULT_PROFILE for run in named)}
    shown = [project.shown_run(name, p) for name in project.experiments for p in profiles]
    return value_digest(
        profile,
        {str(run.path): run.info for run in (*shown, *named) if run},
        {name: name.endswith(_PAGE_SUFFIXES) or text.hex() for name, text in files.items()},
        file_digest(project.source / CATALOGUE),
        code_digest("helpers"),
        importlib.metadata.version("jupyter-book"),
    )


def _stamp(path: Path) -> str | None:
    return path.read_text() if path.exists() else None


def _mirror(files: Mapping[str, bytes], folder: Path) -> None:
    """Write `files`, leaving alone those that are unchanged, because Sphinx goes by their times."""
    for name, content in files.items():
        path = folder / name
        if not path.exists() or path.read_bytes() != content:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
