"""Settings and results of Nader and Azar (2020), "Searching for Activation Functions Using a
Self-Adaptive Evolutionary Algorithm", GECCO Companion, doi:10.1145/3377929.3389942."""

from typing import Any, NamedTuple

from helpers.activations import vocabulary

BREEDING = {
    "primitives": [*vocabulary.UNARY, *vocabulary.BINARY],
    "crossover_rate": 0.8,
    "mutation_rate": 0.05,
    "elites": 4,
    "first_depths": [4, 6],
}
# The defaults of the original protocol. Tables that the study did not use take the first.
OTHER_DATA: dict[str, Any] = {
    "protocol": "fair",
    **BREEDING,
    **{"searches": 3, "population": 40, "generations": 8, "epochs": 50},
    "layers": [30, 30],
    "l2": 1e-4,
    "dropout": 0.1,
    "class_weights": "none",
    "scaling": "standard",
    "development_fraction": 0.3,
    "schedule": "constant",
    "checkpoint": False,
}
_DENSE = {"dropout": 0.5, "scaling": "minmax"}
_STUDIED = OTHER_DATA | {"protocol": "original"}
_LARGE = _STUDIED | {"development_fraction": 0.1, "schedule": "shrinking", "checkpoint": True}
# The study gives no L2 strength or class weights. These are those of the reference cells.
SETTINGS = {
    "german_credit": _STUDIED | _DENSE | {"l2": 1e-4, "class_weights": "balanced"},
    "nsl_kdd": _LARGE | _DENSE | {"l2": 0.01, "class_weights": "none", "layers": [100] * 4},
    "cifar10": _LARGE | {"layers": [120, 84], "l2": 0.0, "dropout": 0.0},
}
FITNESS = {"german_credit": "f1", "nsl_kdd": "accuracy_plus_f1", "cifar10": "accuracy"}
HEADLINE = FITNESS | {"nsl_kdd": "accuracy"}  # the column of its table in which gains are judged


class Reported(NamedTuple):
    """A row of the study's tables: means of accuracy, recall, precision and F1, in that order."""

    method: str
    formula: str
    initializer: str
    means: tuple[float, ...]
    doubtful: bool = False


def _both_readings(method: str, template: str, means: tuple[float, ...]) -> list[Reported]:
    """Our copy of Table 2 has lost its absolute-value bars, so `{0}` may be x or |x|."""
    return [
        Reported(f"{method} ({x})", template.format(x), "glorot_normal", means, doubtful=True)
        for x in ("x", "|x|")
    ]


def _relu(*means: float) -> Reported:
    return Reported("ReLU", "relu(x)", "glorot_uniform", means)  # Keras's default initializer


TABLES = {
    "german_credit": [
        Reported("paper 1", "2x + cos(x)", "random_uniform", (0.72982, 0.7994, 0.81762, 0.80797)),
        Reported(
            "paper 2",
            "6x + 2cos(x) + max(2x, x) + max(x, sin(cos(x)))",
            "random_uniform",
            (0.73976, 0.82145, 0.81515, 0.81768),
        ),
        Reported(
            "paper 3",
            "6x + sinh(2x) + sinh(x)",
            "random_uniform",
            (0.73679, 0.83123, 0.80559, 0.81807),
        ),
        _relu(0.722, 0.76826, 0.82896, 0.79735),
    ],
    "nsl_kdd": [
        Reported(
            "paper 1",
            "atan(x + |x| + ||x| + x|)",
            "truncated_normal",
            (0.77854, 0.9241, 0.67906, 0.78263),
        ),
        *_both_readings(
            "paper 2",
            "swish(max(sin(erf(x)), x) + elu(x)) + {0} + min(x, erf(x))",
            (0.77287, 0.92428, 0.67206, 0.77816),
        ),
        *_both_readings(
            "paper 3",
            "erf(relu(x)) + {0} + min(x, erf(min(2{0}, x + swish(x))))",
            (0.77974, 0.9242, 0.68041, 0.78357),
        ),
        _relu(0.74662, 0.92786, 0.64267, 0.75935),
    ],
    "cifar10": [
        Reported("paper 1", "max(|x|, x^2)", "orthogonal", (0.65736,)),
        Reported("paper 2", "max(|x|, x^3)", "orthogonal", (0.65009,)),
        Reported("paper 3", "|x|", "orthogonal", (0.64233,)),
        _relu(0.63184),
    ],
}
REPORTED_METRICS = ("accuracy", "recall", "precision", "f1")
# Between the 50 runs of ReLU, in the same order. F1 is left out, since the others fix it.
RELU_DEVIATIONS = {
    "german_credit": (0.00863, 0.01422, 0.00757),
    "nsl_kdd": (0.00616, 0.00173, 0.00657),
    "cifar10": (0.01136,),
}
OWN_TEST_ROWS = {"german_credit": 333}  # drawn by the authors; the other test sets are official


class Stage(NamedTuple):
    """One generation's size."""

    population: int
    epochs: int


def schedule(kind: str, population: int, generations: int, epochs: int) -> list[Stage]:
    """A constant schedule, or the study's shrinking one scaled from 500, 30 and 50."""
    if kind == "constant":
        return [Stage(population, epochs)] * generations
    opening = [Stage(500, 10), Stage(250, 20), Stage(125, 30)][: generations - 1]
    remaining = generations - len(opening)
    # The study's generations 4 to 30: 100 members, and ten fewer each time from the 20th.
    later = (4 + round(26 * step / max(remaining - 1, 1)) for step in range(remaining))
    full = opening + [Stage(max(30, min(100, 290 - 10 * number)), 50) for number in later]
    return [
        Stage(
            max(round(stage.population * population / 500), min(population, 8)),
            max(round(stage.epochs * epochs / 50), 1),
        )
        for stage in full
    ]
