"""Claims, and the sentences, tables and drawings that only the book's chapters need."""

from helpers.plots.theme import key, panel
from helpers.statistics import Estimate

from .myst import Myst
from .shown import ShownRun, load_run

__all__ = ["Estimate", "Myst", "ShownRun", "key", "load_run", "panel"]
