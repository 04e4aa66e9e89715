"""The public face of an expression: read from text, used in Keras, and written as code."""

from typing import Any

import numpy as np

from helpers.activations.expressions.expression import Expression
from helpers.activations.expressions.parser import parse
from helpers.activations.expressions.source_code import export


class Activation(Expression):
    """A function of one number, such as `2*x + cos(x)`.

    Called on a NumPy array or a number, it computes in float64. Called on a tensor, it computes
    with `keras.ops`, so it can be passed as a layer's `activation`. Two activations are equal
    when their trees are; `formula` is text that `parse` turns back into the same tree.

    >>> Activation.parse("2x + |x|")([-1.0, 1.0])
    array([-1.,  3.])
    """

    __slots__ = ()

    @classmethod
    def parse(cls, text: str | Expression) -> Activation:
        """Read ordinary notation: `2x`, `|x|`, `x^2`, `max(a, b)`. Nothing is run as code."""
        root = text if isinstance(text, Expression) else parse(text)
        return cls(root.op, *root.args, constant=root.constant)

    def __call__(self, x: Any) -> Any:
        if isinstance(x, np.ndarray | np.generic | int | float | list | tuple | range):
            return super().__call__(x)
        from helpers.activations.expressions.keras_function import apply_with_keras

        return apply_with_keras(self, x)

    def simplify(self) -> Activation:
        """The same function without its idle branches, and with like terms collected."""
        from helpers.activations.expressions.algebra import simplify  # sympy is slow to import

        return self.parse(simplify(self))

    def export(self, framework: str, name: str = "activation") -> str:
        """Source code of this function for "keras", "torch" or "jax"; it needs no evobook."""
        return export(self, framework, name)

    def get_config(self) -> dict[str, str]:
        """With `from_config`, what Keras needs to save and load a model that uses this."""
        import keras

        keras.saving.register_keras_serializable("evobook")(Activation)
        return {"formula": self.formula}

    @classmethod
    def from_config(cls, config: dict[str, str]) -> Activation:
        return cls.parse(config["formula"])
