"""The arms of the notebook `discrete_optimization`: which runs answer which question."""

import functools
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from helpers import optimization
from helpers.optimization import abagail
from helpers.optimization.parameters import PEAKS, DiscreteOptimization
from helpers.runs import Cache, Workers, code_digest, file_digest

from .grids import discrete_grids
from .instances import Instance, solve
from .trials import Arm, Bench, Trial, log_grid
from .tuning import Settings, grid_arms

# ABAGAIL's stock settings. Other problems borrow the tours' or FourPeaks'.
STOCK: dict[str, dict[str, tuple]] = {
    "flipflop": {"annealing": (100, 0.95), "genetic": (200, 100, 20), "mimic": (200, 5)},
    "four_peaks": {"annealing": (1e11, 0.95), "genetic": (200, 100, 10), "mimic": (200, 20)},
    "tsp": {"annealing": (1e12, 0.95), "genetic": (200, 150, 20), "mimic": (200, 100)},
}
REPORTED_ITERATIONS = (500, 1000, 2500, 5000, 10_000, 25_000)
TREE_ITERATIONS, TREE_SAMPLES = 5, (200, 10_000)
# A restart comes after this many failed moves for each gene.
FAILURES_PER_GENE = 10


class DiscreteStudy:
    """One problem, and the comparisons that the parameters ask for."""

    def __init__(self, parameters: DiscreteOptimization, workers: Workers) -> None:
        self.p = p = parameters
        self.instance = Instance(p.problem, p.problem_size, p.threshold, p.instance)
        self.problem = optimization.make_problem(
            p.problem,
            p.problem_size,
            seed=p.instance,
            threshold=p.threshold,
            space=p.space,
            values=p.values,
            low=p.low,
            high=p.high,
            maximize=p.maximize,
        )
        self.is_tour = isinstance(self.problem, optimization.TSP)
        # Bad settings and a broken fitness function are refused now, before any long work.
        for arm in [*self.tuned({}), *(self.original() if p.original else [])]:
            replace(arm.trial, budget=2, iterations=None, checkpoints=()).optimize(self.problem)
        self.bench = Bench(workers, (self.instance, self.problem), self._cache(), p.seed)

    def _cache(self) -> Cache:
        p = self.p
        # A few values of the function expose a change in any data that it reads.
        probe = [
            optimization.optimize(self.problem, optimization.RandomSearch(), 1, seed=seed).fitness
            for seed in range(8)
        ]
        files = [file_digest(file) for file in p.input_files()]
        own = [p.space, p.values, p.low, p.high, p.maximize]
        return Cache("discrete_optimization", code_digest(optimization), files, own, probe)

    def solutions(self, instances: list[Instance]) -> list[dict[str, Any]]:
        """Return each instance's `optimum`, or None if it is unknown, and any optimal `tour`."""
        return self.bench.workers.map(solve, instances, self.bench.shared, cache=self.bench.cache)

    @functools.cached_property
    def facts(self) -> dict[str, Any]:
        """What the book needs to know about the problem."""
        return {
            "name": self.problem.name,
            "size": self.problem.size,
            "threshold": getattr(self.problem, "threshold", None),
            "maximize": self.problem.maximize,
            "units": "Tour length" if self.is_tour else "Fitness",
            "original_settings": {name: self._stock(name) for name in STOCK["tsp"]},
            **self.solutions([self.instance])[0],
        }

    def cities(self) -> pd.DataFrame:
        """The cities' coordinates, if the problem has any."""
        coordinates = getattr(self.problem, "coordinates", None)
        xy = np.empty((0, 2)) if coordinates is None else coordinates[:, :2]
        return pd.DataFrame(xy, columns=["x", "y"])

    def _stock(self, name: str) -> tuple:
        like = "tsp" if self.is_tour else self.p.problem
        given = getattr(self.p, f"original_{name}", None)
        return given or STOCK.get(like, STOCK["four_peaks"]).get(name, ())

    def _abagail(self, name: str) -> Any:
        return getattr(abagail, name)(self.problem, *self._stock(name))

    def original(self) -> list[Arm]:
        """The report's algorithms with ABAGAIL's operators, for a fixed number of iterations."""
        p = self.p
        trial = Trial(
            replace(self.instance, detailed=True),
            None,
            iterations=p.iterations,
            engine=p.engine,
            checkpoints=log_grid(p.iterations, REPORTED_ITERATIONS),
        )
        names = [name for name in p.algorithms if name in ("hill_climbing", *STOCK["tsp"])]
        return [Arm(replace(trial, algorithm=self._abagail(name))) for name in names]

    def examples(self) -> list[Arm]:
        """The original algorithms with the unequal lengths of ABAGAIL's own examples."""
        single, many = self.p.example_iterations
        return [
            arm.varied(
                {},
                task=self.instance,
                iterations=single if arm.method in ("RHC", "SA") else many,
                checkpoints=(),
            )
            for arm in self.original()
        ]

    def cooling(self, arms: list[Arm]) -> list[Arm]:
        """The SA among `arms` at each cooling factor."""
        return [
            arm.varied({"cooling": factor}, algorithm=replace(arm.trial.algorithm, cooling=factor))
            for arm in arms
            for factor in self.p.coolings
            if arm.method == "SA" and arm.trial.algorithm.schedule == "geometric"
        ]

    def _fair(self, name: str, settings: Settings) -> Arm:
        p = self.p
        settings = settings | p.fixed_settings(name)
        if one_in := settings.pop("keep_one_in", None):
            settings.setdefault("keep", max(2, settings["samples"] // one_in))
        algorithm = optimization.make_algorithm(name, **settings)
        return Arm(Trial(self.instance, algorithm, p.budget, patience=p.patience, engine=p.engine))

    def aimed(self, arms: list[Arm]) -> list[Arm]:
        """Make `arms` stop at the target, which is the optimum unless the user set one."""
        target = self.facts["optimum"] if self.p.target is None else self.p.target
        return [arm.varied({}, target=target) for arm in arms]

    def tuning(self) -> list[Arm]:
        """Every cell of every algorithm's grid."""
        grids, p = discrete_grids(self.problem, self.p.engine), self.p
        return [
            arm
            for name in p.algorithms
            if name in grids
            for arm in grid_arms(
                name, grids[name], p.tuning_levels, p.fixed_settings(name), self._fair
            )
        ]

    def tuned(self, settings: dict[str, Settings]) -> list[Arm]:
        """Each algorithm with its chosen settings, recorded in full."""
        task, checkpoints = replace(self.instance, detailed=True), log_grid(self.p.budget)
        arms = [self._fair(name, settings.get(name, {})) for name in self.p.algorithms]
        return [arm.varied({}, task=task, checkpoints=checkpoints) for arm in arms]

    def sizes(self) -> list[Instance]:
        """The named problem at other sizes, with its threshold in proportion."""
        if self.p.input_files():
            return []
        size, threshold = self.problem.size, self.facts["threshold"]
        sizes = {size, *(max(5, round(size * factor)) for factor in self.p.size_factors)}
        return [
            replace(self.instance, size=n, threshold=threshold and threshold * n // size)
            for n in sorted(sizes)
        ]

    def thresholds(self) -> list[Instance]:
        """A peaks problem at other thresholds."""
        if self.p.problem not in PEAKS:
            return []
        others = (int(self.problem.size * share) for share in self.p.threshold_shares)
        thresholds = sorted({self.facts["threshold"], *others})
        return [replace(self.instance, threshold=threshold) for threshold in thresholds]

    def swept(self, arms: list[Arm], instances: list[Instance]) -> list[Arm]:
        """The same `arms` on other instances of the problem."""
        instances = instances if self.p.sweep_seeds else []
        return [
            arm.varied(
                {"size": task.size, "threshold": task.threshold, "optimum": solved["optimum"]},
                task=task,
                target=solved["optimum"],
                checkpoints=(),
            )
            for arm in arms
            for task, solved in zip(instances, self.solutions(instances), strict=True)
        ]

    def ablations(self) -> list[Arm]:
        """The original algorithms at the fair budget, with one or two parts exchanged."""
        failures = FAILURES_PER_GENE * self.problem.size
        variants: list[tuple[str, str, str, Settings]] = [
            ("restarts", "hill_climbing", "no restarts", {}),
            ("restarts", "hill_climbing", "restarts", {"restart_after": failures}),
            ("restarts", "hill_climbing", "sideways moves", {"sideways": True}),
        ]
        if self.is_tour:
            two_opt = {"neighbour": "reverse"}
            variants += [
                ("moves", "hill_climbing", "swap", {}),
                ("moves", "hill_climbing", "2-opt", two_opt),
                ("moves", "annealing", "swap", {}),
                ("moves", "annealing", "2-opt", two_opt),
                ("crossover", "genetic", "reads distances", {}),
                ("crossover", "genetic", "order crossover", {"crossover": "order"}),
            ]
        arms = []
        for ablation, name, variant, changes in variants:
            algorithm = replace(self._abagail(name), **changes)
            labels = {"method": f"{algorithm.label}, {variant}", "ablation": ablation}
            engine = "numba" if "sideways" in changes else self.p.engine
            arms.append(Arm(Trial(self.instance, algorithm, self.p.budget, engine=engine), labels))
        return arms

    def trees(self) -> list[Arm]:
        """MIMIC with few samples and with many, stopped while it still has something to model."""
        p = self.p
        affordable = max(10, p.budget // TREE_ITERATIONS)
        sizes = sorted({min(samples, affordable) for samples in TREE_SAMPLES})
        task = replace(self.instance, detailed=True)
        return [
            Arm(Trial(task, optimization.Mimic(n), iterations=TREE_ITERATIONS), {"samples": n})
            for n in sizes
            if "mimic" in p.algorithms
        ]
