"""Write an activation as source code that stands on its own."""

import hashlib
import keyword
from collections.abc import Iterator

from helpers.activations.expressions.expression import INFIX, Expression, definition
from helpers.activations.expressions.primitives import DEFINED, PRIMITIVES

# The module that holds the primitives, and the one that holds `full_like`.
_MODULES = {"keras": ("keras.ops",) * 2, "torch": ("torch",) * 2, "jax": ("jax", "jax.numpy")}
_EXACT_GELU = {"keras": ["approximate=False"], "torch": [], "jax": ["approximate=False"]}
_NEURAL = {"relu", "elu", "sigmoid", "swish", "leaky_relu", "softplus", "selu", "gelu"}


def _function(op: str, framework: str) -> str:
    """A primitive's name within the framework's module."""
    name = PRIMITIVES[op].keras
    if op in _NEURAL:
        return {"keras": "", "torch": "nn.functional.", "jax": "nn."}[framework] + name
    return f"{'lax' if op == 'erf' else 'numpy'}.{name}" if framework == "jax" else name


def export(activation: Expression, framework: str, name: str) -> str:
    if framework not in _MODULES:
        raise ValueError(f"Unknown framework {framework!r}; choose from {', '.join(_MODULES)}.")
    if not name.isidentifier() or keyword.iskeyword(name) or name == framework:
        raise ValueError(f"{name!r} cannot be the name of a Python function here.")
    return f"import {framework}\n\n\n{definitions(activation, framework, name)}\n"


def definitions(activation: Expression, framework: str, name: str) -> str:
    """The function, after those of its parts that the framework may lack."""
    parts = [
        f"def _{op}(x):\n    return {_body(definition(op), framework)}"
        for op in dict.fromkeys(_defined_parts(activation))
    ]
    # Keras finds a saved model's function by its registered name, so each formula needs its own.
    unique = f"{name}_{hashlib.sha256(activation.formula.encode()).hexdigest()[:12]}"
    register = f'@keras.saving.register_keras_serializable("evolved", "{unique}")\n'
    function = f'def {name}(x):\n    """{activation}"""\n    return {_body(activation, framework)}'
    return "\n\n\n".join([*parts, register * (framework == "keras") + function])


def _defined_parts(activation: Expression) -> Iterator[str]:
    for node in activation.nodes():
        if node.op in DEFINED:
            yield from _defined_parts(definition(node.op))
            yield node.op


def _body(activation: Expression, framework: str) -> str:
    module, arrays = _MODULES[framework]

    def as_tensor(node: Expression, code: str) -> str:
        return f"{arrays}.full_like(x, {node.constant!r})" if node.op == "number" else code

    def write(node: Expression, args: list[str]) -> str:
        if not args:
            return f"({node.formula})" if node.constant < 0 else node.formula
        if node.op == "neg":
            return f"(-{args[0]})"
        if node.op in INFIX:
            symbol = INFIX[node.op][0].strip().replace("^", "**")
            return f"({args[0]} {symbol} {args[1]})"
        if node.op in DEFINED:
            return f"_{node.op}({args[0]})"
        args = [*map(as_tensor, node.args, args, strict=True), *map(repr, node.settings)]
        args += _EXACT_GELU[framework] if node.op == "gelu" else []
        return f"{module}.{_function(node.op, framework)}({', '.join(args)})"

    body = as_tensor(activation, activation.fold(write))
    return body[1:-1] if activation.op in INFIX else body
