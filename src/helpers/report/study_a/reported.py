"""The paper's table beside our repetition of it, and the settings under which ReLU repeats."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from helpers.activations import checks, paper, summary
from helpers.activations.vocabulary import heading, in_words
from helpers.report.judging import factors_of
from helpers.report.judging.claim import Setting
from helpers.report.shown import ShownRun
from helpers.text import counted, listing

from . import scores
from .evidence import Evidence, Searches
from .source import FINAL_RUNS, SETUPS, dataset_of, headline_metric, setup_of

SCALED = ("c*x", "c*relu(x)")
ERRATIC = 3  # times the deviation that the paper reports


def setting_in_words(data: Evidence, setting: Setting) -> str:
    factors = factors_of(SETUPS[data.dataset].claim, *data.search_factors)
    words = (f.values.get(value, str(value)) for f, value in zip(factors, setting, strict=False))
    return ", ".join(words)


def baselines(data: Evidence) -> pd.DataFrame:
    """ReLU in every cell of the sweep, under the paper's row and its margin."""
    margins = checks.baseline_margins(data.dataset)
    reported = paper.TABLES[data.dataset][-1].means[: len(margins)]
    rows = {"The paper": [*reported, None], "Its margin": [*margins, None]}
    for cell in data.swept.table("cells").to_dict("records"):
        setting = tuple((data.swept.info["settings"] | cell)[f] for f in data.network_factors)
        rows[setting_in_words(data, setting)] = [cell[m] for m in (*margins.index, "distance")]
    table = pd.DataFrame(rows, [*map(heading, margins.index), "Distance"]).T.astype(float)
    table.attrs["formats"] = {"Distance": ".2f"}
    return table.rename_axis("ReLU in")


def reference_sentence(data: Evidence) -> str:
    cell = data.reference_network
    assert cell
    distance, named = data.distances()[cell], setting_in_words(data, cell)
    found = "repeats" if distance <= 1 else "misses"
    return (
        f"The reference cell is: {named}. In its final runs ReLU {found} the paper's row, at a "
        f"distance of {distance:.2f}."
    )


def search_checks(data: Evidence) -> pd.DataFrame:
    rows = [
        (
            setting_in_words(data, setting) + " (reference)" * (setting == data.reference),
            len(searches.each),
            searches.members,
            *searches.checked,
            not searches.checked.faults,
        )
        for setting, searches in sorted(data.searches.items())
    ]
    columns = ["Setting", "Searches", "Size", "Agreement", "Constant", "Passes"]
    table = pd.DataFrame(rows, columns=columns)
    table.attrs["formats"] = {"Agreement": "z.2f", "Constant": ".0%"}
    return table


def checks_sentence(data: Evidence, run: ShownRun) -> str:
    """Whether one run's searches pass their checks."""
    own = data.searches_in(run)
    if not own:
        return ""
    [(setting, searches)] = own
    place = "in" if setting == data.reference else "outside"
    outcome = "Taken together, they pass both checks"
    alone = "" if "search" in run.table("fidelity") else " in the first search"
    if searches.checked.faults:
        outcome = (
            f"Such a search gives no verdict on the paper, as {listing(searches.checked.faults)}"
        )
    return (
        f"These searches ran {place} the reference cell ({setting_in_words(data, setting)}). "
        f"{outcome}: two seeds agree at {searches.checked.agreement:z.2f}{alone}, and "
        f"{searches.checked.constant_share:.0%} of the winners' final runs answer a constant."
    ) + _singly(data, searches)


def _singly(data: Evidence, searches: Searches) -> str:
    if searches.checked.faults or not searches.unsound:
        return ""
    metric = paper.HEADLINE[data.dataset]
    ours, relu = (
        runs.groupby("search")[metric].mean() for runs in (searches.winners, searches.relu)
    )
    return (
        f" Taken singly, {counted(len(searches.unsound), 'search', 'searches')} would fail one "
        f"(no. {listing(map(str, searches.unsound))}), so these searches cannot reject a claim. "
        f"Search by search, the winners' gain in {in_words(metric)} over ReLU is "
        f"{listing(f'{gain:+z.3f}' for gain in ours - relu)}."
    )


def size_sentence(run: ShownRun) -> str:
    known, settings = setup_of(run), run.info["settings"]
    patience = settings.get("patience")
    early = f", or until {patience} in a row brought no better checkpoint" if patience else ""
    kind = "split" if run.info["test_to_train"] else "development split"
    return (
        f"We train each function from {counted(settings['final_runs'], 'seed')} on each of "
        f"{counted(settings['searches'], kind)}, on {run.info['rows']['final']:,} rows for "
        f"{settings['final_epochs']} epochs{early}. The paper has {FINAL_RUNS} runs, "
        f"{known.final_rows:,} rows and {known.final_epochs} epochs."
    )


def _their_labels(run: ShownRun) -> list[str]:
    return [heading(row.method) for row in paper.TABLES[dataset_of(run)][:-1]]


def beside_ours(run: ShownRun) -> pd.DataFrame:
    """The paper's table with our repetition under each row, then the controls and the floors."""
    metric, reported = headline_metric(run), paper.TABLES[dataset_of(run)]
    metrics = [*paper.REPORTED_METRICS[: len(reported[0].means)], "mcc"]
    spread = f"SD of {in_words(metric)}"

    def ours(label: str) -> dict[str, object]:
        runs = scores.runs_of(run, label)
        splits = runs.search if run.info["test_to_train"] else np.zeros(len(runs))
        means = {heading(name): scores.mean(run, label, name) for name in metrics}
        deviation = np.sqrt(runs[metric].groupby(splits).var().mean())
        return {"Function": label, "From": "us", **means, spread: deviation}

    # A row of the paper that has two readings is named "paper 2 (x)" and "paper 2 (|x|)".
    readings: dict[str, list[paper.Reported]] = {}
    for row in reported:
        readings.setdefault(row.method.partition(" (")[0], []).append(row)
    rows: list[dict[str, object]] = []
    for (name, same), deviation in zip(readings.items(), setup_of(run).deviations, strict=True):
        means = dict(zip(map(heading, metrics), same[0].means, strict=False))
        rows.append({"Function": heading(name), "From": "the paper", **means, spread: deviation})
        rows += [ours(heading(row.method)) for row in same]
    others = (*SCALED, scores.LINEAR, scores.CONSTANT)
    rows += [ours(label) for label in others if scores.has(run, label)]
    return pd.DataFrame(rows, columns=["Function", "From", *map(heading, metrics), spread])


def _in_both(run: ShownRun, column: str) -> pd.DataFrame:
    """A column of `beside_ours`, for the functions that have the paper's figure and ours."""
    table = beside_ours(run).pivot(index="Function", columns="From", values=column)
    return table[["the paper", "us"]].dropna()


def baseline_sentence(run: ShownRun) -> str:
    """How much of a gain is owed to a ReLU that differs from the paper's."""
    metric = headline_metric(run)
    means = _in_both(run, heading(metric))
    theirs, ours = means.loc["ReLU"]
    if ours >= theirs or run.info["test_to_train"]:  # other test rows would explain any gap
        return ""
    higher = [label.lower() for label in means.index[means["us"] > theirs]]
    return (
        f"Our ReLU is {theirs - ours:.3f} below the paper's in {in_words(metric)}, and a weaker "
        f"baseline adds to each gain. Our score exceeds the paper's own ReLU with "
        f"{listing(higher) if higher else 'none of these functions'}."
    )


def erratic_sentence(run: ShownRun) -> str:
    """The functions whose runs differ far more here than in the paper."""
    deviations = _in_both(run, f"SD of {in_words(headline_metric(run))}")
    erratic = deviations.index[deviations["us"] > ERRATIC * deviations["the paper"]]
    stop = ", such as our early stop" * bool(run.info["settings"].get("patience"))
    return bool(len(erratic)) * (
        f"With {listing(name.replace('Paper', 'paper') for name in erratic)}, our runs vary over "
        f"{ERRATIC} times as much as the paper's. The cause may lie in our training{stop}, so a "
        "low mean there says little about the paper."
    )


def gains_over_relu(run: ShownRun) -> list[Axes]:
    binary = run.info["task"] == "binary"
    labels = [*_their_labels(run), *SCALED, *[scores.LINEAR] * binary]
    labels = [label for label in labels if scores.has(run, label)]
    return [
        scores.forest(
            {label: scores.gain(run, label, "ReLU", metric)[0] for label in labels},
            metric,
            "Against ReLU",
        )
        for metric in [headline_metric(run), *["mcc"] * binary]
    ]


def shift_sentence(run: ShownRun) -> str:
    """How the paper's functions move recall, precision and MCC, split by split."""
    means = run.table("finals", "original").groupby(["method", "search"]).mean(numeric_only=True)
    theirs = [row.method for row in paper.TABLES[dataset_of(run)][:-1]]
    change = means.loc[theirs].groupby("search").mean() - means.loc["ReLU"]
    return (
        f"In our runs they change recall by {change.recall.mean():+z.3f} and precision by "
        f"{change.precision.mean():+z.3f} on average, and raise MCC on {(change.mcc > 0).sum()} of "
        f"{counted(len(change), 'split')}."
    )


def scaled_controls(run: ShownRun) -> pd.DataFrame:
    """What the tuning chose most often for each control, and how the paper's functions compare."""
    metric, tuning = headline_metric(run), run.table("tuning")
    certain = [row for row in paper.TABLES[dataset_of(run)][:-1] if not row.doubtful]
    columns = {}
    for control, tried in tuning.groupby("method", sort=False):
        usual = tried.query("chosen").value_counts(["scale", "learning_rate", "initializer"])
        scale, rate, initializer = usual.index[0]
        columns[control] = {
            "Slope c": _placed(scale, tried.scale),
            "Learning rate": _placed(rate, tried.learning_rate),
            "Initializer": in_words(initializer),
        } | {
            f"Gain of {row.method}": format(
                scores.gain(run, heading(row.method), control, metric)[0], "+z.3f"
            )
            for row in certain
        }
    return pd.DataFrame(columns).rename_axis("Control")


def _placed(value: float, tried: pd.Series) -> str:
    ends = {tried.min(): " (the least tried)", tried.max(): " (the most tried)"}
    return f"{value:g}{ends.get(value, '')}"


def shape_or_scale(run: ShownRun) -> str:
    """Which of the paper's functions beat both controls, and so owe something to their shape."""
    metric = headline_metric(run)
    labels = [heading(r.method) for r in paper.TABLES[dataset_of(run)][:-1] if not r.doubtful]
    splits = scores.runs_of(run, SCALED[0]).search.nunique()
    fewer = splits < run.info["settings"]["searches"]
    sentences = [f"They are tested, and compared, on the first {counted(splits, 'split')}."] * fewer
    for control in SCALED:
        outcomes: dict[str, list[str]] = {}
        for label in labels:
            lead = scores.gain(run, label, control, metric)[0]
            outcomes.setdefault(summary.outcome(lead), []).append(label.lower())
        clauses = [f"{listing(names)} {outcome} {control}" for outcome, names in outcomes.items()]
        sentences.append(f"{heading('; '.join(clauses))}.")
    return " ".join(sentences)
