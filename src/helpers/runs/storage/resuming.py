"""Resuming a run of a user's own code, which no hash of its source can vouch for.

Its results are kept only until the run ends. They are reused only while all that the code has
loaded is unchanged: the objects that it holds, the files that it opens or names, and the
environment variables that it names. What another program has read cannot be known, so the results
of code that starts one, or connects to one, are never reused.
"""

import ast
import functools
import hashlib
import os
import pickle
import re
import sys
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from helpers.runs.workers.sharing import Packer

from .cache import Cache, cache_folder

_WRITTEN, _ELSEWHERE = "written", "another program"
_LEAVING = ("subprocess.Popen", "os.system", "os.posix_spawn", "socket.connect")
_opened: dict[str, str] = {}  # each file that this process has met, as it first found it


class ResumeCache(Cache):
    """The cache of one unfinished run, for values that were computed under `watched`."""

    def put_many(self, values: Mapping[str, Any]) -> None:
        # What this process has loaded may have travelled to the worker.
        here = {path: stamp for path, stamp in _opened.items() if path != _ELSEWHERE}
        super().put_many(
            {key: x | {"files": x.get("files", {}) | here} for key, x in values.items()}
        )

    def get_many(self, keys: Iterable[str]) -> dict[str, Any]:
        current = functools.cache(_stamp)
        return {
            key: value
            for key, value in super().get_many(keys).items()
            if all(stamp in (_WRITTEN, current(path)) for path, stamp in value["files"].items())
        }


def watched(compute: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    """Add to a result the `files` that this process has read, for it or before it."""
    _listen()
    _opened.pop(_ELSEWHERE, None)
    return compute() | {"files": dict(_opened)}


def load_watched(load: Callable[[], Any], sources: list[Path]) -> tuple[Any, list[Any]]:
    """Return what `load` makes of the user's `sources`, and a description of all that it holds."""
    _listen()
    _opened.clear()
    loaded, environment = load(), {}
    # Libraries such as pyarrow and h5py open files where Python does not hear of it.
    for source in sources:
        for text in _texts_in(source):
            environment[text] = os.environ.get(text)
            for file in _files_named(text, {Path.cwd(), source.absolute().parent}):
                _opened.setdefault(str(file), _stamp(str(file)))
    try:
        held = hashlib.sha256(_Describer.pack(loaded)).hexdigest()
    except TypeError, pickle.PicklingError:  # it holds a connection, say, which may give anything
        held = uuid.uuid4().hex
    return loaded, [held, environment]


def files_read(folders: list[Path]) -> list[Path]:
    """The files within `folders` that the user's code has read or named since it was loaded."""
    files = [Path(path) for path, stamp in _opened.items() if stamp != _WRITTEN]
    visible = [file for file in files if file.is_file() and not file.match(".*/*")]
    return [f for f in visible if any(f.is_relative_to(folder.absolute()) for folder in folders)]


def _texts_in(source: Path) -> Iterator[str]:
    for node in ast.walk(ast.parse(source.read_bytes())):
        text = node.value if isinstance(node, ast.Constant) else None
        if isinstance(text, str) and re.fullmatch(r"[^\0\n]{1,200}", text) and text.strip("./"):
            yield text


def _files_named(text: str, folders: set[Path]) -> Iterator[Path]:
    """The file that `text` names, or those in the folder or with the suffix that it names."""
    for folder in folders:
        place = folder / text
        with suppress(OSError):  # most texts are no path at all
            files = folder.glob(f"*{text}") if re.fullmatch(r"\.\w+", text) else [place]
            yield from filter(Path.is_file, place.glob("*") if place.is_dir() else files)


@functools.cache  # a hook cannot be removed, so there is only ever one
def _listen() -> None:
    installed = (sys.prefix, sys.base_prefix, Path(__file__).parents[2])
    foreign = tuple(f"{folder}/" for folder in (*installed, "/proc", "/sys", "/dev"))

    def hear(event: str, arguments: tuple[Any, ...]) -> None:
        if event in _LEAVING:
            _opened[_ELSEWHERE] = "unknown"
        elif event in ("open", "sqlite3.connect") and not isinstance(arguments[0], int):
            path = str(Path(os.fsdecode(arguments[0])).absolute())
            if "__pycache__" in path or path.startswith((*foreign, f"{cache_folder()}/")):
                return
            if event == "open" and arguments[2] & os.O_WRONLY:  # the code's own output, then
                _opened[path] = _WRITTEN
            elif path not in _opened:
                _opened[path] = _stamp(path)

    sys.addaudithook(hear)


def _stamp(path: str) -> str:
    try:
        status = Path(path).stat()
    except OSError:
        return "absent"
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


class _Describer(Packer):
    """Leaves out the random names that pickling gives to classes and numba's functions."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, type) and value.__module__ not in sys.modules:
            held = {name: x for name, x in vars(value).items() if not name.startswith("_abc")}
            return tuple, ((value.__qualname__, value.__bases__),), held
        if hasattr(type(value), "get_call_template"):
            return tuple, ((),), vars(value)["py_func"]
        return super().reducer_override(value)
