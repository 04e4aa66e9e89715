"""The operations that an activation function is made of."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import scipy

LEAKY_SLOPE = 0.2
_SELU_ALPHA, _SELU_SCALE = 1.6732632423543772, 1.0507009873554805


class Primitive(NamedTuple):
    """One operation. `keras` is its name in `keras.ops`."""

    arity: int
    numpy: Callable[..., Any]
    keras: str


def _elu(x: np.ndarray, alpha: float = 1.0) -> np.ndarray:
    return np.maximum(x, 0) + alpha * np.expm1(np.minimum(x, 0))


def _leaky_relu(x: np.ndarray, slope: float) -> np.ndarray:
    return np.where(x > 0, x, slope * x)


def _softplus(x: np.ndarray) -> np.ndarray:
    return np.maximum(x, 0) + np.log1p(np.exp(-np.abs(x)))


def _sigmoid(x: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-x))


def _elementary(name: str) -> Primitive:
    function = getattr(np, name)
    return Primitive(function.nin, function, name)


PRIMITIVES: dict[str, Primitive] = {
    "relu": Primitive(1, lambda x: np.maximum(x, 0), "relu"),
    "elu": Primitive(1, _elu, "elu"),
    "sigmoid": Primitive(1, _sigmoid, "sigmoid"),
    "tanh": _elementary("tanh"),
    "swish": Primitive(1, lambda x: x * _sigmoid(x), "silu"),
    "sin": _elementary("sin"),
    "cos": _elementary("cos"),
    "atan": _elementary("arctan"),
    "sinh": _elementary("sinh"),
    "cosh": _elementary("cosh"),
    "leaky_relu": Primitive(1, _leaky_relu, "leaky_relu"),
    "softplus": Primitive(1, _softplus, "softplus"),
    "erf": Primitive(1, lambda x: scipy.special.erf(x), "erf"),
    "abs": _elementary("abs"),
    "add": _elementary("add"),
    "sub": _elementary("subtract"),
    "mul": _elementary("multiply"),
    "max": _elementary("maximum"),
    "min": _elementary("minimum"),
    # The study's 19 end here. The rest serve baselines and typed formulas.
    "selu": Primitive(1, lambda x: _SELU_SCALE * _elu(x, _SELU_ALPHA), "selu"),
    "gelu": Primitive(1, lambda x: x * scipy.special.ndtr(x), "gelu"),
    "exp": _elementary("exp"),
    "log": _elementary("log"),
    "sqrt": _elementary("sqrt"),
    "neg": _elementary("negative"),
    "div": _elementary("divide"),
    "pow": _elementary("power"),
    "sign": _elementary("sign"),
}

# Keras's other activations, each an operation and its arguments. Built from the above, they are
# the same in every framework.
DEFINED: dict[str, tuple] = {
    "mish": ("mul", "x", ("tanh", ("softplus", "x"))),
    "softsign": ("div", "x", ("add", 1, ("abs", "x"))),
    "relu6": ("min", ("relu", "x"), 6),
    "celu": ("elu", "x"),
    "log_sigmoid": ("neg", ("softplus", ("neg", "x"))),
    "squareplus": ("div", ("add", "x", ("sqrt", ("add", ("pow", "x", 2), 4))), 2),
    "hard_sigmoid": ("div", ("relu6", ("add", "x", 3)), 6),
    "hard_swish": ("mul", "x", ("hard_sigmoid", "x")),
    "hard_tanh": ("max", -1, ("min", "x", 1)),
    "hard_shrink": ("mul", "x", ("relu", ("sign", ("sub", ("abs", "x"), 0.5)))),
    "soft_shrink": ("sub", ("relu", ("sub", "x", 0.5)), ("relu", ("sub", -0.5, "x"))),
    "sparse_sigmoid": ("div", ("add", ("hard_tanh", "x"), 1), 2),
    "sparse_plus": ("add", ("pow", ("sparse_sigmoid", "x"), 2), ("relu", ("sub", "x", 1))),
    "tanh_shrink": ("sub", "x", ("tanh", "x")),
}
ARITIES = {name: primitive.arity for name, primitive in PRIMITIVES.items()} | dict.fromkeys(
    DEFINED, 1
)
