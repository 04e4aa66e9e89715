"""The figures, tables and claims of the chapters on randomized optimization."""

from helpers.report.judging import Claim

from . import discrete_claims, network_claims


def claims(*ids: str) -> list[Claim]:
    """Judge claims B1 to B9, or those named."""
    return [*network_claims.claims(*ids), *discrete_claims.claims(*ids)]
