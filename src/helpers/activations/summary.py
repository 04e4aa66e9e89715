"""Gains in test scores, and what they say under the original protocol."""

from collections.abc import Sequence
from dataclasses import astuple
from typing import Any

import numpy as np
import pandas as pd

from helpers.activations.vocabulary import in_words
from helpers.statistics import TAIL, Estimate, holm, nadeau_bengio
from helpers.text import counted, listing

BEST_STANDARD = "best standard"


def gain(
    first: pd.DataFrame,
    second: pd.DataFrame,
    metric: str,
    test_to_train: float,
) -> tuple[Estimate, float]:
    """How much higher the `first` final runs score than the `second`, and the p-value of no gain.

    Each search, with its split and what it found, is one sample. Only formulas that were given
    beforehand, on an official test set (`test_to_train` = 0), have a sample for each seed.
    Runs that diverged are left out.
    """
    given = {*first.group, *second.group} <= {"paper", "typed", "standard", "scaled"}
    unit = ["search", "run"] if given and not test_to_train else ["search"]
    ours, theirs = (runs.groupby(unit)[metric].mean() for runs in (first, second))
    differences = (ours - theirs).dropna()
    return nadeau_bengio(differences, test_to_train) if len(differences) else (Estimate(np.nan), 1)


def over_relu(
    finals: pd.DataFrame, metrics: Sequence[str], metric: str, test_to_train: float
) -> tuple[pd.DataFrame, dict[str, Estimate]]:
    """Each method's mean `metrics` with its gain over ReLU in `metric`, and those gains by name."""
    runs = dict(list(finals.groupby("method", sort=False)))
    gains = {name: gain(own, runs["ReLU"], metric, test_to_train)[0] for name, own in runs.items()}
    table = finals.groupby("method", sort=False)[list(metrics)].mean()
    table[["gain", "gain_low", "gain_high"]] = list(map(astuple, gains.values()))
    return table.reset_index(), gains


def summarize(
    finals: pd.DataFrame, metrics: list[str], decisive: str, test_to_train: float
) -> pd.DataFrame:
    """Mean scores of the runs that did not diverge, and each method's gain with its interval.

    The gain is in the `decisive` metric, over the standard activation that each repeat chose on
    development rows. The p-values are Holm's.
    """
    best = finals[(finals.group == "standard") & finals.chosen].assign(method=BEST_STANDARD)
    by_method = pd.concat([finals, best]).groupby("method", sort=False)
    table = by_method[metrics].mean().assign(diverged=by_method.diverged.sum())
    table[["gain", "gain_low", "gain_high", "p_value"]] = np.nan
    rivals = table.index[~by_method.group.first().isin(["standard", "floor"])]
    for method in rivals:
        pair = by_method.get_group(method), by_method.get_group(BEST_STANDARD)
        found, p_value = gain(*pair, decisive, test_to_train)
        if not np.isnan(found.value):
            table.loc[method, "gain":] = found.value, found.low, found.high, p_value
    table.loc[rivals, "p_value"] = holm(table.p_value[rivals])
    return table.reset_index()


def error_of(score: Any, metric: str) -> Any:
    """How far a score is from a perfect one."""
    perfect = 0 if metric.startswith("neg") else 2 if metric == "accuracy_plus_f1" else 1
    return abs(perfect - score)


def outcome(found: Estimate) -> str:
    """A verb for a gain, which claims no more than its interval does."""
    if found.low > 0:
        return "beat"
    return "lost to" if found.high < 0 else "could not be told apart from"


def digits_for(found: Estimate) -> str:
    """Three decimals suit a score. A target's own units may be far smaller, or far larger."""
    size = max((abs(x) for x in (found.value, found.low, found.high) if np.isfinite(x)), default=1)
    return "+z.2g" if size < 0.003 else "+z,.0f" if size >= 100 else "+z.3f"


def comparison(first: str, second: str, found: Estimate, metric: str) -> str:
    """A sentence about a gain, without its full stop."""
    if np.isnan(found.value):
        return f"{first} could not be compared with {second}, because training diverged"
    few = "" if np.isfinite(found.low) else ", on too few samples for an interval"
    return (
        f"{first} {outcome(found)} {second}: the gain in test {in_words(metric)} "
        f"(higher is better) is {found:{digits_for(found)}}{few}"
    )


def answer(summary: pd.DataFrame, runs: pd.DataFrame, metric: str) -> str:
    """Whether the evolved functions, or the best typed one, beat the best standard activation."""
    typed = runs[runs.group == "typed"].groupby("method", sort=False).fitness.mean()
    if typed.empty:
        method = runs[(runs.group == "evolved") & runs.chosen].method.iloc[0]
        subject = "the search's best function"
    else:
        method = subject = typed.idxmax()
    if len(typed) > 1:
        subject += f", the best of {len(typed)} typed formulas on development rows,"
    row = summary[summary.method == method].iloc[0]
    found = Estimate(row.gain, row.gain_low, row.gain_high)
    standards = runs[(runs.group == "standard") & runs.chosen].method.str.removesuffix(" (tuned)")
    rival = f"the best standard activation ({listing(standards.unique(), 'or')})"
    sentence = comparison(subject, rival, found, metric)
    if len(typed) > 1 and found.low > 0 and row.p_value > 2 * TAIL:
        sentence += ", which among so many formulas may be chance"
    if row.diverged and not np.isnan(row.gain):
        sentence += f", leaving out {counted(int(row.diverged), 'run')} that diverged"
    scores = summary.set_index("method")[metric]
    floors = scores[runs[runs.group == "floor"].method.unique()]
    unbeaten = floors.index[floors >= scores.max()]
    simpler = "".join(f" No network scored above the {floor} model." for floor in unbeaten[:1])
    return f"Under the original protocol, {sentence}.{simpler}"
