"""The builder's own behaviour, on a book of two pages about the toy study."""

import shutil
from pathlib import Path

import pytest
import yaml
from bs4 import BeautifulSoup
from pypdf import PdfReader

from helpers.book.sources import gather
from helpers.runs import Project

BOOK = Path(__file__).parents[2] / "book"
ODD_NAME = "<i>`a` {eval}`1+1` $x$ *é*"
FIRST_PAGE = """# Squares

```{compute}
from helpers.report import load_run
run = load_run("squares")
```

The total is {eval}`run.folder.summary["total"].item() if run else "unknown"`.
"""


@pytest.fixture(scope="module")
def toy(toy_in, tmp_path_factory):
    toy = toy_in(tmp_path_factory.mktemp("toy"))
    book = toy.folder / "book"
    for folder in ("runs", "notebooks"):
        shutil.copytree(BOOK / folder, book / folder)
    for file in ("_config.yml", "references.bib", "appendix/run-times.md"):
        shutil.copy(BOOK / file, book)
    (book / "index.md").write_text(FIRST_PAGE)
    pages = ["runs/index", "notebooks/index", "run-times", "docs/parameters"]
    parts = [{"caption": "All", "chapters": [{"file": page} for page in pages]}]
    toc = {"format": "jb-book", "root": "index", "parts": parts}
    (book / "_toc.yml").write_text(yaml.safe_dump(toc))
    (toy.folder / "docs").mkdir()
    (toy.folder / "docs/parameters.md").write_text("# P\n[a](../book/index.md) [b](../README.md)")

    toy.evobook("run", "squares", "-p", "labels", "<b>bold</b>,=1+1", "--name", ODD_NAME)
    (toy.folder / "other.txt").write_text("abc")
    values = ["-p", "table", "other.txt", "-p", "draw", "true", "-p", "out", "results/runs/plain"]
    toy.run("papermill", "notebooks/toy.ipynb", "out.ipynb", *values)
    toy.evobook("build")
    return toy


def page(toy, name):
    return (toy.folder / "book/_build/html" / name).read_text()


def test_the_book_shows_the_default_run_and_its_notebook(toy):
    assert "The total is 14." in page(toy, "index.html")
    assert "Squaring" in page(toy, "notebooks/squares.html")
    assert "yours, quick" in page(toy, "run-times.html")


def test_a_named_run_has_a_page_on_which_its_text_stays_text(toy):
    (file,) = (toy.folder / "book/_build/html/runs").glob("run-[!p]*.html")
    html = file.read_text()
    assert "i&gt;`a` {eval}`1+1` $x$ *é*" in html
    assert "&lt;b&gt;bold&lt;/b&gt;" in html
    assert "<b>bold" not in html
    assert "<i>`a`" not in html
    assert "labels" in html


def article(toy, pattern):
    (file,) = (toy.folder / "book/_build/html/runs").glob(pattern)
    return BeautifulSoup(file.read_text(), "html.parser").article


def test_a_papermill_runs_page_leads_with_its_answer_and_figure(toy):
    shown = article(toy, "run-plain.html")
    assert shown.find("p").text == "The sum is 8."
    assert shown.find(["figure", "table"]).name == "figure"
    for link in (shown.figure.img["src"], shown.select_one("figcaption a.download")["href"]):
        assert (toy.folder / "book/_build/html/runs" / link).is_file()
    assert "results/runs/plain" in shown.text
    assert "None" not in shown.text


def test_a_page_lists_only_the_readers_changes_and_compares_like_with_like(toy):
    on_the_same, on_another = article(toy, "run-[!p]*.html"), article(toy, "run-plain.html")
    changed = on_the_same.select_one("#what-you-changed table")
    assert [row.td.text for row in changed.select("tbody tr")] == ["labels"]
    assert "The sum is 14." in on_the_same.text
    assert "The book's own run" not in on_another.text.replace(
        "\N{RIGHT SINGLE QUOTATION MARK}", "'"
    )
    assert "do not compare" in toy.evobook("compare", "squares", "plain")


def test_a_page_finds_its_run_when_another_appears_during_the_render(toy, monkeypatch):
    monkeypatch.setenv("EVOBOOK_PROJECT", str(toy.folder))
    monkeypatch.syspath_prepend(toy.folder)
    text = gather(Project.find(), "quick")["runs/run-plain.md"].decode()
    runs = toy.folder / "results/runs"
    newcomer = shutil.copytree(runs / ODD_NAME, runs / "a-newcomer")
    variables = {}
    exec(text.split("```{compute}")[1].split("```")[0], variables)
    shutil.rmtree(newcomer)
    assert variables["run"].path.name == "plain"


def test_editing_the_parameters_cell_leaves_the_books_runs_current(toy):
    file = toy.folder / "notebooks/toy.ipynb"
    before = file.read_text()
    file.write_text(before.replace("jobs = 3", "jobs = 50; typo = ("))
    output = toy.evobook("run", "squares")
    assert "up to date" in output
    assert "The sum is 14." in output
    assert "The sum is 1." in toy.evobook("run", "squares", "--profile", "smoke")
    file.write_text(before)


def test_a_repeated_parameter_is_refused(toy):
    assert "twice" in toy.refusal("run", "squares", "-p", "labels", "a", "-p", "labels", "b")


def test_a_working_copy_of_the_first_release_is_told_how_to_upgrade(terminal_in, tmp_path):
    (tmp_path / "notebooks").mkdir()
    entry = "{model: m, code: [], verify: 'helpers.optimization.studies.verify:verify'}"
    (tmp_path / "notebooks/experiments.yml").write_text(f"notebooks:\n  nn_weights: {entry}\n")
    for command in (["build"], ["read"], ["run", "tsp"], ["list"]):
        assert "evobook init" in terminal_in(tmp_path).refusal(*command)


def test_a_second_build_does_nothing(toy):
    output = toy.evobook("build")
    assert "Running" not in output
    assert "Rendering" not in output


def test_a_broken_page_fails_every_build_and_leaves_the_last_good_book(toy):
    source = toy.folder / "book/index.md"
    source.write_text(FIRST_PAGE + "\nSee {ref}`nowhere`.")
    for _ in range(2):
        assert "book/index.md:10: WARNING: undefined label" in toy.refusal("build")
    assert "nowhere" not in page(toy, "index.html")
    source.write_text(FIRST_PAGE + "\n{eval}`1 / 0`")
    assert "ZeroDivisionError" in toy.refusal("build")

    source.write_text(FIRST_PAGE + "\nNew prose.")
    assert "Running" not in toy.evobook("build")
    assert "New prose." in page(toy, "index.html")


def test_a_cut_table_is_named_even_if_the_book_was_rendered(toy):
    (table,) = (toy.folder / "results/runs").glob("plain/squares.parquet")
    whole = table.read_bytes()
    table.write_bytes(whole[:-9])
    assert "squares.parquet was cut short" in toy.refusal("build")
    table.write_bytes(whole)


def test_reading_shows_no_local_run_and_cleaning_removes_only_the_book(toy):
    (toy.folder / "book/_build/html/CNAME").touch()
    toy.evobook("read")
    assert "The total is unknown." in page(toy, "index.html")
    (toy.folder / "book/_build/mine.txt").touch()
    toy.evobook("clean")
    assert {p.name for p in (toy.folder / "book/_build").rglob("*")} == {
        "mine.txt",
        "html",
        "CNAME",
    }
    assert "squares  current" in toy.evobook("list")


def test_init_overwrites_nothing_and_build_needs_a_book(terminal_in, tmp_path):
    (tmp_path / "report/data").mkdir(parents=True)
    terminal = terminal_in(tmp_path)
    assert "data already exists" in terminal.refusal("init", "report")
    assert [path.name for path in tmp_path.rglob("*")] == ["report", "data"]
    assert "evobook init" in terminal.refusal("build")


def letters(text):
    return "".join(filter(str.isalnum, text))


def test_links_in_a_pdf_land_on_their_pages_and_the_contents_say_which(toy, chromium):
    toy.evobook("pdf")
    build = toy.folder / "book/_build"
    pdf = PdfReader(build / "evobook.pdf")
    source = BeautifulSoup((build / "sphinx/print.html").read_text(), "html.parser")
    texts = [letters(page.extract_text()) for page in pdf.pages]
    links = {link["href"][1:] for link in source.select("a[href^='#']")}
    assert links == {name[1:] for name in pdf.named_destinations}
    entries = source.select(".book-contents a")
    assert len(entries) >= 4
    for entry in entries:
        page = pdf.get_destination_page_number(pdf.named_destinations["/" + entry["href"][1:]])
        title = letters(entry.span.text)
        assert title in texts[page][: len(title) + 4]
        assert f"{title}{page + 1}" in "".join(texts[:2])
