"""Our export against what IOHexperimenter itself logs for the same runs."""

import json

import ioh
import pytest

from helpers import optimization as o


def read(folder):
    [description] = folder.glob("*.json")
    facts = json.loads(description.read_text())
    [scenario] = facts["scenarios"]
    text = (folder / scenario["path"]).read_text()
    runs = [
        [tuple(map(float, line.split())) for line in run.strip().splitlines()]
        for run in text.split("evaluations raw_y")[1:]
    ]
    return facts, scenario, runs


def test_the_export_equals_iohs_own_log(tmp_path):
    theirs = ioh.get_problem("LeadingOnes", 1, 40, ioh.ProblemClass.PBO)
    logger = ioh.logger.Analyzer(root=str(tmp_path), folder_name="theirs", algorithm_name="../S A")
    theirs.attach_logger(logger)
    problem = o.Custom(lambda bits: theirs(bits.tolist()), o.Bits(40), name="LeadingOnes")
    results = []
    for seed in range(3):
        results.append(o.optimize(problem, o.Annealing(), 500, seed=seed))
        theirs.reset()
    logger.close()

    [folder] = o.export_ioh(tmp_path / "ours", problem, {"../S A": results}).iterdir()
    (facts, scenario, runs), expected = read(folder), read(tmp_path / "theirs")
    assert facts.keys() == expected[0].keys()
    for key in ["function_name", "maximization", "attributes"]:
        assert facts[key] == expected[0][key]
    assert facts["algorithm"]["name"] == "../S A"
    for run in expected[1]["runs"]:
        run["best"]["x"] = []
    assert scenario["runs"] == expected[1]["runs"]
    for ours, logged in zip(runs, expected[2], strict=True):
        assert ours[:-1] == logged[:-1]  # its last row has the last value, and ours the best
        assert ours[-1][0] == logged[-1][0] == 500


def test_nothing_is_overwritten(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    problem = o.OneMax(5)
    with pytest.raises(ValueError, match="not an empty folder"):
        o.export_ioh(tmp_path, problem, {"RHC": [o.optimize(problem, o.HillClimbing(), 9, seed=0)]})
    with pytest.raises(ValueError, match="nothing to export"):
        o.export_ioh(tmp_path / "new", problem, {})
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]
