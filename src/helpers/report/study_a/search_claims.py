"""Claims A4 to A7: what the paper observes about its searches."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import astuple, replace
from itertools import combinations

import numpy as np
import pandas as pd

from helpers.activations.vocabulary import INITIALIZERS, in_words
from helpers.report.judging import Cell, Claim, Part, Verdict, above, factors_of
from helpers.statistics import (
    Estimate,
    bootstrap_interval,
    difference_interval,
    jackknife_interval,
    proportion_interval,
    spearman,
)
from helpers.text import listing

from .evidence import Evidence, Searches
from .generations import OPERATOR_GENES
from .source import EPOCHS, SETUPS

Runs = Mapping[str, Evidence]

SAME_RANKS, FEWEST_RANKED = 0.8, 20
BARELY = 1.2  # times a bar, for the lower end of an interval


def _share_part(
    claim: str, data: Evidence, says: str, has: Callable[[pd.DataFrame], pd.Series], least: float
) -> Part:
    def share(searches: Searches) -> Cell:
        found = has(searches.each)
        return Cell(proportion_interval(found.sum(), len(found)))

    factors, cells = factors_of(claim, *data.search_factors), data.by_search(share)
    return Part(
        says, "Share of searches", above(least), factors, cells, None, data.reference, digits=".0%"
    )


def _by_data_set(
    claim: Claim, clause: str, datasets: Iterable[str], details: Mapping[str, str] = {}
) -> Claim:
    """Word a claim whose parts say the same of each data set, without saying it each time."""
    places: dict[Verdict, list[str]] = {}
    for part, name in zip(claim.parts, datasets, strict=True):
        places.setdefault(part.verdict, []).append(SETUPS[name].subject + details.get(name, ""))
    if claim.verdict != Verdict.UNDECIDED or not any(part.measured for part in claim.parts):
        return claim
    open_ones = listing(places[Verdict.UNDECIDED], "or")
    held = f"; we confirm it on {listing(places[Verdict.HOLDS])}" if Verdict.HOLDS in places else ""
    return replace(claim, finding=f"Our runs cannot tell whether {clause} on {open_ones}{held}.")


def shapes(runs: Runs) -> Claim:
    def is_v_like(winners: pd.DataFrame) -> pd.Series:
        return ~winners.monotonic & winners.non_negative & ~winners.hard_zero

    credit, traffic, photographs = (runs[name] for name in SETUPS)
    tests: list[tuple[Evidence, str, Callable[[pd.DataFrame], pd.Series], float]] = [
        (credit, "most winners on credit data slope only one way", lambda w: w.monotonic, 0.5),
        (traffic, "some on network traffic rise and fall", lambda w: ~w.monotonic, 0),
        (traffic, "some on network traffic have a flat zero", lambda w: w.hard_zero, 0),
        (photographs, "most on photographs rise and fall but are never negative", is_v_like, 0.5),
    ]
    claim = Claim(
        "A4",
        "The winning functions have certain shapes. (We ask whether another search's do.)",
        "All three winners on German Credit are monotonic. On NSL-KDD one is not, and two have a "
        "hard zero. On CIFAR-10 all three are non-monotonic and non-negative, with no hard zero.",
        "The paper describes one search on each data set, and we ask whether another would end "
        "alike. Each search counts once, by its winner, and a share has an exact binomial "
        "interval. What was said of all three winners must be true of most searches, and what was "
        "said of some must occur. Searches outside the reference cell confirm nothing.",
        tuple(_share_part("A4", *test) for test in tests),
    )
    counts = []
    for data, says, has, _ in tests:
        if sound := [own.each for own in data.searches.values() if not own.obstacle]:
            found = has(pd.concat(sound))
            pooled = f" (over {len(sound)} settings)" * (len(sound) > 1)
            counts.append(f"{found.sum()} of {len(found)} {says.partition(' ')[2]}{pooled}")
    finding = f"Our searches are too few or too small for a verdict: {listing(counts)}."
    return replace(claim, finding=finding * (claim.verdict == Verdict.UNDECIDED and bool(counts)))


def initializers(runs: Runs) -> Claim:
    def chance(name: str) -> float:
        return len(SETUPS[name].initializers) / len(INITIALIZERS)

    def part(name: str) -> Part:
        used = SETUPS[name].initializers
        says = f"searches on {SETUPS[name].subject} favour the paper's choice"
        return _share_part("A5", runs[name], says, lambda w: w.initializer.isin(used), chance(name))

    claim = Claim(
        "A5",
        "The winners on a data set share a way of drawing a network's first weights. (We ask "
        "whether another search picks it too.)",
        "; ".join(
            f"{listing(map(in_words, known.initializers), 'or')} on {known.title}"
            for known in SETUPS.values()
        )
        + ".",
        "The paper's initializer must win more searches than it would by chance, which is one in "
        "eleven for each that the paper names.",
        tuple(map(part, SETUPS)),
    )
    shares = {}
    for name, own in zip(SETUPS, claim.parts, strict=True):
        if cell := own.at_reference:
            count = len(runs[name].searches[own.reference or ()].each)
            barely = ", just enough" * (1 < cell.estimate.low / chance(name) < BARELY)
            shares[name] = f" ({round(cell.estimate.value * count)} of {count} searches{barely})"
    return _by_data_set(claim, "searches favour the paper's choice", SETUPS, shares)


def _operator_shares(searches: Searches) -> pd.DataFrame:
    shares = searches.shares[searches.shares.gene.isin(OPERATOR_GENES)]
    return shares.pivot(index="search", columns="allele", values="share")


def excess_distance(shares: pd.DataFrame) -> float:
    """How much more two searches differ if their data sets, named in the index, do.

    A distance is the share of the population that would have to change, averaged over the genes.
    """
    values, names = shares.to_numpy(), shares.index
    distances: dict[bool, list[float]] = {True: [], False: []}
    for i, j in combinations(range(len(values)), 2):
        distance = np.abs(values[i] - values[j]).sum() / 2 / len(OPERATOR_GENES)
        distances[bool(names[i] == names[j])].append(distance)
    return float(np.mean(distances[False]) - np.mean(distances[True] or [np.nan]))


def operators(runs: Runs) -> Claim:
    # Each German Credit cell meets the largest searches on the other two.
    large = {
        name: max(runs[name].searches.values(), key=lambda searches: searches.size)
        for name in ("nsl_kdd", "cifar10")
        if runs[name].searches
    }

    def compared(estimate: Callable[[dict[str, pd.DataFrame]], Estimate], *others: str) -> dict:
        def cell(credit: Searches) -> Cell:
            if not set(others) <= set(large):
                return Cell(obstacle="the other data sets were not searched")
            rivals = [large[name] for name in others]
            shares = {name: _operator_shares(large[name]) for name in others}
            found = estimate({"german_credit": _operator_shares(credit), **shares})
            return Cell(found, max(s.obstacle for s in rivals), max(s.caveat for s in rivals))

        return runs["german_credit"].by_search(cell)

    def of_example(shares: dict[str, pd.DataFrame]) -> Estimate:
        found = difference_interval(*(table.leaf_biased for table in shares.values()))
        return Estimate(*np.clip(astuple(found), -1, 1))  # no two shares differ by more

    def of_all(shares: dict[str, pd.DataFrame]) -> Estimate:
        return jackknife_interval(pd.concat(shares).droplevel(1), excess_distance)

    example = Part(
        "one way of crossing formulas, the paper's example, survives better on credit data",
        "Difference in the final share of leaf-biased crossover",
        above(0),
        factors_of("A6"),
        compared(of_example, "nsl_kdd"),
        reported=0.4,
        reference=runs["german_credit"].reference,
        digits="+z.0%",
    )
    overall = replace(
        example,
        says="two data sets differ more than two searches on one",
        measure="Excess distance between the operators' final shares",
        measured=compared(of_all, "nsl_kdd", "cifar10"),
        reported=None,
    )
    return Claim(
        "A6",
        "The ways of breeding that survive a search differ between data sets.",
        "Leaf-biased crossover stays near 40% on German Credit, and dies out on NSL-KDD. The "
        "authors leave open whether the data is the cause.",
        "Each search counts once. The settings are those of German Credit, whose searches meet the "
        "largest that we have on the other data. Part 2 has a jackknife interval.",
        (example, overall),
        needs="any",
    )


def short_with_full(
    short: np.ndarray, full: np.ndarray, again: np.ndarray, axis: int
) -> np.ndarray:
    return (spearman(short, full, axis) + spearman(short, again, axis)) / 2


def full_with_full(trees: pd.DataFrame) -> float:
    """How well any training can be expected to agree with a full one."""
    return float(spearman(trees.full.to_numpy(), trees.again.to_numpy()))


def _rank_part(data: Evidence) -> Part:
    measured = {}
    for setting, trees in data.ranks.items():
        columns = trees.short, trees.full, trees.again
        estimate = bootstrap_interval(*columns, statistic=short_with_full, paired=True)
        small = len(trees) < FEWEST_RANKED or data.swept.parameters["epochs"] != EPOCHS
        noisy = not full_with_full(trees) > SAME_RANKS
        caveats = {
            "two full trainings agree no better": noisy,
            "on a sample of the rows": data.swept.parameters["search_rows"],
        }
        caveat = next((text for text, applies in caveats.items() if applies), "")
        measured[setting] = Cell(estimate, "too few trees or epochs" * small, caveat)
    return Part(
        f"the order stays the same on {SETUPS[data.dataset].subject}",
        f"Rank correlation between {EPOCHS // 5} and {EPOCHS} epochs",
        above(SAME_RANKS),
        factors_of("A7", *data.network_factors),
        measured,
        reference=data.reference_network,
        digits="z.2f",
    )


def ranks(runs: Runs) -> Claim:
    large = ("nsl_kdd", "cifar10")
    claim = Claim(
        "A7",
        "On the two large data sets, a short training ranks functions as a full one does.",
        "An observation with no figure, on which its shrinking schedule rests.",
        "Random trees, as in a first generation, train once briefly and twice in full, each time "
        f"from a new seed. Spearman's correlation of short with full must be above {SAME_RANKS}.",
        tuple(_rank_part(runs[name]) for name in large),
    )
    seen = [
        f"{measured.estimate.value:.2f} on {SETUPS[name].subject}, where two full trainings have "
        f"{full_with_full(runs[name].ranks[part.reference or ()]):.2f}"
        for name, part in zip(large, claim.parts, strict=True)
        if (measured := part.at_reference)
    ]
    finding = f"The two orders have a correlation of {', and of '.join(seen)}, but we cannot be "
    finding += f"sure that it exceeds our bar of {SAME_RANKS}."
    if seen and claim.verdict == Verdict.UNDECIDED:
        return replace(claim, finding=finding)
    return _by_data_set(claim, "the order stays the same", large)
