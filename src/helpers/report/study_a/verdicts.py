"""Claims A1 to A7, each judged from the runs by a stated rule."""

import functools
from collections.abc import Callable

import numpy as np
import pandas as pd

from helpers.activations import paper
from helpers.activations.vocabulary import in_words
from helpers.report.claims import (
    Claim,
    ClaimTest,
    Finding,
    Verdict,
    exceeds,
    judge_all,
    part_if,
)
from helpers.report.shown import ShownRun
from helpers.statistics import (
    Estimate,
    bootstrap_interval,
    difference_interval,
    proportion_interval,
)
from helpers.text import counted, listing

from . import controls, generations, scores, winners
from .source import EPOCHS, SETUPS, run_of, search_size, setup_of

Question = Callable[[ShownRun], pd.Series]  # answered with yes or no for each search

FEWEST_MEMBERS, FEWEST_GENERATIONS, FEWEST_SEEDS, FEWEST_EPOCHS = 50, 10, 5, 10
FEWEST_SAMPLES, FEWEST_CANDIDATES = 3, 20
MOST_DIVERGED = 0.1
AGREEMENT = 0.8
SAME_RANKS, RANK_SLACK = 0.8, 0.1

SCALE_RULE = (
    f"A search of under {FEWEST_MEMBERS} members or {FEWEST_GENERATIONS} generations, or a test of "
    f"under {FEWEST_EPOCHS} epochs or {FEWEST_SEEDS} runs in all, is too small for a verdict."
)
GAIN_RULE = (
    "As it was run, both the paper's functions and our winners must gain on ReLU, on average. "
    "Under the fair protocol, our winners must gain on the standard activation chosen on "
    "development rows. A gain holds if its whole 95% interval is above zero and at most a tenth of "
    f"the runs diverged. It does not hold if none of the interval is above zero. {SCALE_RULE} "
    "The exception is a gain that holds, which counts however small the search that found it."
)
VOTE_RULE = (
    f"A part holds if at least {AGREEMENT:.0%} of three or more searches agree, and does not hold "
    f"if at most {1 - AGREEMENT:.0%} do. Every part must hold. {SCALE_RULE}"
)
RANK_RULE = (
    "Its whole 95% interval counts, on every data set whose run checked "
    f"{FEWEST_CANDIDATES} or more trees at {EPOCHS} epochs."
)
_USED = {name: listing(map(in_words, known.initializers), "or") for name, known in SETUPS.items()}


def _large_enough(run: ShownRun, protocol: str, searched: bool = True) -> bool:
    settings, size = run.info["settings"], search_size(run, protocol)
    seeds = settings["final_runs"] * size["searches"]
    tested = seeds >= FEWEST_SEEDS and settings["final_epochs"] >= FEWEST_EPOCHS
    wide = size["population"] >= FEWEST_MEMBERS and size["generations"] >= FEWEST_GENERATIONS
    enough_splits = size["searches"] >= FEWEST_SAMPLES or not run.info["test_to_train"]
    return tested and enough_splits and (wide or not searched)


def _reported(dataset: str) -> list[float]:
    """The paper's scores on a data set, with ReLU's last."""
    column = paper.REPORTED_METRICS.index(SETUPS[dataset].metric)
    return [row.means[column] for row in paper.TABLES[dataset]]


def _place_of(reported: float, gain: Estimate) -> str:
    place = "above" if reported > gain.high else "below" if reported < gain.low else "within"
    return f"The paper's mean gain, {reported:+z.3f}, lies {place} our interval."


def _beats_relu(dataset: str, protocol: str) -> Finding:
    run, known = run_of(dataset), SETUPS[dataset]
    *evolved, relu = _reported(dataset)
    if protocol == "original":
        contenders, rival = {scores.OURS: "our winners", scores.THEIRS: "its functions"}, "ReLU"
    else:
        contenders, rival = {scores.OURS: "ours"}, scores.BEST

    if not scores.has(run, protocol, *contenders, rival):
        return "no run", []
    parts, gains = [], []
    metric = known.metric if protocol == "original" else run.info["metric"][protocol]
    caveat = scores.baseline_caveat(run) if protocol == "original" else ""
    for label, short in contenders.items():
        gain = scores.gain(run, protocol, label, rival, metric)[0]
        verdict, evidence = exceeds(gain), scores.compare(run, protocol, label, rival, metric)
        if protocol == "original" and np.isfinite(gain.low):
            evidence += f" {_place_of(float(np.mean(evolved)) - relu, gain)}"
        if label == scores.THEIRS:
            evidence += f" {scores.one_by_one(run)}"
        if label == scores.THEIRS and caveat:
            evidence += f" Note that {caveat}, perhaps through a setting that we had to choose."
        diverged = scores.runs_of(run, protocol, label).diverged.mean()
        if verdict == Verdict.HOLDS and diverged > MOST_DIVERGED:
            verdict = Verdict.INCONCLUSIVE
            evidence += f" But {diverged:.0%} of their runs diverged."
        # A small search that finds a gain has found one. One that finds none proves little.
        searched = label == scores.OURS and verdict != Verdict.HOLDS
        parts.append(part_if(_large_enough(run, protocol, searched), verdict, evidence))
        gains.append(f"{short} {gain:+z.3f}" if len(contenders) > 1 else f"{gain:+z.3f}")
    against = "ReLU" if rival == "ReLU" else "the best standard"
    ours = f"{in_words(metric)} against {against}: {'; '.join(gains)}"
    return f"{ours} ({caveat})" if caveat else ours, parts


def _votes(protocol: str, questions: dict[str, tuple[str, Question]]) -> Finding:
    """For each data set, ask every search a question that it answers with yes or no."""
    parts, tallies = [], []
    for dataset, (wording, ask) in questions.items():
        run, title = run_of(dataset), SETUPS[dataset].title
        if not scores.has(run, protocol, scores.OURS):
            parts.append((Verdict.INCONCLUSIVE, f"{title}: there is no run."))
            continue
        answers = ask(run)
        yes, total = int(answers.sum()), len(answers)
        verdict = Verdict.INCONCLUSIVE
        if max(yes, total - yes) / total >= AGREEMENT:
            verdict = Verdict.HOLDS if 2 * yes > total else Verdict.FAILS
        share = proportion_interval(yes, total)
        searches = counted(total, "search", "searches")
        evidence = f"{title}: {wording} in {yes} of {searches}, or {share:.0%}."
        if scores.often_constant(run, protocol):
            evidence += " These winners often learn nothing, perhaps through our own choices."
        enough = total >= FEWEST_SAMPLES and _large_enough(run, protocol)
        parts.append(part_if(enough, verdict, evidence))
        tallies.append(f"{title} {yes} of {total}")
    return f"searches that agree: {', '.join(tallies)}" if tallies else "no run", parts


def _most_winners(protocol: str, condition: Callable[[pd.DataFrame], pd.Series]) -> Question:
    def ask(run: ShownRun) -> pd.Series:
        found = winners.described(run, protocol)
        return condition(found).groupby(found.search).mean() > 0.5

    return ask


def _shapes(protocol: str) -> Finding:
    questions = {
        "german_credit": (
            "the winners are monotonic",
            _most_winners(protocol, lambda f: f.monotonic),
        ),
        "cifar10": (
            "the winners are non-monotonic and non-negative, with no hard zero,",
            _most_winners(protocol, lambda f: ~f.monotonic & f.non_negative & ~f.hard_zero),
        ),
    }
    return _votes(protocol, questions)


def _initializers(protocol: str) -> Finding:
    def ask(run: ShownRun) -> pd.Series:
        reported = setup_of(run).initializers
        return _most_winners(protocol, lambda found: found.initializer.isin(reported))(run)

    return _votes(protocol, {n: (f"the winners use {text}", ask) for n, text in _USED.items()})


def _operators(protocol: str) -> Finding:
    def share(run: ShownRun) -> pd.Series:
        return generations.final_shares(run, protocol).leaf_biased

    questions = {
        "german_credit": (
            "leaf-biased crossover ends between 20% and 60%",
            lambda run: share(run).between(0.2, 0.6),
        ),
        "nsl_kdd": (
            f"it ends below {generations.GONE:.0%}",
            lambda run: share(run) < generations.GONE,
        ),
    }
    ours, parts = _votes(protocol, questions)
    runs = [run_of(dataset) for dataset in questions]
    if all(scores.has(run, protocol, scores.OURS) for run in runs):
        shares = [share(run) for run in runs]
        difference = difference_interval(*shares)
        evidence = (
            f"The mean shares are {shares[0].mean():.0%} and {shares[1].mean():.0%}, "
            f"a difference of {difference * 100:+.0f} points."
        )
        enough = min(map(len, shares)) >= FEWEST_SAMPLES
        enough = enough and all(_large_enough(run, protocol) for run in runs)
        parts.append(part_if(enough, exceeds(difference), evidence))
    return ours, parts


def _shortfall(full: np.ndarray, short: np.ndarray, reseeded: np.ndarray, axis: int) -> np.ndarray:
    return controls.spearman(full, short, axis) - controls.spearman(full, reseeded, axis)


def _ranks(protocol: str) -> Finding:
    parts, figures = [], []
    for dataset, known in SETUPS.items():
        run = run_of(dataset)
        if not run.has("fidelity") or run.info["settings"]["epochs"] < EPOCHS:
            continue
        trees = controls.checked(run)
        if protocol == "original":
            estimate, threshold = controls.rank_agreement(trees, "short"), SAME_RANKS
            evidence = f"the rank correlation is {estimate:.2f}"
        else:
            columns = trees.table, trees.short, trees.other_seed
            estimate = bootstrap_interval(*columns, statistic=_shortfall, paired=True)
            threshold = -RANK_SLACK
            seeds = controls.rank_agreement(trees, "other_seed").value
            evidence = f"the rank correlation, less the {seeds:.2f} between two seeds, is "
            evidence += f"{estimate:+.2f}"
        evidence = f"{known.title}: over {len(trees)} random trees {evidence}."
        parts.append(
            part_if(len(trees) >= FEWEST_CANDIDATES, exceeds(estimate, threshold), evidence)
        )
        figures.append(f"{known.title} {estimate:.2f}")
    if not figures:
        return f"no run at {EPOCHS} epochs", []
    less = "" if protocol == "original" else " less that between seeds"
    return f"rank correlation{less}: {', '.join(figures)}", parts


def _gain_claim(dataset: str) -> ClaimTest:
    known, (*evolved, relu) = SETUPS[dataset], _reported(dataset)
    return ClaimTest(
        known.claim,
        f"On {known.title}, evolved functions beat ReLU.",
        f"{in_words(known.metric)} {min(evolved):.3f} to {max(evolved):.3f} against {relu:.3f}",
        GAIN_RULE,
        functools.partial(_beats_relu, dataset),
    )


CLAIMS = [
    *map(_gain_claim, SETUPS),
    ClaimTest(
        "A4",
        "Winners are monotonic on German Credit; on CIFAR-10 they are non-monotonic and "
        "non-negative, with no hard zero.",
        "all three winners on each",
        f"A search agrees if most of its winners have the shape. {VOTE_RULE}",
        _shapes,
    ),
    ClaimTest(
        "A5",
        "Each data set settles on its own initializers.",
        "; ".join(f"{_USED[name]} on {known.title}" for name, known in SETUPS.items()),
        f"A search agrees if most of its winners have the paper's initializer. {VOTE_RULE}",
        _initializers,
    ),
    ClaimTest(
        "A6",
        "The surviving operators differ by data set.",
        "leaf-biased crossover near 40% on German Credit, and gone on NSL-KDD",
        f"The 95% interval of the difference in shares must be above zero. {VOTE_RULE}",
        _operators,
    ),
    ClaimTest(
        "A7",
        "Candidates rank the same after 10 epochs as after 50.",
        "an observation, with no figure",
        {
            "original": f"Spearman's correlation must be above {SAME_RANKS}. {RANK_RULE}",
            "fair": "Even two full trainings disagree. So, for the same trees and fitness, the "
            f"correlation may fall short of that between two seeds by at most {RANK_SLACK}. "
            f"{RANK_RULE}",
        },
        _ranks,
    ),
]


def claims(*ids: str) -> list[Claim]:
    """Judge claims A1 to A7, or those named, under both protocols."""
    return judge_all(CLAIMS, *ids)
