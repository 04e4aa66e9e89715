"""Tables of entrants: a row for each method in each repeat, to be measured and then tested.

`fitness` is on development rows, and `chosen` marks the entrant that leads its `group` there.
"""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from helpers.activations.checks import CHECKED_SEEDS
from helpers.activations.expressions.parser import parse
from helpers.activations.search.arms import EvolvedSearch, Search
from helpers.activations.study import Study
from helpers.activations.training.floors import FLOORS, floor_scores
from helpers.activations.training.trials import Candidate, Trial

_COLUMNS = {"protocol": str, "search": int, "group": str, "method": str}
_COLUMNS |= {"fitness": float, "chosen": bool, "formula": str, "initializer": str}


def candidate_of(formula: str, initializer: str) -> Candidate:
    """What a row stands for. Besides any formula it may have `prelu(x)`, whose slope is learned."""
    learned = formula == "prelu(x)"
    return Candidate(parse("relu(x)" if learned else formula), initializer, learned)


def _table(rows: Iterable[tuple]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=list(_COLUMNS)).astype(_COLUMNS)


def enter(
    study: Study, protocols: Iterable[str], methods: Iterable[tuple[str, str, str, str]]
) -> pd.DataFrame:
    """Enter `methods` in every repeat. Each is a group, a name, a formula and an initializer."""
    spelled = [(*names, candidate_of(f, i).formula, i) for *names, f, i in methods]
    return _table(
        (protocol, search, group, name, np.nan, False, formula, initializer)
        for protocol in protocols
        for search in study.repeats(protocol)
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
            rows.append((search.protocol, search.number, *names, *found))
    return _table(rows)


def _each(entrants: pd.DataFrame) -> list[tuple[str, int, Candidate]]:
    rows = entrants[["protocol", "search", "formula", "initializer"]].itertuples(index=False)
    return [(protocol, search, candidate_of(*function)) for protocol, search, *function in rows]


def measured(study: Study, entrants: pd.DataFrame, fresh: bool = False) -> pd.DataFrame:
    """`entrants` with their exact fitness: on the search's splits and seeds, or on `fresh` ones."""
    tables = []
    for protocol, own in entrants.groupby("protocol", sort=False):
        draws = study.rerank_draws() if fresh else study.search_draws(protocol)
        trials = [
            Trial(candidate, split, study.settings.epochs, seed, exact=True)
            for _, search, candidate in _each(own)
            for split, seed in study.development(search, draws)
        ]
        description = "ranking again" if fresh else "tuning initializers"
        fitness = study.evaluator.fitness(trials, study.metric(protocol), description)
        tables.append(own.assign(fitness=fitness.reshape(-1, len(draws)).mean(1)))
    return pd.concat(tables)


def reseeded(searches: Sequence[EvolvedSearch]) -> pd.DataFrame:
    """The fitness of random trees, and of members of each last generation, under new seeds."""
    tables = []
    for search in searches:
        study, number, (split, _) = search.study, search.number, search.splits[0]
        sample = search.sample(study.settings.fidelity_trees, study.seed("fidelity", number))
        rows = [(number, kind, c.formula, c.initializer) for kind, c in sample]
        table = pd.DataFrame(rows, columns=["search", "kind", "formula", "initializer"])
        for name in CHECKED_SEEDS:
            trials = [
                Trial(c, split, study.settings.epochs, study.seed(name, number)) for _, c in sample
            ]
            table[name] = study.evaluator.fitness(trials, study.metric(search.protocol))
        tables.append(table)
    return pd.concat(tables, ignore_index=True)


def is_fittest(entrants: pd.DataFrame, of: str) -> pd.Series:
    """Which row leads its "method" or "group" in each repeat. The first wins a tie."""
    fitness = entrants.groupby(["protocol", "search", of]).fitness
    return fitness.rank(method="first", ascending=False) == 1


def final_runs(
    study: Study, entrants: pd.DataFrame, repeat: tuple[str, int] | None = None
) -> pd.DataFrame:
    """Test scores, in a row for each entrant and seed. They are NaN where a run diverged.

    An entrant is tested on the split of its own protocol and search, or on that of `repeat`.
    """
    runs = range(1, study.settings.final_runs + 1)
    trials = [
        study.final_trial(candidate, *(repeat or (protocol, search)), run)
        for protocol, search, candidate in _each(entrants)
        for run in runs
    ]
    scores = study.evaluator.scores(trials, f"final runs on {study.dataset.name}")
    labels = entrants.merge(pd.DataFrame({"run": runs}), how="cross")
    table = labels.join(pd.DataFrame(scores, columns=study.evaluator.metrics))
    return table.assign(diverged=np.isnan(scores[:, 0]))


def floor_runs(study: Study) -> pd.DataFrame:
    """The same rows for the constant and the linear model, which need no seeds."""
    repeats = [(name, search) for name in study.protocols for search in study.repeats(name)]
    jobs = [(study.floor_split(search), study.network.class_weights) for _, search in repeats]
    cache = study.cache_for(floor_scores)
    results = study.workers.map(floor_scores, jobs, shared=study.dataset, cache=cache)
    return pd.DataFrame(
        {"protocol": protocol, "search": search, "group": "floor", "method": method}
        | {"chosen": False, "run": 1, "diverged": False}
        | dict(zip(study.evaluator.metrics, row, strict=True))
        for (protocol, search), scores in zip(repeats, results, strict=True)
        for method, row in zip(FLOORS, scores, strict=True)
    )
