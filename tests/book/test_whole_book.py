"""The real notebooks and the real book at the smoke profile, from `evobook init` to Chromium."""

import re
import shlex
import sys
import unicodedata
from collections import defaultdict
from pathlib import Path
from urllib.parse import unquote, urlencode, urlsplit

import pandas as pd
import pytest
import yaml
from bs4 import BeautifulSoup, NavigableString
from playwright.sync_api import expect, sync_playwright
from pypdf import PdfReader

from helpers.activations import Activation
from helpers.runs import Project, RunFolder
from helpers.runs.planning.plan import make_plan

ROOT = Path(__file__).parents[2]
ONE_PER_NOTEBOOK = ["activation_german_credit", "nn_weights", "tsp"]
PHONE = {"width": 390, "height": 800}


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
def browser(chromium):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        yield browser
        browser.close()


@pytest.fixture
def tab(browser):
    with browser.new_context(offline=True) as context:
        yield context.new_page()


def test_the_bundled_experiments_run_quietly_and_privately(report):
    folders = sorted((report.folder / "results/smoke").iterdir())
    assert {f.name for f in folders} == {
        *ONE_PER_NOTEBOOK,
        "flipflop",
        "four_peaks",
        "where_search_pays",
    }
    assert "warning" not in report.output.lower()
    for folder in folders:
        run = RunFolder(folder)
        texts = [(folder / name).read_bytes().decode("latin-1") for name in run.info["files"]]
        texts += [str(run.info), *(run.table(name).to_csv() for name in run.tables)]
        for private in (report.folder.parent, ROOT, sys.prefix, f"{Path.home()}/"):
            assert not any(str(private) in text for text in texts), (folder.name, private)


def test_a_second_build_does_nothing(report):
    assert not re.search("Running|Rendering", report.evobook("build", "--profile", "smoke"))


@pytest.mark.parametrize(
    "experiment",
    [*(pytest.param(x, marks=pytest.mark.slow) for x in ONE_PER_NOTEBOOK[:2]), ONE_PER_NOTEBOOK[2]],
)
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
    tab.set_viewport_size(PHONE)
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


def in_page(tab, check, *arguments):
    """Call a function of checks.js in the open page."""
    tab.add_script_tag(path=Path(__file__).with_name("checks.js"))
    return tab.evaluate(f"given => {check}(...given)", arguments)


def test_no_legend_in_the_book_covers_data(report, tab):
    figures = {file.name: file.read_text() for file in report.html.glob("_images/*.svg")}
    with_legends = {name: svg for name, svg in figures.items() if 'id="legend_1"' in svg}
    assert len(with_legends) > 20
    tab.goto("about:blank")
    assert in_page(tab, "figuresWithCoveredData", with_legends) == []


def test_a_wide_table_names_its_hidden_columns_and_keeps_its_labels_in_view(report, tab):
    tab.set_viewport_size(PHONE)
    tab.goto((report.html / "study_a/german-credit.html").as_uri())
    table = tab.locator(".pinned > table.computed", has_text="SD of F1")
    headings = table.locator("thead th")
    table.wait_for()
    hidden = [h for h in headings.all() if h.bounding_box()["x"] > PHONE["width"]]
    assert hidden[0].inner_text() in table.locator(".scroll-cue").inner_text()
    on_a_phone = tab.locator(".scroll-cue:visible").count()
    table.evaluate("table => table.parentElement.scrollLeft = 9999")
    for heading in (headings.first, headings.last):
        assert 0 <= heading.bounding_box()["x"] < PHONE["width"]
    tab.set_viewport_size({"width": 1900, "height": 1000})
    expect(tab.locator(".scroll-cue:visible")).not_to_have_count(on_a_phone)


@pytest.mark.parametrize("scheme", ["dark", "light"])
def test_pages_follow_the_devices_colour_scheme_and_stay_readable(report, tab, scheme):
    tab.emulate_media(color_scheme=scheme)
    for name in ("index", "study_a/german-credit", "notebooks/tsp"):
        tab.goto((report.html / f"{name}.html").as_uri())
        expect(tab.locator("html")).to_have_attribute("data-theme", scheme)
        assert in_page(tab, "hardToRead", ["success", "warning", "secondary", "danger"]) == []


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("own data", "docs/own-data.html#your-own-data"),
        ("How do I use my own data?", "docs/own-data.html"),
        ("missing values", "docs/own-data.html"),
        ("install", "docs/commands.html#installing"),
        ("add an algorithm", "docs/extending.html"),
        ("custom fitness function", "docs/optimization.html#your-own-fitness"),
        ("slur", "docs/cluster.html#slurm"),
        ("four peaks", "study_b/four_peaks.html"),
        ("german credit", "study_a/german-credit.html"),
        ("traveling salesman", "study_b/tsp.html"),
    ],
)
def test_search_from_disk_puts_the_right_page_first_with_excerpts(report, tab, query, first):
    errors = []
    tab.on("console", lambda message: message.type == "error" and errors.append(message.text))
    tab.goto(f"{(report.html / 'search.html').as_uri()}?{urlencode({'q': query})}")
    results = tab.locator("#search-results li")
    assert results.first.locator("a").get_attribute("href").startswith(first)
    assert len(results.first.locator(".context").inner_text()) > 40
    assert errors == []


@pytest.mark.parametrize("query", ["xyzzy", "the", "(*"])
def test_search_says_when_nothing_matches(report, tab, query):
    tab.goto(f"{(report.html / 'search.html').as_uri()}?{urlencode({'q': query})}")
    assert tab.locator("#search-results").inner_text().strip() == "No pages match."


def test_every_formula_in_a_download_can_be_typed(report):
    tables = [pd.read_csv(file, dtype=str) for file in report.html.glob("_downloads/*/*.csv")]
    formulas = {cell for table in tables for cell in table.get("Formula", pd.Series()).dropna()}
    assert len({*map(Activation.parse, formulas)}) > 3
    assert not [cell for t in tables for cell in [*t, *t.stack()] if "\\" in str(cell)]


def letters(text):
    """Text without what printing changes: spaces, ligatures and marks."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", text))


@pytest.fixture(scope="module")
def printed(report, chromium):
    """The PDF, with the text of each page and the points of each size of type."""
    report.evobook("pdf")
    pdf = PdfReader(report.folder / "book/_build/evobook.pdf")
    pdf.sizes = {}

    def note_size(text, outer, inner, font, size):
        if text.strip() and "/BaseFont" in font:  # mathematics has none, and has small indices
            pdf.sizes[round(size * abs(outer[0] * inner[0]), 1)] = text

    pdf.texts = [page.extract_text(visitor_text=note_size) for page in pdf.pages]
    places = pdf.named_destinations.items()
    pdf.page_of = {name[1:]: pdf.get_destination_page_number(place) for name, place in places}
    joined = (report.folder / "book/_build/sphinx/print.html").read_text()
    pdf.source = BeautifulSoup(joined, "html.parser")
    return pdf


def opening(target):
    """The first words that a reader sees at a link's target. An empty one stands before them."""
    if target.select_one(":scope > .eqno"):
        return letters(target.select_one(".eqno").text)
    texts = (node for node in target.next_elements if type(node) is NavigableString)
    return next(filter(None, map(letters, texts)))[:30]


@pytest.mark.slow
def test_each_link_in_the_pdf_lands_on_the_page_with_its_target(printed):
    links = [note.get_object() for page in printed.pages for note in page.get("/Annots", [])]
    assert all(link["/A"]["/URI"].startswith("http") for link in links if "/A" in link)
    names = {a["href"][1:] for a in printed.source.select("a[href^='#']")}
    assert {link["/Dest"][1:] for link in links if "/Dest" in link} == names
    targets = defaultdict(list)
    for tag in printed.source.select("[id]"):
        targets[tag["id"]].append(tag)
    for name in names:
        (target,) = targets[name]
        assert opening(target) in letters(printed.texts[printed.page_of[name]]), name


@pytest.mark.slow
def test_a_citation_in_the_pdf_leads_to_its_own_entry(printed):
    citations = printed.source.select(".bibtex-citation a")
    assert len(citations) > 30
    for link in citations:
        text = printed.texts[printed.page_of[link["href"][1:]]]
        assert letters(link["title"])[:30] in letters(text)


@pytest.mark.slow
def test_the_contents_give_the_page_that_each_chapter_opens(printed):
    entries = printed.source.select(".book-contents a")
    assert len(entries) > 30
    contents = letters("".join(printed.texts[:2]))
    for entry in entries:
        title, page = letters(entry.span.text), printed.page_of[entry["href"][1:]]
        assert f"{title}{page + 1}" in contents
        assert re.match(rf"\d*{title}", letters(printed.texts[page]))
    outline = {letters(item.title) for item in printed.outline if not isinstance(item, list)}
    assert outline >= {letters(entry.span.text) for entry in entries}


@pytest.mark.slow
def test_no_text_is_printed_under_seven_points_and_no_cell_is_lost(printed):
    assert {size: text for size, text in printed.sizes.items() if size < 7} == {}
    text = letters("".join(printed.texts))
    cells = {letters(cell.text) for cell in printed.source.select("table.dataframe :is(td, th)")}
    assert len(cells) > 100
    assert [cell for cell in cells if cell not in text] == []


def test_the_manuals_commands_run_as_written(report):
    def blocks(page, language):
        text = (ROOT / "docs" / page).read_text()
        return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)

    for line in blocks("commands.md", "sh")[0].splitlines():
        _, *arguments = shlex.split(line, comments=True)
        assert report.evobook(*arguments, "--profile", "smoke").strip()
    assert "60" in report.run("python", "-c", blocks("run-folders.md", "python")[0])
    report.run("python", "-c", blocks("cluster.md", "python")[-1])
