"""A run as its notebook sees it: checked parameters in, a whole run folder out."""

import ast
import io
import json
import os
import re
import time
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from helpers.runs.digests import file_digest, logic_digest, value_digest
from helpers.runs.planning.parameters import Parameters
from helpers.runs.planning.project import Project
from helpers.runs.progress import say
from helpers.runs.storage.cache import Cache
from helpers.runs.storage.folder import (
    FIGURE_DPI,
    SUMMARY,
    RunFolder,
    figure_file,
    spreadsheet_text,
)
from helpers.runs.storage.privacy import path_scrubber
from helpers.runs.storage.provenance import provenance
from helpers.runs.storage.resuming import ResumeCache, files_read, load_watched
from helpers.runs.storage.writing import HANDOVER_VARIABLE, check_replaceable, reserved, store
from helpers.runs.workers.mapping import Workers
from helpers.runs.workers.processes import PARENT_VARIABLE, die_with_parent, hold_to_one_core
from helpers.text import escape_markdown

if TYPE_CHECKING:
    import pandas as pd

# Under `evobook run --force`, nothing that a user's code has computed is reused.
FORCE_VARIABLE = "EVOBOOK_FORCE"


def start_run[Model: Parameters](model: type[Model], variables: Mapping[str, Any]) -> Run[Model]:
    """Check a notebook's parameters, which are among its `globals()`, and begin its run."""
    names = [*model.model_fields, *_assigned_as_parameters(model, variables)]
    parameters = model.checked({name: variables[name] for name in names if name in variables})
    hold_to_one_core()
    if parent := os.environ.pop(PARENT_VARIABLE, None):
        die_with_parent(int(parent))
    return Run(parameters)


def _assigned_as_parameters(model: type[Parameters], variables: Mapping[str, Any]) -> list[str]:
    """Find the names set by the parameters cell and by papermill, which only warns of a typo."""
    if "In" not in variables:  # not a notebook, so there is no history of cells
        plain = str | int | float | list | tuple
        return [n for n, value in variables.items() if n[0].islower() and isinstance(value, plain)]
    names: list[str] = []
    for cell in variables["In"]:
        try:
            statements = ast.parse(cell).body
        except SyntaxError:
            continue
        targets = [t for s in statements if isinstance(s, ast.Assign) for t in s.targets]
        assigned = [target.id for target in targets if isinstance(target, ast.Name)]
        if 2 * len(model.model_fields.keys() & assigned) > len(model.model_fields):
            names = assigned  # the latest execution of that cell counts
        elif cell.startswith("# Parameters\n"):
            names += assigned
    return names


class Run[Model: Parameters]:
    """Collects a notebook's tables and facts, and writes them all at once in `finish`."""

    def __init__(self, parameters: Model) -> None:
        self.parameters = parameters
        self._started = time.monotonic()
        self._files: dict[str, bytes] = {}
        self._tables: dict[str, dict[str | None, pd.DataFrame]] = {}
        self._resuming: Cache | None = None
        self._captions: dict[str, str] = {}
        self._notes: dict[str, Any] = {}
        notebook = re.sub(r"(?<!^)(?=[A-Z])", "_", type(parameters).__name__).lower()
        self._info: dict[str, Any] = {
            "notebook": notebook,
            "experiment": None,
            "profile": None,
            "parameters": parameters.settings(),
            "inputs": parameters.input_digests(),
            "identity": parameters.identity(),
            "started": datetime.now(UTC).isoformat(timespec="seconds"),
            **provenance(),
        }
        check_replaceable(self._destination, self._info["identity"])
        self.workers = Workers(parameters.workers, parameters.scheduler)

    def save(self, name: str, table: pd.DataFrame, protocol: str | None = None) -> None:
        """Add `table` to the run as `name.parquet`, or as the rows of one `protocol` in that.

        An index is kept only if it has a name.
        """
        rows = table.copy()
        if protocol:
            rows.insert(0, "protocol", protocol)
        self._tables.setdefault(_checked_name(name), {})[protocol] = rows

    def figure(self, name: str, caption: str, drawn: Any) -> None:
        """Show a plot, and add it to the run as `figures/name.pdf` and `.png`.

        `drawn` is the axes that a plot returned, or a list of the panels of one figure.
        """
        import matplotlib.pyplot as plt
        from IPython.display import Image, Markdown, display

        figure = (drawn[0] if isinstance(drawn, list) else drawn).get_figure(root=True)
        for kind, stamp in (("png", "Software"), ("pdf", "CreationDate")):
            file = io.BytesIO()
            # Journals refuse the Type 3 fonts that matplotlib embeds by default.
            with plt.rc_context({"pdf.fonttype": 42}):
                figure.savefig(file, format=kind, dpi=FIGURE_DPI, metadata={stamp: None})
            figure.set_layout_engine("none")  # it is laid out now
            self._files[figure_file(_checked_name(name), kind)] = file.getvalue()
        plt.close(figure)
        self._captions[name] = caption
        png, width = self._files[figure_file(name, "png")], round(100 * figure.get_figwidth())
        display(Image(png, width=width, alt=caption), Markdown(f"*{escape_markdown(caption)}*"))

    def attach(self, name: str, text: str) -> None:
        """Add a text file to the run."""
        _checked_name(name.replace(".", "_"))
        self._files[name] = text.encode()

    def load_own_code(self, load: Callable[[], Any]) -> tuple[Any, Any]:
        """Return what `load` makes of a user's code, and a cache that lasts until the run ends.

        If the run has no such code, that is True, which stands for the usual cache.
        """
        sources = [file for file in self.parameters.input_files() if file.suffix.lower() == ".py"]
        if not sources:
            return load(), True
        loaded, held = load_watched(load, sources)
        ours = logic_digest(type(self.parameters).__module__.rpartition(".")[0])
        self._resuming = ResumeCache("unfinished", self._info["identity"], ours, held)
        if os.environ.get(FORCE_VARIABLE):
            self._resuming.path.unlink(missing_ok=True)
        if self._resuming.path.exists():
            say("Resuming, with the runs whose inputs are unchanged. --force reuses none.")
        return loaded, self._resuming

    def restate(self, **parameters: Any) -> None:
        """Record that a cell has replaced these parameters, which makes this another run."""
        self._info["parameters"] |= parameters
        self._info["identity"] = value_digest(self.parameters.identity(), parameters)
        check_replaceable(self._destination, self._info["identity"])

    @property
    def _destination(self) -> Path:
        name = f"{self._info['notebook']}-{self._info['identity'][:8]}"
        chosen = os.environ.get(HANDOVER_VARIABLE) or self.parameters.out
        return Path(chosen or Project.find().named_folder(name)).expanduser().resolve()

    def note(self, **facts: Any) -> None:
        """Add JSON facts to `run.json`, such as the device or the data's digests."""
        self._notes |= json.loads(json.dumps(facts, default=lambda value: value.tolist()))

    def say(self, line: str) -> None:
        """Show `line` in the notebook, and in the terminal at once."""
        say(line)

    def finish(
        self,
        summary: pd.DataFrame,
        answer: str = "",
        lead: Sequence[str] = (),
        columns: Sequence[str] = (),
    ) -> RunFolder:
        """Write the run folder, and show the `answer` to the notebook's question.

        `summary` has a row per method, named in its first column. `lead` names the figures that
        bear out the answer, which come before the others on the run's page. `columns`
        are those that the terminal prints, if not all.
        """
        if list(summary.columns[:1]) != ["method"]:
            raise ValueError("The summary's first column must be 'method'.")
        summary = summary.infer_objects()
        text = list(summary.select_dtypes(exclude=["number", "bool"]).columns)
        for column in text:
            summary[column] = summary[column].map(spreadsheet_text, na_action="ignore")
        info, given = self._notes | self._info, self.parameters.input_files()
        read = files_read([Path(), given[0].parent]) if self._resuming else []
        scrub = path_scrubber([*given, *read])
        info["inputs"] = {scrub(str(file)): file_digest(file) for file in read} | info["inputs"]
        info |= {
            "workers": self.workers.count,
            "duration_seconds": round(time.monotonic() - self._started, 2),
            "text_columns": text,
            "answer": answer,
            "printed_columns": list(columns),
            "figures": {
                n: self._captions[n] for n in (*lead, *self._captions) if n in self._captions
            },
        }
        files = {**self._files, SUMMARY: summary.to_csv(index=False).encode()}
        files |= {f"{name}.parquet": _as_parquet(parts) for name, parts in self._tables.items()}
        with reserved(self._destination):
            check_replaceable(self._destination, self._info["identity"])
            folder = store(self._destination, scrub(info), files)
        self.workers.close()
        if self._resuming:
            self._resuming.path.unlink(missing_ok=True)
        if answer:
            from IPython.display import display

            shown = {"text/plain": answer, "text/markdown": f"**{escape_markdown(answer)}**"}
            display(shown, raw=True)
        if HANDOVER_VARIABLE not in os.environ:
            print(f"The tables and figures are in {os.path.relpath(self._destination)}")
        return folder


def _as_parquet(parts: Mapping[Any, pd.DataFrame]) -> bytes:
    import pandas as pd

    table = pd.concat(parts.values())
    named = any(level is not None for level in table.index.names)
    return table.to_parquet(index=named, compression="zstd")


def _checked_name(name: str) -> str:
    if not re.fullmatch(r"\w[\w-]*", name):
        raise ValueError(f"A table or figure's name takes letters, digits, _ and -, not {name!r}.")
    return name
