"""Run several searches in step, so that each generation is one large piece of work."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from helpers.activations.evolution import Evolution
from helpers.activations.genome import Breeder, Genome
from helpers.activations.paper import Stage
from helpers.activations.seeds import seeded_random
from helpers.activations.study import Study
from helpers.activations.tables import fingerprint
from helpers.activations.trials import Candidate, Trial
from helpers.runs import progress_bar

FIXED_OPERATORS = {
    "tree_crossover": ["subtree"],
    "tree_mutation": ["node_replacement"],
    "chromosome_crossover": ["one_point"],
}
SHARE_COLUMNS = ["generation", "gene", "allele", "share"]
_DRAWING_ROUNDS = 20  # few primitives may allow fewer distinct functions than are wanted


def identity(candidate: Candidate) -> tuple[str, str]:
    """Equal for candidates that train alike."""
    return fingerprint(candidate.activation), candidate.initializer


class Search:
    """One arm of one repeat: what it has trained, and the best that it has found."""

    def __init__(self, study: Study, protocol: str, number: int, arm: str) -> None:
        self.study, self.protocol, self.number, self.arm = study, protocol, number, arm
        self.splits = study.development(number, study.search_draws(protocol))
        self.label = {"protocol": protocol, "search": number, "arm": arm}
        self.trained: set[int] = set()
        self.best: list[tuple[float, Genome]] = []
        self.epochs = 0
        self.generations: list[dict[str, Any]] = []

    def propose(self, stage: Stage) -> list[Genome]:
        raise NotImplementedError

    def trials(self, genomes: Sequence[Genome], epochs: int) -> list[Trial]:
        candidates = [genome.candidate for genome in genomes]
        return [Trial(c, split, epochs, seed) for split, seed in self.splits for c in candidates]

    def mark(self, genome: Genome, epochs: int) -> int:
        return hash((identity(genome.candidate), epochs))

    def learn(
        self, stage: Stage, genomes: list[Genome], fitness: np.ndarray, short: np.ndarray
    ) -> None:
        """Take in a generation. `fitness` is NaN for those that got only the `short` training."""
        self._remember_best(stage, genomes, fitness)
        measured = fitness[~np.isnan(fitness)]
        finite = measured[np.isfinite(measured)]
        activations = [genome.tree.activation for genome in genomes]
        self.generations.append(
            {
                "generation": len(self.generations) + 1,
                "population": len(genomes),
                "epochs": stage.epochs,
                "trainings": len(self.trained) * len(self.splits),
                "best_fitness": self.best[0][0] if self.best else np.nan,
                "median_fitness": np.median(finite) if len(finite) else np.nan,
                "diverged_share": 1 - len(finite) / len(measured) if len(measured) else np.nan,
                "distinct_functions": len(set(map(fingerprint, activations))),
                "mean_size": _mean([activation.size for activation in activations]),
                "mean_depth": _mean([activation.depth for activation in activations]),
            }
        )

    def _remember_best(self, stage: Stage, genomes: list[Genome], fitness: np.ndarray) -> None:
        earlier = self.best if stage.epochs == self.epochs else []
        scored = [pair for pair in zip(fitness.tolist(), genomes, strict=True) if pair[0] > -np.inf]
        distinct: dict[str, tuple[float, Genome]] = {}
        for pair in sorted(earlier + scored, key=lambda p: (-p[0], p[1].tree.activation.size)):
            distinct.setdefault(fingerprint(pair[1].tree.activation), pair)
        settings = self.study.settings
        self.best = list(distinct.values())[: max(settings.finalists, settings.elites)]
        self.epochs = stage.epochs


class EvolvedSearch(Search):
    def __init__(self, study: Study, protocol: str, number: int, arm: str = "evolution") -> None:
        super().__init__(study, protocol, number, arm)
        breeder = Breeder(study.settings, FIXED_OPERATORS if arm == "fixed operators" else None)
        self.evolution = Evolution(breeder, study.seed("evolution", protocol, number))
        self.shares: list[tuple[int, str, str, float]] = []
        self.operator_counts: dict[str, Counter[str]] = {}

    def propose(self, stage: Stage) -> list[Genome]:
        return self.evolution.advance(stage.population)

    def learn(
        self, stage: Stage, genomes: list[Genome], fitness: np.ndarray, short: np.ndarray
    ) -> None:
        super().learn(stage, genomes, fitness, short)
        full = np.where(np.isnan(fitness), -np.inf, fitness)
        self.evolution.select_by(list(zip(full.tolist(), short.tolist(), strict=True)))
        self.shares += self.evolution.shares()
        for operator, before, after in self.evolution.variations:
            counts = self.operator_counts.get(operator) or self.operator_counts.setdefault(
                operator, Counter(applied=0, changed_tree=0, changed_function=0)
            )
            counts["applied"] += 1
            if after not in before:
                counts["changed_tree"] += 1
                counts["changed_function"] += identity(after) not in map(identity, before)


class RandomSearch(Search):
    """Fresh random trees: in each generation, as many trainings as its `twin` has just had."""

    def __init__(self, twin: EvolvedSearch) -> None:
        super().__init__(twin.study, twin.protocol, twin.number, "random search")
        self.twin, self.breeder = twin, Breeder(twin.study.settings)

    def propose(self, stage: Stage) -> list[Genome]:
        wanted = len(self.twin.trained) - len(self.trained)
        # When training lengthens, the best so far are measured again, out of the same budget.
        drawn = [genome for _, genome in self.best if stage.epochs != self.epochs][:wanted]
        chosen: dict[int, Genome] = {}
        generation = len(self.generations) + 1
        with seeded_random(self.study.seed("random search", self.number, generation)):
            for _ in range(_DRAWING_ROUNDS):
                for genome in drawn:
                    if (mark := self.mark(genome, stage.epochs)) not in self.trained:
                        chosen.setdefault(mark, genome)
                drawn = [
                    self.breeder.random_genome(generation) for _ in range(wanted - len(chosen))
                ]
        return list(chosen.values())


def _mean(values: list[int]) -> float:
    return sum(values) / len(values) if values else np.nan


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


def run_searches(study: Study, protocol: str) -> list[Search]:
    """All of a protocol's searches, with the control arms if the run has them."""
    numbers = range(1, study.size(protocol, "searches") + 1)
    evolved = [EvolvedSearch(study, protocol, number) for number in numbers]
    rounds: list[Sequence[Search]] = [evolved]
    if protocol == "original" and study.has_controls:
        fixed = [EvolvedSearch(study, protocol, number, "fixed operators") for number in numbers]
        rounds = [evolved + fixed, [RandomSearch(twin) for twin in evolved]]
    stages = study.schedule(protocol)
    with progress_bar(f"{protocol} search", len(stages)) as bar:
        for stage in stages:
            for searches in rounds:
                _advance(searches, stage)
            bar.update()
    return [search for searches in rounds for search in searches]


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
