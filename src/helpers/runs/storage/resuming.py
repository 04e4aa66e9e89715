"""Resuming a run of a user's own code, which no hash of its source can vouch for.

Its results are kept only until the run ends. They are reused only while all that the code has
loaded is unchanged: the objects that it holds, and every file that it has opened.
"""

import functools
import hashlib
import os
import pickle
import sys
import uuid
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from helpers.runs.workers.sharing import Packer

from .cache import Cache, cache_folder

_opened: dict[str, str] = {}  # each file that this process has read, as it first found it


class ResumeCache(Cache):
    """A cache whose values each have `files`: what `opened_files` gave where they were computed."""

    def put_many(self, values: Mapping[str, Any]) -> None:
        # What this process has loaded may have travelled to the worker.
        super().put_many({key: x | {"files": x["files"] | _opened} for key, x in values.items()})

    def get_many(self, keys: Iterable[str]) -> dict[str, Any]:
        current = functools.cache(_stamp)
        return {
            key: value
            for key, value in super().get_many(keys).items()
            if all(current(path) == stamp for path, stamp in value["files"].items())
        }


def opened_files() -> dict[str, str]:
    """Return the record of the user's files that this process has read since the first call."""
    _listen()
    return _opened


@functools.cache  # a hook cannot be removed, so there is only ever one
def _listen() -> None:
    installed = (sys.prefix, sys.base_prefix, Path(__file__).parents[2])
    foreign = tuple(f"{folder}/" for folder in (*installed, "/proc", "/sys", "/dev"))

    def hear(event: str, arguments: tuple[Any, ...]) -> None:
        if event in ("open", "sqlite3.connect"):
            is_written = event == "open" and arguments[2] & os.O_WRONLY
            if not is_written and not isinstance(arguments[0], int) and arguments[0] not in _opened:
                path = str(Path(os.fsdecode(arguments[0])).absolute())
                is_cached = "__pycache__" in path or path.startswith(f"{cache_folder()}/")
                if not is_cached and not path.startswith(foreign):
                    _opened.setdefault(path, _stamp(path))

    sys.addaudithook(hear)


def _stamp(path: str) -> str:
    try:
        status = Path(path).stat()
    except OSError:
        return "absent"
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def loaded_digest(value: Any) -> str:
    """Hash an object with the code and the data that would travel with it to a worker."""
    try:
        return hashlib.sha256(_Describer.pack(value)).hexdigest()
    except (TypeError, pickle.PicklingError):  # it holds a connection, say, which may give anything
        return uuid.uuid4().hex


class _Describer(Packer):
    """Leaves out the random names that pickling gives to classes and numba's functions."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, type) and value.__module__ not in sys.modules:
            held = {name: x for name, x in vars(value).items() if not name.startswith("_abc")}
            return tuple, ((value.__qualname__, value.__bases__),), held
        if hasattr(type(value), "get_call_template"):
            return tuple, ((),), vars(value)["py_func"]
        return super().reducer_override(value)
