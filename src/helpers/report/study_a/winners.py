"""The functions that the searches found, and the paper's: formulas, shapes, trees and ancestry."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from helpers import plots
from helpers.activations import paper
from helpers.activations.expressions import lookup
from helpers.activations.expressions.activation import Activation
from helpers.activations.expressions.shape import describe
from helpers.activations.vocabulary import heading, in_words
from helpers.plots.theme import panel
from helpers.report.myst import Myst
from helpers.report.shown import ShownRun
from helpers.text import counted, listing

from .source import dataset_of
from .trees import tree

SHAPES = {
    "monotonic": "monotonic",
    "hard_zero": "hard zero",
    "bounded": "bounded",
    "non_negative": "non-negative",
    "piecewise_linear": "piecewise linear",
}
MOST_DRAWN = 6


def described(run: ShownRun, runners_up: bool = False) -> pd.DataFrame:
    """A row for each search's winner, with its shape and its mean score on `test` rows.

    Or for the other finalists, but none that equals a better one where networks meet it.
    """
    finals = run.table("finals", "original").query("group == 'evolved'")
    scores = finals.groupby(["search", "method"])[run.info["metric"]["original"]].transform("mean")
    rows = finals.assign(test=scores).drop_duplicates(["search", "method"])
    alike = [lookup.signature(lookup.table_of(Activation.parse(f))) for f in rows.formula]
    rows = rows.assign(alike=alike).drop_duplicates(["search", "alike"])
    return rows[rows.chosen != runners_up].merge(run.table("functions"), on="formula")


def _formula(function: pd.Series) -> Myst:
    return Myst.formula(function.simplified, function.latex)


def _columns(functions: pd.DataFrame) -> dict[str, pd.Series]:
    rows = [row for _, row in functions.iterrows()]
    shapes = [", ".join(name for key, name in SHAPES.items() if row[key]) or "none" for row in rows]
    return {
        "Formula": pd.Series([_formula(row) for row in rows], functions.index, object),
        "Initializer": functions.initializer.map(in_words),
        "Shape": pd.Series(shapes, functions.index),
    }


def table(run: ShownRun, runners_up: bool = False) -> pd.DataFrame:
    found = described(run, runners_up)
    scores = {"Development": found.fitness, "Test": found.test}
    shown = pd.DataFrame({"Search": found.search} | scores | _columns(found))
    shown.attrs["formats"] = {"Search": ".0f"}
    return shown


def _reported(dataset: str) -> pd.DataFrame:
    return pd.DataFrame(paper.TABLES[dataset][:-1])


def of_the_paper(dataset: str) -> pd.DataFrame:
    found = _reported(dataset)
    found = found.drop(columns="formula").join(describe(map(Activation.parse, found.formula)))
    return pd.DataFrame({"Function": found.method.map(heading)} | _columns(found))


def _with_slopes(functions: pd.DataFrame) -> list[Axes]:
    return [plots.activation_shapes(functions, panel(), slope=slope) for slope in (False, True)]


def paper_curves(dataset: str) -> list[Axes]:
    rows = _reported(dataset)
    return _with_slopes(rows.assign(method=rows.method.map(heading)))


def _best(run: ShownRun) -> pd.DataFrame:
    rows = described(run)[:MOST_DRAWN]
    return rows.assign(method=rows.search.map("Search {}".format), formula=rows.simplified)


def curves(run: ShownRun) -> list[Axes]:
    return _with_slopes(_best(run))


def trees(run: ShownRun) -> list[Axes]:
    rows = _best(run).itertuples()
    return [tree(Activation.parse(row.formula), row.method) for row in rows]


def _verb(shape: str, count: int) -> str:
    return (("has a", "have a") if shape == "hard zero" else ("is", "are"))[count != 1]


def shape_sentence(run: ShownRun) -> str:
    found = described(run)
    held = {name: count for key, name in SHAPES.items() if (count := int(found[key].sum()))}
    counts = listing(f"{count} {_verb(name, count)} {name}" for name, count in held.items())
    return (
        f"Of the {counted(len(found), 'winner')}, {counts if held else 'none has these shapes'}. "
        f"The median tree has {found['size'].median():g} nodes as evolved, "
        f"and {found.simplified_size.median():g} once simplified."
    )


def rediscoveries(run: ShownRun) -> str:
    """Which searches' winner is ReLU, or one of the paper's, in disguise."""
    x = np.linspace(-10, 10, 401)
    known = {
        "ReLU" if row.method == "ReLU" else f"the paper's {row.formula}": row.formula
        for row in paper.TABLES[dataset_of(run)]
    }
    found = [
        f"The winner of search {best.search} is {name}."
        for best in _best(run).itertuples()
        for name, formula in known.items()
        if np.allclose(Activation.parse(best.formula)(x), Activation.parse(formula)(x))
    ]
    return " ".join(found)


def slope_sentence(run: ShownRun) -> str:
    """How steep the winners are, which changes the learning rate and the penalty in effect."""
    x = np.linspace(-1, 1, 201)
    functions = map(Activation.parse, described(run).simplified)
    slopes = [np.abs(np.diff(function(x)) / np.diff(x)).mean() for function in functions]
    return (
        f"Between -1 and 1, the median winner has a mean absolute slope of "
        f"{np.nanmedian(slopes):.2f}, against 0.5 for ReLU."
    )


def _line(run: ShownRun) -> pd.DataFrame:
    """The ancestors of the first search's winner."""
    ancestry = run.table("ancestry", "original")
    return ancestry[ancestry.search == ancestry.search.min()]


def ancestry(run: ShownRun) -> list[Axes]:
    line = _line(run)
    steps = np.unique(np.linspace(0, len(line) - 1, 4).round().astype(int))
    shown = line.iloc[steps]
    names = [f"Step {n}, generation {g}" for n, g in zip(steps, shown.generation, strict=True)]
    return [
        tree(Activation.parse(shown.formula.iloc[0]), "The first ancestor"),
        plots.activation_shapes(shown.assign(method=names), panel(), title="Its descendants"),
    ]


def ancestry_sentence(run: ShownRun) -> str:
    line = _line(run)
    if len(line) == 1:
        return "The first search's winner was there from the start: no offspring improved on it."
    steps = line.operator[1:].map(in_words).value_counts()
    return (
        f"The first search's winner arose in generation {line.generation.iloc[-1]}, "
        f"{counted(len(line) - 1, 'change')} away from a random tree "
        f"({', '.join(f'{name}: {count}' for name, count in steps.items())})."
    )
