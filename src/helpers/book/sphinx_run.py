"""One strict run of Sphinx with Jupyter Book's configuration, silent unless it fails."""

import functools
import io
import os
import shutil
from pathlib import Path

import loky
from jupyter_book.config import get_final_config
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.errors import SphinxError
from sphinx.util.console import nocolor
from sphinx.util.docutils import docutils_namespace, patch_docutils
from sphinx_proof.domain import ProofDomain

from helpers.runs.workers.processes import die_with_parent

from .sources import TOC

# These keep no state while pages are read, but omit to say so, and Sphinx would use one core.
_PARALLEL_SAFE = ("sphinx_multitoc_numbering", "sphinx-mathjax-offline")
# This domain has no data of its own to merge, yet Sphinx insists on the method.
ProofDomain.merge_domaindata = lambda *_: None
os.register_at_fork(after_in_child=functools.partial(die_with_parent, os.getpid()))


def run_sphinx(work: Path) -> Path:
    """Build `work/source` into a new folder in `work`, and return that folder."""
    source, output = work / "source", work / "html"
    shutil.rmtree(output, ignore_errors=True)
    overrides = {
        "external_toc_path": TOC,
        "nitpicky": True,
        "html_copy_source": False,
        "latex_individualpages": False,
    }
    config, _ = get_final_config(
        user_yaml=source / "_config.yml", cli_config=overrides, sourcedir=source
    )
    config["extensions"].remove("sphinx_jupyterbook_latex")  # unused, and would cost a core
    complaints = io.StringIO()
    nocolor()
    try:
        with patch_docutils(None), docutils_namespace():
            app = Sphinx(
                srcdir=source,
                confdir=None,
                outdir=output,
                doctreedir=work / "doctrees",
                buildername="html",
                confoverrides=config,
                status=None,
                warning=complaints,
                warningiserror=True,
                keep_going=True,
                parallel=loky.cpu_count(),
            )
            for name in app.extensions.keys() & _PARALLEL_SAFE:
                app.extensions[name].parallel_read_safe = True
            app.connect("env-before-read-docs", _deal_out)
            app.build(force_all=True)
    except SphinxError as error:
        failure = _failure(getattr(error, "message", str(error)), source)
        failure.add_note(getattr(error, "traceback", ""))  # from one of Sphinx's own processes
        raise failure from error
    if app.statuscode:
        raise _failure(complaints.getvalue(), source)
    return output


def _deal_out(app: Sphinx, env: BuildEnvironment, pages: list[str]) -> None:
    """Sphinx gives each core a stretch of this list, in which the slow chapters are neighbours."""
    hands = app.parallel + 1
    pages[:] = [page for first in range(hands) for page in pages[first::hands]]


def _failure(cause: str, source: Path) -> ValueError:
    cause = cause.replace(f"{source}/docs/", "docs/").replace(f"{source}/", "book/")
    return ValueError(f"The book did not build.\n{cause.strip()}")
