"""The book as a PDF: one long page, printed by Chromium."""

import os
import shutil
import subprocess
from pathlib import Path

import yaml
from pypdf import PdfReader

from helpers.runs.execution.sockets import socket_folder

from .print_page import PrintPage
from .sources import TOC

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


def print_book(html: Path, work: Path, browser: str) -> Path:
    """Print the pages in `html`, which were rendered from the sources in `work`, to a PDF there."""
    book = PrintPage(html, yaml.safe_load((work / "source" / TOC).read_bytes()))
    page, pdf = work / "print.html", work / "print.pdf"
    # Chromium cannot say on which page a link's target falls, so a first print finds that out.
    page.write_text(book.text({}), "utf-8")
    _print(browser, page, pdf)
    page.write_text(book.text(_page_numbers(pdf)), "utf-8")
    _print(browser, page, pdf)
    return pdf


def _page_numbers(pdf: Path) -> dict[str, int]:
    reader = PdfReader(pdf)
    return {
        name.removeprefix("/"): (reader.get_destination_page_number(place) or 0) + 1
        for name, place in reader.named_destinations.items()
    }


def _print(browser: str, page: Path, pdf: Path) -> None:
    pdf.unlink(missing_ok=True)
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
