"""What the fair protocol tunes: two settings of each algorithm, at four levels each."""

from typing import Any

from helpers import optimization

from .tuning import Grid, Knob, Settings

# For each space: the usual move and another, and two crossovers that see only genes.
_OPERATORS = {
    "Bits": (["flip", "swap"], ["uniform", "one_point"]),
    "Integers": (["flip", "swap"], ["uniform", "one_point"]),
    "Permutations": (["reverse", "swap"], ["pmx", "order"]),
    "Reals": (["uniform", "gaussian"], ["uniform", "blend"]),
}


def discrete_grids(problem: Any, engine: str) -> dict[str, Grid]:
    """The grids for `problem`, with restarts in step with its size, and heat with its scale.

    The move can matter more than the algorithm, so all that make moves may choose between two.
    """
    (usual, other), (first, second) = _OPERATORS[type(problem.space).__name__]
    moves = {
        f"{move}{', sideways' * sideways}": {"neighbour": move, "sideways": sideways}
        for move, sideways in [(other, True), (usual, False), (usual, True), (other, False)]
    }
    if engine == "mlrose":  # it cannot move sideways
        moves = {move: {"neighbour": move} for move in [other, usual, *problem.neighbourhoods()]}
    coolings = {
        f"{move}, 1/{fall}": {"neighbour": move, "final_ratio": 1 / fall}
        for move, fall in [(other, 100), (usual, 10), (usual, 100), (other, 10)]
    }
    matings: dict[str, Settings] = {
        f"{crossover}, {move}".replace("_", "-"): {"crossover": crossover, "mutation": move}
        for crossover, move in [(second, other), (second, usual), (first, usual)]
    }
    matings[f"none, {usual}"] = {"crossover_rate": 0, "mutation_rate": 1, "mutation": usual}
    failures = [2 * problem.size, 20 * problem.size, None, 100 * problem.size]
    measured = _measured_temperature(problem)
    heat = [float(f"{measured * factor:.2g}") for factor in (3, 1, 0.3, 0.1)]
    kept = {f"1/{n}": {"keep_one_in": n} for n in (10, 5, 2, 20)}
    return {
        "hill_climbing": (
            Knob("Move", moves),
            Knob.of("Failures before a restart", "restart_after", failures),
        ),
        "annealing": (
            Knob("Move, total cooling", coolings),
            Knob.of("First temperature", "temperature", heat),
        ),
        "genetic": (
            Knob("Crossover, mutation", matings),
            Knob.of("Population", "population", [20, 60, 200, 1000]),
        ),
        "mimic": (
            Knob("Share kept", kept),
            Knob.of("Samples", "samples", [100, 200, 500, 2000]),
        ),
    }


def _measured_temperature(problem: Any) -> float:
    """The temperature that SA would measure for itself from its first moves."""
    history = optimization.optimize(problem, optimization.Annealing(), 1000, seed=0).history
    return float(history["temperature"].max()) or 1.0


_STEP = Knob.of("Largest step", "step", [0.2, 0.5, 1.5, 4])
NETWORK_GRIDS: dict[str, Grid] = {
    "backpropagation": (
        Knob.of("Learning rate", "learning_rate", [0.01, 0.1, 0.3, 1]),
        Knob.of("Momentum", "momentum", [0.9, 0.6, 0.2, 0]),
    ),
    "hill_climbing": (
        _STEP,
        Knob.of("Failures before a restart", "restart_after", [10, None, 30, 100]),
    ),
    "annealing": (_STEP, Knob.of("First temperature", "temperature", [1e-3, 1e-4, 1e-5, 1e-6])),
    "genetic": (_STEP, Knob.of("Population", "population", [5, 15, 50, 200])),
}
