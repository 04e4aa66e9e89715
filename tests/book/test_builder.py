"""The builder's own behaviour, on a book of two pages about the toy study."""

import shutil
from pathlib import Path

import pytest
import yaml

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
    toy.evobook("build")
    return toy


def page(toy, name):
    return (toy.folder / "book/_build/html" / name).read_text()


def test_the_book_shows_the_default_run_and_its_notebook(toy):
    assert "The total is 14." in page(toy, "index.html")
    assert "Squaring" in page(toy, "notebooks/squares.html")
    assert "yours, quick" in page(toy, "run-times.html")


def test_a_named_run_has_a_page_on_which_its_text_stays_text(toy):
    (file,) = (toy.folder / "book/_build/html/runs").glob("run-*.html")
    html = file.read_text()
    assert "i&gt;`a` {eval}`1+1` $x$ *é*" in html
    assert "&lt;b&gt;bold&lt;/b&gt;" in html
    assert "<b>bold" not in html
    assert "<i>`a`" not in html
    assert "labels" in html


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
    (table,) = (toy.folder / "results/runs").glob("*/squares.parquet")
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
