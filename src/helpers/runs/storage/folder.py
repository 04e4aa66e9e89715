"""Reading a run folder."""

import functools
import hashlib
import io
import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from helpers.runs.names import unknown_name

if TYPE_CHECKING:
    import pandas as pd

FORMAT_VERSION = 1
FIGURE_DPI = 150
INFO, SUMMARY, NOTEBOOK = "run.json", "summary.csv", "notebook.ipynb"
# A spreadsheet takes a cell that starts so for a formula, unless an apostrophe comes first.
_FORMULA_START = r"'*[=+\-@\t\r]"

# The table that lists every method of the summary, in the folders that have no checksums.
_SUMMARIZED = {"activation_search": "finals", "discrete_optimization": "runs", "nn_weights": "runs"}
_NETWORK_FACTS = {"units": "Loss", "maximize": False, "optimum": None}


def checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def info_checksum(info: Mapping[str, Any]) -> str:
    """The checksum that `run.json` holds of itself, which covers all but the checksums."""
    return checksum(json.dumps({**info, "checksums": None}, sort_keys=True).encode())


def spreadsheet_text(value: object) -> str:
    """Write a value as a cell that no spreadsheet runs as a formula."""
    return f"'{value}" if re.match(_FORMULA_START, str(value)) else str(value)


def figure_file(name: str, kind: str) -> str:
    """Return the place of a figure's `png` or `pdf` within a run folder."""
    return f"figures/{name}.{kind}"


class RunFolder:
    """A finished run: `run.json`, `summary.csv`, Parquet tables and the executed notebook."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        try:
            self.info: dict[str, Any] = json.loads((self.path / INFO).read_bytes())
            version = int(self.info["evobook_format"])
        except OSError, ValueError, KeyError, TypeError:
            raise ValueError(f"{path} is not a run folder: it has no readable {INFO}.") from None
        if version > FORMAT_VERSION:
            raise ValueError(f"{path} has format {version}, which needs a newer evobook.")

    @classmethod
    def if_present(cls, path: Path) -> RunFolder | None:
        """Return the run at `path`, whole or damaged, or None if there is none."""
        try:
            return cls(path)
        except ValueError:
            return None

    def __repr__(self) -> str:
        return f"RunFolder({self.path.name!r})"

    @property
    def parameters(self) -> dict[str, Any]:
        """Every parameter that can affect a result."""
        return self.info["parameters"]

    @property
    def profile(self) -> str | None:
        """The profile that the run started from, or None for a notebook's own defaults."""
        return self.info["profile"]

    @property
    def is_of_first_release(self) -> bool:
        """Whether release 0.1.0 made the run. Every later one records checksums."""
        return "checksums" not in self.info

    @property
    def answer(self) -> str:
        """The answer to the notebook's question, if the run recorded one."""
        return self.info.get("answer", "")

    @property
    def figures(self) -> dict[str, str]:
        """The caption of each figure in `figures/`, by its name."""
        return self.info.get("figures", {})

    @functools.cached_property
    def summary(self) -> pd.DataFrame:
        """A row for each method compared."""
        import pandas as pd

        text = self.info["text_columns"]
        frame = pd.read_csv(
            io.BytesIO(self.read(SUMMARY)),
            dtype=dict.fromkeys(text, "str"),
            keep_default_na=False,
            na_values=[""],
        )
        for column in text:
            frame[column] = frame[column].str.replace(f"^'(?={_FORMULA_START})", "", regex=True)
        if self.is_of_first_release and self._lacks_rows(frame):
            raise self._damage(SUMMARY, "is cut short")
        return frame

    @property
    def tables(self) -> list[str]:
        """The names of the run's tables."""
        files = self.info["files"]
        return [name.removesuffix(".parquet") for name in files if name.endswith(".parquet")]

    def has(self, name: str) -> bool:
        """Say whether the run saved a table of this name."""
        return name in self.tables

    def table(self, name: str) -> pd.DataFrame:
        """Read one of the run's tables."""
        import pandas as pd

        if not self.has(name):
            raise unknown_name("table", name, self.tables)
        table = pd.read_parquet(io.BytesIO(self.read(f"{name}.parquet")))
        # The first release's tables do not say what their fitness is, as plots need them to.
        facts = self.info.get("problem") or ("network" in self.info and _NETWORK_FACTS)
        if facts and self.is_of_first_release:
            known = {"maximize": facts["maximize"], "optimum": facts["optimum"]}
            table.attrs = known | {"measure": facts["units"]}
        return table

    def read(self, name: str) -> bytes:
        """Return one of the run's files, or raise a ValueError if it is not as it was written."""
        if not (self.path / name).is_file():
            raise self._damage(name, "is missing")
        content = (self.path / name).read_bytes()
        if not self.is_of_first_release:
            if checksum(content) != self.info["checksums"].get(name):
                raise self._damage(name, "was cut short or changed after the run")
        elif not _has_its_ending(name, content):
            raise self._damage(name, "is cut short")
        return content

    def checked(self) -> RunFolder:
        """Return the run, or raise a ValueError that names a damaged table or summary."""
        for name in self.tables:
            self.read(f"{name}.parquet")
        _ = self.summary
        return self

    def notebook(self) -> dict[str, Any]:
        """Return the executed notebook, with any edits that a user has made to it."""
        try:
            return json.loads((self.path / NOTEBOOK).read_bytes())
        except OSError, ValueError:
            raise self._damage(NOTEBOOK, "is missing or cut short") from None

    def edited_files(self) -> list[str]:
        """The files that evobook wrote, and that are there but no longer as it wrote them."""
        present = [name for name in self.info["files"] if (self.path / name).is_file()]
        if not self.is_of_first_release:
            sums = self.info["checksums"]
            found = {name: checksum((self.path / name).read_bytes()) for name in present}
            found[INFO] = info_checksum(self.info)
            return [name for name in found if found[name] != sums.get(name)]
        # No checksums. run.json was written last, and the notebook without a final line end.
        written = (self.path / INFO).stat().st_mtime + 2
        return [
            name
            for name in present
            if (self.path / name).stat().st_mtime > written
            or (name == NOTEBOOK and (self.path / name).read_bytes().endswith(b"\n"))
        ]

    def is_intact(self) -> bool:
        """Whether the checksums vouch for the run. Its notebook and scripts may be edited."""
        try:
            if NOTEBOOK in self.info["files"]:
                self.notebook()
        except ValueError:
            return False
        return (
            not self.is_of_first_release
            and all((self.path / name).is_file() for name in self.info["files"])
            and all(name.endswith((".ipynb", ".py")) for name in self.edited_files())
        )

    def _lacks_rows(self, summary: pd.DataFrame) -> bool:
        """Whether a summary that has no checksum was cut at the end of a line."""
        source = _SUMMARIZED.get(self.info["notebook"], "")
        if not self.has(source):
            return False
        methods = self.table(source)[["protocol", "method"]].drop_duplicates()
        # An activation search adds a row for each protocol's best standard activation.
        added = methods["protocol"].nunique() if source == "finals" else 0
        return len(summary) < len(methods) + added

    def _damage(self, name: str, fault: str) -> ValueError:
        return ValueError(
            f"{self.path / name} {fault}. Restore it, repeat the run, or move its folder away."
        )


def _has_its_ending(name: str, content: bytes) -> bool:
    ending = {".parquet": b"PAR1", ".csv": b"\n"}.get(Path(name).suffix, b"")
    return len(content) > len(ending) and content.endswith(ending)
