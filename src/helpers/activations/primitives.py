"""The operations that an activation function is made of, and their names in each framework."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import scipy

LEAKY_SLOPE = 0.2
_SELU_ALPHA, _SELU_SCALE = 1.6732632423543772, 1.0507009873554805


class Primitive(NamedTuple):
    """One operation. The three names lie under `keras.ops`, `torch` and `jax`."""

    arity: int
    numpy: Callable[..., Any]
    keras: str
    torch: str
    jax: str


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
    return Primitive(function.nin, function, name, name, f"numpy.{name}")


def _neural(name: str, function: Callable[..., Any]) -> Primitive:
    return Primitive(1, function, name, f"nn.functional.{name}", f"nn.{name}")


PRIMITIVES: dict[str, Primitive] = {
    "relu": _neural("relu", lambda x: np.maximum(x, 0)),
    "elu": _neural("elu", _elu),
    "sigmoid": _neural("sigmoid", _sigmoid),
    "tanh": _elementary("tanh"),
    "swish": _neural("silu", lambda x: x * _sigmoid(x)),
    "sin": _elementary("sin"),
    "cos": _elementary("cos"),
    "atan": _elementary("arctan"),
    "sinh": _elementary("sinh"),
    "cosh": _elementary("cosh"),
    "leaky_relu": _neural("leaky_relu", _leaky_relu),
    "softplus": _neural("softplus", _softplus),
    "erf": Primitive(1, lambda x: scipy.special.erf(x), "erf", "erf", "lax.erf"),
    "abs": _elementary("abs"),
    "add": _elementary("add"),
    "sub": _elementary("subtract"),
    "mul": _elementary("multiply"),
    "max": _elementary("maximum"),
    "min": _elementary("minimum"),
    # The study's 19 end here. The rest serve baselines and typed formulas.
    "selu": _neural("selu", lambda x: _SELU_SCALE * _elu(x, _SELU_ALPHA)),
    "gelu": _neural("gelu", lambda x: x * scipy.special.ndtr(x)),
    "exp": _elementary("exp"),
    "log": _elementary("log"),
    "sqrt": _elementary("sqrt"),
    "neg": _elementary("negative"),
    "div": _elementary("divide"),
    "pow": Primitive(2, np.power, "power", "pow", "numpy.power"),
}
