"""The names that a search chooses from. Nothing heavy is imported, so refusals are quick."""

import re

from helpers.text import capitalized

UNARY = (
    *("relu", "elu", "sigmoid", "tanh", "swish", "sin", "cos"),
    *("atan", "sinh", "cosh", "leaky_relu", "softplus", "erf", "abs"),
)
BINARY = ("add", "sub", "mul", "max", "min")
FURTHER_PRIMITIVES = ("selu", "gelu", "exp", "log", "sqrt", "neg", "div", "pow", "sign")

# Shapes that pay on some kind of task, without those that overflow.
FAIR_PRIMITIVES = (
    *("relu", "gelu", "swish", "softplus", "tanh", "abs", "sin", "cos", "x^2", "exp(-x^2)"),
    *("add", "mul", "max", "min"),
)
STANDARD = {
    **{"ReLU": "relu(x)", "Leaky ReLU": "leaky_relu(x)", "ELU": "elu(x)", "SELU": "selu(x)"},
    **{"GELU": "gelu(x)", "Swish": "swish(x)", "PReLU": "prelu(x)", "Mish": "mish(x)"},
    "tanh": "tanh(x)",
}

INITIALIZERS = (
    *("random_normal", "random_uniform", "truncated_normal", "variance_scaling", "orthogonal"),
    *("lecun_uniform", "lecun_normal", "glorot_uniform", "glorot_normal"),
    *("he_normal", "he_uniform"),
)

_SPELLINGS = {
    "f1": "F1",
    "balanced_f1": "balanced F1",
    "mcc": "MCC",
    "r2": "R²",
    "roc_auc": "ROC AUC",
    "roc_area": "ROC area",
    "p_value": "p-value",
    "neg_log_loss": "negative log loss",
    "neg_brier_score": "negative Brier score",
    "negative_rmse": "negative RMSE",
    "accuracy_plus_f1": "accuracy + F1",
}


def in_words(name: str) -> str:
    """A metric, operator or initializer as it is written in a sentence."""
    text = _SPELLINGS.get(name, name.replace("_", " "))
    for plain, proper in (("lecun", "LeCun"), ("glorot", "Glorot"), ("he", "He")):
        text = re.sub(rf"\b{plain}\b", proper, text)
    return text.replace(" point", "-point").replace("leaf biased", "leaf-biased")


def heading(name: str) -> str:
    return capitalized(in_words(name))
