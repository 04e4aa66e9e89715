"""The figures, tables and claims of the chapters on randomized optimization."""

from helpers.report.claims import Claim, judge_all

from . import discrete_claims, network_claims


def claims(*ids: str) -> list[Claim]:
    """Judge claims B1 to B8, or those named, under both protocols."""
    return judge_all([*network_claims.CLAIMS, *discrete_claims.CLAIMS], *ids)
