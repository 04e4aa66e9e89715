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
_SPOKEN = {
    OURS: "our winners",
    BEST: "the best standard activation",
    CONSTANT: "the constant answer",
    LINEAR: "the linear model",
}


@functools.cache
def labelled(run: ShownRun, protocol: str) -> pd.DataFrame:
    """The final runs under their `label`. A search's winner is its one best function."""
    finals = run.table("finals", protocol)
    names = {"constant": CONSTANT, "linear": LINEAR, "c*x": "c*x", "c*relu(x)": "c*relu(x)"}
    groups = {
        OURS: (finals.group == "evolved") & finals.chosen,
        BEST: (finals.group == "standard") & finals.chosen,
    }
    single = finals.assign(label=[names.get(m, capitalized(m)) for m in finals.method])
    return pd.concat([single, *(finals[rows].assign(label=name) for name, rows in groups.items())])


def runs_of(run: ShownRun, protocol: str, label: str) -> pd.DataFrame:
    runs = labelled(run, protocol)
    return runs[runs.label == label]


def has(run: ShownRun, protocol: str, *labels: str) -> bool:
    return run.has("finals", protocol) and set(labels) <= set(labelled(run, protocol).label)


def mean(run: ShownRun, protocol: str, label: str, metric: str) -> float:
    return float(runs_of(run, protocol, label).groupby("search")[metric].mean().mean())


def gain(
    run: ShownRun, protocol: str, first: str, second: str, metric: str
) -> tuple[Estimate, float]:
    """The gain of one label's runs over another's, as a run's summary computes it."""
    pair = runs_of(run, protocol, first), runs_of(run, protocol, second)
    return summary.gain(*pair, metric, run.info["test_to_train"])


def compare(run: ShownRun, protocol: str, first: str, second: str, metric: str = "") -> str:
    """A sentence on that gain, in the protocol's own metric unless another is named."""
    metric = metric or run.info["metric"][protocol]
    subject, rival = (_SPOKEN.get(label, label) for label in (first, second))
    found = gain(run, protocol, first, second, metric)[0]
    return f"{summary.comparison(subject[0].upper() + subject[1:], rival, found, metric)}."


def divergences(run: ShownRun, protocol: str) -> str:
    finals = run.table("finals", protocol)
    failed = finals[finals.diverged]
    if failed.empty:
        return "No final run diverged."
    counts = ", ".join(f"{method}: {n}" for method, n in failed.method.value_counts().items())
    return f"Left out as diverged: {counted(len(failed), 'final run')} ({counts})."


def forest(estimates: Mapping[str, Estimate], metric: str, title: str) -> Axes:
    rows = [(name, *astuple(estimate)) for name, estimate in estimates.items()]
    table = pd.DataFrame(rows, columns=["method", "gain", "gain_low", "gain_high"])
    axes = panel(size=(PANEL_INCHES[0], 1.1 + 0.24 * len(table)))
    return plots.gains(table, axes, metric=metric, title=title)


def _rivals(run: ShownRun, protocol: str) -> list[str]:
    runs = labelled(run, protocol)
    standard = runs[(runs.group == "standard") & (runs.label != BEST)].label.unique()
    return [BEST, *standard, LINEAR, CONSTANT]


def standings(run: ShownRun, protocol: str) -> pd.DataFrame:
    """Each standard activation and floor, with the winners' gain over it and Holm's p-value."""
    metric, rivals = run.info["metric"][protocol], _rivals(run, protocol)
    leads, p_values = zip(*(gain(run, protocol, OURS, r, metric) for r in rivals), strict=True)
    shown = dict.fromkeys([metric, "accuracy", "mcc"])
    table = pd.DataFrame(
        {heading(m): [mean(run, protocol, label, m) for label in [OURS, *rivals]] for m in shown},
        pd.Index([OURS, *rivals], name="Method"),
    )
    table["Winners' gain"] = [None, *leads]
    table["p"] = [None, *holm(p_values)]
    table.attrs["formats"] = {"Winners' gain": "+z.3f", "p": ".2g"}
    return table


def gains_over_standards(run: ShownRun, protocol: str) -> Axes:
    """The winners' gain over each standard activation."""
    metric = run.info["metric"][protocol]
    rivals = [rival for rival in _rivals(run, protocol) if rival not in (LINEAR, CONSTANT)]
    estimates = {rival: gain(run, protocol, OURS, rival, metric)[0] for rival in rivals}
    return forest(estimates, metric, "The winners against each")


def best_standards(run: ShownRun, protocol: str) -> str:
    """Which standard activation the development rows chose, and how often."""
    chosen = runs_of(run, protocol, BEST).drop_duplicates("search").method
    counts = chosen.str.removesuffix(" (tuned)").value_counts()
    return listing(f"{name} in {counted(n, 'search', 'searches')}" for name, n in counts.items())
