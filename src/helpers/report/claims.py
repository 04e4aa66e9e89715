"""A study's claim, and the verdict that a stated rule gives it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum

import pandas as pd

from helpers.report.myst import Myst
from helpers.report.shown import ShownRun, load_run
from helpers.statistics import Estimate

PROTOCOLS = {"original": "As it was run", "fair": "Fair protocol"}
MIN_SEEDS = 5
TOO_SMALL = "The run is too small for a verdict."


class Verdict(StrEnum):
    HOLDS = "holds"
    FAILS = "does not hold"
    INCONCLUSIVE = "inconclusive"

    @property
    def badge(self) -> str:
        """The verdict as a coloured label, in MyST."""
        kind = {"HOLDS": "success", "FAILS": "danger", "INCONCLUSIVE": "secondary"}[self.name]
        return f"{{bdg-{kind}}}`{self}`"


Part = tuple[Verdict, str]  # of a compound claim, with its evidence
Finding = tuple[str, list[Part]]  # our figure in brief, and the parts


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
    parts: tuple[Part, ...] = ()

    @property
    def link(self) -> str:
        """The MyST label of the evidence, which `show-claims` sets on the box."""
        return f"claim-{self.id.lower()}"


@dataclass(frozen=True)
class ClaimTest:
    """A claim before its verdict. It holds if all the parts hold that `test(protocol)` finds.

    `rule` says so in words: one text, or one for each protocol.
    """

    id: str
    statement: str
    source: str
    rule: str | Mapping[str, str]
    test: Callable[[str], Finding]

    def judge(self, protocol: str) -> Claim:
        ours, parts = self.test(protocol)
        if parts and all(evidence.endswith(TOO_SMALL) for _, evidence in parts):
            ours += " (too small a run for a verdict)"
        verdict = all_of(verdict for verdict, _ in parts)
        rule = self.rule if isinstance(self.rule, str) else self.rule[protocol]
        return Claim(self.id, self.statement, self.source, ours, verdict, rule, protocol, (*parts,))


def judge_all(tests: Iterable[ClaimTest], *ids: str) -> list[Claim]:
    """Judge the claims named, or all, under each protocol."""
    named = [test for test in tests if not ids or test.id in ids]
    return [test.judge(protocol) for test in named for protocol in PROTOCOLS]


def on_run(
    experiment: str,
    test: Callable[[ShownRun, str], Finding],
    needs: Mapping[str, Mapping[str, int]],
    obstacle: Callable[[ShownRun], str | None],
) -> Callable[[str], Finding]:
    """Apply `test` to an experiment's run, but only to one that is fit for it.

    Args:
        needs: For each protocol, the least value of each parameter that the test depends on.
        obstacle: Says why a run is of something else than the source studied, if it is.
    """

    def guarded(protocol: str) -> Finding:
        run = load_run(experiment)
        if not run.has("runs", protocol):
            return "Not run.", []
        if reason := obstacle(run):
            return reason, []
        for name, least in {"seeds": MIN_SEEDS, **needs[protocol]}.items():
            if (given := run.parameters[name]) < least:
                return f"This run is too small: it has {name} = {given:,}, and needs {least:,}.", []
        return test(run, protocol)

    return guarded


def part_if(large_enough: bool, verdict: Verdict, evidence: str) -> Part:
    """A part that shows its evidence in any case, but has a verdict only from a large run."""
    if large_enough:
        return verdict, evidence
    return Verdict.INCONCLUSIVE, f"{evidence} {TOO_SMALL}"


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
