"""Reading a run folder."""

import functools
import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

from helpers.runs.names import unknown_name

if TYPE_CHECKING:
    import pandas as pd

FORMAT_VERSION = 1
INFO, SUMMARY, NOTEBOOK = "run.json", "summary.csv", "notebook.ipynb"
# A spreadsheet takes a cell that starts so for a formula, unless an apostrophe comes first.
FORMULA_START = r"'*[=+\-@\t\r]"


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
        except (OSError, ValueError, KeyError, TypeError):
            raise ValueError(f"{path} is not a run folder: it has no readable {INFO}.") from None
        if version > FORMAT_VERSION:
            raise ValueError(f"{path} has format {version}, which needs a newer evobook.")

    @classmethod
    def if_present(cls, path: Path) -> "RunFolder | None":
        """Return the run at `path`, or None if there is none, or some of its files are gone."""
        try:
            run = cls(path)
        except ValueError:
            return None
        return run if all((path / name).is_file() for name in run.info["files"]) else None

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
    def answer(self) -> str:
        """The answer to the notebook's question, if the run recorded one."""
        return self.info.get("answer", "")

    @property
    def figures(self) -> dict[str, str]:
        """The caption of each figure in `figures/`, by its name."""
        return self.info.get("figures", {})

    @functools.cached_property
    def summary(self) -> "pd.DataFrame":
        """A row for each method compared."""
        import pandas as pd

        text = self.info["text_columns"]
        frame = pd.read_csv(
            self.path / SUMMARY,
            dtype=dict.fromkeys(text, "str"),
            keep_default_na=False,
            na_values=[""],
        )
        for column in text:
            frame[column] = frame[column].str.replace(f"^'(?={FORMULA_START})", "", regex=True)
        return frame

    @property
    def tables(self) -> list[str]:
        """The names of the run's tables."""
        files = self.info["files"]
        return [name.removesuffix(".parquet") for name in files if name.endswith(".parquet")]

    def has(self, name: str) -> bool:
        """Say whether the run saved a table of this name."""
        return name in self.tables

    def table(self, name: str) -> "pd.DataFrame":
        """Read one of the run's tables."""
        import pandas as pd

        if not self.has(name):
            raise unknown_name("table", name, self.tables)
        return pd.read_parquet(self.path / f"{name}.parquet")
