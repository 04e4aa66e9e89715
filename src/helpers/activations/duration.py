"""Say how long a run will take, from the work that it plans and one timed batch."""

import math
from collections.abc import Sequence

import pandas as pd

from helpers.activations.entrants import candidate_of
from helpers.activations.search.arms import Search
from helpers.activations.study import Study
from helpers.activations.training.trials import Trial

_NEW_SHARE = 0.5  # of a generation; the other members have been trained before
_EXACT_COST = 2  # an exact expression against a table, on the CPU
_TIMED_ROWS = 20_000


def estimated_duration(study: Study, searches: Sequence[Search], rivals: pd.DataFrame) -> str:
    """Training time with an empty cache, in words, to within a factor of about two."""
    p = study.settings
    [(split, seed)] = study.development(1, range(1))
    rows = len(split.rows(study.dataset).train)
    final_rows = len(study.final_split(study.protocols[0], 1).rows(study.dataset).train)
    timed = Trial(
        candidate_of("relu", "glorot_uniform"), split, math.ceil(_TIMED_ROWS / rows), seed
    )
    epoch_seconds = study.evaluator.seconds_each(timed, p.population) / timed.epochs

    searched = 0.0
    for search in searches:
        for members, epochs in study.schedule(search.protocol)[: search.length]:
            fair = study.short_epochs + p.promoted_share * epochs
            each = fair if search.protocol == "fair" else epochs
            redrawn = search.protocol == "original" and p.retraining == "redrawn"
            new_share = p.crossover_rate if redrawn else _NEW_SHARE
            searched += len(search.splits) * new_share * members * each
    methods = rivals.drop_duplicates(["protocol", "search", "method"])
    tuned = sum(len(study.search_draws(protocol)) for protocol in rivals.protocol)
    reranked = (methods.protocol == "fair").sum() * p.rerank_runs
    tested = (len(methods) + len(searches) * p.finalists) * p.final_runs
    exact = (tuned + reranked) * p.epochs + tested * (p.final_epochs or 0) * final_rows / rows

    minutes = epoch_seconds * (searched + _EXACT_COST * exact) / 60
    if minutes < 1.5:
        return "a minute or so"
    return f"about {minutes:.0f} minutes" if minutes < 120 else f"about {minutes / 60:.0f} hours"
