"""Hashes of values, files and source code, which decide what may be reused."""

import ast
import dataclasses
import functools
import hashlib
import importlib.util
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

_DOCUMENTED = (ast.Module, ast.ClassDef, ast.FunctionDef)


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
        [folder_digest(p.parent) if _is_package(p) else file_digest(p) for p in paths]
    )


def logic_digest(*modules: str, without: Iterable[str] = ()) -> str:
    """Hash what the named modules or packages do, with all of this package that they import.

    Comments, docstrings and layout are left out, so a cache keyed on this outlives an edit to
    those, or to any module that is not imported, or only through those named in `without`.
    """
    digests: dict[str, str] = {}
    sources = [_source(module) for module in modules]
    waiting = [f for s in sources for f in (s.parent.rglob("*.py") if _is_package(s) else [s])]
    left_out = set(map(_source, without))
    while waiting:
        file = waiting.pop()
        if str(file) not in digests and file not in left_out:
            digests[str(file)], imported = _logic(file, file.read_bytes())
            waiting += imported
    return value_digest(sorted(digests.values()))


@functools.cache
def _logic(file: Path, source: bytes) -> tuple[str, list[Path]]:
    """Return the hash of a module's syntax tree, and the files of ours that it imports."""
    tree = ast.parse(source)
    imported: list[Path] = []
    for node in ast.walk(tree):
        if isinstance(node, _DOCUMENTED) and ast.get_docstring(node) is not None:
            del node.body[0]
        elif isinstance(node, ast.If) and getattr(node.test, "id", "") == "TYPE_CHECKING":
            node.body = []
        elif isinstance(node, ast.ImportFrom):
            imported += _imported_files(file, node)
    return value_digest(ast.dump(tree)), imported


def _imported_files(file: Path, node: ast.ImportFrom) -> Iterator[Path]:
    start = file.parents[node.level - 1] if node.level else Path(__file__).parents[2]
    origin = start.joinpath(*(node.module or "").split("."))
    if not node.level and (node.module or "").partition(".")[0] != "helpers":
        return
    if not origin.is_dir():
        yield origin.with_suffix(".py")
        return
    stub = origin / "__init__.pyi"  # lists where a lazy package's names come from
    lazy = ast.parse(stub.read_bytes()).body if stub.exists() else []
    for name in (alias.name for alias in node.names):
        sources = [n for n in lazy if isinstance(n, ast.ImportFrom) and n.names[0].name == name]
        if (origin / f"{name}.py").exists():
            yield origin / f"{name}.py"
        elif (origin / name).is_dir():
            yield from (origin / name).rglob("*.py")
        else:
            yield from _imported_files(stub, sources[0]) if sources else [origin / "__init__.py"]


def _is_package(source: Path) -> bool:
    return source.name == "__init__.py"


def _source(module: str) -> Path:
    spec = importlib.util.find_spec(module)
    if spec is None or spec.origin is None:
        raise ValueError(f"There is no module named {module!r}.")
    return Path(spec.origin)
