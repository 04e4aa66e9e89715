"""A run's parameters, turned into the data, network, splits and schedules that they stand for."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from helpers.activations import paper
from helpers.activations.parameters import FAIR_EPOCHS, ActivationSearch
from helpers.activations.seeds import seed_of
from helpers.activations.summary import error_of
from helpers.activations.training.evaluator import TRAINING_CODE, Evaluator, logic_of, results_cache
from helpers.activations.training.metric_names import METRICS
from helpers.activations.training.trials import Builder, Candidate, Network, Split, Trial
from helpers.datasets import Dataset
from helpers.runs import Cache, Workers

MAX_WEIGHTS = 50_000_000
JACKKNIFE_BLOCKS = 20


class Study:
    """Everything that the steps of one protocol share.

    Each repeat has its own test rows, which nothing in that repeat's search, tuning or ranking
    ever sees.

    Args:
        stored: Whether to keep scores on disk, or the cache of a user's `builder` to keep them in.
        protocol: By default the first that the parameters ask for.
    """

    def __init__(
        self,
        parameters: ActivationSearch,
        workers: Workers,
        dataset: Dataset | None = None,
        builder: Callable[..., Any] | None = None,
        stored: bool | Cache = True,
        protocol: str | None = None,
    ) -> None:
        self.workers, self.stored = workers, stored
        self.given = parameters.model_dump(exclude_defaults=True)
        self.protocol = protocol or parameters.protocols[0]
        self.settings = p = parameters.under(self.protocol)
        assert p.layers and p.dropout is not None and p.class_weights
        assert p.searches and p.population and p.generations
        self.dataset = dataset = p.read_input() if dataset is None else dataset
        self.metric = p.metric_for(dataset.task)
        self.scorer = None if self.metric in METRICS[dataset.task] else self._suitable_scorer()
        widths = [dataset.features[0].size, *p.layers, len(dataset.classes)]
        if (weights := sum(a * b for a, b in pairwise(widths))) > MAX_WEIGHTS and not builder:
            raise ValueError(
                f"These layers have {weights:,} weights; the limit is {MAX_WEIGHTS:,}."
            )
        l2 = 0 if self.protocol == "fair" else p.l2  # a fair candidate brings its own
        self.network = Network(
            tuple(p.layers), l2 or 0, p.dropout, p.class_weights, p.learning_rate, p.batch_size,
            p.pooling, Builder(builder) if builder else None,
        )  # fmt: skip
        self.repeats, self.size = range(1, p.searches + 1), (p.population, p.generations)
        [(split, _)] = self.development(1, range(1))
        self.steps_in_an_epoch = math.ceil(len(split.rows(dataset).train) / p.batch_size)
        self.epochs = p.epochs or max(FAIR_EPOCHS, math.ceil(p.steps / self.steps_in_an_epoch))
        self.final_epochs = p.final_epochs or self.epochs * (2 if p.checkpoint else 1)
        self.short_epochs = max(1, round(self.epochs * p.short_share))

    def _suitable_scorer(self) -> str:
        from sklearn.metrics import get_scorer_names

        from helpers.activations.training.scorers import apply_scorer

        data = self.dataset
        if self.metric not in get_scorer_names() or self.metric in METRICS["regression"]:
            raise ValueError(
                f"The metric {self.metric!r} does not suit {data.task} data; choose from "
                f"{', '.join(METRICS[data.task])}, or another of scikit-learn's scorers."
            )
        target = np.arange(len(data.classes)).repeat(2) if data.classes else data.target[:1000]
        outputs = np.ones((len(target), len(data.classes) if data.task == "multiclass" else 1))
        apply_scorer(self.metric, outputs / 2, target, data.task)  # refuses now, not in a worker
        return self.metric

    @cached_property
    def evaluator(self) -> Evaluator:
        return self.evaluator_of(self.network)

    @cached_property
    def linear_evaluator(self) -> Evaluator:
        return self.evaluator_of(replace(self.network, layers=(), builder=None))

    def evaluator_of(self, network: Network) -> Evaluator:
        # A GPU trains a whole population at once, and is best left to one process.
        alone = not self.settings.scheduler and self.workers.count > 1 and _has_accelerator()
        workers = Workers(1) if alone else self.workers
        return Evaluator(self.dataset, network, workers, self.stored, self.scorer)

    def cache_for(self, job: Callable[..., Any]) -> Cache | None:
        """A cache for a function of the data, which lasts until that function's logic changes."""
        return results_cache(job.__module__, self.dataset) if self.stored else None

    def error(self, score: float) -> float:
        """How far a score in the study's metric is from a perfect one."""
        return error_of(score, self.metric)

    @property
    def schedule(self) -> list[paper.Stage]:
        return paper.schedule(str(self.settings.schedule), *self.size, self.epochs)

    def seed(self, *identity: int | str) -> int:
        return seed_of(self.settings.seed, *identity)

    def development(self, search: int, draws: range) -> list[tuple[Split, int]]:
        """Development splits of one repeat, each with a training seed of its own."""
        p = self.settings
        assert p.development_fraction and p.scaling
        fractions = p.test_fraction, p.development_fraction
        whole = Split(self.seed("split", search), None, *fractions, p.scaling, p.search_rows)
        return [(replace(whole, draw=draw), self.seed("search", search, draw)) for draw in draws]

    def final_split(self, search: int) -> Split:
        p = self.settings
        return replace(
            self.development(search, range(1))[0][0],
            draw=0 if p.checkpoint else None,
            subsample=p.final_rows,
            tested=True,
            checkpoint_metric=self.metric if p.checkpoint else None,
            patience=p.patience if p.checkpoint else None,
            blocks=JACKKNIFE_BLOCKS * (self.protocol == "fair"),
        )

    def floor_split(self, search: int) -> Split:
        return replace(self.final_split(search), draw=None, checkpoint_metric=None, patience=None)

    def final_trial(self, candidate: Candidate, search: int, run: int, arm: str = "") -> Trial:
        split, seed = self.final_split(search), self.seed("final", search, run)
        common, origin = candidate.tuning is not None, (search, arm, "test")
        return Trial(candidate, split, self.final_epochs, seed, True, 0, common, origin)

    def test_to_train(self) -> float:
        """The ratio by which repeated splits overlap; 0 if all share an official test set."""
        fraction = self.settings.test_fraction
        return fraction / (1 - fraction) if self.dataset.test_rows is None else 0.0

    def arithmetic(self) -> dict[str, Any]:
        """What decides how a training rounds, besides the processor and the libraries."""
        return {
            "device": self.evaluator.device,
            "vector_instructions": np.show_config("dicts")["SIMD Extensions"].get("found", []),
            "training_code": logic_of(TRAINING_CODE),
        }

    def facts(self) -> dict[str, Any]:
        """What a reader of the run needs to know, beyond the parameters as they were given."""
        search = self.development(1, range(1))[0][0].rows(self.dataset)
        final = self.final_split(1).rows(self.dataset)
        lengths = {"epochs": self.epochs, "final_epochs": self.final_epochs}
        return self.arithmetic() | {
            "data": {self.dataset.name: self.dataset.digest},
            "task": self.dataset.task,
            "settings": self.settings.settings() | lengths,
            "metric": {self.protocol: self.metric},
            "short_epochs": self.short_epochs,
            "test_to_train": self.test_to_train(),
            "rows": {
                "search": len(search.train),
                "development": len(search.development),
                "final": len(final.train),
                "test": len(final.test),
            },
        }


def _has_accelerator() -> bool:
    from helpers.activations.training.compiler import has_accelerator  # imports JAX

    return has_accelerator()
