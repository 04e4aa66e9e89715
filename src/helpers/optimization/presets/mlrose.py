"""mlrose-hiive's default settings and operators. Keywords replace them, under our names.

With these, the two engines run the same algorithm, and differ only in their random numbers.
"""

from typing import Any

from helpers.optimization.algorithms.annealing import Annealing
from helpers.optimization.algorithms.genetic import Genetic
from helpers.optimization.algorithms.hill_climbing import HillClimbing
from helpers.optimization.algorithms.mimic import Mimic
from helpers.optimization.engines.mlrose.library import load, own_move
from helpers.optimization.problem import Problem
from helpers.optimization.problems.flipflop import FlipFlop
from helpers.optimization.problems.knapsack import Knapsack
from helpers.optimization.problems.max_k_color import MaxKColor
from helpers.optimization.problems.queens import Queens
from helpers.optimization.spaces import Permutations, Reals

__all__ = ["annealing", "genetic", "hill_climbing", "load", "mimic"]


def hill_climbing(problem: Problem, **settings: Any) -> HillClimbing:
    return HillClimbing(**{"neighbour": own_move(problem.space), **settings})


def annealing(problem: Problem, **settings: Any) -> Annealing:
    """GeomDecay, ArithDecay or ExpDecay, by `schedule`."""
    defaults: dict[str, Any] = {"neighbour": own_move(problem.space)}
    schedule = settings.get("schedule", "geometric")
    if isinstance(schedule, str):
        cooling = {"geometric": 0.99, "arithmetic": 0.0001, "exponential": 0.005}.get(schedule)
        defaults |= {"temperature": 1.0, "cooling": cooling, "floor": 0.001}
    return Annealing(**defaults | settings)


def genetic(problem: Problem, population: int = 200, **settings: Any) -> Genetic:
    """A quarter are elites. On a plain DiscreteOpt, the mutation swaps two genes."""
    operators: dict[str, Any] = {"crossover": "uniform", "mutation": "blind_swap"}
    if isinstance(problem.space, Permutations):
        operators["crossover"] = "prefix"
    elif isinstance(problem.space, Reals):
        operators = {"crossover": "one_point", "mutation": "redraw", "mutate": "gene"}
    elif isinstance(problem, FlipFlop):
        operators = {"crossover": "one_point", "mutation": "redraw"}
    elif isinstance(problem, Knapsack | MaxKColor | Queens):
        operators["mutation"] = "redraw"
    operators |= {"crossover_rate": 1.0, "mutation_rate": 0.1, "selection": "roulette"}
    operators["elites"] = population - int(0.75 * population)
    return Genetic(population, **operators | settings)


def mimic(problem: Problem, samples: int = 200, **settings: Any) -> Mimic:
    return Mimic(samples, **{"smoothing": 0.0, "ties": "all", **settings})
