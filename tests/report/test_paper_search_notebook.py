"""The notebook `paper_search`, and the section that reads its run."""

import shutil
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

from helpers.activations.verify import verify

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def run(execute):
    return execute("replica_nsl_kdd", dataset="german_credit", search_rows=None, final_rows=None)


def test_each_winner_meets_relu_under_the_same_seeds(run):
    finals = run.table("finals")
    winners, relu = finals.query("group == 'evolved'"), finals.query("method == 'ReLU'")
    draws = [sorted(zip(runs.search, runs.run, strict=True)) for runs in (winners, relu)]
    assert draws[0] == draws[1]
    assert len(set(draws[0])) == 4
    gain = run.summary.set_index("method").gain["evolved 1"]
    assert gain == pytest.approx(winners.f1.mean() - relu.f1.mean())


def test_it_verifies(run):
    found = verify(run)
    assert len(found)
    assert found.agrees.all()


def test_the_chapter_shows_it(run, render_pages, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "notebooks", tmp_path / "notebooks")
    shutil.copytree(run.path, tmp_path / "data/published/replica_german_credit")
    monkeypatch.setenv("EVOBOOK_PROJECT", str(tmp_path))
    chapter = (ROOT / "book/study_a/german-credit.md").read_text()
    opening = chapter[: chapter.index("```\n\n") + 5]
    html = render_pages({"page": opening + (ROOT / "book/study_a/shared/replica.md").read_text()})
    page = BeautifulSoup((html / "page.html").read_text(), "html.parser").article
    sizes, winners = page.select("table")
    assert "Independent searches" in sizes.text
    assert len(winners.select("tbody tr")) == 2
