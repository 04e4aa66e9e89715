"""Imports run one way, names have one meaning, and every example in a docstring holds."""

import ast
import doctest
import graphlib
import importlib
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

SOURCE = Path(__file__).parents[1] / "src"
LAYERS = [
    ["cli"],
    ["book"],
    ["report"],
    ["plots"],
    ["activations", "optimization"],
    ["datasets"],
    ["runs"],
    ["statistics"],
    ["text"],
]
DEPTHS = {package: depth for depth, layer in enumerate(LAYERS) for package in layer}
FILES = {
    ".".join(file.relative_to(SOURCE).with_suffix("").parts).removesuffix(".__init__"): file
    for file in sorted(SOURCE.rglob("*.py"))
}


def imports(file):
    """Each module that a file imports from, and the name that it takes, wherever that stands."""
    package = file.relative_to(SOURCE).parts[:-1]
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.Import):
            yield from ((alias.name, "") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            start = package[: len(package) + 1 - node.level] if node.level else ()
            module = ".".join([*start, *filter(None, [node.module])])
            yield from ((module, alias.name) for alias in node.names)


def origin(module, name):
    """The module that defines `name`, behind a package that loads its names lazily."""
    if f"{module}.{name}" in FILES:
        return f"{module}.{name}"
    stub = FILES[module].with_suffix(".pyi")
    sources = {taken: source for source, taken in imports(stub)} if stub.exists() else {}
    return origin(sources[name], name) if name in sources else module


GRAPH = {
    module: {origin(source, name) for source, name in imports(file) if source in FILES}
    for module, file in FILES.items()
}


def test_a_package_imports_only_from_the_layers_below_it():
    for module, used in GRAPH.items():
        for other in used:
            ours, theirs = module.split(".")[1], other.split(".")[1]
            assert ours == theirs or DEPTHS[ours] < DEPTHS[theirs], f"{module} imports {other}"


def test_no_modules_import_each_other_in_a_circle():
    assert len([*graphlib.TopologicalSorter(GRAPH).static_order()]) == len(FILES)


def test_plots_and_report_load_no_compiler():
    light = [module for module in FILES if module.startswith(("helpers.plots", "helpers.report"))]
    script = f"import sys, {', '.join(light)}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"jax", "keras", "numba"} & set(loaded)


def test_a_book_that_is_current_is_found_so_without_the_slow_imports():
    script = "import sys, helpers.book.build, helpers.runs.execution.runner; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"matplotlib", "pandas", "sphinx"} & set(loaded)


def test_numbas_internals_stay_in_one_folder():
    for module, file in FILES.items():
        if not module.startswith("helpers.optimization.engines.compiled"):
            internal = ("numba.", "llvmlite")
            assert not [source for source, _ in imports(file) if source.startswith(internal)], (
                module
            )


def test_no_two_public_classes_share_a_name():
    trees = [ast.parse(file.read_text()) for file in FILES.values()]
    names = Counter(n.name for tree in trees for n in tree.body if isinstance(n, ast.ClassDef))
    assert not [name for name, count in names.items() if count > 1 and name[0] != "_"]


@pytest.mark.parametrize("module", [m for m, file in FILES.items() if ">>> " in file.read_text()])
def test_the_examples_in_docstrings_hold(module):
    failed, attempted = doctest.testmod(importlib.import_module(module))
    assert attempted > 0
    assert failed == 0
