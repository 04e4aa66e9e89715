"""The parameters of the notebooks that run the fair search on many tasks."""

from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field

from helpers.activations.parameters import FAIR_STEPS, ActivationSearch
from helpers.datasets.options import NAMED_SETS
from helpers.runs import Parameters

if TYPE_CHECKING:
    Task = str
else:
    Task = Literal[NAMED_SETS]

_SIZES = {"searches", "population", "generations", "steps", "search_rows", "rerank_runs"}
_SIZES |= {"final_runs", "final_rows"}


def _size(default: int | None, description: str, least: int = 1, most: int = 10_000) -> Any:
    return Field(default, description=description, ge=least, le=most)


class SearchAblation(Parameters):
    """Take each device out of the fair search in turn, and see what is lost."""

    tasks: list[Task] = Field(["airfoil"], description="Data sets, by name.", min_length=1)
    searches: int = _size(2, "Independent repeats on each task.", most=100)
    population: int = _size(16, "Members of a generation.", least=2)
    generations: int = _size(4, "Generations.")
    steps: int = _size(FAIR_STEPS, "The least number of steps in a full training.", most=10**7)
    search_rows: int | None = _size(None, "Rows to search on; by default, all.", 10, 10**6)
    rerank_runs: int = _size(6, "Fresh splits on which finalists are ranked again.", most=1000)

    def for_task(self, task: str) -> ActivationSearch:
        place = {
            "dataset": task,
            "protocol": "fair",
            "seed": self.seed,
            "scheduler": self.scheduler,
        }
        return ActivationSearch.checked(place | self.model_dump(include=_SIZES))


class WhereSearchPays(SearchAblation):
    """Compare searches for an activation with tuned standard functions, on many kinds of task."""

    final_runs: int = _size(5, "Seeds of each method on each test set.", most=1000)
    final_rows: int | None = _size(None, "Rows of a final run; by default, all.", 10, 10**6)
