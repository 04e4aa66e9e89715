"""Where a search pays: the fair search against its rivals on many tasks, and its ablation."""

from collections.abc import Collection

import pandas as pd
from matplotlib.axes import Axes

from helpers import plots
from helpers.activations.summary import BEST_STANDARD, outcome
from helpers.activations.vocabulary import heading, in_words
from helpers.plots.theme import PANEL_INCHES, panel
from helpers.report.myst import Myst
from helpers.report.shown import ShownRun, load_run
from helpers.statistics import Estimate
from helpers.text import counted, listing

from .source import SETUPS

OURS, TENTH, ADVISED = "evolved", "evolved, a tenth", "recommended"
PAPER, PAPER_TUNED, RANDOM = "paper's algorithm", "paper's algorithm, tuned", "random search"
_TITLES = {name: known.title for name, known in SETUPS.items()}
_TITLES |= {"mnist1d": "MNIST-1D", "eeg": "EEG", "magic": "MAGIC"}
_ADVICE = {OURS: "a new function", BEST_STANDARD: "a standard one", "linear": "a linear model"}


class Tasks(list[ShownRun]):
    """The runs of the notebook `where_search_pays`, as one. Each large data set has its own."""

    def table(self, name: str) -> pd.DataFrame:
        return pd.concat([run.table(name) for run in self], ignore_index=True)

    @property
    def origin(self) -> str:
        by_origin: dict[str, list[str]] = {}
        for run in self:
            by_origin.setdefault(run.origin, []).extend(map(title, run.table("tasks").task))
        if len(by_origin) < 2:
            return next(iter(by_origin), "There is no run of these tasks yet.")
        return " ".join(f"{listing(tasks)}: {origin}" for origin, tasks in by_origin.items())


def shown() -> Tasks:
    runs = (load_run(f"where_search_pays{data}") for data in ("", "_nsl_kdd", "_cifar10"))
    return Tasks(filter(None, runs))


def title(task: str) -> str:
    return _TITLES.get(task, heading(task))


def cuts(run: Tasks, method: str, rival: str = BEST_STANDARD) -> dict[str, Estimate]:
    """By task, the share of the rival's test error that a method saves."""
    table = run.table("cuts")
    rows = table[(table.method == method) & (table.rival == rival)]
    return {
        title(row.task): Estimate(row.gain, row.gain_low, row.gain_high)
        for row in rows.itertuples()
    }


def finding(
    run: Tasks, method: str, subject: str, rival: str, other: str, without: Collection[str] = ()
) -> str:
    """Sentences on where one method is clearly ahead of another, and where behind."""
    places: dict[str, list[str]] = {}
    for task, cut in cuts(run, method, rival).items():
        if task in without:
            continue
        change = f" ({abs(cut.value):.0%} {'less' if cut.value > 0 else 'more'} error)"
        places.setdefault(outcome(cut), []).append(task + change * (not cut.low <= 0 <= cut.high))
    verbs = sorted(places, key=["beat", "lost to", "could not be told apart from"].index)
    return " ".join(f"{subject} {verb} {other} on {listing(places[verb])}." for verb in verbs)


def headline() -> str:
    """For the first page."""
    if not (run := shown()):
        return ""
    found, rival = cuts(run, OURS), "the best tuned standard one"
    unclear = [task for task, cut in found.items() if cut.low <= 0 <= cut.high]
    said = finding(run, OURS, "Our evolved functions", BEST_STANDARD, rival, without=unclear)
    if not said:
        return f"Our evolved functions could not be told apart from {rival} on any task."
    rest = f" On {len(unclear)} of the {len(found)} tasks, we cannot tell which is better."
    return said + rest * bool(unclear)


def by_search(run: Tasks) -> pd.DataFrame:
    """The share of the best standard's test error that each search's function saves."""
    means = run.table("finals").pivot_table("error", ["task", "search"], "method", sort=False)
    table = (1 - means[OURS] / means[BEST_STANDARD]).unstack(sort=False)
    table = table.rename(index=title, columns="Search {}".format)
    return table.rename_axis(index="Task", columns=None)


def failures(run: Tasks) -> str:
    """Where tuned networks fail on the test rows, which makes a comparison of them say little."""
    means = errors(run, BEST_STANDARD, "constant")
    failed = means.index[means.iloc[:, 0] > means.iloc[:, 1]]
    return bool(len(failed)) * (
        f"On {listing(failed)}, the best standard has a larger mean test error than a constant "
        "answer, so a gain over it there says little."
    )


def tasks(run: Tasks) -> pd.DataFrame:
    table = run.table("tasks")
    columns = {
        "Task": table.task.map(title),
        "Rows": table.rows,
        "Error": table.metric.map({"r2": "squared", "neg_log_loss": "log loss"}),
        "Searches": table.searches,
        "Steps of a training": table.training_steps,
        "Used in development": table.developed_on,
    }
    return pd.DataFrame(columns)


def errors(run: Tasks, *methods: str) -> pd.DataFrame:
    """Mean test errors, by task."""
    means = run.table("finals").pivot_table("error", "task", "method", sort=False)
    table = means[[method for method in methods if method in means]]
    return table.rename(index=title, columns=heading).rename_axis(index="Task", columns=None)


def effort(run: Tasks) -> pd.DataFrame:
    """What each search spent, in full trainings."""
    finals = run.table("finals").dropna(subset="steps").merge(run.table("tasks"), on="task")
    finals = finals[~finals.method.isin([ADVISED, "linear"])].eval("spent = steps / training_steps")
    table = finals.pivot_table("spent", "task", "method", sort=False).round()
    return table.rename(index=title, columns=heading).rename_axis(index="Task", columns=None)


def forest(run: Tasks, method: str, rival: str, heading: str) -> Axes:
    rows = [(task, e.value, e.low, e.high) for task, e in cuts(run, method, rival).items()]
    table = pd.DataFrame(rows, columns=["method", "gain", "gain_low", "gain_high"])
    return plots.error_cuts(
        table, panel(size=(PANEL_INCHES[0], 1.1 + 0.2 * len(rows))), title=heading
    )


def advice(run: Tasks) -> pd.DataFrame:
    """What each task's searches recommended, and how that did."""
    chosen = run.table("finals").query("recommended").drop_duplicates(["task", "search"])
    rows = [
        (
            title(task),
            listing(
                f"{_ADVICE.get(m, 'no model')} ({n})" for m, n in own.method.value_counts().items()
            ),
            cuts(run, ADVISED).get(title(task)),
        )
        for task, own in chosen.groupby("task", sort=False)
    ]
    table = pd.DataFrame(rows, columns=["Task", "Recommended (searches)", "Error saved"])
    table.attrs["formats"] = {"Error saved": "+z.1%"}
    return table


def _winners(run: Tasks) -> pd.DataFrame:
    found = run.table("finals").query("method == @OURS").drop_duplicates(["task", "search"])
    return found.assign(method=found.search.map("Search {}".format))


def gallery(run: Tasks) -> list[Axes]:
    panels = [
        plots.activation_shapes(own, panel(size=(2.3, 1.9)), title=title(task))
        for task, own in _winners(run).groupby("task", sort=False)
    ]
    for axes in panels:  # which search found which is in the table
        axes.legend([], []).remove()
    return panels


def formulas(run: Tasks) -> pd.DataFrame:
    found = _winners(run).merge(run.table("functions").drop_duplicates("formula"), on="formula")
    spelt = [Myst.formula(row.simplified, row.latex) for row in found.itertuples()]
    return pd.DataFrame(
        {
            "Task": found.task.map(title),
            "Formula": pd.Series(spelt, dtype=object),
            "Learned scales": found.learned_scales.astype(bool),
            "Initializer": found.initializer.map(in_words),
            "Rate": found.learning_rate.map("{:g}".format),
            "L2": found.l2.map("{:g}".format),
        }
    )


def ablation(run: ShownRun) -> pd.DataFrame:
    table = run.table("summary")
    saved = [Estimate(*row) for row in table[["gain", "gain_low", "gain_high"]].to_numpy()]
    table = pd.DataFrame({"Search": table.method.map(heading), "Error saved": saved})
    table.attrs["formats"] = {"Error saved": "+z.1%"}
    return table


def ablation_by_task(run: ShownRun) -> pd.DataFrame:
    means = run.table("leaders").pivot_table("error", "method", "task", sort=False)
    return means.rename(index=heading, columns=title).rename_axis(index="Search", columns=None)


def ablation_finding(run: ShownRun) -> str:
    table = run.table("summary")
    worse, better = (table.query(sure).method for sure in ("gain_high < 0", "gain_low > 0"))
    clauses = [
        f"clearly {how} {listing(methods)}"
        for how, methods in (("worse", worse), ("better", better))
        if len(methods)
    ]
    found = f"The search is {', and '.join(clauses)}." if clauses else "No part clearly matters."
    return f"{found} On average, {(table.gain < 0).sum()} of the {len(table)} parts help."


def ablation_scale(run: ShownRun) -> str:
    p = run.parameters
    return (
        f"Each variant makes {counted(p['searches'], 'search', 'searches')} of {p['population']} "
        f"members and {p['generations']} generations on {listing(map(title, p['tasks']))}."
    )
