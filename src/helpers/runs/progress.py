"""Lines and progress bars that reach the user's terminal from inside a notebook."""

import functools
import os
import sys
import threading
from typing import TextIO

from tqdm import tqdm

# `evobook run` hands the kernel its own terminal under this variable, as a file descriptor.
TERMINAL_VARIABLE = "EVOBOOK_TERMINAL"
_LAYOUT = (
    "  {desc}: {percentage:3.0f}%{bar} {n_fmt}/{total_fmt}, {elapsed} so far, {remaining} left"
)
_LOG_INTERVAL_SECONDS = 15


@functools.cache
def _terminal() -> TextIO | None:
    # Removed, because child processes inherit the variable but not the descriptor.
    descriptor = os.environ.pop(TERMINAL_VARIABLE, None)
    return os.fdopen(int(descriptor), "w", buffering=1) if descriptor else None


def say(line: str) -> None:
    """Print `line` in the notebook and, under `evobook run`, in the terminal at once."""
    print(line, flush=True)
    if terminal := _terminal():
        _Bar.write(f"  {line}", file=terminal)


class _Bar(tqdm):
    monitor_interval = 0
    _lock = threading.RLock()  # the default is a semaphore, which a killed process leaks


class _Log:
    """Takes a bar's redrawings, and writes each as a line, since a file cannot be redrawn."""

    def __init__(self, file: TextIO) -> None:
        self.file = file

    def write(self, text: str) -> None:
        if text.strip():
            print(text.strip("\r\n").rstrip(), file=self.file, flush=True)


def _is_screen(file: TextIO) -> bool:
    return file.isatty() and os.get_terminal_size(file.fileno()).columns > 0


def progress_bar(description: str | None, total: float, done: float = 0) -> tqdm:
    """Return a bar with an estimate of the time left; without a description it stays hidden."""
    terminal = _terminal()
    log = _Log(terminal) if terminal and not _is_screen(terminal) else None
    return _Bar(
        desc=description,
        total=total,
        initial=done,
        disable=description is None,
        file=log or terminal or sys.stderr,
        bar_format=_LAYOUT.replace("{bar}", "" if log else " {bar}"),
        mininterval=_LOG_INTERVAL_SECONDS if log else 0.2,
        miniters=0,
        delay=1,
        smoothing=0.05,
        position=0 if log else None,
        leave=not log,
        dynamic_ncols=not log,
    )
