"""The figures, tables and claims of the chapters on randomized optimization."""

from helpers.report.claims import Claim
from helpers.report.shown import load_run

from . import discrete_claims, network_claims


def claims(*ids: str) -> list[Claim]:
    """Judge claims B1 to B8, or those named, under both protocols."""
    stated = [*network_claims.CLAIMS, *discrete_claims.CLAIMS]
    return [
        claim.judge(load_run(claim.experiment), protocol)
        for claim in stated
        for protocol in ("original", "fair")
        if not ids or claim.id in ids
    ]
