"""Say how long a run will take, from the work that it plans and one timed batch."""

import math

from helpers.activations import paper
from helpers.activations.controls import RELU
from helpers.activations.entrants import STANDARD
from helpers.activations.study import Study
from helpers.activations.training.trials import Trial

_NEW_SHARE = 0.5  # of a generation; the other members have been trained before
_EXACT_COST = 2  # an exact expression against a table, on the CPU
_TIMED_ROWS = 20_000


def estimated_seconds(study: Study) -> float:
    """Training time with an empty cache, to within a factor of about two."""
    p = study.settings
    [(split, seed)] = study.development(1, range(1))
    rows = len(split.rows(study.dataset).train)
    final_rows = len(study.final_split(study.protocols[0], 1).rows(study.dataset).train)
    epochs = math.ceil(_TIMED_ROWS / rows)
    seconds = study.evaluator.seconds_each(Trial(RELU, split, epochs, seed), p.population) / epochs

    tuned = len(STANDARD) + len(p.candidates)
    searched = exact = 0.0
    for protocol, _ in study.repeats():
        draws, fair = len(study.search_draws(protocol)), protocol == "fair"
        arms = 0 if p.candidates else 3 if study.has_controls and not fair else 1
        for stage in study.schedule(protocol):
            each = study.short_epochs + p.promoted_share * stage.epochs if fair else stage.epochs
            searched += arms * draws * _NEW_SHARE * stage.population * each
        exact += tuned * len(p.initializers) * draws * p.epochs
        exact += fair * (tuned + p.finalists) * p.rerank_runs * p.epochs
        others = 1 if fair else arms + p.finalists + len(paper.TABLES.get(p.dataset, []))
        exact += (tuned + others) * p.final_runs * (p.final_epochs or 0) * final_rows / rows
    return seconds * (searched + _EXACT_COST * exact)


def spoken(seconds: float) -> str:
    if seconds < 90:
        return "a minute or so"
    return (
        f"about {seconds / 60:.0f} minutes"
        if seconds < 7200
        else f"about {seconds / 3600:.0f} hours"
    )
