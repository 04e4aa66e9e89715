"""Time two pieces of work side by side.

A group is a module of this package with a function `rows()` that yields `Row`s.
"""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from statistics import median

Work = Callable[[], float]  # does the work, and returns how many units it did
HEADER = (
    "| Work | Per | evobook | Peer | Peer's time | Ratio | With AVX2 | Target |\n"
    + "|---" * 8
    + "|"
)


@dataclass
class Row:
    """Seconds per unit, from each repeat. A row may have no peer and no target."""

    work: str
    per: str
    ours: list[float]
    peer: str = ""
    theirs: list[float] = field(default_factory=list)
    target: float | None = None  # the least ratio
    with_avx2: Row | None = None  # the same, with both sides held to those instructions

    @property
    def ratio(self) -> float:
        return median(self.theirs) / median(self.ours)

    @property
    def missed(self) -> bool:
        return any(row.ratio < row.target for row in (self, self.with_avx2) if row and row.target)

    def __str__(self) -> str:
        ratio = f"{_rounded(self.ratio)}x" if self.theirs else ""
        held = ""
        if row := self.with_avx2:
            held = f"{_rounded(row.ratio)}x" if row.theirs else _spread(row.ours)
        target = f"{self.target:g}x{', **missed**' * self.missed}" if self.target else ""
        cells = [self.work, self.per, _spread(self.ours), self.peer, _spread(self.theirs)]
        return f"| {' | '.join([*cells, ratio, held, target])} |"


def compare(
    work: str,
    per: str,
    ours: Work,
    peer: str = "",
    theirs: Work | None = None,
    *,
    target: float | None = None,
    repeats: int = 5,
    warm_up: bool = True,
    clock: Callable[[], float] = time.perf_counter,
) -> Row:
    """Time both in turn, so that a busy spell hits both. `warm_up` first runs ours untimed."""
    if warm_up:
        ours()
    row = Row(work, per, [], peer, [], target)
    for _ in range(repeats):
        for function, times in [(ours, row.ours), (theirs, row.theirs)]:
            if function:
                start = clock()
                units = function()
                times.append((clock() - start) / units)
    return row


def _rounded(number: float) -> str:
    """Three significant digits, without an exponent."""
    return f"{float(f'{number:.3g}'):,.{max(2 - math.floor(math.log10(number)), 0)}f}"


def _spread(seconds: list[float]) -> str:
    """The median, and from the least to the most."""
    if not seconds:
        return ""
    units = [(1, "s"), (1e-3, "ms"), (1e-6, "µs"), (1e-9, "ns")]
    scale, unit = next((pair for pair in units if median(seconds) >= pair[0]), units[-1])
    middle, least, most = (_rounded(pick(seconds) / scale) for pick in (median, min, max))
    return f"{middle} {unit}" + f" ({least} to {most})" * (len(seconds) > 1)
