"""How a claim gets its verdict. book/verdicts.md gives the rules to the reader."""

from .claim import Cell, Claim, Part
from .factors import Factor, factors_of
from .ranges import Range, above, around, loosely, sampling_margin
from .verdict import Verdict

__all__ = [
    "Cell",
    "Claim",
    "Factor",
    "Part",
    "Range",
    "Verdict",
    "above",
    "around",
    "factors_of",
    "loosely",
    "sampling_margin",
]
