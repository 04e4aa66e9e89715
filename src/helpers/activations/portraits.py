"""Tables from which the book draws functions, since the book runs none of this package."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from helpers.activations.algebra import latex
from helpers.activations.expression import Activation
from helpers.activations.genome import Breeder
from helpers.activations.parameters import ActivationSearch
from helpers.activations.seeds import seeded_random
from helpers.activations.shape import measure_shape

_GRID = np.linspace(-4, 4, 161)
_STEP = 1e-6


def portrait_tables(activations: Iterable[Activation]) -> dict[str, pd.DataFrame]:
    """The tables `functions`, `curves` and `trees`, which join to others on `formula`."""
    functions, curves, trees = [], [], []
    for activation in dict.fromkeys(activations):
        label, simplified = {"formula": activation.formula}, activation.simplify()
        functions.append(
            label
            | {"simplified": simplified.formula, "latex": latex(simplified)}
            | {
                "size": activation.size,
                "simplified_size": simplified.size,
                "depth": activation.depth,
            }
            | measure_shape(activation)
        )
        with np.errstate(all="ignore"):
            slope = (activation(_GRID + _STEP) - activation(_GRID)) / _STEP
        curves.append(
            pd.DataFrame(label | {"x": _GRID, "value": activation(_GRID), "slope": slope})
        )
        for form, tree in (("evolved", activation), ("simplified", simplified)):
            trees += [label | {"form": form} | node for node in _node_rows(tree)]
    return {
        "functions": pd.DataFrame(functions),
        "curves": pd.concat(curves),
        "trees": pd.DataFrame(trees),
    }


def _node_rows(tree: Activation, index: int = 0, parent: int = -1) -> Iterator[dict[str, Any]]:
    yield {"node": index, "parent": parent, "label": tree.op if tree.args else tree.formula}
    child = index + 1
    for arg in tree.args:
        yield from _node_rows(arg, child, index)
        child += arg.size


def crossover_example(seed: int) -> pd.DataFrame:
    """Two small random trees and their children by subtree crossover, node by node."""
    primitives = ["relu", "tanh", "sin", "abs", "add", "mul", "max"]
    breeder = Breeder(ActivationSearch(primitives=primitives, first_depths=[2, 3]))
    with seeded_random(seed):
        while True:
            parents = [breeder.random_genome() for _ in range(2)]
            family = [*parents, *breeder.vary("subtree", parents, 2, [])]
            trees = [genome.tree.activation for genome in family]
            if len(set(trees)) == 4 and min(tree.size for tree in trees) >= 4:
                break
    roles = ("parent 1", "parent 2", "child 1", "child 2")
    return pd.DataFrame(
        {"role": role, "formula": tree.formula} | node
        for role, tree in zip(roles, trees, strict=True)
        for node in _node_rows(tree)
    )
