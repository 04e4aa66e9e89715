"""The parameters that both comparisons of optimizers take."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    Field,
    PositiveFloat,
    field_validator,
    model_validator,
)

from helpers.optimization.catalog import (
    algorithm_class,
    algorithm_names,
)
from helpers.optimization.setting_text import Grids, read_grids, read_setting
from helpers.runs.names import unknown_name
from helpers.runs.planning.parameters import Parameters
from helpers.runs.user_code import split_reference, with_local_imports

OWN_ALGORITHM = "or your own as `my_file.py:MyAlgorithm`"

Cooling = Annotated[float, Field(gt=0, le=1)]
Share = Annotated[float, Field(gt=0, le=1)]
Count = Annotated[int, Field(ge=1, le=10**12)]
Seeds = Annotated[int, Field(ge=1, le=10_000)]
OptionalSeeds = Annotated[int, Field(ge=0, le=10_000)]


class Comparison(Parameters):
    """What every comparison of optimizers takes."""

    protocol: Literal["original", "fair", "both"] = Field(
        "fair",
        description="`original` follows the report and ABAGAIL; `fair` tunes each algorithm and "
        "gives all the same number of evaluations.",
    )
    engine: Literal["numba", "mlrose"] = Field(
        "numba", description="Whose loops run the algorithms: ours, or mlrose-hiive's."
    )
    seeds: Seeds = Field(10, description="Independent runs of each algorithm.")
    budget: Count = Field(100_000, description="Fitness evaluations in each fair run.")
    tuning_levels: int = Field(
        3, ge=1, le=4, description="Values first tried for each of an algorithm's two settings."
    )
    tuning_extensions: int = Field(
        3, ge=0, le=20, description="Most rows and columns added while a grid's best is at an edge."
    )
    tuning_seeds: Seeds = Field(2, description="Runs of each setting tried, on seeds of their own.")
    sweep_seeds: OptionalSeeds = Field(
        3, description="Runs at each point of a sweep or an ablation; 0 leaves these out."
    )
    fixed: list[str] = Field(
        [],
        description="Settings that the fair protocol keeps fixed, as `ALGORITHM.FIELD=VALUE`: "
        "`annealing.schedule=arithmetic, genetic.elites=5, genetic.selection=rank`.",
    )
    grids: Grids = Field(
        {},
        description="Values to try in place of an algorithm's usual tuning grid, in every "
        "combination: `genetic.mutation_rate=[0.1, 0.5], genetic.population=[50, 200]`.",
    )
    algorithms: list[str]
    patience: Count | None = Field(
        None, description="Ends a fair run after this many iterations with no new best."
    )
    seconds: PositiveFloat | None = Field(
        None, description="Ends a fair run after this long. Such a run does not repeat exactly."
    )

    @property
    def original(self) -> bool:
        return self.protocol != "fair"

    @property
    def fair(self) -> bool:
        return self.protocol != "original"

    @property
    def names(self) -> list[str]:
        """The algorithms of the fair protocol, as `fixed` and `grids` call them."""
        return [_short_name(name) for name in self.algorithms]

    @property
    def tuning_in_words(self) -> str:
        return "with tuning on your grids" if self.grids else "with equal tuning"

    def own_algorithms(self) -> dict[str, Any]:
        """Load the classes that `algorithms` names in a user's files."""
        named = zip(self.names, self.algorithms, strict=True)
        return {name: algorithm_class(given) for name, given in named if name != given}

    def fixed_settings(self, algorithm: str) -> dict[str, Any]:
        """Return the entries of `fixed` that concern `algorithm`."""
        entries = map(read_setting, self.fixed)
        return {field: value for name, field, value in entries if name == algorithm}

    @field_validator("algorithms")
    @classmethod
    def _algorithms_are_known(cls, algorithms: list[str]) -> list[str]:
        algorithms = list(dict.fromkeys(algorithms))
        known = list(dict.fromkeys([*cls.model_fields["algorithms"].default, *algorithm_names()]))
        for name in algorithms:
            if name not in known and not split_reference(name):
                raise unknown_name("algorithm", name, [*known, "my_file.py:MyAlgorithm"])
        if len(set(map(_short_name, algorithms))) < len(algorithms):
            raise ValueError("two of these have the same name")
        return algorithms

    @field_validator("grids", mode="before")
    @classmethod
    def _grids_are_readable(cls, grids: Any) -> Grids:
        return read_grids(grids)

    @field_validator("fixed")
    @classmethod
    def _settings_are_readable(cls, settings: list[str]) -> list[str]:
        seen = set()
        for name, field, _ in map(read_setting, settings):
            if (name, field) in seen:
                raise ValueError(f"{name}.{field} is set twice: for several values, use 'grids'")
            seen.add((name, field))
        return settings

    @model_validator(mode="after")
    def _settings_act(self) -> Self:
        fixed = [(name, field, "is fixed") for name, field, _ in map(read_setting, self.fixed)]
        varied = [(name, field, "has a grid") for name in self.grids for field in self.grids[name]]
        for name, field, state in (*fixed, *varied):
            if name not in (*self.names, *algorithm_names()):
                raise unknown_name("algorithm", name, self.names)
            if not self.fair or name not in self.names:
                raise ValueError(f"{name}.{field} {state}, but no fair run of {name} takes place")
            if field in self.fixed_settings(name) and field in self.grids.get(name, {}):
                raise ValueError(f"{name}.{field} is both fixed and in a grid")
        return self


def _short_name(algorithm: str) -> str:
    """What `fixed` and `grids` call an algorithm: for one of the user's, its class."""
    return algorithm.rpartition(":")[2]


def own_files(*references: str | None) -> list[Path]:
    files = [found[0] for text in references if text and (found := split_reference(text))]
    return list(dict.fromkeys(source for file in files for source in with_local_imports(file)))
