"""The arms of the notebook `nn_weights`: which runs answer which question."""

import itertools
from dataclasses import replace
from typing import Any, get_args

import numpy as np
import pandas as pd

from helpers import datasets, optimization
from helpers.optimization import abagail
from helpers.optimization.parameters import NnWeights, Scaling
from helpers.runs import Cache, Workers, code_digest

from .grids import NETWORK_GRIDS
from .training import EVALUATIONS_PER_EPOCH, Backpropagation, Split, Training
from .trials import Arm, Bench, Trial, log_grid
from .tuning import Settings, grid_arms

METHODS = ("backpropagation", "hill_climbing", "annealing", "genetic", "random_search")
REPORTED_STEP = 500
CLAIMED_ITERATIONS = (500, 1000, 10_000)
# A leg of the original GA takes about 10 seconds on Spambase.
LEG_EVALUATIONS = 300_000


class NetworkStudy:
    """One data set and network, and the comparisons that the parameters ask for."""

    def __init__(self, parameters: NnWeights, workers: Workers) -> None:
        self.p = p = parameters
        self.dataset = data = p.read_input()
        if data.task != "binary":
            raise ValueError(
                f"nn_weights needs a target with two classes, and {data.name} is a {data.task} "
                "task. NetworkClassifier and NetworkRegressor take any."
            )
        plain = Split((p.seed,), p.test_share, p.original_scaling, False, validation=False)
        sound = Split((p.seed,), p.test_share, p.scaling, True, validation=True)
        self.tasks = {
            "original": Training(plain, tuple(p.hidden), "half_sse"),
            "fair": Training(sound, tuple(p.hidden), "log_loss"),
        }
        self.network = self.tasks["original"].build(data)
        self.train_rows = len(plain.rows(data)["train"])
        self.tuned({})  # refuses bad settings now, before any long work
        cache = Cache("nn_weights", code_digest(optimization, datasets), data.digest)
        self.bench = Bench(workers, data, cache, p.seed)

    @property
    def facts(self) -> dict[str, Any]:
        """What the book needs to know about the data and the network."""
        data = self.dataset
        return {
            "name": data.name,
            "rows": len(data),
            "duplicates": len(data) - len(np.unique(data.duplicate_groups)),
            "layers": [data.features.shape[1], *self.p.hidden, 1],
            "weights": self.network.size,
            "copied_test_rows": int(self.tasks["original"].split.copied(data).sum()),
            "genetic_counts": self._counts(self.p.original_genetic),
        }

    def labels(self, protocol: str) -> pd.DataFrame:
        """The number of rows of each class in each part of a protocol's split."""
        data = self.dataset
        counts = [
            {"part": part, "label": label, "rows": int((data.target[rows] == index).sum())}
            for part, rows in self.tasks[protocol].split.rows(data).items()
            for index, label in enumerate(data.classes)
        ]
        return pd.DataFrame(counts)

    def _original(self, algorithm: Any, iterations: int, detailed: bool = True) -> Arm:
        steps = range(REPORTED_STEP, min(iterations, 100 * REPORTED_STEP), REPORTED_STEP)
        trial = Trial(
            replace(self.tasks["original"], detailed=detailed),
            algorithm,
            iterations=iterations,
            engine=self.p.engine,
            checkpoints=log_grid(iterations, steps, per_decade=4) if detailed else (iterations,),
        )
        return Arm(trial)

    def _counts(self, ratios: tuple[float, ...]) -> list[int]:
        """The report's ratios as a population, matings and mutations."""
        return [max(2, int(ratio * self.train_rows)) for ratio in ratios]

    def _original_backpropagation(self, scaling: Scaling) -> Arm:
        descent = Backpropagation(*self.p.original_backprop, batch_size=1)
        arm = self._original(descent, self.p.original_epochs)
        return _on_split(arm, {}, scaling=scaling)

    def original(self) -> list[Arm]:
        """RHC, SA and backpropagation as the report ran them."""
        p = self.p
        return [
            self._original(abagail.hill_climbing(self.network), p.iterations),
            self._original(abagail.annealing(self.network, *p.original_annealing), p.iterations),
            self._original_backpropagation(p.original_backprop_scaling),
        ]

    def original_genetic(self) -> Arm:
        """The GA as the report ran it."""
        genetic = abagail.genetic(self.network, *self._counts(self.p.original_genetic))
        return self._original(genetic, self.p.genetic_iterations)

    @property
    def leg_iterations(self) -> int:
        if self.p.engine == "mlrose":  # it cannot start from a given population
            return self.p.genetic_iterations
        return max(1, LEG_EVALUATIONS // sum(self._counts(self.p.original_genetic)[1:]))

    def annealing_grid(self) -> list[Arm]:
        p = self.p
        return [
            self._original(
                abagail.annealing(self.network, temperature, cooling),
                p.annealing_grid_iterations,
                detailed=False,
            ).varied({"temperature": temperature, "cooling": cooling})
            for temperature, cooling in itertools.product(p.temperatures, p.coolings)
        ]

    def genetic_grid(self) -> list[Arm]:
        p = self.p
        return [
            self._original(
                abagail.genetic(self.network, *self._counts(ratios)),
                p.genetic_grid_iterations,
                detailed=False,
            ).varied(dict(zip(("population", "mate", "mutate"), ratios, strict=True)))
            for ratios in itertools.product(p.population_ratios, p.mate_ratios, p.mutate_ratios)
        ]

    def _fair(self, name: str, settings: Settings, **recording: Any) -> Arm:
        p, task = self.p, replace(self.tasks["fair"], **recording)
        settings = settings | p.fixed_settings(name)
        if name == "backpropagation":
            epochs = max(1, min(p.epochs, p.budget // EVALUATIONS_PER_EPOCH))
            descent = Backpropagation(**settings)
            return Arm(Trial(task, descent, iterations=epochs, checkpoints=log_grid(epochs)))
        task = replace(task, step=settings.pop("step", task.step))
        algorithm = optimization.make_algorithm(name, **settings)
        marks = log_grid(p.budget, CLAIMED_ITERATIONS)
        return Arm(
            Trial(
                task, algorithm, p.budget, patience=p.patience, engine=p.engine, checkpoints=marks
            )
        )

    def tuning(self) -> list[Arm]:
        """Every cell of every method's grid, with the test rows out of reach."""
        p = self.p

        def untested(name: str, settings: Settings) -> Arm:
            return self._fair(name, settings, tested=False)

        return [
            arm
            for name, grid in NETWORK_GRIDS.items()
            for arm in grid_arms(name, grid, p.tuning_levels, p.fixed_settings(name), untested)
        ]

    def tuned(self, settings: dict[str, Settings], detailed: bool = True) -> list[Arm]:
        """Each method with its chosen settings."""
        return [self._fair(name, settings.get(name, {}), detailed=detailed) for name in METHODS]

    def learning_curve(self, settings: dict[str, Settings]) -> list[Arm]:
        """The tuned methods on shares of the training rows."""
        return [
            _on_split(arm, {"row_share": share}, row_share=share)
            for arm in self.tuned(settings, detailed=False)
            for share in sorted(set(self.p.row_shares) - {1})
            if arm.method != "Random search"
        ]

    def preparations(self) -> list[Arm]:
        """The original RHC and backpropagation under each scaling, and with duplicates together.

        These arms have their seeds, and each seed has its own split.
        """
        p = self.p
        climbing = self._original(abagail.hill_climbing(self.network), p.iterations, False)
        descent = self._original(self.original()[-1].trial.algorithm, p.ablation_epochs, False)
        cases = [(scaling, False) for scaling in get_args(Scaling)] + [(p.scaling, True)]
        return [
            _on_split(
                arm,
                {"scaling": scaling, "duplicates_together": together},
                scaling=scaling,
                duplicates_together=together,
                seed=(p.seed, 1 + arm.labels["seed"]),
            )
            for arm in self.bench.seeded("preparations", [climbing, descent], p.sweep_seeds)
            for scaling, together in cases
        ]

    def restarts(self) -> list[Arm]:
        """The original RHC, and the same with the restarts by which the report explains it."""
        plain = abagail.hill_climbing(self.network)
        variants = {
            "no restarts": plain,
            "restart after 50": replace(plain, restart_after=50),
            "restart after 10": replace(plain, restart_after=10),
        }
        return [
            self._original(algorithm, self.p.iterations, False).varied({"method": f"RHC, {name}"})
            for name, algorithm in variants.items()
        ]


def _on_split(arm: Arm, labels: dict[str, Any], **changes: Any) -> Arm:
    task: Any = arm.trial.task
    return arm.varied(labels, task=replace(task, split=replace(task.split, **changes)))
