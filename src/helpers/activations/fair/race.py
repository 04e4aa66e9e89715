"""Search by racing. Each generation meets on a new split and seed, so that luck does not last."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from helpers.activations.expressions.lookup import fingerprint, has_gap
from helpers.activations.fair.breeders import LADDERS, Tuner
from helpers.activations.seeds import seeded_random
from helpers.activations.study import Study
from helpers.activations.training.evaluator import Evaluator
from helpers.activations.training.trials import Candidate, Trial
from helpers.runs import progress_bar

FIRST_RERANKING_DRAW = 1_000_000  # past those of any generation
_TRIES = 20  # for each child, since few settings may allow fewer than are wanted
_COST_OF_A_NODE = 0.1  # in spreads of the leaders' fitness
_RUNGS = (-3, -1, 1, 3)
_LEAST_PROGRESS = 0.002  # as a share of the error


class DivergedError(ValueError):
    """An arm has no candidate that trains on every draw."""


@dataclass(eq=False)
class Arm:
    """One kind of search, in one repeat. Arms of one size spend about as many `steps`.

    Attributes:
        size: The population and the generations, if not the study's.
        survivors: The best of the last generation, best first, each with another function.
        best_so_far: After each generation, the steps spent and the first of those.
        finalists: Those, and their neighbours, with their fitness on each of the re-ranking draws.
    """

    study: Study
    search: int
    name: str
    breeder: Tuner
    size: tuple[int, int] | None = None
    own_evaluator: Evaluator | None = None
    survivors: list[Candidate] = field(default_factory=list)
    finalists: dict[Candidate, np.ndarray] = field(default_factory=dict)
    generations: list[dict[str, Any]] = field(default_factory=list)
    best_so_far: list[tuple[int, Candidate]] = field(default_factory=list)
    leader: Candidate | None = None
    steps: int = 0

    @property
    def evaluator(self) -> Evaluator:
        return self.own_evaluator or self.study.evaluator

    def draws(self, generation: int) -> range:
        count = self.study.settings.resamples
        return range((generation - 1) * count, generation * count)

    def trials(
        self, candidates: Sequence[Candidate], draws: range, epochs: int, *stage: Any
    ) -> list[Trial]:
        origin = (self.search, self.name, *stage)
        return [
            Trial(c, split, epochs, seed, has_gap(c.activation), common=True, origin=origin)
            for c in candidates
            for split, seed in self.study.development(self.search, draws)
        ]

    def breed(self, generation: int, count: int) -> list[Candidate]:
        """Candidates that differ from each other and from the survivors."""
        breeder, known = self.breeder, {_identity(c) for c in self.survivors}
        count, children = max(count, 0 if known else 2 * len(breeder.starters)), []
        with seeded_random(self.study.seed("race", self.search, generation)):
            for number in range(_TRIES * count):
                child = breeder.child(self.survivors) if self.survivors else breeder.first(number)
                if _identity(child) not in known:
                    known.add(_identity(child))
                    children.append(child)
                if len(children) == count:
                    break
        return children

    def best_of(self, candidates: list[Candidate], fitness: np.ndarray) -> list[Candidate]:
        """Those that did not diverge, best first. A larger function must be a little better."""
        leaders = np.sort(fitness[np.isfinite(fitness)])[-2 * self.breeder.survivors :]
        spread = stats.iqr(leaders) if len(leaders) else 0
        cost = _COST_OF_A_NODE * spread * np.array(list(map(self.breeder.size, candidates)))
        order = np.argsort(cost - fitness, kind="stable")
        return [candidates[place] for place in order if np.isfinite(fitness[place])]

    def promoted(self, children: list[Candidate], fitness: np.ndarray) -> list[Candidate]:
        """The best after a short training. A function's second try waits for the others' first."""
        ranked = self.best_of(children, fitness)
        places = math.ceil(len(children) * self.study.settings.promoted_share)
        chosen = list(dict.fromkeys(_one_of_each(ranked) + ranked))[:places]
        starters = set() if self.survivors else set(map(_function, self.breeder.starters))
        owed = [c for c in _one_of_each(ranked) if _function(c) in starters]  # one full training
        return list(dict.fromkeys(chosen + owed))

    def select(self, field: list[Candidate], fitness: np.ndarray) -> None:
        self.survivors = _one_of_each(self.best_of(field, fitness))[: self.breeder.survivors]
        self.best_so_far += [(self.steps, best) for best in self.survivors[:1]]
        kept = pd.Series([fitness[field.index(c)] for c in self.survivors], dtype=float)
        self.generations.append(
            {"search": self.search, "arm": self.name, "generation": len(self.generations) + 1}
            | {"steps": self.steps, "best_fitness": kept.max(), "median_fitness": kept.median()}
        )

    def simplest_of_the_best(self) -> Candidate:
        """The smallest finalist that is within a standard error of the best."""
        sound = {c: own for c, own in self.finalists.items() if np.isfinite(own).all()}
        if not sound:
            raise DivergedError(
                f"Every candidate of the arm {self.name!r} diverged. Try other formulas or "
                "primitives, a larger population, or a lower learning_rate."
            )
        ranked = sorted(sound, key=lambda c: -sound[c].mean())
        lags = [sound[ranked[0]] - sound[c] for c in ranked]
        errors = [lag.std() / math.sqrt(max(1, len(lag) - 1)) for lag in lags]
        level = [c for c, lag, e in zip(ranked, lags, errors, strict=True) if lag.mean() <= e]
        return min(level, key=self.breeder.size)


def _function(candidate: Candidate) -> tuple[str, bool]:
    return fingerprint(candidate.activation), candidate.learned_leak


def _identity(candidate: Candidate) -> tuple[Any, ...]:
    return _function(candidate), candidate.initializer, candidate.tuning


def _one_of_each(ranked: list[Candidate]) -> list[Candidate]:
    firsts: dict[Any, Candidate] = {}
    for candidate in ranked:
        firsts.setdefault(_function(candidate), candidate)
    return list(firsts.values())


def _measure(
    groups: Mapping[Arm, list[Candidate]], draws: Callable[[Arm], range], short: bool, *stage: Any
) -> dict[Arm, np.ndarray]:
    """For each arm, a row of fitness values for each candidate, with one for each draw."""
    work: dict[Evaluator, dict[Arm, list[Trial]]] = defaultdict(dict)
    for arm, candidates in groups.items():
        epochs = arm.study.short_epochs if short else arm.study.epochs
        work[arm.evaluator][arm] = trials = arm.trials(candidates, draws(arm), epochs, *stage)
        arm.steps += len(trials) * epochs * arm.study.steps_in_an_epoch
    found = {}
    for evaluator, by_arm in work.items():
        every = [trial for trials in by_arm.values() for trial in trials]
        values = iter(evaluator.fitness(every, next(iter(by_arm)).study.metric))
        for arm, trials in by_arm.items():
            found[arm] = np.fromiter(values, float, len(trials)).reshape(-1, len(draws(arm)))
    return found


def run(arms: Sequence[Arm]) -> None:
    """Take the arms through their generations together, which keeps all the workers busy."""
    sizes = {arm: arm.size or arm.study.size for arm in arms}
    last = max(generations for _, generations in sizes.values())
    with progress_bar("search", last) as bar:
        for generation in range(1, last + 1):
            going = {arm: size[0] for arm, size in sizes.items() if generation <= size[1]}
            _advance(going, generation)
            bar.update()


def _advance(populations: Mapping[Arm, int], generation: int) -> None:
    def draws(arm: Arm) -> range:
        return arm.draws(generation)

    children = {arm: arm.breed(generation, count) for arm, count in populations.items()}
    heats = {arm: own for arm, own in children.items() if arm.study.settings.promoted_share < 1}
    for arm, fitness in _measure(heats, draws, True, "short", generation).items():
        children[arm] = arm.promoted(children[arm], fitness.mean(1))
    fields = {arm: arm.survivors + own for arm, own in children.items()}
    for arm, fitness in _measure(fields, draws, False, "full", generation).items():
        arm.select(fields[arm], fitness.mean(1))


def finish(arms: Sequence[Arm]) -> None:
    """Give each arm its `leader`, on draws that the search has not seen.

    A leader's rate and penalty move until the values on both sides have been tried and are no
    better, so none is left at the end of its range.
    """

    def rank(groups: Mapping[Arm, list[Candidate]]) -> None:
        new = {
            arm: [c for c in dict.fromkeys(own) if c not in arm.finalists]
            for arm, own in groups.items()
        }
        for arm, fitness in _measure(new, _reranking_draws, False, "reranking").items():
            arm.finalists |= dict(zip(new[arm], fitness, strict=True))

    with progress_bar("ranking again", len(arms)) as bar:
        rank({arm: arm.survivors for arm in arms})
        rank({arm: arm.breeder.simpler(arm.simplest_of_the_best()) for arm in arms})
        moving = {arm: arm.simplest_of_the_best() for arm in arms}
        while moving:
            around = {
                arm: [arm.breeder.climbed(c, name, rungs) for name in LADDERS for rungs in _RUNGS]
                for arm, c in moving.items()
            }
            rank(around)
            for arm, neighbours in around.items():
                means = {c: arm.finalists[c].mean() for c in (moving[arm], *neighbours)}
                best, here = max(means, key=means.__getitem__), means[moving[arm]]
                if means[best] - here > _LEAST_PROGRESS * arm.study.error(here):
                    moving[arm] = best
                else:
                    arm.leader = moving.pop(arm)
                    bar.update()


def _reranking_draws(arm: Arm) -> range:
    return range(FIRST_RERANKING_DRAW, FIRST_RERANKING_DRAW + arm.study.settings.rerank_runs)
