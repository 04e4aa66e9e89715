"""Tuning: every algorithm starts on a square grid of one size, which grows while its best cell
lies on an open edge.

A grid has named axes. An `Axis` maps the label of each of its levels to the settings that the
level stands for, and has no order. A `Ladder` holds one numeric setting, and can be extended.
"""

import itertools
import json
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
import pandas as pd

from helpers.optimization import Backpropagation, make_algorithm
from helpers.optimization.catalog import algorithm_class

from .ranking import with_optimum_reached
from .training import Training

Settings = dict[str, Any]
Axis = Mapping[str, Settings]
Place = tuple[int, ...]

_EDGES = "inside the grid", "at a bound", "on the grid's edge", "on an open edge"
_INSIDE, _BOUND, _RIM, _OPEN = _EDGES
MOST_CELLS = 10_000
_OF_DESCENT = Backpropagation.__dataclass_fields__.keys() - {"settings", "label"}
_RUNGS_EACH_WAY = 30  # more than a tuning may climb, so that only a bound ends a ladder
_TELLING_DIGITS = 10  # one tour's length differs beyond these, by the order of its sum


def axis(setting: str, values: Sequence[Any]) -> Axis:
    """An axis along one setting. None stands for never."""
    return {_label(x): {setting: x} for x in values}


def axes_of(grid: Mapping[str, Sequence[Any]]) -> dict[str, Axis]:
    """An axis for each setting of a user's grid."""
    return {
        setting: {"none" if x is None else _label(x): {setting: x} for x in values}
        for setting, values in grid.items()
    }


def planned_grid(
    p: Any, name: str, usual: Mapping[str, Any], own: Mapping[str, Any]
) -> tuple[Any, dict[str, int], list[str]]:
    """An algorithm's axes, `tune`'s keywords for them, and its label if its settings go untuned.

    The notebook's `usual` grid grows. A reader's grid among the parameters `p` is tried as it is,
    and so is the grid of the algorithm's class, which may be one of the reader's `own`.
    """
    if name in usual and name not in p.grids:
        return usual[name], {"levels": p.tuning_levels, "extensions": p.tuning_extensions}, []
    if p.grids.get(name):
        return axes_of(p.grids[name]), {}, []
    kind = own.get(name) or algorithm_class(name)
    axes = axes_of(p.grids.get(name, kind.tuning))
    return axes, {}, [kind.label] if not axes and fields(kind) else []


@dataclass(frozen=True)
class Ladder:
    """The `rungs` of a numeric setting, from one natural bound to the other. None is never.

    A tuning begins with the rungs around `start`.
    """

    setting: str
    rungs: Sequence[float | None]
    start: float | None

    def __post_init__(self) -> None:
        if self.start not in self.rungs:
            raise ValueError(f"The start of {self.setting!r}, {self.start}, is none of its rungs.")


def ladder(
    setting: str,
    start: float,
    factor: float = 3,
    low: float = 0,
    high: float = math.inf,
    *,
    whole: bool = False,
    never: bool = False,
) -> Ladder:
    """A ladder of `start` times the powers of `factor`, in two digits, from `low` to `high`.

    With `never`, None takes the place of `high`, as for a wait that outlasts the run.

    Example:
        >>> ladder("population", 20, low=2, high=500, whole=True).rungs
        (2, 7, 20, 60, 180, 500)
    """
    if not (start > 0 and factor > 1):
        raise ValueError(f"A ladder of {setting!r} needs a start above 0 and a factor above 1.")

    def rung(power: int) -> float | None:
        value = min(max(float(f"{start * factor**power:.2g}"), low, int(whole)), high)
        return None if never and value == high else round(value) if whole else value

    powers = range(-_RUNGS_EACH_WAY, _RUNGS_EACH_WAY + 1)
    return Ladder(setting, tuple(dict.fromkeys(map(rung, powers))), rung(0))


def algorithm_from(name: Any, settings: Settings) -> Any:
    """The algorithm of a cell. MIMIC's `keep_one_in` gives `keep` as a share of the samples.

    What `Backpropagation` does not know is a setting of its optimizer.
    """
    settings = dict(settings)
    if one_in := settings.pop("keep_one_in", None):
        samples = settings.get("samples", 200)
        settings.setdefault("keep", min(max(2, int(samples // one_in)), samples - 1))
    if name == "backpropagation":
        own = {key: settings.pop(key) for key in settings.keys() & _OF_DESCENT}
        return Backpropagation(**own, settings=settings)
    return make_algorithm(name, **settings)


def training_from(training: Training, name: Any, settings: Settings) -> tuple[Training, Any]:
    """The training and the algorithm of a cell, in which `step` is a setting of the former."""
    settings = dict(settings)
    stepped = replace(training, step=settings.pop("step", training.step))
    return stepped, algorithm_from(name, settings)


def tune(
    name: str,
    axes: Mapping[str, Axis | Ladder],
    run: Callable[[list[Any]], pd.DataFrame],
    *,
    levels: int | None = None,
    extensions: int = 0,
    fixed: Settings | None = None,
    build: Callable[[str, Settings], Any] = algorithm_from,
    score: str = "best_fitness",
) -> pd.DataFrame:
    """Try `levels` of each axis, or all, and add rows or columns beyond the best cell.

    Beside an axis with fewer levels the other gets more, so that every grid starts about as large.
    The best cell has the best mean `score`, then the fewest evaluations. Of cells that tie in
    both, one inside the grid is chosen, so a plateau ends the search.

    Args:
        run: Takes what `build` makes of some cells, and returns a sweep's `runs`, in their order.
        extensions: The most rows and columns to add.
        fixed: Settings that every cell has, whatever its axes say.

    Returns:
        A row for each cell, with its `settings` and their `levels`; its mean `score`, and the
        `scores` of its `runs`; its mean `evaluations`; the `extension` that added it, or 0; whether
        it is `chosen`; and its `edge`, which is "inside the grid", "at a bound", "on an open
        edge" of a ladder, or "on the grid's edge" at the end of a list of numbers. Cells whose
        settings contradict each other are left out.
    """
    fixed = fixed or {}
    count = MOST_CELLS
    if levels:
        fewest = min([levels, *(len(x) for x in axes.values() if isinstance(x, Mapping))])
        count = levels**2 // fewest
    spans = [_Span(title, along, count, fixed) for title, along in axes.items()]
    cells: dict[Place, dict[str, Any]] = {}
    for extension in range(extensions + 1):
        built = _new_cells(name, spans, fixed, build, cells, is_strict=not (levels and fixed))
        scores = _scores(run([x for _, x in built.values()]), len(built), score) if built else []
        for (place, (settings, _)), found in zip(built.items(), scores, strict=True):
            labels = {span.title: span.labels[at] for span, at in zip(spans, place, strict=True)}
            (row_name, *others), (row, *column) = labels, labels.values()
            about = {"algorithm": name, "row_name": row_name, "row": row}
            about |= {"column_name": " and ".join(others), "column": "\n".join(column)}
            about |= {"settings": json.dumps(settings), "levels": json.dumps(labels)}
            cells[place] = found | about | {"extension": extension}
        if not cells:
            return pd.DataFrame()
        best = min(cells, key=lambda place: _demerit(place, cells, spans))
        beyond = [(span, x) for span, at in zip(spans, best, strict=True) for x in span.untried(at)]
        if not beyond or extension == extensions:
            break
        span, rung = beyond[0]
        span.tried.append(rung)
    return pd.DataFrame(
        cell | {"edge": _edge(place, cells, spans), "chosen": place == best}
        for place, cell in cells.items()
    )


def check_grid(
    name: str,
    grid: Mapping[str, Sequence[Any]],
    fixed: Settings,
    build: Callable[[str, Settings], Any] = algorithm_from,
) -> list[Any]:
    """Return what `build` makes of a user's grid, or refuse a value that suits no cell."""
    spans = [_Span(title, along, MOST_CELLS, fixed) for title, along in axes_of(grid).items()]
    return [built for _, built in _new_cells(name, spans, fixed, build, {}, True).values()]


def _new_cells(
    name: str, spans: list[_Span], fixed: Settings, build: Any, known: Any, is_strict: bool
) -> dict[Place, tuple[Settings, Any]]:
    """A cell may contradict itself or `fixed`, as a population below the user's elites does."""
    if (count := math.prod(len(span.tried) for span in spans)) > MOST_CELLS:
        raise ValueError(f"The grid of {name} has {count:,} cells; the limit is {MOST_CELLS:,}.")
    built = {}
    refusals: dict[tuple[int, int], ValueError] = {}
    for place in itertools.product(*(span.tried for span in spans)):
        if place not in known:
            parts = [span.settings[at] for span, at in zip(spans, place, strict=True)]
            settings = {key: x for part in (*parts, fixed) for key, x in part.items()}
            try:
                built[place] = settings, build(name, settings)
            except ValueError as error:
                refusals |= dict.fromkeys(_levels(place), error)
    usable = {level for place in (*built, *known) for level in _levels(place)}
    for level in refusals.keys() - usable if is_strict else ():
        raise ValueError(f"For {name}, {refusals[level]}")
    return built


def _levels(place: Place) -> list[tuple[int, int]]:
    """A grid with no axes has one cell, and that one level."""
    return [*enumerate(place or [0])]


class _Span:
    """All the levels of one axis, and the places of those that have been tried."""

    def __init__(self, title: str, along: Axis | Ladder, levels: int, fixed: Settings) -> None:
        self.title, self.start, self.is_ordered = title, 0, False
        if isinstance(along, Ladder):
            if along.setting not in fixed:
                self.start, self.is_ordered = list(along.rungs).index(along.start), True
            along = axis(along.setting, along.rungs)
        self.labels, self.settings = zip(*_free_levels(along, fixed), strict=True)
        nearest = sorted(range(len(self.labels)), key=lambda at: (abs(at - self.start), -at))
        self.tried = nearest[:levels]

    def is_extreme(self, at: int) -> bool:
        """Whether this is the least or the greatest of several numbers that are no ladder."""
        values = [x for own in self.settings for x in own.values() if type(x) in (int, float)]
        is_listed = not self.is_ordered and len(values) > 1 and len(self.settings[at]) == 1
        return is_listed and [*self.settings[at].values()] in ([min(values)], [max(values)])

    def beside(self, at: int) -> list[int]:
        return [at + 1, at - 1] if self.is_ordered else []

    def untried(self, at: int) -> list[int]:
        return [x for x in self.beside(at) if 0 <= x < len(self.labels) and x not in self.tried]


def _edge(place: Place, cells: Mapping[Place, Any], spans: list[_Span]) -> str:
    if any(span.untried(at) for span, at in zip(spans, place, strict=True)):
        return _OPEN
    if any(span.is_extreme(at) for span, at in zip(spans, place, strict=True)):
        return _RIM
    around = [
        (*place[:k], x, *place[k + 1 :])
        for k, span in enumerate(spans)
        for x in span.beside(place[k])
    ]
    return _INSIDE if all(other in cells for other in around) else _BOUND


def _loss(cell: Mapping[Any, Any]) -> float:
    loss = float(f"{cell['score']:.{_TELLING_DIGITS}g}") * (-1 if cell["maximize"] else 1)
    return math.inf if math.isnan(loss) else loss


def _demerit(place: Place, cells: Mapping[Place, Any], spans: list[_Span]) -> tuple[float, ...]:
    return (
        _loss(cells[place]),
        cells[place]["evaluations"],
        _EDGES.index(_edge(place, cells, spans)),
        sum(abs(at - span.start) for span, at in zip(spans, place, strict=True)),
    )


def _scores(runs: pd.DataFrame, cells: int, score: str) -> list[dict[Any, Any]]:
    runs = with_optimum_reached(runs, score)
    by_cell = runs.reset_index(drop=True).groupby(lambda row: row // (len(runs) // cells))
    found = by_cell[["method", "measure", "maximize"]].first()
    if score != "best_fitness":
        found["measure"] = score.replace("_", " ").capitalize()
    means = {
        "score": by_cell[score].mean(skipna=False),
        "scores": by_cell[score].agg(list),
        "evaluations": by_cell["evaluations"].mean(),
    }
    if (seen := score.replace("validation_", "train_")) != score:
        means["train_scores"] = by_cell[seen].agg(list)
    return found.assign(**means, runs=by_cell.size()).to_dict("records")


def _label(value: Any) -> str:
    if value is None:
        return "never"
    return str(value) if isinstance(value, str | bool) else f"{value:.10g}"


def _free_levels(levels: Axis, fixed: Settings) -> Iterator[tuple[str, Settings]]:
    """Levels that the user's `fixed` settings make equal count as one."""
    seen = []
    for label, settings in levels.items():
        free = {name: value for name, value in settings.items() if name not in fixed}
        if free not in seen:
            seen.append(free)
            relabelled = ", ".join(map(str, free.values())) or "fixed"
            yield label if free == settings else relabelled, free


def chosen_settings(cells: pd.DataFrame) -> dict[str, Settings]:
    """Return the settings that `tune` chose, by algorithm. Of several grids, the best one's."""
    chosen = cells[cells["chosen"]]
    if chosen["algorithm"].duplicated().any():
        chosen = chosen.sort_values("evaluations", kind="stable")
        chosen = chosen.iloc[np.argsort([*map(_loss, chosen.to_dict("records"))], kind="stable")]
    best = chosen.drop_duplicates("algorithm")
    return dict(zip(best["algorithm"], map(json.loads, best["settings"]), strict=True))
