"""What the commands do with a run whose files were cut or edited."""

import json

from helpers.runs import RunFolder


def test_a_cut_run_is_named_then_recomputed_and_edits_are_kept(toy, tmp_path):
    long = tmp_path / ("t" * 200)  # too long for the path of a socket
    long.mkdir()
    toy.environment["TMPDIR"] = str(long)
    command = "run", "squares", "--profile", "published"
    toy.evobook(*command)
    path = toy.folder / "results/published/squares"
    notebook = json.loads((path / "notebook.ipynb").read_text())
    notebook["cells"][0]["source"] = "My remarks"
    (path / "notebook.ipynb").write_text(json.dumps(notebook))
    assert "is up to date" in toy.evobook(*command)

    (path / "squares.parquet").write_bytes(b"PAR1")
    for arguments in (["verify", path], ["compare", path, path], ["publish", "squares"]):
        assert "squares.parquet was cut short" in toy.refusal(*arguments)
    assert "kept as notebook.edited.ipynb" in toy.evobook(*command)
    assert RunFolder(path).is_intact()
    assert "My remarks" in (path / "notebook.edited.ipynb").read_text()
