"""Score and evolve activations from Python, without a notebook or a run folder."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd

from helpers.activations import entrants
from helpers.activations.expressions.activation import Activation
from helpers.activations.expressions.lookup import has_gap
from helpers.activations.idle_options import OF_SEARCHING, OF_TRAINING, idle_options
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

_HINTS = {
    "candidates": "Give the formulas to score() as its first argument.",
    "initializers": "It takes one `initializer`.",
}


@contextmanager
def _study(
    caller: str, takes: set[str], data: Data, builder: Builder | None, options: dict[str, Any]
) -> Iterator[Study]:
    """The study that `options` describe. Each of them takes effect, or is refused."""
    if not isinstance(data, Dataset | tuple):
        raise ValueError("The data must be load_dataset(...) or a pair (features, target).")
    given = [name for name, value in options.items() if value is not None]
    for name in given:
        if name in ActivationSearch.model_fields and name not in takes:
            hint = _HINTS.get(name, f"Its options are {', '.join(sorted(takes))}.")
            raise ValueError(f"{caller}() has no use for the option {name!r}. {hint}")
    parameters = ActivationSearch.checked({"workers": 1, "searches": 1} | options)
    if parameters.protocol == "both":
        raise ValueError("Choose one protocol here: original or fair.")
    dataset = data if isinstance(data, Dataset) else Dataset.from_arrays(*data)
    parameters = parameters.model_copy(update={"dataset": dataset.name})
    with Workers(parameters.workers, parameters.scheduler) as workers:
        # Nothing goes to disk, where no hash could tell that a builder's code has changed.
        study = Study(parameters, workers, dataset, builder, stored=False)
        for name, reason in idle_options(study).items():
            if name in given and (caller, name) != ("score", "resamples"):
                raise ValueError(f"The option {name!r} would have no effect: {reason}.")
        yield study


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
        exact: compile each expression, about a second each, instead of using its table. One
            with a gap, such as `sin(x)/x`, is compiled in any case.
        builder: `builder(input_shape, outputs, activation)` returns your own Keras model. It calls
            `activation()` for each activation layer, and ends in `outputs` units: raw, or after a
            sigmoid (two classes) or softmax (more). Do not compile it.
        options: the notebook's parameters of training, such as `layers`, `metric` or `workers`.
            With `resamples`, scores are means over that many splits. An option that would have no
            effect is refused.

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
    ActivationSearch.checked({"initializers": [initializer]})
    options = {"resamples": 1, **options, "epochs": epochs, "seed": seed}
    with _study("score", OF_TRAINING, data, builder, options) as study:
        p, evaluator = study.settings, study.evaluator
        splits = study.development(1, range(p.resamples))
        trials = [
            Trial(c, split, p.epochs, own_seed, exact or has_gap(c.activation))
            for split, own_seed in splits
            for c in candidates
        ]
        scores = evaluator.scores(trials).reshape(len(splits), -1, len(evaluator.metrics))
        table = pd.DataFrame(scores.mean(0), columns=evaluator.metrics)
        table.insert(0, "fitness", table[study.metric(study.protocols[0])].fillna(-np.inf))
    table.insert(0, "formula", [candidate.formula for candidate in candidates])
    return table


def evolve(data: Data, *, builder: Builder | None = None, **options: Any) -> pd.DataFrame:
    """Search for an activation. Arguments are as for `score`; `population` and `generations` too.

    Returns:
        The finalists, best first: `formula`, `initializer` and `fitness` on development rows.
        Under the fair protocol that fitness comes from fresh splits and seeds.
    """
    with _study("evolve", OF_TRAINING | OF_SEARCHING, data, builder, options) as study:
        [protocol] = study.protocols
        breeding = Breeding.of(study.settings)
        searches = [EvolvedSearch(study, protocol, n, breeding) for n in study.repeats(protocol)]
        run_searches(searches)
        table = entrants.finalists(searches)
        if protocol == "fair":
            table = entrants.measured(study, table, fresh=True)
    best_first = table.sort_values("fitness", ascending=False, kind="stable", ignore_index=True)
    return best_first[["formula", "initializer", "fitness"]]
