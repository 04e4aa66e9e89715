"""The parameters of the notebooks `discrete_optimization` and `tsp_cities`."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    field_validator,
    model_validator,
)

from helpers.optimization.catalog import (
    algorithm_names,
    make_problem,
    problem_file,
    problem_names,
)
from helpers.runs.planning.parameters import Parameters

from .comparison import (
    OWN_ALGORITHM,
    Comparison,
    Cooling,
    Count,
    OptionalSeeds,
    Seeds,
    Share,
    own_files,
)

PEAKS = ("four_peaks", "six_peaks", "continuous_peaks")
_CONTINUOUS = ("ackley", "griewank", "rastrigin", "rosenbrock", "schwefel", "sphere")
_DEFAULT_SIZES = {"tsp": 50, "queens": 30, "knapsack": 100, "max_k_color": 100}
_DEFAULT_SIZES |= dict.fromkeys(_CONTINUOUS, 10)
_PROBLEM_SETTINGS = {
    "colors": ["max_k_color"],
    "density": ["max_k_color"],
    "capacity": ["knapsack"],
    "step": _CONTINUOUS,
}
_RANDOM_PROBLEMS = ("tsp", "knapsack", "max_k_color")
_OF_OWN_FUNCTION = ("space", "values", "low", "high", "maximize", "compile")

Cities = Annotated[int, Field(ge=3, le=1000)]


class DiscreteOptimization(Comparison):
    """Compares optimizers on one problem."""

    problem: str = Field(
        "flipflop",
        description=f"One of {', '.join(problem_names())}; a TSPLIB or CSV file of cities; or "
        "`my_file.py:function`.",
    )
    size: int | None = Field(
        None,
        ge=2,
        le=100_000,
        description="Bits, cities or genes. By default 50 for tsp, 30 for queens, 100 for knapsack "
        "and max_k_color, 10 for the functions on reals, and 200 for the other named problems.",
    )
    threshold: NonNegativeInt | None = Field(
        None, description="T of the peaks problems; by default a fifth of the size."
    )
    instance: NonNegativeInt = Field(0, description="Seed of a random problem's instance.")
    colors: Annotated[int, Field(ge=2)] | None = Field(
        None, description="Colours of max_k_color; by default 3."
    )
    density: Share | None = Field(
        None,
        description="Share of max_k_color's pairs of nodes that an edge joins; by default a node "
        "has four edges.",
    )
    capacity: Share | None = Field(
        None, description="Share of the items' weight that the knapsack holds; by default half."
    )
    step: PositiveFloat | list[PositiveFloat] | None = Field(
        None, description="Size of a move on reals; by default a tenth of the range."
    )
    space: Literal["bits", "integers", "permutations", "reals"] = Field(
        "bits", description="What your own function takes."
    )
    values: Annotated[int, Field(ge=2)] | list[PositiveInt] = Field(
        2, description="How many values the integers take: one count, or one for each gene."
    )
    low: float | list[float] = Field(
        0.0, description="Least value of the reals or integers: one, or one for each gene."
    )
    high: float | list[float] = Field(
        1.0, description="Their greatest value. For integers it replaces `values`."
    )
    maximize: bool = Field(True, description="Whether your own function is maximized.")
    compile: bool = Field(
        False, description="Compile your own function with numba, in place of running it in Python."
    )
    target: float | None = Field(
        None, description="Fitness that ends a fair run as a success; by default the optimum."
    )
    algorithms: list[str] = Field(
        ["hill_climbing", "annealing", "genetic", "mimic", "random_search"],
        min_length=1,
        description=f"Which to compare, of {', '.join(algorithm_names())}, {OWN_ALGORITHM}.",
    )
    moves: list[str] = Field(
        [],
        max_length=8,
        description="The moves with which RHC, SA and the GA are each tuned and run; by default "
        "two that suit the problem, such as flip and swap.",
    )
    iterations: Count = Field(2000, description="Iterations of each original run.")
    example_iterations: tuple[Count, Count] = Field(
        (200_000, 1000),
        description="The lengths in ABAGAIL's examples, another reading of the report: for RHC and "
        "SA, and for the GA and MIMIC.",
    )
    example_seeds: Seeds | None = Field(
        None, description="Runs at those lengths. The default is `seeds`."
    )
    original_annealing: tuple[PositiveFloat, Cooling] | None = Field(
        None, description="Temperature and cooling factor; by default ABAGAIL's for the problem."
    )
    original_genetic: tuple[PositiveInt, NonNegativeInt, NonNegativeInt] | None = Field(
        None, description="Population, matings and mutations; by default ABAGAIL's."
    )
    original_mimic: tuple[PositiveInt, PositiveInt] | None = Field(
        None, description="Samples drawn and kept; by default ABAGAIL's."
    )
    coolings: list[Cooling] = Field(
        [0.1, 0.5, 0.95, 0.99, 0.999], description="Factors of SA's cooling experiment."
    )
    instances: OptionalSeeds = Field(
        0,
        description=f"Other instances of {', '.join(_RANDOM_PROBLEMS)}, on which each tuned "
        "algorithm runs once. Other problems have none.",
    )
    size_factors: list[Annotated[float, Field(gt=0, le=100)]] = Field(
        [0.25, 0.5], description="Other sizes to try, as multiples of `size`."
    )
    threshold_shares: list[Annotated[float, Field(ge=0, lt=0.5)]] = Field(
        [0.05, 0.1, 0.3], description="Other thresholds to try, as shares of `size`."
    )
    engine_seeds: OptionalSeeds = Field(
        0, description="Runs on each engine when the two are compared; 0 leaves this out."
    )
    engine_evaluations: Count = Field(1000, description="Rough length of each of those runs.")

    @property
    def problem_size(self) -> int:
        return self.size or _DEFAULT_SIZES.get(self.problem, 200)

    @property
    def other_instances(self) -> range:
        count = self.instances if self.problem in _RANDOM_PROBLEMS else 0
        return range(self.instance + 1, self.instance + 1 + count)

    @property
    def own_function(self) -> bool:
        file = problem_file(self.problem)
        return file is not None and file.suffix.lower() == ".py"

    @property
    def has_cities_file(self) -> bool:
        return problem_file(self.problem) is not None and not self.own_function

    @property
    def has_lists(self) -> bool:
        return any(isinstance(x, list) for x in (self.values, self.low, self.high, self.step))

    def make_problem(self, **changes: Any) -> Any:
        """The problem, or the same with another `size`, `threshold` or `instance`."""
        if changes:
            return self.model_copy(update=changes).make_problem()
        own = self.model_dump(include={*_OF_OWN_FUNCTION, *_PROBLEM_SETTINGS}, exclude_none=True)
        lengths = [len(value) for value in own.values() if isinstance(value, list)]
        size = (self.size or max(lengths, default=0)) if self.own_function else self.problem_size
        problem = make_problem(self.problem, size, self.instance, self.threshold, **own)
        if self.size not in (None, problem.size):
            raise ValueError(
                f"{self.problem} has a size of its own, {problem.size}. Leave out 'size'."
            )
        return problem

    def in_effect(self) -> dict[str, Any]:
        values = self.settings() | {"target": "the optimum" if self.target is None else self.target}
        if not problem_file(self.problem):
            values["size"] = self.problem_size
        if self.problem in PEAKS and self.threshold is None:
            values["threshold"] = self.problem_size // 5
        stock = [name for name in values if name.startswith("original_") and values[name] is None]
        return values | dict.fromkeys(stock, "ABAGAIL's")

    def input_files(self) -> list[Path]:
        file = problem_file(self.problem)
        cities = [file] if file and self.has_cities_file else []
        return cities + own_files(self.problem, *self.algorithms)

    def read_input(self) -> Any:
        from helpers.optimization.tsp_files import read_instance

        file = problem_file(self.problem)
        return read_instance(file) if file and self.has_cities_file else None

    @field_validator("problem")
    @classmethod
    def _problem_is_known(cls, problem: str) -> str:
        problem_file(problem)  # refuses an unknown name
        return problem

    @model_validator(mode="after")
    def _fits_the_problem(self) -> Self:
        own_function = self.own_function
        if self.has_cities_file and self.size is not None:
            raise ValueError("A file of cities sets its own size, so leave out 'size'")
        for name in () if own_function else _OF_OWN_FUNCTION:
            if getattr(self, name) != type(self).model_fields[name].default:
                raise ValueError(f"{name!r} applies only to a problem given as my_file.py:function")
        if self.threshold is not None and self.problem not in PEAKS:
            raise ValueError(f"'threshold' applies only to {', '.join(PEAKS)}")
        if self.threshold is not None and self.threshold >= self.problem_size:
            raise ValueError(f"'threshold' must be below the size, {self.problem_size}")
        for name, problems in _PROBLEM_SETTINGS.items():
            applies = self.problem in problems or (own_function and name == "step")
            if getattr(self, name) is not None and not applies:
                raise ValueError(f"{name!r} applies only to {', '.join(problems)}")
        return self


class TspCities(Parameters):
    """Runs the report's four optimizers on many maps."""

    scattered: list[Cities] = Field([50], description="Sizes of the maps of evenly spread cities.")
    clustered: list[Cities] = Field([50], description="Sizes of the maps of clustered cities.")
    instances: Seeds = Field(5, description="Maps of each kind and size.")
    iterations: Count = Field(2500, description="Iterations of each run.")

    @model_validator(mode="after")
    def _has_maps(self) -> Self:
        if not self.scattered and not self.clustered:
            raise ValueError("Give a size in 'scattered' or in 'clustered'")
        return self
