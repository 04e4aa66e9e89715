"""The checks on a search: simpler searches, rank agreement, overfitting, transfer, calibration."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy import stats

from helpers import plots
from helpers.activations.summary import comparison
from helpers.activations.vocabulary import heading, in_words
from helpers.plots.theme import key, panel
from helpers.report.shown import ShownRun
from helpers.statistics import Estimate, bootstrap_interval, difference_interval
from helpers.text import counted

from . import scores
from .source import SETUPS, fitness_name

ARMS = ("Fixed operators", "Random search")
FEWEST_RANKED = 10  # a converged population may hold only a handful of distinct trees


def _development(run: ShownRun, protocol: str, label: str) -> float:
    return float(scores.runs_of(run, protocol, label).drop_duplicates("search").fitness.mean())


def _gain(run: ShownRun, arm: str) -> Estimate:
    metric = run.info["metric"]["original"]
    return scores.gain(run, "original", scores.FIRST, arm, metric, by_search=True)[0]


def arms(run: ShownRun) -> pd.DataFrame:
    """Each kind of search by its best function, on development rows and on test rows."""
    metric, labels = run.info["metric"]["original"], [scores.FIRST, *ARMS, scores.BEST]
    table = pd.DataFrame(
        {
            "Development": [_development(run, "original", label) for label in labels],
            "Test": [scores.mean(run, "original", label, metric) for label in labels],
            "Evolution's gain on test": [None, *(_gain(run, label) for label in labels[1:])],
        },
        pd.Index(labels, name="Found by"),
    )
    table.insert(2, "Change", table.Test - table.Development)
    table.attrs["formats"] = dict.fromkeys(table.columns[2:], "+z.3f")
    return table


def arms_sentence(run: ShownRun) -> str:
    metric = run.info["metric"]["original"]
    return " ".join(
        f"{comparison(subject, rival, _gain(run, arm), metric)}."
        for subject, rival, arm in (
            ("Evolution", "random search", "Random search"),
            ("Self-adaptation", "fixed operators", "Fixed operators"),
        )
    )


def overfitting_sentence(run: ShownRun, protocol: str) -> str:
    metric = run.info["metric"][protocol]
    ours, rival = scores.FIRST, scores.BEST
    development = _development(run, protocol, ours) - _development(run, protocol, rival)
    test = scores.mean(run, protocol, ours, metric) - scores.mean(run, protocol, rival, metric)
    return (
        f"Against the best standard activation, a search's best function stood at "
        f"{development:+z.3f} on the development rows that chose them both, and at {test:+z.3f} on "
        "the test rows."
    )


def shift_sentence(run: ShownRun) -> str:
    """The drop from development to test rows for a function that no search has overfitted."""
    test = scores.mean(run, "original", scores.BEST, run.info["metric"]["original"])
    return (
        f"The best standard activation has {_development(run, 'original', scores.BEST):.3f} in "
        f"{fitness_name(run, 'original')} on the development rows, and {test:.3f} on the test rows."
    )


def reranking_sentence(run: ShownRun) -> str:
    finalists = run.table("reranking").query("group == 'evolved'")
    first, sound = finalists.drop_duplicates("search"), finalists[np.isfinite(finalists.fitness)]
    failed = len(finalists) - len(sound)
    return (
        f"On fresh splits and seeds, the finalists' mean {fitness_name(run, 'fair')} went from "
        f"{sound.search_fitness.mean():.3f} to {sound.fitness.mean():.3f}"
        f"{f', leaving out {failed} that diverged' if failed else ''}. The first place changed "
        f"hands in {(~first.chosen).sum()} of {counted(len(first), 'search', 'searches')}."
    )


def spearman(first: np.ndarray, second: np.ndarray, axis: int = -1) -> np.ndarray:
    """Spearman's correlation along an axis, for the bootstrap; NaN if either is constant."""
    a, b = (stats.rankdata(x, axis=axis) - (x.shape[axis] + 1) / 2 for x in (first, second))
    return (a * b).sum(axis) / np.sqrt((a**2).sum(axis) * (b**2).sum(axis))


def checked(run: ShownRun, kind: str = "random") -> pd.DataFrame:
    """The candidates of the rank checks: random trees, or members of a last generation."""
    table = run.table("fidelity")
    return table[table.kind == kind]


def rank_agreement(candidates: pd.DataFrame, version: str) -> Estimate:
    return bootstrap_interval(
        candidates.table, candidates[version], statistic=spearman, paired=True
    )


def is_noise(run: ShownRun) -> bool:
    """Whether two seeds disagree so much that the interval of their rank correlation spans 0."""
    return run.has("fidelity") and -1 <= rank_agreement(checked(run), "other_seed").low <= 0


def _versions(run: ShownRun) -> dict[str, str]:
    short = counted(run.info["short_epochs"], "epoch")
    return {
        "short": f"{short}, not {run.info['settings']['epochs']}",
        "other_seed": "Another seed",
        "exact": "The exact formula",
    }


def rank_table(run: ShownRun) -> pd.DataFrame:
    versions = _versions(run)
    columns = {
        f"{len(rows)} {kind} trees": [rank_agreement(rows, version) for version in versions]
        for kind, rows in run.table("fidelity").groupby("kind", sort=False)
        if kind == "random" or len(rows) >= FEWEST_RANKED
    }
    return pd.DataFrame(columns, pd.Index(versions.values(), name="Trained again with"))


def rank_plots(run: ShownRun) -> list[Axes | Figure]:
    table, metric = run.table("fidelity"), run.info["metric"]["original"]
    panels = [
        plots.fitness_agreement(table, version, panel(), metric=metric, title=title)
        for version, title in _versions(run).items()
    ]
    return [key(*panels), *panels]


def transfer(run: ShownRun) -> pd.DataFrame:
    """By data set and protocol, the searches' mean scores there against ReLU's."""
    rows = []
    for dataset, runs in run.table("transfer").groupby("dataset", sort=False):
        metric = "mcc" if dataset == "german_credit" else SETUPS[dataset].metric
        relu = runs[runs.method == "ReLU"][metric].dropna()
        for protocol, moved in runs[runs.method != "ReLU"].groupby("protocol", sort=False):
            means = moved.groupby("search")[metric].mean().dropna()
            difference = difference_interval(means, relu) if len(means) and len(relu) else None
            rows.append(
                {"Tested on": f"{SETUPS[dataset].title}, {in_words(metric)}"}
                | {"Winners of": f"{protocol} protocol", "Score": means.mean(), "ReLU": relu.mean()}
                | {"Difference": difference, "Diverged": moved.diverged.mean()}
            )
    table = pd.DataFrame(rows)
    table.attrs["formats"] = {"Difference": "+z.3f", "Diverged": ".0%"}
    return table


def calibration(run: ShownRun) -> pd.DataFrame:
    table = run.table("calibration").rename(columns=heading)
    table.attrs["formats"] = {"L2": "g"}
    return table


def calibration_sentence(run: ShownRun) -> str:
    def setting(values: pd.Series | dict) -> str:
        weights = "balanced" if values["class_weights"] == "balanced" else "no"
        return f"a penalty of {values['l2']:g} and {weights} class weights"

    closest = setting(run.table("calibration").sort_values("distance").iloc[0])
    used = setting(run.info["settings"])
    ending = "which this run uses" if used == closest else f"while this run uses {used}"
    return f"ReLU comes closest to the paper's row with {closest}, {ending}."
