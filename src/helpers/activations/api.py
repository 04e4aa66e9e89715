"""Score and evolve activations from Python, without a notebook or a run folder."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from helpers.activations import entrants, vocabulary, winner
from helpers.activations.expressions.activation import Activation
from helpers.activations.expressions.lookup import has_gap
from helpers.activations.fair import advice, contest, race
from helpers.activations.idle_options import OF_SEARCHING, OF_TESTING, OF_TRAINING, idle_options
from helpers.activations.parameters import RANKING_METRICS, ActivationSearch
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
    "model": "Give the function itself as `builder`.",
}


class Found(pd.DataFrame):
    """A search's finalists, best first, with the rest of what a run of the notebook has.

    Attributes:
        candidates: Every training.
        answer, summary, tables: Under the fair protocol, as in a run folder.
    """

    _metadata = ["answer", "summary", "candidates", "tables", "files"]  # noqa: RUF012

    @classmethod
    def of(cls, finalists: pd.DataFrame, **attributes: Any) -> Found:
        found = cls(finalists.reset_index(drop=True))
        for name, value in attributes.items():
            setattr(found, name, value)
        return found

    def save(self, folder: str | Path = ".") -> None:
        """Write `winner.py`, `winner_torch.py` and `winner_jax.py`, replacing no other text."""
        files = {Path(folder, name): text for name, text in self.files.items()}
        for path, text in files.items():
            if path.exists() and path.read_text("utf-8") != text:
                raise ValueError(f"{path} exists already. Remove it, or name another folder.")
        Path(folder).mkdir(parents=True, exist_ok=True)
        for path, text in files.items():
            path.write_text(text, "utf-8")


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
    if caller == "score":  # it trains as the paper does, and the protocol picks only the metric
        metric = RANKING_METRICS[dataset.task] if parameters.protocols == ["fair"] else None
        plain = {"protocol": "original", "metric": parameters.metric or metric}
        parameters = parameters.model_copy(update=plain)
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
            sigmoid (two classes) or softmax (more). If compiled, it keeps its optimizer.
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
    options |= {"epochs": epochs, "seed": seed}
    with _study("score", OF_TRAINING, data, builder, options) as study:
        p, evaluator = study.settings, study.evaluator
        splits = study.development(1, range(p.resamples))
        trials = [
            Trial(c, split, study.epochs, own_seed, exact or has_gap(c.activation))
            for split, own_seed in splits
            for c in candidates
        ]
        scores = evaluator.scores(trials).reshape(len(splits), -1, len(evaluator.metrics))
        table = pd.DataFrame(scores.mean(0), columns=evaluator.metrics)
        table.insert(0, "fitness", table[study.metric].fillna(-np.inf))
    table.insert(0, "formula", [candidate.formula for candidate in candidates])
    return table


def evolve(data: Data, *, builder: Builder | None = None, **options: Any) -> Found:
    """Search for an activation, as the notebook does. Arguments are as for `score`.

    `options` may also be those of the search, such as `population` and `generations`.

    Returns:
        The finalists: `formula`, `initializer`, and `fitness` on development rows. Under the fair
        protocol they have their tuned settings too, and the result has an `answer`.
    """
    with _study("evolve", OF_TRAINING | OF_SEARCHING | OF_TESTING, data, builder, options) as study:
        return _fair(study) if study.protocol == "fair" else _original(study)


def _fair(study: Study) -> Found:
    arms = [arm for n in study.repeats for arm in contest.arms_of(study, n, vocabulary.STANDARD)]
    race.run(arms)
    race.finish(arms)
    outcome = advice.advise(study, arms, vocabulary.STANDARD)
    ranked = (
        outcome.tables["reranking"].query("arm == @arms[0].name").drop(columns=["arm", "chosen"])
    )
    distinct = ranked.drop_duplicates(["search", "formula"]).groupby("search")
    best = distinct.head(max(study.settings.finalists, len(study.settings.candidates)))
    candidates = outcome.tables["candidates"]
    return Found.of(best.drop(columns="search"), **vars(outcome), candidates=candidates)


def _original(study: Study) -> Found:
    if tested := OF_TESTING & study.given.keys():
        raise ValueError(f"Under the original protocol, evolve() has no use for {min(tested)!r}.")
    searches = [EvolvedSearch(study, n, Breeding.of(study.settings)) for n in study.repeats]
    run_searches(searches)
    ranked = entrants.finalists(searches).sort_values("fitness", ascending=False, kind="stable")
    best = entrants.candidate_of(*ranked[["formula", "initializer"]].iloc[0])
    files = winner.files(study, study.evaluator, best, "The fittest function, which is untested.")
    finalists = ranked[["formula", "initializer", "fitness"]]
    return Found.of(finalists, candidates=study.evaluator.log(), files=files)
