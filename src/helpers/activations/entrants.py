"""Entrants under the original protocol: a row for each method in each repeat.

`fitness` is on development rows, and `chosen` marks the entrant that leads its `group` there.
"""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from helpers.activations.checks import CHECKED_SEEDS
from helpers.activations.expressions.parser import parse
from helpers.activations.search.arms import EvolvedSearch, Search
from helpers.activations.study import Study
from helpers.activations.training.floors import Floor, floor_scores
from helpers.activations.training.trials import Candidate, Split, Trial

_COLUMNS = {"search": int, "group": str, "method": str}
_COLUMNS |= {"fitness": float, "chosen": bool, "formula": str, "initializer": str}


def candidate_of(formula: str, initializer: str = "glorot_uniform") -> Candidate:
    """What a row stands for. Besides any formula it may have `prelu(x)`, whose slope is learned."""
    learned = formula == "prelu(x)"
    return Candidate(parse("relu(x)" if learned else formula), initializer, learned)


def _table(rows: Iterable[tuple]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=list(_COLUMNS)).astype(_COLUMNS)


def enter(study: Study, methods: Iterable[tuple[str, str, str, str]]) -> pd.DataFrame:
    """Enter `methods` in every repeat. Each is a group, a name, a formula and an initializer."""
    spelled = [(*names, candidate_of(f, i).formula, i) for *names, f, i in methods]
    return _table(
        (search, group, name, np.nan, False, formula, initializer)
        for search in study.repeats
        for group, name, formula, initializer in spelled
    )


def finalists(searches: Sequence[Search]) -> pd.DataFrame:
    """The best distinct functions of each evolution, and the very best of each other arm."""
    rows = []
    for search in searches:
        evolved = search.arm == "evolution"
        if evolved and not search.best:
            raise ValueError(
                f"Every candidate of search {search.number} diverged. "
                "Try a lower learning_rate, other primitives or a larger population."
            )
        count = search.study.settings.finalists if evolved else 1
        for rank, (fitness, genome) in enumerate(search.best[:count], 1):
            names = ("evolved", f"evolved {rank}") if evolved else ("control", search.arm)
            found = fitness, evolved and rank == 1, genome.candidate.formula, genome.initializer
            rows.append((search.number, *names, *found))
    return _table(rows)


def _each(entrants: pd.DataFrame) -> list[tuple[int, str, Candidate]]:
    rows = entrants[["search", "method", "formula", "initializer"]].itertuples(index=False)
    return [(search, method, candidate_of(*function)) for search, method, *function in rows]


def measured(study: Study, entrants: pd.DataFrame) -> pd.DataFrame:
    """`entrants` with their exact fitness, on their search's split and seed."""
    trials = [
        Trial(candidate, split, study.epochs, seed, exact=True, origin=(search, method, "tuning"))
        for search, method, candidate in _each(entrants)
        for split, seed in study.development(search, range(1))
    ]
    fitness = study.evaluator.fitness(trials, study.metric, "tuning initializers")
    return entrants.assign(fitness=fitness)


def reseeded(searches: Sequence[EvolvedSearch]) -> pd.DataFrame:
    """The fitness of random trees, and of members of each last generation, under new seeds."""
    rows, trials, study = [], [], searches[0].study
    for search in searches:
        number, origin = search.number, (search.number, search.arm, "checking")
        seeds = [study.seed(name, number) for name in CHECKED_SEEDS]
        for kind, c in search.sample(study.settings.fidelity_trees, study.seed("fidelity", number)):
            rows.append((number, kind, c.formula, c.initializer))
            trials += [Trial(c, search.split, study.epochs, s, origin=origin) for s in seeds]
    table = pd.DataFrame(rows, columns=["search", "kind", "formula", "initializer"])
    table[list(CHECKED_SEEDS)] = study.evaluator.fitness(trials, study.metric).reshape(
        len(rows), -1
    )
    return table


def is_fittest(entrants: pd.DataFrame, of: str) -> pd.Series:
    """Which row leads its "method" or "group" in each repeat. The first wins a tie."""
    fitness = entrants.groupby(["search", of]).fitness
    return fitness.rank(method="first", ascending=False) == 1


def final_runs(study: Study, entrants: pd.DataFrame, repeat: int | None = None) -> pd.DataFrame:
    """Test scores, in a row for each entrant and seed. They are NaN where a run diverged.

    An entrant is tested on the split of its own search, or on that of `repeat`.
    """
    runs = range(1, study.settings.final_runs + 1)
    trials = [
        study.final_trial(candidate, repeat or search, run, method)
        for search, method, candidate in _each(entrants)
        for run in runs
    ]
    scores = study.evaluator.scores(trials, f"final runs on {study.dataset.name}")
    labels = entrants.merge(pd.DataFrame({"run": runs}), how="cross")
    table = labels.join(pd.DataFrame(scores, columns=study.evaluator.metrics))
    return table.assign(diverged=np.isnan(scores[:, 0]))


def floor_results(study: Study, model: str, splits: Iterable[Split]) -> list[np.ndarray]:
    """One of scikit-learn's models on each split: its scores, then those without each block."""
    jobs = [Floor(model, split, study.network.class_weights, study.scorer) for split in splits]
    cache = study.cache_for(floor_scores)
    results = study.workers.map(floor_scores, jobs, shared=study.dataset, cache=cache)
    return [row.reshape(-1, len(study.evaluator.metrics)) for row in results]


def floor_runs(study: Study) -> pd.DataFrame:
    """The same rows for the constant and the linear model, which need no seeds."""
    splits = [study.floor_split(search) for search in study.repeats]
    return pd.DataFrame(
        {"search": search, "group": "floor", "method": model}
        | {"chosen": False, "run": 1, "diverged": False}
        | dict(zip(study.evaluator.metrics, scores[0], strict=True))
        for model in ("constant", "linear")
        for search, scores in enumerate(floor_results(study, model, splits), 1)
    )
