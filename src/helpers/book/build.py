"""Building the book, strictly, and no more of it than has changed."""

import importlib.metadata
import os
import shutil
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from helpers.runs import Project, RunFolder, code_digest, file_digest
from helpers.runs.digests import folder_digest, value_digest
from helpers.runs.planning.project import CATALOGUE, DEFAULT_PROFILE
from helpers.runs.storage.writing import reserved

from .output import Output
from .sources import gather

# What evobook writes in book/_build. The last is a scratch folder, and wholly its own.
_HTML, _PDF, _WORK = "html", "evobook.pdf", "sphinx"
_PAGE_SUFFIXES = (".md", ".ipynb")


def render(project: Project, profile: str | None) -> Path:
    """Render the local runs at `profile`, and the published ones where there are none.

    Returns the first page. A failed build leaves the last good one.
    """
    build = _build_folder(project)
    work, html = build / _WORK, build / _HTML
    with reserved(html):
        output = _output(build)
        files = gather(project, profile)
        context = _context(project, profile, files)
        everything = value_digest(context, {name: text.hex() for name, text in files.items()})
        os.environ.update(EVOBOOK_PROJECT=str(project.root), EVOBOOK_PROFILE=profile or "")

        if _stamp(work / "book.stamp") != everything or not (html / "index.html").exists():
            from .sphinx_run import run_sphinx

            _check_runs(project, profile)
            (work / "book.stamp").unlink(missing_ok=True)
            # Sphinx rereads only edited pages. It cannot see that a run has changed, and it
            # forgets a page's warnings once it has read the page.
            if _stamp(work / "pages.stamp") != context:
                shutil.rmtree(work, ignore_errors=True)
            (work / "pages.stamp").unlink(missing_ok=True)
            _mirror(files, work / "source")
            print("Rendering the book", file=sys.stderr)
            rendered = run_sphinx(work)
            pages = filter(Path.is_file, rendered.rglob("*"))
            output.replace({f"{_HTML}/{page.relative_to(rendered)}": page for page in pages})
            (work / "pages.stamp").write_text(context)
            (work / "book.stamp").write_text(everything)
        (work / "profile.stamp").write_text(profile or "")
    return html / "index.html"


def render_pdf(project: Project) -> Path:
    """Print the book at the profile that was last rendered, and return the PDF."""
    from .pdf import find_chromium, print_book

    browser = find_chromium()
    build = _build_folder(project)
    render(project, _stamp(build / _WORK / "profile.stamp") or None)
    with reserved(build / _HTML):
        output = _output(build)
        if not output.is_ours(_PDF):
            print("Printing the book", file=sys.stderr)
            output.add({_PDF: print_book(build / _HTML, build / _WORK, browser)})
    return build / _PDF


def clean(project: Project) -> None:
    """Remove what `render` has written, unless it was edited, and nothing else."""
    build = _build_folder(project)
    with reserved(build / _HTML):
        _output(build).replace({})
        shutil.rmtree(build / _WORK, ignore_errors=True)
    with suppress(OSError):
        build.rmdir()


def _build_folder(project: Project) -> Path:
    return project.root / "book" / "_build"


def _output(build: Path) -> Output:
    output = Output(build)
    output.adopt(_HTML, build / _WORK / "html.stamp")  # of version 0.1.0, which kept no record
    return output


def _runs_shown(project: Project, profile: str | None) -> list[RunFolder]:
    named = project.named_runs()
    profiles = {profile, *(run.profile or DEFAULT_PROFILE for run in named)}
    shown = [project.shown_run(name, p) for name in project.experiments for p in profiles]
    return [run for run in (*shown, *named) if run]


def _check_runs(project: Project, profile: str | None) -> None:
    """Refuse a damaged table, and name any other file that is shown as a user has left it."""
    for run in {run.path: run for run in _runs_shown(project, profile)}.values():
        run.checked()
        for name in run.edited_files() if not run.is_of_first_release else ():
            print(f"{run.path / name} was changed after the run.", file=sys.stderr)


def _context(project: Project, profile: str | None, files: Mapping[str, bytes]) -> str:
    """Hash all that a page's rendering depends on, besides the pages' own text."""
    return value_digest(
        profile,
        {str(run.path): folder_digest(run.path) for run in _runs_shown(project, profile)},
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
