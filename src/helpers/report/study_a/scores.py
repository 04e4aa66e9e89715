"""Test scores, and the differences between methods that were tested on the same rows."""

import functools
from collections.abc import Mapping
from dataclasses import astuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from helpers import plots
from helpers.activations import summary
from helpers.activations.vocabulary import heading, in_words
from helpers.plots.theme import PANEL_INCHES, panel
from helpers.report.shown import ShownRun
from helpers.statistics import Estimate, holm
from helpers.text import counted, listing

from .source import setup_of

THEIRS, OURS, BEST = "The paper's functions", "Our winners", "Best standard"
CONSTANT, LINEAR, FIRST = "Constant", "Linear model", "Evolution"
_SPOKEN = {
    THEIRS: "the paper's functions",
    OURS: "our winners",
    FIRST: "the search's best function",
    BEST: "the best standard activation",
    CONSTANT: "the constant answer",
    LINEAR: "the linear model",
}


@functools.cache
def labelled(run: ShownRun, protocol: str) -> pd.DataFrame:
    """The final runs under their `label`, and again under those of the groups that they are in."""
    finals = run.table("finals", protocol)
    names = {"constant": CONSTANT, "linear": LINEAR}
    groups = {
        THEIRS: (finals.group == "paper") & (finals.method != "ReLU"),
        OURS: finals.group == "evolved",
        FIRST: (finals.group == "evolved") & finals.chosen,
        BEST: (finals.group == "standard") & finals.chosen,
    }
    single = finals.assign(label=[names.get(m, m[:1].upper() + m[1:]) for m in finals.method])
    return pd.concat([single, *(finals[rows].assign(label=name) for name, rows in groups.items())])


def runs_of(run: ShownRun, protocol: str, label: str) -> pd.DataFrame:
    runs = labelled(run, protocol)
    return runs[runs.label == label]


def has(run: ShownRun, protocol: str, *labels: str) -> bool:
    return run.has("finals", protocol) and set(labels) <= set(labelled(run, protocol).label)


def mean(run: ShownRun, protocol: str, label: str, metric: str) -> float:
    return float(runs_of(run, protocol, label).groupby("search")[metric].mean().mean())


def gain(
    run: ShownRun, protocol: str, first: str, second: str, metric: str, by_search: bool = False
) -> tuple[Estimate, float]:
    """The gain of one label's runs over another's, as a run's summary computes it."""
    pair = runs_of(run, protocol, first), runs_of(run, protocol, second)
    return summary.gain(*pair, metric, run.info["test_to_train"], by_search)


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


def constant_share(run: ShownRun, protocol: str) -> float:
    return float((runs_of(run, protocol, OURS).mcc == 0).mean())


def often_constant(run: ShownRun, protocol: str) -> bool:
    return has(run, protocol, OURS) and constant_share(run, protocol) > 0.1


def constant_answers(run: ShownRun, protocol: str) -> str:
    """How often a winner learned nothing when it was trained with new seeds."""
    share = constant_share(run, protocol)
    if not share:
        return "No final run of our winners gave a constant answer."
    return f"In {share:.1%} of our winners' final runs the MCC was 0, as for a constant answer."


def _metrics(run: ShownRun) -> list[str]:
    if run.info["task"] == "binary":
        return ["accuracy", "recall", "precision", "f1", "mcc"]
    return ["accuracy", "mcc"]


def beside_the_paper(run: ShownRun) -> pd.DataFrame:
    """The paper's table with our repetition under each row, then our winners and the floors."""
    known, metrics, reported = setup_of(run), _metrics(run), run.table("paper")
    spread = f"SD of {in_words(known.metric)}"

    def ours(label: str) -> dict[str, object]:
        within = runs_of(run, "original", label).groupby(["search", "method"])[known.metric].var()
        means = {heading(metric): mean(run, "original", label, metric) for metric in metrics}
        return {"Function": label, "From": "us", **means, spread: np.sqrt(within.mean())}

    rows = []
    # A row of the paper that has two readings is named "paper 2 (x)" and "paper 2 (|x|)".
    by_row = reported.groupby(reported.method.str.partition(" (")[0], sort=False)
    for (name, readings), deviation in zip(by_row, known.deviations, strict=True):
        means = {heading(m): readings[m].iloc[0] for m in metrics if m in readings}
        rows.append({"Function": heading(name), "From": "the paper", **means, spread: deviation})
        rows += [ours(heading(method)) for method in readings.method]
    rows += [ours(label) for label in (OURS, BEST, LINEAR, CONSTANT) if has(run, "original", label)]
    return pd.DataFrame(rows, columns=["Function", "From", *map(heading, metrics), spread])


def _gaps(run: ShownRun) -> pd.Series:
    """Our score less the paper's, for each of its rows."""
    metric = setup_of(run).metric
    reported = run.table("paper").set_index("method")[metric]
    ours = pd.Series({m: mean(run, "original", heading(m), metric) for m in reported.index})
    return ours - reported


def baseline_caveat(run: ShownRun) -> str:
    """A warning if we disagree with the paper mainly about ReLU; otherwise empty."""
    gaps = _gaps(run)
    if abs(gaps["ReLU"]) <= 2 * gaps.drop("ReLU").abs().max():
        return ""
    side = "above" if gaps["ReLU"] > 0 else "below"
    return f"our ReLU is {abs(gaps['ReLU']):.3f} {side} the paper's"


def agreement_with_the_paper(run: ShownRun) -> str:
    gaps, metric = _gaps(run), in_words(setup_of(run).metric)
    others = gaps.drop("ReLU")
    sentence = (
        f"In {metric}, our ReLU differs from the paper's by {gaps['ReLU']:+z.3f}, and our runs of "
        f"its functions differ from its own by {others.min():+z.3f} to {others.max():+z.3f}."
    )
    if baseline_caveat(run):
        sentence += " So we disagree about the baseline far more than about the evolved functions."
    return sentence


def one_by_one(run: ShownRun) -> str:
    """Which of the paper's functions gain on ReLU, since one poor function can sink their mean."""
    metric, outcomes = setup_of(run).metric, {}
    for label in _their_labels(run):
        lead = gain(run, "original", label, "ReLU", metric)[0]
        outcomes[label] = summary.outcome(lead)
    clauses = [
        f"{listing(label for label in outcomes if outcomes[label] == outcome)} {outcome} ReLU"
        for outcome in dict.fromkeys(outcomes.values())
    ]
    return f"Taken singly, {'; '.join(clauses)}."


def _their_labels(run: ShownRun) -> list[str]:
    return [heading(method) for method in run.table("paper").method if method != "ReLU"]


def forest(estimates: Mapping[str, Estimate], metric: str, title: str) -> Axes:
    rows = [(name, *astuple(estimate)) for name, estimate in estimates.items()]
    table = pd.DataFrame(rows, columns=["method", "gain", "gain_low", "gain_high"])
    axes = panel(size=(PANEL_INCHES[0], 1.1 + 0.24 * len(table)))
    return plots.gains(table, axes, metric=metric, title=title)


def gains_over_relu(run: ShownRun) -> list[Axes]:
    labels = _their_labels(run)
    labels += [label for label in (OURS, "ReLU (tuned)", BEST) if has(run, "original", label)]
    metrics = [setup_of(run).metric]
    if run.info["task"] == "binary":
        labels.append(LINEAR)
        metrics += ["mcc"]
    return [
        forest(
            {label: gain(run, "original", label, "ReLU", metric)[0] for label in labels},
            metric,
            "Against ReLU",
        )
        for metric in metrics
    ]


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
