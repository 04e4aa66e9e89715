"""Executing a notebook with papermill."""

import logging
import re
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from helpers.runs.planning.plan import is_parameters_cell

from .private_kernel import started_kernel

# evobook raises these, with messages that stand by themselves.
_OWN_ERRORS = ("ValueError", "OSError", "ChildProcessError")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")


def execute_notebook(
    path: Path, parameters: Mapping[str, Any], environment: Mapping[str, str]
) -> dict[str, Any]:
    """Return the executed notebook, less its libraries' warnings; progress goes to stderr.

    If it does not run to its end, the notes of the ValueError hold the details.
    """
    with tempfile.TemporaryFile() as log, started_kernel(environment, log.fileno()) as kernel:
        # Imported only now, because that takes as long as the kernel needs to start.
        import nbformat
        import papermill
        from nbclient.exceptions import DeadKernelError

        notebook = nbformat.read(path, as_version=4)
        for cell in filter(is_parameters_cell, notebook.cells):
            cell.source = ""
        logging.getLogger("papermill").disabled = True
        try:
            executed = papermill.execute_notebook(
                notebook,
                None,
                parameters=dict(parameters),
                progress_bar=False,
                km=kernel,
                start_timeout=600,
                iopub_timeout=600,
            )
        except papermill.PapermillExecutionError as error:
            cause = (
                error.evalue
                if error.ename in _OWN_ERRORS
                else f"{error.ename}: {error.evalue}. `evobook --traceback run` shows where."
            )
            failure = ValueError(f"{path.name} stopped in cell {error.exec_count}. {cause}")
            failure.add_note(_COLOUR.sub("", "\n".join(error.traceback)))
            raise failure from None
        except DeadKernelError:
            failure = ValueError(
                f"The process of {path.name} died, most likely for lack of memory. "
                "The same command resumes the run; fewer workers need less memory."
            )
            log.seek(0)
            failure.add_note(log.read().decode(errors="replace"))
            raise failure from None
    del executed.metadata["papermill"]
    executed.cells = [cell for cell in executed.cells if not is_parameters_cell(cell)]
    for cell in executed.cells:
        if cell.cell_type == "code":
            cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
    return executed
