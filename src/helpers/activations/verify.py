"""Train a sample of a stored run's networks again, and compare.

On the same processor, libraries and trainer the scores must be equal. Otherwise rounding differs,
and over many steps that can grow as large as a change of seed. A test score may then differ by
three standard deviations of the difference between two seeds of a typical method. A fitness may
differ by twice that, since it rests on fewer rows and was chosen for being high.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from helpers.activations.entrants import candidate_of
from helpers.activations.fair.contest import DECIDING_DRAWS
from helpers.activations.fair.tasks import SearchAblation, WhereSearchPays
from helpers.activations.open_settings import ActivationSettings
from helpers.activations.parameters import ActivationSearch
from helpers.activations.study import Study
from helpers.activations.training.trials import Candidate, Trial, Tuning
from helpers.runs import RunFolder, Workers
from helpers.runs.storage.provenance import provenance

_LARGE = 20_000  # rows, from which one training takes minutes
_ROUNDING = 1e-6


class _Check(NamedTuple):
    name: str
    stored: float
    trials: list[Trial]
    tolerance: float  # on another machine
    summary: Callable[[Any], float] = np.mean  # of the trials' scores


def verify(folder: RunFolder) -> pd.DataFrame:
    """A search's fitness values and test scores, stored and recomputed without the cache."""
    protocol, metric = next(iter(folder.info["metric"].items()))
    finals = folder.table("finals").query("protocol == @protocol and not diverged")
    tuned = "learned_scales" in finals and protocol == "fair"
    # The settings have the defaults of their day. Release 0.1 trained alike under both protocols.
    used = folder.info["settings"] | {"metric": metric, "protocol": "fair" if tuned else "original"}
    p = ActivationSearch.checked(used)
    with Workers() as workers:
        study = Study(p, workers, builder=p.load_builder(), stored=False)
        checks = _of_log(study, folder) if tuned else _of_search(study, finals, protocol)
        return _recomputed(folder, study, checks)


def verify_settings(folder: RunFolder) -> pd.DataFrame:
    """Two test scores from the sweep's first cell, and two from the reference cell."""
    p = ActivationSettings.checked(folder.parameters)
    first, reference = p.cells("l2", "class_weights", "pooling")[0], folder.info["reference"]
    data, results = p.read_input(), []
    with Workers() as workers:
        for name, cell, epochs in (("sweep", first, p.sweep_epochs), ("finals", reference, None)):
            study = Study(p.in_cell(**cell, final_epochs=epochs), workers, data, stored=False)
            runs = folder.table(name).query("group == 'paper' and not diverged")
            runs = runs[(runs[list(cell)] == pd.Series(cell)).all(axis=1)]
            tolerance = _tolerance(runs, ["method"], study.metric)
            sample = runs.drop_duplicates("method").iloc[[0, -1]].to_dict("records")
            checks = [_final(study, row, tolerance, f"{name}, ") for row in sample]
            results.append(_recomputed(folder, study, checks))
    return pd.concat(results, ignore_index=True)


def verify_tasks(folder: RunFolder) -> pd.DataFrame:
    """A test score of the evolved function and of the best standard one, on the first task."""
    p = WhereSearchPays.checked(folder.parameters)
    runs = folder.table("finals").query("task == @p.tasks[0] and search == 1 and not diverged")
    runs = runs[runs.method.isin(["evolved", "best standard"])]
    with Workers() as workers:
        study = Study(p.for_task(p.tasks[0]), workers, stored=False)
        tolerance = _tolerance(runs, ["method"], study.metric)
        sample = runs.drop_duplicates("method").to_dict("records")
        return _recomputed(
            folder, study, [_final(study, row, tolerance, tuned=True) for row in sample]
        )


def verify_ablation(folder: RunFolder) -> pd.DataFrame:
    """The error of each variant's leader, in the first search on the first task."""
    p = SearchAblation.checked(folder.parameters)
    leaders = folder.table("leaders").query("task == @p.tasks[0]")
    tolerance = _tolerance(leaders, ["method"], "error")
    with Workers() as workers:
        study = Study(p.for_task(p.tasks[0]), workers, stored=False)

        def check(row: dict) -> _Check:
            trials = [
                Trial(_candidate(row, tuned=True), split, study.epochs, seed, common=True)
                for split, seed in study.development(1, DECIDING_DRAWS)
            ]
            return _Check(f"{row['method']}: error", row["error"], trials, tolerance, median_error)

        def median_error(scores: Any) -> float:
            return float(np.median(list(map(study.error, scores))))

        first = leaders.query("search == 1").to_dict("records")
        # The published run records no digests. Its tasks are named data sets.
        return _recomputed(folder, study, map(check, first), bool(folder.info.get("data")))


def _recomputed(
    folder: RunFolder, study: Study, planned: Iterable[_Check], has_digests: bool = True
) -> pd.DataFrame:
    if has_digests and folder.info["data"].get(study.dataset.name) != study.dataset.digest:
        raise ValueError(f"The data in {study.settings.dataset} is not what this run used.")
    checks = list(planned)
    trials = [trial for check in checks for trial in check.trials]
    values = iter(study.evaluator.fitness(trials, study.metric, "training again"))
    alike = study.evaluator.device == "cpu" and _same_machine(folder, study)
    table = pd.DataFrame(
        {
            "check": check.name,
            "stored": check.stored,
            "recomputed": check.summary([next(values) for _ in check.trials]),
            "tolerance": np.fmax(0 if alike else check.tolerance, _ROUNDING),
        }
        for check in checks
    )
    return table.assign(agrees=(table.stored - table.recomputed).abs() <= table.tolerance)


def _same_machine(folder: RunFolder, study: Study) -> bool:
    machine = provenance()
    here = study.arithmetic() | {fact: machine[fact] for fact in ("hardware", "versions")}
    return all(folder.info.get(fact) == value for fact, value in here.items())


def _tolerance(runs: pd.DataFrame, alike: list[str], metric: str) -> float:
    return float(3 * np.sqrt(2) * runs.groupby(alike)[metric].std().median())


def _candidate(row: dict, tuned: bool = False) -> Candidate:
    tuning = Tuning(*(row[name] for name in Tuning._fields)) if tuned else None
    return candidate_of(row["formula"], row["initializer"])._replace(tuning=tuning)


def _final(
    study: Study, row: dict, tolerance: float, table: str = "", tuned: bool = False
) -> _Check:
    candidate = _candidate(row, tuned)
    trial = study.final_trial(candidate, row["search"], row["run"])
    name = f"{table}{row['method']}: test {study.metric}, run {row['run']}"
    return _Check(name, row[study.metric], [trial], tolerance)


def _of_search(study: Study, finals: pd.DataFrame, protocol: str) -> Iterator[_Check]:
    p, reranked = study.settings, protocol == "fair"
    tolerance = _tolerance(finals, ["search", "method"], study.metric)
    sampled = finals.group.isin(["evolved", "typed"]) | (finals.method == "ReLU (tuned)")
    sample = finals[sampled & (finals.search == 1)].drop_duplicates("method")
    draws = range(p.resamples, p.resamples + p.rerank_runs) if reranked else range(1)
    for row in sample.tail(2 if len(study.dataset) > _LARGE else 4).to_dict("records"):
        exact = reranked or row["group"] != "evolved"
        if exact or p.retraining == "kept":  # only replaying a search finds a redrawn member's seed
            candidate, splits = (
                candidate_of(row["formula"], row["initializer"]),
                study.development(1, draws),
            )
            trials = [Trial(candidate, split, study.epochs, seed, exact) for split, seed in splits]
            yield _Check(f"{row['method']}: fitness", row["fitness"], trials, 2 * tolerance)
        yield _final(study, row, tolerance)


def _of_log(study: Study, folder: RunFolder) -> Iterator[_Check]:
    """A training of each tuned arm before the test, and one on the test rows."""
    log = folder.table("candidates").query("decay and arm != 'linear' and search == 1")
    log = log[log.stage.isin(["deciding", "test"])].dropna(subset=study.metric)
    deviations = log.groupby(["stage", "arm"])[study.metric].std()
    for row in log.drop_duplicates(["arm", "stage"]).head(4).itertuples():
        candidate = _candidate(row._asdict(), tuned=True)
        if row.stage == "test":
            trial, name = study.final_trial(candidate, 1, 1)._replace(seed=row.seed), "test"
        else:
            [(split, _)], name = study.development(1, range(row.draw, row.draw + 1)), "development"
            trial = Trial(candidate, split, row.epochs, row.seed, exact=True, common=True)
        tolerance = 3 * np.sqrt(2) * deviations[row.stage, row.arm]
        yield _Check(
            f"{row.arm}: {name} {study.metric}", getattr(row, study.metric), [trial], tolerance
        )
