"""Hashes of values, files and source code, which decide what may be reused."""

import dataclasses
import hashlib
import importlib.util
import json
from pathlib import Path
from types import ModuleType
from typing import Any


def value_digest(*values: Any) -> str:
    """Hash JSON values, dataclasses, pydantic models and arrays by what they hold."""
    text = json.dumps(values, sort_keys=True, default=_describe)
    return hashlib.sha256(text.encode()).hexdigest()


def _describe(value: Any) -> Any:
    # The class is part of the identity: two algorithms may have the same fields.
    kind = type(value).__qualname__
    if dataclasses.is_dataclass(value):
        return [kind, {f.name: getattr(value, f.name) for f in dataclasses.fields(value)}]
    if hasattr(value, "model_dump"):
        return [kind, dict(value)]
    if hasattr(value, "tobytes"):
        if value.ndim == 0 or value.dtype.hasobject:
            return value.tolist()
        return [str(value.dtype), value.shape, hashlib.sha256(value.tobytes()).hexdigest()]
    if isinstance(value, set | frozenset):
        return sorted(map(value_digest, value))
    if isinstance(value, range):
        return repr(value)
    raise TypeError(f"A {kind} cannot identify a cached value.")


def file_digest(path: str | Path) -> str:
    """Return the SHA-256 of a file's contents."""
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def folder_digest(folder: Path) -> str:
    """Hash the names and contents of a folder's files, leaving out hidden and generated ones."""
    digests = {}
    for entry in folder.iterdir() if folder.is_dir() else ():
        if entry.name.startswith(".") or entry.name in ("__pycache__", "_build"):
            continue
        digests[entry.name] = folder_digest(entry) if entry.is_dir() else file_digest(entry)
    return value_digest(digests)


def code_digest(*modules: ModuleType | str) -> str:
    """Hash the source of modules and whole packages, given as objects or by dotted name."""
    paths = [_source(m if isinstance(m, str) else m.__name__) for m in modules]
    return value_digest(
        [folder_digest(p.parent) if p.name == "__init__.py" else file_digest(p) for p in paths]
    )


def _source(module: str) -> Path:
    spec = importlib.util.find_spec(module)
    if spec is None or spec.origin is None:
        raise ValueError(f"There is no module named {module!r}.")
    return Path(spec.origin)
