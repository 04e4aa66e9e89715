"""The runs on one data set, sorted into the cells of the settings that the paper leaves open."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import pandas as pd

from helpers.activations import checks
from helpers.report.judging.claim import Cell, Setting
from helpers.report.shown import ShownRun, load_run
from helpers.text import listing

from .source import EPOCHS, POPULATION, SETUPS, run_of

FEWEST_EPOCHS, FEWEST_SEARCHES = 10, 3


@dataclass
class Searches:
    """The searches of one cell: their winners' final runs and ReLU's, and the last generations."""

    winners: pd.DataFrame
    relu: pd.DataFrame
    functions: pd.DataFrame
    shares: pd.DataFrame
    checked: checks.SearchChecks
    members: int  # of the first generation, times the generations
    full_scale: bool
    unsound: list[int]  # the searches that would fail the checks by themselves

    @cached_property
    def each(self) -> pd.DataFrame:
        """A row for each search, with its winner's initializer and shape."""
        return self.winners.drop_duplicates("search").merge(self.functions, on="formula")

    @property
    def size(self) -> tuple[bool, int]:
        return self.full_scale, self.members

    @property
    def obstacle(self) -> str:
        if len(self.each) < FEWEST_SEARCHES:
            return f"under {FEWEST_SEARCHES} searches"
        return listing(self.checked.faults) if self.checked.faults else ""

    @property
    def caveat(self) -> str:
        if not self.full_scale:
            return "a smaller search than the paper's"
        return "some of the searches fail their checks" * bool(self.unsound)


def evidence_of(dataset: str) -> Evidence:
    return _shared(
        dataset, run_of(dataset), *(load_run(f"{n}_{dataset}") for n in ("settings", "replica"))
    )


@lru_cache(maxsize=len(SETUPS))
def _shared(dataset: str, *runs: ShownRun) -> Evidence:
    """Pages that show the same runs sort them into cells once."""
    return Evidence(dataset, *runs)


def _split(table: pd.DataFrame, factors: list[str], fixed: dict) -> dict[Setting, pd.DataFrame]:
    """A table's rows by cell. A factor that did not vary has the value in `fixed`."""
    filled = table.assign(**{name: fixed[name] for name in factors if name not in table})
    return dict(list(filled.groupby(factors, sort=False)))


def _unsound(fidelity: pd.DataFrame, winners: pd.DataFrame) -> list[int]:
    """A search whose trees were not checked is judged with those that were."""
    failing = []
    for search, runs in winners.groupby("search"):
        own = fidelity[fidelity.search == search] if "search" in fidelity else fidelity
        if checks.SearchChecks.of(own if len(own) else fidelity, runs).faults:
            failing.append(int(search))  # type: ignore[call-overload]
    return failing


@dataclass
class Evidence:
    """Runs of the notebooks `activation_search`, `activation_settings` and `paper_search`."""

    dataset: str
    main: ShownRun
    swept: ShownRun
    replica: ShownRun

    @property
    def network_factors(self) -> list[str]:
        return ["pooling"] if self.dataset == "cifar10" else ["l2", "class_weights"]

    @property
    def search_factors(self) -> list[str]:
        return [
            *self.network_factors,
            "retraining",
            *["metric"] * (self.dataset == "german_credit"),
        ]

    def network_of(self, setting: Setting) -> Setting:
        """The values of the `network_factors`, among those of the `search_factors`."""
        return setting[: len(self.network_factors)]

    @property
    def reference_network(self) -> Setting | None:
        return self.reference and self.network_of(self.reference)

    @property
    def table_run(self) -> ShownRun:
        """The run in which the paper's functions were tested most fully."""
        return self.swept or self.main

    def _settings(self, run: ShownRun) -> dict:
        """A run of the first release names no `retraining`, and kept its scores."""
        metric = run.info.get("metric", {}).get("original")
        return {"retraining": "kept"} | run.info.get("settings", {}) | {"metric": metric}

    @cached_property
    def reference(self) -> Setting | None:
        """The values of the `search_factors` in the reference cell."""
        if not self.table_run:
            return None
        settings = self._settings(self.table_run)
        if self.swept:
            own = {"retraining": self._settings(self.main)["retraining"]}
            settings |= own | self.swept.table("cells").query("reference").iloc[0].to_dict()
        return tuple(settings[name] for name in self.search_factors)

    @cached_property
    def tables(self) -> dict[Setting, pd.DataFrame]:
        """The final runs of ReLU and the paper's functions, by the `network_factors`.

        The searches' own final runs replace the sweep's in a cell where they have more `epochs`.
        """
        swept, main = self._runs_of(self.swept, "sweep"), self._runs_of(self.main, "finals")
        if swept:
            whole = main and not self._settings(self.main)["final_rows"]
            main = {
                cell: runs
                for cell, runs in main.items()
                if whole and cell in swept and runs.epochs.max() > swept[cell].epochs.max()
            }
        return swept | main | self._runs_of(self.swept, "finals")

    def _runs_of(self, run: ShownRun, name: str) -> dict[Setting, pd.DataFrame]:
        if not run.has(name, "original"):
            return {}
        fixed = self._settings(run)
        epochs = (name == "sweep" and run.parameters.get("sweep_epochs")) or fixed["final_epochs"]
        return _split(
            run.table(name, "original").assign(epochs=epochs), self.network_factors, fixed
        )

    @property
    def too_small(self) -> str:
        """Why the `tables` give no verdict, if they do not."""
        epochs = min(runs.epochs.max() for runs in self.tables.values())
        small = epochs < FEWEST_EPOCHS or self._settings(self.table_run)["final_rows"]
        return "too few epochs or rows" if small else ""

    def distances(self) -> dict[Setting, float]:
        return {
            cell: checks.baseline_distance(runs[runs.method == "ReLU"], self.dataset)
            for cell, runs in self.tables.items()
        }

    @cached_property
    def baseline_caveat(self) -> str:
        repeated = any(distance <= 1 for distance in self.distances().values())
        return "" if repeated else "no setting repeats the paper's ReLU"

    @cached_property
    def searches(self) -> dict[Setting, Searches]:
        """By the `search_factors`. Where several runs searched a cell, the largest counts."""
        found = self._searches_of(self.swept, "winners", "sweep")
        found += self.searches_in(self.main) + self.searches_in(self.replica)
        return dict(sorted(found, key=lambda pair: pair[1].size))

    def by_search(self, measure: Callable[[Searches], Cell]) -> dict[Setting, Cell]:
        """Measure each cell's searches, and say where they are too few, too small or broken."""
        cells = {}
        for setting, own in self.searches.items():
            found = measure(own)
            limits = own.obstacle or found.obstacle, own.caveat or found.caveat
            cells[setting] = Cell(found.estimate, *limits)
        return cells

    def searches_in(self, run: ShownRun) -> list[tuple[Setting, Searches]]:
        return self._searches_of(run, "finals", "finals")

    def _searches_of(
        self, run: ShownRun, winners: str, relu: str
    ) -> list[tuple[Setting, Searches]]:
        if not (run.has(winners, "original") and run.has("fidelity")):
            return []
        fixed, factors, known = self._settings(run), self.search_factors, SETUPS[self.dataset]
        best = run.table(winners, "original").query("group == 'evolved' and chosen")
        plain = run.table(relu, "original").query("method == 'ReLU'")
        last = run.table("shares", "original").query("arm == 'evolution'")
        last = last[last.generation == last.generation.max()]
        relus = _split(plain, self.network_factors, fixed)
        shares, fidelity = (_split(t, factors, fixed) for t in (last, run.table("fidelity")))
        full_scale = (
            fixed["population"] >= POPULATION
            and fixed["generations"] >= known.generations
            and fixed["epochs"] >= EPOCHS
            and not fixed["search_rows"]
        )
        return [
            (
                cell,
                Searches(
                    runs,
                    relus[self.network_of(cell)],
                    run.table("functions"),
                    shares[cell],
                    checks.SearchChecks.of(fidelity[cell], runs),
                    fixed["population"] * fixed["generations"],
                    full_scale,
                    _unsound(fidelity[cell], runs),
                ),
            )
            for cell, runs in _split(best, factors, fixed).items()
        ]

    @property
    def ranks(self) -> dict[Setting, pd.DataFrame]:
        """Random trees' fitness after a short and two full trainings, by the `network_factors`."""
        if not self.swept.has("ranks"):
            return {}
        return _split(self.swept.table("ranks"), self.network_factors, self._settings(self.swept))
