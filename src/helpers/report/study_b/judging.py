"""How a claim of the report gets its verdict: part by part, and only from a run fit to test it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from helpers.report.claims import Claim, Verdict, all_of
from helpers.report.shown import ShownRun

Part = tuple[Verdict, str]
MIN_SEEDS = 5


@dataclass(frozen=True)
class Stated:
    """A claim with its test.

    Attributes:
        test: Returns our figure in brief, and the verdict and evidence of each part.
        needs: For each protocol, the least value of each parameter that the test depends on.
        obstacle: Says why a run is of something else than the report studied, if it is.
    """

    id: str
    experiment: str
    statement: str
    source: str
    rules: Mapping[str, str]
    test: Callable[[ShownRun, str], tuple[str, list[Part]]]
    needs: Mapping[str, Mapping[str, int]]
    obstacle: Callable[[ShownRun], str | None]

    def judge(self, run: ShownRun, protocol: str) -> Claim:
        parts: list[Part] = []
        if not run.has("runs", protocol):
            ours = "Not run."
        elif reason := self.obstacle(run) or self._shortfall(run, protocol):
            ours = reason
        else:
            ours, parts = self.test(run, protocol)
        verdict = all_of(verdict for verdict, _ in parts)
        rule = self.rules[protocol]
        return Claim(self.id, self.statement, self.source, ours, verdict, rule, protocol, (*parts,))

    def _shortfall(self, run: ShownRun, protocol: str) -> str | None:
        for name, least in {"seeds": MIN_SEEDS, **self.needs[protocol]}.items():
            if (given := run.parameters[name]) < least:
                return f"This run is too small: it has {name} = {given:,}, and needs {least:,}."
        return None
