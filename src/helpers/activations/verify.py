"""Train a sample of a stored run's networks again, and compare."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from helpers.activations.entrants import candidate_of
from helpers.activations.parameters import ActivationSearch
from helpers.activations.study import Study
from helpers.activations.training.trials import Trial
from helpers.runs import RunFolder, Workers
from helpers.runs.storage.provenance import provenance

_LARGE = 20_000  # rows, from which one training takes minutes
_ROUNDING = 1e-6


class _Check(NamedTuple):
    name: str
    stored: float
    trials: list[Trial]
    tolerance: float  # on another machine


def verify(folder: RunFolder) -> pd.DataFrame:
    """Fitness values and test scores, stored and recomputed without the cache.

    On the same processor and libraries they must be equal. Elsewhere rounding differs, and over
    many steps that can grow as large as a change of seed. A test score may then differ by three
    standard deviations of the difference between two seeds of a typical method. A fitness may
    differ by twice that, since it rests on fewer rows and was chosen for being high.
    """
    with Workers() as workers:
        study = Study(ActivationSearch.checked(folder.parameters), workers, stored=False)
        if folder.info["data"] != {study.dataset.name: study.dataset.digest}:
            raise ValueError(f"The data in {study.settings.dataset} is not what this run used.")
        checks = list(_checks(study, folder.table("finals")))
        trials = [trial for check in checks for trial in check.trials]
        metric = study.metric(study.protocols[0])
        values = iter(study.evaluator.fitness(trials, metric, "training again"))
    alike = study.evaluator.device == "cpu" and _same_machine(folder, study)
    table = pd.DataFrame(
        {
            "check": check.name,
            "stored": check.stored,
            "recomputed": np.mean([next(values) for _ in check.trials]),
            "tolerance": np.fmax(0 if alike else check.tolerance, _ROUNDING),
        }
        for check in checks
    )
    return table.assign(agrees=(table.stored - table.recomputed).abs() <= table.tolerance)


def _same_machine(folder: RunFolder, study: Study) -> bool:
    here = provenance() | study.facts()
    facts = ("device", "hardware", "vector_instructions", "versions")
    return all(folder.info[fact] == here[fact] for fact in facts)


def _checks(study: Study, finals: pd.DataFrame) -> Iterator[_Check]:
    protocol = study.protocols[0]
    metric, fair = study.metric(protocol), protocol == "fair"
    finals = finals[(finals.protocol == protocol) & ~finals.diverged]
    tolerance = 3 * np.sqrt(2) * finals.groupby(["search", "method"])[metric].std().median()
    sampled = finals.group.isin(["evolved", "typed"]) | (finals.method == "ReLU (tuned)")
    sample = finals[sampled & (finals.search == 1)].drop_duplicates("method")
    splits = study.development(1, study.rerank_draws() if fair else study.search_draws(protocol))
    for row in sample.tail(2 if len(study.dataset) > _LARGE else 4).to_dict("records"):
        method, run = row["method"], row["run"]
        candidate = candidate_of(row["formula"], row["initializer"])
        exact = fair or row["group"] != "evolved"
        trials = [
            Trial(candidate, split, study.settings.epochs, seed, exact) for split, seed in splits
        ]
        yield _Check(f"{method}: fitness", row["fitness"], trials, 2 * tolerance)
        final = study.final_trial(candidate, protocol, 1, run)
        yield _Check(f"{method}: test {metric}, run {run}", row[metric], [final], tolerance)
