"""The travelling salesperson problem: a state lists the cities in the order visited."""

import math
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from helpers.optimization.distance_matrix import (
    MAX_CITIES,
    check_city_count,
    check_distances,
    first_asymmetry,
)
from helpers.optimization.engines.compiled.compiling import compiled
from helpers.optimization.native.rng import Rng, below, seed_sequence
from helpers.optimization.operators.crossovers import Crossover
from helpers.optimization.operators.moves import INSERT, REVERSE, SWAP, Move, Neighbourhood, toggle
from helpers.optimization.problem import Problem, Scoring
from helpers.optimization.settings import Positive, Whole, checked
from helpers.optimization.spaces import Permutations

Array = np.ndarray
SOLVED_UP_TO, MAX_SOLVED_CITIES = 100, 500  # unasked, and by `solve_tsp`
SOLVER_SECONDS = 60
ROUNDING_LIMIT = (
    1e-9  # the coarsest grid for distances, relative to the distance between neighbours
)


class TSP(Problem):
    """Minimize the length of a round trip. Cities count from 0.

    `distances[i, j]` is the way from i to j, which may differ from the way back.

    Distances are rounded in about their 14th digit, to a grid on which sums are exact. So a tour
    has one length, wherever it starts and however many moves led to it.
    """

    maximize = False

    def __init__(
        self, distances: ArrayLike, coordinates: ArrayLike | None = None, name: str = "TSP"
    ) -> None:
        shape = np.shape(distances)
        if len(shape) != 2 or shape[0] != shape[1]:
            raise ValueError(f"distances must be a square matrix, but has the shape {shape}")
        check_city_count(shape[0])
        self.space = Permutations(shape[0])
        matrix = np.array(distances, float, order="C")
        check_distances(matrix)
        self._symmetric = first_asymmetry(matrix) is None
        for i in range(len(matrix)) if self._symmetric else ():  # even out rounding errors
            matrix[i, :i] = matrix[:i, i]
        self.distances, self._name = matrix, name
        self.coordinates = None if coordinates is None else np.array(coordinates, float)
        self._exact = _round_to_grid(matrix)

    @classmethod
    def from_coordinates(cls, coordinates: ArrayLike, name: str = "TSP") -> Self:
        """Cities at straight-line distances, from a row of coordinates each."""
        from scipy.spatial.distance import cdist

        points = np.array(coordinates, float)
        if points.ndim != 2 or not np.isfinite(points).all():
            raise ValueError("coordinates must be finite numbers, in a row for each city")
        check_city_count(len(points))
        return cls(cdist(points, points), points, name)

    @classmethod
    def random(cls, size: int, seed: int = 0) -> Self:
        """Cities drawn evenly from the unit square."""
        rng = np.random.default_rng(seed_sequence(seed))
        return cls.from_coordinates(
            rng.random((checked("the number of cities", size, Whole, 2, MAX_CITIES), 2))
        )

    @classmethod
    def from_file(cls, path: str | Path) -> Self:
        """Read a TSPLIB file, or a table of coordinates or distances."""
        from helpers.optimization.tsp_files import read_instance

        instance = read_instance(path)
        return cls(instance.distances, instance.coordinates, instance.name)

    @classmethod
    def generate(cls, size: int, seed: int, threshold: int | None) -> Self:
        return cls.random(size, seed)

    @property
    def name(self) -> str:
        return self._name

    @property
    def symmetric(self) -> bool:
        return self._symmetric

    @cached_property
    def optimal_tour(self) -> Array | None:
        """Solved on first use, for up to 100 cities. None if no tour was proved shortest."""
        return _solve(self, SOLVER_SECONDS) if self.size <= SOLVED_UP_TO else None

    @cached_property
    def optimum(self) -> float | None:  # type: ignore[override]
        """The length of `optimal_tour`. Assign a known optimum to larger problems."""
        return None if self.optimal_tour is None else self.fitness(self.optimal_tour)

    def scoring(self) -> Scoring:
        score_move = _score_move if self._symmetric else _score_directed_move
        kinds = (SWAP, REVERSE) if self._symmetric else (SWAP, REVERSE, INSERT)
        return Scoring(_length, (self.distances,), score_move if self._exact else None, kinds)

    def neighbourhoods(self) -> dict[str, Neighbourhood]:
        moves = super().neighbourhoods()
        usual = "reverse" if self._symmetric else "insert"
        return {usual: moves[usual]} | moves

    def crossovers(self) -> dict[str, Crossover]:
        work = np.empty((5, self.size), np.uint32)
        return super().crossovers() | {"greedy": Crossover(_greedy, (self.distances, work))}

    def mlrose_fitness(self, mlrose: Any) -> Any:
        points = self.coordinates
        if points is None or points.shape[1] != 2:
            return None
        straight = (np.linalg.norm(points - point, axis=1) for point in points)
        if all(map(np.allclose, straight, self.distances, [1e-12] * self.size, strict=True)):
            return mlrose.TravellingSales(coords=list(map(tuple, points)))
        return None


def solve_tsp(problem: TSP, time_limit: float = SOLVER_SECONDS) -> tuple[Array, float]:
    """A shortest tour and its length."""
    checked("the number of cities to solve exactly", problem.size, Whole, 2, MAX_SOLVED_CITIES)
    tour = _solve(problem, checked("time_limit", time_limit, Positive))
    if tour is None:
        raise ValueError(f"no tour of {problem.name} was proved shortest in {time_limit:g} s")
    return tour, problem.fitness(tour)


def _solve(problem: TSP, seconds: float) -> Array | None:
    from helpers.optimization.exact import shortest_tour  # scipy's solver is slow to import

    return shortest_tour(problem.distances, problem.symmetric, seconds)


def _round_to_grid(matrix: Array) -> bool:
    """Round so that sums are exact, and say so; but not if a huge distance would blur the rest."""
    longest_sum = (len(matrix) + 4) * matrix.max()
    if longest_sum == 0:
        return True
    grid = 2.0 ** (math.frexp(longest_sum)[1] - 53)
    nearest = np.min(matrix, axis=1, where=matrix > 0, initial=longest_sum)
    if grid == 0 or grid > min(ROUNDING_LIMIT * np.median(nearest), 1):
        return grid > 0 and not any(np.any(row % grid) for row in matrix)
    matrix /= grid
    np.rint(matrix, out=matrix)
    matrix *= grid
    return True


@compiled
def _length(tour: Array, distances: Array) -> float:
    # Two sums, since each addition must wait for the one before. Unsigned indices are not tested.
    odd, even, city = 0.0, 0.0, np.uint32(tour[-1])
    for i in range(len(tour) // 2):
        middle, following = np.uint32(tour[2 * i]), np.uint32(tour[2 * i + 1])
        odd += distances[city, middle]
        even += distances[middle, following]
        city = following
    return odd + even + distances[city, tour[-1]]  # 0, unless a city is left over


@compiled
def _score_move(tour: Array, move: Move, distances: Array) -> float:
    i, j, last = move.first, move.second, len(tour) - 1
    if move.kind == SWAP and j - i == last:  # neighbours across the end of the list
        i, j = j, i
    if i == j or j - i == last or last < 2:
        return move.fitness
    before, first = tour[i - 1], tour[i]
    second, after = tour[j], tour[j + 1 if j < last else 0]
    change = distances[before, second] + distances[first, after]
    change -= distances[before, first] + distances[second, after]
    if move.kind == SWAP and j - i > 1:
        change += distances[second, tour[i + 1]] + distances[tour[j - 1], first]
        change -= distances[first, tour[i + 1]] + distances[tour[j - 1], second]
    return move.fitness + change


@compiled
def _score_directed_move(tour: Array, move: Move, distances: Array) -> float:
    """The change in the edges that a move cuts and joins, and in those that it turns round."""
    i, j, size = move.first, move.second, len(tour)
    if move.kind != INSERT and (size < 4 or j - i == size - 1):
        toggle(tour, move)
        length = _length(tour, distances)
        toggle(tour, move)
        return length
    if move.kind == INSERT:
        if j - i == size - 1:  # the same round trip, from another city
            return move.fitness
        cut = i + int(move.new)
        before, first, second, after = tour[i - 1], tour[i], tour[j], tour[(j + 1) % size]
        change = distances[before, tour[cut]] - distances[before, first]
        change += distances[second, first] - distances[second, after]
        change += distances[tour[cut - 1], after] - distances[tour[cut - 1], tour[cut]]
        return move.fitness + change
    length = _score_move(tour, move, distances)
    for k in range(i, j) if move.kind == REVERSE or j - i == 1 else range(0):
        length += distances[tour[k + 1], tour[k]] - distances[tour[k], tour[k + 1]]
    return length


@compiled
def _greedy(
    child: Array, mother: Array, father: Array, rng: Rng, distances: Array, work: Array
) -> None:
    """Go on to the nearer unvisited city that follows in a parent, or else to any.

    Grefenstette, Gopal, Rosmaita and Van Gucht, "Genetic algorithms for the traveling salesman
    problem", ICGA 1985.
    """
    nearer, farther, pool, place, free = work[0], work[1], work[2], work[3], work[4]
    size, last = len(child), np.uint32(mother[-1])
    for city in mother.view(np.uint32):
        nearer[last], last = city, city
    last = np.uint32(father[-1])
    for his in father.view(np.uint32):
        hers = nearer[last]
        swap = (hers ^ his) * np.uint32(distances[last, hers] < distances[last, his])
        nearer[last], farther[last], last = his ^ swap, hers ^ swap, his
    for i in range(size):
        pool[i] = place[i] = i
        free[i] = 0xFFFFFFFF  # a mask, since a branch would guess
    city = pool[below(rng, size)]
    for done in range(size):  # pool[:left] is unvisited; place is its inverse
        left = np.uint32(size - 1 - done)
        child[done] = city
        moved, gap = pool[left], place[city]
        pool[gap], place[moved] = moved, gap
        a, b, free[city] = nearer[city], farther[city], 0
        city = np.uint32(b ^ ((a ^ b) & free[a]))
        if not (free[a] | free[b]):
            city = pool[below(rng, left)]
