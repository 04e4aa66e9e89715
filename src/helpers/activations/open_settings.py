"""The parameters of the notebooks `activation_settings` and `paper_search`."""

from itertools import product
from typing import Annotated, Any, Literal

from pydantic import Field

from helpers.activations.parameters import ActivationSearch, Strength
from helpers.runs import Parameters

Positive = Annotated[float, Field(gt=0)]


def _count(default: int | None, description: str, least: int = 1, most: int = 1000) -> Any:
    return Field(default, description=description, ge=least, le=most)


def _values(default: list[Any], description: str) -> Any:
    return Field(default, description=description, max_length=20)


class _OfThePaper(Parameters):
    dataset: Literal["german_credit", "nsl_kdd", "cifar10"] = Field(
        "german_credit", description="One of the paper's three data sets."
    )

    def in_cell(self, **changes: Any) -> ActivationSearch:
        """The paper's protocol at these sizes. A change to None changes nothing."""
        shared = ActivationSearch.model_fields.keys() & self.settings().keys()
        sizes = {
            name: value for name in shared if not isinstance(value := getattr(self, name), list)
        }
        changed = {name: value for name, value in changes.items() if value is not None}
        place = {"protocol": "original", "scheduler": self.scheduler}
        return ActivationSearch.checked(sizes | place | changed)

    def read_input(self) -> Any:
        return self.in_cell().read_input()


class PaperSearch(_OfThePaper):
    """Run the paper's search in the reference cell, with no rival but ReLU."""

    searches: int = _count(3, "Independent searches.", most=100)
    population: int = _count(40, "Members of the first generation.", 2, 20_000)
    generations: int = _count(8, "Generations.")
    epochs: int = _count(50, "Epochs of a full training in a search.")
    search_rows: int | None = _count(None, "Rows to search on; by default, all.", 10, 10**6)
    fidelity_trees: int = _count(12, "Random and evolved trees that check each search.", 2)
    final_runs: int = _count(10, "Seeds of each winner, and of ReLU beside it.")
    final_epochs: int | None = _count(None, "Epochs of those runs; by default the paper's.")
    final_rows: int | None = _count(None, "Rows of those runs; by default, all.", 10, 10**6)


class ActivationSettings(_OfThePaper):
    """Test the paper's functions, and repeat its search, under each setting that it leaves open."""

    l2: list[Strength] = _values([], "L2 strengths. An empty list keeps the data set's default.")
    class_weights: list[Literal["none", "balanced"]] = _values([], "Weightings of the loss.")
    pooling: list[Literal["max", "average"]] = _values([], "Kinds of pooling in LeNet-5.")
    retraining: list[Literal["kept", "redrawn"]] = _values([], "Kinds of search.")
    metric: list[Literal["f1", "balanced_f1"]] = _values(
        [], "Readings of the searches' F1. The second is tried only with a balanced loss."
    )

    repeats: int = _count(3, "Splits, each with its own seeds, in the reference cell.", most=100)
    final_runs: int = _count(5, "Seeds of each function in each repeat.")
    final_epochs: int | None = _count(None, "Epochs of those runs; by default the paper's.")
    final_rows: int | None = _count(None, "Rows to train on; by default, all.", 10, 10**6)
    patience: int | None = _count(None, "End a run after this many epochs without a better one.")
    sweep_repeats: int | None = _count(None, "In every cell: replaces `repeats`.", most=100)
    sweep_epochs: int | None = _count(None, "In every cell: replaces `final_epochs`.")

    searches: int = _count(0, "Searches in every cell; 0 makes none.", 0, 100)
    population: int = _count(40, "Members of those searches.", 2, 20_000)
    generations: int = _count(8, "Their generations.")
    epochs: int = _count(50, "Epochs of a full training in a search, and in the rank check.")
    fidelity_trees: int = _count(12, "Random and evolved trees that check each search.", 2)

    scales: list[Positive] = _values([1, 2, 4, 8], "The values of c in `c*x` and `c*relu(x)`.")
    learning_rates: list[Positive] = _values([3e-4, 1e-3, 3e-3], "The rates that those two try.")
    tuning_runs: int = _count(2, "Development splits on which they are tuned.", most=100)
    tuning_epochs: int = _count(50, "Epochs of a training in that tuning.")
    control_repeats: int | None = _count(None, "For those two: replaces `repeats`.", most=100)

    rank_trees: int = _count(0, "Trees in the rank check; twice as many in the reference cell.", 0)
    search_rows: int | None = _count(
        None, "Rows for the searches, the tuning and the rank check; by default, all.", 10, 10**6
    )

    def cells(self, *factors: str) -> list[dict[str, Any]]:
        """Every combination of those of these factors that were given values."""
        given = {name: dict.fromkeys(getattr(self, name)) for name in factors}
        given = {name: values for name, values in given.items() if values}
        return [dict(zip(given, values, strict=True)) for values in product(*given.values())]

    def in_cell(self, **changes: Any) -> ActivationSearch:
        return super().in_cell(**changes | {"searches": changes.get("searches") or self.repeats})
