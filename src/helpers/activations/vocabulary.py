"""The names that a search chooses from. Nothing heavy is imported, so refusals are quick."""

UNARY = (
    *("relu", "elu", "sigmoid", "tanh", "swish", "sin", "cos"),
    *("atan", "sinh", "cosh", "leaky_relu", "softplus", "erf", "abs"),
)
BINARY = ("add", "sub", "mul", "max", "min")
FURTHER_PRIMITIVES = ("selu", "gelu", "exp", "log", "sqrt", "neg", "div", "pow")

INITIALIZERS = (
    *("random_normal", "random_uniform", "truncated_normal", "variance_scaling", "orthogonal"),
    *(
        "lecun_uniform",
        "lecun_normal",
        "glorot_uniform",
        "glorot_normal",
        "he_normal",
        "he_uniform",
    ),
)

# The genes after the tree, in the chromosome's order, with the values that each can take.
GENES = {
    "tree_crossover": ("subtree", "leaf_biased"),
    "tree_mutation": ("shrink", "insert", "node_replacement"),
    "chromosome_crossover": ("one_point", "two_point", "uniform"),
    "initializer": INITIALIZERS,
}

_CLASS_METRICS = ("accuracy", "recall", "precision", "f1", "accuracy_plus_f1", "mcc")
METRICS = {
    "binary": (*_CLASS_METRICS, "roc_auc"),
    "multiclass": _CLASS_METRICS,
    "regression": ("r2", "negative_rmse"),
}
