"""The three data sets side by side."""

import pandas as pd
from matplotlib.axes import Axes

from helpers.activations.vocabulary import heading
from helpers.report.shown import ShownRun
from helpers.text import listing

from . import controls, generations, scores, winners
from .evidence import evidence_of
from .reported import setting_in_words
from .search_claims import full_with_full
from .source import SETUPS, run_of


def searched() -> dict[str, ShownRun]:
    """The runs that have searches, by their data set's title."""
    runs = {known.title: run_of(name) for name, known in SETUPS.items()}
    return {title: run for title, run in runs.items() if scores.has(run, scores.OURS)}


def coverage() -> str:
    missing = [e.title for name, e in SETUPS.items() if not run_of(name)]
    local = [e.title for n, e in SETUPS.items() if run_of(n) and not run_of(n).published]
    sentences = [f"There is no run on {listing(missing, 'or')}."] if missing else []
    if local:
        sentences.append(f"The results on {listing(local)} come from your own runs.")
    return " ".join(sentences) or "All results here come from the published runs."


def ladder() -> list[Axes]:
    """For each data set, the winners' gain over ever stronger rivals."""
    panels = []
    for name, known in SETUPS.items():
        run = run_of(name)
        rungs = [
            ("ReLU", scores.OURS, "ReLU"),
            ("Best standard", scores.OURS, scores.BEST),
            ("Random search", controls.evolution_label(run), "Random search"),
        ]
        estimates = {
            rung: scores.gain(run, ours, rival, "mcc")[0]
            for rung, ours, rival in rungs
            if scores.has(run, ours, rival)
        }
        if estimates:
            panels.append(scores.forest(estimates, "mcc", known.title))
    return panels


def shapes() -> pd.DataFrame:
    columns = {title: winners.described(run) for title, run in searched().items()}
    table = pd.DataFrame(
        {
            title: [f"{found[shape].sum()} of {len(found)}" for shape in winners.SHAPES]
            for title, found in columns.items()
        }
    )
    return table.set_index(pd.Index(map(heading, winners.SHAPES.values()), name="Shape"))


def initializers() -> pd.DataFrame:
    counts = {
        title: winners.described(run).initializer.value_counts()
        for title, run in searched().items()
    }
    table = pd.DataFrame(counts).fillna(0).astype(int)
    return table.rename(index=heading).rename_axis("Initializer")


def final_shares() -> str:
    """A sentence on where leaf-biased crossover ended in each search."""
    clauses = []
    for title, run in searched().items():
        shares = run.table("shares", "original").query("arm == 'evolution'")
        last = shares.query("allele == 'leaf_biased' and generation == generation.max()")
        clauses.append(f"{listing(f'{x:.0%}' for x in sorted(last.share))} on {title}")
    return f"It ends at {'; '.join(clauses)}."


def rank_checks() -> pd.DataFrame:
    """The yardstick of claim A7 in each cell, and the size of the check."""
    rows = [
        (
            SETUPS[data.dataset].title,
            setting_in_words(data, setting),
            len(trees),
            data.swept.parameters["search_rows"] or "all",
            full_with_full(trees),
        )
        for data in map(evidence_of, ("nsl_kdd", "cifar10"))
        for setting, trees in data.ranks.items()
    ]
    table = pd.DataFrame(rows, columns=["Data", "Setting", "Trees", "Rows", "Full with full"])
    table.attrs["formats"] = {"Full with full": ".2f"}
    return table


def leaf_biased() -> list[Axes]:
    return [generations.leaf_biased(run, "evolution", title) for title, run in searched().items()]
