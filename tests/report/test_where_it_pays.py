"""The notebooks `where_search_pays` and `search_ablation`, and their chapter."""

import re
import shutil
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

from helpers.activations.verify import verify_ablation, verify_tasks
from helpers.report.study_a import payoff

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def run(execute):
    return execute("where_search_pays", tasks=["photograph"])


def test_the_table_by_search_averages_to_each_tasks_cut(monkeypatch):
    monkeypatch.setenv("EVOBOOK_PROJECT", str(ROOT))
    published = payoff.shown()
    cuts = {task: cut.value for task, cut in payoff.cuts(published, payoff.OURS).items()}
    assert payoff.by_search(published).mean(axis=1).to_dict() == pytest.approx(cuts)


def test_a_cut_is_the_share_of_the_rivals_error_that_is_saved(run):
    errors = run.table("finals").groupby("method").error.mean()
    assert {"SIREN", "random search", "paper's algorithm, tuned", "recommended"} <= {*errors.index}
    for cut in run.table("cuts").itertuples():
        assert cut.gain == pytest.approx(1 - errors[cut.method] / errors[cut.rival], abs=1e-9)


def test_the_papers_algorithm_gets_our_steps(run):
    steps = run.table("finals").groupby("method").steps.first()
    assert 1 <= steps["paper's algorithm"] / steps["evolved"] < 1.2
    assert steps["evolved, a tenth"] < steps["evolved"]


def test_it_verifies(run):
    assert list(verify_tasks(run).agrees) == [True, True]


def test_the_chapter_shows_both_runs(run, execute, render_pages, tmp_path, monkeypatch):
    ablation = execute("search_ablation", tasks=["photograph"])
    plain = ablation.table("leaders").query("method == 'without constants'").formula
    assert not plain.str.contains(r"\d\.\d").any()
    assert verify_ablation(ablation).agrees.tolist() == [True] * 9
    shutil.copytree(ROOT / "notebooks", tmp_path / "notebooks")
    for name, folder in {"where_search_pays": run, "search_ablation": ablation}.items():
        shutil.copytree(folder.path, tmp_path / "data/published" / name)
    monkeypatch.setenv("EVOBOOK_PROJECT", str(tmp_path))
    labels = "# Others\n(data)=\n## Data\n(ex-scaled-activation)=\n## Scale\n"
    chapter = (ROOT / "book/study_a/where-it-pays.md").read_text()
    html = render_pages({"study_a/page": chapter, "docs/activations": labels})
    text = BeautifulSoup((html / "study_a/page.html").read_text(), "html.parser").article.text
    assert re.search("Our functions [a-z ]+ SIREN on Photograph", text)
    assert "Without the standard functions" in text
    assert "Without racing" in text and not re.search(r"\bnan\b|\bNone\b", text)
