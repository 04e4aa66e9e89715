"""An activation function as an immutable expression tree."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import numpy as np

from helpers.activations.expressions.primitives import DEFINED, LEAKY_SLOPE, PRIMITIVES

# Symbol and binding strength of the operations that are written between their arguments.
INFIX = {"add": (" + ", 1), "sub": (" - ", 1), "mul": ("*", 2), "div": ("/", 2), "pow": ("^", 4)}
_NEGATION, _ATOM = 3, 5


class Expression:
    """A function of one number. Two are equal when their trees are, which `formula` spells out."""

    __slots__ = ("args", "constant", "depth", "formula", "op", "size")

    def __init__(self, op: str, *args: Expression, constant: float = 0.0) -> None:
        """`op` is "x", "number" or a primitive; `constant` is the number, or a leak's slope."""
        self.op, self.args, self.constant = op, args, constant
        self.size: int = 1 + sum(arg.size for arg in args)
        self.depth: int = 1 + max(arg.depth for arg in args) if args else 0
        self.formula: str = self._write()

    def __call__(self, x: Any) -> Any:
        array = np.asarray(x, np.float64)
        with np.errstate(all="ignore"):
            return self.fold(lambda node, args: node.apply(array, args)) + np.zeros_like(array)

    def apply(self, x: np.ndarray, args: list[Any]) -> Any:
        """This node's value, given its arguments' values."""
        if not args:
            return x if self.op == "x" else np.float64(self.constant)
        if self.op in DEFINED:
            return definition(self.op)(*args)
        return PRIMITIVES[self.op].numpy(*args, *self.settings)

    def of(self, inner: Expression) -> Expression:
        """This function, applied to `inner` in place of x."""
        return self.fold(
            lambda node, args: (
                inner if node.op == "x" else Expression(node.op, *args, constant=node.constant)
            )
        )

    @property
    def settings(self) -> tuple[float, ...]:
        """The plain numbers that this node's operation takes after its arguments."""
        return (self.constant,) if self.op == "leaky_relu" else ()

    def fold(self, combine: Callable[[Expression, list[Any]], Any]) -> Any:
        """Reduce the tree from its leaves up; `combine` gets a node and its arguments' results."""
        return combine(self, [arg.fold(combine) for arg in self.args])

    def nodes(self) -> Iterator[Expression]:
        """Every subtree, parents first."""
        yield self
        for arg in self.args:
            yield from arg.nodes()

    def _strength(self) -> int:
        if self.op == "neg" or (self.op == "number" and self.constant < 0):
            return _NEGATION
        return INFIX[self.op][1] if self.op in INFIX else _ATOM

    def _operand(self, least: int) -> str:
        return self.formula if self._strength() >= least else f"({self.formula})"

    def _write(self) -> str:
        if self.op == "x":
            return "x"
        if self.op == "number":
            return repr(self.constant + 0.0).removesuffix(".0")
        if self.op == "neg":
            return f"-{self.args[0]._operand(_NEGATION)}"
        if self.op in INFIX:
            symbol, strength = INFIX[self.op]
            left, right = self.args
            return (
                left._operand(strength + (self.op == "pow")) + symbol + right._operand(strength + 1)
            )
        slope = [repr(value) for value in self.settings if value != LEAKY_SLOPE]
        return f"{self.op}({', '.join([arg.formula for arg in self.args] + slope)})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Expression) and self.formula == other.formula

    def __hash__(self) -> int:
        return hash(self.formula)

    def __str__(self) -> str:
        return self.formula

    def __repr__(self) -> str:
        return f"Activation.parse({self.formula!r})"


X = Expression("x")


def number(value: float) -> Expression:
    return Expression("number", constant=float(value))


@cache
def definition(name: str) -> Expression:
    def built(part: Any) -> Expression:
        if isinstance(part, tuple):
            return Expression(part[0], *map(built, part[1:]))
        return X if part == "x" else number(part)

    return built(DEFINED[name])
