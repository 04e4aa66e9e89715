"""The manual's examples, and the notebook on a reader's own table."""

import re
import runpy
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import r2_score

from helpers.activations import evolve
from helpers.runs import RunFolder

ROOT = Path(__file__).parents[2]
TINY = {"population": 8, "generations": 2, "epochs": 15, "final_runs": 2, "rerank_runs": 2}
TINY |= {"initializers": "he_normal", "workers": 1}


def test_the_python_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs/activations.md").read_text("utf-8")
    names = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), names)
    assert list(names["table"].formula) == ["2*x + cos(x)", "relu(x)"]
    assert "def activation(x)" in (tmp_path / "result/winner.py").read_text()


def test_the_readmes_example_runs():
    [example] = re.findall(
        r"```python\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.DOTALL
    )
    names = {}
    exec(example, names)
    assert names["result"].evaluations == 200_000 and (names["table"].fitness > 0.7).all()


@pytest.mark.parametrize(
    ("target", "options", "metric", "method"),
    [
        ("plan", {"ignore": "spend", "metric": "f1_macro"}, "f1_macro", "evolved"),
        pytest.param(
            "spend", {"candidates": "max(x, 0), |x|"}, "r2", "abs(x)", marks=pytest.mark.slow
        ),
    ],
)
def test_a_readers_table_from_the_command_line(
    terminal_in, tmp_path, target, options, metric, method
):
    rng = np.random.default_rng(0)
    age, region = rng.normal(40, 10, 400), rng.choice(["north", "south", "é"], 400)
    table = pd.DataFrame({"customer id": range(400), "age": age.round(1), "region": region})
    table["plan"] = np.array(["basic", "plus", "=gold"])[np.digitize(age, [35, 45])]
    table["spend"] = (50 * age + 300 * (region == "north")).round(2)
    table.loc[::25, "age"] = np.nan
    table.to_csv(tmp_path / "my table.csv", sep=";", decimal=",", index=False)

    values = TINY | {"dataset": "my table.csv", "target": target, "learning_rate": 0.01} | options
    arguments = [word for pair in values.items() for word in ("-p", *pair)]
    terminal = terminal_in(tmp_path)
    assert "customer id" in terminal.evobook(
        "run", "activation_search", *arguments, "--out", "mine"
    )
    run = RunFolder(tmp_path / "mine")
    assert run.info["metric"] == {"fair": metric}
    summary = run.summary.set_index("method")
    assert summary.loc[method, metric] > 0.6 and summary.loc["constant", metric] < 0.25
    assert (
        summary.gain_low["constant"] < summary.gain["constant"] < summary.gain_high["constant"] < 0
    )
    assert summary.recommended.sum() == 1
    assert list(run.info["figures"])[:3] == ["gains_fair", "test_scores_fair", "winner_shapes"]
    trained = run.table("candidates").query("stage == 'test' and arm == @method")
    assert trained[metric].mean() == pytest.approx(summary.loc[method, metric])
    assert "agree with the run" in terminal.evobook("verify", "mine")
    winner = runpy.run_path(tmp_path / "mine/winner.py")
    answers = winner["train"](table, table[target]).predict(table, verbose=0)
    if target == "plan":
        assert (np.array(winner["CLASSES"])[answers.argmax(1)] == table.plan).mean() > 0.8
    else:
        assert r2_score(table.spend, answers) > 0.8


@pytest.mark.slow
def test_a_readers_network_on_arrays_resumes_and_gives_what_evolve_does(terminal_in, tmp_path):
    page = (ROOT / "docs/activations.md").read_text("utf-8")
    (tmp_path / "mynet.py").write_text(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1])
    x = np.random.default_rng(0).normal(size=(150, 6, 2))
    y = np.eye(2)[(x[:, 2, 0] > 0) * 1]
    np.savez(tmp_path / "signals.npz", x=x, y=y)
    options = TINY | {"learned_scales": False, "metric": "log_loss", "epochs": 3}
    values = options | {"dataset": "signals.npz", "model": "mynet.py:build", "workers": 2}
    command = ["evobook", "run", "activation_search", "--out", "mine"]
    command += [word for pair in values.items() for word in ("-p", *pair)]
    terminal = terminal_in(tmp_path, EVOBOOK_CACHE=tmp_path / ".cache")
    first = terminal.start(*command)
    while not list(tmp_path.glob(".cache/unfinished-*")):
        assert first.poll() is None, first.communicate()[0]
        time.sleep(0.1)
    first.terminate()
    first.communicate()
    assert "Resuming" in terminal.run(*command)

    run = RunFolder(tmp_path / "mine")
    found = evolve((x, y), builder=runpy.run_path(tmp_path / "mynet.py")["build"], **options)
    assert found.answer == run.info["answer"]
    stored = run.table("candidates").drop(columns="protocol")
    pd.testing.assert_frame_equal(found.candidates, stored, check_dtype=False, atol=1e-3)
