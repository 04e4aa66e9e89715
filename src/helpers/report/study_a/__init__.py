"""Figures, tables, sentences and claims of the study of evolved activation functions."""

from functools import partial

from helpers.report.judging import Claim

from .evidence import evidence_of
from .gain_claims import beats_relu
from .search_claims import Runs, initializers, operators, ranks, shapes
from .source import SETUPS

__all__ = ["claims", "evidence_of"]


def claims(*ids: str, runs: Runs | None = None) -> list[Claim]:
    """Claims A1 to A7, or those named, on the runs that the book shows or on `runs`."""
    found = runs or {name: evidence_of(name) for name in SETUPS}
    builders = {known.claim: partial(beats_relu, found[name]) for name, known in SETUPS.items()}
    remarks = {"A4": shapes, "A5": initializers, "A6": operators, "A7": ranks}
    builders |= {name: partial(remark, found) for name, remark in remarks.items()}
    return [build() for name, build in builders.items() if name in ids or not ids]
