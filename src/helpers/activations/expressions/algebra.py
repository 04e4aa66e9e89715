"""Shorten an expression without changing its function, and write it as mathematics."""

from collections.abc import Iterator
from functools import reduce
from operator import add, mul, neg, sub, truediv
from typing import Any

import numpy as np
import sympy

from helpers.activations.expressions.expression import Expression, X, number
from helpers.activations.expressions.lookup import values_at_knots
from helpers.activations.expressions.primitives import LEAKY_SLOPE

_X = sympy.Symbol("x", real=True)
# Any other primitive is opaque to sympy, which would rewrite it in terms that we do not have.
_ALGEBRA: dict[str, Any] = {
    "add": add,
    "sub": sub,
    "mul": mul,
    "div": truediv,
    "neg": neg,
    "pow": pow,
}


def simplify(activation: Expression) -> Expression:
    pruned = _prune(activation)
    try:
        collected = _from_sympy(to_sympy(pruned))
    except TypeError:  # a division by zero, which sympy turns into a number that is not real
        return pruned
    return min(collected, pruned, key=lambda version: len(version.formula))


def _prune(activation: Expression) -> Expression:
    """Replace a node with one of its arguments wherever no value in the whole table changes."""
    wanted = values_at_knots(activation)
    while True:
        for shorter in _without_one_node(activation):
            if np.array_equal(values_at_knots(shorter), wanted, equal_nan=True):
                activation = shorter
                break
        else:
            return activation


def _without_one_node(node: Expression) -> Iterator[Expression]:
    yield from node.args
    for position, arg in enumerate(node.args):
        for shorter in _without_one_node(arg):
            args = (*node.args[:position], shorter, *node.args[position + 1 :])
            yield Expression(node.op, *args, constant=node.constant)


def to_sympy(activation: Expression) -> Any:
    def convert(node: Expression, args: list[Any]) -> Any:
        if not args:
            return _X if node.op == "x" else sympy.Rational(node.formula)
        if node.op in _ALGEBRA:
            return _ALGEBRA[node.op](*args)
        slope = [sympy.Float(value) for value in node.settings if value != LEAKY_SLOPE]
        return sympy.Function(node.op)(*args, *slope)

    return activation.fold(convert)


def _from_sympy(expression: Any) -> Expression:
    if expression.is_number and not expression.atoms(sympy.Function):
        return number(float(expression))
    if expression == _X:
        return X
    if expression.is_Add:
        first, *rest = sorted(expression.as_ordered_terms(), key=_is_negative)
        return reduce(_add_term, rest, _from_sympy(first))
    if expression.is_Mul and expression.as_coeff_Mul()[0] == -1:
        return Expression("neg", _from_sympy(-expression))
    if expression.is_Mul:
        weight, rest = expression.as_coeff_Mul()
        factors = map(_from_sympy, [weight] * (weight != 1) + rest.as_ordered_factors())
        return reduce(lambda left, right: Expression("mul", left, right), factors)
    args = list(map(_from_sympy, expression.args))
    name = "pow" if expression.is_Pow else expression.func.__name__
    if name == "leaky_relu":
        return Expression(name, args[0], constant=args[1].constant if args[1:] else LEAKY_SLOPE)
    return Expression(name, *args)


def _is_negative(term: Any) -> bool:
    return term.could_extract_minus_sign()


def _add_term(total: Expression, term: Any) -> Expression:
    if _is_negative(term):
        return Expression("sub", total, _from_sympy(-term))
    return Expression("add", total, _from_sympy(term))


def latex(activation: Expression) -> str:
    absolute = sympy.Function("abs")
    expression = to_sympy(activation).replace(absolute, lambda a: sympy.Abs(a, evaluate=False))
    return sympy.latex(expression).replace("leaky}_{relu}", "lrelu}")
