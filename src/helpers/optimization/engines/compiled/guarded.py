"""Compile a user's Python function, so that it raises where machine arithmetic would differ."""

import operator
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core import ir
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.untyped_passes import InlineClosureLikes
from numba.extending import overload

LARGEST = 2.0**62
# What Python's unbounded integers would give, roughly. A negative power or shift is no integer.
ESTIMATES: dict[Any, Callable[[float, float], float]] = {
    operator.add: lambda a, b: a + b,
    operator.sub: lambda a, b: a - b,
    operator.mul: lambda a, b: a * b,
    operator.pow: lambda a, b: a**b if b >= 0 else LARGEST,
    operator.lshift: lambda a, b: a * 2.0**b if 0 <= b < 64 else LARGEST,
}


def guarded(function: Callable[..., Any]) -> Any:
    """Like `numba.njit`, with checks on array bounds and on integer overflow."""
    return numba.njit(function, boundscheck=True, pipeline_class=_GuardingCompiler)  # type: ignore[call-overload]


def _guard(estimate: Callable[[float, float], float]) -> Any:
    """A function of two operands that raises if they are integers and the result is too large."""
    rough = numba.njit(estimate)

    def check(a: Any, b: Any) -> None: ...

    def check_integers(a, b):  # type: ignore[no-untyped-def]
        if not abs(rough(np.float64(a), np.float64(b))) < LARGEST:
            raise OverflowError

    @overload(check)
    def resolve(a, b):  # type: ignore[no-untyped-def]
        integers = all(isinstance(kind, types.Integer | types.Boolean) for kind in (a, b))
        return check_integers if integers else lambda a, b: None

    return check


GUARDS = {operation: _guard(estimate) for operation, estimate in ESTIMATES.items()}


@register_pass(mutates_CFG=False, analysis_only=False)
class _InsertGuards(FunctionPass):
    _name = "evobook_insert_guards"

    def __init__(self) -> None:
        FunctionPass.__init__(self)

    def run_pass(self, state: Any) -> bool:
        for block in state.func_ir.blocks.values():
            body: list[Any] = []
            for statement in block.body:
                value, where = getattr(statement, "value", None), statement.loc
                if isinstance(value, ir.Expr) and value.op in ("binop", "inplace_binop"):  # type: ignore[arg-type]
                    operation = value.fn if value.op == "binop" else value.immutable_fn
                    if operation in GUARDS:
                        name, unused = (block.scope.redefine("$guard", where) for _ in range(2))
                        check = ir.Expr.call(name, [value.lhs, value.rhs], (), where)
                        body.append(
                            ir.Assign(ir.Global("guard", GUARDS[operation], where), name, where)
                        )
                        body.append(ir.Assign(check, unused, where))
                body.append(statement)
            block.body = body
        return True


class _GuardingCompiler(CompilerBase):
    def define_pipelines(self) -> list[Any]:
        pipeline = DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.add_pass_after(_InsertGuards, InlineClosureLikes)
        pipeline.finalize()
        return [pipeline]
