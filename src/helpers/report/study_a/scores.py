"""Test scores, and the differences between methods that were tested on the same rows."""

import functools
from collections.abc import Mapping
from dataclasses import astuple

import pandas as pd
from matplotlib.axes import Axes

from helpers import plots
from helpers.activations import summary
from helpers.activations.vocabulary import heading
from helpers.plots.theme import PANEL_INCHES, panel
from helpers.report.shown import ShownRun
from helpers.statistics import Estimate, holm
from helpers.text import capitalized, counted, listing

OURS, BEST, CONSTANT, LINEAR = "Our winners", "Best standard", "Constant", "Linear model"
COLLAPSED = 0.75  # of the median accuracy
_SPOKEN = {
    OURS: "our winners",
    BEST: "the best standard activation",
    CONSTANT: "the constant answer",
    LINEAR: "the linear model",
}


@functools.cache
def labelled(run: ShownRun) -> pd.DataFrame:
    """The final runs under their `label`. A search's winner is its one best function."""
    finals = run.table("finals", "original")
    names = {"constant": CONSTANT, "linear": LINEAR, "c*x": "c*x", "c*relu(x)": "c*relu(x)"}
    groups = {
        OURS: (finals.group == "evolved") & finals.chosen,
        BEST: (finals.group == "standard") & finals.chosen,
    }
    single = finals.assign(label=[names.get(m, capitalized(m)) for m in finals.method])
    return pd.concat([single, *(finals[rows].assign(label=name) for name, rows in groups.items())])


def runs_of(run: ShownRun, label: str) -> pd.DataFrame:
    runs = labelled(run)
    return runs[runs.label == label]


def has(run: ShownRun, *labels: str) -> bool:
    return run.has("finals", "original") and set(labels) <= set(labelled(run).label)


def mean(run: ShownRun, label: str, metric: str) -> float:
    return float(runs_of(run, label).groupby("search")[metric].mean().mean())


def gain(run: ShownRun, first: str, second: str, metric: str) -> tuple[Estimate, float]:
    """The gain of one label's runs over another's, as a run's summary computes it."""
    pair = runs_of(run, first), runs_of(run, second)
    return summary.gain(*pair, metric, run.info["test_to_train"])


def compare(run: ShownRun, first: str, second: str, metric: str = "") -> str:
    """A sentence on that gain, in the fitness's metric unless another is named."""
    metric = metric or run.info["metric"]["original"]
    subject, rival = (_SPOKEN.get(label, label) for label in (first, second))
    found = gain(run, first, second, metric)[0]
    return f"{summary.comparison(subject[0].upper() + subject[1:], rival, found, metric)}."


def divergences(run: ShownRun) -> str:
    finals = run.table("finals", "original")
    failed = finals[finals.diverged]
    poor = finals.accuracy < COLLAPSED * finals.groupby("method").accuracy.transform("median")
    note = (
        f" Kept in: {counted(int(poor.sum()), 'run')} that collapsed to under {COLLAPSED:.0%} of "
        f"the function's median accuracy ({listing(finals.method[poor].unique())})."
    ) * bool(poor.any())
    if failed.empty:
        return f"No final run diverged.{note}"
    counts = ", ".join(f"{method}: {n}" for method, n in failed.method.value_counts().items())
    return f"Left out as diverged: {counted(len(failed), 'final run')} ({counts}).{note}"


def forest(estimates: Mapping[str, Estimate], metric: str, title: str) -> Axes:
    rows = [(name, *astuple(estimate)) for name, estimate in estimates.items()]
    table = pd.DataFrame(rows, columns=["method", "gain", "gain_low", "gain_high"])
    axes = panel(size=(PANEL_INCHES[0], 1.1 + 0.24 * len(table)))
    return plots.gains(table, axes, metric=metric, title=title)


def _rivals(run: ShownRun) -> list[str]:
    runs = labelled(run)
    standard = runs[(runs.group == "standard") & (runs.label != BEST)].label.unique()
    return [BEST, *standard, *["ReLU"] * has(run, "ReLU"), LINEAR, CONSTANT]


def standings(run: ShownRun) -> pd.DataFrame:
    """Each standard activation and floor, with the winners' gain over it and Holm's p-value."""
    metric, rivals = run.info["metric"]["original"], _rivals(run)
    leads, p_values = zip(*(gain(run, OURS, r, metric) for r in rivals), strict=True)
    shown = dict.fromkeys([metric, "accuracy", "mcc"])
    table = pd.DataFrame(
        {heading(m): [mean(run, label, m) for label in [OURS, *rivals]] for m in shown},
        pd.Index([OURS, *rivals], name="Method"),
    )
    table["Winners' gain"] = [None, *leads]
    table["p"] = [None, *holm(p_values)]
    table.attrs["formats"] = {"Winners' gain": "+z.3f", "p": ".2g"}
    return table


def best_standards(run: ShownRun) -> str:
    """Which standard activation the development rows chose, and how often."""
    chosen = runs_of(run, BEST).drop_duplicates("search").method
    counts = chosen.str.removesuffix(" (tuned)").value_counts()
    return listing(f"{name} in {counted(n, 'search', 'searches')}" for name, n in counts.items())
