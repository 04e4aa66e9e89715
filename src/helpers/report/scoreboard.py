"""The claims of both studies together, for the first page and the page of rules."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from helpers.plots.intervals import draw_intervals
from helpers.plots.theme import PALETTE, PANEL_INCHES, panel
from helpers.runs import Project
from helpers.text import capitalized, listing

from . import study_a, study_b
from .judging import Claim, Factor, Verdict
from .shown import load_run
from .study_a.source import SETUPS


def claims() -> list[Claim]:
    return [*study_a.claims(), *study_b.claims()]


def origin() -> str:
    """Which runs the book shows."""
    runs = [load_run(name) for name in Project.find().experiments]
    own = [run.folder for run in runs if run.folder and not run.published]
    text = "This copy shows the published runs."
    if own:
        text = (
            f"This copy shows your own runs of {len(own)} of the {len(runs)} experiments, at the "
            f"{own[0].profile} profile, and the published runs of the rest. A small run often has "
            "too little evidence for a verdict."
        )
    return f"{text} {lacking()}".strip()


def lacking() -> str:
    """The runs on the paper's data that might settle an open claim, and are missing."""
    evidence, experiments = map(study_a.evidence_of, SETUPS), Project.find().experiments
    runs = (run for data in evidence for run in (data.main, data.swept, data.replica))
    absent = {run.experiment for run in runs if not run}
    titles = [f'"{entry.title}"' for name, entry in experiments.items() if name in absent]
    return f"Some claims await runs that have not been made: {listing(titles)}." * bool(titles)


def factors(judged: Sequence[Claim]) -> pd.DataFrame:
    users: dict[Factor, dict[str, None]] = {}
    for claim in judged:
        for factor in (factor for part in claim.parts for factor in part.factors):
            users.setdefault(factor, {})[claim.id] = None
    rows = [
        (", ".join(ids), capitalized(f.title), "; ".join(f.values.values()), f.why)
        for f, ids in users.items()
    ]
    return pd.DataFrame(rows, columns=["Claims", "Setting", "Values", "Why"])


def gains_claimed_and_found(judged: Sequence[Claim]) -> list[Axes]:
    """Each evolved function's gain over ReLU, in the paper and in our reference cell."""
    subjects, rows, reported = {known.claim: known.subject for known in SETUPS.values()}, [], []
    for claim in (claim for claim in judged if claim.id in subjects):
        for number, part in enumerate(claim.deciding, 1):
            if cell := part.at_reference:
                name = "our own" if part.reported is None else f"their no. {number}"
                label = f"{subjects[claim.id].capitalize()}: {name}"
                is_weak = part.outcome(part.reference or ()) == Verdict.UNDECIDED
                rows.append((label, cell.estimate * 100, PALETTE["grey" if is_weak else "blue"]))
                reported += [] if part.reported is None else [(100 * part.reported, len(rows) - 1)]
    if not rows:
        return []
    size = (PANEL_INCHES[0], max(PANEL_INCHES[1], 1.2 + 0.2 * len(rows)))
    axes = panel("Gain over ReLU (points)", title="Evolved functions", size=size)
    draw_intervals(axes, rows, [0, *(gain for gain, _ in reported)], "+z.1f")
    axes.axvline(0, color=PALETTE["black"], linewidth=0.8)
    axes.plot([], [], "o-", color=PALETTE["blue"], markersize=5, label="As we find")
    gains, places = np.reshape(reported, (-1, 2)).T
    axes.plot(gains, places, "D", color=PALETTE["black"], mfc="none", ms=5, label="As reported")
    axes.legend()
    return [axes]
