"""The manual's examples, and the notebook on a reader's own table."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from helpers.runs import RunFolder

ROOT = Path(__file__).parents[2]
TINY = {"searches": 2, "population": 8, "generations": 2, "epochs": 15, "final_runs": 2}
TINY |= {
    "resamples": 1,
    "rerank_runs": 2,
    "finalists": 1,
    "initializers": "he_normal",
    "workers": 1,
}


def test_the_python_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs/activations.md").read_text("utf-8")
    names = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), names)
    assert list(names["table"].formula) == [names["f"].formula, "relu(x)"]
    assert "def activation(x)" in (tmp_path / "winner.py").read_text()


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
        ("plan", {"ignore": "spend"}, "mcc", "evolved"),
        ("spend", {"candidates": "max(x, 0), |x|"}, "r2", "abs(x)"),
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
    assert summary.loc[method, metric] > 0.6 and summary.loc["constant", metric] <= 0
    assert summary.gain_low[method] < summary.gain[method] < summary.gain_high[method]
    assert any(f"{gain:+z.3f} [" in run.info["answer"] for gain in summary.gain.dropna())
    assert list(run.info["figures"])[:3] == ["gains_fair", "test_scores_fair", "winner_shapes"]
    assert run.has("generations") == (method == "evolved")
    assert "agree with the run" in terminal.evobook("verify", "mine")
