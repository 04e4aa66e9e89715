"""Verdicts as sentences, tables and boxes."""

from collections import Counter
from collections.abc import Sequence

import pandas as pd

from helpers.report.myst import Myst
from helpers.text import capitalized, counted, listing

from .claim import NOT_RUN, Claim, Part
from .verdict import Verdict

NEAREST = "with the settings nearest to the study's"
_BADGES = dict(zip(Verdict, ["success", "warning", "secondary", "danger"], strict=True))
_OUTCOMES = {Verdict.HOLDS: "yes", Verdict.FAILS: "no", Verdict.UNDECIDED: "cannot tell"}


def badge(verdict: Verdict) -> str:
    return f"{{bdg-{_BADGES[verdict]}}}`{verdict}`"


def label(claim: Claim) -> str:
    return f"claim-{claim.id.lower()}"


def tally(claims: Sequence[Claim]) -> str:
    """How many claims have each verdict."""
    counts = Counter(claim.verdict for claim in claims)
    verbs = {
        Verdict.HOLDS: ("holds", "hold"),
        Verdict.DEPENDS: ("depends on an unknown setting", "depend on an unknown setting"),
        Verdict.FAILS: ("does not hold", "do not hold"),
        Verdict.UNDECIDED: ("has too little evidence", "have too little evidence"),
    }
    clauses = [f"{counts[v]} {forms[counts[v] > 1]}" for v, forms in verbs.items() if counts[v]]
    none_fails = "" if counts[Verdict.FAILS] else " None has been shown to fail."
    return f"Of {counted(len(claims), 'claim')}, {listing(clauses)}.{none_fails}"


def turning_point(parts: Sequence[Part]) -> str:
    """The settings on which these parts depend, and whether they hold in their reference cells."""
    titles = listing(dict.fromkeys(factor.title for part in parts for factor in part.turns_on))
    nearest = all(part.reference in part.where(Verdict.HOLDS) for part in parts)
    return titles + f" (yes, {NEAREST})" * nearest


def _chain(clauses: Sequence[str], link: str) -> str:
    """Join clauses so that each is heard to start, as in `a, that b, and that c`."""
    *others, last = clauses
    return f"{f', {link.split()[-1]} '.join(others)}, {link} {last}" if others else last


def _leaning(part: Part) -> str:
    """Keep "cannot tell" from hiding that most cells reject a part."""
    failed = len(part.where(Verdict.FAILS))
    leans = part.verdict == Verdict.UNDECIDED and 2 * failed > len(part.cells)
    return f" (no under {failed} of {len(part.cells)} settings)" * leans


def _clause(verdict: Verdict, parts: Sequence[Part]) -> str:
    """What the parts with one verdict say together."""
    says = [part.says + _leaning(part) for part in parts]
    if verdict == Verdict.DEPENDS:
        by_setting: dict[str, list[str]] = {}
        for part in parts:
            by_setting.setdefault(turning_point([part]), []).append(part.says)
        turns = [f"{listing(some)} depends on {setting}" for setting, some in by_setting.items()]
        return f"whether {_chain(turns, 'and whether')}"
    if verdict == Verdict.UNDECIDED:
        unsure = f"{says[0]}, and leave {len(says) - 1} other parts open"
        return f"our runs cannot tell whether {unsure if says[2:] else _chain(says, 'or whether')}"
    if verdict == Verdict.FAILS:
        return f"under none of the settings that we try do we find that {_chain(says, 'or that')}"
    limit = f"{NEAREST}, " * any(part.where(Verdict.UNDECIDED) for part in parts)
    return f"{limit}we confirm that {_chain(says, 'and that')}"


def sentence(claim: Claim) -> str:
    """What we found, in one plain sentence: the parts that decide the verdict, then the rest."""
    if claim.finding:
        return claim.finding
    if all(cell is NOT_RUN for part in claim.deciding for cell in part.cells.values()):
        return "No run in this copy of the book tests it."
    clauses = [
        _clause(verdict, parts)
        for verdict in dict.fromkeys([claim.verdict, *Verdict])
        if (parts := [part for part in claim.deciding if part.verdict == verdict])
    ]
    return f"{capitalized('; '.join(clauses))}."


def scorecard(claims: Sequence[Claim]) -> pd.DataFrame:
    """A row for each claim: what it says, with a link to its evidence, and what we found."""
    rows = [
        (
            Myst(f"**{{ref}}`{claim.id} <{label(claim)}>`** {Myst.escape(claim.statement)}"),
            Myst(badge(claim.verdict)),
            sentence(claim),
        )
        for claim in claims
    ]
    return pd.DataFrame(rows, columns=["Claim", "Verdict", "What we found"], dtype=object)


def evidence(part: Part) -> str:
    """The estimate in the reference cell, or in the only one run, and how the cells came out."""
    made = [setting for setting, cell in part.cells.items() if cell is not NOT_RUN]
    texts, shown = [], made[0] if len(made) == 1 else part.reference
    source = "" if part.reported is None else f"; the source has {part.reported:{part.digits}}"
    if shown in made:
        place = "the only cell run" if len(made) == 1 else "the reference cell"
        where = f" in {place} ({part.in_words(shown)})" if part.factors else ""
        texts.append(f"{part.measure}: {part.cells[shown].estimate:{part.digits}}{where}{source}.")
    elif values := pd.Series([part.cells[s].estimate.value for s in made]).dropna().tolist():
        span = f"from {min(values):{part.digits}} to {max(values):{part.digits}}"
        texts.append(f"{part.measure}: {span}{source}.")
    outcomes = Counter(_outcome(part, setting) for setting in part.cells)
    if len(part.cells) > 1:
        counts = "; ".join(f"{outcome} in {n}" for outcome, n in outcomes.most_common())
        texts.append(f"True in the {len(part.cells)} cells? {capitalized(counts)}.")
    elif part.verdict == Verdict.UNDECIDED or not part.decides:
        texts.append(f"{capitalized(next(iter(outcomes)))}.")
    return " ".join(texts)


def _outcome(part: Part, setting: tuple) -> str:
    cell, outcome = part.cells[setting], part.outcome(setting)
    if cell is NOT_RUN:
        return cell.obstacle
    if cell.obstacle:
        return f"no verdict ({cell.obstacle})"
    if outcome != part.allowed.judge(cell.estimate):
        return f"no, but not counted ({cell.caveat})"
    return _OUTCOMES[outcome]


def every_cell(claim: Claim) -> pd.DataFrame:
    rows = [
        (
            f"({number})",
            part.in_words(setting) + " (reference)" * (setting == part.reference),
            format(cell.estimate, part.digits),
            _outcome(part, setting),
        )
        for number, part in enumerate(claim.parts, 1)
        for setting, cell in part.cells.items()
    ]
    return pd.DataFrame(rows, columns=["Part", "Setting", "Estimate", "True there?"])


def box(claim: Claim) -> Myst:
    """A claim with its parts, as a MyST admonition that carries the claim's label."""
    escape = Myst.escape
    parts = [
        f"{number}. {badge(part.verdict) if part.decides else '*Shown, but it decides nothing:*'} "
        f"**{escape(capitalized(part.says))}{'.' if part.decides else '?'}** "
        f"{escape(evidence(part))}"
        for number, part in enumerate(claim.parts, 1)
    ]
    needs = "One part is enough to confirm the claim. " * (claim.needs == "any")
    blocks = [
        f":::{{admonition}} Claim {claim.id}. {escape(claim.statement)}\n"
        f":class: claim\n:name: {label(claim)}",
        f"{badge(claim.verdict)} {escape(sentence(claim))}",
        f"*The source reports:* {escape(claim.source)}",
        "\n".join(parts),
        f"{{.rule}}\n*Rule:* {needs}{escape(claim.rule)}",
        ":::",
    ]
    return Myst("\n\n".join(blocks))
