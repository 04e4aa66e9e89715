"""The parameters of the notebook `nn_weights`."""

from pathlib import Path
from types import FunctionType
from typing import Annotated, Any, Literal, Self

from pydantic import (
    Field,
    PositiveFloat,
    field_validator,
    model_validator,
)

from helpers.datasets.options import TABLES, TaskChoice
from helpers.datasets.table_parameters import TableParameters
from helpers.optimization.catalog import (
    algorithm_names,
)
from helpers.runs.names import unknown_name
from helpers.runs.user_code import split_reference, take_from_file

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

_SMALL_SETS = ("spambase", "german_credit", *TABLES)
_MOST_ROWS = 1_000_000  # about a second; the lowest validation loss mostly comes far sooner

Scaling = Literal["none", "minmax", "standard"]


class NnWeights(Comparison, TableParameters):
    """Trains a network's weights by backpropagation and by randomized search."""

    budget: Count = Field(10_000, description="Fitness evaluations in each fair run.")
    dataset: str = Field(
        "spambase", description=f"One of {', '.join(_SMALL_SETS)}, or your own table or arrays."
    )
    task: TaskChoice = Field("auto", description="Whether the target holds classes or numbers.")
    model: str | None = Field(
        None,
        description="`my_file.py:name` of a compiled Keras model, or of a function that returns "
        "one. Its trainable weights are searched, in place of those of `hidden`.",
    )
    algorithms: list[str] = Field(
        ["backpropagation", "hill_climbing", "annealing", "genetic", "random_search"],
        min_length=1,
        description="Which the fair protocol compares, of backpropagation, "
        f"{', '.join(algorithm_names())}, {OWN_ALGORITHM}.",
    )
    hidden: list[Annotated[int, Field(ge=1, le=1024)]] = Field(
        [8, 8], max_length=8, description="Units in each hidden layer."
    )
    test_share: float = Field(
        0.2,
        gt=0,
        le=0.5,
        description="Share of the rows held out for testing, and of the rest for validation.",
    )
    scaling: Scaling = Field("standard", description="Scaling of the fair protocol's inputs.")
    epochs: Count | None = Field(
        None,
        description="Most epochs of backpropagation in a fair run. By default it spends the "
        f"budget, at three evaluations an epoch, but trains on at most {_MOST_ROWS:,} rows in all.",
    )
    row_shares: list[Share] = Field(
        [0.1, 0.3], description="Shares of the training rows for the learning curve, besides all."
    )
    iterations: Count = Field(10_000, description="Iterations of the original RHC and SA.")
    original_algorithms: list[
        Literal["hill_climbing", "annealing", "backpropagation", "genetic"]
    ] = Field(
        ["hill_climbing", "annealing", "backpropagation", "genetic"],
        min_length=1,
        description="The methods that the original protocol runs, with their grids.",
    )
    split_by_seed: bool = Field(
        False, description="Give each seed of the original protocol a split of its own."
    )
    original_scaling: Scaling = Field("none", description="Scaling for the original searches.")
    original_annealing: tuple[PositiveFloat, Cooling] = Field(
        (1e9, 0.92), description="Temperature and cooling factor of the original SA."
    )
    original_genetic: tuple[Share, Share, Share] = Field(
        (0.1, 0.04, 0.04),
        description="Population, matings and mutations of the original GA, per training row.",
    )
    genetic_iterations: Count = Field(20, description="Iterations of the original GA.")
    genetic_seeds: Seeds = Field(2, description="Runs of the original GA, which are slow.")
    original_backprop: tuple[PositiveFloat, Annotated[float, Field(ge=0, lt=1)]] = Field(
        (0.3, 0.2), description="Learning rate and momentum of the original backpropagation."
    )
    original_epochs: Count = Field(10, description="Epochs of the original backpropagation.")
    ablation_epochs: Count = Field(3, description="Its epochs in the ablation of duplicates.")
    original_backprop_scaling: Scaling = Field(
        "minmax", description="Scaling for the original backpropagation."
    )
    grid_seeds: OptionalSeeds = Field(
        1, description="Runs in each cell of the original GA grid; 0 leaves out both grids."
    )
    temperatures: list[PositiveFloat] = Field(
        [1e1, 1e5, 1e9, 1e13], description="Temperatures of the original SA grid."
    )
    coolings: list[Cooling] = Field(
        [0.8, 0.92, 0.99, 0.999], description="Cooling factors of the original SA grid."
    )
    annealing_grid_iterations: Count = Field(6000, description="Iterations in that grid.")
    population_ratios: list[Share] = Field(
        [0.1, 0.15, 0.2, 0.25, 0.3],
        description="Populations of the original GA grid; an empty list leaves that grid out.",
    )
    mate_ratios: list[Share] = Field([0.01, 0.02, 0.04], description="Matings of that grid.")
    mutate_ratios: list[Share] = Field([0.02, 0.04], description="Mutations of that grid.")
    genetic_grid_iterations: Count = Field(3, description="Iterations in that grid.")
    finalist_seeds: OptionalSeeds = Field(
        0, description="Fresh runs of that grid's two best cells, besides `original_genetic`."
    )

    @field_validator("dataset")
    @classmethod
    def _dataset_is_small(cls, dataset: str) -> str:
        if dataset not in _SMALL_SETS and not Path(dataset).suffix:
            raise unknown_name("data set", dataset, [*_SMALL_SETS, "my_table.csv"])
        return dataset

    @model_validator(mode="after")
    def _model_fits(self) -> Self:
        if self.model is not None and not split_reference(self.model):
            raise ValueError(f"'model' must be of the form my_file.py:name, not {self.model!r}")
        if self.model and self.original:
            raise ValueError("'model' is for the fair protocol alone, so set 'protocol' to fair")
        if self.model and self.hidden != type(self).model_fields["hidden"].default:
            raise ValueError("A 'model' has layers of its own, so leave out 'hidden'")
        return self

    def input_files(self) -> list[Path]:
        return super().input_files() + own_files(self.model, *self.algorithms)

    def most_epochs(self, train_rows: int) -> int:
        return self.epochs or max(_MOST_ROWS // train_rows, 30)

    def engine_of(self, algorithm: str) -> str:
        """CMA-ES is the modern reference beside either engine."""
        return "numba" if algorithm == "cmaes" else self.engine

    def own_model(self) -> Any:
        """Load the user's Keras model, with first weights that follow from the seed."""
        if not (reference := split_reference(self.model or "")):
            return None
        from helpers.optimization.network.keras_optimizers import keras

        keras.utils.set_random_seed(self.seed)
        found = take_from_file(*reference)
        model = found() if isinstance(found, FunctionType) else found
        if not isinstance(model, keras.Model):
            raise ValueError(f"{self.model} must be a Keras model, or a function that returns one")
        return model
