"""The operators and conventions of ABAGAIL, the Java library, as it stood in March 2018.

ABAGAIL maximizes one over a tour's length or a network's error. Here results stay lengths and
errors, and only temperatures and roulette wheels see the reciprocal.
"""

from collections.abc import Sequence
from dataclasses import replace

from numpy.typing import ArrayLike

from helpers.optimization.algorithms.annealing import Annealing
from helpers.optimization.algorithms.genetic import Genetic
from helpers.optimization.algorithms.hill_climbing import HillClimbing
from helpers.optimization.algorithms.mimic import Mimic
from helpers.optimization.network.weights import NetworkWeights
from helpers.optimization.problem import Problem
from helpers.optimization.problems.tsp import TSP
from helpers.optimization.settings import Population, Whole, checked
from helpers.optimization.spaces import Permutations, Reals


def hill_climbing(problem: Problem) -> HillClimbing:
    """Strict improvements only, and no restarts."""
    return HillClimbing(neighbour=_move(problem))


def annealing(problem: Problem, temperature: float, cooling: float) -> Annealing:
    """Geometric cooling with no floor. ABAGAIL reports `result.state`, not the best state."""
    return Annealing(temperature, cooling, neighbour=_move(problem), reciprocal=_inverted(problem))


def genetic(problem: Problem, population: int, mate: int, mutate: int) -> Genetic:
    """`mate` children and the rest copies, all by roulette; then `mutate` mutations."""
    population = checked("population", population, Population)
    crossover = "uniform" if isinstance(problem.space, Reals) else "one_point"
    if isinstance(problem.space, Permutations):
        crossover = "greedy" if isinstance(problem, TSP) else "order"
    return Genetic(
        population,
        elites=0,
        crossover_rate=checked("mate", mate, Whole, 0, population) / population,
        mutation_rate=checked("mutate", mutate, Whole, 0, 100 * population) / population,
        mutate="population",
        selection="roulette",
        crossover=crossover,
        mutation=_move(problem),
        reciprocal=_inverted(problem),
    )


def mimic(problem: Problem, samples: int, keep: int) -> Mimic:
    """A tree with m = 0.1, over sort keys where the states are permutations."""
    plain = Mimic(samples, keep, smoothing=0.1, ties="first")
    if isinstance(problem.space, Permutations):
        plain = replace(plain, encoding="keys", key_ties="random")
    return plain if isinstance(problem.space, Reals) else replace(plain, edge_ties="rounding")


def network(x: ArrayLike, y: ArrayLike, hidden: Sequence[int] = (8, 8)) -> NetworkWeights:
    """tanh units and a logistic output, scored by half the sum of squared errors."""
    return NetworkWeights(x, y, hidden, activation="tanh", loss="half_sse", spread=0.5, step=0.5)


def _move(problem: Problem) -> str:
    if isinstance(problem.space, Permutations):
        return "blind_swap"
    if isinstance(problem, NetworkWeights):
        return "uniform_or_idle"
    return "uniform" if isinstance(problem.space, Reals) else "redraw"


def _inverted(problem: Problem) -> bool:
    return isinstance(problem, TSP | NetworkWeights)
