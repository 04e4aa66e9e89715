"""The one visit to the test set: exact expressions, several seeds each."""

import numpy as np
import pandas as pd

from helpers.activations import paper
from helpers.activations.entrants import Entrant
from helpers.activations.study import Study
from helpers.activations.training.floors import FLOORS, floor_scores


def final_runs(
    study: Study, entrants: list[Entrant], description: str = "final runs"
) -> pd.DataFrame:
    """A row for each entrant and seed. A run that diverged has NaN for every metric."""
    runs = [(entrant, run + 1) for entrant in entrants for run in range(study.settings.final_runs)]
    trials = [study.final_trial(e.candidate, e.protocol, e.search, run) for e, run in runs]
    scores = study.evaluator.scores(trials, description)
    labels = pd.DataFrame([entrant.row() | {"run": run} for entrant, run in runs])
    measured = pd.DataFrame(scores, columns=study.evaluator.metrics)
    return labels.join(measured).assign(diverged=np.isnan(scores[:, 0]))


def floor_runs(study: Study) -> pd.DataFrame:
    """The same rows for the constant and the linear model, which need no seeds."""
    evaluator, repeats = study.evaluator, study.repeats()
    jobs = [(study.floor_split(search), study.network.class_weights) for _, search in repeats]
    results = study.workers.map(floor_scores, jobs, shared=study.dataset, cache=evaluator.cache)
    return pd.DataFrame(
        {"protocol": protocol, "search": search, "group": "floor", "method": method}
        | {"chosen": False, "run": 1, "diverged": False}
        | dict(zip(evaluator.metrics, row, strict=True))
        for (protocol, search), scores in zip(repeats, results, strict=True)
        for method, row in zip(FLOORS, scores, strict=True)
    )


def reported_table(dataset: str) -> pd.DataFrame:
    """The study's own table for this data set; empty for any other."""
    return pd.DataFrame(
        {"method": row.method, "formula": row.formula, "initializer": row.initializer}
        | dict(zip(paper.REPORTED_METRICS, row.means, strict=False))
        for row in paper.TABLES.get(dataset, [])
    )
