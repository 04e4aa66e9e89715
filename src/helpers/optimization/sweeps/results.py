"""The tables that a sweep returns."""

from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd

from .recording import COUNTS, Outcome


class Sweep:
    """Tidy tables, each an attribute: `runs` has a row a run, and `curves` a row a checkpoint.

    Every row names its `problem`, `method` and `seed`, and has a column for each setting that
    varies. `measure`, `maximize` and `optimum` tell a plot how to label a fitness.
    """

    def __init__(
        self, tables: dict[str, pd.DataFrame], algorithms: dict[tuple[str, str], Any] | None = None
    ) -> None:
        self.tables, self._algorithms = tables, algorithms or {}

    def best(self) -> Any:
        """The algorithm with the best mean result and, of equals, the fewest evaluations.

        A `Training` is judged by its validation loss, and never by its test rows.
        """
        runs = self.runs
        if runs["problem"].nunique() > 1:
            raise ValueError("The best algorithm is that of one problem. Sweep that one alone.")
        if "train_loss" in runs and "validation_loss" not in runs:
            raise ValueError("A Training without validation rows has nothing to choose by.")
        losses = runs["best_fitness"].mask(runs["maximize"], -runs["best_fitness"])
        solved = runs["stopped"] == "target"  # such runs are equal in all but their cost
        losses = runs.get("validation_loss", losses.mask(solved, losses[solved].max()))
        means = (
            runs.assign(loss=losses).groupby(["method", "variant"])[["loss", "evaluations"]].mean()
        )
        return self._algorithms[means.sort_values(["loss", "evaluations"]).index[0]]

    def __getattr__(self, name: str) -> pd.DataFrame:
        if name not in vars(self).get("tables", ()):
            raise AttributeError(f"This sweep did not record a table {name!r}.")
        return self.tables[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.tables]

    def __repr__(self) -> str:
        return f"Sweep({len(self.runs):,} runs; tables: {', '.join(self.tables)})"

    @classmethod
    def join(cls, sweeps: Iterable[Sweep]) -> Self:
        """Put the rows of several sweeps in one set of tables."""
        parts: dict[str, list[pd.DataFrame]] = {}
        algorithms: dict[tuple[str, str], Any] = {}
        for found in sweeps:
            algorithms |= found._algorithms
            for name, table in found.tables.items():
                parts.setdefault(name, []).append(table)
        joined = {name: pd.concat(tables, ignore_index=True) for name, tables in parts.items()}
        return cls(joined, algorithms)

    @classmethod
    def gather(
        cls,
        problems: list[dict[str, Any]],
        algorithms: list[dict[str, Any]],
        runs: list[tuple[int, int, int]],
        outcomes: list[Outcome],
        swept: list[Any],
    ) -> Self:
        """Label outcomes. Each of `runs` is a place in `problems` and `algorithms`, and a seed.

        `swept` are the algorithms themselves.
        """
        problem, algorithm, seed = np.transpose(runs)
        maximize = [outcome["runs"].pop("maximize")[0] for outcome in outcomes]
        measured = {column for outcome in outcomes for part in outcome.values() for column in part}
        labels = pd.DataFrame({"seed": seed, "maximize": maximize})
        for kind, about, places in (
            ("algorithm", algorithms, algorithm),
            ("problem", problems, problem),
        ):
            own = pd.DataFrame(about).iloc[places].reset_index(drop=True)
            taken = own.columns.intersection([*labels, *measured])
            labels = own.rename(columns={name: f"{kind}_{name}" for name in taken}).join(labels)
        tables = {}
        for name in dict.fromkeys(name for outcome in outcomes for name in outcome):
            having = [index for index, outcome in enumerate(outcomes) if name in outcome]
            parts = [outcomes[index][name] for index in having]
            lengths = [len(next(iter(part.values()))) for part in parts]
            columns = {
                column: _stacked(
                    [
                        part[column] if column in part else [np.nan] * n
                        for part, n in zip(parts, lengths, strict=True)
                    ]
                )
                for column in dict.fromkeys(column for part in parts for column in part)
            }
            columns |= {name: columns[name].astype(np.int64) for name in COUNTS if name in columns}
            rows = labels.iloc[np.repeat(having, lengths)].reset_index(drop=True)
            tables[name] = rows.assign(**columns)
        names = [(about["method"], about["variant"]) for about in algorithms]
        return cls(tables, dict(zip(names, swept, strict=True)))


def _stacked(pieces: Sequence[Any]) -> Any:
    """One column from each run's piece of it. States stay one array to a row."""
    is_flat = np.ndim(pieces[0]) == 1
    return np.concatenate(pieces) if is_flat else [state for piece in pieces for state in piece]
