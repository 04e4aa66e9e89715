"""A run's parameters, turned into the data, network, splits and schedules that they stand for."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from itertools import pairwise
from typing import Any

import numpy as np

from helpers.activations import paper
from helpers.activations.parameters import ActivationSearch
from helpers.activations.seeds import seed_of
from helpers.activations.training.evaluator import Evaluator, results_cache
from helpers.activations.training.metric_names import METRICS
from helpers.activations.training.trials import Candidate, Network, Split, Trial
from helpers.datasets import Dataset
from helpers.runs import Cache, Workers

MAX_WEIGHTS = 50_000_000


class Study:
    """Everything that the steps of a run share.

    Each repeat of a protocol has its own test rows, which nothing in that repeat's search,
    tuning or ranking ever sees. `stored` keeps every score in the cache on disk.
    """

    def __init__(
        self,
        parameters: ActivationSearch,
        workers: Workers,
        dataset: Dataset | None = None,
        builder: Callable[..., Any] | None = None,
        stored: bool = True,
    ) -> None:
        self.workers, self.stored = workers, stored
        self.settings = p = parameters.with_defaults()
        assert p.layers and p.l2 is not None and p.dropout is not None and p.class_weights
        self.dataset = dataset = p.read_input() if dataset is None else dataset
        if p.metric and p.metric not in METRICS[dataset.task]:
            raise ValueError(
                f"The metric {p.metric!r} does not suit {dataset.task} data; "
                f"choose from {', '.join(METRICS[dataset.task])}."
            )
        widths = [dataset.features[0].size, *p.layers, len(dataset.classes)]
        if (weights := sum(a * b for a, b in pairwise(widths))) > MAX_WEIGHTS:
            raise ValueError(
                f"These layers have {weights:,} weights; the limit is {MAX_WEIGHTS:,}."
            )
        self.protocols = p.protocols
        self.network = Network(
            tuple(p.layers), p.l2, p.dropout, p.class_weights, p.learning_rate, p.batch_size,
            p.pooling, builder,
        )  # fmt: skip
        self.short_epochs = max(1, round(p.epochs * p.short_share))

    @cached_property
    def evaluator(self) -> Evaluator:
        return self.evaluator_of(self.network)

    def evaluator_of(self, network: Network) -> Evaluator:
        # A GPU trains a whole population at once, and is best left to one process.
        alone = not self.settings.scheduler and self.workers.count > 1 and _has_accelerator()
        return Evaluator(self.dataset, network, Workers(1) if alone else self.workers, self.stored)

    def metric(self, protocol: str) -> str:
        return self.settings.metric_for(protocol, self.dataset.task)

    def repeats(self, protocol: str) -> range:
        """The numbers of a protocol's independent repeats."""
        return range(1, self.settings.size(protocol, "searches") + 1)

    def cache_for(self, job: Callable[..., Any]) -> Cache | None:
        """A cache for a function of the data, which lasts until that function's logic changes."""
        return results_cache(job.__module__, self.dataset) if self.stored else None

    def schedule(self, protocol: str) -> list[paper.Stage]:
        kind = "constant" if protocol == "fair" else str(self.settings.schedule)
        size = partial(self.settings.size, protocol)
        return paper.schedule(kind, size("population"), size("generations"), self.settings.epochs)

    def seed(self, *identity: int | str) -> int:
        return seed_of(self.settings.seed, *identity)

    def development(self, search: int, draws: range) -> list[tuple[Split, int]]:
        """Development splits of one repeat, each with a training seed of its own."""
        p = self.settings
        assert p.development_fraction and p.scaling
        fractions = p.test_fraction, p.development_fraction
        whole = Split(self.seed("split", search), None, *fractions, p.scaling, p.search_rows)
        return [(replace(whole, draw=draw), self.seed("search", search, draw)) for draw in draws]

    def search_draws(self, protocol: str) -> range:
        return range(self.settings.resamples if protocol == "fair" else 1)

    def rerank_draws(self) -> range:
        return range(self.settings.resamples, self.settings.resamples + self.settings.rerank_runs)

    def final_split(self, protocol: str, search: int) -> Split:
        p = self.settings
        return replace(
            self.development(search, range(1))[0][0],
            draw=0 if p.checkpoint else None,
            subsample=p.final_rows,
            tested=True,
            checkpoint_metric=self.metric(protocol) if p.checkpoint else None,
            patience=p.patience if p.checkpoint else None,
        )

    def floor_split(self, search: int) -> Split:
        final = self.final_split("original", search)
        return replace(final, draw=None, checkpoint_metric=None, patience=None)

    def final_trial(self, candidate: Candidate, protocol: str, search: int, run: int) -> Trial:
        assert self.settings.final_epochs
        split, seed = self.final_split(protocol, search), self.seed("final", search, run)
        return Trial(candidate, split, self.settings.final_epochs, seed, exact=True)

    def test_to_train(self) -> float:
        """The ratio by which repeated splits overlap; 0 if all share an official test set."""
        fraction = self.settings.test_fraction
        return fraction / (1 - fraction) if self.dataset.test_rows is None else 0.0

    def facts(self) -> dict[str, Any]:
        """What a reader of the run needs to know, beyond the parameters as they were given."""
        search = self.development(1, range(1))[0][0].rows(self.dataset)
        final = self.final_split(self.protocols[0], 1).rows(self.dataset)
        return {
            "device": self.evaluator.device,
            "vector_instructions": np.show_config("dicts")["SIMD Extensions"].get("found", []),
            "data": {self.dataset.name: self.dataset.digest},
            "task": self.dataset.task,
            "settings": self.settings.settings(),
            "metric": {protocol: self.metric(protocol) for protocol in self.protocols},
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
