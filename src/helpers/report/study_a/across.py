"""The three data sets side by side."""

import pandas as pd
from matplotlib.axes import Axes

from helpers.activations.vocabulary import heading
from helpers.report.shown import ShownRun
from helpers.text import listing

from . import controls, generations, scores, winners
from .evidence import evidence_of
from .reported import setting_in_words
from .search_claims import full_with_full, short_with_full
from .source import SETUPS, run_of

_LEARNS_ABOVE = {"nsl_kdd": 1.5, "cifar10": 0.15}  # a constant answer's fitness is 1.23 and 0.1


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
    """The yardstick of claim A7 in each cell, and its measure among the trees that learn."""
    rows = []
    for name, least in _LEARNS_ABOVE.items():
        data = evidence_of(name)
        for setting, trees in data.ranks.items():
            live = trees[(trees.full > least) & (trees.again > least)]
            short, full, again = live[["short", "full", "again"]].to_numpy().T
            rows.append(
                {
                    "Data": SETUPS[name].title,
                    "Setting": setting_in_words(data, setting),
                    "Rows": data.swept.parameters["search_rows"] or "all",
                    "Trees": len(trees),
                    "Full with full": full_with_full(trees),
                    "Trees that learn": len(live),
                    "Their short with full": float(short_with_full(short, full, again, -1))
                    if len(live) >= controls.FEWEST_RANKED
                    else None,
                }
            )
    table = pd.DataFrame(rows)
    table.attrs["formats"] = dict.fromkeys(["Full with full", "Their short with full"], ".2f")
    return table


def leaf_biased() -> list[Axes]:
    return [generations.leaf_biased(run, "evolution", title) for title, run in searched().items()]
