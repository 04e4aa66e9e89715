import errno
import json
import os
import shutil
from pathlib import Path

import pandas as pd
import pytest

from helpers.runs import Run, RunFolder
from helpers.runs.storage import writing


@pytest.fixture
def finish(toy_study, tmp_path):
    def finish(summary=None, **values):
        run = Run(toy_study.Toy(out=str(tmp_path / "run"), workers=1, **values))
        run.save("table", pd.DataFrame({"a": [1]}))
        default = pd.DataFrame({"method": ["a"], "score": [1.0]})
        return run.finish(default if summary is None else summary)

    return finish


def test_a_summary_returns_exactly_and_stays_text_in_a_spreadsheet(finish):
    methods = ["=1+1", "-x", "'=quoted", "@a", "NA", "007", 'é, "b"', "+x\n"]
    summary = pd.DataFrame({"method": methods, "score": -0.1 - 0.2, "note": ["-", *[None] * 7]})
    folder = finish(summary)
    pd.testing.assert_frame_equal(folder.summary, summary)
    cells = pd.read_csv(folder.path / "summary.csv", keep_default_na=False)["method"]
    assert not cells.str.match(r"[=+\-@]").any()


def test_a_folder_of_the_users_is_left_alone(finish, tmp_path):
    (tmp_path / "run").mkdir()
    (tmp_path / "run/run.json").write_text('{"mine": true}')
    with pytest.raises(ValueError, match="not a run folder"):
        finish()
    assert [file.read_text() for file in (tmp_path / "run").iterdir()] == ['{"mine": true}']


def test_other_parameters_do_not_replace_a_run(finish, tmp_path):
    finish(jobs=1)
    with pytest.raises(ValueError, match="other parameters"):
        finish(jobs=2)
    assert RunFolder(tmp_path / "run").parameters["jobs"] == 1


def test_files_that_a_user_added_survive_a_rerun(finish):
    path = finish().path
    (path / "notes").mkdir()
    (path / "notes/summary.csv").write_text("mine")
    assert finish(pd.DataFrame({"method": ["new"]})).summary["method"].tolist() == ["new"]
    assert (path / "notes/summary.csv").read_text() == "mine"


def test_a_full_disk_leaves_the_earlier_run(finish, tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    finish()
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match=r"Cannot write .*run: No space left"):
        finish(pd.DataFrame({"method": ["new"]}))
    assert RunFolder(tmp_path / "run").summary["method"].tolist() == ["a"]
    assert [path.name for path in tmp_path.iterdir()] == ["run"]


def test_a_kill_between_the_two_renames_is_undone(finish):
    path = finish().path
    shutil.copytree(path, writing.beside(path, "new"))
    path.rename(writing.beside(path, "old"))
    with writing.reserved(path):
        assert RunFolder.if_present(path)
    assert [entry.name for entry in path.parent.iterdir()] == ["run"]


def test_a_newer_format_is_refused(finish):
    folder = finish()
    (folder.path / "run.json").write_text(json.dumps({**folder.info, "evobook_format": 99}))
    with pytest.raises(ValueError, match="needs a newer evobook"):
        RunFolder(folder.path)


def test_a_folder_of_the_first_release_opens(terminal_in, tmp_path):
    """`format-1` is a real run. Never edit it: every later release must open it as it is."""
    path = Path(__file__).with_name("format-1")
    run = RunFolder(path)
    assert (run.profile, run.parameters["problem"]) == ("smoke", "four_peaks")
    assert run.summary["method"].tolist()[:4] == ["RHC", "SA", "GA", "MIMIC"]
    assert len(run.table("runs")) == 18
    assert sum(len(run.table(name)) for name in run.tables) == 1064
    assert "same parameters" in terminal_in(tmp_path).evobook("compare", path, path)


@pytest.mark.parametrize("name", ["summary.csv", "table.parquet"])
@pytest.mark.parametrize("damage", ["cut", "altered", "deleted"])
def test_a_damaged_file_is_named_and_a_rerun_mends_it(finish, name, damage):
    file = finish().path / name
    content = file.read_bytes()
    file.write_bytes(content[:13] if damage == "cut" else content.replace(b"1", b"2", 1))
    if damage == "deleted":
        file.unlink()
    run = RunFolder(file.parent)
    assert not run.is_intact()
    with pytest.raises(ValueError, match=name):
        run.summary if name == "summary.csv" else run.table("table")
    assert finish().checked().is_intact() and file.read_bytes() == content


def test_every_edit_survives_reruns_under_another_name(finish, capsys):
    path = finish().path
    for text in ("first", "second"):
        (path / "summary.csv").write_text(text)
        finish()
    info = json.loads((path / "run.json").read_text()) | {"remark": "mine"}
    (path / "run.json").write_text(json.dumps(info))
    finish()
    finish()
    kept = {file.name: file.read_text() for file in path.glob("*edited*")}
    assert kept == {
        "summary.edited.csv": "first",
        "summary.edited-2.csv": "second",
        "run.edited.json": json.dumps(info),
    }
    assert "kept as summary.edited.csv" in "".join(capsys.readouterr())


RELEASED = [
    Path(__file__).with_name("format-1"),
    *(Path(__file__).parents[2] / "data/published").glob("*/"),
]


@pytest.mark.parametrize("source", RELEASED, ids=lambda path: path.name)
def test_a_cut_is_noticed_in_a_folder_without_checksums(source, tmp_path):
    path = shutil.copytree(source, tmp_path / "run")
    RunFolder(path).checked()
    summary = (path / "summary.csv").read_bytes()
    for end in (0, summary.index(b"\n") + 1, summary.rindex(b"\n", 0, -1) + 1, -3):
        (path / "summary.csv").write_bytes(summary[:end])
        with pytest.raises(ValueError, match=r"summary\.csv .*cut short"):
            RunFolder(path).checked()
    (path / "summary.csv").write_bytes(summary)
    table = min(path.glob("*.parquet"))
    table.write_bytes(table.read_bytes()[:-1])
    with pytest.raises(ValueError, match=f"{table.name} .*cut short"):
        RunFolder(path).checked()


def test_an_edited_notebook_is_kept_in_a_folder_without_checksums(tmp_path):
    path = shutil.copytree(RELEASED[0], tmp_path / "run")
    assert not RunFolder(path).is_intact()
    (path / "notebook.ipynb").write_text("{}")
    with writing.reserved(path):
        writing.store(path, {}, {"notebook.ipynb": b"[]"})
    assert (path / "notebook.edited.ipynb").read_text() == "{}"
