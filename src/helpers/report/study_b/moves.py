"""The fair protocol's findings on a discrete problem: who does best with each move."""

import pandas as pd
from matplotlib.axes import Axes

from helpers import plots
from helpers.optimization.sweeps.ranking import InstanceRanking, Ranking, named
from helpers.plots.theme import PANEL_INCHES, panel
from helpers.report.shown import ShownRun, load_run
from helpers.statistics import robust_mean
from helpers.text import counted, listing

from .contest import FLOOR, PROBLEMS, labelled

_MOVES = {"flip": "flips", "swap": "swaps", "reverse": "reversals"}
PLACES = {"TSP": "the round trip"}
PLAIN = {"RHC": "hill climbing", "SA": "annealing", "GA": "the genetic algorithm"}


class Moves:
    """A ranking for each move: over instances if the run has others, and else over seeds.

    An algorithm that makes no moves takes part in each. It is false if the run has none.
    """

    def __init__(self, run: ShownRun) -> None:
        name, rank = ("instances", InstanceRanking) if run.has("instances") else ("moves", Ranking)
        self.rankings: dict[str, Ranking] = {}
        if run.has(name):
            runs = labelled(run, name).drop(columns="variant")
            for move in filter(None, runs["move"].unique()):
                self.rankings[_MOVES.get(move, move)] = rank(runs[runs["move"].isin([move, ""])])

    def __bool__(self) -> bool:
        return bool(self.rankings)

    @property
    def scale(self) -> str:
        first = next(iter(self.rankings.values()))
        return counted(len(first.finals[first.methods[0]]), first.unit)

    def leaders(self) -> dict[str, list[str]]:
        """For each move, the best method and those that the tests cannot place below it."""
        return {move: ranking.contenders() for move, ranking in self.rankings.items()}

    def outcome(self) -> str:
        """The order with each move, and whether its first place is sure."""
        sentences = []
        for move, (first, *close) in self.leaders().items():
            ranking = self.rankings[move]
            sure = f"cannot place {named(first)} above {listing(map(named, close), 'or')}"
            sure = sure if close else f"place {named(first)} above each of the others"
            sentences.append(f"With {move}, the order is {ranking.in_order()}. The tests {sure}.")
        return " ".join(sentences)

    def finding(self) -> str:
        """Who leads, in plain words, or nothing if the runs cannot tell with any move."""
        moves_of: dict[str, list[str]] = {}
        for move, best in self.leaders().items():
            algorithms = {*self.rankings[move].methods} - {FLOOR}
            who = listing((PLAIN.get(m, named(m)) for m in sorted(best)), "or")
            moves_of.setdefault("none" if algorithms <= {*best} else who, []).append(move)
        if list(moves_of) in ([], ["none"]):
            return ""
        clauses = [
            f"{'no search stands out' if who == 'none' else f'{who} does best'} with {listing(x)}"
            for who, x in moves_of.items()
        ]
        return ", and ".join(clauses)

    def table(self) -> pd.DataFrame:
        """Each method's interquartile mean, with a column for each move."""
        columns = {
            f"With {move}": {method: robust_mean(x) for method, x in ranking.finals.items()}
            for move, ranking in self.rankings.items()
        }
        table = pd.DataFrame(columns).rename_axis("Method")
        if any(isinstance(ranking, InstanceRanking) for ranking in self.rankings.values()):
            table.attrs["formats"] = dict.fromkeys(columns, ".2f")
        return table

    def panels(self) -> list[Axes]:
        """Every run but random search's, in a panel for each move, on one scale."""
        panels = []
        for move, ranking in self.rankings.items():
            runs, ax = ranking.runs, panel(size=(PANEL_INCHES[0], 2.3))
            shown = runs[runs["method"] != FLOOR]
            panels.append(plots.final_results(shown, ax=ax, best_first=False, title=f"With {move}"))
        lows, highs = zip(*(axes.get_xlim() for axes in panels), strict=True)
        for axes in panels:
            axes.set_xlim(min(lows), max(highs))
            if legend := axes.get_legend():  # it names the optimum alone, as the caption does
                legend.remove()
        return panels


def by_problem() -> dict[str, Moves]:
    """The comparisons that the book shows, by the problem's name."""
    found = {title: Moves(load_run(experiment)) for experiment, title in PROBLEMS.items()}
    return {title: moves for title, moves in found.items() if moves}


def findings() -> str:
    """A plain sentence for each problem on who does best, when tuned and at equal cost."""
    found = {PLACES.get(title, title): moves.finding() for title, moves in by_problem().items()}
    return " ".join(f"On {title}, {finding}." for title, finding in found.items() if finding)
