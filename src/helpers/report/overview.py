"""What the fair protocol finds in both studies, for the first page and the closing chapter."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from helpers.activations.vocabulary import heading, in_words
from helpers.optimization.sweeps.ranking import named
from helpers.plots.theme import colour, panel
from helpers.statistics import difference_interval
from helpers.text import counted, listing

from .judging import Verdict, above
from .shown import load_run
from .study_a import across, controls, evidence_of, scores
from .study_a.source import SETUPS, dataset_of, run_of
from .study_b.contest import FLOOR, PROBLEMS, Contest
from .study_b.moves import PLACES, PLAIN, by_problem
from .study_b.trainings import GRADIENTS, Trainings

_ANSWERS = {Verdict.HOLDS: "yes", Verdict.FAILS: "no", Verdict.UNDECIDED: "cannot tell"}


def contests() -> dict[str, Contest]:
    runs = {title: load_run(name) for name, title in PROBLEMS.items()}
    return {title: Contest(run, "fair") for title, run in runs.items() if run.has("runs", "fair")}


def trainings() -> Trainings | None:
    run = load_run("nn_weights")
    return Trainings(run, "fair") if run.has("runs", "fair") else None


def leaders() -> str:
    """How often each algorithm is among the best, over the problems and their moves."""
    best = [first for moves in by_problem().values() for first in moves.leaders().values()]
    counts = {name: sum(name in first for first in best) for name in ("RHC", "SA", "GA", "MIMIC")}
    each = listing(f"{PLAIN.get(name, name)} in {count}" for name, count in counts.items())
    return f"In {counted(len(best), 'contest')}, the winners or joint winners are {each}." * bool(
        best
    )


def gaps_closed() -> list[Axes]:
    """How far each tuned algorithm gets, with the move that suits it, on one instance."""
    solved = {t: c for t, c in contests().items() if c.optimum and FLOOR in c.methods}
    solved = {t: c for t, c in solved.items() if c.typical(FLOOR) != c.optimum}
    if not solved:
        return []
    axes = panel("From blind guessing to the best answer (%)", title="Searches at equal cost")
    for row, contest in enumerate(solved.values()):
        methods, floor = [m for m in contest.methods if m != FLOOR], contest.typical(FLOOR)
        for method, shift in zip(methods, np.linspace(-0.27, 0.27, len(methods)), strict=True):
            closed = 100 * (contest.typical(method) - floor) / (contest.facts["optimum"] - floor)
            name = _titled(PLAIN.get(method, method)) if row == 0 else None
            axes.barh(row + shift, closed, 0.16, color=colour(method), label=name)
    axes.set_yticks(range(len(solved)), [_titled(PLACES.get(title, title)) for title in solved])
    axes.set_ylim(len(solved) + 0.15, -0.5)
    axes.grid(axis="y", visible=False)
    axes.legend(loc="lower center", ncols=2, columnspacing=0.8)
    return [axes]


def _titled(words: str) -> str:
    return heading(words.removeprefix("the "))


def _is_sound(dataset: str) -> bool:
    """Whether the data set's searches under the original protocol pass their checks."""
    data = evidence_of(dataset)
    return any(not own.checked.faults for _, own in data.searches_in(data.main))


def evolution_against_chance() -> pd.DataFrame:
    """Evolution's lead over random search on each problem, at equal cost."""
    rows = []
    for title, contest in contests().items():
        if {"GA", FLOOR} <= set(contest.methods):
            lead = difference_interval(contest.finals["GA"], contest.finals[FLOOR]) * contest.sign
            rows.append((title, contest.units.lower(), lead))
    network = trainings()
    if network and {"GA", FLOOR} <= set(network.methods):
        rows.append(("Spambase weights", "test accuracy", network.lead("GA", FLOOR)))
    for name, known in SETUPS.items():
        run, title = run_of(name), known.title
        if _is_sound(name) and scores.has(run, FLOOR):
            metric = run.info["metric"]["original"]
            lead = controls.evolution_over(run, FLOOR)
            rows.append((f"{title} activations", f"test {in_words(metric)}", lead))
    table = pd.DataFrame(rows, columns=["Problem", "Measure", "Evolution's lead"])
    return table.assign(Ahead=[_ANSWERS[above(0).judge(lead)] for _, _, lead in rows])


def where_evolution_wins(table: pd.DataFrame) -> str:
    phrases = {
        "yes": "Evolution is clearly ahead on",
        "no": "Random search is at least as good on",
        "cannot tell": "The runs cannot separate the two on",
    }
    groups = table.groupby("Ahead")["Problem"].agg(listing)
    return " ".join(f"{start} {groups[key]}." for key, start in phrases.items() if key in groups)


def simpler_rivals() -> str:
    """Where, and with which move, a method without a population does better than the GA."""
    found = []
    for title, moves in by_problem().items():
        for move, ranking in moves.rankings.items():
            single = [m for m in ("RHC", "SA") if {m, "GA"} <= set(ranking.methods)]
            if better := [PLAIN[m] for m in single if ranking.order(m, "GA") > 0]:
                found.append(f"on {title} with {move} by {listing(better)}")
    if not found:
        return "Here neither clearly beats the genetic algorithm on any problem."
    return f"At the same cost, the genetic algorithm is beaten {'; '.join(found)}."


def lead_kept() -> pd.DataFrame:
    """A searched function's lead over the best standard one, before and after the test."""
    rows = []
    for title, run in across.searched().items():
        if _is_sound(dataset_of(run)):
            metric = run.info["metric"]["original"]
            ours, rival = (scores.runs_of(run, x) for x in (scores.OURS, scores.BEST))
            seen = ours.fitness.mean() - rival.fitness.mean()
            tested = scores.gain(run, scores.OURS, scores.BEST, metric)[0]
            rows.append((title, in_words(metric), seen, tested))
    return pd.DataFrame(rows, columns=["Data", "Metric", "Development", "Test"])


def gradients_sentence(network: Trainings) -> str:
    rival = next(method for method in network.ranking if method != GRADIENTS)
    lead = network.lead(GRADIENTS, rival) * 100
    return (
        f"On Spambase, backpropagation's test accuracy stands at {lead:+.1f} points against that "
        f"of the best search, {named(rival)}."
    )
