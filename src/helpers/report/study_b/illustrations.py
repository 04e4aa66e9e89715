"""The methods at work: a landscape, tours on a map, a dependency tree and final bit strings."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from helpers import plots
from helpers.plots.theme import PALETTE, PANEL_INCHES, colour, panel
from helpers.report.shown import ShownRun
from helpers.text import listing, number

from .contest import Contest


def peaks_landscape(size: int, threshold: int) -> Axes:
    """FourPeaks as a function of the only two things that it reads."""
    axes = panel("Leading ones", "Trailing zeros", size=(4.2, 3.4))
    head, tail = np.meshgrid(np.arange(size + 1), np.arange(size + 1))
    fitness = np.maximum(head, tail) + size * (np.minimum(head, tail) > threshold)
    image = axes.imshow(np.ma.masked_where(head + tail > size, fitness), origin="lower")
    axes.figure.colorbar(image, label="Fitness")
    edge = threshold + 1
    axes.plot(
        [size, 0], [0, size], "o", color="black", clip_on=False, markersize=6, label="Local peak"
    )
    if 2 * edge <= size:
        corners = [size - edge, edge]
        axes.plot(
            corners, corners[::-1], "*", color=PALETTE["vermilion"], ms=11, label="Global peak"
        )
    axes.legend()
    axes.grid(visible=False)
    return axes


def _map(run: ShownRun, tour: np.ndarray, title: str, ink: str, size: tuple = (1.8, 2.0)) -> Axes:
    axes = plots.tour(run.table("cities"), tour, panel(size=size), colour=ink)
    axes.set_title(title, loc="left", size=8)
    axes.set_axis_off()
    return axes


def optimal_tour(run: ShownRun) -> Axes:
    return _map(run, np.array(run.info["problem"]["tour"]), "", PALETTE["black"], (2.6, 2.6))


def tour_improving(run: ShownRun, method: str) -> list[Axes]:
    """One fair run's best tour at the start, at the end, and at two lengths in between."""
    steps = run.table("snapshots", "fair").query("method == @method")
    lengths = steps["best_fitness"].to_numpy()
    wanted = lengths[-1] + (lengths[0] - lengths[-1]) * np.array([1, 0.4, 0.1, 0])
    shown = steps.iloc[np.unique(np.abs(lengths - wanted[:, None]).argmin(axis=1))]
    return [
        _map(
            run,
            s.state,
            f"{s.evaluations:,} tried\nlength {number(s.best_fitness)}",
            colour(method),
        )
        for s in shown.itertuples()
    ]


def median_tours(contest: Contest) -> list[Axes]:
    """Of each method's runs, the median one's shortest tour."""
    run, panels = contest.run, []
    solutions = run.table("solutions", contest.protocol).sort_values("best_fitness")
    for method in contest.ranking:
        tours = solutions[solutions["method"] == method]
        tour = tours.iloc[len(tours) // 2]
        title = f"{method}\n{number(tour['best_fitness'])}"
        panels.append(_map(run, tour["state"], title, colour(method)))
    return panels


def dependency_trees(run: ShownRun) -> list[Axes]:
    """MIMIC's tree, with an arc from each gene to its parent."""
    panels, angles = [], np.linspace(0, np.pi, 16)
    for samples, tree in run.table("tree").query("parent >= 0").groupby("samples"):
        axes = panel("Position", "Mutual information (nats)", f"{samples:,} samples")
        centres, radii = (tree["gene"] + tree["parent"]) / 2, (tree["gene"] - tree["parent"]) / 2
        x = centres.to_numpy()[:, None] + np.outer(radii, np.cos(angles))
        y = np.outer(tree["information"], np.sin(angles))
        inks = np.where(radii.abs() == 0.5, colour("MIMIC"), "#BBBBBB")
        order = np.argsort(-radii.abs().to_numpy())
        arcs = LineCollection(list(np.stack([x, y], -1)[order]), colors=inks[order], linewidths=0.7)
        axes.add_collection(arcs)
        axes.autoscale_view()
        axes.grid(visible=False)
        panels.append(axes)
    return panels


def adjacent_shares(run: ShownRun) -> str:
    """The share of each tree's edges that join neighbouring positions, in words."""
    edges = run.table("tree").query("parent >= 0")
    shares = ((edges["gene"] - edges["parent"]).abs() == 1).groupby(edges["samples"]).mean()
    return listing(f"{share:.0%} with {samples:,} samples" for samples, share in shares.items())


def final_strings(contest: Contest, alternating: bool = False) -> Axes:
    """Each run's best bit string as a row of pixels, optionally with every second bit inverted."""
    solutions = contest.run.table("solutions", contest.protocol)
    solutions = solutions.sort_values("best_fitness", ascending=False, kind="stable")
    groups = [solutions[solutions["method"] == method] for method in contest.ranking]
    bits = np.vstack([np.stack(list(group["state"])) for group in groups])
    if alternating:
        bits = bits ^ (np.arange(bits.shape[1]) % 2)
    title = "Fair protocol" if contest.fair else "As it was run"
    axes = panel("Position", title=title, size=(PANEL_INCHES[0], 3.6))
    axes.imshow(bits, cmap="Greys", vmin=-0.1, vmax=1.4, aspect="auto", interpolation="none")
    count = len(groups[0])
    axes.set_yticks((np.arange(len(groups)) + 0.5) * count - 0.5, contest.ranking)
    for row in range(1, len(groups)):
        axes.axhline(row * count - 0.5, color=PALETTE["vermilion"], linewidth=1.2)
    axes.grid(visible=False)
    return axes
