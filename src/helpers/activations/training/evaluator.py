"""Turn trials into scores: train each distinct one once, in batches, and remember the result."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple, replace
from functools import lru_cache
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd

from helpers.activations.expressions.expression import Expression
from helpers.activations.expressions.lookup import fingerprint
from helpers.activations.training import worker_tasks
from helpers.activations.training.metric_names import metrics_of
from helpers.activations.training.trials import Batch, Network, Split, Trial, Tuning, learned_parts
from helpers.datasets import Dataset
from helpers.runs import Cache, Workers, logic_digest, progress_bar
from helpers.runs.digests import value_digest

Keyed = tuple[str, Trial]
TRAINING_CODE = "helpers.activations.training.batches"
ORIGIN = ("search", "arm", "stage", "generation")
_TABLES_AT_ONCE = 2048
_EXPRESSIONS_IN_A_PROGRAM = 24  # compiling takes longer with each
_SPLIT_BYTES_IN_A_BATCH = 2e9
_ROWS_IN_A_JOB = 4e6  # rows times epochs of a small network: a few seconds' work


def _chunks[T](items: Sequence[T], size: int) -> Iterator[Sequence[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))


@lru_cache(maxsize=4096)
def _digest(split: Split, epochs: int, seed: int) -> str:
    return value_digest(astuple(split), epochs, seed)[:16]


def key_of(trial: Trial) -> str:
    candidate = trial.candidate
    function = candidate.formula if trial.exact else fingerprint(candidate.activation)
    training = _digest(trial.split, trial.epochs, trial.seed)
    settings = [candidate.initializer, candidate.learned_leak, *(candidate.tuning or ())]
    return f"{training} {trial.copy} {trial.common} {settings} {function}"


def logic_of(module: str) -> str:
    """A hash of what `module` computes from a data set, without the code that reads one."""
    readers = ["helpers.datasets.from_arrays", "helpers.datasets.options"]
    return logic_digest(module, without=readers)


def results_cache(module: str, dataset: Dataset, *ingredients: Any) -> Cache:
    return Cache("activations", dataset.digest, logic_of(module), *ingredients)


class Evaluator:
    """Scores trials of one network on one data set.

    Args:
        stored: Whether to keep scores on disk, or the cache of a user's own model to keep them in.
        scorer: The name of one of scikit-learn's scorers, which becomes the last of `metrics`.
    """

    def __init__(
        self,
        dataset: Dataset,
        network: Network,
        workers: Workers,
        stored: bool | Cache,
        scorer: str | None = None,
    ) -> None:
        self.dataset, self.network, self.workers, self.scorer = dataset, network, workers, scorer
        self.metrics = metrics_of(dataset.task, scorer)
        everyone = [network] * workers.count  # so that all import Keras now, and not in turn
        self.setup = setup = workers.map(worker_tasks.describe_device, everyone, shared=dataset)[0]
        self.device, self.width, self.learning_rate = setup.device, setup.width, setup.learning_rate
        self.known: dict[str, np.ndarray] = {}
        self._menus: dict[tuple[Any, Expression], tuple[Expression, ...]] = {}
        self._log: dict[str, tuple[Any, ...]] = {}
        self.cache = stored if isinstance(stored, Cache) else None  # of the builder's network
        if stored and not network.builder:
            self.cache = results_cache(
                TRAINING_CODE, dataset, astuple(network), self.device, scorer
            )

    def scores(self, trials: Sequence[Trial], description: str | None = None) -> np.ndarray:
        """A row for each trial and a column for each of `metrics`; NaN where training diverged."""
        rows = [row[: len(self.metrics)] for row in self._results(trials, description)]
        return np.reshape(rows, (len(trials), len(self.metrics)))

    def jackknifed(
        self, trials: Sequence[Trial], description: str | None = None
    ) -> list[np.ndarray]:
        """For each trial, its scores and then those without each of its split's `blocks`."""
        return [row.reshape(-1, len(self.metrics)) for row in self._results(trials, description)]

    def _results(self, trials: Sequence[Trial], description: str | None) -> list[np.ndarray]:
        keys: list[str] = []
        tabulated = not all(trial.exact for trial in trials)
        with progress_bar(description, len(trials)) as bar:
            for some in _chunks(trials, _TABLES_AT_ONCE if tabulated else len(trials) + 1):
                keyed = [(key_of(trial), trial) for trial in some]
                keys += [key for key, _ in keyed]
                for key, trial in keyed:
                    if key not in self._log:
                        self._log[key] = self._entry(trial)
                missing = self._missing(dict(keyed))
                bar.update(len(some) - len(missing))
                for done in self._train(missing):
                    bar.update(done)
        return [self.known[key] for key in keys]

    def _entry(self, trial: Trial) -> tuple[Any, ...]:
        candidate, split = trial.candidate, trial.split
        tuning = candidate.tuning or (self.learning_rate, self.network.l2, False)
        return (
            *(*trial.origin, *[None] * len(ORIGIN))[: len(ORIGIN)],
            *(candidate.formula, candidate.initializer, *tuning, candidate.tuning is not None),
            *(trial.epochs, trial.seed, trial.exact, split.draw),
            "test" if split.tested else "development",
        )

    def log(self) -> pd.DataFrame:
        """Every distinct training that was asked for, with its scores."""
        settings = ["formula", "initializer", *Tuning._fields, "decay"]
        columns = [*ORIGIN, *settings, "epochs", "seed", "exact", "draw", "scored_on"]
        table = pd.DataFrame(self._log.values(), columns=columns)
        scores = [self.known[key][: len(self.metrics)] for key in self._log]
        table[list(self.metrics)] = np.reshape(scores, (-1, len(self.metrics)))
        return table.astype(dict.fromkeys(["search", "generation", "draw"], "Int64"))

    def fitness(
        self, trials: Sequence[Trial], metric: str, description: str | None = None
    ) -> np.ndarray:
        """One metric of each trial, with the worst possible value where training diverged."""
        values = self.scores(trials, description)[:, self.metrics.index(metric)]
        return np.where(np.isnan(values), -np.inf, values)

    def seconds_each(self, trial: Trial, count: int) -> float:
        """Measured wall time per trial, if `count` like this one were given at once."""
        batch = self._batch([("", trial)] * min(count, self.width))
        seconds = self.workers.map(worker_tasks.time_batch, [batch], shared=self.dataset)[0]
        return seconds / min(count, self.width) / self.workers.count

    def _missing(self, trials: dict[str, Trial]) -> list[Keyed]:
        unknown = [key for key in trials if key not in self.known]
        if self.cache and unknown:
            found = self.cache.get_many(unknown)
            self.known |= {key: np.array(value["scores"]) for key, value in found.items()}
        return [(key, trials[key]) for key in unknown if key not in self.known]

    def _train(self, missing: list[Keyed]) -> Iterator[int]:
        batches = [list(group) for group in self._side_by_side(missing)]
        if self.device == "cpu":
            self._fill_menus(trial for _, trial in missing)
        else:
            batches = self._packed(batches)
        groups = list(self._jobs(batches))
        work = [list(map(self._batch, job)) for job in groups]
        for index, results in self.workers.completed(
            worker_tasks.train_batches, work, shared=self.dataset
        ):
            new = {
                key: row
                for group, scores in zip(groups[index], results, strict=True)
                for (key, _), row in zip(group, scores, strict=False)  # the rest is padding
            }
            self.known |= new
            if self.cache:
                self.cache.put_many({key: {"scores": row.tolist()} for key, row in new.items()})
            yield len(new)

    def _side_by_side(self, missing: list[Keyed]) -> Iterator[Sequence[Keyed]]:
        """Groups of trials that can be the lanes of one batch."""
        alike = defaultdict(list)
        for key, trial in missing:
            shared_seed = None if trial.exact else trial.seed
            alike[trial.split, trial.epochs, _program(trial), shared_seed].append((key, trial))
        for (*_, shared_seed), group in alike.items():
            if shared_seed is not None:
                yield from _chunks(group, self.width)
            elif self.device == "cpu":
                yield from _chunks(group, 1)
            else:
                runs = [list(run) for _, run in groupby(group, _expression)]
                for some in _chunks(runs, _EXPRESSIONS_IN_A_PROGRAM):
                    yield from _chunks([keyed for run in some for keyed in run], self.width)

    def _packed(self, groups: list[list[Keyed]]) -> list[list[Keyed]]:
        """A GPU takes nearly as long for a few lanes as for many, so splits and seeds share it."""
        most_splits = _SPLIT_BYTES_IN_A_BATCH / self.dataset.features.nbytes

        def fits(group: list[Keyed]) -> bool:
            expressions = {_expression(keyed) for keyed in group if keyed[1].exact}
            return (
                len(group) <= self.width
                and len(expressions) <= _EXPRESSIONS_IN_A_PROGRAM
                and len({trial.split for _, trial in group}) <= most_splits
            )

        packs: dict[Any, list[list[Keyed]]] = defaultdict(list)
        for group in groups:
            trial = group[0][1]
            split, rows = trial.split, len(trial.split.rows(self.dataset).train)
            kind = split if split.blocks else replace(split, seed=0, draw=None)
            alike = packs[kind, rows, trial.epochs, trial.exact, _program(trial)]
            if alike and fits(alike[-1] + group):
                alike[-1] = sorted(alike[-1] + group, key=_expression)
            else:
                alike.append(group)
        return [pack for alike in packs.values() for pack in alike]

    def _jobs(self, groups: list[list[Keyed]]) -> Iterator[Sequence[list[Keyed]]]:
        """Short trainings of exact expressions travel several to a job."""
        if self.device != "cpu" or self.width == 1:
            yield from _chunks(groups, 1)
            return
        yield from _chunks([group for group in groups if not group[0][1].exact], 1)
        exact = (group for group in groups if group[0][1].exact)
        for epochs, alike in groupby(exact, lambda group: group[0][1].epochs):
            runs = list(alike)
            short = int(_ROWS_IN_A_JOB / (epochs * len(self.dataset)))
            yield from _chunks(runs, max(1, min(short, len(runs) // (4 * self.workers.count))))

    def _fill_menus(self, trials: Iterable[Trial]) -> None:
        """Put new exact expressions on menus, since a program costs far more than an entry."""
        new: dict[Any, dict[Expression, None]] = defaultdict(dict)
        for trial in trials:
            program, activation = _program(trial), trial.candidate.activation
            if trial.exact and (program, activation) not in self._menus:
                new[program][activation] = None
        for program, expressions in new.items():
            for menu in _chunks(tuple(expressions), _EXPRESSIONS_IN_A_PROGRAM):
                self._menus |= {(program, activation): tuple(menu) for activation in menu}

    def _batch(self, group: Sequence[Keyed]) -> Batch:
        splits = list(dict.fromkeys(trial.split for _, trial in group))
        lanes = [trial.lane()._replace(split=splits.index(trial.split)) for _, trial in group]
        first = group[0][1]
        if not first.exact:  # each width is a compilation, so there are few of them
            step = max(16, 1 << len(lanes).bit_length() >> 3)
            width = self.width if self.device == "cpu" else -(-len(lanes) // step) * step
            lanes += lanes[:1] * (min(width, self.width) - len(lanes))
        menu = (
            self._menus.get((_program(first), first.candidate.activation), ())
            if first.exact
            else ()
        )
        return Batch(lanes, self.network, splits, first.epochs, self.scorer, menu)


def _program(trial: Trial) -> tuple[Any, ...]:
    """What must be equal, besides the functions, for two trials to share compiled code."""
    return trial.candidate.tuning is None, learned_parts(trial.candidate)


def _expression(keyed: Keyed) -> str:
    return keyed[1].candidate.formula
