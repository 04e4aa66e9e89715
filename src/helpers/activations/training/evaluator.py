"""Turn trials into scores: train each distinct one once, in batches, and remember the result."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import astuple
from functools import lru_cache
from itertools import groupby
from typing import Any, TypeVar

import numpy as np

from helpers.activations.expressions.lookup import fingerprint
from helpers.activations.training import worker_tasks
from helpers.activations.training.metric_names import METRICS
from helpers.activations.training.trials import Batch, Network, Split, Trial
from helpers.datasets import Dataset
from helpers.runs import Cache, Workers, logic_digest, progress_bar
from helpers.runs.digests import value_digest

T = TypeVar("T")
Keyed = tuple[str, Trial]
TRAINING_CODE = "helpers.activations.training.batches"
_TABLES_AT_ONCE = 2048
_EXPRESSIONS_IN_A_PROGRAM = 24  # on a GPU; compiling takes longer with each
_ROWS_IN_A_JOB = 4e6  # rows times epochs of a small network: a few seconds' work


def _chunks(items: Sequence[T], size: int) -> Iterator[Sequence[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))


@lru_cache(maxsize=4096)
def _digest(split: Split, epochs: int, seed: int) -> str:
    return value_digest(astuple(split), epochs, seed)[:16]


def key_of(trial: Trial) -> str:
    candidate = trial.candidate
    function = candidate.formula if trial.exact else fingerprint(candidate.activation)
    training = _digest(trial.split, trial.epochs, trial.seed)
    return f"{training} {trial.copy} {candidate.initializer} {function}"


def results_cache(module: str, dataset: Dataset, *ingredients: Any) -> Cache:
    """A cache of what `module` computes. The data's digest stands for the code that read it."""
    code = logic_digest(
        module, without=["helpers.datasets.from_arrays", "helpers.datasets.options"]
    )
    return Cache("activations", dataset.digest, code, *ingredients)


class Evaluator:
    """Scores trials of one network on one data set. With `stored`, scores are kept on disk."""

    def __init__(self, dataset: Dataset, network: Network, workers: Workers, stored: bool) -> None:
        self.dataset, self.network, self.workers = dataset, network, workers
        self.metrics = METRICS[dataset.task]
        everyone = [network] * workers.count  # so that all import Keras now, and not in turn
        self.device, self.width = workers.map(
            worker_tasks.describe_device, everyone, shared=dataset
        )[0]
        self.known: dict[str, np.ndarray] = {}
        self.cache = (
            results_cache(TRAINING_CODE, dataset, astuple(network), self.device) if stored else None
        )

    def scores(self, trials: Sequence[Trial], description: str | None = None) -> np.ndarray:
        """A row for each trial and a column for each of `metrics`; NaN where training diverged."""
        keys: list[str] = []
        tabulated = not all(trial.exact for trial in trials)
        with progress_bar(description, len(trials)) as bar:
            for some in _chunks(trials, _TABLES_AT_ONCE if tabulated else len(trials) + 1):
                keyed = [(key_of(trial), trial) for trial in some]
                keys += [key for key, _ in keyed]
                missing = self._missing(dict(keyed))
                bar.update(len(some) - len(missing))
                for done in self._train(missing):
                    bar.update(done)
        return np.reshape([self.known[key] for key in keys], (len(keys), len(self.metrics)))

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
            self.known |= {key: np.array(row) for key, row in self.cache.get_many(unknown).items()}
        return [(key, trials[key]) for key in unknown if key not in self.known]

    def _train(self, missing: list[Keyed]) -> Iterator[int]:
        groups = list(self._jobs([list(group) for group in self._side_by_side(missing)]))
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
                self.cache.put_many({key: row.tolist() for key, row in new.items()})
            yield len(new)

    def _side_by_side(self, missing: list[Keyed]) -> Iterator[Sequence[Keyed]]:
        """Groups of trials that can be the lanes of one batch."""
        alike = defaultdict(list)
        for key, trial in missing:
            alike[trial.split, trial.epochs, None if trial.exact else trial.seed].append(
                (key, trial)
            )
        for (_, _, shared_seed), group in alike.items():
            if shared_seed is not None:
                yield from _chunks(group, self.width)
            elif self.device == "cpu":
                yield from _chunks(group, 1)  # one program per expression serves all its runs
            else:
                runs = [list(run) for _, run in groupby(group, _expression)]
                for some in _chunks(runs, _EXPRESSIONS_IN_A_PROGRAM):
                    yield from _chunks([keyed for run in some for keyed in run], self.width)

    def _jobs(self, groups: list[list[Keyed]]) -> Iterator[Sequence[list[Keyed]]]:
        """Short trainings of one expression go to one worker, which then compiles it alone."""
        if self.device != "cpu" or self.width == 1:
            yield from _chunks(groups, 1)
            return
        yield from _chunks([group for group in groups if not group[0][1].exact], 1)
        by_expression = defaultdict(list)
        for group in groups:
            if group[0][1].exact:
                by_expression[_expression(group[0]), group[0][1].epochs].append(group)
        for (_, epochs), runs in by_expression.items():
            yield from _chunks(runs, max(1, int(_ROWS_IN_A_JOB / (epochs * len(self.dataset)))))

    def _batch(self, group: Sequence[Keyed]) -> Batch:
        lanes = [trial.lane() for _, trial in group]
        first = group[0][1]
        if not first.exact:  # each width is a compilation, so there are few of them
            step = max(16, 1 << len(lanes).bit_length() >> 3)
            width = self.width if self.device == "cpu" else -(-len(lanes) // step) * step
            lanes += lanes[:1] * (min(width, self.width) - len(lanes))
        return Batch(lanes, self.network, first.split, first.epochs)


def _expression(keyed: Keyed) -> str:
    return keyed[1].candidate.formula
