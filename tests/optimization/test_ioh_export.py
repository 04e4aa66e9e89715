"""Our export against what IOHexperimenter itself logs for the same runs."""

import json

import ioh
import numpy as np
import pandas as pd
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


def exported_id(folder, problem):
    results = {"RHC": [o.optimize(problem, o.HillClimbing(), 9, seed=0)]}
    [method] = o.export_ioh(folder, problem, results).iterdir()
    return read(method)[0]["function_id"]


def test_each_problem_and_instance_is_a_function_of_its_own(tmp_path):
    def dot(weights):
        return lambda state: weights @ state

    problems = [
        *(o.OneMax(9), o.FlipFlop(9), o.FourPeaks(9, 1), o.FourPeaks(9, 2)),
        *(kind.random(9, seed) for kind in (o.TSP, o.Knapsack, o.MaxKColor) for seed in (0, 1)),
        *(o.Custom(dot(np.arange(9) + shift), o.Bits(9)) for shift in (0, 1)),
        *(o.Custom(f, o.Bits(9)) for f in (lambda x: x.max(), lambda x: x.min())),
        *(o.Custom(np.sum, space) for space in (o.Bits(9), o.Integers(9, 3), o.Reals(9))),
        o.Custom(np.sum, o.Bits(9), maximize=False),
    ]
    ids = {exported_id(tmp_path / str(n), problem) for n, problem in enumerate(problems)}
    assert len(ids) == len(problems)
    assert not ids & {*ioh.problem.PBO.problems, *ioh.problem.BBOB.problems}


def test_an_id_depends_on_neither_the_size_nor_the_process_nor_a_solved_optimum(tmp_path):
    assert exported_id(tmp_path / "a", o.OneMax(9)) == exported_id(tmp_path / "b", o.OneMax(20))
    assert exported_id(tmp_path / "c", o.FourPeaks(9, 1)) == 644124905
    cities = o.TSP.random(6)
    assert cities.optimum
    assert exported_id(tmp_path / "d", cities) == exported_id(tmp_path / "e", o.TSP.random(6))


def test_a_tables_files_are_named_as_ioh_names_them_for_that_id(tmp_path):
    table = pd.DataFrame([{"method": "A", "seed": 0, "evaluations": 1, "best_fitness": 3.0}])
    exports = [
        next(o.export_ioh_table(tmp_path / str(n), table, "Mine", 3, True, instance=n).iterdir())
        for n in (None, 1)
    ]
    first, second = (read(folder)[0]["function_id"] for folder in exports)
    assert first != second
    meta = ioh.MetaData(first, 1, "Mine", 3, ioh.OptimizationType.MAX)
    logger = ioh.logger.Analyzer(root=str(tmp_path), folder_name="theirs")
    logger.attach_problem(meta)
    logger.call(
        ioh.LogInfo(
            1,
            3.0,
            3.0,
            3.0,
            3.0,
            3.0,
            3.0,
            [1.0] * 3,
            [],
            [],
            ioh.iohcpp.RealSolution([1.0] * 3, 3.0),
            True,
        )
    )
    logger.close()
    ours, theirs = (
        {p.relative_to(f) for p in f.rglob("*")} for f in (exports[0], tmp_path / "theirs")
    )
    assert ours == theirs


def test_nothing_is_overwritten(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    problem = o.OneMax(5)
    with pytest.raises(ValueError, match="not an empty folder"):
        o.export_ioh(tmp_path, problem, {"RHC": [o.optimize(problem, o.HillClimbing(), 9, seed=0)]})
    with pytest.raises(ValueError, match="nothing to export"):
        o.export_ioh(tmp_path / "new", problem, {})
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]
