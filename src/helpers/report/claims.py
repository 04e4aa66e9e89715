"""A study's claim, and the verdict that a stated rule gives it."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

import pandas as pd

from helpers.report.myst import Myst
from helpers.statistics import Estimate

PROTOCOLS = {"original": "As it was run", "fair": "Fair protocol"}


class Verdict(StrEnum):
    HOLDS = "holds"
    FAILS = "does not hold"
    INCONCLUSIVE = "inconclusive"

    @property
    def badge(self) -> str:
        """The verdict as a coloured label, in MyST."""
        kind = {"HOLDS": "success", "FAILS": "danger", "INCONCLUSIVE": "secondary"}[self.name]
        return f"{{bdg-{kind}}}`{self}`"


@dataclass(frozen=True)
class Claim:
    """A claim judged under one protocol. All of its text is shown literally.

    Attributes:
        source: The figure that the study gives.
        ours: Our figure, with its interval.
        rule: How the verdict follows from the run.
        parts: The verdicts of a compound claim's parts, each with its evidence.
    """

    id: str
    statement: str
    source: str
    ours: str
    verdict: Verdict
    rule: str
    protocol: str
    parts: tuple[tuple[Verdict, str], ...] = ()

    @property
    def link(self) -> str:
        """The MyST label of the evidence, which `show-claims` sets on the box."""
        return f"claim-{self.id.lower()}"


def exceeds(estimate: Estimate, threshold: float = 0) -> Verdict:
    """Holds if the whole interval is above `threshold`, and fails if none of it is."""
    return _verdict(estimate.low > threshold, estimate.high <= threshold)


def within(estimate: Estimate, low: float, high: float) -> Verdict:
    """Holds if the whole interval lies from `low` to `high`, and fails if none of it does."""
    inside = low <= estimate.low and estimate.high <= high
    return _verdict(inside, estimate.high < low or estimate.low > high)


def all_of(verdicts: Iterable[Verdict]) -> Verdict:
    """Holds if every part holds, and fails if any part does."""
    found = set(verdicts)
    return _verdict(found == {Verdict.HOLDS}, Verdict.FAILS in found)


def _verdict(holds: bool, fails: bool) -> Verdict:
    return Verdict.HOLDS if holds else Verdict.FAILS if fails else Verdict.INCONCLUSIVE


def scorecard(claims: Iterable[Claim]) -> pd.DataFrame:
    """A row for each claim, with a link to its evidence and a column for each protocol."""
    rows: dict[str, dict[str, str]] = {}
    for claim in claims:
        stated = f"{Myst.escape(claim.statement)} *Source: {Myst.escape(claim.source)}*"
        link = f"{{ref}}`{claim.id} <{claim.link}>`"
        row = rows.setdefault(claim.id, {"Claim": Myst(f"**{link}** {stated}")})
        cell = f"{claim.verdict.badge} {Myst.escape(claim.ours)}"
        held = sum(verdict == Verdict.HOLDS for verdict, _ in claim.parts)
        if 0 < held < len(claim.parts):
            cell += f" *Parts that hold: {held} of {len(claim.parts)}.*"
        row[PROTOCOLS[claim.protocol]] = Myst(cell)
    return pd.DataFrame(rows.values(), dtype=object)


def claim_box(claims: list[Claim]) -> Myst:
    """One claim under each protocol, as a MyST admonition that carries the claim's label."""
    escape, first = Myst.escape, claims[0]
    blocks = [f"*The source reports:* {escape(first.source)}"]
    for claim in claims:
        heading = f"**{PROTOCOLS[claim.protocol]}:** {claim.verdict.badge}"
        parts = [f"- {verdict.badge} {escape(evidence)}" for verdict, evidence in claim.parts]
        blocks += [heading, "\n".join(parts)] if parts else [f"{heading} {escape(claim.ours)}"]
    rules = dict.fromkeys(claim.rule for claim in claims)
    for claim, rule in zip(claims, rules, strict=False):
        scope = f" ({PROTOCOLS[claim.protocol].lower()})" if len(rules) > 1 else ""
        blocks.append(f"{{.rule}}\n*Rule{scope}:* {escape(rule)}")
    title = f"Claim {first.id}. {escape(first.statement)}"
    head = f":::{{admonition}} {title}\n:class: claim\n:name: {first.link}"
    return Myst("\n\n".join([head, *blocks, ":::"]))
