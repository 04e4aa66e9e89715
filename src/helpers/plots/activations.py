"""Activation functions, the searches that find them, and their test scores."""

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from helpers.activations import Activation
from helpers.activations.vocabulary import heading, in_words
from helpers.statistics import Estimate

from .intervals import draw_intervals
from .marks import lines, only_one, require, strips
from .theme import FIGURE_INCHES, PALETTE, colour, colours, drawing, literal

_INPUTS = np.linspace(-4, 4, 401)
_LONGEST_LABEL = 28
_MOST_LINES = 4  # of one gene's values; more are drawn as stripes
_PROGRESS = {
    "best_fitness": ("Best so far", "Development {metric} (higher is better)"),
    "median_fitness": ("The median member", "Development {metric} (higher is better)"),
    "diversity": ("Diversity", "Distinct functions per member"),
    "mean_size": ("Size", "Mean nodes in a tree"),
}


def activation_shapes(
    table: pd.DataFrame, ax: Axes | None = None, *, slope: bool = False, title: str = ""
) -> Axes:
    """Draw each row's `formula`, or its slope, beside a dotted ReLU. A column `method` names them.

    The axis fits the values near zero, so that a fast-growing function does not take it over.
    """
    require(table, "formula")
    names = list(map(str, table.get("method", table.formula)))
    functions = dict(zip(names, table.formula, strict=True)) | {"ReLU": "relu(x)"}
    inks, near_zero = colours(functions), [0.0, 1.0]
    with drawing(ax, "Input x", "Slope f\N{PRIME}(x)" if slope else "Output f(x)", title) as axes:
        for name, formula in functions.items():
            f = Activation.parse(formula)
            with np.errstate(all="ignore"):
                y = (f(_INPUTS + 1e-5) - f(_INPUTS - 1e-5)) / 2e-5 if slope else f(_INPUTS)
            y = np.where(np.abs(y) < 1e9, y, np.nan)  # seaborn would draw a line across such gaps
            dashes = ":" if name == "ReLU" else "-"
            axes.plot(_INPUTS, y, dashes, label=_label(name), color=inks[name])
            own = y[(np.abs(_INPUTS) <= 1.5) & np.isfinite(y)]
            near_zero += np.quantile(own, [0.05, 0.95]).tolist() if len(own) else []
        low, high = np.clip([min(near_zero), max(near_zero)], -30, 30)
        low = max(min(axes.dataLim.y0, low), low - (high - low) / 2)
        high = min(max(axes.dataLim.y1, high), high + (high - low) / 2)
        axes.set_ylim(low - (high - low) / 20, high + (high - low) / 20)
    return axes


def search_progress(
    generations: pd.DataFrame,
    y: str = "best_fitness",
    ax: Axes | None = None,
    *,
    metric: str = "fitness",
    title: str | None = None,
) -> Axes:
    """Draw a column of the table `generations`, or `diversity`, with a line for each arm.

    A line is the interquartile mean of the searches, in a band of their middle half.
    """
    require(generations, "generation", "arm")
    only_one(generations, "protocol")
    table = generations.assign(arm=generations.arm.map(heading))
    if y == "diversity":
        require(table, "distinct_functions", "population")
        table[y] = table.distinct_functions / table.population
    usual_title, ylabel = _PROGRESS.get(y, ("", heading(y)))
    ylabel, title = ylabel.format(metric=in_words(metric)), usual_title if title is None else title
    axes = lines(table, "generation", y, "arm", ax, ylabel=ylabel, title=title)
    return _by_generation(axes, shares=y == "diversity")


def gene_shares(shares: pd.DataFrame, gene: str, ax: Axes | None = None) -> Axes:
    """Draw the share of the population that holds each value of `gene`, averaged over searches."""
    require(shares, "generation", "gene", "allele", "share")
    only_one(shares, "protocol")
    rows = shares[shares.gene == gene].assign(allele=lambda rows: rows.allele.map(in_words))
    means = rows.groupby(["allele", "generation"], sort=False, as_index=False).share.mean()
    if means.allele.nunique() <= _MOST_LINES:
        ylabel, title = "Share of the population", heading(gene)
        axes = lines(means, "generation", "share", "allele", ax, ylabel=ylabel, title=title)
        return _by_generation(axes, shares=True)
    stripes = means.pivot_table("share", "allele", "generation", sort=False)
    with drawing(ax, "Generation", "", heading(gene)) as axes:
        extent = (0.5, stripes.shape[1] + 0.5, len(stripes) - 0.5, -0.5)
        image = axes.imshow(stripes, "Blues", vmin=0, aspect="auto", extent=extent)
        image.set_interpolation("none")
        axes.set_yticks(range(len(stripes)), stripes.index, size=7.5)
        axes.grid(visible=False)
        axes.figure.colorbar(image, format=PercentFormatter(1, 0))
    return _by_generation(axes)


def share_by_search(
    shares: pd.DataFrame, allele: str, ax: Axes | None = None, *, title: str = ""
) -> Axes:
    """Draw one allele's share in each search: in colour under evolution, else in grey."""
    require(shares, "generation", "arm", "search", "allele", "share")
    only_one(shares, "protocol")
    rows = shares[shares.allele == allele]
    inks = dict.fromkeys(rows.arm, PALETTE["grey"]) | {"evolution": colour("Evolution")}
    with drawing(ax, "Generation", f"Share with {in_words(allele)}", title) as axes:
        look = {"palette": inks, "linewidth": 0.9, "alpha": 0.75, "legend": rows.arm.nunique() > 1}
        each = {"hue": "arm", "units": "search", "estimator": None}
        sns.lineplot(rows, x="generation", y="share", ax=axes, **each, **look)
    return _by_generation(axes, shares=True)


def fitness_agreement(
    fidelity: pd.DataFrame,
    version: str,
    ax: Axes | None = None,
    *,
    metric: str = "fitness",
    title: str = "",
) -> Axes:
    """Draw candidates' fitness in the search (`table`) against that in the column `version`."""
    require(fidelity, "kind", "table", version)
    with drawing(ax, f"{heading(metric)} in the search", "Trained again", title) as axes:
        for kind, rows in fidelity.groupby("kind", sort=False):
            ink = PALETTE["grey" if kind == "random" else "green"]
            axes.plot(rows.table, rows[version], "o", color=ink, alpha=0.6, label=f"{kind} trees")
        corner = axes.get_xlim()[1]
        axes.axline((corner, corner), slope=1, color=PALETTE["black"], linewidth=0.6)
    return axes


def final_scores(
    finals: pd.DataFrame, metric: str, ax: Axes | None = None, *, title: str = ""
) -> Axes:
    """Draw each method's test scores: a dot for each final run, and a bar at their mean."""
    require(finals, "group", "method", metric)
    only_one(finals, "protocol")
    inks = {"evolved": "green", "typed": "green", "standard": "blue", "paper": "purple"}
    groups = dict(zip(finals.method, finals.group, strict=True))
    axes = strips(
        finals,
        metric,
        ax=ax,
        estimate=lambda scores: Estimate(scores.mean()),
        palette={method: PALETTE[inks.get(group, "grey")] for method, group in groups.items()},
        xlabel=f"Test {in_words(metric)} (higher is better)",
        title=title,
    )
    axes.set_yticks(range(len(groups)), list(map(_label, groups)))
    return axes


def gains(
    summary: pd.DataFrame, ax: Axes | None = None, *, metric: str = "score", title: str = ""
) -> Axes:
    """Draw each `method`'s `gain`, from `gain_low` to `gain_high`: in colour if that excludes 0."""
    xlabel = f"Gain in test {in_words(metric)}\n(higher is better)"
    return _gains(summary, ax, xlabel, title, "+z.3g")


def _gains(summary: pd.DataFrame, ax: Axes | None, xlabel: str, title: str, spec: str) -> Axes:
    require(summary, "method", "gain", "gain_low", "gain_high")
    only_one(summary, "protocol")
    rows = summary.dropna(subset="gain")
    with drawing(ax, xlabel, "", title, (FIGURE_INCHES[0], 1.3 + 0.26 * len(rows))) as axes:
        axes.axvline(0, color=PALETTE["black"], linewidth=0.8)
        drawn = []
        for row in rows.itertuples():
            ink = "green" if row.gain_low > 0 else "vermilion" if row.gain_high < 0 else "grey"
            estimate = Estimate(row.gain, row.gain_low, row.gain_high)
            drawn.append((_label(row.method), estimate, PALETTE[ink]))
        # However large, a clear gain is what the reader came for.
        draw_intervals(axes, drawn, [0, *rows.gain[rows.gain_low > 0]], spec)
    return axes


def error_cuts(table: pd.DataFrame, ax: Axes | None = None, *, title: str = "") -> Axes:
    """Draw `gains` that are shares of a rival's error."""
    axes = _gains(table, ax, "Error saved (higher is better)", title, "+z.0%")
    axes.xaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
    return axes


def _label(name: str) -> str:
    return literal(name if len(name) <= _LONGEST_LABEL else f"{name[: _LONGEST_LABEL - 1]}…")


def _by_generation(axes: Axes, shares: bool = False) -> Axes:
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
    if shares:
        axes.set_ylim(-0.02, 1.02)
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    return axes
