"""A claim has parts, and a part has a cell for each way to fill in what its source left open."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from typing import Any, Literal

from helpers.statistics import Estimate

from .factors import Factor, settings_of
from .ranges import Range
from .verdict import Verdict

Setting = tuple[Any, ...]  # a value for each of a part's factors, in their order


@dataclass(frozen=True)
class Cell:
    """What we measured under one setting.

    Attributes:
        obstacle: Why it gives no verdict at all, such as a search that fails its checks.
        caveat: Why it may confirm the claim but not reject it, such as too small a search.
    """

    estimate: Estimate = field(default_factory=lambda: Estimate(math.nan))
    obstacle: str = ""
    caveat: str = ""


NOT_RUN = Cell(obstacle="not run")


@dataclass(frozen=True)
class Part:
    """One measurable thing that a claim says.

    Attributes:
        says: A plain clause that can follow "we confirm that", with no abbreviation.
        measure: What the estimates are, with their unit and what was sampled.
        allowed: The values of the measure at which the part is true.
        reported: The source's own value, if it gives one.
        measured: The cells that were run. Any other that the factors allow counts as not run.
        reference: The setting whose baseline is nearest to the source's, if one can be told.
        decides: False for a doubtful reading, which is shown but decides nothing.
    """

    says: str
    measure: str
    allowed: Range
    factors: tuple[Factor, ...]
    measured: Mapping[Setting, Cell]
    reported: float | None = None
    reference: Setting | None = None
    decides: bool = True
    digits: str = "z.3g"
    logarithmic: bool = False

    @cached_property
    def cells(self) -> dict[Setting, Cell]:
        return {s: self.measured.get(s, NOT_RUN) for s in settings_of(self.factors)}

    @property
    def at_reference(self) -> Cell | None:
        """The reference cell, if it was measured and can give a verdict."""
        cell = self.measured.get(self.reference or ())
        return cell if cell and not cell.obstacle else None

    def outcome(self, setting: Setting) -> Verdict:
        cell = self.cells[setting]
        found = Verdict.UNDECIDED if cell.obstacle else self.allowed.judge(cell.estimate)
        return Verdict.UNDECIDED if found == Verdict.FAILS and cell.caveat else found

    def where(self, outcome: Verdict) -> list[Setting]:
        return [setting for setting in self.cells if self.outcome(setting) == outcome]

    @cached_property
    def verdict(self) -> Verdict:
        held, failed = self.where(Verdict.HOLDS), self.where(Verdict.FAILS)
        if held and failed:
            return Verdict.DEPENDS
        if len(failed) == len(self.cells):
            return Verdict.FAILS
        decisive = [self.reference] if self.reference in self.cells else list(self.cells)
        return Verdict.HOLDS if set(decisive) <= set(held) else Verdict.UNDECIDED

    @property
    def turns_on(self) -> list[Factor]:
        """The factors that tell the closest pairs of a holding and a failing cell apart."""
        pairs = product(self.where(Verdict.HOLDS), self.where(Verdict.FAILS))
        differences = [
            [
                factor
                for factor, *values in zip(self.factors, *pair, strict=True)
                if len({*values}) > 1
            ]
            for pair in pairs
        ]
        fewest = min(map(len, differences), default=0)
        named = {factor for some in differences if len(some) == fewest for factor in some}
        return [factor for factor in self.factors if factor in named]

    def in_words(self, setting: Setting) -> str:
        words = (factor.values[value] for factor, value in zip(self.factors, setting, strict=True))
        return ", ".join(words) or "the only one"


_PRECEDENCE = {
    "all": [Verdict.FAILS, Verdict.DEPENDS, Verdict.UNDECIDED, Verdict.HOLDS],
    "any": [Verdict.HOLDS, Verdict.DEPENDS, Verdict.UNDECIDED, Verdict.FAILS],
}


@dataclass(frozen=True)
class Claim:
    """What a source says, and our evidence. All of its text is shown literally.

    Attributes:
        statement: The claim in plain words, with no abbreviation.
        source: What the source reports, and where.
        rule: How the parts are measured, beyond the rules that all claims share.
        needs: "any" for a claim that something exists, which one part is enough to show.
        finding: One plain sentence on what we found, if the parts' own clauses make a poor one.
    """

    id: str
    statement: str
    source: str
    rule: str
    parts: tuple[Part, ...]
    needs: Literal["all", "any"] = "all"
    finding: str = ""

    @property
    def deciding(self) -> list[Part]:
        return [part for part in self.parts if part.decides]

    @property
    def verdict(self) -> Verdict:
        found = {part.verdict for part in self.deciding}
        return next((v for v in _PRECEDENCE[self.needs] if v in found), Verdict.UNDECIDED)

    @property
    def turns_on(self) -> list[Factor]:
        return list(dict.fromkeys(factor for part in self.deciding for factor in part.turns_on))
