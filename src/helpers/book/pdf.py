"""The book as a PDF: one long page, printed by Chromium."""

import os
import shutil
import subprocess
from pathlib import Path

from helpers.runs.execution.sockets import socket_folder

from .sphinx_run import run_sphinx

_BROWSERS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)
_OPTIONS = (
    "--headless",
    "--disable-gpu",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-pdf-header-footer",
    "--generate-pdf-document-outline",
    "--virtual-time-budget=120000",  # lets MathJax finish
)


def find_chromium() -> str:
    """Return the browser that `EVOBOOK_CHROMIUM` names, or else an installed Chromium or Chrome."""
    chosen = os.environ.get("EVOBOOK_CHROMIUM")
    for name in [chosen] if chosen else _BROWSERS:
        if browser := shutil.which(name):
            return browser
    raise ValueError("This needs Chromium or Chrome. Install one, or set EVOBOOK_CHROMIUM.")


def print_book(work: Path, browser: str) -> Path:
    """Print the sources in `work`, which have passed the strict build, and return the PDF."""
    page = run_sphinx(work, "singlehtml", strict=False) / "index.html"
    pdf = page.with_name("book.pdf")
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []  # Chromium refuses to start otherwise
    with socket_folder() as profile:
        places = [f"--user-data-dir={profile}", f"--print-to-pdf={pdf}", page.as_uri()]
        printing = subprocess.run(
            [browser, *_OPTIONS, *as_root, *places],
            capture_output=True,
            text=True,
            env=os.environ | {"TMPDIR": profile},
        )
    if not pdf.exists():
        raise OSError(f"{browser} printed no PDF: {printing.stderr.strip()[-500:]}")
    return pdf
