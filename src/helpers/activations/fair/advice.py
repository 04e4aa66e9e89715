"""What a fair run says: its recommendation in a sentence, and the tables behind that."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from helpers.activations import winner
from helpers.activations.entrants import candidate_of
from helpers.activations.fair import contest
from helpers.activations.fair.contest import CONSTANT, DEFAULT_RELU, LINEAR, TREES, Entrant
from helpers.activations.fair.race import Arm
from helpers.activations.study import Study
from helpers.activations.summary import BEST_STANDARD, digits_for, error_of, outcome
from helpers.activations.training.trials import Candidate
from helpers.activations.vocabulary import in_words
from helpers.statistics import Estimate
from helpers.text import counted, listing

_SETTINGS = ["formula", "initializer", "learning_rate", "l2", "learned_scales"]
_UNSTEADY = 3  # times the median error
_GAIN = ["gain", "gain_low", "gain_high"]


@dataclass
class Advice:
    """The outcome of a fair run. With several searches, the recommendation is the first one's.

    Attributes:
        tables: Those of the run folder, by name.
        files: The source of `winner.py`, and of its forms for PyTorch and JAX, by name.
    """

    answer: str
    summary: pd.DataFrame
    tables: dict[str, pd.DataFrame]
    files: dict[str, str]


def advise(study: Study, arms: Sequence[Arm], standard: Mapping[str, str]) -> Advice:
    """Recommend, then test. `arms` are those of `arms_of` for each repeat, and have finished."""
    by_search = {n: [arm for arm in arms if arm.search == n] for n in study.repeats}
    chosen, deciding = zip(
        *(contest.recommend(study, own) for own in by_search.values()), strict=True
    )
    entrants = [entrant for arm in arms for entrant in contest.entrants_of(arm)]
    entrants += [entrant for n in study.repeats for entrant in contest.for_scale(study, n)]
    entrants.sort(key=lambda entrant: entrant.group == "floor")
    runs = contest.test_runs(study, entrants)
    recommended = {(entrant.search, entrant.method) for entrant in chosen}
    runs["recommended"] = [
        pair in recommended for pair in zip(runs.search, runs.method, strict=True)
    ]
    finals = runs.query("block == 0").drop(columns="block")
    gains = contest.gains(runs, study.metric)

    first = {entrant.method: entrant for entrant in entrants if entrant.search == 1}
    answer = sentence(chosen[0], first, runs.query("search == 1"), study.metric, standard)
    answer += _steadiness(study, deciding[0], finals.query("search == 1"), chosen[0])
    summary = summarize(study, finals, gains)
    if len(study.repeats) > 1:
        answer += _over_searches(study, summary, chosen)
    if untested := {candidate_of(text).formula for text in study.settings.candidates} - {*first}:
        answer += _left_out(study, sorted(untested))
    exported = first[LINEAR if chosen[0].method == CONSTANT else chosen[0].method]
    assert exported.candidate and exported.evaluator
    tables = {
        "finals": finals,
        "gains": gains,
        "test_rows": pd.concat(
            pd.DataFrame({"search": n, "row": study.final_split(n).rows(study.dataset).test})
            for n in study.repeats
        ),
        "deciding": pd.concat(deciding),
        "reranking": pd.concat(map(reranking, arms)),
        "generations": pd.DataFrame(row for arm in arms for row in arm.generations),
        "candidates": pd.concat([study.evaluator.log(), study.linear_evaluator.log()]),
    }
    tables = {name: table.reset_index(drop=True) for name, table in tables.items()}
    files = winner.files(study, exported.evaluator, exported.candidate, answer)
    return Advice(answer, summary, tables, files)


def reranking(arm: Arm) -> pd.DataFrame:
    """An arm's finalists with their mean fitness, its leader first."""
    table = pd.DataFrame(
        {"search": arm.search, "arm": arm.name, **candidate.columns}
        | {"fitness": fitness.mean(), "chosen": candidate == arm.leader}
        for candidate, fitness in arm.finalists.items()
    )
    return table.sort_values(["chosen", "fitness"], ascending=False)


def summarize(study: Study, finals: pd.DataFrame, gains: pd.DataFrame) -> pd.DataFrame:
    """A row for each method, with the first search's settings. Gains are over the best standard."""
    by_method = finals.groupby("method", sort=False)
    table = (
        by_method[list(study.evaluator.metrics)].mean().assign(diverged=by_method.diverged.sum())
    )
    table = table.join(contest.over_searches(study, gains).set_index("method"))
    first = finals.query("search == 1").drop_duplicates("method").set_index("method")
    return first[["recommended"]].join(table, how="right").join(first[_SETTINGS]).reset_index()


def settings_in_words(candidate: Candidate, initializer: bool = True) -> str:
    assert candidate.tuning
    rate, l2, learned = candidate.tuning
    weights = f"{in_words(candidate.initializer)} weights"
    parts = ["learned scales"] * learned + [weights] * initializer
    return ", ".join([*parts, f"learning rate {rate:g}", f"L2 {l2:g}"])


def sentence(
    chosen: Entrant,
    entrants: Mapping[str, Entrant],
    runs: pd.DataFrame,
    metric: str,
    standard: Mapping[str, str],
) -> str:
    """The recommendation with its evidence, then where the gain over Keras's defaults came from."""
    challenger, rival = next(iter(entrants.values())), entrants[BEST_STANDARD]
    assert challenger.candidate and rival.candidate
    names = {candidate_of(formula).formula: name for name, formula in standard.items()}
    name, formula = names[rival.candidate.formula], challenger.candidate.formula
    found = f"the best {challenger.group} function, {formula},"
    means = runs.query("block == 0").groupby("method")[metric].mean()

    def lead(method: str, over: str, subject: str, other: str) -> str:
        estimate = _gain(runs, metric, method, over)
        if np.isnan(estimate.value):
            return f"{subject} cannot be compared with {other}, since training diverged"
        cut = estimate.value / error_of(means[over], metric)
        less = f", or {cut:.0%} less error" * bool(estimate.low > 0 and cut >= 0.005)
        failed = int(runs.query("block == 0 and method in (@method, @over)").diverged.sum())
        left_out = f", leaving out {counted(failed, 'run')} that diverged" * bool(failed)
        return (
            f"on the test rows {subject} {outcome(estimate)} {other}, with a difference in "
            f"{in_words(metric)} of {estimate:{digits_for(estimate)}}{less}{left_out}"
        )

    tuned, is_new = f"tuned {name}", not contest.is_standard(challenger.candidate, standard)
    if not is_new:
        found = f"the search's own best, the standard {names.get(formula, formula)},"
    if chosen.method == CONSTANT:
        text = "Use no network, since none clearly beat a constant answer on development rows: "
        return f"{text}{lead(BEST_STANDARD, CONSTANT, tuned, 'that constant')}."
    assert chosen.candidate
    if chosen.method == LINEAR:
        settings = settings_in_words(chosen.candidate, initializer=False)
        text = f"A linear model ({settings}) does as well as a network on development rows: "
        text += lead(BEST_STANDARD, LINEAR, tuned, "it")
    elif chosen.method == BEST_STANDARD:
        text = f"Keep {name} ({settings_in_words(chosen.candidate)}), which nothing clearly beat "
        text += f"on development rows: {lead(challenger.method, BEST_STANDARD, found, tuned)}"
    else:
        verb = f"Use {formula}" if is_new else f"Keep {names.get(formula, formula)}"
        text = f"{verb} ({settings_in_words(chosen.candidate)}), which was clearly best on "
        text += "development rows: "
        text += lead(chosen.method, BEST_STANDARD, "it", tuned)
    return f"{text}.{_split(runs, metric, chosen, challenger)}{_trees(runs, metric, chosen)}"


def _gain(runs: pd.DataFrame, metric: str, method: str, over: str) -> Estimate:
    """NaN if either diverged."""
    found = contest.gains(runs, metric, over).set_index("method").reindex([method])
    return Estimate(*found.iloc[0][_GAIN])


def _split(runs: pd.DataFrame, metric: str, chosen: Entrant, challenger: Entrant) -> str:
    """Where the recommendation's gain over default ReLU came from."""

    def gain(method: str, over: str) -> str:
        estimate = _gain(runs, metric, method, over)
        return "" if np.isnan(estimate.value) else f"{estimate:{digits_for(estimate)}}"

    tuning = gain(LINEAR if chosen.method == LINEAR else BEST_STANDARD, DEFAULT_RELU)
    function = gain(challenger.method, BEST_STANDARD)
    if not tuning:
        return ""
    if chosen.method == LINEAR:
        return f" Over default ReLU, the linear model gains {tuning}."
    text = f" Over default ReLU, choosing and tuning a standard activation gave {tuning}"
    is_used = chosen.method == challenger.method and function
    return f"{text}, and the new function {function}." if is_used else f"{text}."


def _steadiness(study: Study, deciding: pd.DataFrame, finals: pd.DataFrame, chosen: Entrant) -> str:
    """A mean hides trainings that fail, and so do a few lucky seeds."""
    least = contest.LEAST_CUT * study.error(deciding.query("method == @CONSTANT").fitness.mean())
    scores = {
        "development splits": deciding.query("method == @chosen.method").fitness,
        "test runs": finals.query("method == @chosen.method")[study.metric].dropna(),
    }
    failures = []
    for place, own in scores.items():
        errors = study.error(own.to_numpy())
        if failed := (errors > _UNSTEADY * np.median(errors) + least).sum():
            failures.append(f"{failed} of {len(own)} {place}")
    return bool(failures) * (
        f" Its training is unsteady: in {listing(failures)} the error was over {_UNSTEADY} times "
        f"the median. The median test run scored {scores['test runs'].median():.3g}. Train from "
        "several seeds, and keep the one that does best on rows that you hold out."
    )


def _left_out(study: Study, formulas: Sequence[str]) -> str:
    log = study.evaluator.log()
    diverged = set(log.formula[log[study.metric].isna()])
    causes = (f"{f} ({'it diverged' if f in diverged else 'equal to another'})" for f in formulas)
    return f" Left out: {listing(causes)}."


def _trees(runs: pd.DataFrame, metric: str, chosen: Entrant) -> str:
    for row in contest.gains(runs, metric, chosen.method).itertuples():
        if row.method == TREES and row.gain_low > 0:
            lead = Estimate(row.gain, row.gain_low, row.gain_high)
            return f" Boosted trees did better still, by {lead:{digits_for(lead)}}."
    return ""


def _over_searches(study: Study, summary: pd.DataFrame, chosen: Sequence[Entrant]) -> str:
    lead = Estimate(*summary.iloc[0][_GAIN])
    advised = Counter(entrant.method for entrant in chosen).items()
    votes = listing(f"{method} in {count}" for method, count in advised)
    return (
        f" That is the first of {len(chosen)} searches; the choice was {votes}. "
        f"Over all, the new function's gain is {lead:{digits_for(lead)}}."
    )
