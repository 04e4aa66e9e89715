"""Score and evolve activations from Python, without a notebook or a run folder."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import pandas as pd

from helpers.activations import entrants
from helpers.activations.expressions.activation import Activation
from helpers.activations.parameters import ActivationSearch
from helpers.activations.search.arms import EvolvedSearch
from helpers.activations.search.genome import Breeding
from helpers.activations.search.stepping import run_searches
from helpers.activations.study import Study
from helpers.activations.training.trials import Candidate, Trial
from helpers.datasets import Dataset
from helpers.runs import Workers

Data = Dataset | tuple[Any, Any]
Builder = Callable[..., Any]


@contextmanager
def _study(data: Data, builder: Builder | None, options: dict[str, Any]) -> Iterator[Study]:
    if not isinstance(data, Dataset | tuple):
        raise ValueError("The data must be load_dataset(...) or a pair (features, target).")
    dataset = data if isinstance(data, Dataset) else Dataset.from_arrays(*data)
    if options.get("protocol") == "both":
        raise ValueError("Choose one protocol here: original or fair.")
    parameters = ActivationSearch.checked(
        {"workers": 1, "searches": 1, "controls": False} | options
    )
    parameters = parameters.model_copy(update={"dataset": dataset.name})
    with Workers(parameters.workers, parameters.scheduler) as workers:
        # Nothing goes to disk, where no hash could tell that a builder's code has changed.
        yield Study(parameters, workers, dataset, builder, stored=False)


def score(
    activations: Iterable[Activation | str],
    data: Data,
    epochs: int = 50,
    seed: int = 0,
    *,
    initializer: str = "glorot_uniform",
    exact: bool = False,
    builder: Builder | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Train a network with each activation, and score it on development rows.

    Args:
        activations: `Activation`s or formulas.
        data: a `Dataset`, or a pair of arrays (features, target).
        exact: compile each expression, about a second each, instead of using its table.
        builder: `builder(input_shape, outputs, activation)` returns your own Keras model. It calls
            `activation()` for each activation layer, and ends in `outputs` raw logits.
        options: the notebook's parameters, such as `layers`, `metric` or `workers`.

    Returns:
        A row for each activation: `formula`, `fitness` (minus infinity where training diverged)
        and every metric. The test rows are never used.

    Example:
        >>> from helpers.datasets import load_dataset
        >>> table = score(["relu(x)", "2x + cos(x)"], load_dataset("german_credit"), epochs=5)
        >>> list(table.formula)
        ['relu(x)', '2*x + cos(x)']
    """
    listed = [activations] if isinstance(activations, str | Activation) else activations
    candidates = [Candidate(Activation.parse(each), initializer) for each in listed]
    options |= {"epochs": epochs, "seed": seed, "initializers": [initializer]}
    with _study(data, builder, options) as study:
        [(split, training_seed)] = study.development(1, range(1))
        epochs = study.settings.epochs
        trials = [Trial(c, split, epochs, training_seed, exact) for c in candidates]
        table = pd.DataFrame(study.evaluator.scores(trials), columns=study.evaluator.metrics)
        table.insert(
            0, "fitness", study.evaluator.fitness(trials, study.metric(study.protocols[0]))
        )
    table.insert(0, "formula", [candidate.formula for candidate in candidates])
    return table


def evolve(data: Data, *, builder: Builder | None = None, **options: Any) -> pd.DataFrame:
    """Search for an activation. Arguments are as for `score`; `population` and `generations` too.

    Returns:
        The finalists, best first: `formula`, `initializer` and `fitness` on development rows.
        Under the fair protocol that fitness comes from fresh splits and seeds.
    """
    with _study(data, builder, options) as study:
        [protocol] = study.protocols
        breeding = Breeding.of(study.settings)
        searches = [EvolvedSearch(study, protocol, n, breeding) for n in study.repeats(protocol)]
        run_searches(searches)
        table = entrants.finalists(searches)
        if protocol == "fair":
            table = entrants.measured(study, table, fresh=True)
    best_first = table.sort_values("fitness", ascending=False, kind="stable", ignore_index=True)
    return best_first[["formula", "initializer", "fitness"]]
