"""Claims A1 to A3: evolved functions beat ReLU."""

from dataclasses import replace

import pandas as pd

from helpers.activations import paper, summary
from helpers.activations.vocabulary import in_words
from helpers.report.judging import Cell, Claim, Part, Verdict, above, factors_of
from helpers.report.judging.claim import Setting
from helpers.report.judging.wording import NEAREST, turning_point
from helpers.text import listing

from .evidence import Evidence
from .source import SETUPS

MOST_DIVERGED = 0.1
NARROW = 0.2  # of a gain, for the lower end of its interval
SHORTER = "fewer epochs than the paper's"


def _ordinal(row: paper.Reported) -> str:
    return {"1": "first", "2": "second", "3": "third"}[row.method.split()[1]]


def _gain(ours: pd.DataFrame, relu: pd.DataFrame, data: Evidence, obstacle: str = "") -> Cell:
    overlap = data.table_run.info["test_to_train"]
    estimate = summary.gain(ours, relu, paper.HEADLINE[data.dataset], overlap)[0]
    if ours.diverged.mean() > MOST_DIVERGED:
        obstacle = obstacle or "it often diverges"
    is_short = "epochs" in ours and ours.epochs.max() < SETUPS[data.dataset].final_epochs
    return Cell(estimate, obstacle, SHORTER * bool(is_short) or data.baseline_caveat)


def _function_part(data: Evidence, row: paper.Reported) -> Part:
    """One of the paper's functions against ReLU."""
    metric, reading = paper.HEADLINE[data.dataset], row.method.split()[2:]
    column = paper.REPORTED_METRICS.index(metric)
    read_as = "".join(f", read with {x.strip('()')}," for x in reading)
    reference = data.reference_network
    measured = {
        cell: _gain(
            runs[runs.method == row.method], runs[runs.method == "ReLU"], data, data.too_small
        )
        for cell, runs in data.tables.items()
        if row.method in set(runs.method)
    }
    part = Part(
        f"the paper's {_ordinal(row)} function{read_as} beats ReLU",
        f"Gain in test {in_words(metric)}",
        above(0),
        factors_of(SETUPS[data.dataset].claim, *data.network_factors),
        measured,
        reported=row.means[column] - paper.TABLES[data.dataset][-1].means[column],
        reference=reference,
        digits="+z.3f",
    )
    if row.doubtful:  # it is tested in the reference cell alone
        alone: dict[Setting, Cell] = {(): measured[reference]} if reference in measured else {}
        return replace(part, factors=(), measured=alone, reference=None, decides=False)
    return part


def _winners_part(data: Evidence) -> Part:
    return Part(
        "the winners of our own searches beat ReLU",
        f"Gain in test {in_words(paper.HEADLINE[data.dataset])}, by search",
        above(0),
        factors_of(SETUPS[data.dataset].claim, *data.search_factors),
        data.by_search(lambda searches: _gain(searches.winners, searches.relu, data)),
        reference=data.reference,
        digits="+z.3f",
    )


def _open_finding(parts: list[Part]) -> str:
    pairs = [(cell.estimate.value, part.reported) for part in parts if (cell := part.at_reference)]
    if not pairs:
        return "Our runs can neither confirm a gain over ReLU nor rule one out."
    ours, theirs = (
        " to ".join(dict.fromkeys(f"{100 * pick(gains):z.1f}" for pick in (min, max)))
        for gains in zip(*pairs, strict=True)
    )
    return (
        f"The paper's functions gain {ours} points here and {theirs} in the paper, but our runs "
        "can neither confirm a gain nor rule one out."
    )


def _losses_elsewhere(parts: list[Part]) -> str:
    """A loss that cannot count against a claim is still worth a mention."""
    for part in parts:
        if losses := [cell for cell in part.cells.values() if cell.estimate.high < 0]:
            shorter = ", in shorter runs," * all(cell.caveat == SHORTER for cell in losses)
            others = f"{len(losses)} of the {len(part.cells) - 1} other settings"
            return f", {NEAREST}; we see a loss{shorter} under {others}"
    return ""


def _gain_finding(claim: Claim, rows: list[paper.Reported]) -> str:
    """Which functions beat ReLU. Where none is known to, the usual sentence would list them all."""
    *theirs, ours = claim.deciding
    if not any(part.measured for part in claim.deciding):
        return ""
    certain = zip((row for row in rows if not row.doubtful), theirs, strict=True)
    held = [_ordinal(row) for row, part in certain if part.verdict == claim.verdict]
    subjects = [f"the paper's {listing(held)} function{'s' * (len(held) > 1)}"] * bool(held)
    subjects += ["the winners of our own searches"] * (ours.verdict == claim.verdict)
    single = len(held) == 1 and ours.verdict != claim.verdict
    found = ours.at_reference
    is_narrow = found and 0 < found.estimate.low < NARROW * found.estimate.value
    joint = " and, narrowly, " if is_narrow else " and "
    beat = f"{joint.join(subjects)} beat{'s' * single} ReLU"
    decisive = [part for part in claim.deciding if part.verdict == claim.verdict]
    return {
        Verdict.HOLDS: f"We confirm that {beat}{_losses_elsewhere(decisive)}.",
        Verdict.DEPENDS: f"Whether {beat} depends on {turning_point(decisive)}.",
        Verdict.UNDECIDED: _open_finding(theirs),
        Verdict.FAILS: "Under no setting that we try does any of these functions beat ReLU.",
    }[claim.verdict]


def beats_relu(data: Evidence) -> Claim:
    known, metric = SETUPS[data.dataset], paper.HEADLINE[data.dataset]
    *rows, relu = paper.TABLES[data.dataset]
    *scores, plain = (r.means[paper.REPORTED_METRICS.index(metric)] for r in (*rows, relu))
    claim = Claim(
        known.claim,
        f"On {known.subject}, evolved activation functions beat the usual one, ReLU.",
        f"{in_words(metric)} {min(scores):.3f} to {max(scores):.3f}, against {plain:.3f} for ReLU "
        f"(Table {known.claim[1]}).",
        "Each function is compared with ReLU on the same splits, and beats it if the whole "
        "interval of its gain is above zero. The four or so intervals are not corrected for their "
        "number, which favours the claim. Where both the sweep and the run of the searches test a "
        "function in a cell, the longer trainings count.",
        (*(_function_part(data, row) for row in rows), _winners_part(data)),
        needs="any",
    )
    return replace(claim, finding=_gain_finding(claim, rows))
