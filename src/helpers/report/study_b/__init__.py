"""The figures, tables and claims of the chapters on randomized optimization."""

from typing import Any

from helpers.report.claims import judge_all

from . import discrete_claims, network_claims


def claims(*ids: str) -> list[Any]:
    """Judge claims B1 to B8, or those named."""
    return [*network_claims.claims(*ids), *judge_all(discrete_claims.CLAIMS, *ids)]
