"""The real notebooks and the real book at the smoke profile, from `evobook init` to Chromium."""

import re
import shlex
import sys
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
import yaml
from bs4 import BeautifulSoup
from playwright.sync_api import sync_playwright

from helpers.book.pdf import find_chromium
from helpers.runs import Project, RunFolder
from helpers.runs.planning.plan import make_plan

ROOT = Path(__file__).parents[2]
ONE_PER_NOTEBOOK = ["activation_german_credit", "nn_weights", "tsp"]


@pytest.fixture(scope="module")
def report(terminal_in, tmp_path_factory):
    parent = tmp_path_factory.mktemp("whole book")
    terminal_in(parent).evobook("init", "report")
    report = terminal_in(parent / "report")
    report.output = report.evobook("build", "--profile", "smoke")
    report.html = report.folder / "book/_build/html"
    report.pages = sorted(p for p in report.html.rglob("*.html") if "_static" not in p.parts)
    assert len(report.pages) > 20
    return report


@pytest.fixture(scope="module")
def chromium():
    try:
        return find_chromium()
    except ValueError as error:
        pytest.skip(str(error))


@pytest.fixture(scope="module")
def tab(chromium):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        yield browser.new_context(offline=True).new_page()
        browser.close()


def test_the_bundled_experiments_run_quietly_and_privately(report):
    folders = sorted((report.folder / "results/smoke").iterdir())
    assert {f.name for f in folders} == {*ONE_PER_NOTEBOOK, "flipflop", "four_peaks"}
    assert "warning" not in report.output.lower()
    for folder in folders:
        run = RunFolder(folder)
        texts = [(folder / name).read_bytes().decode("latin-1") for name in run.info["files"]]
        texts += [str(run.info), *(run.table(name).to_csv() for name in run.tables)]
        for private in (report.folder.parent, ROOT, sys.prefix, f"{Path.home()}/"):
            assert not any(str(private) in text for text in texts), (folder.name, private)


def test_a_second_build_does_nothing(report):
    assert not re.search("Running|Rendering", report.evobook("build", "--profile", "smoke"))


@pytest.mark.parametrize("experiment", ONE_PER_NOTEBOOK)
def test_plain_papermill_on_a_cluster_gives_the_same_results(
    experiment, report, cluster, terminal_in, tmp_path, assert_same_results
):
    plan = make_plan(Project(ROOT, ROOT), experiment, "smoke")
    values = plan.parameters.settings() | {"scheduler": cluster.address, "out": "run"}
    cluster.grow_to(1)
    terminal = terminal_in(tmp_path, EVOBOOK_CACHE=tmp_path / "empty cache")
    notebook = ROOT / "notebooks" / f"{plan.notebook}.ipynb"
    terminal.run("papermill", notebook, "out.ipynb", "-y", yaml.safe_dump(values))
    local = RunFolder(report.folder / "results/smoke" / experiment)
    assert_same_results(local, RunFolder(tmp_path / "run"))


@pytest.mark.parametrize("experiment", ONE_PER_NOTEBOOK)
def test_a_run_verifies(report, experiment):
    assert "values agree" in report.evobook("verify", experiment, "--profile", "smoke")


def test_links_and_images_lead_somewhere(report):
    documents = {page: BeautifulSoup(page.read_text(), "html.parser") for page in report.pages}
    anchors = {page: {tag["id"] for tag in doc.select("[id]")} for page, doc in documents.items()}
    faults = []
    for page, document in documents.items():
        faults += [(page.name, tag) for tag in document.select("img") if not tag.get("alt")]
        for tag in document.select("[href], [src]"):
            address = urlsplit(tag.get("href") or tag.get("src") or "")
            if address.scheme or address.netloc:
                faults += [] if tag.name == "a" else [(page.name, tag)]
                continue
            target = (page.parent / unquote(address.path)).resolve() if address.path else page
            fragment = unquote(address.fragment)
            if not target.exists() or (
                fragment and fragment not in anchors.get(target, [fragment])
            ):
                faults.append((page.name, tag))
    assert faults == []


def test_every_page_works_from_disk_on_a_phone(report, tab):
    faults = []
    tab.on("pageerror", lambda error: faults.append((tab.url, error.message)))
    tab.on("requestfailed", lambda request: faults.append((tab.url, request.url)))
    tab.set_viewport_size({"width": 390, "height": 800})
    for page in report.pages:
        tab.goto(page.as_uri())
        tab.evaluate("window.MathJax?.startup?.promise")
        broken = tab.evaluate("""() => [
            ...document.querySelectorAll('.math:not(:has(mjx-container))'),
            ...document.querySelectorAll('mjx-merror, [data-mjx-error]'),
            ...[...document.images].filter(image => !image.naturalWidth),
            ...(document.documentElement.scrollWidth > innerWidth ? [document.head] : []),
        ].map(element => element.outerHTML.slice(0, 200))""")
        faults += [(page.name, element) for element in broken]
    assert faults == []


def test_search_finds_a_chapter(report, tab):
    tab.goto(f"{(report.html / 'search.html').as_uri()}?q=annealing")
    tab.wait_for_selector("#search-results li a")
    assert tab.locator("#search-results li a").count() > 0


def test_the_book_prints(report, chromium):
    report.evobook("pdf")
    assert (report.folder / "book/_build/evobook.pdf").read_bytes().count(b"/Type /Page\n") > 20


def test_the_manuals_commands_run_as_written(report):
    def blocks(page, language):
        text = (ROOT / "docs" / page).read_text()
        return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)

    for line in blocks("commands.md", "sh")[0].splitlines():
        _, *arguments = shlex.split(line, comments=True)
        assert report.evobook(*arguments, "--profile", "smoke").strip()
    assert "60" in report.run("python", "-c", blocks("run-folders.md", "python")[0])
    report.run("python", "-c", blocks("cluster.md", "python")[-1])
