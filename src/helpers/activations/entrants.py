"""Choose, on development rows alone, what goes on to the test set."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from helpers.activations import paper
from helpers.activations.expressions.activation import Activation
from helpers.activations.search.arms import Search
from helpers.activations.study import Study
from helpers.activations.training.trials import Candidate, Trial

STANDARD = {
    "ReLU": "relu(x)",
    "Leaky ReLU": "leaky_relu(x)",
    "ELU": "elu(x)",
    "SELU": "selu(x)",
    "GELU": "gelu(x)",
    "Swish": "swish(x)",
    "PReLU": "relu(x)",
}


class Entrant(NamedTuple):
    """A method in one repeat. `fitness` is on development rows; `chosen` leads its group there."""

    protocol: str
    search: int
    group: str
    method: str
    candidate: Candidate
    fitness: float = np.nan
    chosen: bool = False

    def row(self) -> dict[str, Any]:
        described = {"formula": self.candidate.formula, "initializer": self.candidate.initializer}
        return {
            name: value for name, value in self._asdict().items() if name != "candidate"
        } | described


def entrant_table(entrants: Iterable[Entrant]) -> pd.DataFrame:
    return pd.DataFrame([entrant.row() for entrant in entrants])


def finalists(searches: Sequence[Search]) -> list[Entrant]:
    """The best distinct functions of each search, and the very best of each control arm."""
    entrants = []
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
            where = search.protocol, search.number
            entrants.append(
                Entrant(*where, *names, genome.candidate, fitness, evolved and rank == 1)
            )
    return entrants


def reported(study: Study) -> list[Entrant]:
    """The study's own functions for this data set, and its ReLU."""
    return [
        Entrant(protocol, search, "paper", row.method, _as_reported(row))
        for protocol, search in study.repeats()
        if protocol == "original"
        for row in paper.TABLES.get(study.settings.dataset, [])
    ]


def _as_reported(row: paper.Reported) -> Candidate:
    return Candidate(Activation.parse(row.formula), row.initializer)


def _measured(
    study: Study, entrants: list[Entrant], fresh: bool, description: str
) -> list[Entrant]:
    """The entrants with their exact fitness, on the search's splits or on `fresh` ones."""
    measured = []
    for protocol in study.protocols:
        own = [entrant for entrant in entrants if entrant.protocol == protocol]
        draws = study.rerank_draws() if fresh else study.search_draws(protocol)
        trials = [
            Trial(entrant.candidate, split, study.settings.epochs, seed, exact=True)
            for entrant in own
            for split, seed in study.development(entrant.search, draws)
        ]
        fitness = study.evaluator.fitness(trials, study.metric(protocol), description)
        means = fitness.reshape(-1, len(draws)).mean(1).tolist()
        measured += [e._replace(fitness=mean) for e, mean in zip(own, means, strict=True)]
    return measured


def _leaders(entrants: list[Entrant], of: str) -> list[Entrant]:
    """The fittest entrant of each method or group, in each repeat; the first wins a tie."""
    best: dict[tuple[str, int, str], Entrant] = {}
    for entrant in entrants:
        key = entrant.protocol, entrant.search, getattr(entrant, of)
        if key not in best or entrant.fitness > best[key].fitness:
            best[key] = entrant
    return list(best.values())


def _with_chosen(entrants: list[Entrant]) -> list[Entrant]:
    leaders = _leaders(entrants, "group")
    return [entrant._replace(chosen=entrant in leaders) for entrant in entrants]


def tune_initializers(study: Study) -> tuple[list[Entrant], pd.DataFrame]:
    """Standard and typed functions, each with its best initializer; and all that was tried."""
    functions = [
        ("standard", f"{name} (tuned)", Activation.parse(formula), name == "PReLU")
        for name, formula in STANDARD.items()
    ]
    typed = dict.fromkeys(map(Activation.parse, study.settings.candidates))
    functions += [("typed", activation.formula, activation, False) for activation in typed]
    options = [
        Entrant(protocol, search, group, method, Candidate(activation, initializer, leak))
        for protocol, search in study.repeats()
        for group, method, activation, leak in functions
        for initializer in dict.fromkeys(study.settings.initializers)
    ]
    tried = _measured(study, options, fresh=False, description="tuning initializers")
    return _with_chosen(_leaders(tried, "method")), entrant_table(tried).drop(columns="chosen")


def rerank(study: Study, entrants: list[Entrant]) -> tuple[list[Entrant], pd.DataFrame]:
    """Rank the fair protocol's entrants again on fresh splits and seeds; one evolved goes on.

    The best of thousands owes part of its fitness to luck with the search's splits and seeds.
    """
    fair = [entrant for entrant in entrants if entrant.protocol == "fair"]
    ranked = _with_chosen(_measured(study, fair, fresh=True, description="ranking again"))
    kept = [
        entrant._replace(method="evolved") if entrant.group == "evolved" else entrant
        for entrant in ranked
        if entrant.chosen or entrant.group != "evolved"
    ]
    table = entrant_table(ranked).assign(search_fitness=[entrant.fitness for entrant in fair])
    return [entrant for entrant in entrants if entrant.protocol != "fair"] + kept, table
