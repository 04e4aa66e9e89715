"""Claims, and the sentences, tables and drawings that only the book's chapters need."""

from helpers.plots.theme import key, panel
from helpers.statistics import Estimate

from .claims import Claim, Verdict, scorecard
from .myst import Myst
from .shown import ShownRun, load_run

__all__ = [
    "Claim",
    "Estimate",
    "Myst",
    "ShownRun",
    "Verdict",
    "key",
    "load_run",
    "panel",
    "scorecard",
]
