"""Run several searches in step, so that each generation is one large piece of work."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from helpers.activations.paper import Stage
from helpers.activations.search.arms import EvolvedSearch, RandomChromosomes, Search
from helpers.activations.search.evolution import SHARE_COLUMNS
from helpers.activations.search.genome import Genome
from helpers.runs import progress_bar


def _measure(
    searches: Sequence[Search], groups: list[list[Genome]], epochs: int
) -> list[np.ndarray]:
    """Each search's group's fitness, averaged over that search's splits."""
    study, pairs = searches[0].study, list(zip(searches, groups, strict=True))
    trials = [search.trials(genomes, epochs) for search, genomes in pairs]
    values = study.evaluator.fitness(
        [trial for own in trials for trial in own], study.metric(searches[0].protocol)
    )
    for search, genomes in pairs:
        search.trained.update(search.mark(genome, epochs) for genome in genomes)
    parts = np.split(values, np.cumsum([len(own) for own in trials])[:-1])
    return [part.reshape(len(searches[0].splits), -1).mean(0) for part in parts]


def _promoted(search: Search, genomes: list[Genome], short: np.ndarray, epochs: int) -> np.ndarray:
    """Who gets full training: the best after the short one, and those that have had it already."""
    marks = [search.mark(genome, epochs) for genome in genomes]
    ranked = list(dict.fromkeys(marks[member] for member in np.argsort(-short, kind="stable")))
    chosen = set(ranked[: math.ceil(len(ranked) * search.study.settings.promoted_share)])
    return np.flatnonzero([mark in chosen or mark in search.trained for mark in marks])


def _advance(searches: Sequence[Search], stage: Stage) -> None:
    groups = [search.propose(stage) for search in searches]
    if searches[0].protocol == "fair":
        short = _measure(searches, groups, searches[0].study.short_epochs)
        chosen = [
            _promoted(*each, stage.epochs) for each in zip(searches, groups, short, strict=True)
        ]
    else:
        short = [np.zeros(len(genomes)) for genomes in groups]
        chosen = [np.arange(len(genomes)) for genomes in groups]
    promoted = [[genomes[i] for i in some] for genomes, some in zip(groups, chosen, strict=True)]
    for i, values in enumerate(_measure(searches, promoted, stage.epochs)):
        fitness = np.full(len(groups[i]), np.nan)
        fitness[chosen[i]] = values
        searches[i].learn(stage, groups[i], fitness, short[i])


def run_searches(searches: Sequence[Search]) -> None:
    """Take `searches` through their protocols' schedules."""
    for protocol in dict.fromkeys(search.protocol for search in searches):
        own = [search for search in searches if search.protocol == protocol]
        # A random search goes second, because it spends what its twin has just spent.
        followers = [search for search in own if isinstance(search, RandomChromosomes)]
        leaders = [search for search in own if search not in followers]
        stages = own[0].study.schedule(protocol)
        with progress_bar(f"{protocol} search", len(stages)) as bar:
            for done, stage in enumerate(stages):
                for group in (leaders, followers):
                    if going := [s for s in group if s.length is None or done < s.length]:
                        _advance(going, stage)
                bar.update()


def search_tables(searches: list[Search]) -> dict[str, pd.DataFrame]:
    """The tables `generations`, `shares`, `operators` and `ancestry`."""
    adaptive = [s for s in searches if isinstance(s, EvolvedSearch) and s.arm == "evolution"]
    rows = {
        "generations": [s.label | row for s in searches for row in s.generations],
        "shares": [
            s.label | dict(zip(SHARE_COLUMNS, row, strict=True))
            for s in adaptive
            for row in s.shares
        ],
        "operators": [
            s.label | {"operator": operator} | counts
            for s in adaptive
            for operator, counts in sorted(s.operator_counts.items())
        ],
        "ancestry": [s.label | row for s in adaptive if s.best for row in _ancestry(s.best[0][1])],
    }
    return {name: pd.DataFrame(table) for name, table in rows.items() if table}


def _ancestry(genome: Genome) -> list[dict[str, Any]]:
    """The trees that led to this one, oldest first, through the parent that gave the root."""
    rows, tree = [], genome.tree
    while True:
        activation = tree.activation
        rows.append(
            {
                "generation": tree.generation,
                "operator": tree.operator,
                "formula": activation.formula,
                "size": activation.size,
            }
        )
        if tree.parent is None:
            return rows[::-1]
        tree = tree.parent
