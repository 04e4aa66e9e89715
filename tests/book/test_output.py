import time

import pytest

from helpers.book.output import Output


@pytest.fixture
def build(tmp_path):
    (tmp_path / "build").mkdir()
    return tmp_path / "build"


def lay_out(folder, texts):
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return {name: folder / name for name in texts}


def contents(folder):
    return {str(f.relative_to(folder)): f.read_text() for f in folder.rglob("*") if f.is_file()}


def test_only_what_was_written_and_is_unchanged_is_replaced_or_removed(build, tmp_path):
    first = dict.fromkeys(["html/a.html", "html/b.html", "html/old/c.html", "html/d.html"], "1")
    Output(build).replace(lay_out(tmp_path / "new", first))
    mine = {"html/.git/HEAD": "git", "html/CNAME": "host", "html/d.html": "mine"}
    lay_out(build, mine | {"html/b.html": "edited"})

    second = {"html/a.html": "2", "html/b.html": "2"}
    Output(build).replace(lay_out(tmp_path / "new", second))
    mine["html/b.edited.html"] = "edited"
    assert contents(build).items() >= (mine | second).items()
    assert not (build / "html/old").exists()
    Output(build).replace({})
    assert contents(build) == mine


def test_a_book_without_a_record_is_told_from_later_additions(build, tmp_path):
    lay_out(tmp_path, {"moved/notes.txt": "mine"})
    lay_out(build, {"html/a.html": "1", "html/b.html": "1", "html/part/c.html": "1"})
    (tmp_path / "stamp").touch()
    time.sleep(0.02)  # a file system's clock is coarse
    lay_out(build, {"html/b.html": "edited"})
    (tmp_path / "moved").rename(build / "html/moved")
    output = Output(build)
    output.adopt("html", tmp_path / "stamp")
    output.replace({})
    assert contents(build) == {"html/b.html": "edited", "html/moved/notes.txt": "mine"}
